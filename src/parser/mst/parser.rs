//! A trained graph-based parser.

use std::sync::Arc;

use super::program::Program;
use super::prune::Cut;
use super::search::{Costs, Model};
use super::{Advice, Worker};
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::Table;
use crate::neural::{Network, NetworkUse};
use crate::progress::Observer;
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
    /// A model stores it apart, as the tagger may share it.
    pub(super) network: Option<Arc<Network>>,
}

impl Parser {
    /// Compiles a template file without training, and returns the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Program::compile(features, Constants::stored(Vec::new()))?.plan.templates.len())
    }

    /// Compiles a template file without training, and tells how it uses a network, if it has one.
    pub(crate) fn network_use(features: Sources) -> Result<Option<NetworkUse>> {
        let program = Program::compile(features, Constants::stored(Vec::new()))?;
        let is_alone = program.has_no_templates();
        Ok(program
            .has_network
            .then_some(NetworkUse { is_alone, is_consulted: program.reads_advice }))
    }

    /// Takes over the weight of the network that `pilot` chose on held-out sentences.
    pub(crate) fn adopt_trust(&mut self, pilot: &Self) {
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

    /// Gives `sentence` one tree with one root. With `keep_arcs`, its heads and labels stay,
    /// provided that the heads can be completed into a tree. The advice is of the kind that the
    /// parser was trained with.
    pub(crate) fn parse_advised(
        &self,
        sentence: &mut Sentence,
        keep_arcs: bool,
        advice: Option<&dyn Advice>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.search(sentence, keep_arcs, advice, worker, observer)?;
        for (word, arc) in sentence.words.iter_mut().zip(&worker.tree) {
            word.head = Some(arc.head as usize);
            if !keep_arcs || word.deprel == "_" {
                word.deprel = self.labels.name(arc.label).into();
            }
        }
        Ok(())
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
        observer: &dyn Observer,
    ) -> Result<()> {
        let model = self.model(advice);
        worker.load(&model, sentence, keep, false);
        let (mut pruner, [given, _], candidates) = worker.pruner(&self.program, advice);
        pruner.prune(&self.pruner, self.cut, given, candidates, observer)?;
        worker.draft(&model, Costs::default(), observer)?;
        worker.revise(&model, Costs::default(), observer)
    }
}
