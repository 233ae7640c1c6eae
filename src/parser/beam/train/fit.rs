//! Fits to the trained weights what makes the search quick: its threshold, and the margins of the stages.

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::corpus::{Sentence, count_words, same_relation};
use crate::error::Result;
use crate::figures::percent;
use crate::learn::{Tradeoff, TrainContext};
use crate::linear::MarginFitter;
use crate::parser::Request;
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::score::BeamTemplates;

/// The thresholds that are tried, as shares of the widest, from the narrowest.
const THRESHOLDS: [f32; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0];
/// Fewer dev words say too little about a threshold.
const MIN_DEV_WORDS: usize = 1500;
/// A changed arc loses at least this much LAS on average. A lower rate on dev is chance.
const MIN_RATE: f64 = 0.15;
/// In the general engine an item is worth this share of its usual price. Several items there often build the
/// same arcs in another order, so a narrow beam loses more.
const GENERAL_SHARE: f64 = 0.25;
/// About this many words are enough to fit by.
const SAMPLE_WORDS: usize = 20_000;

fn sample(sentences: &[Sentence]) -> Vec<Sentence> {
    let step = count_words(sentences).div_ceil(SAMPLE_WORDS).max(1);
    sentences.iter().step_by(step).cloned().collect()
}

/// The share of the words that have the same arc in both, in percent. Words without a head in `one` are left out.
fn agreement(one: &[Sentence], other: &[Sentence]) -> f64 {
    let words = one.iter().flat_map(Sentence::words).zip(other.iter().flat_map(Sentence::words));
    let (mut same, mut total) = (0, 0);
    for (one, other) in words.filter(|(one, _)| one.head.is_some()) {
        same += usize::from(one.head == other.head && same_relation(one, other));
        total += 1;
    }
    percent(same, total)
}

impl Parser {
    /// Chooses the threshold up to `widest` that best weighs the LAS on dev against the size of the beam.
    ///
    /// Close thresholds differ in LAS mostly by chance. The loss of each is therefore estimated from how many
    /// arcs it changes against the widest, at the rate at which such changes lose LAS over all thresholds.
    pub(super) fn fit_threshold(
        &mut self,
        widest: f32,
        tradeoff: Tradeoff,
        context: &TrainContext,
    ) -> Result<()> {
        let (dev, settings) = (sample(context.dev), self.search_settings);
        if count_words(&dev) < MIN_DEV_WORDS || settings.width == 1 {
            return Ok(());
        }
        let trials = THRESHOLDS.par_iter().map(|share| {
            let (threshold, worker) = (share * widest, &mut Worker::default());
            let trees = self.parse_all(&dev, Some(threshold), context, worker)?;
            let statistics = worker.take_statistics();
            Ok((threshold, statistics.items as f64 / statistics.steps.max(1) as f64, trees))
        });
        let trials: Vec<_> = trials.collect::<Result<_>>()?;
        let wide = &trials[THRESHOLDS.len() - 1].2;
        let (wide_las, changed) = (agreement(&dev, wide), |trees| 100.0 - agreement(wide, trees));
        let lost: f64 = trials.iter().map(|(.., trees)| wide_las - agreement(&dev, trees)).sum();
        let rate = lost / trials.iter().map(|(.., trees)| changed(trees)).sum::<f64>().max(1e-9);
        let rate = rate.max(MIN_RATE);
        let share = if self.engine.is_general() { GENERAL_SHARE } else { 1.0 };
        let costs = (trials.iter())
            .map(|(_, items, it)| rate * changed(it) + share * tradeoff.las_per_item * items);
        let best = trials.iter().zip(costs).min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(((threshold, items, trees), _)) = best {
            self.search_settings.threshold = *threshold;
            context.observer.note(format!(
                "parser: the threshold is {threshold:.0}, for dev LAS {:.2} with {items:.1} items a step",
                agreement(&dev, trees)
            ));
        }
        Ok(())
    }

    /// Gives the parser the stages of `staged`, with margins that are fitted on training sentences. Later
    /// stages change more decisions there than in new text, because they have learned its rare cases.
    pub(super) fn fit_margins(
        &mut self,
        staged: BeamTemplates,
        tradeoff: Tradeoff,
        context: &TrainContext,
    ) -> Result<()> {
        let (mut selections, mut worker) = (staged.selections.clone(), Worker::default());
        self.templates = staged;
        worker
            .scoring
            .iter_mut()
            .for_each(|scoring| scoring.fitter = Some(MarginFitter::default()));
        self.parse_all(&sample(context.train), None, context, &mut worker)?;
        for (scoring, selection) in worker.scoring.into_iter().zip(&mut selections) {
            let fitter = scoring.fitter.unwrap_or_default();
            fitter.set_margins(selection, tradeoff.changed_decisions, self.unit());
        }
        self.templates = BeamTemplates::new(&self.engine, selections);
        Ok(())
    }

    /// New trees for `sentences`, from a parser without a network.
    fn parse_all(
        &self,
        sentences: &[Sentence],
        threshold: Option<f32>,
        context: &TrainContext,
        worker: &mut Worker,
    ) -> Result<Vec<Sentence>> {
        let request =
            Request { threshold, ..Request::new(context.clusters, None, context.observer) };
        let (mut trees, mut start) = (sentences.to_vec(), 0);
        while start < trees.len() {
            let count =
                self.search_together(trees[start..].iter().map(|it| (it, request)), worker)?;
            (0..count).for_each(|index| self.take_tree(index, &mut trees[start + index], worker));
            start += count;
        }
        Ok(trees)
    }
}
