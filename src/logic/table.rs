//! The tables of the solver: for each subgoal, its answers and the clauses that wait for more.

use std::ops::Index;

use hashbrown::HashMap;

use super::term::Term;
use super::world::Scope;

#[derive(Clone, Copy)]
pub(super) struct TableId {
    space: u8,
    index: u32,
}

/// A clause, by its index within its predicate, that runs to give answers to a table.
#[derive(Clone, Copy)]
pub(super) struct Producer {
    pub(super) table: TableId,
    pub(super) clause: usize,
}

/// A clause that is suspended at a recursive call, until the `callee` table has answers for it.
#[derive(Clone, Copy)]
pub(super) struct SuspendedCall<'a> {
    pub(super) producer: Producer,
    /// The instruction of the call.
    pub(super) at: usize,
    pub(super) callee: TableId,
    /// The tuple of the values of the clause's variables.
    pub(super) bindings: Term<'a>,
}

pub(super) struct AnswerTable<'a> {
    pub(super) predicate: usize,
    /// The tuple of the call's arguments, in the form that all its variants share.
    pub(super) subgoal: Term<'a>,
    pub(super) answers: Vec<Term<'a>>,
    pub(super) consumers: Vec<SuspendedCall<'a>>,
}

/// Tables that are dropped together.
#[derive(Default)]
struct TableSpace<'a> {
    tables: Vec<AnswerTable<'a>>,
    by_subgoal: HashMap<(usize, Term<'a>), u32>,
    /// The position of each answer, by its table and its key.
    by_answer: HashMap<(u32, Term<'a>), usize>,
}

/// Space 1 holds the tables that depend on the configuration, and space 0 the others.
#[derive(Default)]
pub(super) struct Tables<'a>([TableSpace<'a>; 2]);

impl<'a> Tables<'a> {
    /// The table of a subgoal, and whether it is new.
    pub(super) fn open(&mut self, callee: usize, scope: Scope, call: Term<'a>) -> (TableId, bool) {
        let space = u8::from(scope == Scope::Configuration);
        let TableSpace { tables, by_subgoal, .. } = &mut self.0[usize::from(space)];
        let next = tables.len() as u32;
        let index = *by_subgoal.entry((callee, call)).or_insert(next);
        if index == next {
            let (answers, consumers) = Default::default();
            tables.push(AnswerTable { predicate: callee, subgoal: call, answers, consumers });
        }
        (TableId { space, index }, index == next)
    }

    pub(super) fn suspend(&mut self, consumer: SuspendedCall<'a>) {
        let TableId { space, index } = consumer.callee;
        self.0[usize::from(space)].tables[index as usize].consumers.push(consumer);
    }

    /// Adds `answer`. If an old answer has the same `key`, it is replaced only if `subsumes(old)` holds.
    /// Returns the index of the answer if the table has changed.
    pub(super) fn insert(
        &mut self,
        TableId { space, index }: TableId,
        key: Term<'a>,
        answer: Term<'a>,
        subsumes: impl FnOnce(Term<'a>) -> bool,
    ) -> Option<usize> {
        let TableSpace { tables, by_answer, .. } = &mut self.0[usize::from(space)];
        let answers = &mut tables[index as usize].answers;
        let position = *by_answer.entry((index, key)).or_insert(answers.len());
        match answers.get_mut(position) {
            None => answers.push(answer),
            Some(old) if subsumes(*old) => *old = answer,
            Some(_) => return None,
        }
        Some(position)
    }

    /// Drops the tables that may depend on `scope`.
    pub(super) fn forget(&mut self, scope: Scope) {
        let spaces = &mut self.0[usize::from(scope == Scope::Configuration)..];
        for space in spaces.iter_mut().filter(|space| !space.tables.is_empty()) {
            space.tables.clear();
            space.by_subgoal.clear();
            space.by_answer.clear();
        }
    }
}

impl<'a> Index<TableId> for Tables<'a> {
    type Output = AnswerTable<'a>;

    fn index(&self, TableId { space, index }: TableId) -> &Self::Output {
        &self.0[usize::from(space)].tables[index as usize]
    }
}
