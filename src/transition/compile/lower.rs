//! From a grammar and the labels of a treebank to a [`Machine`].
//!
//! A rule's guard is unfolded once for each label. Labels that end up with the same code form one
//! [`Choice`], so the parser tests a guard once for all of them.

use super::condition::Condition;
use super::unfolder::{Unfolder, Unknown};
use crate::corpus::{Label, Labels};
use crate::error::Result;
use crate::logic::{Arena, Fault};
use crate::transition::grammar::{Grammar, way_out};
use crate::transition::machine::{
    CellFact, Choice, Code, Guard, MISSING, Machine, PredicateCall, RuleLabels, Slot, Test,
    TransitionRule,
};

impl Machine {
    /// A pattern such as `[S0,root]` need not test that the stack ends beneath the root, a test that would
    /// let fewer beam items merge. If some rule can raise the root, the grammar is compiled again with it.
    pub(crate) fn compile(grammar: &Grammar, labels: &Labels) -> Result<Self> {
        if let Some(general) = &grammar.unguarded.general {
            let mut machine = grammar.unguarded.clone();
            for (rule, general) in machine.rules.iter_mut().zip(&general.rules) {
                rule.choices.extend(fixed_choice(&general.labels, labels));
            }
            return Ok(machine);
        }
        let code = Code { root_is_lowest: true, ..Code::default() };
        let machine = Self::lower(grammar, labels, code)?;
        if machine.rules.iter().any(|rule| machine.may_raise_root(rule)) {
            return Self::lower(grammar, labels, Code::default());
        }
        Ok(machine)
    }

    /// Whether `rule` can take the root from the bottom of the stack and put it elsewhere.
    fn may_raise_root(&self, rule: &TransitionRule) -> bool {
        let moved = rule.after().skip(1).filter(|slot| matches!(slot, Slot::Stack(_)));
        moved.map(Slot::depth).any(|root| {
            let decide = |test| match test {
                Test::Within(Slot::Stack(depth), _, _, high) if depth > root => {
                    Some(high == MISSING)
                }
                Test::Within(Slot::Stack(depth), CellFact::Word, low, _) if depth == root => {
                    Some(low == 0)
                }
                _ => None,
            };
            rule.choices.iter().any(|choice| self.code.reach(choice.guard, decide).1)
        })
    }

    fn lower(grammar: &Grammar, labels: &Labels, mut code: Code) -> Result<Self> {
        let arena = Arena::default();
        let mut unfolder =
            Unfolder::new((grammar, &grammar.definitions), labels, &arena, &mut code);
        let render = |fault: Fault, predicate: usize, name: &str| {
            let is_hopeless =
                fault.is_limit() || grammar.definitions.refuse_gold(predicate, "").is_err();
            let mistake = fault.diagnostic();
            let mistake = match is_hopeless {
                true => mistake.help(format!("this is in the rule `{name}`")),
                false => way_out(mistake, name),
            };
            mistake.render(grammar.sources())
        };
        let mut machine = grammar.unguarded.clone();
        for (rule, &predicate) in machine.rules.iter_mut().zip(&grammar.predicates) {
            let found = choices(&mut unfolder, rule.builds_arc, predicate);
            rule.choices = found.map_err(|fault| render(fault, predicate, &rule.name))?;
        }
        let is_final = unfolder.predicate(grammar.final_predicate, &[]);
        let is_final = is_final.map_err(|fault| render(fault, grammar.final_predicate, "final"))?;
        let final_guard = unfolder.assembler.guard(&is_final);
        unfolder.assembler.code.solver_steps = unfolder.solver.unifier.steps();
        drop(unfolder);
        Ok(Self { final_guard, code, ..machine })
    }

    /// Compiles a call, whose words are those of `cells`, for use as a feature. It is false where one of
    /// the cells is missing.
    pub(crate) fn predicate(
        &mut self,
        grammar: &Grammar,
        labels: &Labels,
        call: &PredicateCall,
        cells: &[Slot],
    ) -> Result<Guard> {
        let (arena, spent, definitions) =
            (Arena::default(), self.code.solver_steps, &call.definitions);
        let mut unfolder = Unfolder::new((grammar, definitions), labels, &arena, &mut self.code);
        let mut words = cells.iter().map(|&cell| Unknown::Word(cell, CellFact::Word));
        let arguments = call.arguments.iter().filter_map(|constant| match constant {
            Some(text) => Some(unfolder.constant(text)),
            None => words.next().map(|word| unfolder.unknown(word)),
        });
        let arguments = Vec::from_iter(arguments);
        let holds = (unfolder.solver.unifier.spend(spent).map_err(Fault::from))
            .and_then(|()| unfolder.predicate(call.predicate, &arguments))
            .map_err(|fault| fault.diagnostic().render(&definitions.sources))?;
        let exist = cells.iter().map(|&cell| Condition::at_least(cell, CellFact::Word, 0));
        let condition = exist.fold(Condition::True, Condition::and).and(holds);
        unfolder.assembler.code.solver_steps = unfolder.solver.unifier.steps();
        Ok(unfolder.assembler.guard(&condition))
    }
}

/// The labels of a rule of the general engine, unless its guard decides them or the treebank has none of them.
fn fixed_choice(allowed: &RuleLabels, labels: &Labels) -> Option<Choice> {
    let fits = |&label: &Label| match allowed {
        RuleLabels::None | RuleLabels::Guarded => false,
        RuleLabels::Constant(name) => labels.name(label) == name,
        RuleLabels::Treebank { is_inner, is_root } => {
            (!is_inner || labels.is_inner(label)) && (!is_root || labels.is_root(label))
        }
    };
    let choice = Choice { guard: Guard::ALWAYS, labels: labels.all().filter(fits).collect() };
    (matches!(allowed, RuleLabels::None) || !choice.labels.is_empty()).then_some(choice)
}

/// Groups the labels of a rule by their guards, and drops those with which it never applies.
fn choices(unfolder: &mut Unfolder, has_arc: bool, predicate: usize) -> Result<Vec<Choice>, Fault> {
    let mut choices: Vec<Choice> = Vec::new();
    for label in if has_arc { unfolder.labels.all().map(Some).collect() } else { vec![None] } {
        let name = label.map(|label| unfolder.constant(unfolder.labels.name(label)));
        let holds = unfolder.predicate(predicate, name.as_slice())?;
        let guard = unfolder.assembler.guard(&holds);
        match choices.iter_mut().find(|choice| choice.guard == guard) {
            Some(choice) => choice.labels.extend(label),
            None => choices.push(Choice { guard, labels: Vec::from_iter(label) }),
        }
    }
    choices.retain(|choice| choice.guard != Guard::NEVER);
    Ok(choices)
}
