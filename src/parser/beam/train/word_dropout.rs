//! Hides rare forms and lemmas from training now and then (Kiperwasser and Goldberg 2016).
//!
//! Every word of the treebank is known to the weights, but many of a new text are not. Without this, the
//! parser would rely on words that it will seldom meet again, and learn too little from tags and affixes.

use hashbrown::HashMap;

use crate::corpus::{Readings, Sentence};
use crate::parser::beam::compile::Engine;
use crate::random::Random;
use crate::template::{Attribute, Columns};

/// The chance that a word which occurs once is hidden. One that occurs n times has an nth of it.
const RATE: f32 = 0.7;

pub(super) struct WordDropout {
    /// The column of each attribute that is hidden, and how often the treebank has each of its values.
    counts: Vec<(usize, HashMap<u32, u32>)>,
    random: Random,
}

impl WordDropout {
    pub(super) fn new(engine: &Engine, train: &[Sentence], seed: u64) -> Self {
        // A guard must see the words that the oracle saw.
        let is_hidden = |column: &usize| {
            matches!(
                engine.attributes[*column],
                Attribute::Form | Attribute::Cased | Attribute::Lemma
            ) && !engine.guard_columns.contains(column)
        };
        let count = |column: usize| {
            let (mut counts, mut values) = (HashMap::new(), Columns::default());
            for sentence in train {
                values.fill(&engine.attributes[column..=column], sentence);
                let words = 1..=sentence.words.len() as u32;
                words.for_each(|word| *counts.entry(values.get(word, 0)).or_default() += 1);
            }
            (column, counts)
        };
        let counts = engine.read_columns.iter().copied().filter(is_hidden).map(count).collect();
        Self { counts, random: Random::new(!seed) }
    }

    /// Gives some of the `words` of a sentence values that no weight knows.
    pub(super) fn apply(&mut self, columns: &mut Columns, words: u32) {
        for word in 1..=words {
            let drawn = self.random.next();
            let share = (drawn >> 40) as f32 / (1 << 24) as f32;
            for (column, counts) in &self.counts {
                let count = counts.get(&columns.get(word, *column)).copied().unwrap_or(1);
                if share * (count as f32) < RATE {
                    columns.set(word, Readings::of(words as usize), *column, drawn as u32);
                }
            }
        }
    }
}
