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
    pub(crate) fn candidates(&self, call: &[Term]) -> impl Iterator<Item = usize> + use<> {
        // A head holds `[]` as a `Pattern::List`, which is not indexed.
        let is_key = |term: Term| matches!(term, Term::Integer(_) | Term::Atom(_)) && term != NIL;
        let keys = self.arguments.iter().zip(call).filter(|(_, term)| is_key(**term));
        let lists = keys.map(|(index, term)| {
            [index.constants.get(term).map_or(&[][..], Vec::as_slice), &index.variables]
        });
        let (unindexed, mut indexed) = match lists.min_by_key(|[a, b]| a.len() + b.len()) {
            Some(lists) => (0..0, lists.concat()),
            None => (0..self.clauses, Vec::new()),
        };
        indexed.sort();
        unindexed.chain(indexed)
    }
}
