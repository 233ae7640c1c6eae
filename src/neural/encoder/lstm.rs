//! The encoder of ParisNLP (2017, section 4). A character LSTM runs over the sentence. Its state at
//! the end of each word joins that word's embeddings as the input of the word BiLSTMs.
//!
//! The word classifiers read the first BiLSTM. Their hidden layer is passed up in place of a
//! predicted tag, so the parsers see how uncertain the tags are, and help to train them.

use std::ops::Range;

use super::inputs::{Inputs, Reader, root_and_words};
use super::{EncoderShape, WordCache};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::lexicon::{Clusters, Vectors};
use crate::neural::layers::{Embedding, Linear, Recurrent, RnnCell};
use crate::neural::tensor::{Graph, Matrix, Tensor, WeightLayout};
use crate::neural::transformer::EncoderInput;

const CHARACTER_EMBEDDING: usize = 32;
/// Brings the vectors of a transformer to about the size of the other inputs.
const CONTEXTUAL_GAIN: f32 = 0.25;

/// Which output layers read the encoder: word classifiers, or those of a parser.
pub(crate) struct EncoderUse {
    pub(crate) tags: bool,
    pub(crate) parses: bool,
}

/// The encoder's output for a batch. Each sentence has a row for its root, then one for each word.
pub(crate) struct Encoded {
    pub(crate) sentences: Vec<Range<usize>>,
    /// What the word classifiers read, if there are any.
    pub(crate) tagging: Option<Tensor>,
    /// What the parsers read.
    pub(crate) parsing: Tensor,
}

#[derive(Clone, Debug)]
pub(crate) struct Encoder {
    shape: EncoderShape,
    keys: Embedding,
    pretrained: Option<Linear>,
    characters: Option<(Embedding, Recurrent)>,
    /// Narrows the vectors of a pretrained transformer.
    contextual: Option<Linear>,
    lower: Vec<Recurrent>,
    tagging: Option<Linear>,
    upper: Vec<Recurrent>,
    /// The number of columns of [`Encoded::parsing`].
    pub(crate) width: usize,
}

impl Encoder {
    pub(crate) fn new(
        layout: &mut WeightLayout,
        shape: EncoderShape,
        inputs: &Inputs,
        EncoderUse { tags, parses }: EncoderUse,
    ) -> Self {
        let keys = Embedding::new(layout, inputs.keys.rows(), shape.embedding, 0.05);
        let dimension = inputs.vectors.as_deref().map(Vectors::dimension);
        let pretrained = dimension.map(|inputs| Linear::zeroed(layout, inputs, shape.embedding));
        let characters = (shape.characters > 0).then(|| {
            let table = Embedding::new(layout, inputs.characters.rows(), CHARACTER_EMBEDDING, 1.0);
            (table, Recurrent::new(layout, RnnCell::Lstm, 1, CHARACTER_EMBEDDING, shape.characters))
        });
        let stack = |layout: &mut WeightLayout, width: &mut usize, layers| {
            let mut layer = |_| {
                let inputs = std::mem::replace(width, 2 * shape.size);
                Recurrent::new(layout, RnnCell::Lstm, 2, inputs, shape.size)
            };
            (0..layers).map(&mut layer).collect::<Vec<_>>()
        };
        let mut words = shape.embedding + shape.characters;
        let contextual = inputs.transformer.as_ref().map(|input| {
            words += 2 * shape.size;
            Linear::new(layout, input.width(), 2 * shape.size)
        });
        let mut width = words;
        let below = if parses { shape.layers.min(1) } else { shape.layers };
        let lower = stack(layout, &mut width, below);
        let tagging = tags.then(|| {
            let inputs = width + if below > 0 { words } else { 0 };
            width += shape.tagging;
            Linear::new(layout, inputs, shape.tagging)
        });
        let upper = stack(layout, &mut width, shape.layers - below);
        Self { shape, keys, pretrained, characters, contextual, lower, tagging, upper, width }
    }

    /// The embeddings of the keys, and those of the characters.
    pub(crate) fn tables(&self) -> [Option<Embedding>; 2] {
        [Some(self.keys), self.characters.as_ref().map(|&(table, _)| table)]
    }

    /// The input of the word BiLSTMs. `sentences` are the rows of each sentence of `batch`.
    fn embed(
        &self,
        graph: &mut Graph,
        reader: Reader,
        batch: &[&Sentence],
        sentences: &[Range<usize>],
        cache: Option<&mut WordCache>,
    ) -> Result<Tensor> {
        let (mut words, spelling) = if let Some(cache) = cache {
            let (sums, spelling) = cache.read(reader, &graph.weights[self.keys.0], batch, graph);
            (graph.constant(sums), spelling)
        } else {
            let (bags, spelling) = reader.read_batch(batch, graph);
            (self.keys.apply(graph, bags), spelling)
        };
        if let (Some(layer), Some(vectors)) = (self.pretrained, &reader.inputs.vectors) {
            let found = pretrained_vectors(graph, vectors, batch);
            let projected = layer.apply_to_constant(graph, found);
            words = graph.add(words, projected);
        }
        let Some((table, lstm)) = &self.characters else { return Ok(words) };
        let texts: Vec<_> = sentences.iter().map(|rows| spelling.span(rows)).collect();
        let states =
            lstm.apply_to_embeddings(graph, (*table, &spelling.characters), &texts, 0.5)?;
        let spelled = graph.select(states, spelling.ends.iter().map(|end| end - 1));
        Ok(graph.concatenate(&[words, spelled]))
    }

    /// Training passes no `cache`, because it hides other keys each time.
    pub(crate) fn apply(
        &self,
        graph: &mut Graph,
        inputs: &Inputs,
        batch: &[&Sentence],
        clusters: &Clusters,
        cache: Option<&mut WordCache>,
    ) -> Result<Encoded> {
        let mut sentences: Vec<Range<usize>> = Vec::new();
        for sentence in batch {
            let root = sentences.last().map_or(0, |rows| rows.end);
            sentences.push(root..root + sentence.words.len() + 1);
        }
        let reader = Reader { inputs, shape: &self.shape, clusters };
        let mut words = self.embed(graph, reader, batch, &sentences, cache)?;
        if let Some((layer, input)) = self.contextual.zip(inputs.transformer.as_ref()) {
            let vectors = contextual_vectors(graph, input, batch)?;
            let narrowed = layer.apply_to_constant(graph, vectors);
            words = graph.concatenate(&[words, narrowed]);
        }
        let words = graph.dropout(words, 1.0);
        // Each BiLSTM above the first has a residual connection to the one below.
        let mut residual = None;
        let mut run_layer = |graph: &mut Graph, input, layer: &Recurrent| -> Result<Tensor> {
            let output = layer.apply(graph, input, &sentences, graph.dropout)?;
            let output = residual.map_or(output, |below| graph.add(below, output));
            residual = Some(output);
            Ok(graph.dropout(output, 1.0))
        };
        let mut context =
            self.lower.iter().try_fold(words, |input, layer| run_layer(graph, input, layer))?;
        let tagging = self.tagging.map(|layer| {
            let input =
                if self.lower.is_empty() { words } else { graph.concatenate(&[words, context]) };
            let hidden = layer.hidden(graph, input, 1.0);
            context = graph.concatenate(&[context, hidden]);
            hidden
        });
        let parsing =
            self.upper.iter().try_fold(context, |input, layer| run_layer(graph, input, layer))?;
        Ok(Encoded { sentences, tagging, parsing })
    }
}

/// The transformer's vector of each row. Training hides some words whole, so that the network also learns
/// from its own inputs, which are all that it has in a language that the transformer does not know.
fn contextual_vectors(
    graph: &mut Graph,
    input: &EncoderInput,
    batch: &[&Sentence],
) -> Result<Tensor> {
    let mut vectors = input.vectors(batch, graph.observer)?;
    for row in vectors.data.chunks_exact_mut(vectors.columns) {
        let gain = if graph.hides(0.5) { 0.0 } else { CONTEXTUAL_GAIN };
        row.iter_mut().for_each(|value| *value *= gain);
    }
    let vectors = graph.constant(vectors);
    Ok(graph.dropout(vectors, 1.0))
}

/// The pretrained vector of each row; zeros for a root and for a word that has none or is dropped.
fn pretrained_vectors(graph: &mut Graph, vectors: &Vectors, batch: &[&Sentence]) -> Tensor {
    let rows = batch.iter().map(|sentence| sentence.words.len() + 1).sum();
    let mut found = Matrix::zeros(rows, vectors.dimension());
    let words = batch.iter().flat_map(|sentence| root_and_words(sentence));
    for (row, word) in words.enumerate() {
        let dropped = graph.hides(0.5);
        if let Some(index) = word.filter(|_| !dropped).and_then(|word| vectors.find(&word.form)) {
            vectors.write(index, found.row_mut(row));
            // Vectors have unit norm, which would leave each coordinate too small to learn from.
            let gain = (vectors.dimension() as f32).sqrt() / 2.0;
            found.row_mut(row).iter_mut().for_each(|value| *value *= gain);
        }
    }
    graph.constant(found)
}
