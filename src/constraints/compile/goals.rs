//! Compiles clauses and their goals, with the calls to other predicates unfolded.

use super::compiler::{Compiler, GOAL_STEPS, Next, Planned, Refusal, Unknown, unsupported};
use crate::constraints::plan::{Plan, Test, Values, Variable};
use crate::logic::{Fault, Goal, Library, Limit, Pattern, Term};

const MAX_OPEN_GOALS: usize = 120;

impl<'a> Compiler<'a> {
    /// The plan of all clauses that `predicate`, which is `error/2` or `warning/2`, has for `name`.
    pub(in crate::constraints) fn constraint(&mut self, predicate: usize, name: &str) -> Planned {
        let mark = self.unifier.mark();
        (self.loops, self.open_goals) = (0, 0);
        self.unifier.assumptions.clear();
        let words = Term::Variable(self.unifier.fresh(1));
        let call = [self.unifier.heap.constant(name), words];
        let plan = self.clauses(predicate, &call, &Next::Report(words));
        self.unifier.undo(mark);
        plan
    }

    fn clauses(&mut self, callee: usize, call: &[Term<'a>], caller: &Next<'_, 'a>) -> Planned {
        let predicate = &self.program.predicates[callee];
        if predicate.recursive || predicate.best.is_some() {
            return unsupported(format!("`{predicate}` is recursive or keeps a best value"));
        }
        let mut plans = Vec::new();
        for clause in predicate.index.candidates(call).map(|index| &predicate.clauses[index]) {
            let mark = self.unifier.mark();
            let base = self.unifier.fresh(clause.variables);
            let head = self.unifier.build_tuple(&clause.head, base).arguments();
            plans.push(self.unify(head, call, &Next::Goals { step: clause.body, base, caller })?);
            self.unifier.undo(mark);
        }
        Ok(Plan::any(plans))
    }

    /// The plan of what is left to do.
    pub(super) fn proceed(&mut self, next: &Next<'_, 'a>) -> Planned {
        self.unifier.spend(GOAL_STEPS)?;
        match *next {
            Next::Succeed => Ok(Plan::Succeed),
            Next::Report(list) => self.resolve(list).and_then(|list| self.report(list, Vec::new())),
            Next::Goals { .. } if self.open_goals == MAX_OPEN_GOALS => {
                Err(Limit::Goals(MAX_OPEN_GOALS).into())
            }
            Next::Goals { step, base, caller } => {
                self.open_goals += 1;
                let plan = self.goal(step, base, caller);
                self.open_goals -= 1;
                plan.map_err(|refusal| refusal.at(self.program.instructions[step].span))
            }
        }
    }

    /// The plan that reports `words` and then those of `list`.
    fn report(&mut self, list: Term<'a>, words: Vec<Variable>) -> Planned {
        let Some((first, rest)) = list.split() else { return Ok(Plan::Report(words)) };
        if first.is_variable() || matches!(self.meaning(first), Some(Unknown::Text(_))) {
            let message = "the goals do not bind each variable of this list to a word";
            return Err(Refusal::Mistake(Fault::mistake(message)));
        }
        self.with_position(first, |this, word| this.report(rest, [&words[..], &[word]].concat()))
    }

    fn goal(&mut self, step: usize, base: u32, caller: &Next<'_, 'a>) -> Planned {
        let instruction = &self.program.instructions[step];
        let next = &Next::Goals { step: instruction.next, base, caller };
        match &instruction.goal {
            Goal::Answer => self.proceed(caller),
            Goal::Found | Goal::Collect(_) => Ok(Plan::Succeed),
            Goal::Either(branches) => {
                let branch = |&step: &usize| self.proceed(&Next::Goals { step, base, caller });
                branches.iter().map(branch).collect::<Result<_, _>>().map(Plan::any)
            }
            Goal::Not(step) => {
                let goal = self.proceed(&Next::Goals { step: *step, base, caller })?;
                self.provided(Test::Fails(goal.into()), next)
            }
            Goal::Unify(left, right) => {
                let [left, right] = [left, right].map(|side| self.unifier.build(side, base));
                self.unify(&[left], &[right], next)
            }
            Goal::Identical(left, right) => {
                let [left, right] = [left, right].map(|side| self.unifier.build(side, base));
                let mark = self.unifier.mark();
                let binds = self.tests_to_unify(&[left], &[right])?.is_none()
                    || self.unifier.has_bound_since(mark);
                self.unifier.undo(mark);
                if binds { Ok(Plan::FAIL) } else { self.unify(&[left], &[right], next) }
            }
            Goal::Is(result, value) => {
                let (result, value) = (self.unifier.build(result, base), self.number(value, base)?);
                self.each_integer(Values::One(value), result, next)
            }
            Goal::Compare(relation, left, right) => {
                let (left, right) = (self.number(left, base)?, self.number(right, base)?);
                self.provided(Test::Compare(*relation, left, right), next)
            }
            Goal::Aggregate(_) => unsupported("it has an aggregate"),
            Goal::Call(callee, arguments) => {
                self.call(arguments, base, next, |this, call, next| {
                    this.clauses(*callee, call, next)
                })
            }
            Goal::Library(library, arguments) => {
                self.call(arguments, base, next, |this, call, next| {
                    this.library(*library, call, next)
                })
            }
            Goal::Builtin(builtin, arguments) => {
                self.call(arguments, base, next, |this, call, next| {
                    this.builtin(*builtin, call, next)
                })
            }
        }
    }

    /// Lets `compile` compile a call. A call without free variables binds nothing, so it becomes a test,
    /// and the goals after it are compiled once.
    fn call(
        &mut self,
        arguments: &[Pattern],
        base: u32,
        next: &Next<'_, 'a>,
        compile: impl FnOnce(&mut Self, &[Term<'a>], &Next<'_, 'a>) -> Planned,
    ) -> Planned {
        let call = self.unifier.build_tuple(arguments, base);
        let call = self.resolve(call)?;
        if call.variables() > 0 {
            return compile(self, call.arguments(), next);
        }
        let goal = compile(self, call.arguments(), &Next::Succeed)?;
        self.provided(Test::Holds(goal.into()), next)
    }

    /// The plan that goes on to `next` if `test` passes.
    pub(super) fn provided(&mut self, test: Test, next: &Next<'_, 'a>) -> Planned {
        match &test {
            Test::Holds(goal) if **goal == Plan::FAIL => Ok(Plan::FAIL),
            Test::Fails(goal) if **goal == Plan::Succeed => Ok(Plan::FAIL),
            _ => Ok(Plan::guarded(test, self.proceed(next)?)),
        }
    }

    fn library(&mut self, library: Library, call: &[Term<'a>], next: &Next<'_, 'a>) -> Planned {
        if let (Library::Between, &[first, last, value]) = (library, call) {
            let values = Values::Between(self.term_number(first)?, self.term_number(last)?);
            return self.each_integer(values, value, next);
        }
        let mut rows = Vec::new();
        library.call(call, &mut self.unifier, &mut rows).map_err(Refusal::Unsupported)?;
        let plans = rows.chunks(call.len()).map(|row| self.unify(call, row, next));
        plans.collect::<Result<_, _>>().map(Plan::any)
    }
}
