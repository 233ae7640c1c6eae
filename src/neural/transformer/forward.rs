//! Gives each word of a sentence the vector of a pretrained encoder.

use std::ops::Range;

use super::checkpoint::Checkpoint;
use super::files::EncoderFiles;
use super::layers::{Embeddings, Layer};
use super::pieces::Pieces;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::check_range;
use crate::neural::tensor::{Matrix, add_scaled};
use crate::progress::Observer;

/// A piece's vector is the mean of its states in this many layers, which end with the last one that runs.
const AVERAGED_LAYERS: usize = 4;
/// The most pieces in a window, even if the encoder takes more, because attention takes quadratic time.
const MAX_WINDOW: usize = 512;
/// Windows are run together until they have this many pieces.
const BATCH_PIECES: usize = 384;

pub(super) struct Transformer {
    pieces: Pieces,
    embeddings: Embeddings,
    layers: Vec<Layer>,
}

/// A stretch of a sentence's pieces that is encoded on its own.
#[derive(Debug, PartialEq)]
pub(super) struct Window {
    pub(super) pieces: Range<usize>,
    /// The pieces that get their vectors from this window. The others are only their context.
    pub(super) core: Range<usize>,
}

/// Cuts a `sentence` of pieces into overlapping windows of at most `size`, whose cores cover it once.
pub(super) fn windows(sentence: Range<usize>, size: usize) -> Vec<Window> {
    let (margin, mut start, mut windows) = (size / 6, sentence.start, Vec::new());
    while start < sentence.end {
        let first = start.saturating_sub(margin).max(sentence.start);
        let pieces = first..sentence.end.min(first + size);
        let end = if pieces.end == sentence.end { pieces.end } else { pieces.end - margin };
        windows.push(Window { pieces, core: start..end });
        start = end;
    }
    windows
}

impl Transformer {
    /// Loads the first `layers`. The default is two thirds of them: syntax is clearest in the middle.
    pub(super) fn load(
        files: &EncoderFiles,
        layers: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let checkpoint = &Checkpoint::new(files)?;
        let depth = checkpoint.sizes.num_hidden_layers;
        let count = layers.unwrap_or((2 * depth).div_ceil(3));
        check_range("neural.encoder_layers", count, 1..=depth)?;
        let layer = |number| observer.poll().and_then(|()| Layer::load(checkpoint, number));
        Ok(Self {
            pieces: Pieces::new(files, checkpoint.sizes.vocab_size)?,
            embeddings: Embeddings::load(checkpoint)?,
            layers: (0..count).map(layer).collect::<Result<_>>()?,
        })
    }

    pub(super) fn width(&self) -> usize {
        self.embeddings.width()
    }

    pub(super) fn layers(&self) -> usize {
        self.layers.len()
    }

    /// A row for each word of `sentences`: the mean of its pieces' vectors, or zeros if it has no piece.
    pub(super) fn encode(
        &self,
        sentences: &[&Sentence],
        observer: &dyn Observer,
    ) -> Result<Matrix> {
        let size = self.embeddings.positions().min(MAX_WINDOW) - self.pieces.marks.len();
        // For each piece, `shares` has its word, and the share that it has in that word's vector.
        let (mut pieces, mut shares, mut all, mut words) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for sentence in sentences {
            let first = pieces.len();
            for word in &sentence.words {
                self.pieces.append(&word.form, &mut pieces);
                shares
                    .resize(pieces.len(), (words, ((pieces.len() - shares.len()) as f32).recip()));
                words += 1;
            }
            all.extend(windows(first..pieces.len(), size));
        }
        let (mut vectors, mut rest) = (Matrix::zeros(words, self.width()), &all[..]);
        while !rest.is_empty() {
            let (mut marked, mut rows) = (Vec::new(), Vec::new());
            while let Some(window) = rest.get(rows.len()).filter(|_| marked.len() < BATCH_PIECES) {
                let (first, [open, close]) = (marked.len(), self.pieces.marks);
                marked.extend([&[open], &pieces[window.pieces.clone()], &[close]].concat());
                rows.push(first..marked.len());
            }
            let states = self.run(&marked, &rows, observer)?;
            for (window, rows) in rest.iter().zip(&rows) {
                for piece in window.core.clone() {
                    let state = states.row(rows.start + 1 + piece - window.pieces.start);
                    add_scaled(vectors.row_mut(shares[piece].0), state, shares[piece].1);
                }
            }
            rest = &rest[rows.len()..];
        }
        Ok(vectors)
    }

    /// The vector of each of `pieces`, which are cut into `windows` and have their marks.
    fn run(
        &self,
        pieces: &[u32],
        windows: &[Range<usize>],
        observer: &dyn Observer,
    ) -> Result<Matrix> {
        let mut states = self.embeddings.apply(pieces, windows);
        let (mut mean, averaged) =
            (Matrix::zeros(states.rows, states.columns), AVERAGED_LAYERS.min(self.layers.len()));
        for (number, layer) in self.layers.iter().enumerate() {
            observer.poll()?;
            layer.apply(&mut states, windows);
            if number + averaged >= self.layers.len() {
                add_scaled(&mut mean.data, &states.data, (averaged as f32).recip());
            }
        }
        Ok(mean)
    }
}
