//! The syntax tree of `.rules` files, its operators, and its printed form.

use std::fmt;

use super::fact_table::FactTable;
use super::rules_token::{integer, quote};
use super::{Diagnostic, Span};

/// The highest operator priority that an argument, and a whole clause, may have without parentheses. As in
/// Prolog, a lower priority binds tighter.
pub(super) const ARGUMENT: u32 = 999;
pub(super) const CLAUSE: u32 = 1200;

/// A term as it is written, with its place in the source.
#[derive(Clone, Debug)]
pub(crate) struct Ast {
    pub(crate) span: Span,
    pub(crate) kind: AstKind,
    /// The height of this term's tree, for the limit on nesting.
    pub(super) height: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum AstKind {
    Variable(String),
    Integer(i64),
    /// An atom is a compound without arguments. `,` and `;` take any number of arguments.
    Compound(String, Vec<Ast>),
    /// The items, and what follows `|`.
    List(Vec<Ast>, Option<Box<Ast>>),
    /// Stands in place of the clauses that are the rows of a table. It is never part of a term.
    Table(Box<FactTable>),
}

/// `clauses` with a fact for each row in place of each table.
pub(crate) fn expand_tables(clauses: &[Ast]) -> Vec<Ast> {
    let mut expanded = Vec::new();
    for clause in clauses {
        let AstKind::Table(table) = &clause.kind else {
            expanded.push(clause.clone());
            continue;
        };
        for row in table.rows() {
            let cells = row.map(|(text, span)| match integer(&text) {
                Some(value) => Ast::new(span, AstKind::Integer(value)),
                None => Ast::compound(span, &text, Vec::new()),
            });
            expanded.push(Ast::compound(clause.span, &table.name, cells.collect()));
        }
    }
    expanded
}

impl Ast {
    pub(crate) fn new(span: Span, kind: AstKind) -> Self {
        let mut node = Self { span, kind, height: 0 };
        node.height = 1 + node.children().map(|child| child.height).max().unwrap_or(0);
        node
    }

    pub(crate) fn compound(span: Span, name: &str, arguments: Vec<Ast>) -> Self {
        Self::new(span, AstKind::Compound(name.to_owned(), arguments))
    }

    /// The name and arguments of an atom or compound term.
    pub(crate) fn as_compound(&self) -> Option<(&str, &[Ast])> {
        match &self.kind {
            AstKind::Compound(name, arguments) => Some((name, arguments)),
            _ => None,
        }
    }

    /// The text of an atom or integer.
    pub(crate) fn constant(&self) -> Option<String> {
        match &self.kind {
            AstKind::Compound(name, arguments) if arguments.is_empty() => Some(name.clone()),
            AstKind::Integer(value) => Some(value.to_string()),
            _ => None,
        }
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.kind, AstKind::Variable(_))
    }

    /// The name of a variable other than `_`.
    pub(crate) fn named_variable(&self) -> Option<&str> {
        match &self.kind {
            AstKind::Variable(name) if name != "_" => Some(name),
            _ => None,
        }
    }

    /// The terms that commas join, or this term alone.
    pub(crate) fn conjuncts(&self) -> &[Ast] {
        match self.as_compound() {
            Some((",", items)) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// This term and all terms inside it, in the order written.
    pub(crate) fn subterms(&self) -> Vec<&Ast> {
        [self].into_iter().chain(self.children().flat_map(Self::subterms)).collect()
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span, message)
    }

    fn children(&self) -> impl Iterator<Item = &Ast> {
        let (items, tail): (&[Ast], _) = match &self.kind {
            AstKind::Compound(_, arguments) => (arguments, None),
            AstKind::List(items, tail) => (items, tail.as_deref()),
            _ => (&[], None),
        };
        items.iter().chain(tail)
    }
}

/// The priority of an infix operator, and the highest priorities that its left and right operands may have.
/// `::` and `-->` are not Prolog's: they write a transition as `name :: before --> after`.
pub(super) fn infix(name: &str) -> Option<(u32, u32, u32)> {
    Some(match name {
        ":-" => (CLAUSE, 1199, 1199),
        "::" => (1190, 1189, 1189),
        "-->" => (1180, 1179, 1179),
        ";" => (1100, 1099, 1099),
        "->" => (1050, 1049, 1050),
        "," => (1000, ARGUMENT, ARGUMENT),
        "=" | "\\=" | "==" | "\\==" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "is" => {
            (700, 699, 699)
        }
        "+" | "-" => (500, 500, 499),
        "*" | "/" | "//" | "mod" => (400, 400, 399),
        _ => return None,
    })
}

impl fmt::Display for Ast {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&show(self, CLAUSE))
    }
}

/// The text of `node`, in parentheses if its operator's priority is above `highest`.
fn show(node: &Ast, highest: u32) -> String {
    let list = |nodes: &[Ast], highest, separator: &str| {
        nodes.iter().map(|node| show(node, highest)).collect::<Vec<_>>().join(separator)
    };
    let (priority, text) = match &node.kind {
        AstKind::Variable(name) => return name.clone(),
        AstKind::Integer(value) => return value.to_string(),
        AstKind::Table(table) => {
            return format!("facts({}/{}, {:?})", quote(&table.name), table.arity, table.file_name);
        }
        AstKind::List(items, tail) => {
            let tail = tail.as_ref().map(|tail| format!("|{}", show(tail, ARGUMENT)));
            return format!("[{}{}]", list(items, ARGUMENT, ","), tail.unwrap_or_default());
        }
        AstKind::Compound(name, arguments) => match (name.as_str(), &arguments[..], infix(name)) {
            (_, [], _) => return quote(name),
            ("\\+", [goal], _) => (900, format!("\\+ {}", show(goal, 900))),
            (":-", [directive], _) => (CLAUSE, format!(":- {}", show(directive, CLAUSE - 1))),
            (_, [first, rest @ ..], Some((priority, left, right))) if !rest.is_empty() => {
                let sign = if name == "," { ", ".to_owned() } else { format!(" {name} ") };
                (priority, format!("{}{sign}{}", show(first, left), list(rest, right, &sign)))
            }
            _ => return format!("{}({})", quote(name), list(arguments, ARGUMENT, ", ")),
        },
    };
    if priority > highest { format!("({text})") } else { text }
}
