//! Converts a network and its weights to and from their stored types.

use std::sync::Arc;

use half::f16;

use super::encoder::{EncoderShape, Inputs};
use super::network::NetworkShape;
use super::tensor::{Matrix, Weights};
use super::{ActionShape, Network, Task};
use crate::error::Result;
use crate::lexicon::Vectors;
use crate::stored::{self, Store, require};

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
            let data = pairs.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect();
            Ok(Matrix { rows, columns, data })
        };
        let weights = Self(stored.into_iter().map(restore).collect::<Result<_>>()?);
        require(weights.is_finite(), "a weight of a network is not finite")?;
        Ok(weights)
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
        let network = Self::lay_out(shape, inputs, Weights::restore(stored.weights)?);
        network.layout.check(&network.weights)?;
        Ok(network)
    }
}
