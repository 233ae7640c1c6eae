//! The training loop of every network.
//!
//! A batch is made of shards, each of which holds examples of similar length. The gradients of the
//! shards are computed in parallel and summed in order, so the number of threads changes nothing.

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::adam::Adam;
use super::tensor::{Gradient, Graph, WeightLayout, Weights};
use crate::error::{Error, Result};
use crate::hash;
use crate::learn::{DevScore, Epochs, ScoredEpochs};
use crate::progress::Observer;
use crate::random::Random;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub(crate) epochs: usize,
    /// The approximate number of words, or of characters, in a shard.
    pub(crate) shard_size: usize,
    /// The number of shards in a batch. Each can keep two threads busy, one for each direction.
    pub(crate) shards_per_batch: usize,
    /// The peak learning rate, after a linear warm-up and before a linear decay to zero.
    pub(crate) rate: f32,
    pub(crate) weight_decay: f32,
    pub(crate) dropout: f32,
    pub(crate) seed: u64,
}

impl Schedule {
    /// The schedule for the tokenizer's network on a text of so many characters.
    pub(crate) fn for_characters(characters: usize) -> Self {
        Self {
            epochs: (4_000_000 / characters.max(1)).clamp(4, 40),
            shard_size: (characters / 100).clamp(100, 800),
            shards_per_batch: (characters / 500_000).clamp(2, 8),
            rate: 0.01,
            weight_decay: 0.02,
            dropout: 0.1,
            seed: 1,
        }
    }

    fn rate_at(&self, progress: f32) -> f32 {
        const WARM_UP: f32 = 0.03;
        self.rate * (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP))
    }

    /// The shards of one epoch, as indices of examples.
    fn make_shards(&self, lengths: &[usize], random: &mut Random) -> Vec<Vec<usize>> {
        // Noise on the lengths groups the examples differently in each epoch.
        let mut jitter = |length: usize| length as f32 * (1.0 + 0.5 * random.unit());
        let mut order: Vec<_> = lengths.iter().map(|&length| jitter(length)).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut shards: Vec<Vec<usize>> = Vec::new();
        let mut filled = 0;
        for (_, example) in order.into_iter().filter(|&(_, example)| lengths[example] > 0) {
            match shards.last_mut() {
                Some(shard) if filled + lengths[example] / 2 < self.shard_size => {
                    shard.push(example)
                }
                _ => {
                    shards.push(vec![example]);
                    filled = 0;
                }
            }
            filled += lengths[example];
        }
        random.shuffle(&mut shards);
        shards
    }
}

/// How to train a network of type `N`, and where to report progress.
pub(crate) struct Training<'a, N> {
    pub(crate) schedule: Schedule,
    /// The name under which progress is reported.
    pub(crate) step: &'a str,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) dev: Option<DevScore<'a, N>>,
}

pub(super) trait Trainable: Clone + Sync {
    fn parameters(&self) -> (&WeightLayout, &Weights);
    fn weights_mut(&mut self) -> &mut Weights;
}

impl<N> Training<'_, N> {
    /// `lengths` gives the length of each example in an epoch, counted from 1, and 0 for one to skip. `loss`
    /// gets the indices of one shard's examples and the epoch, counted from 0, and adds their loss to the graph.
    pub(super) fn run(
        self,
        network: &mut N,
        lengths: impl Fn(usize) -> Vec<usize>,
        loss: impl Fn(&N, &mut Graph, &[usize], usize) -> Result<()> + Sync,
    ) -> Result<()>
    where
        N: Trainable,
    {
        let Self { schedule, step, observer, dev } = self;
        if lengths(1).iter().all(|&length| length == 0) {
            return Err(Error::Invalid(format!("the {step} has nothing to train on")));
        }
        let (layout, weights) = network.parameters();
        let mut adam = Adam::new(layout, weights);
        let mut gradients: Vec<_> =
            (0..schedule.shards_per_batch).map(|_| Gradient::new(layout)).collect();
        let mut random = Random::new(hash::mix(schedule.seed));
        let epochs = schedule.epochs;
        let learn = |network: &mut N, number: usize| {
            let (epoch, lengths, mut done) = (number - 1, &lengths(number), 0);
            let total: usize = lengths.iter().sum();
            for batch in
                schedule.make_shards(lengths, &mut random).chunks(schedule.shards_per_batch)
            {
                let (seed, current) = (random.next(), &*network);
                let jobs = (batch, &mut gradients).into_par_iter().enumerate();
                let results = jobs.map(|(index, (shard, gradient))| {
                    let random = Random::new(hash::combine(seed, index as u64));
                    let mut graph = Graph::new(current.parameters().1, observer);
                    (graph.random, graph.dropout) = (Some(random), schedule.dropout);
                    loss(current, &mut graph, shard, epoch)?;
                    graph.backward(gradient)
                });
                results.collect::<Vec<Result<()>>>().into_iter().collect::<Result<()>>()?;
                let items = batch.iter().flatten().map(|&example| lengths[example]).sum();
                let share = (done as f32 + items as f32 / 2.0) / total as f32;
                let rate = schedule.rate_at((epoch as f32 + share) / epochs as f32);
                let (weights, used) = (network.weights_mut(), &mut gradients[..batch.len()]);
                adam.update(weights, used, items, rate, schedule.weight_decay);
                done += items;
                observer.advance(step, done, total)?;
            }
            Ok(())
        };
        let epochs =
            Epochs { scored: ScoredEpochs::Spread(5), ..Epochs::new(step, epochs, observer) };
        *network = epochs.run(network, learn, N::clone, dev)?;
        let weights = network.weights_mut();
        weights.round();
        if !weights.is_finite() {
            return Err(Error::Invalid(format!("the {step} diverged: lower the learning rate")));
        }
        Ok(())
    }
}
