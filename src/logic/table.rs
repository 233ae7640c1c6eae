//! Tables: the answers to each distinct call, and the clauses that wait for more of them.

use hashbrown::HashMap;

use super::term::Term;

/// A clause suspended at a recursive call.
#[derive(Clone, Copy)]
pub(super) struct Consumer<'a> {
    /// The table that the clause gives answers to, and which clause of its predicate it is.
    pub(super) table: usize,
    pub(super) clause: usize,
    /// The step of the call.
    pub(super) step: usize,
    /// The values of the clause's variables.
    pub(super) variables: Term<'a>,
}

pub(super) struct Table<'a> {
    pub(super) predicate: usize,
    pub(super) call: Term<'a>,
    pub(super) answers: Vec<Term<'a>>,
    pub(super) consumers: Vec<Consumer<'a>>,
}

/// Tables that are dropped together.
#[derive(Default)]
pub(super) struct Tables<'a> {
    pub(super) all: Vec<Table<'a>>,
    by_call: HashMap<(usize, Term<'a>), usize>,
    /// Where in its table each answer stands.
    by_answer: HashMap<(usize, Term<'a>), usize>,
}

impl<'a> Tables<'a> {
    /// The table of a call, and whether it is new.
    pub(super) fn open(&mut self, predicate: usize, call: Term<'a>) -> (usize, bool) {
        let next = self.all.len();
        let table = *self.by_call.entry((predicate, call)).or_insert(next);
        if table == next {
            self.all.push(Table { predicate, call, answers: Vec::new(), consumers: Vec::new() });
        }
        (table, table == next)
    }

    /// Adds `answer`, unless the table has one with the same `key` that it `improves` not on.
    /// Returns its place if the table changed.
    pub(super) fn insert(
        &mut self,
        table: usize,
        key: Term<'a>,
        answer: Term<'a>,
        improves: impl FnOnce(Term<'a>) -> bool,
    ) -> Option<usize> {
        let answers = &mut self.all[table].answers;
        let place = *self.by_answer.entry((table, key)).or_insert(answers.len());
        match answers.get_mut(place) {
            None => answers.push(answer),
            Some(old) if improves(*old) => *old = answer,
            Some(_) => return None,
        }
        Some(place)
    }

    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.by_call.clear();
        self.by_answer.clear();
    }
}
