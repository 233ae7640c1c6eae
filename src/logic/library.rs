//! Standard predicates on lists and integers. A program's own definition overrides them.

use super::fault::{Fault, Result};
use super::term::{NIL, Term};
use super::unify::Unifier;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Library {
    Append,
    Between,
    Length,
    Member,
    Sort,
}

impl Library {
    pub(super) const ALL: [((&str, usize), Self); 5] = [
        (("append", 3), Self::Append),
        (("between", 3), Self::Between),
        (("length", 2), Self::Length),
        (("member", 2), Self::Member),
        (("sort", 2), Self::Sort),
    ];

    /// Appends candidate answers to `rows`, as [`World::call`](super::World::call) does.
    pub(crate) fn call<'a>(
        self,
        arguments: &[Term<'a>],
        unifier: &mut Unifier<'a>,
        rows: &mut Vec<Term<'a>>,
    ) -> Result<()> {
        match (self, arguments) {
            (Self::Member, &[_, list]) => {
                rows.extend(items(list, unifier)?.into_iter().flat_map(|item| [item, list]));
            }
            (Self::Length, &[list, _]) => {
                rows.extend([list, Term::Integer(items(list, unifier)?.len() as i64)]);
            }
            (Self::Sort, &[list, _]) => {
                let mut items = items(list, unifier)?;
                if items.iter().any(|&item| unifier.heap.text(item).is_none()) {
                    return Err(Fault::mistake("only integers and atoms can be sorted"));
                }
                let key = |item: &Term| (item.number().ok_or(()), unifier.heap.text(*item));
                items.sort_by_cached_key(key);
                items.dedup();
                rows.extend([list, unifier.heap.list(items.into_iter(), NIL)]);
            }
            (Self::Append, &[front, back, whole]) => match items(front, unifier) {
                Ok(items) => rows.extend([front, back, unifier.heap.list(items.into_iter(), back)]),
                Err(_) => {
                    let (items, mut rest) = (items(whole, unifier)?, whole);
                    for length in 0..=items.len() {
                        unifier.spend(length)?;
                        let front = unifier.heap.list(items[..length].iter().copied(), NIL);
                        rows.extend([front, rest, whole]);
                        rest = rest.split().map_or(NIL, |(_, rest)| rest);
                    }
                }
            },
            (Self::Between, &[low, high, value]) => {
                let (Some(first), Some(last)) = (low.number(), high.number()) else {
                    return Err(Fault::mistake("the bounds of `between` must be known integers"));
                };
                let (first, last) = match value {
                    Term::Integer(value) => (value.max(first), value.min(last)),
                    _ => (first, last),
                };
                for value in first..=last {
                    unifier.spend(12)?;
                    rows.extend([low, high, Term::Integer(value)]);
                }
            }
            _ => unreachable!("a library goal has its predicate's arity"),
        }
        Ok(())
    }
}

fn items<'a>(mut list: Term<'a>, unifier: &mut Unifier<'a>) -> Result<Vec<Term<'a>>> {
    let mut items = Vec::new();
    while let Some((first, rest)) = list.split() {
        items.push(first);
        list = rest;
    }
    unifier.spend(4 * items.len())?;
    match list {
        _ if list == NIL => Ok(items),
        Term::Unknown(_) => Err(Fault::mistake("a guard cannot read all of the stack or buffer")),
        _ => Err(Fault::mistake("this goal needs a list of known length")),
    }
}
