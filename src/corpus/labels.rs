//! The dependency labels of a treebank, as small integers.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::Sentence;
use super::field::DELIMITERS;
use crate::corpus::ud::label_type;
use crate::error::{Error, Result};
use crate::stored::{self, Store, require};

pub(crate) type Label = u16;

/// The label of a word without a head, and of a parser action that builds no arc.
pub(crate) const NO_LABEL: Label = Label::MAX;

const MAX_LABELS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
struct LabelInfo {
    name: String,
    /// Whether the label may stand on an arc from the root, and on an arc between two words.
    root: bool,
    inner: bool,
}

/// The labels, most frequent first. At least one may stand on an arc from the root and at least
/// one on any other arc, so that every sentence has a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Labels {
    entries: Vec<LabelInfo>,
    ids: HashMap<String, Label>,
}

impl Labels {
    /// The labels of the `earlier` parser that training starts from, if any, and then those of `train`.
    pub(crate) fn for_training(earlier: Option<&Self>, train: &[Sentence]) -> Result<Self> {
        let Some(mut labels) = earlier.cloned() else { return Self::collect(train) };
        labels.extend(train).map(|_| labels)
    }

    /// The labels on the arcs of `sentences`; `_` is not a label. `root` is added if no arc from
    /// the root has a label, and `dep` if no other arc has one.
    pub(crate) fn collect(sentences: &[Sentence]) -> Result<Self> {
        let mut labels = Self { entries: Vec::new(), ids: HashMap::new() };
        labels.extend(sentences)?;
        if !labels.entries.iter().any(|entry| entry.root) {
            labels.entry("root")?.root = true;
        }
        if !labels.entries.iter().any(|entry| entry.inner) {
            labels.entry("dep")?.inner = true;
        }
        Ok(labels)
    }

    /// Appends the labels that are new in `sentences`. The others keep their ids.
    pub(crate) fn extend(&mut self, sentences: &[Sentence]) -> Result<()> {
        let words = sentences.iter().flat_map(Sentence::words).filter(|word| word.deprel != "_");
        self.add(words.filter_map(|word| Some((word.deprel(), word.head? == 0))))
    }

    /// Appends the labels that are new in the graphs of `sentences`.
    pub(crate) fn extend_with_graphs(&mut self, sentences: &[Sentence]) -> Result<()> {
        let arcs = sentences.iter().flat_map(Sentence::words).flat_map(|word| word.enhanced_arcs());
        self.add(arcs.map(|(head, label)| (label, head == "0")))
    }

    /// `arcs` has the label of each arc, and whether the arc comes from the root.
    fn add<'a>(&mut self, arcs: impl Iterator<Item = (&'a str, bool)>) -> Result<()> {
        let mut counts: HashMap<(&str, bool), usize> = HashMap::new();
        arcs.for_each(|arc| *counts.entry(arc).or_default() += 1);
        let count = |name, root| counts.get(&(name, root)).copied().unwrap_or(0);
        let mut seen: Vec<_> = counts.keys().copied().collect();
        seen.sort_by_key(|&(name, _)| (Reverse(count(name, true) + count(name, false)), name));
        for (name, root) in seen {
            let entry = self.entry(name)?;
            entry.root |= root;
            entry.inner |= !root;
        }
        Ok(())
    }

    fn entry(&mut self, name: &str) -> Result<&mut LabelInfo> {
        if !self.ids.contains_key(name) {
            if self.len() == MAX_LABELS {
                let message = format!("too many dependency labels: the limit is {MAX_LABELS}");
                return Err(Error::Invalid(message));
            }
            self.ids.insert(name.to_owned(), self.len() as Label);
            self.entries.push(LabelInfo { name: name.to_owned(), root: false, inner: false });
        }
        Ok(&mut self.entries[usize::from(self.ids[name])])
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Every label, in order.
    pub(crate) fn all(&self) -> std::ops::Range<Label> {
        0..self.len() as Label
    }

    /// The label's name; `_` for [`NO_LABEL`].
    pub(crate) fn name(&self, label: Label) -> &str {
        self.entries.get(usize::from(label)).map_or("_", |entry| &entry.name)
    }

    /// The label's name without its subtype.
    pub(crate) fn type_of(&self, label: Label) -> &str {
        label_type(self.name(label))
    }

    /// The value that a template reads for the label `name`. No word has that of an unknown label.
    pub(crate) fn template_value(&self, name: &str) -> u32 {
        self.id(name).map_or(MAX_LABELS as u32, u32::from)
    }

    pub(crate) fn id(&self, name: &str) -> Option<Label> {
        self.ids.get(name).copied()
    }

    /// Whether the label was seen on an arc from the root.
    pub(crate) fn is_root(&self, label: Label) -> bool {
        self.entries.get(usize::from(label)).is_some_and(|entry| entry.root)
    }

    /// Whether the label was seen on an arc between two words.
    pub(crate) fn is_inner(&self, label: Label) -> bool {
        self.entries.get(usize::from(label)).is_some_and(|entry| entry.inner)
    }
}

impl Store for Labels {
    type Stored = Vec<stored::Label>;

    fn store(&self) -> Self::Stored {
        let label = |LabelInfo { name, root, inner }| stored::Label { name, root, inner };
        self.entries.iter().cloned().map(label).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let entry = |stored::Label { name, root, inner }| LabelInfo { name, root, inner };
        let entries: Vec<_> = stored.into_iter().map(entry).collect();
        let names = entries.iter().map(|entry| entry.name.clone());
        let ids: HashMap<_, _> = names.zip(0..MAX_LABELS as Label).collect();
        let fits_a_column = |name: &str| !name.is_empty() && !name.contains(DELIMITERS);
        let is_valid = ids.len() == entries.len()
            && entries.iter().all(|entry| fits_a_column(&entry.name))
            && entries.iter().any(|entry| entry.root)
            && entries.iter().any(|entry| entry.inner);
        require(is_valid, "the list of labels is invalid")?;
        Ok(Self { entries, ids })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentence(arcs: &[(usize, &str)]) -> Sentence {
        let mut sentence = Sentence::from_forms(arcs.iter().map(|_| "w"));
        for (word, &(head, label)) in sentence.words.iter_mut().zip(arcs) {
            (word.head, word.deprel) = (Some(head), label.into());
        }
        sentence
    }

    #[test]
    fn frequent_labels_come_first_and_keep_their_ids() {
        let mut labels = Labels::collect(&[sentence(&[(0, "top"), (1, "x"), (1, "x")])]).unwrap();
        labels.extend(&[sentence(&[(0, "a"), (1, "a"), (1, "_")])]).unwrap();
        let seen = labels.all().map(|l| (labels.name(l), labels.is_root(l), labels.is_inner(l)));
        assert!(seen.eq([("x", false, true), ("top", true, false), ("a", true, true)]));
    }

    #[test]
    fn both_kinds_of_arc_always_have_a_label() {
        let labels = Labels::collect(&[sentence(&[(0, "_")])]).unwrap();
        assert!(labels.is_root(labels.id("root").unwrap()));
        assert!(labels.is_inner(labels.id("dep").unwrap()));
    }
}
