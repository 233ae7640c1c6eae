//! A trained beam parser.

use std::sync::Arc;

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
use crate::error::{Error, Result};
use crate::linear::{Table, Weights};
use crate::neural::{Analysis, Network};
use crate::progress::Observer;
use crate::syntax::Sources;
use crate::template::Attribute;

#[derive(Clone)]
pub(crate) struct Parser {
    pub(super) engine: Engine,
    pub(super) bundles: Bundles,
    pub(super) model: Model<Table>,
    pub(super) pruning: Pruning,
    pub(super) calibration: Calibration,
    /// Present if the engine has wiring. A model stores it apart, as the tagger may share it.
    pub(super) network: Option<Arc<Network>>,
}

/// How one parse departs from the model's own settings.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request {
    pub(crate) width: Option<usize>,
    pub(crate) threshold: Option<f32>,
    pub(crate) merge: Option<bool>,
    /// Steer toward the heads and labels that the sentence has, which must be within it.
    pub(crate) keep_arcs: bool,
}

/// A worker keeps its buffers between calls up to this size, which ordinary sentences stay below.
const MAX_IDLE_BYTES: usize = 4 << 20;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    pub(super) search: Search,
    pub(super) tabulation: Tabulation,
    pub(super) arcs: Arcs,
    /// The analysis of the next sentence, if the tagger has made one.
    pub(crate) known: Option<Analysis>,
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
    pub(crate) fn adopt_trust(&mut self, pilot: &Self) {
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

    pub(crate) fn network(&self) -> Option<&Arc<Network>> {
        self.network.as_ref()
    }

    /// Gives the parser the network that it was trained with.
    pub(crate) fn attach(&mut self, network: Option<Arc<Network>>) -> Result<()> {
        let Engine { wiring, moves, labels, .. } = &self.engine;
        let needed = wiring.as_ref().map(|it| Some([it.words.len(), moves.len(), labels.len()]));
        let actions = network.as_ref().map(|network| network.shape().actions.as_ref());
        if actions.map(|shape| shape.map(|it| [it.slots, it.moves, it.labels])) != needed {
            return Err(Error::Model("the parser and its network do not fit together".to_owned()));
        }
        self.network = network;
        Ok(())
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
        observer: &dyn Observer,
    ) -> Result<()> {
        let best = self.search(sentence, request, self.bounds(request), worker, observer)?;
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
        worker: &mut Worker,
        observer: &dyn Observer,
        drive: impl FnOnce(&mut Search, &mut dyn Scorer) -> Result<T>,
    ) -> Result<T> {
        let Worker { search, tabulation, known, .. } = worker;
        let known = known.take();
        let analysis = self.network.as_ref().map(|it| it.reuse(known, sentence, observer));
        let words = analysis.transpose()?.and_then(|analysis| analysis.actions);
        search.cells.guide.load(words.map(|words| words.scorer()));
        tabulation.clear();
        search.start(&self.engine, sentence);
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
        observer: &dyn Observer,
    ) -> Result<u32> {
        self.begin(sentence, worker, observer, |search, scorer| {
            self.run(search, sentence, request, bounds, scorer, observer)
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
        observer: &dyn Observer,
    ) -> Result<u32> {
        if !request.keep_arcs {
            return search.run(&self.engine, &bounds, inner, observer);
        }
        let given = &Given::new(sentence, &self.engine.labels);
        search.run(&self.engine, &bounds.keeping(), &mut Constrained { inner, given }, observer)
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
