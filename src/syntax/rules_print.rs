//! Writes the terms of `.rules` files back as text.

use std::fmt;

use super::rules::{ARGUMENT, CLAUSE, Kind, Node, infix, integer};
use super::rules_token::is_plain_atom;

/// A constant as it would be written.
pub(crate) fn quote(text: &str) -> String {
    if is_plain_atom(text) || integer(text).is_some() {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&show(self, CLAUSE))
    }
}

/// In brackets, if its operator's priority is above `highest`.
fn show(node: &Node, highest: u32) -> String {
    let each = |nodes: &[Node], highest, separator: &str| {
        nodes.iter().map(|node| show(node, highest)).collect::<Vec<_>>().join(separator)
    };
    let (priority, text) = match &node.kind {
        Kind::Variable(name) => return name.clone(),
        Kind::Integer(value) => return value.to_string(),
        Kind::List(items, tail) => {
            let tail =
                tail.as_ref().map_or(String::new(), |tail| format!("|{}", show(tail, ARGUMENT)));
            return format!("[{}{tail}]", each(items, ARGUMENT, ","));
        }
        Kind::Compound(name, arguments) => match (name.as_str(), &arguments[..], infix(name)) {
            (_, [], _) => return quote(name),
            ("\\+", [goal], _) => (900, format!("\\+ {}", show(goal, 900))),
            (":-", [directive], _) => (CLAUSE, format!(":- {}", show(directive, CLAUSE - 1))),
            (_, [first, rest @ ..], Some((own, left, right))) if !rest.is_empty() => {
                let sign = if name == "," { ", ".to_owned() } else { format!(" {name} ") };
                (own, format!("{}{sign}{}", show(first, left), each(rest, right, &sign)))
            }
            _ => return format!("{}({})", quote(name), each(arguments, ARGUMENT, ", ")),
        },
    };
    if priority > highest { format!("({text})") } else { text }
}
