//! An index of a predicate's clauses by the constants in their heads, so that a call tries only
//! the clauses that can match it. Any argument can be the key, not only the first.

use hashbrown::HashMap;

use super::clause::Clause;
use super::term::{NIL, Pattern, Term};

/// Fewer clauses than this are quicker to try one by one.
const MIN_CLAUSES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct ClauseIndex {
    clauses: usize,
    /// One index for each argument, or none if there are fewer than [`MIN_CLAUSES`] clauses.
    arguments: Vec<ArgumentIndex>,
}

/// The indices of clauses, in order, by what their heads have in one argument.
#[derive(Clone, Debug, Default)]
struct ArgumentIndex {
    constants: HashMap<Term<'static>, Vec<usize>>,
    variables: Vec<usize>,
}

impl ClauseIndex {
    pub(super) fn new(clauses: &[Clause]) -> Self {
        let arity = clauses.get(MIN_CLAUSES - 1).map_or(0, |clause| clause.head.len());
        let mut arguments = vec![ArgumentIndex::default(); arity];
        for (number, clause) in clauses.iter().enumerate() {
            for (index, pattern) in arguments.iter_mut().zip(&clause.head) {
                let constants = &mut index.constants;
                let list = match *pattern {
                    Pattern::Integer(value) => constants.entry(Term::Integer(value)).or_default(),
                    Pattern::Atom(symbol) => constants.entry(Term::Atom(symbol)).or_default(),
                    Pattern::Variable(_) => &mut index.variables,
                    Pattern::Compound(..) | Pattern::List(..) => continue,
                };
                list.push(number);
            }
        }
        Self { clauses: clauses.len(), arguments }
    }

    /// The indices, in order, of the clauses that may match `call`, by its most selective constant.
    pub(crate) fn candidates(&self, call: &[Term]) -> Candidates<'_> {
        let lists = self.arguments.iter().zip(call).filter_map(|(index, term)| {
            let key = match *term {
                Term::Integer(value) => Term::Integer(value),
                // A head holds `[]` as a `Pattern::List`, which is not indexed.
                Term::Atom(symbol) if *term != NIL => Term::Atom(symbol),
                _ => return None,
            };
            Some([index.constants.get(&key).map_or(&[][..], Vec::as_slice), &index.variables])
        });
        match lists.min_by_key(|[a, b]| a.len() + b.len()) {
            Some(lists) => Candidates { unindexed: 0..0, lists },
            None => Candidates { unindexed: 0..self.clauses, lists: [&[]; 2] },
        }
    }
}

/// Either all clauses, or two sorted lists of them, which are merged.
pub(crate) struct Candidates<'i> {
    unindexed: std::ops::Range<usize>,
    lists: [&'i [usize]; 2],
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.unindexed.next().or_else(|| {
            let lists = self.lists.iter_mut().filter(|list| !list.is_empty());
            lists.min_by_key(|list| list[0])?.split_off_first().copied()
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.unindexed.len() + self.lists[0].len() + self.lists[1].len();
        (count, Some(count))
    }
}

impl ExactSizeIterator for Candidates<'_> {}
