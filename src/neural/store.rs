//! Converts a network and its weights to and from their stored types.

use std::sync::Arc;

use half::f16;

use super::encoder::{EncoderShape, Inputs};
use super::network::NetworkShape;
use super::tensor::{Matrix, Weights, vectorised};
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

impl Store for Weights {
    type Stored = Vec<stored::Matrix>;

    fn store(&self) -> Self::Stored {
        let store = |&Matrix { rows, columns, ref data }| {
            let values = data.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes());
            stored::Matrix { rows, columns, values: values.collect() }
        };
        self.0.iter().map(store).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let restore = |stored::Matrix { rows, columns, values }| {
            let (pairs, rest) = values.as_chunks::<2>();
            let is_valid = rest.is_empty() && rows.checked_mul(columns) == Some(pairs.len());
            require(is_valid, "a matrix has the wrong number of weights")?;
            let mut data = vec![0.0; pairs.len()];
            let is_finite =
                vectorised!(data.iter_mut().zip(pairs).fold(true, |all, (value, &pair)| {
                    *value = widen(u16::from_le_bytes(pair));
                    all & (value.abs() <= MAX_HALF)
                }));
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
        let inputs = Inputs { keys, characters, vectors };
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
    use super::{Store, Weights, f16, stored};

    #[test]
    fn each_finite_half_is_restored_exactly_and_any_other_is_refused() {
        for half in (0..=u16::MAX).map(f16::from_bits) {
            let matrix = stored::Matrix { rows: 1, columns: 1, values: half.to_le_bytes().into() };
            let restored = Weights::restore(vec![matrix]).ok().map(|weights| weights.0[0].data[0]);
            assert_eq!(restored, half.is_finite().then(|| half.to_f32()));
        }
    }
}
