//! A trained graph-based parser.

use super::Worker;
use super::program::Program;
use super::prune::Cut;
use super::search::{Costs, Model};
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::Table;
use crate::neural::Network;
use crate::parser::Request;
use crate::syntax::Sources;
use crate::template::{Attribute, Constants};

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
}

impl Parser {
    /// Compiles a template file without training, and returns the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Program::compile(features, Constants::stored(Vec::new()))?.plan.templates.len())
    }

    /// Whether `network` scores the arcs of this parser, or is absent where the templates use none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        let needed = self.program.has_network.then_some(Some(self.labels.len()));
        network.map(|network| network.shape().arc_labels) == needed
    }

    /// Takes over the weight of the network that `pilot` chose on held-out sentences.
    pub(crate) fn adopt_network_weight(&mut self, pilot: &Self) {
        self.trust = pilot.trust;
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.program.sources
    }

    /// The groups of templates that make a difference to this parser.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        self.program.plan.groups_in_use()
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The attributes of words that its templates read.
    pub(crate) fn attributes(&self) -> &[Attribute] {
        &self.program.layout.attributes
    }

    /// The number of features that have weights.
    pub(crate) fn features(&self) -> usize {
        self.pruner.len() + self.weights.len()
    }

    /// Gives `sentence` one tree with one root. If the request keeps arcs, the sentence's heads and
    /// labels stay, provided that the heads can be completed into a tree.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        self.search(sentence, request, worker)?;
        self.write_tree(sentence, request, worker);
        Ok(())
    }

    pub(super) fn model<'a>(&'a self, request: &Request<'a>) -> Model<'a, Table> {
        let Self { program, labels, weights, .. } = self;
        let (clusters, advice) =
            (request.clusters, request.network.and_then(|output| output.arcs.as_ref()));
        Model {
            program,
            labels,
            weights,
            clusters,
            advice,
            trust: self.trust,
            running: self.running,
        }
    }

    /// Leaves the best tree in the worker.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let model = self.model(request);
        worker.load(&model, sentence, request.keep_arcs, false);
        let (mut pruner, [given, _], candidates) = worker.pruner(&self.program, model.advice);
        pruner.prune(&self.pruner, self.cut, given, candidates, request.observer)?;
        self.decode(request, worker)
    }

    /// Finds the best tree among the candidate arcs that the worker holds.
    pub(super) fn decode(&self, request: &Request, worker: &mut Worker) -> Result<()> {
        let model = self.model(request);
        worker.draft(&model, Costs::default(), request.observer)?;
        worker.revise(&model, Costs::default(), request.observer)
    }

    /// Gives `sentence` the tree that the worker holds.
    pub(super) fn write_tree(&self, sentence: &mut Sentence, request: &Request, worker: &Worker) {
        for (word, arc) in sentence.words.iter_mut().zip(&worker.tree) {
            word.head = Some(arc.head as usize);
            if !request.keep_arcs || word.deprel == "_" {
                word.deprel = self.labels.name(arc.label).into();
            }
        }
    }
}
