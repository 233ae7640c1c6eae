//! Runs a trained network on sentences.
//!
//! Sentences of similar length are read together, so that each step of an LSTM is a product of matrices.
//! A sentence's output does not depend on the others, or on what the caches hold.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, Weak};

use rayon::iter::ParallelIterator;
use rayon::slice::ParallelSlice;

use super::encoder::WordCache;
use super::network::{Network, OutputTensors};
use super::outputs::{ActionWords, ArcScores};
use super::tensor::{Graph, Matrix, Prepared, Tensor, best, log_softmax};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::TrainContext;
use crate::lexicon::Clusters;
use crate::progress::Observer;

/// A group ends when it has this many words, so that its matrices stay in the processor's caches.
const GROUP_WORDS: usize = 256;
/// Up to `MAX_GROUP_WORDS`, it first fills up to a multiple of this many sentences, which the kernels take
/// at once.
const KERNEL_ROWS: usize = 8;
const MAX_GROUP_WORDS: usize = 2048;
/// A worker keeps the caches of at most this many networks.
const MAX_CACHES: usize = 8;
/// In training, a thread takes this many sentences at a time.
const SENTENCES_PER_JOB: usize = 64;

/// What a network predicts for one sentence.
#[derive(Default)]
pub(crate) struct NetworkOutput {
    classes: Vec<Matrix>,
    pub(crate) arcs: Option<ArcScores>,
    pub(crate) actions: Option<ActionWords>,
}

impl NetworkOutput {
    /// The log-probability of each class of a task, for the word at an index counted from 0.
    pub(crate) fn classes(&self, task: usize, word: usize) -> &[f32] {
        self.classes[task].row(word)
    }

    /// The likeliest class of a task for each word.
    pub(crate) fn best_classes(&self, task: usize) -> impl Iterator<Item = usize> {
        (0..self.classes[task].rows).map(move |word| best(self.classes(task, word)))
    }
}

/// One thread's caches, each with the network that it belongs to.
#[derive(Default)]
pub(crate) struct Worker(Vec<(Weak<Prepared>, WordCache)>);

impl Worker {
    pub(super) fn cache(&mut self, network: &Network) -> &mut WordCache {
        let owner = Arc::downgrade(&network.prepared);
        self.0.retain(|(other, _)| other.strong_count() > 0);
        let index =
            self.0.iter().position(|(other, _)| other.ptr_eq(&owner)).unwrap_or_else(|| {
                self.0.truncate(MAX_CACHES - 1);
                self.0.push((owner, WordCache::default()));
                self.0.len() - 1
            });
        &mut self.0[index].1
    }
}

/// The indices of `sentences`, in the groups that are read together.
fn group_by_length(sentences: &[&Sentence]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..sentences.len()).collect();
    order.sort_by_key(|&index| Reverse(sentences[index].words.len()));
    let (mut groups, mut words) = (Vec::<Vec<usize>>::new(), 0);
    for index in order {
        let limit = |group: &[usize]| {
            if group.len().is_multiple_of(KERNEL_ROWS) { GROUP_WORDS } else { MAX_GROUP_WORDS }
        };
        match groups.last_mut() {
            Some(group) if words < limit(group) => group.push(index),
            _ => {
                groups.push(vec![index]);
                words = 0;
            }
        }
        words += sentences[index].words.len() + 1;
    }
    groups
}

impl Network {
    /// Runs the encoder and every output layer on each of `sentences`, on the calling thread.
    pub(crate) fn run(
        &self,
        sentences: &[&Sentence],
        clusters: &Clusters,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<Vec<NetworkOutput>> {
        let mut outputs: Vec<_> = sentences.iter().map(|_| NetworkOutput::default()).collect();
        for group in group_by_length(sentences) {
            observer.poll()?;
            let batch: Vec<_> = group.iter().map(|&index| sentences[index]).collect();
            let mut graph = Graph::predicting(&self.weights, &self.prepared, observer);
            let tensors = self.forward(&mut graph, &batch, clusters, Some(worker.cache(self)))?;
            for (&index, rows) in group.iter().zip(&tensors.encoded.sentences) {
                outputs[index] = self.output(&graph, &tensors, rows.clone())?;
            }
        }
        Ok(outputs)
    }

    /// Like [`Self::run`], for a sentence that comes alone.
    pub(crate) fn run_one(
        &self,
        sentence: &Sentence,
        clusters: &Clusters,
        observer: &dyn Observer,
    ) -> Result<NetworkOutput> {
        Ok(self.run(&[sentence], clusters, &mut Worker::default(), observer)?.remove(0))
    }

    /// Runs on the current rayon pool, and returns what `keep` makes of each sentence's output.
    pub(crate) fn map_outputs<T: Send>(
        &self,
        sentences: &[Sentence],
        context: &TrainContext,
        keep: impl Fn(NetworkOutput) -> T + Sync,
    ) -> Result<Vec<T>> {
        let run = |worker: &mut Worker, job: &[Sentence]| {
            let outputs =
                self.run(&Vec::from_iter(job), context.clusters, worker, context.observer)?;
            Ok(outputs.into_iter().map(&keep).collect())
        };
        let jobs = sentences.par_chunks(SENTENCES_PER_JOB).map_init(Worker::default, run);
        Ok(jobs.collect::<Result<Vec<Vec<T>>>>()?.into_iter().flatten().collect())
    }

    /// The output for each of `sentences`, without the scores of tags, which no parser reads.
    pub(crate) fn parser_outputs(
        &self,
        sentences: &[Sentence],
        context: &TrainContext,
    ) -> Result<Vec<NetworkOutput>> {
        let keep = |output| NetworkOutput { classes: Vec::new(), ..output };
        self.map_outputs(sentences, context, keep)
    }

    /// The output for the sentence that has these `rows` of a batch, from its root on.
    fn output(
        &self,
        graph: &Graph,
        tensors: &OutputTensors,
        rows: Range<usize>,
    ) -> Result<NetworkOutput> {
        let classes = |&tensor: &Tensor| {
            let mut scores = graph[tensor].select(rows.start + 1..rows.end);
            scores.data.chunks_exact_mut(scores.columns).for_each(log_softmax);
            scores
        };
        let words = |(layers, tensor): (_, Tensor)| ActionWords {
            layers,
            weights: self.weights.clone(),
            prepared: self.prepared.clone(),
            narrow: graph[tensor].select(rows.clone()),
        };
        let arcs = self.arcs.as_ref().zip(tensors.arcs);
        Ok(NetworkOutput {
            classes: tensors.classes.iter().map(classes).collect(),
            arcs: arcs
                .map(|(layer, arcs)| layer.predict(graph, arcs, rows.clone(), self.head_gap))
                .transpose()?,
            actions: self.actions.clone().zip(tensors.actions).map(words),
        })
    }
}
