//! The word vectors of a training: read from a file, or learned from raw text.

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::data;
use crate::config::VectorSettings;
use crate::corpus::{
    InputFormat, Letters, Reader, Sentence, SkippedComments, Word, detect_conllu, normalize,
    open_input,
};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::lexicon::{SkipGram, Vectors};
use crate::progress::Observer;
use crate::tokenizer::{self, Tokenizer};

/// The vectors, if `settings` ask for any. `tokenizer` must be given if `settings.needs_tokenizer()`.
/// The sentences of `context` are as they were written, and the words of the result as `letters` read them.
pub(super) fn vectors(
    settings: &VectorSettings,
    tokenizer: Option<&Tokenizer>,
    letters: Option<&Letters>,
    context: &TrainContext,
) -> Result<Option<Vectors>> {
    let TrainContext { train, seed, observer, .. } = *context;
    if let Some(path) = &settings.embeddings {
        let vectors = read(path, settings.max_words, train, observer)?;
        return Ok(Some(letters.into_iter().fold(vectors, Vectors::respelled)));
    } else if settings.raw_text.is_empty() {
        return Ok(None);
    }
    let mut text = SkipGram::default();
    let mut add = |mut sentence: Sentence| {
        letters.iter().for_each(|letters| letters.read_sentence(&mut sentence));
        text.add(sentence.words.iter().map(Word::form));
    };
    for path in &settings.raw_text {
        let mut words = 0;
        for sentence in sentences(path, tokenizer, observer)? {
            let sentence = sentence?;
            words += sentence.words.len();
            add(sentence);
            observer.poll()?;
        }
        if words == 0 {
            return Err(Error::Invalid(format!("{} holds no text", path.display())));
        }
    }
    train.iter().cloned().for_each(add);
    let vectors = text.train(settings.dimension, settings.max_words, seed, observer)?;
    observer.note(format!("learned {} word vectors", vectors.len()));
    Ok(Some(vectors))
}

fn read(path: &Path, most: usize, train: &[Sentence], observer: &dyn Observer) -> Result<Vectors> {
    let key = |form: &str| normalize(form).to_lowercase();
    let known: HashSet<_> = data::words(train).map(Word::form).map(key).collect();
    let wanted = |form: &str| known.contains(&key(form));
    let vectors = Vectors::read(path, most, &wanted, observer)?;
    check_coverage(&vectors, train, path, observer)?;
    Ok(vectors)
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
    for word in data::words(train) {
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
    let (is_conllu, input) = detect_conllu(open_input(path)?, &name, SkippedComments::AnyComment)?;
    if is_conllu {
        let message = format!("{name} looks like CoNLL-U, so its name must end in .conllu");
        return Err(Error::Invalid(message));
    }
    let options = tokenizer::Options { normalized_spaces: true, ..Default::default() };
    Ok(Box::new(tokenizer::TextReader::new(tokenizer, input, &name, options, observer).sentences()))
}
