//! How likely each head of a tree is to be right.
//!
//! A wide search gives each arc its share of the forest at several temperatures. A logistic
//! regression, fitted on held-out sentences, turns these shares, the arc's length, its label and
//! how well that fits into a probability.

use hashbrown::HashMap;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::chart::Chart;
use super::parser::{Parser, Worker};
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::neural::Network;
use crate::parser::Request;
use crate::progress::Observer;
use crate::random::Random;

const WIDTH: usize = 32;
/// In perceptron updates.
const TEMPERATURES: [f64; 2] = [16.0, 64.0];
const MEASURES: usize = 2 * TEMPERATURES.len() + 3;
/// A few dozen weights need no more words of dev than this.
const CALIBRATION_WORDS: usize = 5000;

/// What is known of one arc: some numbers, and its label.
type Evidence = ([f32; MEASURES], usize);

/// What the forest says of one arc, whatever its label.
#[derive(Clone, Copy, Default)]
struct Support {
    /// Its marginal probability at each temperature.
    shares: [f64; TEMPERATURES.len()],
    /// The highest score of a label on it.
    fit: i32,
}

/// The support of arcs, by their head and dependent.
type Supports = HashMap<[u32; 2], Support>;

#[derive(Clone, Default)]
pub(super) struct Calibration {
    pub(super) measures: [f32; MEASURES],
    pub(super) labels: Vec<f32>,
}

impl Calibration {
    fn probability(&self, (measures, label): &Evidence) -> f32 {
        let sum: f32 =
            self.measures.iter().zip(measures).map(|(weight, value)| weight * value).sum();
        let probability = 1.0 / (1.0 + (-sum - self.labels.get(*label).unwrap_or(&0.0)).exp());
        if probability.is_nan() { 0.5 } else { probability }
    }

    /// Stochastic gradient descent, with the labels' weights drawn toward 0.
    fn fit(mut examples: Vec<(Evidence, bool)>, labels: usize) -> Self {
        let mut model = Self { labels: vec![0.0; labels], ..Self::default() };
        let mut random = Random::new(1);
        for pass in 0..40 {
            random.shuffle(&mut examples);
            let rate = 0.1 * 0.88f32.powi(pass);
            for (evidence, right) in &examples {
                let step = rate * (f32::from(*right) - model.probability(evidence));
                model
                    .measures
                    .iter_mut()
                    .zip(evidence.0)
                    .for_each(|(weight, value)| *weight += step * value);
                model.labels[evidence.1] += step;
            }
            model.labels.iter_mut().for_each(|weight| *weight *= 1.0 - 4.0 * rate);
        }
        model
    }
}

/// A parser with sentences that it has not seen in training, tagged as its input will be.
pub(crate) struct HeldOut<'a> {
    pub(crate) parser: &'a Parser,
    pub(crate) network: Option<&'a Network>,
    pub(crate) sentences: &'a [Sentence],
}

impl Parser {
    /// Gives each word of `trees`, which are of one sentence, the probability that its head is right.
    pub(crate) fn rate<'a>(
        &self,
        trees: impl Iterator<Item = &'a mut Sentence>,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let mut trees = trees.peekable();
        let Some(first) = trees.peek() else { return Ok(()) };
        let supports = self.supports(first, request, worker)?;
        for tree in trees {
            request.observer.poll()?;
            let evidence = self.evidence(tree, &supports);
            for (word, arc) in tree.words.iter_mut().zip(&evidence) {
                word.set_confidence(self.calibration.probability(arc));
            }
        }
        Ok(())
    }

    /// Fits the probabilities to the trees that some parsers give to sentences which they have not
    /// seen. They are this parser, or parsers that were trained like it on a part of its data.
    pub(crate) fn calibrate(
        &mut self,
        held_out: &[HeldOut],
        clusters: &Clusters,
        observer: &dyn Observer,
    ) -> Result<()> {
        let sentences =
            held_out.iter().flat_map(|part| part.sentences.iter().map(move |it| (part, it)));
        let words: usize = sentences.clone().map(|(_, sentence)| sentence.words.len()).sum();
        let sample: Vec<_> = sentences.step_by(words.div_ceil(CALIBRATION_WORDS).max(1)).collect();
        let examples = sample.par_iter().map_init(Worker::default, |worker, &(part, gold)| {
            let output =
                part.network.map(|network| network.run(gold, clusters, observer)).transpose()?;
            let request = Request { network: output.as_ref(), ..Request::new(clusters, observer) };
            let (parser, mut parsed) = (part.parser, gold.clone());
            parser.parse(&mut parsed, &request, worker)?;
            let supports = parser.supports(&parsed, &request, worker)?;
            let words = gold.words.iter().zip(&parsed.words);
            let arcs = parser.evidence(&parsed, &supports).into_iter().zip(words);
            let example = |((measures, _), (gold, parsed)): (Evidence, (&Word, &Word))| {
                // Each parser numbers the labels in its own way.
                let label = self.engine.labels.id(&parsed.deprel).map_or(0, usize::from);
                Some(((measures, label), gold.head? == parsed.head?))
            };
            Ok(arcs.filter_map(example).collect())
        });
        let examples: Vec<Vec<_>> = examples.collect::<Result<_>>()?;
        self.calibration = Calibration::fit(examples.concat(), self.engine.labels.len());
        Ok(())
    }

    /// Searches with a wide beam, and sums up its forest for each arc.
    fn supports(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Supports> {
        // The probabilities were fitted with the parser's own settings, and with no arc given.
        let request = &Request {
            network: request.network,
            ..Request::new(request.clusters, request.observer)
        };
        self.search(sentence, request, self.bounds(request).with_forest(WIDTH), worker)?;
        let (chart, mut supports) = (Chart::new(&worker.search), Supports::new());
        for (index, temperature) in TEMPERATURES.into_iter().enumerate() {
            request.observer.poll()?;
            chart.marginals(temperature * f64::from(self.unit()), |edge, probability| {
                if let Some(arc) = edge.arc {
                    let support = supports.entry(arc).or_default();
                    support.shares[index] += probability;
                    support.fit = support.fit.max(edge.fit);
                }
            });
        }
        Ok(supports)
    }

    /// What is known of each arc of `parsed`.
    fn evidence(&self, parsed: &Sentence, supports: &Supports) -> Vec<Evidence> {
        let support = |dependent: usize| {
            let head = parsed.words[dependent - 1].head.unwrap_or(0);
            supports.get(&[head as u32, dependent as u32]).copied().unwrap_or_default()
        };
        let logit = |share: f64| ((share + 1e-3) / (1.0 - share.min(1.0) + 1e-3)).ln() as f32 / 4.0;
        let arc = |(word, position): (&Word, usize)| {
            let (from, mut measures) = (word.head.unwrap_or(0), [1.0; MEASURES]);
            measures[1] = if from == 0 { 0.0 } else { (from.abs_diff(position) as f32).ln() };
            // An arc is in doubt when its head's own place is.
            let arcs = [position, if from == 0 { position } else { from }].map(support);
            measures[2] = (arcs[0].fit as f32 / self.unit() / 50.0).ln_1p();
            for (index, pair) in measures[3..].chunks_mut(2).enumerate() {
                pair.copy_from_slice(&arcs.map(|arc| logit(arc.shares[index])));
            }
            (measures, self.engine.labels.id(&word.deprel).map_or(0, usize::from))
        };
        parsed.words.iter().zip(1..).map(arc).collect()
    }
}
