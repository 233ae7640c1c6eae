//! Actions, and their names as a grammar writes them.

use crate::corpus::Label;
use crate::logic::{Heap, Term};
use crate::syntax::{Ast, quote};

/// A rule with the label of its arc, or with `NO_LABEL` if it builds none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Action {
    pub(crate) rule: u8,
    pub(crate) label: Label,
}

/// The name of a rule. An argument is a constant, or `None` for the label of the arc.
#[derive(Clone, Debug)]
pub(crate) struct RuleName {
    pub(crate) functor: String,
    pub(crate) arguments: Vec<Option<String>>,
}

impl RuleName {
    pub(crate) fn term<'a>(&self, label: Term<'a>, heap: &mut Heap<'a>) -> Term<'a> {
        let constant =
            |text: &Option<String>| text.as_ref().map_or(label, |text| heap.constant(text));
        let arguments: Vec<_> = self.arguments.iter().map(constant).collect();
        heap.structure(&self.functor, &arguments)
    }

    /// The name as written, with `label` filled in or else left out.
    pub(crate) fn show(&self, label: Option<&str>) -> String {
        let arguments = self.arguments.iter().filter_map(|text| text.as_deref().or(label));
        let arguments: Vec<_> = arguments.map(quote).collect();
        match quote(&self.functor) {
            functor if arguments.is_empty() => functor,
            functor => format!("{functor}({})", arguments.join(",")),
        }
    }

    /// Whether `node` could stand for an action of this rule.
    pub(crate) fn fits(&self, node: &Ast) -> bool {
        let agree = |(argument, written): (&Option<String>, &Ast)| {
            argument.as_ref().zip(written.constant()).is_none_or(|(one, other)| *one == other)
        };
        node.as_compound().is_none_or(|(functor, arguments)| {
            (functor, arguments.len()) == (self.functor.as_str(), self.arguments.len())
                && self.arguments.iter().zip(arguments).all(agree)
        })
    }
}
