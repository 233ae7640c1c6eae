//! Converts a network and its weights to and from their stored types.

use std::sync::Arc;

use half::{bf16, f16};

use super::encoder::{EncoderShape, Inputs};
use super::network::NetworkShape;
use super::tensor::{Matrix, Weights, byte_step, vectorised};
use super::{ActionShape, Network, Task};
use crate::error::Result;
use crate::lexicon::Vectors;
use crate::stored::{self, Store, require};

const MAX_HALF: f32 = f16::MAX.to_f32_const();

/// The value of a number in half precision. It has no branch, so that a model opens quickly. The result
/// for an infinity or a NaN is beyond [`MAX_HALF`].
#[inline(always)]
fn widen(half: u16) -> f32 {
    // This is 2^112, which makes up for the difference between the biases of the exponents.
    const SCALE: f32 = f32::from_bits((127 + 112) << 23);
    let (sign, magnitude) = (u32::from(half & 0x8000), u32::from(half & 0x7FFF));
    f32::from_bits(sign << 16 | magnitude << 13) * SCALE
}

/// Each row as its step and a byte for each weight, if that loses nothing and is the shorter form.
fn to_byte_rows(matrix: &Matrix) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for row in (matrix.columns > 2).then(|| matrix.data.chunks_exact(matrix.columns))? {
        let step = byte_step(row);
        bytes.extend(step.to_le_bytes());
        for value in row {
            let byte = (value / step.to_f32()).round() as i8;
            bytes.push((f32::from(byte) * step.to_f32() == *value).then_some(byte as u8)?);
        }
    }
    Some(bytes)
}

impl Store for Weights {
    type Stored = Vec<stored::Matrix>;

    fn store(&self) -> Self::Stored {
        let store = |matrix: &Matrix| {
            let halves = matrix.data.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes());
            let values = to_byte_rows(matrix).unwrap_or_else(|| halves.collect());
            stored::Matrix { rows: matrix.rows, columns: matrix.columns, values }
        };
        self.0.iter().map(store).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let restore = |stored::Matrix { rows, columns, values }| {
            let fits = |row: Option<usize>| row?.checked_mul(rows).filter(|&it| it == values.len());
            let is_half = fits(columns.checked_mul(2)).is_some();
            let is_valid = is_half || fits(columns.checked_add(2)).is_some() && columns > 2;
            require(is_valid, "a matrix has the wrong number of weights")?;
            let mut data = vec![0.0; rows * columns];
            if is_half {
                vectorised!(for (value, &pair) in data.iter_mut().zip(values.as_chunks().0) {
                    *value = widen(u16::from_le_bytes(pair));
                });
            } else {
                let rows = data.chunks_exact_mut(columns).zip(values.chunks_exact(columns + 2));
                vectorised!(for (row, bytes) in rows {
                    let step = bf16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
                    for (value, &byte) in row.iter_mut().zip(&bytes[2..]) {
                        *value = f32::from(byte as i8) * step;
                    }
                });
            }
            let is_finite =
                vectorised!(data.iter().fold(true, |all, value| all & (value.abs() <= MAX_HALF)));
            require(is_finite, "a weight of a network is not finite")?;
            Ok(Matrix { rows, columns, data })
        };
        Ok(Self(stored.into_iter().map(restore).collect::<Result<_>>()?))
    }
}

impl Store for EncoderShape {
    type Stored = stored::EncoderShape;

    fn store(&self) -> Self::Stored {
        let Self { embedding, pieces, given_tags, treebanks, .. } = *self;
        let Self { characters, layers, size, tagging, .. } = *self;
        Self::Stored { embedding, pieces, given_tags, treebanks, characters, layers, size, tagging }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let Self::Stored { embedding, pieces, given_tags, treebanks, .. } = stored;
        let Self::Stored { characters, layers, size, tagging, .. } = stored;
        Ok(Self { embedding, pieces, given_tags, treebanks, characters, layers, size, tagging })
    }
}

impl Store for ActionShape {
    type Stored = stored::ActionShape;

    fn store(&self) -> Self::Stored {
        let Self { slots, ref keys, moves, labels, hidden } = *self;
        Self::Stored { slots, keys: keys.keys(), moves, labels, hidden }
    }

    fn restore(Self::Stored { slots, keys, moves, labels, hidden }: Self::Stored) -> Result<Self> {
        Ok(Self { slots, keys: keys.into(), moves, labels, hidden })
    }
}

impl Store for Network {
    type Stored = stored::Network;

    fn store(&self) -> Self::Stored {
        let Self { shape, inputs, weights, .. } = self;
        stored::Network {
            encoder: shape.encoder.store(),
            tasks: shape.tasks.iter().map(|task| task.parts.clone()).collect(),
            arc_labels: shape.arc_labels,
            actions: shape.actions.store(),
            keys: inputs.keys.keys(),
            characters: inputs.characters.keys(),
            vectors: inputs.vectors.as_deref().map(Vectors::store),
            weights: weights.store(),
            head_gap: Some(self.head_gap),
            transformer: inputs.transformer.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let shape = NetworkShape {
            encoder: Store::restore(stored.encoder)?,
            tasks: stored.tasks.into_iter().map(|parts| Task { parts }).collect(),
            arc_labels: stored.arc_labels,
            actions: Store::restore(stored.actions)?,
        };
        shape.check()?;
        let (keys, characters) = (stored.keys.into(), stored.characters.into());
        let vectors = Option::<Vectors>::restore(stored.vectors)?.map(Arc::new);
        let transformer = Store::restore(stored.transformer)?;
        let inputs = Inputs { keys, characters, vectors, transformer };
        let mut network = Self::lay_out(shape, inputs, Weights::restore(stored.weights)?);
        network.layout.check(&network.weights)?;
        if let Some(gap) = stored.head_gap {
            require(gap >= 1.0, "the gap between the heads of a network is too small")?;
            network.narrow_heads(gap);
        }
        Ok(network)
    }
}

#[cfg(test)]
mod tests {
    use super::{Matrix, Store, Weights, f16, stored};
    use crate::random::Random;

    #[test]
    fn weights_that_were_rounded_to_bytes_take_one_byte_each_and_are_restored_exactly() {
        let mut random = Random::new(1);
        let value = |index: i32| {
            (random.unit() - 0.5) * 10f32.powi(1 - index / 200) * (index / 20 % 7) as f32
        };
        let mut weights =
            Weights(vec![Matrix { rows: 100, columns: 20, data: (0..2000).map(value).collect() }]);
        weights.round();
        assert_eq!(weights.store()[0].values.len(), 4000);
        weights.round_to_bytes();
        assert_eq!(weights.store()[0].values.len(), 2200);
        assert_eq!(Weights::restore(weights.store()).unwrap(), weights);
    }

    #[test]
    fn each_finite_half_is_restored_exactly_and_any_other_is_refused() {
        for half in (0..=u16::MAX).map(f16::from_bits) {
            let matrix = stored::Matrix { rows: 1, columns: 1, values: half.to_le_bytes().into() };
            let restored = Weights::restore(vec![matrix]).ok().map(|weights| weights.0[0].data[0]);
            assert_eq!(restored, half.is_finite().then(|| half.to_f32()));
        }
    }
}
