//! The changes that a repair may make to one word, and what each costs.
//!
//! Costs are in perceptron updates. A new tag costs what it trails the best by. A new arc costs what its head
//! and its label trail by, and more the surer the parser was of the old one: of two subjects, the one that is
//! in doubt should give way. The weights were chosen on the dev files of seven treebanks.

use super::edits::{Change, Edit, GivenArc};
use super::prior::LabelPrior;
use crate::corpus::indexed_tree::IndexedTree;
use crate::corpus::{Label, Labels, Sentence, Word};

/// The factor on the tagger's scores.
const TAG_WEIGHT: f32 = 2.0;
/// The factor on what a head trails the present one by.
const HEAD_WEIGHT: f32 = 0.75;
/// The cost of each nat by which a label is rarer than the commonest between the two parts of speech.
const PRIOR_WEIGHT: f32 = 10.0;
/// Changing an arc costs this many times the lead of its head over the next best, up to `MAX_LEAD`.
const LEAD_WEIGHT: f32 = 2.0;
const MAX_LEAD: f32 = 150.0;
/// The least cost of another head, and that of one which the parser has not scored.
const OTHER_HEAD: f32 = 10.0;
const UNSCORED_HEAD: f32 = 200.0;
/// The cost of letting a word and its head change places, which no score supports.
const PROMOTION: f32 = 3000.0;
/// Unscored heads are looked for this many arcs above the word's head and above each of its neighbours.
const ANCESTORS: usize = 4;
/// Most treebanks have fewer labels than this.
const USUAL_LABELS: usize = 64;

/// A parser's scores for one head of a word.
pub(crate) struct HeadCosts {
    head: u32,
    /// Only the differences between the heads of one word matter.
    cost: f32,
    /// The score of the best label, which tells how well any label suits the arc.
    fit: f32,
    /// The labels that the arc may have, and how far each trails the best of them.
    labels: Vec<(Label, f32)>,
}

impl HeadCosts {
    /// Takes the scores of the labels, in which `unit` stands for one update.
    pub(crate) fn new(
        head: u32,
        cost: f32,
        scores: impl Iterator<Item = (Label, i32)>,
        unit: f32,
    ) -> Self {
        let mut labels = Vec::with_capacity(USUAL_LABELS);
        scores.for_each(|(label, score)| labels.push((label, score as f32 / unit)));
        let best = labels.iter().map(|&(_, score)| score).fold(f32::MIN, f32::max);
        labels.iter_mut().for_each(|(_, score)| *score = best - *score);
        Self { head, cost, labels, fit: best }
    }
}

/// What the parser and the tagger could have chosen for the word at a position, counted from 1.
pub(crate) trait Alternatives {
    /// The heads that the parser has scored.
    fn heads(&mut self, word: u32) -> Vec<HeadCosts>;

    /// The tags that the word may get, each as a number for [`Self::retag`], with its cost in updates.
    /// There are none if the user gave the tag.
    fn tags(&mut self, word: u32, sentence: &Sentence) -> Vec<(u16, f32)>;

    /// Gives `target`, the word at that position, one of those tags and the lemma that goes with it.
    fn retag(&mut self, word: u32, tag: u16, target: &mut Word);
}

/// The heads, labels and tags that a repair may choose from.
pub(crate) struct Choices<'a> {
    pub(crate) alternatives: &'a mut dyn Alternatives,
    /// The parser's labels.
    pub(crate) labels: &'a Labels,
    /// By the index of the word. It is empty if no arc was given.
    pub(crate) given: &'a [GivenArc],
}

impl Choices<'_> {
    pub(super) fn given(&self, word: u32) -> GivenArc {
        self.given.get(word as usize - 1).copied().unwrap_or_default()
    }

    /// The edits that give `word` another tag.
    pub(super) fn tag_edits(&mut self, word: u32, sentence: &Sentence) -> Vec<Edit> {
        let edit = |(tag, cost): (u16, f32)| Edit {
            word,
            change: Change::Tag(tag),
            cost: TAG_WEIGHT * cost,
        };
        self.alternatives.tags(word, sentence).into_iter().map(edit).collect()
    }

    /// The edits of the arc to `word`, whose head is that in `tree`.
    pub(super) fn arc_edits(
        &mut self,
        word: u32,
        sentence: &Sentence,
        tree: &IndexedTree,
        prior: &LabelPrior,
    ) -> Vec<Edit> {
        let edit = |(change, cost)| Edit { word, change, cost };
        let (given, mut edits) = (self.given(word), Vec::new());
        if given.head && given.label {
            return edits;
        }
        let (heads, present) = (self.heads(word, tree), tree.head(word));
        let others = heads.iter().filter(|other| other.head != present);
        let lead = others.map(|other| other.cost).fold(MAX_LEAD, f32::min);
        let own_fit = heads.iter().find(|own| own.head == present).map_or(0.0, |own| own.fit);
        let certainty = LEAD_WEIGHT * lead + own_fit.max(0.0);
        edits.reserve(heads.iter().map(|head| head.labels.len()).sum::<usize>() + 1);
        for HeadCosts { head, cost, fit, labels } in heads {
            let cost = certainty + (cost + own_fit - fit).max(0.0);
            let arc = |label, extra: f32| edit((Change::Arc { head, label }, cost + extra));
            if given.head && head != present {
                continue;
            } else if given.label {
                edits.push(arc(None, 0.0));
                continue;
            }
            let nats = prior.surprisals(sentence, [head, word], self.labels);
            for (label, gap) in labels {
                edits.push(arc(Some(label), gap + PRIOR_WEIGHT * nats[usize::from(label)]));
            }
        }
        edits.push(edit((Change::Promote, certainty + PROMOTION)));
        edits
    }

    /// The heads that `word` may get. Its present one is among them, and costs nothing.
    fn heads(&mut self, word: u32, tree: &IndexedTree) -> Vec<HeadCosts> {
        let (mut heads, present) = (self.alternatives.heads(word), tree.head(word));
        let own = heads.iter().find(|other| other.head == present);
        let own_cost = own.or(heads.first()).map_or(0.0, |own| own.cost);
        // An unscored arc borrows the labels of a scored one. The last resort is their order of frequency.
        let between_words = own.into_iter().chain(&heads).find(|other| other.head != 0);
        let borrowed = between_words.map(|other| other.labels.clone()).unwrap_or_else(|| {
            let inner = self.labels.all().filter(|&label| self.labels.is_inner(label));
            inner.map(|label| (label, f32::from(label))).collect()
        });
        for other in &mut heads {
            let gap = HEAD_WEIGHT * (other.cost - own_cost).max(0.0) + OTHER_HEAD;
            other.cost = if other.head == present { 0.0 } else { gap };
        }
        let above = |start| std::iter::successors(Some(start), |&at| Some(tree.head(at)));
        let near = [present, word - 1, word + 1].map(|start| above(start).take(1 + ANCESTORS));
        for head in near.into_iter().flatten().filter(|head| (1..=tree.words()).contains(head)) {
            if head != word && heads.iter().all(|other| other.head != head) {
                let distance = head.abs_diff(word) as f32;
                let cost = if head == present { 0.0 } else { UNSCORED_HEAD + distance };
                heads.push(HeadCosts { head, cost, labels: borrowed.clone(), fit: 0.0 });
            }
        }
        heads
    }
}
