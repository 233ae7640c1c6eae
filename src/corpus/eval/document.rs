//! Locates sentences, tokens and words in their text, so that two tokenizations can be compared.

use std::ops::Range;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::corpus::indexed_tree::IndexedTree;
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};

/// A range of bytes, not of characters, in a document's text.
pub(super) type ByteRange = Range<usize>;

/// A word, with its location in the text of a document.
pub(super) struct TextWord<'a> {
    pub(super) word: &'a Word,
    /// The span of its token.
    pub(super) span: ByteRange,
    pub(super) in_multiword: bool,
    pub(super) sentence: usize,
    /// The word's index in its sentence, from 0.
    pub(super) index: usize,
}

pub(super) struct Document<'a> {
    pub(super) source: &'a [Sentence],
    /// The tree of each sentence, once one has been needed.
    trees: OnceLock<Vec<IndexedTree>>,
    /// The tokens without spaces, in NFD so that the normal form makes no difference.
    text: String,
    pub(super) sentences: Vec<ByteRange>,
    pub(super) tokens: Vec<ByteRange>,
    pub(super) words: Vec<TextWord<'a>>,
}

/// `form` in NFD and without spaces.
pub(super) fn without_spaces(form: &str) -> impl Iterator<Item = char> {
    let space =
        |c: char| c.is_whitespace() && c.general_category() == GeneralCategory::SpaceSeparator;
    form.nfd().filter(move |&c| !space(c))
}

impl<'a> Document<'a> {
    pub(super) fn new(source: &'a [Sentence]) -> Result<Self> {
        let mut text = String::new();
        let (mut sentences, mut tokens, mut words) = (vec![], vec![], vec![]);
        for (number, sentence) in source.iter().enumerate() {
            let sentence_start = text.len();
            for token in sentence.tokens() {
                let start = text.len();
                text.extend(without_spaces(token.form()));
                if text.len() == start {
                    let fault = "the token is nothing but spaces";
                    return Err(sentence.error(token.words.start, fault));
                }
                tokens.push(start..text.len());
                words.extend(token.words.map(|index| TextWord {
                    word: &sentence.words[index],
                    span: start..text.len(),
                    in_multiword: token.is_multiword,
                    sentence: number,
                    index,
                }));
            }
            sentences.push(sentence_start..text.len());
        }
        Ok(Self { source, trees: OnceLock::new(), text, sentences, tokens, words })
    }

    /// The sentence that holds a byte of the text.
    pub(super) fn sentence_at(&self, byte: usize) -> usize {
        self.sentences.partition_point(|span| span.end <= byte)
    }

    pub(super) fn sentence_length(&self, sentence: usize) -> usize {
        self.source[sentence].words.len()
    }

    /// The position in [`Self::words`] of a word's head, if that is a word.
    pub(super) fn head(&self, position: usize) -> Option<usize> {
        let item = &self.words[position];
        Some(position - item.index + item.word.head?.checked_sub(1)?)
    }

    /// Whether a word lies under the arc to this one, and is no descendant of its head. A word that is not
    /// connected to the root does not count.
    pub(super) fn is_non_projective(&self, position: usize) -> bool {
        let TextWord { word, sentence, index, .. } = self.words[position];
        let trees =
            self.trees.get_or_init(|| self.source.iter().map(IndexedTree::unlabelled).collect());
        let (tree, at, head) = (&trees[sentence], index as u32 + 1, word.head.unwrap_or(0) as u32);
        let is_gap = |it: u32| tree.dominates(0, it) && !tree.dominates(head, it);
        tree.dominates(0, at) && (head.min(at) + 1..head.max(at)).any(is_gap)
    }

    pub(super) fn error(&self, position: usize, message: impl std::fmt::Display) -> Error {
        self.source[self.words[position].sentence].error(self.words[position].index, message)
    }

    /// Fails, showing the first difference, unless both documents spell one text.
    pub(super) fn check_same_text(&self, other: &Self) -> Result<()> {
        if self.text == other.text {
            return Ok(());
        }
        let same = self.text.bytes().zip(other.text.bytes()).take_while(|(a, b)| a == b).count();
        let (first, second) = (self.describe(same), other.describe(same));
        let message = format!("the two files do not hold the same text\n  {first}\n  {second}");
        Err(Error::Invalid(message))
    }

    fn describe(&self, byte: usize) -> String {
        let position = self.words.partition_point(|word| word.span.end <= byte);
        if self.words.is_empty() {
            "one file has no sentences".to_owned()
        } else if position == self.words.len() {
            self.error(position - 1, "the file ends here").to_string()
        } else {
            let forms = self.words[position..].iter().take(6).map(|item| item.word.form());
            let excerpt = Vec::from_iter(forms).join(" ");
            self.error(position, format_args!("goes on with {excerpt:?}")).to_string()
        }
    }
}
