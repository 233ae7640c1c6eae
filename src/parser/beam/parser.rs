//! A trained beam parser, and the buffers of a thread that runs it.

use super::calibration::Calibration;
use super::compile::{Engine, MOVES};
use super::score::{BeamTemplates, BeamWeights, Constrained, GivenArcs, LinearScorer, WithNetwork};
use super::search::{Arcs, Bounds, ItemScorer, NodeId, Search, Statistics, StepBuffers, Stepper};
use super::settings::SearchSettings;
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::{Scoring, WeightTable, Weights, Work};
use crate::neural::{ActionShape, Network};
use crate::parser::Request;
use crate::syntax::Sources;
use crate::template::{Attribute, AttributeCache};

#[derive(Clone)]
pub(crate) struct Parser {
    pub(super) engine: Engine,
    pub(super) templates: BeamTemplates,
    pub(super) weights: BeamWeights<WeightTable>,
    pub(super) search_settings: SearchSettings,
    pub(super) calibration: Calibration,
}

/// A worker keeps its buffers between calls up to this size, which ordinary sentences stay below.
pub(super) const MAX_IDLE_BYTES: usize = 4 << 20;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    /// The search of the sentence that was parsed last.
    pub(super) search: Search,
    /// The searches of [`Parser::search_together`], until their trees are taken.
    pub(super) finished: Vec<Search>,
    pub(super) buffers: StepBuffers,
    /// The buffers and caches of the moves and of the labels.
    pub(super) scoring: [Scoring; 2],
    pub(super) attributes: AttributeCache,
    pub(super) arcs: Arcs,
}

impl Worker {
    /// The size in bytes of the buffers that grow with the sentence and the beam.
    pub(crate) fn bytes(&self) -> usize {
        self.search.bytes() + self.finished.iter().map(Search::bytes).sum::<usize>()
    }

    /// Frees the network's scores for the last sentence, and the searches' buffers if they are large.
    pub(crate) fn shrink(&mut self) {
        self.search.network.load(None);
        if self.bytes() > MAX_IDLE_BYTES {
            (self.search, self.finished, self.buffers) = Default::default();
        }
    }

    /// The counts since the last call.
    pub(crate) fn take_statistics(&mut self) -> Statistics {
        let mut statistics = std::mem::take(&mut self.search.statistics);
        for Work { templates, skipped, lookups, hits } in
            self.scoring.each_mut().map(Scoring::take_work)
        {
            statistics.templates += templates;
            statistics.skipped_templates += skipped;
            statistics.score_lookups += lookups;
            statistics.score_hits += hits;
        }
        statistics
    }
}

impl Parser {
    /// Copies the threshold and the network's weight from `pilot`, which chose them on held-out sentences.
    pub(crate) fn adopt_choices(&mut self, pilot: &Self) {
        self.search_settings = pilot.search_settings;
    }

    pub(crate) fn grammar(&self) -> &Sources {
        self.engine.grammar.sources()
    }

    pub(crate) fn features(&self) -> &Sources {
        &self.engine.features
    }

    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        self.engine.plan.groups_in_use()
    }

    /// Each template, and whether it was dropped for both the moves and the labels that it serves.
    pub(crate) fn droppable_templates(&self) -> Vec<(String, bool)> {
        let selections = || self.templates.selections.iter().enumerate();
        Vec::from_iter(self.engine.plan.templates.iter().map(|template| {
            let mut served = selections().filter(|&(scope, _)| template.serves(scope)).peekable();
            let is_dropped =
                served.peek().is_some() && served.all(|it| it.1.dropped.contains(&template.text));
            (template.text.clone(), is_dropped)
        }))
    }

    pub(crate) fn chooses_tags(&self) -> bool {
        self.engine.chooses_tags
    }

    /// Fails if `sentence` is too long for its engine.
    pub(crate) fn check_length(&self, sentence: &Sentence) -> Result<()> {
        self.engine.machine.check_length(sentence)
    }

    pub(crate) fn is_graph(&self) -> bool {
        self.engine.machine.is_graph
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.engine.labels
    }

    /// The attributes of words that templates and guards read, themselves and through the solver.
    pub(crate) fn attributes(&self) -> [&[Attribute]; 2] {
        [&self.engine.attributes, &self.engine.solver_columns]
    }

    /// Whether `network` scores the actions of this parser, or is absent where the templates use none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        let [moves, labels] = [self.engine.network_moves(), self.engine.labels.len()];
        let inputs = self.engine.network_inputs.as_ref();
        let needed = inputs.map(|inputs| Some([inputs.words.len(), moves, labels]));
        let sizes = |shape: &ActionShape| [shape.slots, shape.moves, shape.labels];
        let actions = network.map(|network| network.shape().actions.as_ref());
        actions.map(|shape| shape.map(sizes)) == needed
    }

    /// The number of features that have weights.
    pub(crate) fn size(&self) -> usize {
        self.weights.iter().map(WeightTable::len).sum()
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

    /// The fixed-point scale of scores: the number of integer points in one perceptron update.
    pub(super) fn unit(&self) -> f32 {
        self.weights[MOVES].unit()
    }

    pub(super) fn bounds(&self, request: &Request) -> Bounds {
        Bounds {
            skips_stages: true,
            ..self.search_settings.for_request(request).bounds(self.unit())
        }
    }

    pub(super) fn start(
        &self,
        search: &mut Search,
        sentence: &Sentence,
        request: &Request,
        attributes: &mut AttributeCache,
    ) {
        let words = request.network.and_then(|output| output.actions.as_ref());
        search.network.load(words.map(|words| words.scorer()));
        search.start(&self.engine, sentence, request.clusters, attributes);
    }

    /// Starts the worker's search on `sentence`, and calls `drive` with it and a stepper that has the
    /// parser's scorer.
    pub(super) fn begin<T>(
        &self,
        sentence: &Sentence,
        request: &Request,
        bounds: Bounds,
        worker: &mut Worker,
        drive: impl FnOnce(&mut Search, Stepper) -> Result<T>,
    ) -> Result<T> {
        let Worker { search, scoring, attributes, buffers, .. } = worker;
        self.engine.machine.check_length(sentence)?;
        self.start(search, sentence, request, attributes);
        let scorer = &mut self.scorer(scoring);
        let result =
            drive(search, Stepper { engine: &self.engine, bounds: &bounds, scorer, buffers });
        search.check().and(result)
    }

    pub(super) fn scorer<'a>(&'a self, scoring: &'a mut [Scoring; 2]) -> impl ItemScorer {
        let inner = LinearScorer { templates: &self.templates, weights: &self.weights, scoring };
        WithNetwork { inner, points_per_nat: self.search_settings.network_weight * self.unit() }
    }

    /// Grows the worker's forest for `sentence`, and returns the best item.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        request: &Request,
        bounds: Bounds,
        worker: &mut Worker,
    ) -> Result<NodeId> {
        self.begin(sentence, request, bounds, worker, |search, stepper| {
            self.run(search, sentence, request, stepper)
        })
    }

    /// Takes a search that has begun to its end, and returns the best item.
    pub(super) fn run(
        &self,
        search: &mut Search,
        sentence: &Sentence,
        request: &Request,
        mut stepper: Stepper,
    ) -> Result<NodeId> {
        if !request.keep_arcs {
            return stepper.finish(search, request.observer);
        }
        let given = &GivenArcs::new(sentence, &self.engine.labels);
        Constrained::search(search, given, &mut stepper, request.observer)
    }

    /// Gives `sentence` the tree of the best derivation of `node`.
    pub(super) fn read_tree(&self, node: NodeId, sentence: &mut Sentence, worker: &mut Worker) {
        let is_completed = self.write_tree(node, sentence, worker);
        let Search { statistics, forest, .. } = &mut worker.search;
        statistics.model_score += forest[node].score as f64 / f64::from(self.unit());
        let is_expected = self.engine.machine.is_partial && forest[node].is_final;
        statistics.completed += u64::from(is_completed && !is_expected);
    }

    /// As [`Self::read_tree`], but counts nothing. It says whether the arcs had to be completed into a tree.
    pub(super) fn write_tree(
        &self,
        node: NodeId,
        sentence: &mut Sentence,
        worker: &mut Worker,
    ) -> bool {
        let Worker { search, arcs, .. } = worker;
        arcs.clear(sentence.words.len());
        search.forest.walk_back(node, |edge| {
            arcs.add(edge, &self.engine);
            true
        });
        arcs.write(sentence, &self.engine)
    }
}
