//! The values of a treebank that are predicted, and the choices for each.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::features::{self, Keys};
use super::finding::AuditedColumn;
use super::tree::{CodedTree, code};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Sentence, Word};
use crate::hash;

/// A column or a feature with more values is not predicted.
const MAX_VALUES: usize = 250;
/// Only this many of the most frequent features are predicted.
const MAX_FEATURES: usize = 50;
/// The heads that are weighed lie this many words from their dependent at most, or else are the given one.
const HEAD_REACH: u32 = 15;

/// What is asked about a word.
enum Kind {
    Upos,
    Xpos,
    Label,
    /// One feature, for the words of the UPOS tags that ever have it. Its value is `_` where it is absent.
    Feature {
        name: String,
        tags: HashSet<String>,
    },
    Head,
}

pub(super) struct Question {
    kind: Kind,
    /// The values that the treebank has, in order, each with its share. Heads have none.
    values: Vec<(String, f64)>,
}

/// One question about one word.
#[derive(Default)]
pub(super) struct Decision {
    pub(super) keys: Vec<u64>,
    /// Where the keys of each group end. A column has one group with a class for each value, and each
    /// possible head is a group with one class.
    pub(super) ends: Vec<usize>,
    pub(super) classes: usize,
    /// The index of the given choice, counted through the classes of all groups.
    pub(super) given: usize,
    heads: Vec<u32>,
}

impl Kind {
    /// The value of `word`, unless it is not annotated.
    fn value<'w>(&self, word: &'w Word) -> Option<&'w str> {
        let column = match self {
            Self::Upos => word.upos(),
            Self::Xpos => word.xpos(),
            Self::Label => word.head.map(|_| word.deprel())?,
            Self::Feature { name, tags } => {
                return tags.contains(word.upos()).then(|| word.feature(name).unwrap_or("_"));
            }
            Self::Head => return None,
        };
        (column != "_").then_some(column)
    }
}

impl Question {
    /// All questions about `treebank` that have more than one answer.
    pub(super) fn all(treebank: &[Sentence]) -> Vec<Self> {
        let words = || treebank.iter().flat_map(Sentence::words);
        let mut features = HashMap::<&str, (usize, HashSet<String>)>::new();
        for (word, (name, _)) in words().flat_map(|it| it.features().map(move |pair| (it, pair))) {
            let (count, tags) = features.entry(name).or_default();
            *count += 1;
            tags.get_or_insert_with(word.upos(), str::to_owned);
        }
        let mut features = Vec::from_iter(features);
        features.sort_by_key(|&(name, (count, _))| (std::cmp::Reverse(count), name));
        let features = features.into_iter().take(MAX_FEATURES);
        let features = features.map(|(name, (_, tags))| Kind::Feature { name: name.into(), tags });
        let question = |kind: Kind| {
            let mut counts = BTreeMap::<&str, f64>::new();
            words()
                .filter_map(|it| kind.value(it))
                .for_each(|it| *counts.entry(it).or_default() += 1.0);
            let total: f64 = counts.values().sum();
            let values =
                Vec::from_iter(counts.into_iter().map(|(it, n)| (it.to_owned(), n / total)));
            (2..=MAX_VALUES).contains(&values.len()).then_some(Self { kind, values })
        };
        let columns = [Kind::Upos, Kind::Xpos, Kind::Label].into_iter().chain(features);
        columns.filter_map(question).chain([Self { kind: Kind::Head, values: vec![] }]).collect()
    }

    /// Fills `decision` for the word at `index`. It returns false if the question does not apply to it.
    pub(super) fn ask(
        &self,
        (sentence, tree): (&Sentence, &CodedTree),
        index: usize,
        decision: &mut Decision,
    ) -> bool {
        let (Decision { keys, ends, classes, given, heads }, at) = (decision, index as u32 + 1);
        keys.clear();
        ends.clear();
        let name = if let Kind::Feature { name, .. } = &self.kind { code(name) } else { 0 };
        let keys = &mut Keys { seed: hash::combine(name, self.column() as u64), keys };
        if let Kind::Head = self.kind {
            let head = tree.arcs.head(at);
            if head == 0 || head == NO_WORD || !tree.arcs.dominates(0, at) {
                return false;
            }
            let near =
                at.saturating_sub(HEAD_REACH).max(1)..=tree.arcs.words().min(at + HEAD_REACH);
            let is_other = |&it: &u32| {
                it != head && tree.arcs.dominates(0, it) && !tree.arcs.dominates(at, it)
            };
            heads.clear();
            heads.extend([head].into_iter().chain(near.filter(is_other)));
            for &head in &*heads {
                features::of_head(tree, at, head, keys);
                ends.push(keys.keys.len());
            }
            (*classes, *given) = (1, 0);
            return true;
        }
        if matches!(self.kind, Kind::Feature { .. }) && !tree.has_features {
            return false;
        }
        let find = |value| self.values.binary_search_by(|it| it.0.as_str().cmp(value)).ok();
        let Some(class) = self.kind.value(&sentence.words[index]).and_then(find) else {
            return false;
        };
        match self.kind {
            Kind::Label => features::of_label(tree, at, keys),
            Kind::Feature { .. } => features::of_feature(tree, at, name, keys),
            _ => features::of_tag(tree, at, matches!(self.kind, Kind::Xpos), keys),
        }
        ends.push(keys.keys.len());
        (*classes, *given) = (self.values.len(), class);
        true
    }

    pub(super) fn is_about_heads(&self) -> bool {
        matches!(self.kind, Kind::Head)
    }

    pub(super) fn column(&self) -> AuditedColumn {
        match self.kind {
            Kind::Upos => AuditedColumn::Upos,
            Kind::Xpos => AuditedColumn::Xpos,
            Kind::Label => AuditedColumn::Deprel,
            Kind::Feature { .. } => AuditedColumn::Feats,
            Kind::Head => AuditedColumn::Head,
        }
    }

    /// The probability that a mistake gives the value that `decision` has. Half of all mistakes are taken to
    /// favour frequent values.
    pub(super) fn by_mistake(&self, decision: &Decision) -> f64 {
        let even = 1.0 / (decision.classes * decision.ends.len()) as f64;
        self.values.get(decision.given).map_or(even, |(_, share)| (share + even) / 2.0)
    }

    /// The whole column of `word` with the `choice` of `decision` in it.
    pub(super) fn spell(&self, word: &Word, decision: &Decision, choice: usize) -> String {
        match &self.kind {
            Kind::Head => decision.heads[choice].to_string(),
            Kind::Feature { name, .. } => {
                let new = Some((&**name, &*self.values[choice].0)).filter(|it| it.1 != "_");
                let mut pairs =
                    Vec::from_iter(word.features().filter(|it| it.0 != name).chain(new));
                pairs.sort_by_key(|(name, _)| name.to_lowercase());
                let pairs =
                    Vec::from_iter(pairs.iter().map(|(name, value)| format!("{name}={value}")));
                if pairs.is_empty() { "_".to_owned() } else { pairs.join("|") }
            }
            _ => self.values[choice].0.clone(),
        }
    }
}
