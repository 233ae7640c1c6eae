//! The structured perceptron's work on one sentence.
//!
//! Labels are trained on the gold arcs alone. Moves are trained over whole derivations: the search runs
//! until it goes wrong, the weights are updated, and it goes on from the gold item.

use super::gold::{CostAugmented, GoldDerivation, GoldItem};
use super::weights::TrainingWeights;
use super::word_dropout::WordDropout;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::linear::UNIT;
use crate::neural::ActionWords;
use crate::parser::beam::compile::{Engine, PAD};
use crate::parser::beam::score::{Constrained, GivenArcs};
use crate::parser::beam::search::{Bounds, ItemScorer, NodeId, Search, StepBuffers, Stepper};
use crate::parser::beam::settings::{SearchSettings, Settings, Update};
use crate::progress::Observer;
use crate::template::AttributeCache;
use crate::transition::Action;

/// Early update also fires when the gold item trails the best one by more than this many margins.
const TRAILING_MARGINS: i64 = 3;

pub(super) struct Learner<'a> {
    pub(super) engine: &'a Engine,
    pub(super) settings: &'a Settings,
    pub(super) search_settings: SearchSettings,
    pub(super) clusters: &'a Clusters,
    pub(super) weights: TrainingWeights<'a>,
    pub(super) word_dropout: WordDropout,
    pub(super) search: Search,
    pub(super) buffers: StepBuffers,
    pub(super) attributes: AttributeCache,
}

impl Learner<'_> {
    /// Takes the network's output for the next sentence, if there is any.
    pub(super) fn load_network(&mut self, words: Option<&ActionWords>) {
        self.weights.network_weight = words.map_or(0.0, |_| self.settings.trust);
        self.search.network.load(words.map(ActionWords::scorer));
    }

    fn bounds(&self) -> Bounds {
        let network_weight = self.weights.network_weight;
        let search_settings = SearchSettings {
            network_weight,
            label_threshold: 0.0,
            // The gold item has to make up for the margins that its rivals are given.
            sibling_threshold: self.settings.sibling_threshold.max(0.5),
            ..self.search_settings
        };
        search_settings.bounds(UNIT as f32 * self.settings.slack)
    }

    pub(super) fn margin(&self) -> i32 {
        (self.settings.margin * UNIT as f32) as i32
    }

    /// Learns from a sentence and the oracle's derivation of its tree.
    pub(super) fn learn(
        &mut self,
        sentence: &Sentence,
        actions: &[Action],
        observer: &dyn Observer,
    ) -> Result<()> {
        let gold = self.learn_labels(sentence, actions);
        let mut from = Some((0, gold.nodes[0]));
        while let Some(start) = from {
            from = self.search_and_update(&gold, start, observer)?;
        }
        self.search.check()
    }

    /// Starts the search with the oracle's actions, and trains each gold label to win by the margin.
    pub(super) fn learn_labels(&mut self, sentence: &Sentence, taken: &[Action]) -> GoldDerivation {
        self.search.start(self.engine, sentence, self.clusters, &mut self.attributes);
        self.word_dropout.apply(&mut self.search.cells.columns, self.search.cells.words);
        let gold = GoldDerivation::new(self.engine, &mut self.search, sentence, taken);
        let (margin, mut scores) = (self.margin(), Vec::new());
        for (step, &action) in (0..).zip(taken).filter(|(_, action)| action.label != NO_LABEL) {
            let item = self
                .search
                .item(self.engine, gold.nodes[step], step, action)
                .for_labels(action.rule);
            <dyn ItemScorer>::score(&mut self.weights.scorer(), &item, &mut scores);
            let score = |label: &Label| scores[usize::from(*label)];
            let rival =
                item.labels(action.rule).filter(|&label| label != action.label).max_by_key(score);
            if let Some(rival) = rival.filter(|rival| score(rival) + margin >= score(&action.label))
            {
                self.weights.update_label(&item, action.label, rival);
            }
        }
        gold
    }

    /// Learns from a partial tree. If the best derivation contradicts it, the best one that does
    /// not stands in for the oracle's.
    pub(super) fn learn_partial(
        &mut self,
        sentence: &Sentence,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (engine, bounds) = (self.engine, self.bounds());
        engine.machine.check_length(sentence)?;
        let given = GivenArcs::new(sentence, &engine.labels);
        let (scorer, buffers) = (&mut self.weights.scorer(), &mut self.buffers);
        let stepper = &mut Stepper { engine, bounds: &bounds, scorer, buffers };
        self.search.start(engine, sentence, self.clusters, &mut self.attributes);
        let free = stepper.finish(&mut self.search, observer)?;
        let mut is_consistent = self.search.forest[free].is_final;
        self.search.forest.walk_back(free, |edge| {
            is_consistent &= !given.contradicts(edge);
            is_consistent
        });
        if is_consistent {
            return Ok(());
        }
        self.search.start(engine, sentence, self.clusters, &mut self.attributes);
        let kept = Constrained::search(&mut self.search, &given, stepper, observer)?;
        if self.search.forest[kept].is_final {
            let mut actions = self.search.forest.actions(kept, usize::MAX);
            actions.retain(|&action| action != PAD);
            self.learn(sentence, &actions, observer)?;
        }
        Ok(())
    }

    /// Searches from the gold item `start` at step `from` until it is time to update, and returns the step and the item
    /// from which to go on, if the sentence is not over.
    fn search_and_update(
        &mut self,
        gold: &GoldDerivation,
        (from, start): (usize, NodeId),
        observer: &dyn Observer,
    ) -> Result<Option<(usize, NodeId)>> {
        let (engine, bounds, margin) = (self.engine, self.bounds(), self.margin());
        let scorer = &mut CostAugmented { inner: &mut self.weights.scorer(), gold, margin };
        let mut stepper = Stepper { engine, bounds: &bounds, scorer, buffers: &mut self.buffers };
        let search = &mut self.search;
        search.restart(start, from);

        let (mut right, mut steps_lost) =
            (GoldItem { node: start, score: search.forest[start].score }, 0);
        // The violation and the step of the worst mistake so far, with the gold item and the best one there.
        let mut worst: Option<(i64, usize, [NodeId; 2])> = None;
        while stepper.advance(search) || (search.step < gold.steps.len() && stepper.extend(search))
        {
            observer.poll()?;
            let step = search.step;
            let Some(next) = gold.advance(right, search, &mut stepper) else { return Ok(None) };
            right = next;
            let is_gold = |&node: &NodeId| gold.is(search, node, right);
            let (best, best_is_gold) = (search.beam[0], is_gold(&search.beam[0]));
            steps_lost =
                if steps_lost == 0 && search.beam.iter().any(is_gold) { 0 } else { steps_lost + 1 };
            let violation = search.forest[best].score - right.score;
            let violated = !best_is_gold && violation >= 0;
            if violated && worst.is_none_or(|(largest, ..)| violation >= largest) {
                worst = Some((violation, step, [right.node, best]));
            }
            let stop = match self.settings.update {
                Update::MaxViolation => {
                    steps_lost > self.settings.patience || (steps_lost > 0 && bounds.width == 1)
                }
                Update::Early => {
                    let mut wrong_arc = false;
                    search.forest.walk_back(best, |edge| {
                        wrong_arc = gold.arcs.contradicts(edge);
                        false
                    });
                    let trails = margin > 0 && violation > TRAILING_MARGINS * i64::from(margin);
                    let stop = steps_lost > 0 || (violated && (wrong_arc || trails));
                    if stop {
                        worst = Some((violation, step, [right.node, best]));
                    }
                    stop
                }
            };
            if stop {
                break;
            }
        }
        let reached = search.step;
        let due = steps_lost > 0 || self.settings.update == Update::MaxViolation;
        if let Some((_, step, ends)) = worst.filter(|&(_, step, _)| due || step == reached) {
            self.update(gold, (from, start), step, ends);
        }
        Ok((from < reached && reached < gold.steps.len()).then_some((reached, right.node)))
    }

    /// Rewards the moves in `from..step` that led from `start` to the gold item of `ends`, and penalises
    /// those that led to the other instead.
    fn update(
        &mut self,
        gold: &GoldDerivation,
        (from, start): (usize, NodeId),
        step: usize,
        ends: [NodeId; 2],
    ) {
        let (engine, search) = (self.engine, &mut self.search);
        let predicted = search.forest.actions(ends[1], step - from);
        let chosen = gold
            .is_in_any_order
            .then(|| search.forest.actions(ends[0], step.min(gold.steps.len()) - from));
        let ([mut right, mut wrong], mut has_agreed) = ([start; 2], true);
        for (step, &action) in (from..).zip(&predicted) {
            let gold_action = chosen
                .as_ref()
                .map_or(gold.at(step).1, |it| it.get(step - from).copied().unwrap_or(PAD));
            has_agreed &= action == gold_action;
            for (node, action, amount) in [(right, gold_action, UNIT), (wrong, action, -UNIT)] {
                if !has_agreed {
                    self.weights.update_move(
                        &search.item(engine, node, step, action),
                        action,
                        amount,
                    );
                }
            }
            right = if chosen.is_some() {
                search.force(engine, right, gold_action)
            } else {
                gold.at(step + 1).0
            };
            wrong = if has_agreed { right } else { search.force(engine, wrong, action) };
        }
    }
}
