//! What plain text and a lexicon together say about a word.

use super::morphology::Lexicon;
use super::word_list::{Usage, WordList};
use crate::corpus::Case;

/// The words that are known from outside the treebank.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attested<'a> {
    pub(crate) text: Option<&'a WordList>,
    pub(crate) lexicon: Option<&'a Lexicon>,
}

impl Attested<'_> {
    /// How the text uses a word, or else how the lexicon spells it. `title` is `lower` with a capital.
    pub(crate) fn usage(&self, lower: &str, title: impl FnOnce() -> String) -> Option<Usage> {
        let in_text = self.text.and_then(|text| text.get(lower));
        let listed = || {
            let forms = &self.lexicon?.forms;
            let case = match forms.contains(lower) {
                true => Case::Lower,
                false => forms.contains(&title()).then_some(Case::Title)?,
            };
            Some(Usage { frequency: 1, case: Some(case) })
        };
        in_text.filter(|usage| usage.case.is_some()).or_else(listed).or(in_text)
    }
}
