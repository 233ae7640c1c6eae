//! Why a word got its arc: the features that set it apart from its best rival.

use hashbrown::HashMap;

use super::search::{Choice, UNLABELLED, class};
use super::vocabulary::Atom;
use super::{Advice, Parser, Worker};
use crate::Sentence;
use crate::corpus::Label;
use crate::linear::{Weights, lanes};
use crate::template::{ABSENT, Attribute};

/// The arc that a word got, and the best one that it did not.
#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub(crate) chosen: ScoredArc,
    /// It has another head or another label. It can have the higher score, if no tree as good
    /// holds it.
    pub(crate) rival: Option<ScoredArc>,
    /// The features that weigh differently on the two, the greatest difference first. With the
    /// advice, if there is any, their differences add up to that of the scores.
    pub(crate) reasons: Vec<Reason>,
}

/// Scores and weights are counted in perceptron updates.
#[derive(Clone, Debug)]
pub(crate) struct ScoredArc {
    pub(crate) head: usize,
    pub(crate) label: String,
    pub(crate) score: f32,
}

/// One feature, with what it gives to each arc: 0 to one that lacks it.
#[derive(Clone, Debug)]
pub(crate) struct Reason {
    pub(crate) template: String,
    /// One for each part of the template.
    pub(crate) values: Vec<String>,
    pub(crate) chosen: f32,
    pub(crate) rival: f32,
}

impl Parser {
    /// Parses `sentence` as [`Parser::parse_advised`] does, and explains the arc of the word at
    /// `index`, if there is such a word.
    pub(crate) fn explain(
        &self,
        sentence: &Sentence,
        index: usize,
        keep_arcs: bool,
        advice: Option<&dyn Advice>,
    ) -> Option<Explanation> {
        let (mut worker, unit) = (Worker::default(), self.weights.unit());
        self.search(sentence, keep_arcs, advice, &mut worker);
        let mut scores = vec![0; lanes(self.weights.width())];
        let (chosen, rival) = (*worker.tree.get(index)?, worker.rival(index, scores.len()));

        let (plan, mut found) = (&self.program.plan, HashMap::new());
        for (side, choice) in [chosen].into_iter().chain(rival).enumerate() {
            let arc = worker.context.arc(choice.head, index as u32 + 1, advice);
            let revision = &self.program.revise.templates;
            let arc = if revision.is_empty() { arc } else { arc.in_draft() };
            for &template in self.program.draft.templates.iter().chain(revision) {
                for feature in plan.features(template, &arc) {
                    scores.fill(0);
                    self.weights.add(&[feature.key], &mut scores);
                    let weights = found.entry((template, feature.values)).or_insert([0; 2]);
                    weights[side] += scores[UNLABELLED] + scores[class(choice.label)];
                }
            }
        }
        let mut found: Vec<_> =
            found.into_iter().filter(|(_, [one, other])| one != other).collect();
        found.sort_by_cached_key(|(feature, [one, other])| (-(one - other).abs(), feature.clone()));

        let reasons = found.into_iter().map(|((template, values), [chosen, rival])| {
            let template = &plan.templates[template];
            let parts = plan.part_atoms(template).into_iter().zip(values);
            Reason {
                template: template.text.clone(),
                values: parts.map(|(atom, value)| self.spell(atom, value, sentence)).collect(),
                chosen: chosen as f32 / unit,
                rival: rival as f32 / unit,
            }
        });
        let describe = |choice: Choice| ScoredArc {
            head: choice.head as usize,
            label: self.labels.name(choice.label).to_owned(),
            score: choice.score as f32 / unit,
        };
        Some(Explanation {
            chosen: describe(chosen),
            rival: rival.map(describe),
            reasons: reasons.collect(),
        })
    }

    fn spell(&self, atom: Option<&Atom>, value: u32, sentence: &Sentence) -> String {
        let word = |attribute: &Attribute, value| {
            let mut spellings = attribute.spellings(sentence).into_iter();
            spellings.find(|(symbol, _)| *symbol == value).map(|(_, text)| text)
        };
        let text = match atom {
            _ if value == ABSENT => Some("none".to_owned()),
            Some(&(Atom::Column(_, column) | Atom::EachFeature(_, column))) => {
                word(&self.program.layout.attributes[column], value)
            }
            Some(Atom::Direction) => Some(if value == 1 { "left" } else { "right" }.to_owned()),
            Some(Atom::Deprel(_) | Atom::Labels(_) | Atom::AdviceLabel) => {
                Some(self.labels.name(value as Label).to_owned())
            }
            Some(&Atom::EachTag(_, limit)) => (1..=limit).find_map(|count| {
                let tag = word(&Attribute::Upos, value.wrapping_sub(count - 1))?;
                Some(if limit == 1 { tag } else { format!("{count} {tag}") })
            }),
            _ => None,
        };
        text.unwrap_or_else(|| (value as i32).to_string())
    }
}
