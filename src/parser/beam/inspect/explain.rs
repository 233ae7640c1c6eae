//! Why a word got its arc: the features that set its transition apart from the best rivals.

use super::trace::{show_arc, show_cells};
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::hash;
use crate::linear::{Decision, Weights};
use crate::parser::Request;
use crate::parser::beam::compile::{Atom, LABELS, MOVES, Prediction};
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::search::{Item, ItemScorer, Stepper};
use crate::template::{ABSENT, Counted, Explanation, FeatureScores, spell_tag_count};
use crate::transition::Action;

/// A rule, or a label, at the item that scores it.
type Choice<'a> = (Item<'a>, usize);

impl Parser {
    /// Compares each transition that attaches the word at `index` with the best other move, and with the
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
            let mut found = Vec::new();
            for (step, &chosen) in actions.iter().enumerate() {
                let item = search.item(engine, node, step, chosen);
                let arc = if engine.move_of(chosen).builds_arc {
                    item.arc(chosen.rule.into())
                } else {
                    None
                };
                if arc.is_none_or(|[_, dependent]| dependent as usize != index + 1) {
                    node = search.force(engine, node, chosen);
                    continue;
                }
                let cells = show_cells(search, engine, node, sentence);
                let items = search.items(engine, node, step);
                let moves = || items.iter().flat_map(|item| item.rules().map(|rule| (*item, rule)));
                let is_chosen = |&(item, rule): &Choice| item.action(rule, chosen.label) == chosen;
                let Some((item, _)) = moves().find(is_chosen) else { break };
                let others = moves().filter(|it| !is_chosen(it));
                let mut by_move =
                    self.compare_with_rival((item, chosen.rule.into()), others, scorer, sentence);
                by_move.chosen.0 += &format!(" in step {}, at {cells}", step + 1);
                let item = item.for_labels(chosen.rule);
                let labels = item.labels(chosen.rule).filter(|&label| label != chosen.label);
                let others = labels.map(|label| (item, usize::from(label)));
                let by_label =
                    self.compare_with_rival((item, chosen.label.into()), others, scorer, sentence);
                let has_rival = by_label.rival.is_some();
                found.extend([by_move].into_iter().chain(has_rival.then_some(by_label)));
                node = search.force(engine, node, chosen);
            }
            Ok(found)
        })
    }

    /// Compares the `chosen` move or label with the best of the `others`.
    fn compare_with_rival<'a>(
        &self,
        chosen: Choice<'a>,
        others: impl Iterator<Item = Choice<'a>>,
        scorer: &mut dyn ItemScorer,
        sentence: &Sentence,
    ) -> Explanation {
        let (engine, rule) = (&self.engine, chosen.0.rule);
        let weights = &self.weights[if rule.is_none() { MOVES } else { LABELS }];
        let plan = rule.map_or(&engine.plan, |rule| engine.label_plan(rule));
        let mut scored = |(item, class): Choice<'a>| {
            (item, class, scorer.score(&item, &mut Vec::new()).to_vec())
        };
        let (chosen, rival) =
            (scored(chosen), others.map(scored).max_by_key(|(_, class, scores)| scores[*class]));
        // The network's part of each score is what remains after the features' weights are subtracted.
        let (mut rest, mut tally) = ([0; 2], FeatureScores::default());
        let [scored, skipped] = self.templates.of(&chosen.0).split(weights, &chosen.0);
        for (side, (item, class, scores)) in [&chosen].into_iter().chain(&rival).enumerate() {
            let group =
                if rule.is_none() { engine.label_groups.best_class(*class, scores) } else { None };
            rest[side] = scores[*class];
            for &template in &scored {
                for feature in plan.features(template, item) {
                    let mut row = vec![0; scores.len()];
                    weights.add(&[feature.key.wrapping_add(item.key_offset())], &mut row);
                    let points = match rule {
                        Some(_) => row[*class],
                        None => engine
                            .label_groups
                            .rule_classes(*class)
                            .chain(group)
                            .map(|it| row[it])
                            .sum(),
                    };
                    tally.add(template, feature.values, side, points);
                    rest[side] -= points;
                }
            }
        }
        let describe = |(item, class, scores): (Item, usize, Vec<i32>)| {
            let name = match rule {
                Some(_) => engine.labels.name(class as Label).to_owned(),
                None => {
                    engine.machine.rules[class].name.clone()
                        + &show_arc(engine, item.arc(class), sentence)
                }
            };
            (name, scores[class] as f32 / self.unit())
        };
        let contributions =
            tally.contributions(plan, self.unit(), |atom, value| self.spell(atom, value, sentence));
        let skipped = skipped.into_iter().map(|index| plan.templates[index].text.clone()).collect();
        let (chosen, rival) = (describe(chosen), rival.map(describe));
        let mut found = Explanation { chosen, rival, contributions, skipped };
        if engine.network_inputs.is_some() {
            found.add_network(rest.map(|points| points as f32 / self.unit()));
        }
        found
    }

    pub(super) fn spell(&self, atom: Option<&Atom>, value: u32, sentence: &Sentence) -> String {
        let engine = &self.engine;
        let action =
            |rule: u32, label: u32| engine.describe(Action::new(rule as u8, label as Label));
        let text = match atom {
            _ if value == ABSENT => Some("none".to_owned()),
            Some(&Atom::Attribute(_, column)) => {
                engine.attributes[usize::from(column)].spell(value, sentence)
            }
            Some(
                Atom::Deprel(_)
                | Atom::EachLabel(_)
                | Atom::LastLabel
                | Atom::Predicted(Prediction::Label),
            ) => Some(engine.labels.name(value as Label).to_owned()),
            Some(Atom::Field(at)) => engine.layout.spell(at.field.into(), value, &engine.labels),
            Some(Atom::LastMove | Atom::Predicted(Prediction::Move)) => {
                Some(action(value, NO_LABEL.into()))
            }
            Some(&Atom::Predicate(index)) => {
                engine.lookups.predicates[usize::from(index)].0.spell(value, sentence)
            }
            Some(&Atom::Count(index)) => match engine.lookups.counts[usize::from(index)] {
                (.., Counted::EachTag(limit)) => spell_tag_count(value, limit, sentence),
                _ => None,
            },
            Some(Atom::Parameter(_)) => {
                let texts = self.grammar().files().map(|(_, text)| text);
                let atoms =
                    texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
                let mut names =
                    engine.labels.all().map(|label| engine.labels.name(label)).chain(atoms);
                names.find(|&name| hash::symbol(name) == value).map(String::from)
            }
            Some(Atom::LastAction) => Some(action(value >> 16, value)),
            _ => None,
        };
        text.unwrap_or_else(|| (value as i32).to_string())
    }
}
