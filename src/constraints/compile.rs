//! Compiles a clause of a constraint into a [`Plan`], by partial evaluation.
//!
//! The clause is run once, on no tree. What it would read of a tree is a [`Term::Unknown`], each test of
//! an unknown goes into the plan, and calls to predicates, lists and facts are resolved now. So
//! `head(D, H), upos(D, T), member(T, [a, b])`, with `H` known, becomes "for each dependent of `H`, if
//! its UPOS is a or b".

use super::plan::{Column, MAX_VARIABLES, Number, Plan, Test, Text, TextSet, Values, Variable};
use crate::logic::{
    Arena, Expression, Fault, Goal, Library, Limit, LogicProgram, Operator, Pattern, ROOT,
    Relation, Solver, Term, Unifier,
};
use crate::syntax::Span;
use crate::transition::{BUILTINS, BuiltinId, column};

const MAX_OPEN_GOALS: usize = 120;
/// The steps for all clauses of a file. Each goal is charged enough for this to bound the plans' size too.
const MAX_STEPS: usize = 10_000_000;
const GOAL_STEPS: usize = 24;

/// Why a clause has no plan.
pub(super) enum Refusal {
    /// The clause may be right, and the solver can run it.
    Unsupported(Fault),
    Mistake(Fault),
}

impl Refusal {
    fn at(self, span: Span) -> Self {
        match self {
            Self::Unsupported(fault) => Self::Unsupported(fault.at(span)),
            Self::Mistake(fault) => Self::Mistake(fault.at(span)),
        }
    }
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Self::Unsupported(limit.into())
    }
}

fn unsupported<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Unsupported(Fault::mistake(reason)))
}

type Compiled = Result<Plan, Refusal>;

/// What a [`Term::Unknown`] stands for.
#[derive(Clone, PartialEq)]
enum Unknown {
    /// A word or the root.
    Position(Variable),
    Integer(Variable),
    Text(Text),
}

/// A continuation: what is left to do once a goal holds.
#[derive(Clone, Copy)]
enum Next<'c, 'a> {
    Succeed,
    /// Report the words of this list.
    Report(Term<'a>),
    /// The goals of a clause from an instruction on, whose variables start at `base`, and then its caller's.
    Goals {
        step: usize,
        base: u32,
        caller: &'c Next<'c, 'a>,
    },
}

pub(super) struct Compiler<'a> {
    program: &'a LogicProgram,
    unifier: Unifier<'a>,
    unknowns: Vec<Unknown>,
    /// The number of loops around the present goal.
    loops: usize,
    open_goals: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(program: &'a LogicProgram, arena: &'a Arena<'a>) -> Self {
        let unifier = Solver::new(program, arena, MAX_STEPS).unifier;
        Self { program, unifier, unknowns: Vec::new(), loops: 0, open_goals: 0 }
    }

    /// The plan of all clauses that `predicate`, which is `error/2` or `warning/2`, has for `name`.
    pub(super) fn constraint(&mut self, predicate: usize, name: &str) -> Compiled {
        let mark = self.unifier.mark();
        (self.loops, self.open_goals) = (0, 0);
        self.unifier.assumptions.clear();
        let words = Term::Variable(self.unifier.fresh(1));
        let call = [self.unifier.heap.constant(name), words];
        let plan = self.clauses(predicate, &call, &Next::Report(words));
        self.unifier.undo(mark);
        plan
    }

    fn clauses(&mut self, callee: usize, call: &[Term<'a>], caller: &Next<'_, 'a>) -> Compiled {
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

    /// The plan that goes on to `next` if the terms of `left` unify with those of `right`.
    fn unify(&mut self, left: &[Term<'a>], right: &[Term<'a>], next: &Next<'_, 'a>) -> Compiled {
        let mark = self.unifier.mark();
        let plan = match self.tests_to_unify(left, right)? {
            Some(tests) => {
                tests.into_iter().rfold(self.proceed(next)?, |then, test| Plan::guarded(test, then))
            }
            None => Plan::FAIL,
        };
        self.unifier.undo(mark);
        Ok(plan)
    }

    /// Unifies the terms, and returns what that assumes of unknowns, or `None` if they can never unify.
    fn tests_to_unify(
        &mut self,
        left: &[Term<'a>],
        right: &[Term<'a>],
    ) -> Result<Option<Vec<Test>>, Refusal> {
        let [left, right] = [left, right].map(|terms| self.unifier.heap.tuple(terms));
        let unifies = self.unifier.unify(left, right)?;
        let mut tests = Vec::new();
        for (one, other) in std::mem::take(&mut self.unifier.assumptions) {
            if !unifies || !self.equate(one, other, &mut tests)? {
                return Ok(None);
            }
        }
        if tests.len() > MAX_VARIABLES {
            return unsupported("a term holds too many values of the tree");
        }
        Ok(unifies.then_some(tests))
    }

    /// Adds the tests for an `unknown` to equal `other`, and returns false if it never can.
    fn equate(&self, unknown: Term, other: Term, tests: &mut Vec<Test>) -> Result<bool, Refusal> {
        use Unknown::{Integer, Position};
        let is = |relation, variable: &Variable, number| {
            Test::Compare(relation, Number::Variable(*variable), number)
        };
        let equal = |variable, value| is(Relation::Equal, variable, Number::Constant(value));
        let meaning = self.meaning(unknown).expect("an assumption starts with an unknown");
        if Some(meaning) == self.meaning(other) {
            return Ok(true);
        }
        tests.push(match (meaning, self.meaning(other), other) {
            (Position(one), Some(Position(two)), _) | (Integer(one), Some(Integer(two)), _) => {
                is(Relation::Equal, one, Number::Variable(*two))
            }
            // The root is an atom, so it does not unify with the integer 0.
            (Position(one), Some(Integer(two)), _) | (Integer(one), Some(Position(two)), _) => {
                let is_word = is(Relation::Unequal, one, Number::Constant(0));
                let same = is(Relation::Equal, one, Number::Variable(*two));
                Test::Holds(Plan::guarded(same, Plan::guarded(is_word, Plan::Succeed)).into())
            }
            (Position(word), None, _) if other == ROOT => equal(word, 0),
            (Position(one), None, Term::Integer(value @ 1..))
            | (Integer(one), None, Term::Integer(value)) => equal(one, value),
            (Position(_) | Integer(_), None, _) => return Ok(false),
            (Unknown::Text(one), Some(Unknown::Text(two)), _) => {
                Test::Same(one.clone(), two.clone())
            }
            (Unknown::Text(text), None, _) => match self.unifier.heap.text(other) {
                Some(value) => Test::OneOf(text.clone(), TextSet::of(value)),
                None => return Ok(false),
            },
            _ => return unsupported("the value of a column is compared with a number"),
        });
        Ok(true)
    }

    fn proceed(&mut self, next: &Next<'_, 'a>) -> Compiled {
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
    fn report(&mut self, list: Term<'a>, words: Vec<Variable>) -> Compiled {
        let Some((first, rest)) = list.split() else { return Ok(Plan::Report(words)) };
        if first.is_variable() || matches!(self.meaning(first), Some(Unknown::Text(_))) {
            let message = "the goals do not bind each variable of this list to a word";
            return Err(Refusal::Mistake(Fault::mistake(message)));
        }
        self.with_position(first, |this, word| this.report(rest, [&words[..], &[word]].concat()))
    }

    fn goal(&mut self, step: usize, base: u32, caller: &Next<'_, 'a>) -> Compiled {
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
        compile: impl FnOnce(&mut Self, &[Term<'a>], &Next<'_, 'a>) -> Compiled,
    ) -> Compiled {
        let call = self.unifier.build_tuple(arguments, base);
        let call = self.resolve(call)?;
        if call.variables() > 0 {
            return compile(self, call.arguments(), next);
        }
        let goal = compile(self, call.arguments(), &Next::Succeed)?;
        self.provided(Test::Holds(goal.into()), next)
    }

    fn provided(&mut self, test: Test, next: &Next<'_, 'a>) -> Compiled {
        match &test {
            Test::Holds(goal) if **goal == Plan::FAIL => Ok(Plan::FAIL),
            Test::Fails(goal) if **goal == Plan::Succeed => Ok(Plan::FAIL),
            _ => Ok(Plan::guarded(test, self.proceed(next)?)),
        }
    }

    fn library(&mut self, library: Library, call: &[Term<'a>], next: &Next<'_, 'a>) -> Compiled {
        if let (Library::Between, &[first, last, value]) = (library, call) {
            let values = Values::Between(self.term_number(first)?, self.term_number(last)?);
            return self.each_integer(values, value, next);
        }
        let mut rows = Vec::new();
        library.call(call, &mut self.unifier, &mut rows).map_err(Refusal::Unsupported)?;
        let plans = rows.chunks(call.len()).map(|row| self.unify(call, row, next));
        plans.collect::<Result<_, _>>().map(Plan::any)
    }

    /// Must agree with the solver's answers in `transition/grammar/world.rs`.
    fn builtin(&mut self, builtin: usize, call: &[Term<'a>], next: &Next<'_, 'a>) -> Compiled {
        let (id, builtin) = BUILTINS[builtin];
        let key = || call.get(1).and_then(|&name| self.unifier.heap.text(name));
        let read = match (id, column(builtin.name)) {
            (BuiltinId::Deprel, _) => Some(Column::Label),
            (BuiltinId::Upos, _) => Some(Column::Upos),
            (BuiltinId::Feature, _) => key().map(Column::Feature),
            (BuiltinId::Misc, _) => key().map(Column::Misc),
            (_, column) => column.map(|(_, domain)| Column::Spelled(domain)),
        };
        match (id, call, read) {
            (_, &[word, .., value], Some(column)) => {
                self.with_word(word, |this, word| this.read(Text { word, column }, value, next))
            }
            (BuiltinId::Word | BuiltinId::Attached, &[word], _) => {
                self.with_word(word, |this, word| {
                    this.provided(Test::Exists(Text { word, column: Column::Label }), next)
                })
            }
            (BuiltinId::LabelType, &[label, relation], _) => match self.meaning(label) {
                Some(&Unknown::Text(Text { word, column: Column::Label })) => {
                    self.read(Text { word, column: Column::Relation }, relation, next)
                }
                _ => unsupported("`label_type` is given no label of a word"),
            },
            (BuiltinId::Head, &[word, head], _) => self.arc(head, None, word, next),
            (BuiltinId::Arc, &[head, label, word], _) => self.arc(head, Some(label), word, next),
            (BuiltinId::HasDependent, &[head, label], _) => {
                let word = Term::Variable(self.unifier.fresh(1));
                self.arc(head, Some(label), word, next)
            }
            (BuiltinId::Dominates, &[head, word], _)
                if !head.is_variable() && !word.is_variable() =>
            {
                self.with_position(head, |this, head| {
                    this.with_position(word, |this, word| {
                        this.provided(Test::Dominates(head, word), next)
                    })
                })
            }
            _ => unsupported(format!("this use of `{}` has no compiled form", builtin.name)),
        }
    }

    fn arc(
        &mut self,
        head: Term<'a>,
        label: Option<Term<'a>>,
        dependent: Term<'a>,
        next: &Next<'_, 'a>,
    ) -> Compiled {
        let finish = |this: &mut Self, [above, word]: [Variable; 2]| {
            let text = Unknown::Text(Text { word, column: Column::Label });
            let found = [Unknown::Position(above), Unknown::Position(word), text];
            let found = found.map(|meaning| this.unknown(meaning));
            this.unify(&[head, dependent, label.unwrap_or(found[2])], &found, next)
        };
        if dependent.is_variable() && !head.is_variable() {
            return self.with_position(head, |this, head| {
                this.each(Values::Dependents(head), |this, word| finish(this, [head, word]))
            });
        }
        self.with_word(dependent, |this, word| {
            this.each(Values::Head(word), |this, head| finish(this, [head, word]))
        })
    }

    /// The plan that unifies `value` with `text`, if the word has that.
    fn read(&mut self, text: Text, value: Term<'a>, next: &Next<'_, 'a>) -> Compiled {
        let unknown = self.unknown(Unknown::Text(text.clone()));
        Ok(Plan::guarded(Test::Exists(text), self.unify(&[value], &[unknown], next)?))
    }

    /// As [`Self::with_position`], but a free variable is bound to each word in turn.
    fn with_word(
        &mut self,
        term: Term<'a>,
        body: impl FnOnce(&mut Self, Variable) -> Compiled,
    ) -> Compiled {
        if !term.is_variable() {
            return self.with_position(term, body);
        }
        self.each(Values::Words, |this, word| {
            let (mark, unknown) = (this.unifier.mark(), this.unknown(Unknown::Position(word)));
            this.unifier.unify(term, unknown)?;
            let plan = body(this, word);
            this.unifier.undo(mark);
            plan
        })
    }

    /// Compiles `body` with a variable that holds the position that `term` stands for.
    fn with_position(
        &mut self,
        term: Term<'a>,
        body: impl FnOnce(&mut Self, Variable) -> Compiled,
    ) -> Compiled {
        let if_word =
            |word, plan| Plan::guarded(Test::Exists(Text { word, column: Column::Label }), plan);
        match (self.meaning(term), term.number()) {
            (Some(&Unknown::Position(word)), _) => body(self, word),
            (Some(&Unknown::Integer(word)), _) => Ok(if_word(word, body(self, word)?)),
            (Some(Unknown::Text(_)), _) => unsupported("the value of a column is used as a word"),
            (None, Some(at)) if at != 0 || term == ROOT => self.each(Values::Position(at), body),
            (None, _) => Ok(Plan::FAIL),
        }
    }

    fn each_integer(&mut self, values: Values, result: Term<'a>, next: &Next<'_, 'a>) -> Compiled {
        self.each(values, |this, variable| {
            let unknown = this.unknown(Unknown::Integer(variable));
            this.unify(&[result], &[unknown], next)
        })
    }

    fn each(
        &mut self,
        values: Values,
        body: impl FnOnce(&mut Self, Variable) -> Compiled,
    ) -> Compiled {
        let variable = self.loops;
        if variable == MAX_VARIABLES {
            return unsupported(format!("it has more than {MAX_VARIABLES} words and numbers"));
        }
        self.loops += 1;
        let body = body(self, variable)?;
        self.loops -= 1;
        Ok(if body == Plan::FAIL { body } else { Plan::For(variable, values, body.into()) })
    }

    fn number(&mut self, expression: &Expression, base: u32) -> Result<Number, Refusal> {
        self.unifier.spend(GOAL_STEPS)?;
        match expression {
            Expression::Value(pattern) => {
                let term = self.unifier.build(pattern, base);
                self.resolve(term).and_then(|term| self.term_number(term))
            }
            Expression::Apply(operator, operands) => {
                let operands = [self.number(&operands[0], base)?, self.number(&operands[1], base)?];
                Ok(Number::Apply(*operator, operands.into()))
            }
            Expression::Absolute(value) => {
                // The value is compiled, and charged, twice, as nesting doubles the size of the plan.
                let negated = [Number::Constant(0), self.number(value, base)?];
                let negated = Number::Apply(Operator::Subtract, negated.into());
                Ok(Number::Apply(Operator::Max, [self.number(value, base)?, negated].into()))
            }
        }
    }

    fn term_number(&self, term: Term) -> Result<Number, Refusal> {
        match (self.meaning(term), term.number()) {
            (Some(Unknown::Position(variable) | Unknown::Integer(variable)), _) => {
                Ok(Number::Variable(*variable))
            }
            (Some(Unknown::Text(_)), _) => unsupported("the value of a column is used as a number"),
            (None, Some(value)) => Ok(Number::Constant(value)),
            (None, None) => {
                let message = "this needs a word or an integer that an earlier goal has given";
                Err(Refusal::Mistake(Fault::mistake(message)))
            }
        }
    }

    fn resolve(&mut self, term: Term<'a>) -> Result<Term<'a>, Refusal> {
        Ok(self.unifier.resolve(term)?)
    }

    fn unknown(&mut self, meaning: Unknown) -> Term<'a> {
        self.unknowns.push(meaning);
        Term::Unknown(self.unknowns.len() as u32 - 1)
    }

    fn meaning(&self, term: Term) -> Option<&Unknown> {
        if let Term::Unknown(index) = term { self.unknowns.get(index as usize) } else { None }
    }
}
