//! Terms, as they stand in clauses ([`Pattern`]) and as the solver builds them ([`Term`]).

use std::hash::{Hash, Hasher};

use compact_str::CompactString;
use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(super) u32);

pub(super) const CONS: Symbol = Symbol(1);
pub(super) const TUPLE: Symbol = Symbol(2);
/// The empty list.
pub(crate) const NIL: Term = Term::Atom(Symbol(0));
/// The one atom with a value in arithmetic: 0.
pub(crate) const ROOT: Term = Term::Atom(Symbol(3));

#[derive(Clone, Debug, Default)]
pub(super) struct Symbols {
    pub(super) names: Vec<CompactString>,
    pub(super) ids: HashMap<CompactString, u32>,
}

impl Symbols {
    /// The symbols that every program has. No source text can name the first three.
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

/// A term of a clause. Variables are numbered within the clause.
#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Variable(u32),
    Integer(i64),
    Atom(Symbol),
    Compound(Symbol, Vec<Pattern>),
    List(Vec<Pattern>, Option<Box<Pattern>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term<'a> {
    Variable(u32),
    Integer(i64),
    Atom(Symbol),
    Compound(&'a Compound<'a>),
    /// A symbolic value that only the running parser will know. Only the rule compiler makes such
    /// terms. Unifying one succeeds, and records an assumption for that compiler.
    Unknown(u32),
}

#[derive(Debug)]
pub(crate) struct Compound<'a> {
    pub(super) functor: Symbol,
    pub(super) arguments: &'a [Term<'a>],
    /// One more than the highest variable in the term; 0 if there is none.
    pub(super) variables: u32,
    /// The depth of nesting, to which the length of a list adds nothing.
    pub(super) depth: u16,
    pub(super) known: bool,
}

/// Compounds are hash-consed, so equal terms have the same address.
impl PartialEq for Compound<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Compound<'_> {}

/// A term is hashed as one tagged machine word, since hashing is most of the solver's work.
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

    pub(crate) fn number(self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(value),
            _ => (self == ROOT).then_some(0),
        }
    }
}
