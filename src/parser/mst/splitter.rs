//! Finds the sentences of running text by parsing it, for text without punctuation.
//!
//! A parser that allows many roots scores the arcs of a whole passage once. Those scores and the
//! tokenizer's own odds give the probability of each boundary, and the likely ones are taken.

use super::program::Program;
use super::spans::{Link, boundaries};
use super::train::Course;
use super::{Advised, Parser, Settings, Worker};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::linear::Weights;
use crate::progress::Observer;
use crate::syntax::Sources;
use crate::template::Constants;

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

#[derive(Clone, Debug)]
pub(crate) struct Splitter(pub(super) Parser);

impl Splitter {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "joint";

    /// Compiles a template file without training.
    pub(crate) fn check(features: Sources) -> Result<()> {
        let program = Program::compile(features, Constants::stored(Vec::new()))?;
        if program.has_network {
            let name = program.sources.name(0);
            return Err(Error::Invalid(format!(
                "{name}: joint segmentation takes no `network:` line"
            )));
        }
        Ok(())
    }

    /// The sentences of `train` and `dev` are trees or parts of trees, in the order of the text.
    pub(crate) fn train(
        [train, dev]: [&[Sentence]; 2],
        features: Sources,
        settings: &Settings,
        seed: u64,
        from: Option<&Self>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let data = [train, dev].map(passages);
        let data = data.each_ref().map(|sentences| Advised { sentences, advice: &[] });
        let course = Course { settings, seed, from: from.map(|old| &old.0), running: true };
        Parser::fit(data, features, course, observer).map(Self)
    }

    pub(crate) fn sources(&self) -> &Sources {
        self.0.sources()
    }

    /// The indices of the words that start a sentence, but for the first. A sentence can end only
    /// at a word with a margin.
    pub(crate) fn starts(
        &self,
        passage: &Sentence,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<Vec<usize>> {
        self.0.search(passage, false, None, worker, observer)?;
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
        let gate = |word: &Word| {
            let odds = |margin: f32| TOKENIZER_WEIGHT * f64::from(margin.clamp(-20.0, 20.0)) + BIAS;
            word.margin.map_or(0.0, |margin| odds(margin.get()).exp())
        };
        let mut gates: Vec<_> = [1.0].into_iter().chain(passage.words.iter().map(gate)).collect();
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
