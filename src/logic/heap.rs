//! Builds and prints terms. Compound terms are hash-consed: each exists once, so comparing or
//! hashing one takes constant time, and building it again takes no memory.

use std::fmt::Write;
use std::hash::BuildHasher;

use compact_str::CompactString;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::term::{CONS, Compound, NIL, Symbol, Symbols, TUPLE, Term};
use crate::syntax::{integer, quote};

/// The most bytes of a term that are shown. Shared parts can make its text exponentially long.
const MAX_SHOWN: usize = 1 << 16;

/// The memory of a solver's terms, freed all at once.
pub(crate) type Arena = bumpalo_herd::Herd;

pub(crate) struct Heap<'a> {
    memory: bumpalo_herd::Member<'a>,
    compounds: HashTable<&'a Compound<'a>>,
    hasher: DefaultHashBuilder,
    /// The program's symbols. The `added` ones, such as word forms, are numbered after them.
    symbols: &'a Symbols,
    added: Symbols,
    /// Roughly the memory in use, in units of one `Term`. A compound's header counts as three.
    pub(super) cells: usize,
}

impl<'a> Heap<'a> {
    pub(super) fn new(arena: &'a Arena, symbols: &'a Symbols) -> Self {
        let (compounds, hasher, added) = Default::default();
        Self { memory: arena.get(), compounds, hasher, symbols, added, cells: 0 }
    }

    fn symbol(&mut self, name: &str) -> Symbol {
        let known = self.symbols.ids.get(name).copied();
        Symbol(known.unwrap_or_else(|| self.symbols.names.len() as u32 + self.added.intern(name).0))
    }

    /// Roughly the memory in use, in units of one `Term`, with the names that were added.
    pub(super) fn size(&self) -> usize {
        self.cells + 4 * self.added.names.len()
    }

    fn name(&self, Symbol(index): Symbol) -> &str {
        let (index, names) = (index as usize, &self.symbols.names);
        names.get(index).unwrap_or_else(|| &self.added.names[index - names.len()])
    }

    /// The atom or integer that is spelled `text`.
    pub(crate) fn constant(&mut self, text: &str) -> Term<'a> {
        integer(text).map_or_else(|| Term::Atom(self.symbol(text)), Term::Integer)
    }

    /// The spelling of an atom or integer.
    pub(crate) fn text(&self, term: Term) -> Option<CompactString> {
        match term {
            Term::Atom(symbol) if term != NIL => Some(self.name(symbol).into()),
            Term::Integer(value) => Some(compact_str::format_compact!("{value}")),
            _ => None,
        }
    }

    /// `name(arguments)`, or the atom `name` if there are no arguments.
    pub(crate) fn structure(&mut self, name: &str, arguments: &[Term<'a>]) -> Term<'a> {
        let functor = self.symbol(name);
        if arguments.is_empty() { Term::Atom(functor) } else { self.compound(functor, arguments) }
    }

    pub(crate) fn tuple(&mut self, items: &[Term<'a>]) -> Term<'a> {
        self.compound(TUPLE, items)
    }

    /// The list of `items`, followed by `tail`.
    pub(crate) fn list(
        &mut self,
        items: impl DoubleEndedIterator<Item = Term<'a>>,
        tail: Term<'a>,
    ) -> Term<'a> {
        items.rfold(tail, |rest, item| self.compound(CONS, &[item, rest]))
    }

    pub(super) fn compound(&mut self, functor: Symbol, arguments: &[Term<'a>]) -> Term<'a> {
        let hash = self.hasher.hash_one((functor, arguments));
        let same = |other: &&Compound<'a>| other.functor == functor && other.arguments == arguments;
        if let Some(compound) = self.compounds.find(hash, same) {
            return Term::Compound(compound);
        }
        // The tail of a list adds no level of nesting.
        let depths = arguments.iter().enumerate().map(|(index, argument)| match argument {
            Term::Compound(rest) if functor == CONS && index == 1 && rest.functor == CONS => {
                rest.depth
            }
            Term::Compound(inner) => inner.depth.saturating_add(1),
            _ => 1,
        });
        let compound = &*self.memory.alloc(Compound {
            functor,
            arguments: self.memory.alloc_slice_copy(arguments),
            variables: arguments.iter().map(|argument| argument.variables()).max().unwrap_or(0),
            depth: depths.max().unwrap_or(1),
            known: arguments.iter().all(|argument| argument.is_known()),
        });
        self.cells += arguments.len() + 3;
        let rehash = |other: &&Compound| self.hasher.hash_one((other.functor, other.arguments));
        self.compounds.insert_unique(hash, compound, rehash);
        Term::Compound(compound)
    }

    pub(crate) fn show(&self, term: Term) -> String {
        let mut text = String::new();
        if self.write(term, &mut text).is_err() {
            text.push('…');
        }
        text
    }

    fn write(&self, term: Term, out: &mut String) -> std::fmt::Result {
        match term {
            _ if out.len() > MAX_SHOWN => Err(std::fmt::Error),
            _ if term == NIL => out.write_str("[]"),
            Term::Variable(_) | Term::Unknown(_) => out.write_char('_'),
            Term::Integer(value) => write!(out, "{value}"),
            Term::Atom(symbol) => out.write_str(&quote(self.name(symbol))),
            Term::Compound(Compound { functor: CONS, .. }) => {
                let mut rest = term;
                while let Some((first, others)) = rest.split() {
                    out.push(if rest == term { '[' } else { ',' });
                    self.write(first, out)?;
                    rest = others;
                }
                if rest != NIL {
                    out.push('|');
                    self.write(rest, out)?;
                }
                out.write_char(']')
            }
            Term::Compound(compound) => {
                out.push_str(&quote(self.name(compound.functor)));
                for (index, &argument) in compound.arguments.iter().enumerate() {
                    out.push(if index == 0 { '(' } else { ',' });
                    self.write(argument, out)?;
                }
                out.write_char(')')
            }
        }
    }
}
