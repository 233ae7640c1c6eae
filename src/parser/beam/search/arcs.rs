//! The arcs of a derivation, and how they become a sentence's tree.

use super::forest::Hyperedge;
use crate::corpus::{Label, Labels, NO_LABEL, Sentence, tree};

/// The head and label of each word, from index 0. Head 0 is the root, and `usize::MAX` means no head.
#[derive(Default)]
pub(crate) struct Arcs {
    heads: Vec<usize>,
    labels: Vec<Label>,
}

impl Arcs {
    /// Begins a sentence of `length` words without arcs.
    pub(crate) fn clear(&mut self, length: usize) {
        self.heads.clear();
        self.heads.resize(length, usize::MAX);
        self.labels.clear();
        self.labels.resize(length, NO_LABEL);
    }

    pub(crate) fn add(&mut self, edge: &Hyperedge) {
        if let Some([head, dependent]) = edge.arc
            && (1..=self.heads.len()).contains(&(dependent as usize))
        {
            self.heads[dependent as usize - 1] = head as usize;
            self.labels[dependent as usize - 1] = edge.action.label;
        }
    }

    /// Gives `sentence` these arcs, and says whether they had to be completed into a tree.
    pub(crate) fn write(&mut self, sentence: &mut Sentence, inventory: &Labels) -> bool {
        let Self { heads, labels } = self;
        let broken = !heads.is_empty() && !tree::is_tree(heads);
        if broken {
            complete_tree(heads, labels, inventory);
        }
        for ((word, &head), &label) in sentence.words.iter_mut().zip(&*heads).zip(&*labels) {
            word.head = Some(head);
            word.deprel = inventory.name(label).into();
        }
        broken
    }
}

/// Repairs any arcs into a tree. Cycles are cut. The first word attached to the root, or else the first
/// without a head, becomes the root word, and all other such words depend on it.
pub(crate) fn complete_tree(heads: &mut [usize], labels: &mut [Label], inventory: &Labels) {
    let length = heads.len();
    while let Some(cycle) = tree::find_cycle(length, |index| Some(heads[index])) {
        heads[cycle[0] - 1] = usize::MAX;
    }
    let on_root = heads.iter().position(|&head| head == 0);
    let root = on_root.or(heads.iter().position(|&head| head > length)).unwrap_or(0);
    let commonest = |fits: fn(&Labels, Label) -> bool| {
        inventory.all().find(|&label| fits(inventory, label)).unwrap_or(0)
    };
    let fallback = inventory.id("dep").unwrap_or(commonest(Labels::is_inner));
    for index in 0..length {
        if index == root && heads[index] != 0 {
            (heads[index], labels[index]) = (0, commonest(Labels::is_root));
        } else if index != root && !(1..=length).contains(&heads[index]) {
            (heads[index], labels[index]) = (root + 1, fallback);
        }
    }
}
