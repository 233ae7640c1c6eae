//! Runs a grammar on all short sentences, for `dyparse check` and before training.

use super::costs::compare_costs;
use super::graph::{ConfigurationGraph, Explorer};
use super::report::{Finding, Problem, Report};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::transition::grammar::Grammar;
use crate::transition::machine::Machine;
use crate::transition::representatives::TestInputs;
use crate::transition::run::Runner;

/// Sentences of up to this many words are always explored.
const MIN_WORDS: usize = 6;
/// Longer sentences, up to this many words, are explored if some rule has not applied yet.
const MAX_WORDS: usize = 16;
/// The budget of transitions for each sentence length up to `MIN_WORDS`.
const MAX_TRANSITIONS: usize = 500_000;
/// The budget of transitions that all greater lengths share.
const MAX_FURTHER_TRANSITIONS: usize = 100_000;

impl Grammar {
    /// Explores every derivation of sentences of up to six words, and compares a dynamic oracle
    /// with exhaustive search. It fails if the grammar does not compile; what the grammar does
    /// wrong when run is in the report.
    pub fn check(&self) -> Result<Report> {
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let inputs = TestInputs::new(self, &machine, &labels);
        let (explorer, mut report) = (Explorer::exact(&machine, &inputs), Report::default());
        let mut outcome = Ok(());
        let used_rules = each_length(&machine, |words, budget| {
            let ((sentences, mut is_all), mut used_rules) = (inputs.sentences(words), 0);
            for sentence in sentences {
                let runner = Runner::new(&machine, &labels, &sentence);
                let graph = explorer.explore(&runner, budget);
                outcome = runner.check();
                outcome.as_ref().ok()?;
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
        outcome?;
        (report.is_partial, report.is_graph) = (machine.is_partial, machine.is_graph);
        let unused = machine.rules.iter().zip(0..).filter(|(_, bit)| used_rules >> bit & 1 == 0);
        report.unused_rules = unused.map(|(rule, _)| rule.name.clone()).collect();
        if report.allows_training() {
            match compare_costs(self, &machine, &labels) {
                Ok(configurations) => report.costs_compared = configurations,
                Err(finding) => report.findings.push(finding),
            }
        }
        Ok(report)
    }

    /// Fails with the report of [`Grammar::check`] if that shows two heads, a cycle, an endless
    /// derivation or wrong costs. The parser repairs dead ends and missing heads, so those pass.
    pub(crate) fn check_for_training(&self) -> Result<()> {
        // The test suite checks the shipped grammars, so training need not.
        let sources = self.sources();
        if !sources.which_are_shipped().contains(&false) {
            return Ok(());
        }
        let Some(risks) = self.quick_check()? else { return Ok(()) };
        let (report, name) = (self.check()?, sources.name(0));
        let shown = report.to_string().trim_end().to_owned();
        if !report.allows_training() {
            let message = "fails its check, so no parser can be trained with it";
            return Err(Error::program(format!("{name} {message}\n{shown}")));
        }
        // The check tries a sample of words, and cannot clear a rule that none of them triggered.
        match risks.iter().find(|(_, rule)| report.unused_rules.contains(rule)) {
            Some((problem, rule)) => Err(Error::program(format!(
                "{name} fails its check: the rule `{rule}` can give the fault \"{problem}\", \
                 unless its tests of words prevent that. Add a guard on the arcs, such as \
                 `\\+ attached(D)`\n{shown}"
            ))),
            None => Ok(()),
        }
    }

    /// `None` if the grammar is fit for training however its tests of words and labels turn out. This
    /// takes one graph for each length, where the full check may take thousands. Otherwise it lists each
    /// possible problem with its rule's name; the list is empty if only the costs are wrong,
    /// or if the guards are not compiled.
    pub(crate) fn quick_check(&self) -> Result<Option<Vec<(Problem, String)>>> {
        if self.is_general() {
            return Ok(Some(Vec::new()));
        }
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let (explorer, mut risks) = (Explorer::approximate(&machine), Vec::new());
        each_length(&machine, |words, budget| {
            let runner = Runner::new(&machine, &labels, &Sentence::from_forms(vec!["_"; words]));
            let ConfigurationGraph { problems, used_rules, .. } = explorer.explore(&runner, budget);
            for (problem, actions) in problems.iter().filter(|found| !found.0.allows_training()) {
                let rule = actions.last().map(|action| machine.rule(*action).name.clone());
                risks.push((*problem, rule.unwrap_or_default()));
            }
            risks.is_empty().then_some(used_rules)
        });
        let passes = risks.is_empty() && compare_costs(self, &machine, &labels).is_ok();
        Ok((!passes).then_some(risks))
    }
}

/// Calls `explore` with each sentence length and a budget of transitions. `explore` returns a bit mask of
/// the rules that applied, or `None` to stop. The result is the union of those masks.
///
/// A rule that matches many cells applies only in a long sentence. So the lengths go on, while the
/// budget lasts, until one past that at which the last rule first applies.
fn each_length(
    machine: &Machine,
    mut explore: impl FnMut(usize, &mut usize) -> Option<u32>,
) -> u32 {
    // Test sentences have no candidates. They have each tag in turn, which the first rank chooses.
    let overruling = machine.rules.iter().zip(0..).filter(|(rule, _)| rule.overrules_tagger());
    let (mut used_rules, mut further) =
        (overruling.map(|(_, bit)| 1u32 << bit).sum::<u32>(), MAX_FURTHER_TRANSITIONS);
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
