//! Scores that steer the search by given arcs: toward them to keep them, away from them to train
//! with a margin.

use super::cells::WINDOW;
use super::scorer::{Item, Scorer};
use crate::corpus::{Label, Labels, Sentence};
use crate::transition::{Action, NONE};

/// Far more than any model's score for a transition.
pub(super) const PENALTY: i32 = 1 << 22;

/// The heads and labels that a sentence comes with, by position.
pub(super) struct Given {
    heads: Vec<Option<u32>>,
    labels: Vec<Option<Label>>,
    /// The lowest and highest given dependent of each word.
    dependents: Vec<[u32; 2]>,
}

impl Given {
    /// The heads of `sentence` are within it.
    pub(super) fn new(sentence: &Sentence, labels: &Labels) -> Self {
        let mut given = Self {
            heads: vec![None],
            labels: vec![None],
            dependents: vec![[NONE, 0]; sentence.words.len() + 1],
        };
        for (word, position) in sentence.words.iter().zip(1..) {
            given.heads.push(word.head.map(|head| head as u32));
            given.labels.push(labels.id(&word.deprel));
            if let Some([lowest, highest]) = word.head.map(|head| &mut given.dependents[head]) {
                (*lowest, *highest) = (position.min(*lowest), position);
            }
        }
        given
    }

    /// Takes the arc that a derivation builds as the given one.
    pub(super) fn set(&mut self, [head, dependent]: [u32; 2], label: Label) {
        self.heads[dependent as usize] = Some(head);
        self.labels[dependent as usize] = Some(label);
    }

    fn wrong_head(&self, [head, dependent]: [u32; 2]) -> bool {
        let other_root = head == 0 && ![0, dependent].contains(&self.dependents[0][1]);
        other_root
            || self
                .heads
                .get(dependent as usize)
                .copied()
                .flatten()
                .is_some_and(|given| given != head)
    }

    fn label(&self, dependent: u32) -> Option<Label> {
        self.labels.get(dependent as usize).copied().flatten()
    }

    pub(super) fn contradicts(&self, arc: [u32; 2], label: Label) -> bool {
        self.wrong_head(arc) || self.label(arc[1]).is_some_and(|given| given != label)
    }

    /// Whether a given dependent of `word` can be seen to be still waiting for it.
    fn is_awaited(&self, item: &Item, word: u32) -> bool {
        let Some(&[lowest, highest]) = self.dependents.get(word as usize) else { return false };
        let words = item.state.window.map(|cell| item.cells.word(cell));
        let beneath = words[..WINDOW].iter().skip_while(|&&other| other != word).nth(1);
        highest >= item.state.next
            || beneath.is_some_and(|&beneath| lowest < beneath && beneath < word)
            || words.iter().any(|&other| self.heads.get(other as usize) == Some(&Some(word)))
    }
}

/// Penalises each transition that loses a given arc or label. It reads deeper than signatures do,
/// so it is for searches without merging.
pub(super) struct Constrained<'a> {
    pub(super) inner: &'a mut dyn Scorer,
    pub(super) given: &'a Given,
}

impl Scorer for Constrained<'_> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        self.inner.moves(item, scores);
        for (index, rule) in item.engine.moves.iter().enumerate() {
            if let Some(arc) = item.arc(index) {
                let abandons = !rule.keeps[1] && self.given.is_awaited(item, arc[1]);
                scores[index] -=
                    PENALTY * (i32::from(self.given.wrong_head(arc)) + i32::from(abandons));
            }
        }
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        self.inner.labels(item, rule, scores);
        if let Some(label) =
            item.arc(rule.into()).and_then(|[_, dependent]| self.given.label(dependent))
        {
            scores.iter_mut().for_each(|score| *score -= PENALTY / 4);
            scores[usize::from(label)] += PENALTY / 4;
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}

/// Adds a margin to each mistake, so that training goes on until the gold derivation wins by it.
/// Labels are learned apart, so a right arc is simply given its label.
pub(super) struct CostAugmented<'a> {
    pub(super) inner: &'a mut dyn Scorer,
    pub(super) given: &'a Given,
    /// The signature of the gold item at each step, and the action that the oracle takes from it.
    pub(super) gold: &'a [(u64, Action)],
    pub(super) margin: i32,
}

impl Scorer for CostAugmented<'_> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        self.inner.moves(item, scores);
        let gold = self.gold.get(item.step).filter(|(signature, _)| *signature == item.signature);
        for (rule, score) in scores.iter_mut().enumerate().take(item.engine.moves.len()) {
            let strays = gold.is_some_and(|(_, action)| usize::from(action.rule) != rule);
            if strays || item.arc(rule).is_some_and(|arc| self.given.wrong_head(arc)) {
                *score += self.margin;
            }
        }
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        let arc = item.arc(rule.into()).filter(|&arc| !self.given.wrong_head(arc));
        match arc.and_then(|[_, dependent]| self.given.label(dependent)) {
            Some(label) => scores[usize::from(label)] += PENALTY,
            None => self.inner.labels(item, rule, scores),
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
