//! The stored types of the two parsers. Their programs are compiled again from the sources.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Attribute, Label, Selection, Sources, Table};

#[derive(Serialize, Deserialize)]
pub(crate) struct BeamParser {
    pub grammar: Sources,
    pub features: Sources,
    pub labels: Vec<Label>,
    pub constants: Vec<Attribute>,
    pub pruning: Pruning,
    pub calibration: Calibration,
    pub move_weights: Table,
    pub label_weights: Table,
    /// The templates of the moves and of the labels. Format 1 lacks this field and those after it.
    pub selections: [Selection; 2],
    /// By rule, the group of each label. A rule without groups has an empty list, or none.
    pub label_groups: Vec<Vec<u8>>,
    /// A share of the threshold.
    pub sibling_threshold: f32,
}

/// The settings of the search.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pruning {
    pub width: usize,
    pub threshold: f32,
    pub label_threshold: f32,
    pub merge: bool,
    /// The perceptron updates that one nat of the network is worth; 0 without a network.
    pub trust: f32,
}

/// The weights of the logistic regression that gives confidence.
#[derive(Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub measures: [f32; 7],
    pub labels: Vec<f32>,
}

/// A graph-based parser, or the parser that finds sentences in joint segmentation.
#[derive(Serialize, Deserialize)]
pub(crate) struct MstParser {
    pub features: Sources,
    pub constants: Vec<Attribute>,
    pub labels: Vec<Label>,
    pub pruner: Table,
    pub weights: Table,
    /// The most heads that the pruner keeps for a word.
    pub candidates: usize,
    /// The least probability of a kept head, relative to the best one's.
    pub threshold: f32,
    /// The perceptron updates that one nat of the network is worth.
    pub trust: f32,
    /// The lead in nats at which the network settles a word without the templates. Format 1 lacks it.
    pub settle: Option<f32>,
}

/// The tags in a parser's training data. Format 1 does not store them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tagset {
    /// Each UPOS, and whether nearly all of its words had features.
    pub upos: Vec<(String, bool)>,
    pub xpos: Vec<String>,
    /// Each feature with its value, as in `Case=Nom`.
    pub features: Vec<String>,
    pub has_lemmas: bool,
}

/// A file of constraints, and the names of those that the model does not enforce.
#[derive(Serialize, Deserialize)]
pub(crate) struct Constraints {
    pub sources: Sources,
    pub left_out: Vec<String>,
    pub prior: Vec<LabelCounts>,
}

/// The labels that training saw on arcs between words with two UPOS, with their counts.
#[derive(Serialize, Deserialize)]
pub(crate) struct LabelCounts {
    pub dependent: String,
    /// It is empty for the root.
    pub head: String,
    /// Whether the head comes first.
    pub is_rightward: bool,
    pub counts: Vec<(String, u32)>,
}

/// A parser of enhanced graphs. Format 1 has none.
#[derive(Serialize, Deserialize)]
pub(crate) struct GraphParser {
    pub parser: BeamParser,
    pub simplifier: Simplifier,
}

/// How a treebank adds markers to the labels of its graphs.
#[derive(Serialize, Deserialize)]
pub(crate) struct Simplifier {
    pub stems: BTreeSet<String>,
    pub basic_labels: BTreeSet<String>,
    pub patterns: BTreeMap<String, u8>,
    pub exceptions: BTreeMap<String, String>,
}
