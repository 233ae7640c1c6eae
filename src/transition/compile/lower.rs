//! From a grammar and the labels of a treebank to a [`Machine`].
//!
//! A rule's guard is unfolded once for each label. Labels that end up with the same code form one
//! [`Choice`], so the parser tests a guard once for all of them.

use super::condition::Condition;
use super::unfolder::{Unfolder, Unknown};
use crate::corpus::Labels;
use crate::error::Result;
use crate::logic::{Arena, Fault};
use crate::syntax::Span;
use crate::transition::grammar::Grammar;
use crate::transition::machine::{
    CellFact, Choice, Code, Guard, MISSING, Machine, Slot, Test, TransitionRule,
};

impl Machine {
    /// A pattern such as `[S0,root]` need not test that the stack ends beneath the root, a test that would
    /// let fewer beam items merge. If some rule can raise the root, the grammar is compiled again with it.
    pub(crate) fn compile(grammar: &Grammar, labels: &Labels) -> Result<Self> {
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
        let mut unfolder = Unfolder::new(grammar, labels, &arena, &mut code);
        let render = |fault: Fault| fault.diagnostic().render(grammar.sources());
        let mut machine = grammar.unguarded.clone();
        for (rule, &predicate) in machine.rules.iter_mut().zip(&grammar.predicates) {
            rule.choices = choices(&mut unfolder, rule.arc.is_some(), predicate).map_err(render)?;
        }
        let is_final = unfolder.predicate(grammar.final_predicate, &[]).map_err(render)?;
        let final_guard = unfolder.assembler.guard(&is_final);
        unfolder.assembler.code.solver_steps = unfolder.solver.unifier.steps();
        drop(unfolder);
        Ok(Self { final_guard, code, ..machine })
    }

    /// Compiles the grammar's predicate `name`, applied to the words of `cells`, for use as a
    /// feature. It is false where one of the cells is missing.
    pub(crate) fn predicate(
        &mut self,
        grammar: &Grammar,
        labels: &Labels,
        name: &str,
        cells: &[Slot],
    ) -> Result<Guard, String> {
        let program = &grammar.program;
        let Some(predicate) = program.find(name, cells.len()) else {
            let unknown = program.unknown(Span::default(), (name, cells.len()), &[]);
            let help = unknown.help.map_or(String::new(), |help| format!("; {help}"));
            return Err(format!("{} in the grammar{help}", unknown.message));
        };
        if let Some(far) = cells.iter().find(|cell| cell.depth() >= Slot::REACH) {
            return Err(format!("`{far}` is too deep: the limit is {} cells", Slot::REACH));
        }
        let (arena, spent) = (Arena::default(), self.code.solver_steps);
        let mut unfolder = Unfolder::new(grammar, labels, &arena, &mut self.code);
        let word = |&cell: &Slot| unfolder.unknown(Unknown::Word(cell, CellFact::Word));
        let words: Vec<_> = cells.iter().map(word).collect();
        let holds = (unfolder.solver.unifier.spend(spent).map_err(Fault::from))
            .and_then(|()| unfolder.predicate(predicate, &words))
            .map_err(|fault| fault.diagnostic().render(grammar.sources()).to_string())?;
        let exist = cells.iter().map(|&cell| Condition::at_least(cell, CellFact::Word, 0));
        let condition = exist.fold(Condition::True, Condition::and).and(holds);
        unfolder.assembler.code.solver_steps = unfolder.solver.unifier.steps();
        Ok(unfolder.assembler.guard(&condition))
    }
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
