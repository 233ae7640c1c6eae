//! A trained beam parser.

use super::address::MOVES;
use super::arcs::Arcs;
use super::bounds::Bounds;
use super::confidence::Calibration;
use super::constraint::{Constrained, Given};
use super::engine::Engine;
use super::linear::{Bundles, Linear, Model, Tabulation};
use super::neural::Mixed;
use super::scorer::Scorer;
use super::search::Search;
use super::settings::Pruning;
use super::statistics::Statistics;
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::{Table, Weights};
use crate::neural::Network;
use crate::parser::Request;
use crate::syntax::Sources;
use crate::template::Attribute;

#[derive(Clone)]
pub(crate) struct Parser {
    pub(super) engine: Engine,
    pub(super) bundles: Bundles,
    pub(super) model: Model<Table>,
    pub(super) pruning: Pruning,
    pub(super) calibration: Calibration,
}

/// A worker keeps its buffers between calls up to this size, which ordinary sentences stay below.
const MAX_IDLE_BYTES: usize = 4 << 20;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    pub(super) search: Search,
    pub(super) tabulation: Tabulation,
    pub(super) arcs: Arcs,
}

impl Worker {
    /// The memory of the buffers that grow with the sentence and the beam.
    pub(crate) fn bytes(&self) -> usize {
        self.search.forest.bytes() + self.search.cells.bytes()
    }

    /// Lets go of the network's scores for the last sentence, and of all buffers if they are large.
    pub(crate) fn shrink(&mut self) {
        self.search.cells.guide.load(None);
        if self.bytes() > MAX_IDLE_BYTES {
            *self = Self::default();
        }
    }

    /// The counts since the last call.
    pub(crate) fn take_statistics(&mut self) -> Statistics {
        Statistics {
            score_lookups: std::mem::take(&mut self.tabulation.lookups),
            score_hits: std::mem::take(&mut self.tabulation.hits),
            ..std::mem::take(&mut self.search.statistics)
        }
    }
}

impl Parser {
    /// Takes over the weight of the network that `pilot` chose on held-out sentences.
    pub(crate) fn adopt_network_weight(&mut self, pilot: &Self) {
        self.pruning.trust = pilot.pruning.trust;
    }

    pub(crate) fn grammar(&self) -> &Sources {
        self.engine.grammar.sources()
    }

    pub(crate) fn features(&self) -> &Sources {
        &self.engine.features
    }

    /// The groups of templates that make a difference to this parser.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        self.engine.plan.groups_in_use()
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.engine.labels
    }

    /// The attributes of words that its templates and guards read.
    pub(crate) fn attributes(&self) -> &[Attribute] {
        &self.engine.attributes
    }

    /// Whether `network` scores the actions of this parser, or is absent where the templates use none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        let Engine { wiring, moves, labels, .. } = &self.engine;
        let needed = wiring.as_ref().map(|it| Some([it.words.len(), moves.len(), labels.len()]));
        let actions = network.map(|network| network.shape().actions.as_ref());
        actions.map(|shape| shape.map(|it| [it.slots, it.moves, it.labels])) == needed
    }

    /// The number of features that have weights.
    pub(crate) fn size(&self) -> usize {
        self.model.iter().map(Table::len).sum()
    }

    /// Gives every word of `sentence` a head and a label, which make one tree.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let best = self.search(sentence, request, self.bounds(request), worker)?;
        self.read_tree(best, sentence, worker);
        Ok(())
    }

    pub(super) fn unit(&self) -> f32 {
        self.model[MOVES].unit()
    }

    pub(super) fn bounds(&self, request: &Request) -> Bounds {
        self.pruning.with(request).bounds(self.unit())
    }

    /// Starts the worker's search on `sentence`, and lets `drive` take it on with the model's scorer.
    pub(super) fn begin<T>(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
        drive: impl FnOnce(&mut Search, &mut dyn Scorer) -> Result<T>,
    ) -> Result<T> {
        let Worker { search, tabulation, .. } = worker;
        let words = request.network.and_then(|output| output.actions.as_ref());
        search.cells.guide.load(words.map(|words| words.scorer()));
        tabulation.clear();
        search.start(&self.engine, sentence, request.clusters);
        let inner = Linear { bundles: &self.bundles, model: &self.model, tabulation };
        drive(search, &mut Mixed { inner, points: self.pruning.trust * self.unit() })
    }

    /// Grows the worker's forest for `sentence`, and returns the best item.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        request: &Request,
        bounds: Bounds,
        worker: &mut Worker,
    ) -> Result<u32> {
        self.begin(sentence, request, worker, |search, scorer| {
            self.run(search, sentence, request, bounds, scorer)
        })
    }

    /// Takes a search that has begun to its end, and returns the best item.
    pub(super) fn run(
        &self,
        search: &mut Search,
        sentence: &Sentence,
        request: &Request,
        bounds: Bounds,
        inner: &mut dyn Scorer,
    ) -> Result<u32> {
        if !request.keep_arcs {
            return search.run(&self.engine, &bounds, inner, request.observer);
        }
        let given = &Given::new(sentence, &self.engine.labels);
        search.run(
            &self.engine,
            &bounds.keeping(),
            &mut Constrained { inner, given },
            request.observer,
        )
    }

    /// Gives `sentence` the tree of the best derivation of `node`.
    pub(super) fn read_tree(&self, node: u32, sentence: &mut Sentence, worker: &mut Worker) {
        let Worker { search, arcs, .. } = worker;
        arcs.clear(sentence.words.len());
        search.forest.walk_back(node, |edge| {
            arcs.add(edge);
            true
        });
        let score = search.forest.nodes[node as usize].score as f64;
        search.statistics.model_score += score / f64::from(self.unit());
        search.statistics.completed += u64::from(arcs.write(sentence, &self.engine.labels));
    }
}
