//! The structured perceptron's work on one sentence.

use super::bounds::Bounds;
use super::constraint::{Constrained, CostAugmented, Given};
use super::engine::{Engine, PAD};
use super::gold::Gold;
use super::linear::{Bundles, Linear, Model, Tabulation};
use super::neural::Mixed;
use super::scorer::Scorer;
use super::search::Search;
use super::settings::{Pruning, Settings, Update};
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::linear::{Perceptron, UNIT, lanes};
use crate::neural::ActionWords;
use crate::progress::Observer;
use crate::template::Keys;
use crate::transition::Action;

/// Early update does not wait for an oracle that trails by more than this many margins.
const TRAILING_MARGINS: i64 = 3;

pub(super) struct Learner<'a> {
    pub(super) engine: &'a Engine,
    pub(super) bundles: &'a Bundles,
    pub(super) settings: &'a Settings,
    pub(super) clusters: &'a Clusters,
    pub(super) model: Model<Perceptron>,
    pub(super) search: Search,
    pub(super) tabulation: Tabulation,
    pub(super) keys: Keys,
    /// The updates that one nat of the network is worth.
    pub(super) trust: f32,
}

impl<'a> Learner<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        bundles: &'a Bundles,
        settings: &'a Settings,
        clusters: &'a Clusters,
        model: Model<Perceptron>,
    ) -> Self {
        let (search, tabulation, keys) = Default::default();
        Self { engine, bundles, settings, clusters, model, search, tabulation, keys, trust: 0.0 }
    }

    /// Gives the next sentence the scores of a network, or none.
    pub(super) fn guide(&mut self, words: Option<&ActionWords>) {
        self.trust = words.map_or(0.0, |_| self.settings.trust);
        self.search.cells.guide.load(words.map(ActionWords::scorer));
    }

    pub(super) fn bounds(&self) -> Bounds {
        let pruning =
            Pruning { trust: self.trust, label_threshold: 0.0, ..self.settings.pruning() };
        pruning.bounds(UNIT as f32 * self.settings.slack)
    }

    /// Learns from a sentence and the oracle's derivation of its tree.
    pub(super) fn learn(
        &mut self,
        sentence: &Sentence,
        actions: &[Action],
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut given = Given::new(sentence, &self.engine.labels);
        self.search.start(self.engine, sentence, self.clusters);
        let gold = Gold::lay(self.engine, &mut self.search, actions, &mut given);
        self.learn_labels(&gold);
        let mut from = Some(0);
        while let Some(step) = from {
            from = self.search_and_update(&gold, &given, step, observer)?;
        }
        Ok(())
    }

    /// Trains the label of each gold arc to beat all others by the margin.
    pub(super) fn learn_labels(&mut self, gold: &Gold) {
        let margin = (self.settings.margin * UNIT as f32) as i32;
        let mut scores = vec![0; lanes(self.engine.labels.len())];
        for (step, &(_, action)) in
            gold.steps.iter().enumerate().filter(|(_, (_, action))| action.label != NO_LABEL)
        {
            let item = self.search.item(self.engine, gold.nodes[step], step);
            scores.fill(0);
            self.tabulation.clear();
            let inner = Linear {
                bundles: self.bundles,
                model: &self.model,
                tabulation: &mut self.tabulation,
            };
            let mut scorer = Mixed { inner, points: self.trust * UNIT as f32 };
            scorer.labels(&item, action.rule, &mut scores);
            let score = |label: &Label| scores[usize::from(*label)];
            let rival =
                item.labels(action.rule).filter(|&label| label != action.label).max_by_key(score);
            if let Some(rival) = rival.filter(|rival| score(rival) + margin >= score(&action.label))
            {
                self.bundles.update_label(&mut self.model, &mut self.keys, &item, action, rival);
            }
        }
    }

    /// Learns from a partial tree. If the best derivation contradicts it, the best one that does
    /// not stands in for the oracle's.
    pub(super) fn learn_partial(
        &mut self,
        sentence: &Sentence,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (engine, bounds) = (self.engine, self.bounds());
        let given = Given::new(sentence, &engine.labels);
        self.tabulation.clear();
        let inner =
            Linear { bundles: self.bundles, model: &self.model, tabulation: &mut self.tabulation };
        let mut scorer = Mixed { inner, points: self.trust * UNIT as f32 };
        let consistent = |search: &mut Search, node: u32| {
            let mut consistent = search.forest.nodes[node as usize].is_final;
            search.forest.walk_back(node, |edge| {
                consistent &=
                    !edge.arc.is_some_and(|arc| given.contradicts(arc, edge.action.label));
                consistent
            });
            consistent
        };
        self.search.start(engine, sentence, self.clusters);
        let free = self.search.run(engine, &bounds, &mut scorer, observer)?;
        if consistent(&mut self.search, free) {
            return Ok(());
        }
        self.search.start(engine, sentence, self.clusters);
        let kept = self.search.run(
            engine,
            &bounds.keeping(),
            &mut Constrained { inner: &mut scorer, given: &given },
            observer,
        )?;
        if self.search.forest.nodes[kept as usize].is_final {
            let mut actions = self.search.forest.actions(kept, usize::MAX);
            actions.retain(|&action| action != PAD);
            self.learn(sentence, &actions, observer)?;
        }
        Ok(())
    }

    /// Searches from the gold item at step `from` until it is time to update, and returns the step
    /// from which to go on, if the sentence is not over.
    fn search_and_update(
        &mut self,
        gold: &Gold,
        given: &Given,
        from: usize,
        observer: &dyn Observer,
    ) -> Result<Option<usize>> {
        let (engine, bounds, search) = (self.engine, self.bounds(), &mut self.search);
        let margin = (self.settings.margin * UNIT as f32) as i32;
        self.tabulation.clear();
        let inner =
            Linear { bundles: self.bundles, model: &self.model, tabulation: &mut self.tabulation };
        let inner = &mut Mixed { inner, points: self.trust * UNIT as f32 };
        let mut scorer = CostAugmented { inner, given, gold: &gold.steps, margin };
        search.restart(gold.nodes[from], from);

        let (mut gold_score, mut lost_for) = (0, 0);
        // The violation, step and item of the worst mistake so far.
        let mut worst: Option<(i64, usize, u32)> = None;
        while search.advance(engine, &bounds, &mut scorer)
            || (search.step < gold.steps.len() && search.extend(engine, &bounds, &mut scorer))
        {
            observer.poll()?;
            let step = search.step;
            let (previous, action) = gold.at(step - 1);
            gold_score += i64::from(search.score(engine, previous, step - 1, action, &mut scorer));
            let is_gold = |&node: &u32| gold.is(search, node, gold_score);
            let (best, best_is_gold) = (search.beam[0], is_gold(&search.beam[0]));
            lost_for =
                if lost_for == 0 && search.beam.iter().any(is_gold) { 0 } else { lost_for + 1 };
            let violation = search.forest.nodes[best as usize].score - gold_score;
            let violated = !best_is_gold && violation >= 0;
            if violated && worst.is_none_or(|(largest, ..)| violation >= largest) {
                worst = Some((violation, step, best));
            }
            let stop = match self.settings.update {
                Update::MaxViolation => {
                    lost_for > self.settings.patience || (lost_for > 0 && bounds.width == 1)
                }
                Update::Early => {
                    let mut wrong_arc = false;
                    search.forest.walk_back(best, |edge| {
                        wrong_arc =
                            edge.arc.is_some_and(|arc| given.contradicts(arc, edge.action.label));
                        false
                    });
                    let trails = margin > 0 && violation > TRAILING_MARGINS * i64::from(margin);
                    let stop = lost_for > 0 || (violated && (wrong_arc || trails));
                    if stop {
                        worst = Some((violation, step, best));
                    }
                    stop
                }
            };
            if stop {
                break;
            }
        }
        let reached = search.step;
        let due = lost_for > 0 || self.settings.update == Update::MaxViolation;
        if let Some((_, step, node)) = worst.filter(|&(_, step, _)| due || step == reached) {
            self.update(gold, from, step, node);
        }
        Ok((from < reached && reached < gold.steps.len()).then_some(reached))
    }

    /// Rewards the oracle's transitions up to `step`, and punishes those that led to `node`.
    fn update(&mut self, gold: &Gold, from: usize, step: usize, node: u32) {
        let predicted = self.search.forest.actions(node, step - from);
        let agreed = (from..)
            .zip(&predicted)
            .take_while(|&(step, &action)| gold.at(step).1 == action)
            .count();
        let mut wrong = gold.at(from + agreed).0;
        for (step, &action) in (from..).zip(&predicted).skip(agreed) {
            let (right, gold_action) = gold.at(step);
            for (node, action, amount) in [(right, gold_action, UNIT), (wrong, action, -UNIT)] {
                let item = self.search.item(self.engine, node, step);
                self.bundles.update_move(&mut self.model, &mut self.keys, &item, action, amount);
            }
            wrong = self.search.force(self.engine, wrong, action, 0);
        }
    }
}
