//! Unfolds a guard (a rule's condition) by partial evaluation. What it would read of a configuration is a
//! [`Term::Unknown`], each test of an unknown is kept in a [`Condition`], and the rest is decided now. So
//! `stack([A|_]), member(T, [a, b]), upos(A, T)` becomes "s0 is a word, and its tag is a or b".

use std::rc::Rc;
use std::slice::from_ref;

use hashbrown::HashMap;

use super::condition::Condition;
use super::symbolic::{Rows, Unfolded};
use super::unfolder::{FactGroups, Unfolder, Unknown};
use crate::logic::{Fault, Goal, Limit, Pattern, Scope, Term};
use crate::template::Question;
use crate::transition::machine::{GuardCall, PredicateCall, Test};

const MAX_OPEN_GOALS: usize = 300;
/// The solver steps charged for a goal, so that their limit also bounds the size of the code.
const GOAL_STEPS: usize = 24;
/// The solver steps charged for a fact each time that a guard uses its table.
const FACT_STEPS: usize = 4;

/// A continuation: the goals of one clause from the instruction `step` on, and then its caller's goals.
#[derive(Clone, Copy)]
struct Pending<'c> {
    step: usize,
    /// The number of the clause's first variable.
    base: u32,
    caller: Option<&'c Pending<'c>>,
}

impl<'a> Unfolder<'a, '_> {
    /// The condition under which `predicate` holds, with `given` as its first arguments and the rest free.
    pub(super) fn predicate(&mut self, predicate: usize, given: &[Term<'a>]) -> Unfolded {
        let span = self.definitions.program.predicates[predicate].span;
        self.clauses(predicate, given, None).map_err(|fault| fault.at(span))
    }

    fn clauses(&mut self, callee: usize, terms: &[Term<'a>], caller: Option<&Pending>) -> Unfolded {
        let predicate = &self.definitions.program.predicates[callee];
        if predicate.recursive && predicate.scope != Scope::Program {
            return Err(Fault::mistake(format!(
                "a guard cannot call `{predicate}`: it is recursive and reads the configuration or \
                 the words, but parser states can merge only if guards read a fixed number of cells"
            )));
        } else if predicate.best.is_some() {
            return Err(Fault::mistake(format!(
                "a guard can call `{predicate}` only with constants: it keeps a best value"
            )));
        }
        let mut any = Condition::False;
        for clause in predicate.index.candidates(terms).map(|index| &predicate.clauses[index]) {
            let mark = self.solver.unifier.mark();
            let base = self.solver.unifier.fresh(clause.variables);
            let body = Pending { step: clause.body, base, caller };
            any = any.or(self.given(Condition::True, &clause.head, terms, body)?);
            self.solver.unifier.undo(mark);
        }
        Ok(any)
    }

    /// The condition that `premise` holds, `patterns` unify with `terms`, and the goals of `next` hold.
    fn given(
        &mut self,
        premise: Condition,
        patterns: &[Pattern],
        terms: &[Term<'a>],
        next: Pending,
    ) -> Unfolded {
        if premise == Condition::False {
            return Ok(premise);
        }
        let mark = self.solver.unifier.mark();
        let result = match premise.and(self.unify(patterns, next.base, terms)?) {
            Condition::False => Condition::False,
            condition => condition.and(self.unfold(next)?),
        };
        self.solver.unifier.undo(mark);
        Ok(result)
    }

    fn unfold(&mut self, goals: Pending) -> Unfolded {
        self.open_goals += 1;
        let result = match self.solver.unifier.spend(GOAL_STEPS) {
            Ok(()) if self.open_goals > MAX_OPEN_GOALS => Err(Limit::Goals(MAX_OPEN_GOALS).into()),
            Ok(()) => self.goal(goals),
            Err(limit) => Err(limit.into()),
        };
        self.open_goals -= 1;
        result.map_err(|fault| fault.at(self.definitions.program.instructions[goals.step].span))
    }

    fn goal(&mut self, goals: Pending) -> Unfolded {
        let (step, base) = (&self.definitions.program.instructions[goals.step], goals.base);
        let next = Pending { step: step.next, ..goals };
        match &step.goal {
            Goal::Answer => goals.caller.map_or(Ok(Condition::True), |caller| self.unfold(*caller)),
            Goal::Found | Goal::Collect(_) => Ok(Condition::True),
            Goal::Either(branches) => branches.iter().try_fold(Condition::False, |any, &step| {
                Ok(any.or(self.unfold(Pending { step, ..goals })?))
            }),
            Goal::Not(body) => {
                let found = self.unfold(Pending { step: *body, base, caller: None })?;
                self.given(found.negated(), &[], &[], next)
            }
            Goal::Unify(left, right) => {
                let right = self.solver.unifier.build(right, base);
                self.given(Condition::True, from_ref(left), &[right], next)
            }
            Goal::Identical(left, right) => {
                let unifier = &mut self.solver.unifier;
                let (mark, right) = (unifier.mark(), unifier.build(right, base));
                let same = self.unify(from_ref(left), base, &[right])?;
                let same = same.and((!self.solver.unifier.has_bound_since(mark)).into());
                self.solver.unifier.undo(mark);
                self.given(same, &[], &[], next)
            }
            Goal::Is(result, value) => {
                let value = self.evaluate(value, base)?;
                self.given(Condition::True, from_ref(result), &[value], next)
            }
            Goal::Compare(relation, left, right) => {
                let (left, right) = (self.evaluate(left, base)?, self.evaluate(right, base)?);
                let holds = self.compare(*relation, left, right)?;
                self.given(holds, &[], &[], next)
            }
            Goal::Aggregate(aggregate) => {
                if !self.resolve(&aggregate.witness, base)?.is_known() {
                    return Err(Fault::mistake(
                        "a guard cannot count or collect over cells: use `left_count` or `right_count`",
                    ));
                }
                let value = self.solver.aggregate(self.labels, aggregate, base)?;
                let result = from_ref(&aggregate.result);
                self.given(value.is_some().into(), result, value.as_slice(), next)
            }
            Goal::Call(callee, arguments) => self.call(*callee, arguments, next),
            Goal::Library(library, arguments) => {
                let (terms, mut rows) = (self.resolve(arguments, base)?.arguments(), Vec::new());
                library.call(terms, &mut self.solver.unifier, &mut rows)?;
                let rows = rows.chunks(arguments.len()).map(|row| (Condition::True, row.to_vec()));
                self.any_row(rows.collect(), arguments, next)
            }
            Goal::Builtin(builtin, arguments) => {
                let terms = self.resolve(arguments, base)?.arguments();
                let rows = self.builtin(*builtin, terms)?;
                self.any_row(rows, arguments, next)
            }
        }
    }

    /// The tuple of the values that `patterns` have now.
    fn resolve(&mut self, patterns: &[Pattern], base: u32) -> Result<Term<'a>, Limit> {
        let tuple = self.solver.unifier.build_tuple(patterns, base);
        self.solver.unifier.resolve(tuple)
    }

    fn call(&mut self, callee: usize, arguments: &[Pattern], next: Pending) -> Unfolded {
        let call = self.resolve(arguments, next.base)?;
        let predicate = &self.definitions.program.predicates[callee];
        if call.is_known() && predicate.scope == Scope::Program {
            let (mark, mut rows) = (self.solver.unifier.mark(), Vec::new());
            for answer in self.solver.answers(self.labels, callee, arguments, next.base)? {
                let row = self.solver.unifier.rename_apart(answer)?.arguments().to_vec();
                rows.push((Condition::True, row));
            }
            let result = self.any_row(rows, arguments, next);
            self.solver.unifier.undo(mark);
            result
        } else if predicate.is_ground && predicate.best.is_none() {
            let table = self.fact_groups(callee, call)?;
            self.solver.unifier.spend(FACT_STEPS * table.facts)?;
            let row = |(any, row): &(Condition, Term<'a>)| (any.clone(), row.arguments().to_vec());
            self.any_row(table.groups.iter().map(row).collect(), arguments, next)
        } else if call.variables() == 0 {
            // A ground call binds nothing, so the later goals need not be unfolded for each clause.
            let mark = self.solver.unifier.mark();
            let holds = self.clauses(callee, call.arguments(), None).or_else(|fault| {
                self.solver.unifier.undo(mark);
                self.ask_solver(callee, call.arguments()).filter(|_| !fault.is_limit()).ok_or(fault)
            })?;
            self.given(holds, &[], &[], next)
        } else {
            self.clauses(callee, call.arguments(), Some(&next))
        }
    }

    /// The test that leaves a call to the solver. It is possible for a predicate of the sentence alone
    /// whose arguments are words and constants, since those words are in an item's signature.
    fn ask_solver(&mut self, callee: usize, terms: &[Term<'a>]) -> Option<Condition> {
        let (mut arguments, mut words) = (Vec::new(), Vec::new());
        for &term in terms {
            arguments.push(match self.meaning(term) {
                Some(Unknown::Word(slot, fact)) => {
                    words.push((slot, self.reading(fact)));
                    None
                }
                _ => Some(self.solver.unifier.heap.text(term)?.into()),
            });
        }
        let call = PredicateCall::new(self.definitions, callee, arguments, Question::Holds);
        if call.reads_configuration() || self.definitions.refuse_gold(callee, "").is_err() {
            return None;
        }
        let calls = &mut self.assembler.code.calls;
        let is_same = |it: &GuardCall| it.call.identity == call.identity && it.words == words;
        let index = calls.iter().position(is_same).unwrap_or(calls.len());
        calls.extend((index == calls.len()).then_some(GuardCall { call, words }));
        Some(Condition::Test(Test::Solve(index as u32)))
    }

    /// Groups the facts of `callee`, so that the goals after a call such as `class(Lemma, Class)`
    /// are unfolded once for each class, and not once for each lemma.
    fn fact_groups(&mut self, callee: usize, call: Term<'a>) -> Result<Rc<FactGroups<'a>>, Fault> {
        let key = (callee, self.solver.unifier.canonical(call)?);
        if let Some(known) = self.fact_groups.get(&key) {
            return Ok(known.clone());
        }
        let predicate = &self.definitions.program.predicates[callee];
        let (mut table, mut indices) = (FactGroups::default(), HashMap::new());
        for fact in predicate.index.candidates(call.arguments()) {
            let mark = self.solver.unifier.mark();
            let matches = self.unify(&predicate.clauses[fact].head, 0, call.arguments())?;
            if matches != Condition::False {
                let row = self.solver.unifier.resolve(call)?;
                let index = *indices.entry(row).or_insert_with(|| {
                    table.groups.push((Condition::False, row));
                    table.groups.len() - 1
                });
                let any = &mut table.groups[index].0;
                *any = std::mem::replace(any, Condition::False).or(matches);
                table.facts += 1;
            }
            self.solver.unifier.undo(mark);
        }
        Ok(self.fact_groups.entry(key).or_insert(Rc::new(table)).clone())
    }

    /// The condition that some row unifies with `arguments`, and that the goals of `next` then hold.
    fn any_row(&mut self, rows: Rows<'a>, arguments: &[Pattern], next: Pending) -> Unfolded {
        rows.into_iter().try_fold(Condition::False, |any, (premise, row)| {
            Ok(any.or(self.given(premise, arguments, &row, next)?))
        })
    }
}
