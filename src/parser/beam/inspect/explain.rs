//! Why a word got its arc: the features that set its transition apart from the best rivals.

use super::trace::show_cells;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::linear::{Decision, Weights};
use crate::parser::Request;
use crate::parser::beam::compile::{Atom, LABELS, MOVES, Prediction};
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::search::{Item, ItemScorer, Stepper};
use crate::template::{ABSENT, Explanation, FeatureScores};
use crate::transition::Action;

impl Parser {
    /// Compares the transition that attaches the word at `index` with the best other move, and with the
    /// best other label. The result is empty if no transition attaches the word.
    pub(crate) fn explain(
        &self,
        sentence: &Sentence,
        index: usize,
        request: &Request,
    ) -> Result<Vec<Explanation>> {
        let (engine, worker) = (&self.engine, &mut Worker::default());
        self.begin(sentence, request, self.bounds(request), worker, |search, stepper| {
            let Stepper { bounds, scorer, buffers, .. } = stepper;
            let mut node = search.beam[0];
            let best =
                self.run(search, sentence, request, Stepper { engine, bounds, scorer, buffers })?;
            let actions = search.forest.actions(best, usize::MAX);
            for (step, &chosen) in actions.iter().enumerate() {
                let item = search.item(engine, node, step);
                let arc = engine.move_of(chosen).arc.and_then(|_| item.arc(chosen.rule.into()));
                if arc.is_none_or(|[_, dependent]| dependent as usize != index + 1) {
                    node = search.force(engine, node, chosen);
                    continue;
                }
                let cells = show_cells(&item, sentence);
                let [mut by_move, by_label] = [MOVES, LABELS]
                    .map(|scope| self.compare_with_rival(&item, scope, chosen, scorer, sentence));
                by_move.chosen.0 += &format!(" in step {}, at {cells}", step + 1);
                let has_rival = by_label.rival.is_some();
                return Ok([by_move].into_iter().chain(has_rival.then_some(by_label)).collect());
            }
            Ok(Vec::new())
        })
    }

    /// Compares the move or the label of `chosen`, as `scope` says, with the best other allowed one.
    fn compare_with_rival(
        &self,
        item: &Item,
        scope: usize,
        chosen: Action,
        scorer: &mut dyn ItemScorer,
        sentence: &Sentence,
    ) -> Explanation {
        let (engine, weights) = (&self.engine, &self.weights[scope]);
        let (item, winner, classes): (_, usize, Vec<usize>) = if scope == MOVES {
            (item, chosen.rule.into(), item.rules().collect())
        } else {
            let labels = item.labels(chosen.rule).map(usize::from);
            (&item.for_labels(chosen.rule), chosen.label.into(), labels.collect())
        };
        let mut scores = Vec::new();
        scorer.score(item, &mut scores);
        let rival =
            classes.into_iter().filter(|&class| class != winner).max_by_key(|&class| scores[class]);
        let plan = if scope == MOVES { &engine.plan } else { engine.label_plan(chosen.rule) };
        // The network's part of each score is what remains after the features' weights are subtracted.
        let mut rest = [scores[winner], rival.map_or(0, |rival| scores[rival])];
        let mut tally = FeatureScores::default();
        let [scored, skipped] = self.templates.of(item).split(weights, item);
        for template in scored {
            for feature in plan.features(template, item) {
                let mut row = vec![0; scores.len()];
                weights.add(&[feature.key.wrapping_add(item.key_offset())], &mut row);
                for (side, class) in [winner].into_iter().chain(rival).enumerate() {
                    let group = (scope == MOVES)
                        .then(|| engine.label_groups.best_class(class, &scores))
                        .flatten();
                    let points = row[class] + group.map_or(0, |group| row[group]);
                    tally.add(template, feature.values.clone(), side, points);
                    rest[side] -= points;
                }
            }
        }
        let describe = |class: usize| {
            let name = match scope {
                MOVES => &engine.machine.rules[class].name,
                _ => engine.labels.name(class as Label),
            };
            (name.to_owned(), scores[class] as f32 / self.unit())
        };
        let contributions =
            tally.contributions(plan, self.unit(), |atom, value| self.spell(atom, value, sentence));
        let skipped = skipped.into_iter().map(|index| plan.templates[index].text.clone()).collect();
        let (chosen, rival) = (describe(winner), rival.map(describe));
        let mut found = Explanation { chosen, rival, contributions, skipped };
        if engine.network_inputs.is_some() {
            found.add_network(rest.map(|points| points as f32 / self.unit()));
        }
        found
    }

    fn spell(&self, atom: Option<&Atom>, value: u32, sentence: &Sentence) -> String {
        let engine = &self.engine;
        let action = |rule: u32, label: u32| {
            engine.describe(Action { rule: rule as u8, label: label as Label })
        };
        let text = match atom {
            _ if value == ABSENT => Some("none".to_owned()),
            Some(&Atom::Attribute(_, column)) => {
                engine.attributes[usize::from(column)].spell(value, sentence)
            }
            Some(Atom::Deprel(_) | Atom::LastLabel | Atom::Predicted(Prediction::Label)) => {
                Some(engine.labels.name(value as Label).to_owned())
            }
            Some(Atom::Field(at)) => engine.layout.spell(at.field.into(), value, &engine.labels),
            Some(Atom::LastMove | Atom::Predicted(Prediction::Move)) => {
                Some(action(value, NO_LABEL.into()))
            }
            Some(Atom::LastAction) => Some(action(value >> 16, value)),
            _ => None,
        };
        text.unwrap_or_else(|| (value as i32).to_string())
    }
}
