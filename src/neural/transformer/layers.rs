//! The layers of BERT (Devlin et al. 2019), which RoBERTa and XLM-R share. The affine ones multiply bytes.

use std::ops::Range;

use half::bf16;

use super::checkpoint::Checkpoint;
use crate::error::Result;
use crate::neural::tensor::{
    ByteLayer, ByteRows, Matrix, add_scaled, rotate, softmax, squared_norm, sum, tanh, vectorised,
};

/// An affine layer whose inputs are rotated before they are quantised.
///
/// A few coordinates of a transformer's states are many times as large as the rest, and would leave those
/// only a few of a byte's values. The rotation spreads them out (Ashkboos et al. 2024).
struct Dense(ByteLayer);

impl Dense {
    /// The layers `names` side by side, each with so many inputs and outputs.
    fn load(from: &Checkpoint, names: &[String], [inputs, outputs]: [usize; 2]) -> Result<Self> {
        let (mut weights, mut bias) = (Matrix::default(), Vec::new());
        for name in names {
            weights.append(from.matrix(&format!("{name}.weight"), outputs, inputs)?);
            bias.extend(from.vector(&format!("{name}.bias"), outputs)?);
        }
        rotate(&mut weights);
        Ok(Self(ByteLayer::new(&weights.transposed(), &bias)))
    }

    fn apply(&self, mut input: Matrix) -> Matrix {
        rotate(&mut input);
        self.0.apply(&ByteRows::new(&input.data, input.columns))
    }
}

struct LayerNorm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(from: &Checkpoint, parent: &str) -> Result<Self> {
        let read =
            |part| from.vector(&format!("{parent}.LayerNorm.{part}"), from.sizes.hidden_size);
        Ok(Self { gain: read("weight")?, bias: read("bias")?, epsilon: from.sizes.layer_norm_eps })
    }

    fn apply(&self, states: &mut Matrix) {
        let width = states.columns as f32;
        vectorised!(for row in states.data.chunks_exact_mut(states.columns) {
            let mean = sum(row) / width;
            row.iter_mut().for_each(|value| *value -= mean);
            let factor = (squared_norm(row) / width + self.epsilon).sqrt().recip();
            for (value, (gain, bias)) in row.iter_mut().zip(self.gain.iter().zip(&self.bias)) {
                *value = *value * factor * gain + bias;
            }
        });
    }
}

pub(super) struct Embeddings {
    pieces: Vec<bf16>,
    /// A row for each place in a window. It includes the embedding of the first segment.
    positions: Matrix,
    norm: LayerNorm,
}

impl Embeddings {
    pub(super) fn load(from: &Checkpoint) -> Result<Self> {
        let sizes = &from.sizes;
        let read = |name: &str, rows| {
            from.matrix(&format!("embeddings.{name}_embeddings.weight"), rows, sizes.hidden_size)
        };
        let all = read("position", sizes.max_position_embeddings)?;
        let mut positions = all.select(sizes.first_position()..all.rows);
        let segments = read("token_type", sizes.type_vocab_size)?;
        positions.add(&Matrix::repeat(segments.row(0), positions.rows));
        let norm = LayerNorm::load(from, "embeddings")?;
        Ok(Self { pieces: from.piece_embeddings()?, positions, norm })
    }

    pub(super) fn width(&self) -> usize {
        self.positions.columns
    }

    /// The most pieces in a window, with its two marks.
    pub(super) fn positions(&self) -> usize {
        self.positions.rows
    }

    /// A row for each of `pieces`, which are cut into `windows`.
    pub(super) fn apply(&self, pieces: &[u32], windows: &[Range<usize>]) -> Matrix {
        let places = Vec::from_iter(windows.iter().flat_map(|window| 0..window.len()));
        let (mut states, width) = (self.positions.select(places.into_iter()), self.width());
        for (row, &piece) in states.data.chunks_exact_mut(width).zip(pieces) {
            let embedding = &self.pieces[piece as usize * width..][..width];
            row.iter_mut().zip(embedding).for_each(|(value, term)| *value += term.to_f32());
        }
        self.norm.apply(&mut states);
        states
    }
}

pub(super) struct Layer {
    heads: usize,
    /// It gives the queries, the keys and the values, side by side.
    projections: Dense,
    merge: Dense,
    first_norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
    second_norm: LayerNorm,
}

impl Layer {
    pub(super) fn load(from: &Checkpoint, number: usize) -> Result<Self> {
        let (width, inner) = (from.sizes.hidden_size, from.sizes.intermediate_size);
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let projections = ["query", "key", "value"].map(|it| name(&format!("attention.self.{it}")));
        Ok(Self {
            heads: from.sizes.num_attention_heads,
            projections: Dense::load(from, &projections, [width, width])?,
            merge: Dense::load(from, &[name("attention.output.dense")], [width, width])?,
            first_norm: LayerNorm::load(from, &name("attention.output"))?,
            widen: Dense::load(from, &[name("intermediate.dense")], [width, inner])?,
            narrow: Dense::load(from, &[name("output.dense")], [inner, width])?,
            second_norm: LayerNorm::load(from, &name("output"))?,
        })
    }

    /// `states` has a row for each piece. A piece attends only to those of its own window, so no
    /// window needs padding, and none depends on the others.
    pub(super) fn apply(&self, states: &mut Matrix, windows: &[Range<usize>]) {
        let attended = self.attend(&self.projections.apply(states.clone()), windows);
        states.add(&self.merge.apply(attended));
        self.first_norm.apply(states);
        let mut inner = self.widen.apply(states.clone());
        vectorised!(for value in &mut inner.data {
            *value = gelu(*value);
        });
        states.add(&self.narrow.apply(inner));
        self.second_norm.apply(states);
    }

    fn attend(&self, projected: &Matrix, windows: &[Range<usize>]) -> Matrix {
        let width = projected.columns / 3;
        let (mut attended, size) = (Matrix::zeros(projected.rows, width), width / self.heads);
        let scale = (size as f32).sqrt().recip();
        for window in windows {
            for first in (0..width).step_by(size) {
                let [queries, keys, values] = [first, width + first, 2 * width + first]
                    .map(|start| projected.block(window.clone()).columns(start..start + size));
                let mut weights = queries.times(keys.transposed());
                weights.data.iter_mut().for_each(|score| *score *= scale);
                weights.data.chunks_exact_mut(window.len()).for_each(|row| _ = softmax(row));
                let mixed = weights.view().times(values);
                for (row, mixed) in window.clone().zip(mixed.data.chunks_exact(size)) {
                    add_scaled(&mut attended.row_mut(row)[first..], mixed, 1.0);
                }
            }
        }
        attended
    }
}

/// The usual approximation of the GELU, which is within 0.001 of it.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + tanh(0.797_884_6 * x * (1.0 + 0.044_715 * x * x)))
}
