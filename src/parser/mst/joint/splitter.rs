//! Trains and runs the parser that finds sentences.
//!
//! A parser that allows many roots scores the arcs of a whole passage once. Those scores and the
//! tokenizer's own odds give the probability of each boundary, and the likely ones are taken.

use super::spans::{WeightedArc, boundaries};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::linear::Weights;
use crate::parser::Request;
use crate::parser::mst::{MstSpec, Parser, Settings, Worker};
use crate::stored::{self, Store};
use crate::syntax::Sources;

/// Training joins sentences into passages of at least this many words.
const PASSAGE_WORDS: usize = 100;
/// The score, in perceptron updates, that stands for one nat.
const TEMPERATURE: f64 = 40.0;
/// In nats, the cost of an arc that the parser has dropped, and the most that any other costs.
const MAX_COST: f64 = 8.0;
/// The multiplier of the tokenizer's log-odds.
const TOKENIZER_WEIGHT: f64 = 1.5;
/// Added to the log-odds of every boundary, since a sentence has one root but many other arcs.
const BIAS: f64 = 5.0;
/// A boundary is taken above this probability.
const THRESHOLD: f64 = 0.5;

#[derive(Clone)]
pub(crate) struct SplitterSpec<'a>(MstSpec<'a>);

impl<'a> SplitterSpec<'a> {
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
            let message = format!("{name}: joint segmentation takes no `network:` line");
            return Err(Error::Invalid(message));
        }
        Ok(())
    }

    /// The sentences of `context` are trees or parts of trees, in the order of the text.
    pub(crate) fn train(&self, context: &TrainContext) -> Result<Splitter> {
        let [train, dev] = &[context.train, context.dev].map(passages);
        let context = &TrainContext { train, dev, ..*context };
        let untrained = Parser { many_roots: true, ..self.0.untrained(context)? };
        self.0.perceptron_training(context).run(untrained).map(Splitter)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Splitter(Parser);

impl Splitter {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "joint";

    pub(crate) fn sources(&self) -> &Sources {
        self.0.sources()
    }

    /// The indices, from 0, of the words that start a sentence. Index 0 itself is left out.
    ///
    /// `end_log_odds` has the tokenizer's log-odds that a sentence ends after each word, or `None`
    /// where none can end.
    pub(crate) fn starts(
        &self,
        passage: &Sentence,
        end_log_odds: &[Option<f32>],
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Vec<usize>> {
        self.0.search(passage, request, worker)?;
        let (words, scale) = (passage.words.len(), TEMPERATURE * f64::from(self.0.weights.unit()));
        let least = (-MAX_COST).exp();
        let (mut arcs, mut roots) = (Vec::new(), vec![least; words]);
        for (dep, root) in roots.iter_mut().enumerate() {
            let scored = worker.last_arcs(dep);
            let best = scored.iter().map(|arc| arc.score).max().unwrap_or(0);
            for arc in scored {
                let weight = (f64::from(arc.score - best) / scale).exp().max(least);
                match (arc.head as usize).checked_sub(1) {
                    Some(head) => arcs.push(WeightedArc { head, dep, weight }),
                    None => *root = weight,
                }
            }
            // Where the parser's arcs cross, a word can still join its neighbours.
            let neighbours =
                [dep.wrapping_sub(1), dep + 1].into_iter().filter(|&head| head < words);
            arcs.extend(neighbours.map(|head| WeightedArc { head, dep, weight: least }));
        }
        let prior = |end: &Option<f32>| {
            let odds = |margin: f32| TOKENIZER_WEIGHT * f64::from(margin.clamp(-20.0, 20.0)) + BIAS;
            end.map_or(0.0, |margin| odds(margin).exp())
        };
        // `priors[i]` is the odds, not the log-odds, of a boundary before the word at index `i`.
        let mut priors: Vec<_> = [1.0].into_iter().chain(end_log_odds.iter().map(prior)).collect();
        priors[words] = 1.0;
        let probabilities = boundaries(&arcs, &roots, &priors);
        Ok((1..words).filter(|&place| probabilities[place] > THRESHOLD).collect())
    }
}

impl Store for Splitter {
    type Stored = stored::MstParser;

    fn store(&self) -> Self::Stored {
        self.0.store()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Ok(Self(Parser { many_roots: true, ..Parser::restore(stored)? }))
    }
}

/// Joins consecutive sentences into passages, each a `Sentence` with several roots.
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
