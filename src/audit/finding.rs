//! One value that may be wrong.

use serde::Serialize;

use crate::corpus::{Sentence, Word};

/// The share of a treebank's values that is taken to be wrong before any evidence is seen.
const ERROR_RATE: f64 = 0.01;

/// A column of CoNLL-U that an audit looks at. It prints as the column's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the column of its name")]
pub enum AuditedColumn {
    Lemma,
    Upos,
    Xpos,
    Feats,
    Head,
    Deprel,
}

impl AuditedColumn {
    pub(super) fn read(self, word: &Word) -> String {
        match self {
            Self::Lemma => word.lemma.to_string(),
            Self::Upos => word.upos.to_string(),
            Self::Xpos => word.xpos.to_string(),
            Self::Feats => word.feats.to_string(),
            Self::Head => word.head.map_or("_".to_owned(), |head| head.to_string()),
            Self::Deprel => word.deprel.to_string(),
        }
    }

    pub(super) fn write(self, word: &mut Word, value: &str) {
        match self {
            Self::Lemma => word.set_lemma(value),
            Self::Upos => word.set_upos(value),
            Self::Xpos => word.set_xpos(value),
            Self::Feats => word.set_feats(value),
            Self::Head => word.set_head(value.parse().ok()),
            Self::Deprel => word.set_deprel(value),
        }
    }
}

/// A value that is probably wrong, with a better one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The `sent_id` of its sentence, or else the sentence's number among those audited, from 1.
    pub sent_id: String,
    /// The ID of the word.
    pub id: usize,
    /// The column that holds the value.
    pub column: AuditedColumn,
    /// What the treebank has in that column.
    pub given: String,
    /// The likeliest other value.
    pub suggested: String,
    /// The estimated probability that the given value is wrong.
    pub probability: f64,
    /// The form of the word.
    pub form: String,
    /// The file that the sentence was read from.
    pub file: String,
    /// The line of the word in that file.
    pub line: usize,
    /// Where the same words are annotated in another way, if they are.
    pub variation: Option<String>,
    /// The index of its sentence in the treebank.
    #[serde(skip)]
    pub(super) sentence: usize,
}

/// A finding within one sentence.
#[derive(Clone)]
pub(super) struct Doubt {
    /// The index of the word.
    pub(super) word: usize,
    pub(super) column: AuditedColumn,
    pub(super) suggested: String,
    /// The odds that the given value is wrong.
    pub(super) odds: f64,
}

/// The odds that a value is wrong, by Bayes' rule. It is right with the probability `predicted` in its
/// context, and a mistake gives it with the probability `by_mistake`.
pub(super) fn odds_of_error(predicted: f64, by_mistake: f64) -> f64 {
    ERROR_RATE * by_mistake * (1.0 - predicted) / ((1.0 - ERROR_RATE) * predicted.max(1e-9))
}

impl Doubt {
    pub(super) fn into_finding(self, treebank: &[Sentence], sentence: usize) -> Finding {
        let (tree, number) = (&treebank[sentence], || (sentence + 1).to_string());
        Finding {
            sent_id: tree.comment("sent_id").map_or_else(number, str::to_owned),
            id: self.word + 1,
            column: self.column,
            given: self.column.read(&tree.words[self.word]),
            suggested: self.suggested,
            probability: self.odds / (1.0 + self.odds),
            form: tree.words[self.word].form.to_string(),
            file: tree.file.to_string(),
            line: tree.line_of(self.word),
            variation: None,
            sentence,
        }
    }
}
