//! The encoder of ParisNLP (2017, section 4): a character LSTM over the sentence, read at the word
//! boundaries, joins the word embeddings as the input of word BiLSTMs.
//!
//! Words are classified from the first BiLSTM, and the classifiers' hidden layer is passed up in
//! place of a predicted tag, so the parsers see the tags' uncertainty and help to train them.

use std::ops::Range;

use super::graph::{Graph, Node};
use super::inputs::{Inputs, Spelling};
use super::layers::{Bags, Cell, Embedding, Linear, Recurrent};
use super::matrix::Matrix;
use super::weights::Layout;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::check_range;
use crate::lexicon::{Clusters, Vectors};

/// The greatest width of a layer.
pub(super) const MAX_SIZE: usize = 4096;
const CHARACTER_EMBEDDING: usize = 32;

/// What the encoder reads, and the sizes of its layers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct EncoderShape {
    /// The size of the embeddings of forms, pieces, tags and treebanks, which are summed.
    pub(super) embedding: usize,
    /// Whether to read affixes and character n-grams.
    pub(super) pieces: bool,
    /// Whether to read UPOS and FEATS, and with `pieces` also XPOS and the lemma.
    pub(super) given_tags: bool,
    /// Whether to read which treebank a sentence belongs to.
    pub(super) treebanks: bool,
    /// The size of the character LSTM; 0 for none.
    pub(super) characters: usize,
    /// The number of word BiLSTMs.
    pub(super) layers: usize,
    /// The size of each of their directions.
    pub(super) size: usize,
    /// The size of the word classifiers' hidden layer.
    pub(super) tagging: usize,
}

impl EncoderShape {
    pub(super) fn check(&self) -> Result<()> {
        check_range("neural.embedding", self.embedding, 1..=MAX_SIZE)?;
        check_range("neural.characters", self.characters, 0..=MAX_SIZE)?;
        check_range("neural.layers", self.layers, 0..=8)?;
        check_range("neural.size", self.size, 1..=MAX_SIZE)?;
        check_range("tagging layer size", self.tagging, 1..=MAX_SIZE)
    }
}

/// The tables in which the encoder looks a word up.
pub(super) struct Lookups<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) vectors: Option<&'a Vectors>,
    pub(super) clusters: &'a Clusters,
}

/// The encoder's output for a batch. Each sentence takes a row for its root, then one for each word.
pub(super) struct Encoded {
    pub(super) sentences: Vec<Range<usize>>,
    /// What the word classifiers read, if there are any.
    pub(super) tagging: Option<Node>,
    /// What the parsers read.
    pub(super) parsing: Node,
}

#[derive(Clone, Debug)]
pub(super) struct Encoder {
    shape: EncoderShape,
    keys: Embedding,
    pretrained: Option<Linear>,
    characters: Option<(Embedding, Recurrent)>,
    lower: Vec<Recurrent>,
    tagging: Option<Linear>,
    upper: Vec<Recurrent>,
    /// The width of [`Encoded::parsing`].
    pub(super) width: usize,
}

impl Encoder {
    pub(super) fn new(
        layout: &mut Layout,
        shape: EncoderShape,
        inputs: &Inputs,
        vectors: Option<&Vectors>,
        (tags, parses): (bool, bool),
    ) -> Self {
        let keys = Embedding::new(layout, inputs.keys.rows(), shape.embedding, 0.05);
        let pretrained =
            vectors.map(|all| Linear::zeroed(layout, all.dimension(), shape.embedding));
        let characters = (shape.characters > 0).then(|| {
            let table = Embedding::new(layout, inputs.characters.rows(), CHARACTER_EMBEDDING, 1.0);
            (table, Recurrent::new(layout, Cell::Lstm, 1, CHARACTER_EMBEDDING, shape.characters))
        });
        let stack = |layout: &mut Layout, width: &mut usize, layers| {
            let mut layer = |_| {
                let inputs = std::mem::replace(width, 2 * shape.size);
                Recurrent::new(layout, Cell::Lstm, 2, inputs, shape.size)
            };
            (0..layers).map(&mut layer).collect::<Vec<_>>()
        };
        let words = shape.embedding + shape.characters;
        let mut width = words;
        let below = if parses { shape.layers.min(1) } else { shape.layers };
        let lower = stack(layout, &mut width, below);
        let tagging = tags.then(|| {
            let layer =
                Linear::new(layout, width + if below > 0 { words } else { 0 }, shape.tagging);
            width += shape.tagging;
            layer
        });
        let upper = stack(layout, &mut width, shape.layers - below);
        Self { shape, keys, pretrained, characters, lower, tagging, upper, width }
    }

    /// The embeddings of the keys, and those of the characters.
    pub(super) fn tables(&self) -> [Option<Embedding>; 2] {
        [Some(self.keys), self.characters.as_ref().map(|&(table, _)| table)]
    }

    pub(super) fn apply(
        &self,
        graph: &mut Graph<'_>,
        Lookups { inputs, vectors, clusters }: Lookups,
        batch: &[&Sentence],
        dropout: f32,
    ) -> Result<Encoded> {
        let mut spelling = Spelling::default();
        let (mut sentences, mut texts) = (Vec::new(), Vec::new());
        for sentence in batch {
            let (row, character) = (spelling.separators.len(), spelling.characters.len());
            let noise = graph.random.as_mut().map(|random| (random, dropout));
            inputs.read(&self.shape, sentence, clusters, noise, &mut spelling);
            sentences.push(row..spelling.separators.len());
            texts.push(character..spelling.characters.len());
        }
        let mut words = self.keys.apply(graph, spelling.bags);
        if let (Some(layer), Some(vectors)) = (self.pretrained, vectors) {
            let found = look_up(graph, vectors, batch, dropout);
            let projected = layer.apply(graph, found);
            words = graph.add(words, projected);
        }
        if let Some((table, lstm)) = &self.characters {
            let characters = table.apply(graph, Bags::singles(spelling.characters));
            let characters = graph.dropout(characters, dropout / 2.0);
            let states = lstm.apply(graph, characters, &texts, 0.0)?;
            let spelled = graph.select(states, spelling.separators);
            words = graph.concatenate(&[words, spelled]);
        }
        let words = graph.dropout(words, dropout);
        // Each layer above the first adds to the output of the one below.
        let mut stream = None;
        let mut climb = |graph: &mut Graph<'_>, input, layer: &Recurrent| -> Result<Node> {
            let output = layer.apply(graph, input, &sentences, dropout)?;
            let output = stream.map_or(output, |below| graph.add(below, output));
            stream = Some(output);
            Ok(graph.dropout(output, dropout))
        };
        let mut context =
            self.lower.iter().try_fold(words, |input, layer| climb(graph, input, layer))?;
        let tagging = self.tagging.map(|layer| {
            let input =
                if self.lower.is_empty() { words } else { graph.concatenate(&[words, context]) };
            let hidden = layer.hidden(graph, input, dropout);
            context = graph.concatenate(&[context, hidden]);
            hidden
        });
        let parsing =
            self.upper.iter().try_fold(context, |input, layer| climb(graph, input, layer))?;
        Ok(Encoded { sentences, tagging, parsing })
    }
}

/// The pretrained vector of each row; zeros for a root and for a word that has none or is dropped.
fn look_up(graph: &mut Graph<'_>, vectors: &Vectors, batch: &[&Sentence], dropout: f32) -> Node {
    let rows = batch.iter().map(|sentence| sentence.words.len() + 1).sum();
    let mut found = Matrix::zeros(rows, vectors.dimension());
    let words = batch.iter().flat_map(|all| [None].into_iter().chain(all.words.iter().map(Some)));
    for (row, word) in words.enumerate() {
        let hidden = graph.random.as_mut().is_some_and(|random| random.unit() < dropout / 2.0);
        if let Some(index) = word.filter(|_| !hidden).and_then(|word| vectors.find(&word.form)) {
            vectors.write(index, found.row_mut(row));
            // Vectors have length 1, which would leave each coordinate too faint to learn from.
            let gain = (vectors.dimension() as f32).sqrt() / 2.0;
            found.row_mut(row).iter_mut().for_each(|value| *value *= gain);
        }
    }
    graph.constant(found)
}
