//! A trained graph-based parser, and how it is stored.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::program::Program;
use super::prune::Cut;
use super::search::{Costs, Model};
use super::settings::{MAX_CANDIDATES, MAX_TRUST};
use super::{Advice, Worker};
use crate::corpus::Labels;
use crate::linear::{Table, Weights};
use crate::neural::Network;
use crate::syntax::Sources;
use crate::template::{Attribute, Constants};
use crate::{Result, Sentence};

#[derive(Clone, Debug)]
pub(crate) struct Parser {
    pub(super) program: Program,
    pub(super) labels: Labels,
    pub(super) pruner: Table,
    pub(super) weights: Table,
    pub(super) cut: Cut,
    pub(super) trust: f32,
    /// Whether it reads running text for a [`Splitter`](super::Splitter), with many roots.
    pub(super) running: bool,
    /// A model stores it apart, as the tagger may share it.
    pub(super) network: Option<Arc<Network>>,
}

impl Parser {
    /// Compiles a template file without training, and returns the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Program::compile(features, Constants::stored(Vec::new()))?.plan.templates.len())
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.program.sources
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The number of features that have weights.
    pub(crate) fn features(&self) -> usize {
        self.pruner.len() + self.weights.len()
    }

    /// Gives `sentence` one tree with one root. With `keep_arcs`, its heads and labels stay,
    /// provided that the heads can be completed into a tree. The advice is of the kind that the
    /// parser was trained with.
    pub(crate) fn parse_advised(
        &self,
        sentence: &mut Sentence,
        keep_arcs: bool,
        advice: Option<&dyn Advice>,
        worker: &mut Worker,
    ) {
        self.search(sentence, keep_arcs, advice, worker);
        for (word, arc) in sentence.words.iter_mut().zip(&worker.tree) {
            word.head = Some(arc.head as usize);
            if !keep_arcs || word.deprel == "_" {
                word.deprel = self.labels.name(arc.label).into();
            }
        }
    }

    pub(super) fn model<'a>(&'a self, advice: Option<&'a dyn Advice>) -> Model<'a, Table> {
        let Self { program, labels, weights, .. } = self;
        Model { program, labels, weights, advice, trust: self.trust, running: self.running }
    }

    /// Leaves the best tree in the worker.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        keep: bool,
        advice: Option<&dyn Advice>,
        worker: &mut Worker,
    ) {
        let model = self.model(advice);
        worker.load(&model, sentence, keep, false);
        let (mut pruner, [given, _], candidates) = worker.pruner(&self.program, advice);
        pruner.prune(&self.pruner, self.cut, given, candidates);
        worker.draft(&model, Costs::default());
        worker.revise(&model, Costs::default());
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    sources: Cow<'a, Sources>,
    constants: Cow<'a, [Attribute]>,
    labels: Cow<'a, Labels>,
    pruner: Cow<'a, Table>,
    weights: Cow<'a, Table>,
    cut: Cut,
    trust: f32,
}

impl Serialize for Parser {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            sources: Cow::Borrowed(&self.program.sources),
            constants: Cow::Borrowed(&self.program.constants),
            labels: Cow::Borrowed(&self.labels),
            pruner: Cow::Borrowed(&self.pruner),
            weights: Cow::Borrowed(&self.weights),
            cut: self.cut,
            trust: self.trust,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Parser {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { sources, constants, labels, pruner, weights, cut, trust } =
            Stored::deserialize(deserializer)?;
        let sound = pruner.width() == 1
            && weights.width() == labels.len() + 1
            && (1..=MAX_CANDIDATES).contains(&cut.candidates)
            && (0.0..=1.0).contains(&cut.threshold)
            && (0.0..=MAX_TRUST).contains(&trust);
        if !sound {
            return Err(de::Error::custom("the parts of the MST parser do not fit together"));
        }
        let constants = Constants::stored(constants.into_owned());
        Ok(Self {
            program: Program::compile(sources.into_owned(), constants)
                .map_err(de::Error::custom)?,
            labels: labels.into_owned(),
            pruner: pruner.into_owned(),
            weights: weights.into_owned(),
            cut,
            trust,
            running: false,
            network: None,
        })
    }
}
