//! How likely each head of a tree is to be right.
//!
//! A wide search gives each arc its marginal probability in the forest, at several temperatures. A
//! logistic regression, fitted on held-out sentences, turns these marginals, the arc's length, its
//! label and its best label's score into a probability.

use hashbrown::HashMap;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::calibration::{ArcFeatures, Calibration, MEASURES, TEMPERATURES};
use super::parser::{Parser, Worker};
use super::search::Chart;
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::neural::Network;
use crate::parser::Request;
use crate::progress::Observer;

const WIDTH: usize = 32;
/// Calibration samples about this many words at most, which is enough for its few dozen weights.
const CALIBRATION_WORDS: usize = 5000;

/// What the forest says of one arc, whatever its label.
#[derive(Clone, Copy, Default)]
struct ArcMarginal {
    /// Its marginal probability at each temperature.
    probabilities: [f64; TEMPERATURES.len()],
    /// The highest score of a label on it.
    label_score: i32,
}

/// Arcs are keyed by their head and dependent.
type ArcMarginals = HashMap<[u32; 2], ArcMarginal>;

/// A parser with sentences that it has not seen in training, tagged as its input will be.
pub(crate) struct HeldOut<'a> {
    pub(crate) parser: &'a Parser,
    pub(crate) network: Option<&'a Network>,
    pub(crate) sentences: &'a [Sentence],
}

impl Parser {
    /// Gives each word of `trees` the probability that its head is right. They are trees of `sentence`,
    /// which has the tags that the parser reads.
    pub(crate) fn add_confidence<'a>(
        &self,
        sentence: &Sentence,
        trees: impl Iterator<Item = &'a mut Sentence>,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let marginals = self.arc_marginals(sentence, request, worker)?;
        for tree in trees {
            request.observer.poll()?;
            let features = self.arc_features(tree, &marginals);
            for (word, arc) in tree.words.iter_mut().zip(&features) {
                word.set_confidence(self.calibration.probability(arc));
            }
        }
        Ok(())
    }

    /// Fits the probabilities to the trees that parsers give to held-out sentences. Each parser is this
    /// one, or one that was trained like it on a part of its data.
    pub(crate) fn calibrate(
        &mut self,
        held_out: &[HeldOut],
        clusters: &Clusters,
        observer: &dyn Observer,
    ) -> Result<()> {
        let sentences =
            held_out.iter().flat_map(|part| part.sentences.iter().map(move |gold| (part, gold)));
        let words: usize = sentences.clone().map(|(_, sentence)| sentence.words.len()).sum();
        let sample: Vec<_> = sentences.step_by(words.div_ceil(CALIBRATION_WORDS).max(1)).collect();
        let examples = sample.par_iter().map_init(Worker::default, |worker, &(part, gold)| {
            let output = part
                .network
                .map(|network| network.run_one(gold, clusters, observer))
                .transpose()?;
            let request = Request::new(clusters, output.as_ref(), observer);
            let (parser, mut parsed) = (part.parser, gold.clone());
            parser.parse(&mut parsed, &request, worker)?;
            let marginals = parser.arc_marginals(&parsed, &request, worker)?;
            let words = gold.words.iter().zip(&parsed.words);
            let arcs = parser.arc_features(&parsed, &marginals).into_iter().zip(words);
            let example = |((measures, _), (gold, parsed)): (ArcFeatures, (&Word, &Word))| {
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
    fn arc_marginals(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<ArcMarginals> {
        // The probabilities were fitted with the parser's own settings, and with no arc given.
        let request = &Request::new(request.clusters, request.network, request.observer);
        self.search(sentence, request, self.bounds(request).with_forest(WIDTH), worker)?;
        let (chart, mut marginals) = (Chart::new(&worker.search), ArcMarginals::new());
        for (index, temperature) in TEMPERATURES.into_iter().enumerate() {
            request.observer.poll()?;
            chart.marginals(temperature * f64::from(self.unit()), |edge, probability| {
                if let Some(ends) = edge.arc {
                    let arc = marginals.entry(ends).or_default();
                    arc.probabilities[index] += probability;
                    arc.label_score = arc.label_score.max(edge.label_score);
                }
            });
        }
        Ok(marginals)
    }

    /// The inputs of the regression for each word's arc. The constants scale them to a similar range.
    fn arc_features(&self, parsed: &Sentence, marginals: &ArcMarginals) -> Vec<ArcFeatures> {
        let marginal = |dependent: usize| {
            let head = parsed.words[dependent - 1].head.unwrap_or(0);
            marginals.get(&[head as u32, dependent as u32]).copied().unwrap_or_default()
        };
        let logit = |p: f64| ((p + 1e-3) / (1.0 - p.min(1.0) + 1e-3)).ln() as f32 / 4.0;
        let arc = |(word, position): (&Word, usize)| {
            let (from, mut measures) = (word.head.unwrap_or(0), [1.0; MEASURES]);
            measures[1] = if from == 0 { 0.0 } else { (from.abs_diff(position) as f32).ln() };
            // An arc is also in doubt when the arc above its head is.
            let arcs = [position, if from == 0 { position } else { from }].map(marginal);
            measures[2] = (arcs[0].label_score as f32 / self.unit() / 50.0).ln_1p();
            for (index, pair) in measures[3..].chunks_mut(2).enumerate() {
                pair.copy_from_slice(&arcs.map(|arc| logit(arc.probabilities[index])));
            }
            (measures, self.engine.labels.id(&word.deprel).map_or(0, usize::from))
        };
        parsed.words.iter().zip(1..).map(arc).collect()
    }
}
