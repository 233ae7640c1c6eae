//! Finds the features that a search meets, for a view of their weights.

use crate::corpus::{Label, Sentence};
use crate::error::Result;
use crate::linear::{Decision, WeightTally, WeightedPart};
use crate::parser::Request;
use crate::parser::beam::compile::{LABELS, MOVES};
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::search::{Bounds, Item};
use crate::transition::Action;

const PARTS: [&str; 2] = ["moves", "labels"];
/// A group of labels is named by this many of them.
const NAMED_LABELS: usize = 3;

impl Parser {
    /// Adds the features of all items that a full beam holds for `sentence`. Training has seen wrong items
    /// too, so many features occur only there. Labels are added for the arcs of the best derivation.
    pub(crate) fn tally_weights(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
        tally: &mut WeightTally,
    ) -> Result<()> {
        let (engine, selections) = (&self.engine, &self.templates.selections);
        let mut add = |item: &Item| {
            let scope = if item.rule.is_none() { MOVES } else { LABELS };
            let plan = item.rule.map_or(&engine.plan, |rule| engine.label_plan(rule));
            let templates = &selections[scope].kept(plan, &plan.serving(scope));
            let (name, weights, key_offset) =
                (PARTS[scope], &self.weights[scope], item.key_offset());
            let part = WeightedPart { name, plan, templates, weights, key_offset };
            let name = |class: usize| match item.rule {
                Some(rule) => engine.describe(Action::new(rule, class as Label)),
                None => self.name_move_class(class),
            };
            tally.add(&part, item, |atom, value| self.spell(atom, value, sentence), name);
        };
        let bounds = Bounds::beam(self.bounds(request).width);
        let best = self.search(sentence, request, bounds, worker)?;
        let search = &mut worker.search;
        for (step, node) in Vec::from_iter(search.expanded_items()) {
            if !search.forest[node].is_final {
                search.items(engine, node, step).iter().for_each(&mut add);
            }
        }
        let actions = search.forest.actions(best, usize::MAX);
        self.begin(sentence, request, bounds, worker, |search, _| {
            let mut node = search.beam[0];
            for (step, &action) in actions.iter().enumerate() {
                if engine.move_of(action).builds_arc {
                    add(&search.item(engine, node, step, action).for_labels(action.rule));
                }
                node = search.force(engine, node, action);
            }
            Ok(())
        })?;
        for (part, selection) in PARTS.into_iter().zip(selections) {
            selection.dropped.iter().for_each(|template| tally.add_dropped(part, template));
        }
        Ok(())
    }

    /// The rule, or the rule with a group of labels, that a class of the moves' weights stands for.
    fn name_move_class(&self, class: usize) -> String {
        let engine = &self.engine;
        if let Some(rule) = engine.machine.rules.get(class) {
            return rule.name.clone();
        }
        let rules = 0..engine.moves.len() as u8;
        let actions =
            rules.flat_map(|rule| engine.labels.all().map(move |it| Action::new(rule, it)));
        let members =
            Vec::from_iter(actions.filter(|&it| engine.label_groups.class_of(it) == Some(class)));
        let labels = members.iter().take(NAMED_LABELS).map(|it| engine.labels.name(it.label));
        let labels = Vec::from_iter(labels.chain((members.len() > NAMED_LABELS).then_some("...")));
        let rule = members.first().map_or("", |&action| &engine.machine.rule(action).name);
        format!("{rule}({})", labels.join("|"))
    }
}
