//! Actions, and their names as a grammar writes them.

use std::fmt;

use compact_str::CompactString;

use crate::corpus::Label;
use crate::hash;
use crate::logic::{Heap, NIL, ROOT, Term};
use crate::syntax::{Ast, quote};

/// A rule with the label of its arc, or with `NO_LABEL` if it builds none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Action {
    pub(crate) rule: u8,
    /// In the general engine, a rule can apply to a configuration in several ways, which are its
    /// instances. This is the number of one, in the order in which the solver finds them.
    pub(crate) instance: u16,
    pub(crate) label: Label,
}

impl Action {
    /// The action of a rule's first instance, which is its only one in the tabulating engine.
    #[inline(always)]
    pub(crate) const fn new(rule: u8, label: Label) -> Self {
        Self { rule, instance: 0, label }
    }

    /// Whether the two differ at most in their labels.
    #[inline(always)]
    pub(crate) fn has_move_of(self, other: Self) -> bool {
        (self.rule, self.instance) == (other.rule, other.instance)
    }
}

/// The value of a variable in a rule's name, other than the label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    Integer(i64),
    Root,
    Atom(CompactString),
}

impl Parameter {
    /// `None` unless `term` is an integer or an atom.
    pub(crate) fn of(term: Term, heap: &Heap) -> Option<Self> {
        match term {
            Term::Integer(value) => Some(Self::Integer(value)),
            _ if term == ROOT => Some(Self::Root),
            _ => heap.text(term).map(Self::Atom),
        }
    }

    pub(crate) fn term<'a>(&self, heap: &mut Heap<'a>) -> Term<'a> {
        match self {
            Self::Integer(value) => Term::Integer(*value),
            Self::Root => ROOT,
            Self::Atom(name) => heap.constant(name),
        }
    }

    /// Its value in a template: a number, or the hash of a name.
    pub(crate) fn value(&self) -> u32 {
        match self {
            Self::Integer(value) => (*value).clamp((-i32::MAX).into(), i32::MAX.into()) as u32,
            Self::Root => 0,
            Self::Atom(name) => hash::symbol(name),
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(out),
            Self::Root => out.write_str("root"),
            Self::Atom(name) => out.write_str(name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NamePart {
    Constant(String),
    Label,
    /// The tag that the rule chooses. Only `forbid` clauses can read it.
    Tag,
    /// An index among the rule's parameters.
    Parameter(usize),
}

/// The name of a rule, such as `left(K, L)`.
#[derive(Clone, Debug)]
pub(crate) struct RuleName {
    pub(crate) functor: String,
    pub(crate) arguments: Vec<NamePart>,
    /// The rank of the candidate that it chooses as a tag. One other than the first is shown, as in `shift#2`.
    pub(crate) rank: u8,
}

impl RuleName {
    pub(crate) fn term<'a>(
        &self,
        label: Term<'a>,
        parameters: &[Parameter],
        heap: &mut Heap<'a>,
    ) -> Term<'a> {
        let part = |part: &NamePart| match part {
            NamePart::Constant(text) => heap.constant(text),
            NamePart::Label => label,
            NamePart::Tag => NIL,
            NamePart::Parameter(index) => parameters.get(*index).map_or(NIL, |it| it.term(heap)),
        };
        let arguments: Vec<_> = self.arguments.iter().map(part).collect();
        heap.structure(&self.functor, &arguments)
    }

    /// The name as written, with `label` and `parameters` filled in or else left out.
    pub(crate) fn show(&self, label: Option<&str>, parameters: &[Parameter]) -> String {
        let arguments = self.arguments.iter().filter_map(|part| match part {
            NamePart::Constant(text) => Some(quote(text)),
            NamePart::Label => label.map(quote),
            NamePart::Tag => None,
            NamePart::Parameter(index) => parameters.get(*index).map(|it| quote(&it.to_string())),
        });
        let rank = if self.rank > 0 { format!("#{}", self.rank + 1) } else { String::new() };
        match (quote(&self.functor) + &rank, arguments.collect::<Vec<_>>()) {
            (functor, arguments) if arguments.is_empty() => functor,
            (functor, arguments) => format!("{functor}({})", arguments.join(",")),
        }
    }

    /// Whether `node` could stand for an action of this rule.
    pub(crate) fn fits(&self, node: &Ast) -> bool {
        let agree = |(part, written): (&NamePart, &Ast)| match (part, written.constant()) {
            (NamePart::Constant(one), Some(other)) => *one == other,
            _ => true,
        };
        node.as_compound().is_none_or(|(functor, arguments)| {
            (functor, arguments.len()) == (self.functor.as_str(), self.arguments.len())
                && self.arguments.iter().zip(arguments).all(agree)
        })
    }
}
