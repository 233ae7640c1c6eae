//! UDPipe's tokenizer network (Straka and Straková 2017, section 3.1): a bidirectional GRU that
//! tells of each character whether a token or a sentence ends with it.

use std::ops::Range;

use hashbrown::HashMap;
use once_cell::race::OnceBox;
use unicode_properties::UnicodeGeneralCategory;

use super::graph::Graph;
use super::layers::{Bags, Cell, Embedding, Linear, Recurrent};
use super::math::log_softmax;
use super::matrix::Matrix;
use super::training::{Trainable, Training};
use super::vocabulary::Vocabulary;
use super::weights::{Layout, Weights};
use crate::error::Result;
use crate::hash;
use crate::learn::check_range;
use crate::stored::{self, Store};

/// The characters that a training window reads.
const LESSON: usize = 60;

/// What ends with a character. As a number, it indexes the scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    None = 0,
    Token = 1,
    Sentence = 2,
}

/// Characters, each with what ends there if that is to be learnt.
pub(crate) type Passage = Vec<(char, Option<Boundary>)>;

/// The key that stands in for a character too rare to have its own.
fn category(c: char) -> u64 {
    use unicode_properties::GeneralCategoryGroup as Group;
    let group = match c.general_category_group() {
        Group::Letter if c.is_uppercase() => 0,
        Group::Letter => 1,
        Group::Mark => 2,
        Group::Number => 3,
        Group::Punctuation => 4,
        Group::Symbol => 5,
        Group::Separator => 6,
        Group::Other => 7,
    };
    1 << 32 | group
}

#[derive(Clone, Debug)]
struct Learned {
    size: usize,
    characters: Vocabulary,
    weights: Weights,
}

/// A trained boundary classifier.
#[derive(Clone, Debug)]
pub(crate) struct Boundaries {
    learned: Learned,
    layout: Layout,
    table: Embedding,
    gru: Recurrent,
    output: Linear,
    /// The GRU's products with every embedding. Threads never wait for this cell, because a child
    /// of `fork` would wait for ever on a thread that it does not have.
    products: OnceBox<Vec<Matrix>>,
}

impl Trainable for Boundaries {
    fn parameters(&self) -> (&Layout, &Weights) {
        (&self.layout, &self.learned.weights)
    }

    fn weights_mut(&mut self) -> &mut Weights {
        self.products = OnceBox::new();
        &mut self.learned.weights
    }
}

impl Boundaries {
    fn lay_out(learned: Learned) -> Result<Self> {
        let (size, mut layout) = (learned.size, Layout::default());
        check_range("GRU size", size, 1..=512)?;
        Ok(Self {
            table: Embedding::new(&mut layout, learned.characters.rows(), size, 0.3),
            gru: Recurrent::new(&mut layout, Cell::Gru, 2, size, size),
            output: Linear::zeroed(&mut layout, 2 * size, 3),
            products: OnceBox::new(),
            layout,
            learned,
        })
    }

    fn row(&self, c: char) -> usize {
        self.learned.characters.row(c.into()).unwrap_or_else(|| self.stand_in(c))
    }

    fn stand_in(&self, c: char) -> usize {
        self.learned.characters.row(category(c)).unwrap_or(0)
    }

    /// Draws embeddings and GRUs of `size` units for the characters of `passages`.
    pub(crate) fn new(size: usize, passages: &[Passage], seed: u64) -> Result<Self> {
        let mut counts = HashMap::new();
        for key in passages.iter().flatten().flat_map(|&(c, _)| [c.into(), category(c)]) {
            *counts.entry(key).or_default() += 1;
        }
        let learned = Learned {
            size,
            characters: Vocabulary::frequent(counts),
            weights: Weights(Vec::new()),
        };
        let mut network = Self::lay_out(learned)?;
        network.learned.weights = network.layout.draw(seed);
        Ok(network)
    }

    pub(crate) fn train(
        &mut self,
        passages: &[Passage],
        training: Training<'_, Self>,
    ) -> Result<()> {
        let (seed, dropout) = (training.schedule.seed, training.schedule.dropout);
        let windows: Vec<(usize, usize)> = (passages.iter().enumerate())
            .flat_map(|(index, all)| (0..all.len().div_ceil(LESSON)).map(move |part| (index, part)))
            .collect();
        let length =
            |&(index, part): &(usize, usize)| LESSON.min(passages[index].len() - part * LESSON);
        let lengths: Vec<usize> = windows.iter().map(length).collect();
        training.run(self, &lengths, |network, graph, shard, epoch| {
            // The cuts move in each epoch, so that no character always lacks its context.
            let shift = hash::combine(seed, epoch as u64) as usize % LESSON;
            let cut = |&window: &usize| {
                let (passage, part) = (&passages[windows[window].0], windows[window].1);
                let start = (part * LESSON).saturating_sub(shift);
                let end = (part + 1) * LESSON;
                &passage[start..if end < passage.len() { end - shift } else { passage.len() }]
            };
            network.loss(graph, shard.iter().map(cut), dropout)
        })
    }

    fn loss<'a>(
        &self,
        graph: &mut Graph<'_>,
        windows: impl Iterator<Item = &'a [(char, Option<Boundary>)]>,
        dropout: f32,
    ) -> Result<()> {
        let (mut rows, mut correct, mut sequences) = (Vec::new(), Vec::new(), Vec::new());
        for window in windows {
            sequences.push(rows.len()..rows.len() + window.len());
            for &(c, boundary) in window {
                let hidden =
                    graph.random.as_mut().is_some_and(|random| random.unit() < dropout / 4.0);
                rows.push(if hidden && c.is_alphanumeric() {
                    self.stand_in(c)
                } else {
                    self.row(c)
                });
                correct.push(boundary.map(|boundary| boundary as u32));
            }
        }
        let characters = self.table.apply(graph, Bags::singles(rows));
        let characters = graph.dropout(characters, dropout);
        let states = self.gru.apply(graph, characters, &sequences, 0.0)?;
        let states = graph.dropout(states, dropout);
        let scores = self.output.apply(graph, states);
        graph.softmax_loss(scores, &correct, 0.0);
        Ok(())
    }

    /// The log-probability of each [`Boundary`] at the given `places` of `text`, whose `windows`
    /// follow one another and are read apart.
    pub(crate) fn predict(
        &self,
        text: &[char],
        windows: &[Range<usize>],
        places: &[usize],
    ) -> Vec<[f32; 3]> {
        let weights = &self.learned.weights;
        let products = self
            .products
            .get_or_init(|| Box::new(self.gru.precompute(weights, &weights[self.table.0])));
        let rows: Vec<_> = text.iter().map(|&c| self.row(c)).collect();
        let states = self.gru.predict(weights, products, &rows, windows);
        let scores = self.output.compute(weights, &states.select(places.iter().copied()).data);
        let normalise = |row: usize| {
            let mut scores = [0, 1, 2].map(|class| scores.row(row)[class]);
            log_softmax(&mut scores);
            scores
        };
        (0..places.len()).map(normalise).collect()
    }
}

impl Store for Boundaries {
    type Stored = stored::BoundaryNetwork;

    fn store(&self) -> Self::Stored {
        let Learned { size, characters, weights } = &self.learned;
        stored::BoundaryNetwork {
            size: *size,
            characters: characters.keys(),
            weights: weights.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let (characters, weights) = (stored.characters.into(), Weights::restore(stored.weights)?);
        let learned = Learned { size: stored.size, characters, weights };
        let network = Self::lay_out(learned)?;
        network.layout.check(&network.learned.weights)?;
        Ok(network)
    }
}
