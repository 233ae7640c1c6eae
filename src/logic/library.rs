//! Standard predicates on lists and integers. A program's own definition overrides them.

use super::fault::{Fault, Result};
use super::term::{NIL, Term};
use super::unify::Unifier;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Library {
    Append,
    Between,
    Last,
    Length,
    Member,
    NextTo,
    /// `nth0/3` and `nth1/3`, with the index of the first item.
    Nth(i64),
    Reverse,
    Select,
    Sort,
}

impl Library {
    pub(super) const ALL: [((&str, usize), Self); 11] = [
        (("append", 3), Self::Append),
        (("between", 3), Self::Between),
        (("last", 2), Self::Last),
        (("length", 2), Self::Length),
        (("member", 2), Self::Member),
        (("nextto", 3), Self::NextTo),
        (("nth0", 3), Self::Nth(0)),
        (("nth1", 3), Self::Nth(1)),
        (("reverse", 2), Self::Reverse),
        (("select", 3), Self::Select),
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
            (Self::Last, &[list, _]) => {
                rows.extend(items(list, unifier)?.last().into_iter().flat_map(|&it| [list, it]));
            }
            (Self::NextTo, &[first, _, list]) => {
                let items = items(list, unifier)?;
                let pairs = items.windows(2).filter(|pair| may_unify(first, pair[0]));
                rows.extend(pairs.flat_map(|pair| [pair[0], pair[1], list]));
            }
            (Self::Nth(first), &[index, list, _]) => {
                let numbered = (first..).map(Term::Integer).zip(items(list, unifier)?);
                let numbered = numbered.filter(|&(at, _)| may_unify(index, at));
                rows.extend(numbered.flat_map(|(at, item)| [at, list, item]));
            }
            (Self::Reverse, &[list, reversed]) => match items(list, unifier) {
                Ok(items) => rows.extend([list, unifier.heap.list(items.into_iter().rev(), NIL)]),
                Err(_) => {
                    let items = items(reversed, unifier)?;
                    rows.extend([unifier.heap.list(items.into_iter().rev(), NIL), reversed]);
                }
            },
            (Self::Select, &[item, list, rest]) => select([item, list, rest], unifier, rows)?,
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

/// `select/3`. It takes `item` out of `list` or, if only `rest` is known, puts it into that.
fn select<'a>(
    [item, list, rest]: [Term<'a>; 3],
    unifier: &mut Unifier<'a>,
    rows: &mut Vec<Term<'a>>,
) -> Result<()> {
    let (items, mut tail, inserts) = match items(list, unifier) {
        Ok(items) => (items, list, false),
        Err(_) => (items(rest, unifier)?, rest, true),
    };
    for length in 0..items.len() + usize::from(inserts) {
        let (front, next) = (items[..length].iter().copied(), tail.split().map_or(NIL, |it| it.1));
        if inserts {
            unifier.spend(length)?;
            rows.extend([item, unifier.heap.list(front.chain([item]), tail), rest]);
        } else if may_unify(item, items[length]) {
            unifier.spend(length)?;
            rows.extend([items[length], list, unifier.heap.list(front, next)]);
        }
        tail = next;
    }
    Ok(())
}

/// False only for two different constants.
fn may_unify<'a>(one: Term<'a>, other: Term<'a>) -> bool {
    let is_constant = |term| matches!(term, Term::Integer(_) | Term::Atom(_));
    one == other || !is_constant(one) || !is_constant(other)
}

fn items<'a>(mut list: Term<'a>, unifier: &mut Unifier<'a>) -> Result<Vec<Term<'a>>> {
    let mut items = Vec::with_capacity(if list.split().is_some() { 32 } else { 0 });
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
