//! A cache of the network's scores for the items of one sentence. Both the scorer and the templates
//! that read the network's predictions ask for them, and the network runs once for each signature.

use std::cell::RefCell;

use crate::neural::{ActionScorer, LOWEST_SCORE, log_softmax};
use crate::parser::beam::compile::{Atom, NetworkInputs};
use crate::template::{Keys, Valuation};

/// The number of slots of the cache, which is direct-mapped by signature.
const CACHED_ITEMS: usize = 128;

/// The network's scores for one item.
#[derive(Default)]
pub(crate) struct ItemScores {
    signature: Option<u64>,
    hidden: Vec<f32>,
    /// The log-probability of each rule, normalised over the rules that the grammar allows.
    pub(crate) moves: Vec<f32>,
    /// By rule, the log-probability of each label. A rule's list is empty until it is first needed.
    labels: Vec<Vec<f32>>,
}

impl ItemScores {
    pub(crate) fn labels(&mut self, scorer: &ActionScorer, rule: usize) -> &[f32] {
        if self.labels[rule].is_empty() {
            scorer.labels(&self.hidden, rule, &mut self.labels[rule]);
            log_softmax(&mut self.labels[rule]);
        }
        &self.labels[rule]
    }
}

#[derive(Default)]
struct Buffers {
    items: Vec<ItemScores>,
    words: Vec<Option<u32>>,
    keys: Keys,
    scores: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct ActionScoreCache {
    scorer: Option<ActionScorer>,
    buffers: RefCell<Buffers>,
}

impl ActionScoreCache {
    /// Forgets all scores, and takes the network's scorer for the next sentence, if there is one.
    pub(crate) fn load(&mut self, scorer: Option<ActionScorer>) {
        let items = &mut self.buffers.get_mut().items;
        if scorer.is_some() {
            items.resize_with(CACHED_ITEMS, ItemScores::default);
        }
        items.iter_mut().for_each(|cached| cached.signature = None);
        self.scorer = scorer;
    }

    /// Calls `read` with the scores of the item with this `signature`, if a network is loaded. The
    /// item's `atoms` and `allowed` rules are used only if the scores are not cached.
    #[inline]
    pub(crate) fn read<T>(
        &self,
        inputs: &NetworkInputs,
        signature: u64,
        atoms: &impl Valuation<Atom>,
        allowed: impl Iterator<Item = usize>,
        read: impl FnOnce(&ActionScorer, &mut ItemScores) -> T,
    ) -> Option<T> {
        let scorer = self.scorer.as_ref()?;
        let Buffers { items, words, keys, scores } = &mut *self.buffers.borrow_mut();
        let cached = &mut items[signature as usize % CACHED_ITEMS];
        if cached.signature.replace(signature) != Some(signature) {
            words.clear();
            words.extend(inputs.positions(atoms));
            scorer.state(words, inputs.keys(atoms, keys), &mut cached.hidden);
            scorer.moves(&cached.hidden, scores);
            cached.moves.clear();
            cached.moves.resize(scores.len(), LOWEST_SCORE);
            allowed.for_each(|rule| cached.moves[rule] = scores[rule]);
            log_softmax(&mut cached.moves);
            cached.labels.iter_mut().for_each(Vec::clear);
            cached.labels.resize(scores.len(), Vec::new());
        }
        Some(read(scorer, cached))
    }
}
