//! Shows the features of arcs: those that set a word's arc apart from its best rival, and all that a sentence has.

use super::passes::{Pass, Passes};
use super::prune::arc_scores;
use super::search::{ScoredArc, UNLABELLED, class};
use super::vocabulary::Atom;
use super::{Parser, Worker};
use crate::corpus::{Label, Sentence};
use crate::error::Result;
use crate::linear::{WeightTally, WeightedPart, Weights, lanes};
use crate::parser::Request;
use crate::template::{ABSENT, Counted, Explanation, FeatureScores, spell_tag_count};

impl Parser {
    /// Parses `sentence` as [`Parser::parse`] does, and explains the arc of the word at
    /// `index`, if there is such a word.
    pub(crate) fn explain(
        &self,
        sentence: &Sentence,
        index: usize,
        request: &Request,
    ) -> Option<Explanation> {
        let (mut worker, unit) = (Worker::default(), self.weights.unit());
        self.search(sentence, request, &mut worker).ok()?;
        let network = arc_scores(request);
        let mut scores = vec![0; lanes(self.weights.width())];
        let (chosen, rival) = (*worker.tree.get(index)?, worker.rival(index, scores.len()));

        let (plan, mut tally) = (&self.passes.plan, FeatureScores::default());
        let is_settled = worker.is_settled[index];
        for (side, choice) in [chosen].into_iter().chain(rival).enumerate().filter(|_| !is_settled)
        {
            let arc = worker.context.arc(choice.head, index as u32 + 1, network);
            let second = &self.passes.second.templates;
            let arc = if second.is_empty() { arc } else { arc.with_siblings() };
            for &template in self.passes.first.templates.iter().chain(second) {
                for feature in plan.features(template, &arc) {
                    scores.fill(0);
                    self.weights.add(&[feature.key], &mut scores);
                    let score = scores[UNLABELLED] + scores[class(choice.label)];
                    tally.add(template, feature.values, side, score);
                }
            }
        }
        let describe = |choice: ScoredArc| {
            let head = sentence.name_word(choice.head as usize);
            (format!("{} of {head}", self.labels.name(choice.label)), choice.score as f32 / unit)
        };
        let contributions =
            tally.contributions(plan, unit, |atom, value| self.spell(atom, value, sentence));
        let mut found = Explanation {
            chosen: describe(chosen),
            rival: rival.map(describe),
            contributions,
            skipped: Vec::new(),
        };
        if let Some(network) = network {
            let share = |ScoredArc { head, label, .. }: ScoredArc| {
                let (head, dep) = (head as usize, index + 1);
                self.network_weight
                    * (network.head(head, dep) + network.label(head, dep, label.into()))
            };
            found.add_network([share(chosen), rival.map_or(0.0, share)]);
            if is_settled {
                found.contributions[0].values[0] +=
                    ", which is so clear that the templates are skipped";
            }
        }
        Some(found)
    }

    /// Adds the features of each arc that the pruner keeps for `sentence`.
    pub(crate) fn tally_weights(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
        tally: &mut WeightTally,
    ) -> Result<()> {
        self.search(sentence, request, worker)?;
        let Passes { plan, prune, first, second, .. } = &self.passes;
        let parts = [
            ("the pruner", prune, &self.pruner),
            ("the draft", first, &self.weights),
            ("the revision", second, &self.weights),
        ];
        let name = |class: usize| {
            class.checked_sub(1).map_or("the arc", |it| self.labels.name(it as Label))
        };
        for &(head, dep) in worker.candidates.iter() {
            let arc = worker.context.arc(head, dep, arc_scores(request));
            let arc = if second.templates.is_empty() { arc } else { arc.with_siblings() };
            for (part, Pass { templates, .. }, weights) in parts {
                let part = WeightedPart { name: part, plan, templates, weights, key_offset: 0 };
                let spell = |atom: Option<&Atom>, value| self.spell(atom, value, sentence);
                tally.add(&part, &arc, spell, |class| name(class).to_owned());
            }
        }
        Ok(())
    }

    fn spell(&self, atom: Option<&Atom>, value: u32, sentence: &Sentence) -> String {
        let text = match atom {
            _ if value == ABSENT => Some("none".to_owned()),
            Some(&(Atom::Column(_, column) | Atom::EachFeature(_, column))) => {
                self.passes.spec.attributes[column].spell(value, sentence)
            }
            Some(Atom::Direction) => Some(if value == 1 { "left" } else { "right" }.to_owned()),
            Some(Atom::Deprel(_) | Atom::Labels(_) | Atom::NetworkLabel) => {
                Some(self.labels.name(value as Label).to_owned())
            }
            Some(&Atom::Count(_, Counted::EachTag(limit), _)) => {
                spell_tag_count(value, limit, sentence)
            }
            Some(Atom::Predicate(asked)) => asked.0.spell(value, sentence),
            _ => None,
        };
        text.unwrap_or_else(|| (value as i32).to_string())
    }
}
