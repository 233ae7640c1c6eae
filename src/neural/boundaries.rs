//! UDPipe's tokenizer network (Straka and Straková 2017, section 3.1): a bidirectional GRU that
//! tells of each character whether a token or a sentence ends with it.

use std::ops::Range;
use std::sync::Arc;

use unicode_properties::UnicodeGeneralCategory;

use super::layers::{Embedding, KeyRows, Linear, Recurrent, RnnCell};
use super::tensor::{Graph, Prepared, WeightLayout, Weights, log_softmax};
use super::training::{Trainable, Training};
use crate::error::Result;
use crate::hash;
use crate::learn::check_range;
use crate::progress::Silent;
use crate::stored::{self, Store};

/// The number of characters in a training window.
const WINDOW: usize = 60;

/// What ends with a character. As a number, it indexes the scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BoundaryClass {
    None = 0,
    Token = 1,
    Sentence = 2,
}

/// Characters, each with its gold class, or with `None` if it is left out of the loss.
pub(crate) type Passage = Vec<(char, Option<BoundaryClass>)>;

/// The key of the embedding that stands in for a rare character. Bit 32 sets it apart from code points.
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

/// A trained boundary classifier.
#[derive(Clone, Debug)]
pub(crate) struct BoundaryNetwork {
    size: usize,
    characters: KeyRows,
    weights: Weights,
    layout: WeightLayout,
    table: Embedding,
    gru: Recurrent,
    output: Linear,
    prepared: Arc<Prepared>,
}

impl Trainable for BoundaryNetwork {
    fn parameters(&self) -> (&WeightLayout, &Weights) {
        (&self.layout, &self.weights)
    }

    fn weights_mut(&mut self) -> &mut Weights {
        self.prepared = Prepared::new(&self.layout).into();
        &mut self.weights
    }
}

impl BoundaryNetwork {
    /// Declares the layers, without looking at the weights.
    fn lay_out(size: usize, characters: KeyRows, weights: Weights) -> Result<Self> {
        check_range("GRU size", size, 1..=512)?;
        let mut layout = WeightLayout::default();
        let table = Embedding::new(&mut layout, characters.rows(), size, 0.3);
        let gru = Recurrent::new(&mut layout, RnnCell::Gru, 2, size, size);
        let output = Linear::zeroed(&mut layout, 2 * size, 3);
        let prepared = Prepared::new(&layout).into();
        Ok(Self { size, characters, weights, layout, table, gru, output, prepared })
    }

    fn row(&self, c: char) -> usize {
        self.characters.row(c.into()).unwrap_or_else(|| self.fallback(c))
    }

    fn fallback(&self, c: char) -> usize {
        self.characters.row(category(c)).unwrap_or(0)
    }

    /// An untrained network of `size` units, with embeddings for the characters of `passages`.
    pub(crate) fn new(size: usize, passages: &[Passage], seed: u64) -> Result<Self> {
        let keys = passages.iter().flatten().flat_map(|&(c, _)| [c.into(), category(c)]);
        let mut network = Self::lay_out(size, KeyRows::count(keys), Weights::default())?;
        network.weights = network.layout.draw(seed);
        Ok(network)
    }

    pub(crate) fn train(&mut self, passages: &[Passage], training: Training<Self>) -> Result<()> {
        let seed = training.schedule.seed;
        let (mut windows, mut lengths) = (Vec::new(), Vec::new());
        for passage in passages {
            windows.extend((0..passage.len()).step_by(WINDOW).map(|start| (passage, start)));
            lengths.extend(passage.chunks(WINDOW).map(<[_]>::len));
        }
        training.run(
            self,
            |_| lengths.clone(),
            |network, graph, shard, epoch| {
                // The cuts move in each epoch, so that no character always lacks its context.
                let shift = hash::combine(seed, epoch as u64) as usize % WINDOW;
                let (mut text, mut sequences) = (Passage::new(), Vec::new());
                for (passage, start) in shard.iter().map(|&window| windows[window]) {
                    let is_last = start + WINDOW >= passage.len();
                    let end = if is_last { passage.len() } else { start + WINDOW - shift };
                    let window = &passage[start.saturating_sub(shift)..end];
                    sequences.push(text.len()..text.len() + window.len());
                    text.extend(window);
                }
                network.loss(graph, &text, &sequences)
            },
        )
    }

    /// Adds the loss of `text`. The `windows` cover it, and each is read on its own.
    fn loss(&self, graph: &mut Graph, text: &Passage, windows: &[Range<usize>]) -> Result<()> {
        let (mut rows, mut correct) = (Vec::new(), Vec::new());
        for &(c, boundary) in text {
            let is_hidden = graph.hides(0.25) && c.is_alphanumeric();
            rows.push(if is_hidden { self.fallback(c) } else { self.row(c) });
            correct.push(boundary.map(|boundary| boundary as u32));
        }
        let states = self.gru.apply_to_embeddings(graph, (self.table, &rows), windows, 1.0)?;
        let states = graph.dropout(states, 1.0);
        let scores = self.output.apply(graph, states);
        graph.softmax_loss(scores, &correct, 0.0);
        Ok(())
    }

    /// The log-probability of each [`BoundaryClass`] at the character indices `places`. The `windows`
    /// must partition `text`, and the GRU reads each window on its own.
    pub(crate) fn predict(
        &self,
        text: &[char],
        windows: &[Range<usize>],
        places: &[usize],
    ) -> Vec<[f32; 3]> {
        // The layers are too small to gain from bytes.
        let graph = Graph::new(&self.weights, &Silent);
        let rows: Vec<_> = text.iter().map(|&c| self.row(c)).collect();
        let states = self.gru.look_up(&graph, &self.prepared, (self.table, &rows), windows);
        let states = states.expect("a silent observer never cancels");
        let scores = self.output.compute(&graph, &states.select(places.iter().copied()).data);
        let normalise = |row: usize| {
            let mut scores = [0, 1, 2].map(|class| scores.row(row)[class]);
            log_softmax(&mut scores);
            scores
        };
        (0..places.len()).map(normalise).collect()
    }
}

impl Store for BoundaryNetwork {
    type Stored = stored::BoundaryNetwork;

    fn store(&self) -> Self::Stored {
        let (characters, weights) = (self.characters.keys(), self.weights.store());
        stored::BoundaryNetwork { size: self.size, characters, weights }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let (characters, weights) = (stored.characters.into(), Weights::restore(stored.weights)?);
        let network = Self::lay_out(stored.size, characters, weights)?;
        network.layout.check(&network.weights)?;
        Ok(network)
    }
}
