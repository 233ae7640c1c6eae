//! From a grammar and the labels of a treebank to a [`Machine`].
//!
//! A rule's guard is unfolded once for each label. Labels that end up with the same code form one
//! [`Choice`], so the parser tests a guard once for all of them.

use super::condition::Condition;
use super::guard::{Code, Test};
use super::symbolic::Unknown;
use super::unfold::Unfolder;
use super::{Choice, Fact, Grammar, Guard, Labels, Machine, NONE, Rule, Slot};
use crate::error::Result;
use crate::logic::{Arena, Fault};
use crate::syntax::Span;

impl Machine {
    /// To test that the stack ends beneath the root is to read one more cell, which would keep items
    /// of the beam from merging. So the test is left out, unless some rule can raise the root.
    pub(crate) fn compile(grammar: &Grammar, labels: &Labels) -> Result<Self> {
        let machine = Self::lower(grammar, labels, true)?;
        if machine.rules.iter().any(|rule| machine.may_raise_root(rule)) {
            return Self::lower(grammar, labels, false);
        }
        Ok(machine)
    }

    /// Whether `rule` can take the root from the bottom of the stack and put it elsewhere.
    fn may_raise_root(&self, rule: &Rule) -> bool {
        let moved = rule.after().skip(1).filter(|slot| matches!(slot, Slot::Stack(_)));
        moved.map(Slot::depth).any(|root| {
            let decide = |test| match test {
                Test::Within(Slot::Stack(depth), _, _, high) if depth > root => Some(high == NONE),
                Test::Within(Slot::Stack(depth), Fact::Word, low, _) if depth == root => {
                    Some(low == 0)
                }
                _ => None,
            };
            rule.choices.iter().any(|choice| self.code.reach(choice.guard, decide).1)
        })
    }

    fn lower(grammar: &Grammar, labels: &Labels, root_is_lowest: bool) -> Result<Self> {
        let (definition, arena) = (&grammar.definition, Arena::default());
        let mut code = Code { root_is_lowest, ..Code::default() };
        let mut unfolder = Unfolder::new(definition, labels, &arena, &mut code);
        let render = |fault: Fault| fault.diagnostic().render(grammar.sources());
        let mut rules = definition.rules.clone();
        for (rule, &predicate) in rules.iter_mut().zip(&definition.predicates) {
            rule.choices = choices(&mut unfolder, rule, predicate).map_err(render)?;
        }
        let finished = unfolder.predicate(definition.finished, &[]).map_err(render)?;
        let finished = unfolder.assembler.guard(&finished);
        let steps = unfolder.solver.unifier.steps();
        drop(unfolder);
        code.steps = steps;
        Ok(Self {
            rules,
            start: vec![0],
            start_mode: 0,
            focus: definition.focus,
            finished,
            code,
            names: definition.names.clone(),
            modes: definition.modes.clone(),
        })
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
        let program = &grammar.definition.program;
        let Some(predicate) = program.find(name, cells.len()) else {
            let unknown = program.unknown(Span::default(), (name, cells.len()), [].into_iter());
            let help = unknown.help.map_or(String::new(), |help| format!("; {help}"));
            return Err(format!("{} in the grammar{help}", unknown.message));
        };
        if let Some(far) = cells.iter().find(|cell| cell.depth() >= Slot::REACH) {
            return Err(format!("`{far}` is too deep: the limit is {} cells", Slot::REACH));
        }
        let (arena, spent) = (Arena::default(), self.code.steps);
        let mut unfolder = Unfolder::new(&grammar.definition, labels, &arena, &mut self.code);
        let word = |&cell: &Slot| unfolder.unknown(Unknown::Word(cell, Fact::Word));
        let words: Vec<_> = cells.iter().map(word).collect();
        let holds = (unfolder.solver.unifier.spend(spent).map_err(Fault::from))
            .and_then(|()| unfolder.predicate(predicate, &words))
            .map_err(|fault| fault.diagnostic().render(grammar.sources()).to_string())?;
        let exist = cells.iter().map(|&cell| Condition::at_least(cell, Fact::Word, 0));
        let guard =
            unfolder.assembler.guard(&exist.fold(Condition::True, Condition::and).and(holds));
        let steps = unfolder.solver.unifier.steps();
        drop(unfolder);
        self.code.steps = steps;
        Ok(guard)
    }
}

fn choices(unfolder: &mut Unfolder, rule: &Rule, predicate: usize) -> Result<Vec<Choice>, Fault> {
    let mut choices: Vec<Choice> = Vec::new();
    if rule.arc.is_none() {
        let holds = unfolder.predicate(predicate, &[])?;
        choices.push(Choice { guard: unfolder.assembler.guard(&holds), labels: Vec::new() });
    }
    for label in unfolder.labels.all().filter(|_| rule.arc.is_some()) {
        let name = unfolder.solver.unifier.heap.constant(unfolder.labels.name(label));
        let holds = unfolder.predicate(predicate, &[name])?;
        let guard = unfolder.assembler.guard(&holds);
        match choices.iter_mut().find(|choice| choice.guard == guard) {
            Some(choice) => choice.labels.push(label),
            None => choices.push(Choice { guard, labels: vec![label] }),
        }
    }
    choices.retain(|choice| choice.guard != Guard::NEVER);
    Ok(choices)
}
