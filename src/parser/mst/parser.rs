//! A trained graph-based parser.

use super::Worker;
use super::passes::Passes;
use super::prune::PruneLimits;
use super::search::{ArcUse, Margins, Scoring};
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::Table;
use crate::neural::Network;
use crate::parser::Request;
use crate::syntax::Sources;
use crate::template::{Attribute, Constants};

#[derive(Clone, Debug)]
pub(crate) struct Parser {
    pub(super) passes: Passes,
    pub(super) labels: Labels,
    pub(super) pruner: Table,
    /// The weights that the first and second passes share.
    pub(super) weights: Table,
    pub(super) limits: PruneLimits,
    pub(super) network_weight: f32,
    /// Whether it parses passages of several sentences, for a [`Splitter`](super::Splitter).
    pub(super) many_roots: bool,
}

impl Parser {
    /// Compiles a template file without training, and returns the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Passes::compile(features, Constants::stored(Vec::new()))?.plan.templates.len())
    }

    /// Whether `network` scores the arcs of this parser, or is absent where the templates use none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        let needed = self.passes.network.map(|_| Some(self.labels.len()));
        network.map(|network| network.shape().arc_labels) == needed
    }

    /// Takes over the weight of the network that `pilot` chose on held-out sentences.
    pub(crate) fn adopt_network_weight(&mut self, pilot: &Self) {
        self.network_weight = pilot.network_weight;
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.passes.sources
    }

    /// The groups of templates that make a difference to this parser.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        self.passes.plan.groups_in_use()
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The attributes of words that its templates read.
    pub(crate) fn attributes(&self) -> &[Attribute] {
        &self.passes.spec.attributes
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

    /// The scoring for one request. `weights` are the frozen ones, or those being trained.
    pub(super) fn scoring<'a, W>(
        &'a self,
        weights: &'a W,
        request: &Request<'a>,
    ) -> Scoring<'a, W> {
        let Self { ref passes, ref labels, network_weight, many_roots, .. } = *self;
        let network = request.network.and_then(|output| output.arcs.as_ref());
        let clusters = request.clusters;
        Scoring { passes, labels, weights, clusters, network, network_weight, many_roots }
    }

    /// Leaves the best tree in the worker.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let scoring = self.scoring(&self.weights, request);
        let arc_use = if request.keep_arcs { ArcUse::Keep } else { ArcUse::Ignore };
        worker.load(&scoring, sentence, arc_use);
        worker.pruner(&scoring).prune(&self.pruner, self.limits, request.observer)?;
        self.decode(request, worker)
    }

    /// Finds the best tree among the candidate arcs that the worker holds.
    pub(super) fn decode(&self, request: &Request, worker: &mut Worker) -> Result<()> {
        let scoring = self.scoring(&self.weights, request);
        worker.first_pass(&scoring, Margins::default(), request.observer)?;
        worker.second_pass(&scoring, Margins::default(), request.observer)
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
