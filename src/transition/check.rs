//! Runs a grammar on all short sentences, and shows what goes wrong.

use super::costs::{self, Verdict};
use super::graph::{Explorer, Graph};
use super::report::{Finding, Problem, Report};
use super::specimen::Specimens;
use super::{Grammar, Machine};
use crate::corpus::Sentence;
use crate::error::{Error, Result};

/// Sentences of up to this many words are always explored.
const MIN_WORDS: usize = 6;
/// Longer ones, up to this many words, are explored for the sake of rules that need them.
const MAX_WORDS: usize = 16;
/// The transitions that are tried for the sentences of one length.
const MAX_TRANSITIONS: usize = 500_000;
/// Those that are tried for all longer sentences together.
const MAX_FURTHER_TRANSITIONS: usize = 100_000;

impl Grammar {
    /// Explores every derivation of sentences of up to six words, and compares a dynamic oracle
    /// with exhaustive search. It fails if the grammar does not compile; what the grammar does
    /// wrong when run is in the report.
    pub fn check(&self) -> Result<Report> {
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let specimens = Specimens::new(&machine, &labels);
        let (explorer, mut report) = (Explorer::exact(&machine, &specimens), Report::default());
        let used_rules = each_length(&machine, |words, budget| {
            let ((sentences, mut is_all), mut used_rules) = (specimens.sentences(words), 0);
            for sentence in sentences {
                let graph = explorer.explore(&sentence, budget);
                report.configurations += graph.modes.len();
                used_rules |= graph.used_rules;
                for (problem, actions) in &graph.problems {
                    if report.findings.iter().all(|finding| finding.problem != *problem) {
                        let finding = Finding::new(*problem, &sentence, actions, &machine, &labels);
                        report.findings.push(finding);
                    }
                }
                if !graph.is_complete {
                    is_all = false;
                    break;
                }
            }
            report.longest = words;
            report.exhaustive += usize::from(is_all && report.exhaustive == words - 1);
            Some(used_rules)
        });
        let unused = machine.rules.iter().zip(0..).filter(|(_, bit)| used_rules >> bit & 1 == 0);
        report.unused_rules = unused.map(|(rule, _)| rule.name.clone()).collect();
        if report.allows_training() {
            match costs::compare(self, &machine, &labels) {
                Verdict::Agrees(configurations) => report.priced = configurations,
                Verdict::Differs(finding) => report.findings.push(finding),
            }
        }
        Ok(report)
    }

    /// Fails with the report of [`Grammar::check`] if that shows two heads, a cycle, an endless
    /// derivation or wrong costs. The parser mends dead ends and missing heads, so those pass.
    pub(crate) fn check_for_training(&self) -> Result<()> {
        // The tests check the shipped grammars.
        let sources = self.sources();
        if (0..sources.files().count()).all(|file| sources.is_shipped(file)) {
            return Ok(());
        }
        let Some(suspects) = self.quick_check()? else { return Ok(()) };
        let (report, name) = (self.check()?, sources.name(0));
        let text = report.to_string();
        if !report.allows_training() {
            let message = "fails its check, so no parser can be trained with it";
            return Err(Error::program(format!("{name} {message}\n{}", text.trim_end())));
        }
        // The check tries a sample of words, and cannot clear a rule that none of them set off.
        match suspects.iter().find(|(_, rule)| report.unused_rules.contains(rule)) {
            Some((problem, rule)) => Err(Error::program(format!(
                "{name} fails its check: the rule `{rule}` can give the fault \"{}\", unless its tests of words \
                 prevent that. Add a guard on the arcs, such as `\\+ attached(D)`\n{}",
                problem.title(),
                text.trim_end()
            ))),
            None => Ok(()),
        }
    }

    /// `None` if the grammar is fit for training whatever its tests of words and labels give. That
    /// takes one graph for each length, where the full check may take thousands. Otherwise the list has
    /// each problem that seems possible, with the rule that would cause it.
    pub(super) fn quick_check(&self) -> Result<Option<Vec<(Problem, String)>>> {
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let (explorer, mut suspects) = (Explorer::approximate(&machine), Vec::new());
        each_length(&machine, |words, budget| {
            let Graph { problems, used_rules, .. } =
                explorer.explore(&Sentence::from_forms(vec!["_"; words]), budget);
            for (problem, actions) in problems.iter().filter(|it| !it.0.allows_training()) {
                let rule = actions.last().map(|action| &machine.rules[usize::from(action.rule)]);
                suspects.push((*problem, rule.map(|rule| rule.name.clone()).unwrap_or_default()));
            }
            suspects.is_empty().then_some(used_rules)
        });
        let passes = suspects.is_empty()
            && matches!(costs::compare(self, &machine, &labels), Verdict::Agrees(_));
        Ok((!passes).then_some(suspects))
    }
}

/// Calls `explore` with each length of sentence and a budget of transitions. It returns the rules
/// that applied, as bits, or `None` to stop. The result is all the rules that applied.
///
/// A rule that matches many cells applies only in a long sentence. So the lengths go on, while the
/// budget lasts, until one past that at which the last rule first applies.
fn each_length(
    machine: &Machine,
    mut explore: impl FnMut(usize, &mut usize) -> Option<u32>,
) -> u32 {
    let (mut used_rules, mut further) = (0u32, MAX_FURTHER_TRANSITIONS);
    for words in 1..=MAX_WORDS {
        let all_applied = used_rules.count_ones() as usize == machine.rules.len();
        let budget = if words <= MIN_WORDS { &mut { MAX_TRANSITIONS } } else { &mut further };
        let Some(used) = explore(words, budget) else { break };
        used_rules |= used;
        if words >= MIN_WORDS && (all_applied || *budget == 0) {
            break;
        }
    }
    used_rules
}
