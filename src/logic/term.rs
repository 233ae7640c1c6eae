//! Terms. Each compound term exists once in its arena, so comparing and hashing one takes constant
//! time, and building it again takes no memory.

use std::fmt::Write;
use std::hash::{BuildHasher, Hash, Hasher};

use compact_str::CompactString;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::syntax::{integer, quote};

/// The most bytes of a term that are shown. Shared parts can make its text exponentially long.
const MAX_SHOWN: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

const CONS: Symbol = Symbol(1);
const TUPLE: Symbol = Symbol(2);
/// The empty list.
pub(crate) const NIL: Term = Term::Atom(Symbol(0));
/// The one atom with a value in arithmetic: 0.
pub(crate) const ROOT: Term = Term::Atom(Symbol(3));

#[derive(Clone, Debug, Default)]
pub(super) struct Symbols {
    names: Vec<CompactString>,
    ids: HashMap<CompactString, u32>,
}

impl Symbols {
    /// The symbols that every program has. No text spells the first three.
    pub(super) fn reserved() -> Self {
        let names = ["[]", "[|]", ""].map(CompactString::from).to_vec();
        let mut symbols = Self { names, ids: HashMap::new() };
        symbols.intern("root");
        symbols
    }

    pub(super) fn intern(&mut self, name: &str) -> Symbol {
        Symbol(*self.ids.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as u32 - 1
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term<'a> {
    Variable(u32),
    Integer(i64),
    Atom(Symbol),
    Compound(&'a Compound<'a>),
    /// A value that only the running parser will know. Unifying it leaves an assumption for the
    /// rule compiler, which is the only one to make such terms.
    Unknown(u32),
}

#[derive(Debug)]
pub(crate) struct Compound<'a> {
    pub(super) functor: Symbol,
    pub(super) arguments: &'a [Term<'a>],
    /// One more than the highest variable inside; 0 if there is none.
    variables: u32,
    /// The tail of a list counts as no deeper than the list.
    pub(super) depth: u16,
    known: bool,
}

impl PartialEq for Compound<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Compound<'_> {}

/// One word for each term, since hashing is most of the solver's work.
impl Hash for Term<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match *self {
            Self::Compound(compound) => std::ptr::from_ref(compound).addr() as u64,
            Self::Integer(value) => (value as u64) << 2 | 1,
            Self::Atom(Symbol(index)) => u64::from(index) << 2 | 2,
            Self::Variable(index) | Self::Unknown(index) => u64::from(index) << 2 | 3,
        });
    }
}

impl<'a> Term<'a> {
    pub(crate) fn arguments(self) -> &'a [Term<'a>] {
        match self {
            Self::Compound(compound) => compound.arguments,
            _ => &[],
        }
    }

    /// The first item and the rest of a list that is not empty.
    pub(crate) fn split(self) -> Option<(Self, Self)> {
        match self {
            Self::Compound(&Compound { functor: CONS, arguments: &[first, rest], .. }) => {
                Some((first, rest))
            }
            _ => None,
        }
    }

    pub(crate) fn is_variable(self) -> bool {
        matches!(self, Self::Variable(_))
    }

    /// One more than the highest variable in the term; 0 if it is ground.
    pub(crate) fn variables(self) -> u32 {
        match self {
            Self::Variable(index) => index + 1,
            Self::Compound(compound) => compound.variables,
            _ => 0,
        }
    }

    /// Whether the term is free of [`Term::Unknown`].
    pub(crate) fn is_known(self) -> bool {
        match self {
            Self::Unknown(_) => false,
            Self::Compound(compound) => compound.known,
            _ => true,
        }
    }

    /// The term's value in arithmetic.
    pub(crate) fn number(self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(value),
            _ => (self == ROOT).then_some(0),
        }
    }
}

/// The memory of a solver's terms, freed all at once.
#[derive(Default)]
pub(crate) struct Arena<'a> {
    compounds: typed_arena::Arena<Compound<'a>>,
    arguments: typed_arena::Arena<Term<'a>>,
}

/// Makes terms and shows them.
pub(crate) struct Heap<'a> {
    arena: &'a Arena<'a>,
    compounds: HashTable<&'a Compound<'a>>,
    hasher: DefaultHashBuilder,
    /// The program's symbols, and those met since, which are numbered after them.
    written: &'a Symbols,
    met: Symbols,
    /// Roughly the memory in use, in terms.
    pub(super) cells: usize,
}

impl<'a> Heap<'a> {
    pub(super) fn new(arena: &'a Arena<'a>, written: &'a Symbols) -> Self {
        let (compounds, hasher, met) = Default::default();
        Self { arena, compounds, hasher, written, met, cells: 0 }
    }

    fn symbol(&mut self, name: &str) -> Symbol {
        let known = self.written.ids.get(name).copied();
        Symbol(known.unwrap_or_else(|| self.written.names.len() as u32 + self.met.intern(name).0))
    }

    fn name(&self, Symbol(index): Symbol) -> &str {
        let (index, written) = (index as usize, &self.written.names);
        written.get(index).unwrap_or_else(|| &self.met.names[index - written.len()])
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
        let depths = arguments.iter().enumerate().map(|(index, argument)| match argument {
            Term::Compound(rest) if functor == CONS && index == 1 && rest.functor == CONS => {
                rest.depth
            }
            Term::Compound(inner) => inner.depth.saturating_add(1),
            _ => 1,
        });
        let compound = self.arena.compounds.alloc(Compound {
            functor,
            arguments: self.arena.arguments.alloc_extend(arguments.iter().copied()),
            variables: arguments.iter().map(|argument| argument.variables()).max().unwrap_or(0),
            depth: depths.max().unwrap_or(1),
            known: arguments.iter().all(|argument| argument.is_known()),
        });
        self.cells += arguments.len() + 3;
        let rehash = |other: &&Compound| self.hasher.hash_one((other.functor, other.arguments));
        self.compounds.insert_unique(hash, compound, rehash);
        Term::Compound(compound)
    }

    /// The term as it would be written.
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
