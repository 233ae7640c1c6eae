//! A sentence on its way through the steps.

use std::sync::Arc;

use super::ParseOptions;
use super::findings::Findings;
use crate::corpus::{Sentence, Word};
use crate::neural::NetworkOutput;
use crate::orthography::Written;

/// A sentence with all that the steps so far have found out about it. Each step reads the fields
/// that earlier steps have filled, and none is run twice.
#[derive(Default)]
pub(super) struct Record {
    pub(super) sentence: Sentence,
    pub(super) findings: Findings,
    /// The given forms and lemmas, while `sentence` has those that the steps read.
    pub(super) written: Written,
    /// Whether all tags are the tagger's, because none was given or kept.
    pub(super) has_predicted_tags: bool,
    /// Whether the tagger has run, so that some tags may be its own.
    pub(super) is_tagged: bool,
    /// The words as they were before tagging, if they had tags or lemmas that later choices must keep.
    pub(super) given_words: Option<Vec<Word>>,
    /// The output of the tagger's network, if it has one and some word needed a tag.
    pub(super) tagger_output: Option<Arc<NetworkOutput>>,
    /// The input of each parser.
    pub(super) parser_inputs: Vec<ParserInput>,
    /// With the option `k_best`, the trees after the first, and the score of each tree from the first on.
    pub(super) further_trees: Vec<Sentence>,
    pub(super) scores: Vec<f32>,
}

/// What one parser reads of a sentence.
pub(super) struct ParserInput {
    /// A copy of the sentence with other tags, if the parser does not know the sentence's own.
    pub(super) retagged: Option<Sentence>,
    pub(super) network_output: Option<Arc<NetworkOutput>>,
}

impl Record {
    pub(super) fn new(sentence: Sentence) -> Self {
        Self { findings: Findings::of(&sentence), sentence, ..Self::default() }
    }

    /// Notes whether the tagger has to run, and what it must keep. With `retag` it keeps nothing.
    pub(super) fn note_given_tags(&mut self, &ParseOptions { retag, fill, .. }: &ParseOptions) {
        let words = &self.sentence.words;
        self.is_tagged = retag || fill || words.iter().any(|word| word.upos == "_");
        if self.is_tagged {
            let is_untagged =
                |word: &Word| word.upos == "_" && word.xpos == "_" && word.feats == "_";
            self.has_predicted_tags = retag || words.iter().all(is_untagged);
            let has_values = !self.has_predicted_tags || words.iter().any(|word| word.lemma != "_");
            self.given_words = (has_values && !retag).then(|| words.clone());
        }
    }

    pub(super) fn trees_mut(&mut self) -> impl Iterator<Item = &mut Sentence> {
        [&mut self.sentence].into_iter().chain(&mut self.further_trees)
    }

    /// The annotated sentence, and then its further trees.
    pub(super) fn into_trees(self) -> impl Iterator<Item = Sentence> {
        [self.sentence].into_iter().chain(self.further_trees)
    }
}
