//! Converts a network and its weights to and from their stored types.

use std::sync::Arc;

use half::f16;

use super::encoder::{EncoderShape, Inputs};
use super::network::{NetworkData, NetworkShape};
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

impl Store for Network {
    type Stored = stored::Network;

    fn store(&self) -> Self::Stored {
        let NetworkData { shape, inputs, vectors, weights } = &self.data;
        let EncoderShape { embedding, pieces, given_tags, treebanks, .. } = shape.encoder;
        let EncoderShape { characters, layers, size, tagging, .. } = shape.encoder;
        let actions = |&ActionShape { slots, ref keys, moves, labels, hidden }| {
            stored::ActionShape { slots, keys: keys.keys(), moves, labels, hidden }
        };
        stored::Network {
            encoder: stored::EncoderShape {
                embedding,
                pieces,
                given_tags,
                treebanks,
                characters,
                layers,
                size,
                tagging,
            },
            tasks: shape.tasks.iter().map(|task| task.parts.clone()).collect(),
            arc_labels: shape.arc_labels,
            actions: shape.actions.as_ref().map(actions),
            keys: inputs.keys.keys(),
            characters: inputs.characters.keys(),
            vectors: vectors.as_deref().map(Vectors::store),
            weights: weights.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::EncoderShape { embedding, pieces, given_tags, treebanks, .. } = stored.encoder;
        let stored::EncoderShape { characters, layers, size, tagging, .. } = stored.encoder;
        let actions = |stored::ActionShape { slots, keys, moves, labels, hidden }| ActionShape {
            slots,
            keys: keys.into(),
            moves,
            labels,
            hidden,
        };
        let shape = NetworkShape {
            encoder: EncoderShape {
                embedding,
                pieces,
                given_tags,
                treebanks,
                characters,
                layers,
                size,
                tagging,
            },
            tasks: stored.tasks.into_iter().map(|parts| Task { parts }).collect(),
            arc_labels: stored.arc_labels,
            actions: stored.actions.map(actions),
        };
        shape.check()?;
        let network = Self::lay_out(NetworkData {
            shape,
            inputs: Inputs { keys: stored.keys.into(), characters: stored.characters.into() },
            vectors: Option::<Vectors>::restore(stored.vectors)?.map(Arc::new),
            weights: Arc::new(Weights::restore(stored.weights)?),
        });
        network.layout.check(&network.data.weights)?;
        Ok(network)
    }
}
