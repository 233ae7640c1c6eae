//! Tabled resolution in the style of SLG, one stratum at a time.
//!
//! A call to a user's predicate is a *subgoal*. Subgoals that are variants, equal but for the names
//! of their variables, share a table of answers. The first such call is the *generator*, which runs
//! the clauses. A call to a lower stratum *completes* its table at once, as negation and aggregates
//! require. A call within the caller's stratum suspends its clause as a *consumer*, which an agenda
//! resumes once for each answer. So left recursion terminates, and deep recursion needs no stack.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::clause::Goal;
use super::fault::{Limit, Result};
use super::heap::{Arena, Heap};
use super::program::LogicProgram;
use super::table::{Producer, SuspendedCall, TableId, Tables};
use super::term::{NIL, Pattern, Term};
use super::unify::Unifier;
use super::world::{BuiltinCall, MAX_ARITY, Scope, World};

const MAX_OPEN_GOALS: usize = 400;
/// The work charged for a table, an answer or a task, so that the limit on work bounds memory too.
const STORAGE_COST: usize = 24;
/// A call that matches at most so many facts, of at most so many arguments, needs no table.
const MAX_UNTABLED_FACTS: usize = 16;
const MAX_UNTABLED_ARITY: usize = 6;

/// The environment in which a clause's body runs.
#[derive(Clone, Copy)]
pub(super) struct Frame<'w> {
    pub(super) world: &'w dyn World,
    /// `None` inside an aggregate or an untabled call. They add to no table, and complete all that they call.
    pub(super) producer: Option<Producer>,
    /// The offset of the clause's variables: its variable `i` is the unifier's variable `base + i`.
    pub(super) base: u32,
}

enum SolverTask<'a> {
    /// Run the clauses for a new table.
    Generate(TableId),
    /// Resume a consumer with the answer at this position of the table that it waits for.
    Resume(SuspendedCall<'a>, usize),
}

/// True if backtracking can stop, because a negated goal or a ground subgoal has been proved.
pub(super) type Done = Result<bool>;

/// Answers goals about one sentence. A fault leaves its tables incomplete, so drop it after one.
pub(crate) struct Solver<'a> {
    pub(crate) unifier: Unifier<'a>,
    pub(super) program: &'a LogicProgram,
    tables: Tables<'a>,
    /// The tasks of the stratum being completed.
    agenda: VecDeque<SolverTask<'a>>,
    /// A stack of the candidate answers of open built-in calls, flattened to one term per argument.
    rows: Vec<Term<'a>>,
    pub(super) solutions: Solutions<'a>,
    untabled: UntabledCall<'a>,
    open_goals: usize,
}

/// The call of [`Solver::solve_once`], its solutions so far, and how many more are wanted.
#[derive(Default)]
struct UntabledCall<'a> {
    call: Vec<Term<'a>>,
    found: Vec<Term<'a>>,
    room: usize,
}

/// The distinct solutions that the innermost aggregate has found so far.
#[derive(Default)]
pub(super) struct Solutions<'a> {
    pub(super) witnesses: HashSet<Term<'a>>,
    pub(super) values: Vec<Term<'a>>,
}

impl<'a> Solver<'a> {
    /// A solver that does at most `max_steps` units of work over all its calls.
    pub(crate) fn new(program: &'a LogicProgram, arena: &'a Arena, max_steps: usize) -> Self {
        let unifier = Unifier::new(Heap::new(arena, &program.symbols), max_steps);
        let (tables, agenda, rows, solutions, untabled) = Default::default();
        Self { unifier, program, tables, agenda, rows, solutions, untabled, open_goals: 0 }
    }

    /// Drops the tables that depend on the configuration. Call it when that has changed.
    pub(crate) fn forget_configuration(&mut self) {
        self.tables.forget(Scope::Configuration);
    }

    /// Drops all tables, so that the solver can go on with another sentence.
    pub(crate) fn forget_sentence(&mut self) {
        self.tables.forget(Scope::Sentence);
    }

    /// Fills `found` with the first `most` solutions of a predicate, each as its arguments and then `[]`.
    /// Unlike [`Self::solve`], it makes no table for this call, so a solution may come twice. Each of
    /// `arguments` is ground or a variable, and those are numbered from 0 in order.
    pub(crate) fn solve_once(
        &mut self,
        world: &dyn World,
        callee: usize,
        arguments: &[Term<'a>],
        most: usize,
        found: &mut Vec<Term<'a>>,
    ) -> Result<()> {
        let predicate = &self.program.predicates[callee];
        found.clear();
        if let Some((position, _)) = predicate.best {
            // The table has the best value alone, and a given value must equal that.
            let mut free = arguments.to_vec();
            free[position] = Term::Variable(0);
            let variables = free.iter_mut().filter(|term| term.is_variable());
            variables.zip(0..).for_each(|(term, number)| *term = Term::Variable(number));
            let (answers, given) = (self.solve(world, callee, &free)?, arguments[position]);
            let rows = answers.iter().map(|answer| answer.arguments());
            let rows = rows.filter(|row| given.is_variable() || row[position] == given);
            found.extend(rows.take(most).flat_map(|row| row.iter().copied().chain([NIL])));
            return Ok(());
        }
        let start = self.unifier.mark();
        self.unifier.fresh(arguments.iter().map(|term| term.variables()).max().unwrap_or(0));
        self.untabled.call.clear();
        self.untabled.call.extend_from_slice(arguments);
        self.untabled.room = most;
        std::mem::swap(&mut self.untabled.found, found);
        let result = self.run_clauses(world, callee, arguments, |_| None);
        std::mem::swap(&mut self.untabled.found, found);
        self.unifier.undo(start);
        result.map_err(|fault| fault.at(predicate.span))
    }

    /// The distinct answers of a predicate, as tuples of all its arguments, in the order found. Variables
    /// in `arguments` must be numbered from 0 as they first occur. A `min` or `max` argument must be free.
    pub(crate) fn solve(
        &mut self,
        world: &dyn World,
        predicate: usize,
        arguments: &[Term<'a>],
    ) -> Result<Vec<Term<'a>>> {
        let subgoal = self.unifier.heap.tuple(arguments);
        let table = self.complete(world, predicate, subgoal);
        let table = table.map_err(|fault| fault.at(self.program.predicates[predicate].span))?;
        Ok(self.tables[table].answers.clone())
    }

    /// The distinct answers to a goal of a clause whose variables start at `base`.
    pub(crate) fn answers(
        &mut self,
        world: &dyn World,
        predicate: usize,
        arguments: &[Pattern],
        base: u32,
    ) -> Result<Vec<Term<'a>>> {
        let subgoal = self.subgoal(predicate, arguments, base)?;
        self.solve(world, predicate, subgoal.arguments())
    }

    /// The key of a call's table. A `min` or `max` argument is left free, even if it is given.
    fn subgoal(&mut self, callee: usize, arguments: &[Pattern], base: u32) -> Result<Term<'a>> {
        let mut call = self.unifier.build_tuple(arguments, base);
        if let Some((position, _)) = self.program.predicates[callee].best {
            let free = Term::Variable(self.unifier.fresh(1));
            call = self.with_argument(call, position, free);
        }
        Ok(self.unifier.canonical(call)?)
    }

    fn with_argument(&mut self, tuple: Term<'a>, position: usize, value: Term<'a>) -> Term<'a> {
        let mut items = tuple.arguments().to_vec();
        items[position] = value;
        self.unifier.heap.tuple(&items)
    }

    /// Finds all answers to a subgoal that is called from outside its stratum.
    fn complete(&mut self, world: &dyn World, callee: usize, subgoal: Term<'a>) -> Result<TableId> {
        let scope = self.program.predicates[callee].scope;
        let (table, is_new) = self.tables.open(callee, scope, subgoal);
        if is_new {
            let outer = std::mem::take(&mut self.agenda);
            self.generate(world, table)?;
            while let Some(task) = self.agenda.pop_front() {
                match task {
                    SolverTask::Generate(table) => self.generate(world, table)?,
                    SolverTask::Resume(consumer, position) => {
                        self.resume(world, consumer, position)?
                    }
                }
            }
            self.agenda = outer;
        }
        Ok(table)
    }

    /// Resolves the subgoal of a new table against each clause of its predicate.
    fn generate(&mut self, world: &dyn World, table: TableId) -> Result<()> {
        self.unifier.spend(STORAGE_COST)?;
        let start = self.unifier.mark();
        let call = self.unifier.rename_apart(self.tables[table].subgoal)?.arguments();
        let producer = |clause| Some(Producer { table, clause });
        self.run_clauses(world, self.tables[table].predicate, call, producer)?;
        self.unifier.undo(start);
        Ok(())
    }

    /// Runs each clause of `callee` that matches `call`, until one is [`Done`]. The caller must undo.
    fn run_clauses(
        &mut self,
        world: &dyn World,
        callee: usize,
        call: &[Term<'a>],
        producer: impl Fn(usize) -> Option<Producer>,
    ) -> Result<()> {
        let predicate = &self.program.predicates[callee];
        for index in predicate.index.candidates(call) {
            let (clause, mark) = (&predicate.clauses[index], self.unifier.mark());
            let base = self.unifier.fresh(clause.variables);
            let frame = Frame { world, producer: producer(index), base };
            if self.unifier.unify_all(&clause.head, base, call)? && self.run(clause.body, frame)? {
                break;
            }
            self.unifier.undo(mark);
        }
        Ok(())
    }

    /// Restores the bindings of a suspended clause, and continues it with one answer.
    fn resume(
        &mut self,
        world: &dyn World,
        consumer: SuspendedCall<'a>,
        position: usize,
    ) -> Result<()> {
        let mark = self.unifier.mark();
        let values = self.unifier.rename_apart(consumer.bindings)?.arguments();
        let base = self.unifier.fresh(values.len() as u32);
        for (variable, &value) in (base..).zip(values) {
            self.unifier.unify(Term::Variable(variable), value)?;
        }
        let frame = Frame { world, producer: Some(consumer.producer), base };
        self.consume(consumer.at, self.tables[consumer.callee].answers[position], frame)?;
        self.unifier.undo(mark);
        Ok(())
    }

    /// Unifies the call at instruction `at` with an answer, and runs the rest of the clause.
    fn consume(&mut self, at: usize, answer: Term<'a>, frame: Frame) -> Done {
        let instruction = &self.program.instructions[at];
        let Goal::Call(_, arguments) = &instruction.goal else { unreachable!("not a call") };
        let mark = self.unifier.mark();
        let answer = self.unifier.rename_apart(answer)?.arguments();
        let done = self.unifier.unify_all(arguments, frame.base, answer)?
            && self.run(instruction.next, frame)?;
        self.unifier.undo(mark);
        Ok(done)
    }

    /// Follows every path from the instruction `at`, and leaves the bindings as they were.
    pub(super) fn run(&mut self, mut at: usize, frame: Frame) -> Done {
        self.open_goals += 1;
        if self.open_goals > MAX_OPEN_GOALS {
            return Err(Limit::Goals(MAX_OPEN_GOALS).into());
        }
        let mark = self.unifier.mark();
        let done = loop {
            let instruction = &self.program.instructions[at];
            match self.execute(at, frame).map_err(|fault| fault.at(instruction.span))? {
                Some(done) => break done,
                None => at = instruction.next,
            }
        };
        self.unifier.undo(mark);
        self.open_goals -= 1;
        Ok(done)
    }

    /// Returns `None` if the goal has succeeded deterministically, so that `run` moves on without
    /// recursion. Otherwise all paths have been followed, and the value is as for [`Done`].
    fn execute(&mut self, at: usize, frame: Frame) -> Result<Option<bool>> {
        self.unifier.spend(1)?;
        let (instruction, base) = (&self.program.instructions[at], frame.base);
        let holds = match &instruction.goal {
            Goal::Unify(left, right) | Goal::Identical(left, right) => {
                let (mark, right) = (self.unifier.mark(), self.unifier.build(right, base));
                let may_bind = matches!(instruction.goal, Goal::Unify(..));
                self.unify(left, base, right)? && (may_bind || !self.unifier.has_bound_since(mark))
            }
            Goal::Is(result, value) => {
                let value = self.evaluate(value, base)?;
                self.unify(result, base, Term::Integer(value))?
            }
            Goal::Compare(relation, left, right) => {
                relation.holds(self.evaluate(left, base)?, self.evaluate(right, base)?)
            }
            Goal::Not(body) => !self.run(*body, frame)?,
            Goal::Aggregate(aggregate) => match self.aggregate(frame.world, aggregate, base)? {
                Some(value) => self.unify(&aggregate.result, base, value)?,
                None => false,
            },
            Goal::Either(branches) => {
                for &branch in branches {
                    if self.run(branch, frame)? {
                        return Ok(Some(true));
                    }
                }
                false
            }
            Goal::Call(callee, args) => return self.call(at, *callee, args, frame).map(Some),
            Goal::Builtin(_, arguments) | Goal::Library(_, arguments) => {
                return self.call_builtin(at, arguments, frame).map(Some);
            }
            Goal::Answer => return self.add_answer(frame).map(Some),
            Goal::Found => return Ok(Some(true)),
            Goal::Collect(aggregate) => return self.collect(*aggregate, base).map(Some),
        };
        Ok((!holds).then_some(false))
    }

    fn unify(&mut self, pattern: &Pattern, base: u32, value: Term<'a>) -> Result<bool, Limit> {
        self.unifier.unify_all(std::slice::from_ref(pattern), base, &[value])
    }

    /// Calls a user's predicate, and suspends the clause if both are in the same stratum.
    fn call(&mut self, at: usize, callee: usize, arguments: &[Pattern], frame: Frame) -> Done {
        if let Some(done) = self.call_facts(at, callee, arguments, frame)? {
            return Ok(done);
        }
        let subgoal = self.subgoal(callee, arguments, frame.base)?;
        let predicates = &self.program.predicates;
        if let Some(producer) = frame.producer
            && let caller = &predicates[self.tables[producer.table].predicate]
            && caller.stratum == predicates[callee].stratum
        {
            let variables = frame.base..frame.base + caller.clauses[producer.clause].variables;
            let variables = self.unifier.heap.tuple(&Vec::from_iter(variables.map(Term::Variable)));
            let bindings = self.unifier.canonical(variables)?;
            let (table, is_new) = self.tables.open(callee, predicates[callee].scope, subgoal);
            let consumer = SuspendedCall { producer, at, callee: table, bindings };
            self.tables.suspend(consumer);
            let known = self.tables[table].answers.len();
            self.unifier.spend(STORAGE_COST * (known + 1))?;
            self.agenda.extend(is_new.then_some(SolverTask::Generate(table)));
            self.agenda.extend((0..known).map(|position| SolverTask::Resume(consumer, position)));
            return Ok(false);
        }
        let table = self.complete(frame.world, callee, subgoal)?;
        for position in 0..self.tables[table].answers.len() {
            if self.consume(at, self.tables[table].answers[position], frame)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Continues the clause with each fact that matches a call, if the index leaves so few that a table
    /// would cost more than it saves. Otherwise it returns `None`.
    fn call_facts(
        &mut self,
        at: usize,
        callee: usize,
        arguments: &[Pattern],
        frame: Frame,
    ) -> Result<Option<bool>> {
        let (program, mut buffer) = (self.program, [NIL; MAX_UNTABLED_ARITY]);
        let predicate = &program.predicates[callee];
        let is_plain = predicate.is_ground && predicate.best.is_none();
        let Some(call) = buffer.get_mut(..arguments.len()).filter(|_| is_plain) else {
            return Ok(None);
        };
        for (term, argument) in call.iter_mut().zip(arguments) {
            *term = self.unifier.build(argument, frame.base);
        }
        let facts = predicate.index.candidates(call);
        if facts.len() > MAX_UNTABLED_FACTS {
            return Ok(None);
        }
        for fact in facts {
            let mark = self.unifier.mark();
            let done = self.unifier.unify_all(&predicate.clauses[fact].head, 0, call)?
                && self.run(program.instructions[at].next, frame)?;
            self.unifier.undo(mark);
            if done {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    /// Continues the clause with each answer that the world or the library gives for a goal.
    fn call_builtin(&mut self, at: usize, arguments: &[Pattern], frame: Frame) -> Done {
        let (instruction, start) = (&self.program.instructions[at], self.rows.len());
        let mut buffer = [NIL; MAX_ARITY];
        for (term, argument) in buffer.iter_mut().zip(arguments) {
            let built = self.unifier.build(argument, frame.base);
            *term = self.unifier.resolve(built)?;
        }
        let terms = &buffer[..arguments.len()];
        match instruction.goal {
            Goal::Builtin(builtin, _) => {
                let (heap, rows) = (&mut self.unifier.heap, &mut self.rows);
                frame.world.call(builtin, BuiltinCall { arguments: terms, heap, rows })?;
            }
            Goal::Library(library, _) => library.call(terms, &mut self.unifier, &mut self.rows)?,
            _ => {}
        }
        let mut done = false;
        for row in (start..self.rows.len()).step_by(arguments.len()) {
            let mark = self.unifier.mark();
            done = self.unifier.unify_all(arguments, frame.base, &self.rows[row..])?
                && self.run(instruction.next, frame)?;
            self.unifier.undo(mark);
            if done {
                break;
            }
        }
        self.rows.truncate(start);
        Ok(done)
    }

    /// Adds the head of a clause that has succeeded to its table, and schedules the consumers.
    fn add_answer(&mut self, frame: Frame) -> Done {
        let Some(Producer { table, clause }) = frame.producer else {
            let UntabledCall { call, found, room } = &mut self.untabled;
            for &argument in &*call {
                found.push(self.unifier.resolve(argument)?);
            }
            found.push(NIL);
            *room -= 1;
            return Ok(*room == 0);
        };
        let predicate = &self.program.predicates[self.tables[table].predicate];
        let head = self.unifier.build_tuple(&predicate.clauses[clause].head, frame.base);
        let answer = self.unifier.canonical(head)?;
        let changed = match predicate.best {
            None => self.tables.insert(table, answer, answer, |_| false),
            Some((position, choice)) => {
                let new = self.number(answer.arguments()[position])?;
                let key = self.with_argument(answer, position, NIL);
                self.tables.insert(table, key, answer, |old| {
                    let old = old.arguments()[position].number();
                    old.and_then(|old| choice.apply(old, new)) != old
                })
            }
        };
        if let Some(position) = changed {
            let consumers = &self.tables[table].consumers;
            self.unifier.spend(STORAGE_COST * (consumers.len() + 1))?;
            self.agenda
                .extend(consumers.iter().map(|&consumer| SolverTask::Resume(consumer, position)));
        }
        // Early completion: a ground subgoal can have no second answer.
        Ok(self.tables[table].subgoal.variables() == 0)
    }
}
