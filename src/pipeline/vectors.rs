//! The word vectors of a training: read from a file, or learned from raw text.

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::corpus::{InputFormat, Reader, Sentence, Word, fold, open_input};
use crate::error::{Error, Result};
use crate::lexicon::{MAX_DIMENSION, SkipGram, Vectors};
use crate::progress::Observer;
use crate::tokenizer::{self, Tokenizer};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(super) embeddings: Option<PathBuf>,
    pub(super) raw_text: Vec<PathBuf>,
    /// The length of the vectors that raw text gives.
    dimension: usize,
    /// How many words are kept. Of a file of vectors, the treebank's words are kept as well.
    max_words: usize,
    /// Whether a word that a lexicon lacks takes the tags of its nearest neighbour.
    pub(super) extend_lexicon: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            embeddings: None,
            raw_text: Vec::new(),
            dimension: 100,
            max_words: 200_000,
            extend_lexicon: true,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        for path in &self.raw_text {
            path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        }
        Err(Error::Invalid(if self.embeddings.is_some() && !self.raw_text.is_empty() {
            "vectors come from `--embeddings` or from `--raw-text`, not from both".into()
        } else if !(1..=MAX_DIMENSION).contains(&self.dimension) {
            format!("`vectors.dimension` must be from 1 to {MAX_DIMENSION}")
        } else if self.max_words == 0 {
            "`vectors.max_words` must be at least 1".into()
        } else {
            return Ok(());
        }))
    }

    pub(super) fn needs_tokenizer(&self) -> bool {
        self.raw_text.iter().any(|path| InputFormat::guess(path).is_raw())
    }

    /// The vectors, if any are asked for. There is a `tokenizer` if they need one.
    pub(super) fn vectors(
        &self,
        train: &[Sentence],
        tokenizer: Option<&Tokenizer>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Vectors>> {
        if let Some(path) = &self.embeddings {
            return self.read(path, train, observer).map(Some);
        } else if self.raw_text.is_empty() {
            return Ok(None);
        }
        let mut text = SkipGram::default();
        for path in &self.raw_text {
            let mut words = 0;
            for sentence in sentences(path, tokenizer, observer)? {
                let sentence = sentence?;
                words += sentence.words.len();
                text.add(sentence.words.iter().map(Word::form));
                if observer.cancelled() {
                    return Err(Error::Cancelled);
                }
            }
            if words == 0 {
                return Err(Error::Invalid(format!("{} holds no text", path.display())));
            }
        }
        train.iter().for_each(|sentence| text.add(sentence.words.iter().map(Word::form)));
        let vectors = text.train(self.dimension, self.max_words, seed, observer)?;
        observer.note(format!("learned {} word vectors", vectors.len()));
        Ok(Some(vectors))
    }

    fn read(&self, path: &Path, train: &[Sentence], observer: &dyn Observer) -> Result<Vectors> {
        let forms = || train.iter().flat_map(|sentence| &sentence.words).map(Word::form);
        let known: HashSet<_> = forms().map(|form| fold(form).to_lowercase()).collect();
        let wanted = |word: &str| known.contains(&fold(word).to_lowercase());
        let vectors = Vectors::read(path, self.max_words, &wanted, observer)?;
        check_coverage(&vectors, train, path, observer)?;
        Ok(vectors)
    }
}

/// Refuses vectors that cover next to none of the treebank, such as those of another language.
///
/// Numbers, punctuation and names do not count, because languages share them.
fn check_coverage(
    vectors: &Vectors,
    train: &[Sentence],
    path: &Path,
    observer: &dyn Observer,
) -> Result<()> {
    let mut counts = HashMap::<&str, usize>::new();
    for word in train.iter().flat_map(|sentence| &sentence.words) {
        if word.form.contains(char::is_alphabetic) && word.upos != "PROPN" {
            *counts.entry(word.form()).or_default() += 1;
        }
    }
    let (all_types, all_tokens) = (counts.len(), counts.values().sum::<usize>());
    counts.retain(|form, _| vectors.find(form).is_some());
    let (types, tokens) = (counts.len(), counts.values().sum::<usize>());
    let file = path.display();
    // A few short words, which any two languages share, can make up many of the tokens. So the types
    // count too, as a share of the most that this many vectors could cover.
    if 100 * tokens <= all_tokens || 20 * types < all_types.min(vectors.len()) {
        return Err(Error::Invalid(format!(
            "{file} has vectors for only {types} of the treebank's {all_types} different words, not \
             counting names; they must be of its language, and spelled in the same way"
        )));
    } else if 2 * tokens < all_tokens {
        let share = 100 * tokens / all_tokens;
        observer.warn(format!("{file} has vectors for only {share}% of the training words"));
    }
    Ok(())
}

fn sentences<'a>(
    path: &Path,
    tokenizer: Option<&'a Tokenizer>,
    observer: &'a dyn Observer,
) -> Result<Box<dyn Iterator<Item = Result<Sentence>> + 'a>> {
    let Some(tokenizer) = tokenizer.filter(|_| InputFormat::guess(path).is_raw()) else {
        return Ok(Box::new(Reader::open(path, InputFormat::Conllu, observer)?));
    };
    let name = path.display().to_string();
    let (is_conllu, input) = crate::corpus::detect_conllu(open_input(path)?, &name)?;
    if is_conllu {
        let message = format!("{name} looks like CoNLL-U, so its name must end in .conllu");
        return Err(Error::Invalid(message));
    }
    let options = tokenizer::Options { normalized_spaces: true, ..Default::default() };
    Ok(Box::new(tokenizer::Reader::new(tokenizer, input, &name, options, observer)))
}
