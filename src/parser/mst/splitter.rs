//! Finds the sentences of running text by parsing it, for text without punctuation.
//!
//! A parser that allows many roots scores the arcs of a whole passage once. Those scores and the
//! tokenizer's own odds give the probability of each boundary, and the likely ones are taken.

use super::perceptron::PerceptronTraining;
use super::spans::{Link, boundaries};
use super::{MstSpec, Parser, Settings, Worker};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::linear::Weights;
use crate::parser::Request;
use crate::syntax::Sources;

/// The words in a passage of training, at least.
const PASSAGE_WORDS: usize = 100;
/// The updates that make one nat.
const TEMPERATURE: f64 = 40.0;
/// In nats, the cost of an arc that the parser has dropped, and the most that any other costs.
const MAX_COST: f64 = 8.0;
/// The weight of the tokenizer's log-odds.
const TOKENIZER_WEIGHT: f64 = 1.5;
/// The log-odds that every boundary gains, as a sentence has few roots but many other arcs.
const BIAS: f64 = 5.0;
/// A boundary is taken above this probability.
const THRESHOLD: f64 = 0.5;

/// The splitter that is to be trained.
#[derive(Clone)]
pub(crate) struct SplitterSpec<'a>(MstSpec<'a>);

impl<'a> SplitterSpec<'a> {
    /// Training starts from the weights of `from`, if it is given.
    pub(crate) fn new(
        templates: Sources,
        settings: &'a Settings,
        from: Option<&'a Splitter>,
    ) -> Self {
        Self(MstSpec { templates, settings, from: from.map(|old| &old.0) })
    }

    /// Finds the mistakes in the templates, without training.
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.check()?.is_some() {
            let name = self.0.templates.name(0);
            return Err(Error::Invalid(format!(
                "{name}: joint segmentation takes no `network:` line"
            )));
        }
        Ok(())
    }

    /// The sentences of `context` are trees or parts of trees, in the order of the text.
    pub(crate) fn train(&self, context: &TrainContext) -> Result<Splitter> {
        let [train, dev] = &[context.train, context.dev].map(passages);
        let (context, MstSpec { settings, from, .. }) =
            (&TrainContext { train, dev, ..*context }, &self.0);
        let untrained = Parser { running: true, ..self.0.untrained(context)? };
        let training =
            PerceptronTraining { context, settings, from: *from, on_train: &[], on_dev: &[] };
        training.run(untrained).map(Splitter)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Splitter(pub(super) Parser);

impl Splitter {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "joint";

    pub(crate) fn sources(&self) -> &Sources {
        self.0.sources()
    }

    /// The indices of the words that start a sentence, except for the first word.
    ///
    /// `end_odds` has the tokenizer's log-odds that a sentence ends after each word, or `None` where
    /// none can end.
    pub(crate) fn starts(
        &self,
        passage: &Sentence,
        end_odds: &[Option<f32>],
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Vec<usize>> {
        self.0.search(passage, request, worker)?;
        let (words, scale) = (passage.words.len(), TEMPERATURE * f64::from(self.0.weights.unit()));
        let least = (-MAX_COST).exp();
        let (mut links, mut roots) = (Vec::new(), vec![least; words]);
        for (dep, root) in roots.iter_mut().enumerate() {
            let arcs = worker.finalists(dep);
            let best = arcs.iter().map(|arc| arc.score).max().unwrap_or(0);
            for arc in arcs {
                let weight = (f64::from(arc.score - best) / scale).exp().max(least);
                match (arc.head as usize).checked_sub(1) {
                    Some(head) => links.push(Link { head, dep, weight }),
                    None => *root = weight,
                }
            }
            // Where the parser's arcs cross, a word can still join its neighbours.
            let neighbours =
                [dep.wrapping_sub(1), dep + 1].into_iter().filter(|&head| head < words);
            links.extend(neighbours.map(|head| Link { head, dep, weight: least }));
        }
        let gate = |end: &Option<f32>| {
            let odds = |margin: f32| TOKENIZER_WEIGHT * f64::from(margin.clamp(-20.0, 20.0)) + BIAS;
            end.map_or(0.0, |margin| odds(margin).exp())
        };
        let mut gates: Vec<_> = [1.0].into_iter().chain(end_odds.iter().map(gate)).collect();
        gates[words] = 1.0;
        let probabilities = boundaries(&links, &roots, &gates);
        Ok((1..words).filter(|&place| probabilities[place] > THRESHOLD).collect())
    }
}

/// Runs of sentences, each as one with several roots.
fn passages(sentences: &[Sentence]) -> Vec<Sentence> {
    let mut passages: Vec<Sentence> = Vec::new();
    for sentence in sentences {
        match passages.last_mut() {
            Some(last)
                if last.words.len() < PASSAGE_WORDS && last.treebank == sentence.treebank =>
            {
                let shift = last.words.len();
                last.words.extend(sentence.words.iter().map(|word| Word {
                    head: word.head.map(|head| if head == 0 { 0 } else { head + shift }),
                    ..word.clone()
                }));
            }
            _ => passages.push(sentence.clone()),
        }
    }
    passages
}
