//! Scores a parser on the dev sentences while it is trained.

use std::collections::BTreeSet;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::Request;
use crate::corpus::{Sentence, Word, same_relation};
use crate::error::Result;
use crate::figures::percent;
use crate::learn::TrainContext;
use crate::neural::NetworkOutput;
use crate::progress::Observer;

pub(super) const DEV_LAS: &str = "dev LAS";

/// The LAS of `parse` on the dev sentences, in percent. They may be partly annotated, and only their
/// given heads and labels count.
///
/// `network` has the network's output for each dev sentence, or is empty. `parse` is passed the index of
/// a sentence, a copy of it, the request for it, and its thread's buffers.
pub(super) fn dev_las<W: Default>(
    context: &TrainContext,
    network: &[NetworkOutput],
    parse: impl Fn(usize, &mut Sentence, &Request, &mut W) -> Result<()> + Sync,
) -> Result<f64> {
    let is_right = |(gold, parsed): &(&Word, &Word)| {
        gold.head == parsed.head && (gold.deprel == "_" || same_relation(gold, parsed))
    };
    dev_share(context, network, parse, |gold, parsed| {
        let pairs = gold.words.iter().zip(&parsed.words).filter(|(gold, _)| gold.head.is_some());
        (pairs.clone().filter(is_right).count(), pairs.count())
    })
}

/// The F1 of the arcs that `parse` puts into DEPS, in percent.
pub(super) fn dev_elas<W: Default>(
    context: &TrainContext,
    parse: impl Fn(usize, &mut Sentence, &Request, &mut W) -> Result<()> + Sync,
) -> Result<f64> {
    dev_share(context, &[], parse, |gold, parsed| {
        let [gold, parsed] = [gold, parsed].map(|it| BTreeSet::from_iter(it.edges()));
        (2 * gold.intersection(&parsed).count(), gold.len() + parsed.len())
    })
}

/// `compare` gives how much of a parsed sentence is right, and out of how much.
fn dev_share<W: Default>(
    context: &TrainContext,
    network: &[NetworkOutput],
    parse: impl Fn(usize, &mut Sentence, &Request, &mut W) -> Result<()> + Sync,
    compare: impl Fn(&Sentence, &Sentence) -> (usize, usize) + Sync,
) -> Result<f64> {
    let count = |worker: &mut W, (index, gold): (usize, &Sentence)| -> Result<(usize, usize)> {
        let request = Request::new(context.clusters, network.get(index), context.observer);
        let mut parsed = gold.clone();
        parse(index, &mut parsed, &request, worker).map(|()| compare(gold, &parsed))
    };
    let counts = context.dev.par_iter().enumerate().map_init(W::default, count);
    let (right, total) = counts.try_reduce(|| (0, 0), |a, b| Ok((a.0 + b.0, a.1 + b.1)))?;
    Ok(percent(right, total))
}

/// How many perceptron updates one nat of the network should be worth. `las` scores a weight on dev.
pub(super) fn choose_network_weight(
    observer: &dyn Observer,
    mut las: impl FnMut(f32) -> Result<f64>,
) -> Result<f32> {
    const WEIGHTS: [f32; 5] = [320.0, 160.0, 80.0, 40.0, 20.0];
    let (mut best_las, mut best) = (f64::MIN, WEIGHTS[0]);
    for (done, weight) in (1..).zip(WEIGHTS) {
        let score = las(weight)?;
        if score > best_las {
            (best_las, best) = (score, weight);
        }
        observer.advance("mixture", done, WEIGHTS.len())?;
    }
    observer.note(format!("parser: a nat is worth {best} updates, for dev LAS {best_las:.2}"));
    Ok(best)
}
