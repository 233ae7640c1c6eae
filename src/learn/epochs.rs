//! The loop over epochs, which keeps the weights of the epoch that is best on dev.

use crate::error::Result;
use crate::progress::{Event, Observer};

/// A measure of trained weights `T` on the dev sentences, in percent.
pub(crate) struct DevScore<'a, T> {
    /// The name of the measure, for progress reports.
    pub(crate) metric: &'a str,
    pub(crate) score: &'a mut (dyn FnMut(&T) -> Result<f64> + Send),
}

/// The epochs that are scored on dev, and so can be kept. The last epoch is always among them.
#[derive(Clone, Copy)]
pub(crate) enum ScoredEpochs {
    All,
    /// For weights whose early epochs vary so much that one could be the best by luck.
    SecondHalf,
    /// About this many evenly spaced epochs, for weights that take long to score.
    Spread(usize),
}

/// How many passes a learner makes over its training data, and whom it reports to.
pub(crate) struct Epochs<'a> {
    /// The name under which progress is reported.
    pub(crate) step: &'a str,
    pub(crate) count: usize,
    pub(crate) scored: ScoredEpochs,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Epochs<'a> {
    pub(crate) fn new(step: &'a str, count: usize, observer: &'a dyn Observer) -> Self {
        Self { step, count, scored: ScoredEpochs::All, observer }
    }

    /// Calls `learn` for each epoch, counted from 1. `freeze` makes a snapshot of the learner's weights.
    ///
    /// It returns the weights that score best on `dev`, or the later ones in a tie. Without `dev` it
    /// returns those of the last epoch.
    pub(crate) fn run<L, T>(
        &self,
        learner: &mut L,
        mut learn: impl FnMut(&mut L, usize) -> Result<()>,
        freeze: impl Fn(&L) -> T,
        mut dev: Option<DevScore<T>>,
    ) -> Result<T> {
        let Self { step, count: epochs, observer, .. } = *self;
        let mut best: Option<(f64, T)> = None;
        for epoch in 1..=epochs {
            learn(learner, epoch)?;
            if let Some(dev) = dev.as_mut().filter(|_| self.is_scored(epoch)) {
                let weights = freeze(learner);
                let score = (dev.score)(&weights)?;
                observer.event(Event::Epoch { step, epoch, epochs, metric: dev.metric, score });
                if best.as_ref().is_none_or(|(best, _)| score >= *best) {
                    best = Some((score, weights));
                }
            }
        }
        observer.advance(step, 1, 1)?;
        Ok(best.map_or_else(|| freeze(learner), |(_, weights)| weights))
    }

    fn is_scored(&self, epoch: usize) -> bool {
        match self.scored {
            ScoredEpochs::All => true,
            ScoredEpochs::SecondHalf => epoch >= self.count.div_ceil(2),
            ScoredEpochs::Spread(times) => {
                (self.count - epoch).is_multiple_of(self.count.div_ceil(times))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Silent;

    #[test]
    fn the_best_scored_epoch_is_kept_and_without_dev_the_last() {
        let kept = |scored, has_dev: bool| {
            let score = &mut |&epoch: &usize| Ok([9.0, 1.0, 5.0, 4.0, 5.0, 2.0][epoch - 1]);
            let learn = |done: &mut usize, _| {
                *done += 1;
                Ok(())
            };
            let dev = has_dev.then_some(DevScore { metric: "LAS", score });
            let epochs = Epochs { scored, ..Epochs::new("test", 6, &Silent) };
            epochs.run(&mut 0, learn, |&done| done, dev).unwrap()
        };
        assert_eq!(kept(ScoredEpochs::All, true), 1);
        assert_eq!(kept(ScoredEpochs::SecondHalf, true), 5);
        assert_eq!(kept(ScoredEpochs::Spread(3), true), 4);
        assert_eq!(kept(ScoredEpochs::All, false), 6);
    }
}
