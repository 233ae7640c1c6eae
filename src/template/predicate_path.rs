//! How templates name a user's predicate: `holds(p(s0))`, `value(p(s0))` and `value(p(s0))[*]`.

use super::value::PathSegment;
use super::vocabulary::Resolved;
use crate::syntax::{Diagnostic, Span};

pub(crate) const MAX_PREDICATE_WORDS: usize = 16;

/// What a template asks of a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Holds,
    /// The predicate has one more argument than is written. This asks for its first value.
    FirstValue,
    /// As `FirstValue`, but for all distinct values.
    EachValue,
}

impl Question {
    /// What kind of value `atom`, which asks this question, is.
    pub(crate) fn resolved<A>(self, atom: A) -> Resolved<A> {
        match self {
            Self::Holds => Resolved::Symbol(atom),
            Self::FirstValue => Resolved::Number(atom),
            Self::EachValue => Resolved::Many(atom),
        }
    }
}

/// A path that reads a predicate, with the addresses in it not yet resolved.
pub(crate) struct PredicatePath<'p> {
    pub(crate) question: Question,
    pub(crate) name: &'p str,
    pub(crate) span: Span,
    /// The text of each argument that is a constant, and `None` for each of `words`.
    pub(crate) arguments: Vec<Option<String>>,
    pub(crate) words: Vec<&'p [PathSegment]>,
}

impl<'p> PredicatePath<'p> {
    /// Adds to a mistake in an argument what an argument can be.
    pub(crate) fn about_argument(mistake: Diagnostic) -> Diagnostic {
        let nearest = mistake.help.as_ref().map_or(String::new(), |help| format!("{help}\n"));
        mistake.help(format!(
            "{nearest}an argument is a word, or a constant such as `\"obj\"` in quotes. The predicate itself \
             reads a word's columns, as with `lemma(W, L)`"
        ))
    }

    /// `None` unless `path` starts with `holds` or `value`.
    pub(crate) fn parse(path: &'p [PathSegment]) -> Result<Option<Self>, Diagnostic> {
        let first = &path[0];
        let question = match (first.name.as_str(), first.index.as_deref()) {
            ("holds", None) => Question::Holds,
            ("value", None) => Question::FirstValue,
            ("value", Some("*")) => Question::EachValue,
            ("holds" | "value", _) => return Err(first.error("cannot take this index")),
            _ => return Ok(None),
        };
        let usage = || first.error(format!("takes a predicate, as in `{}(p(s0, s1))`", first.name));
        let ([_], [argument]) = (path, &first.arguments[..]) else { return Err(usage()) };
        let [call @ PathSegment { index: None, .. }] = argument.path()? else {
            return Err(usage());
        };
        let words = call.arguments.iter().filter(|argument| argument.constant().is_none());
        if words.clone().count() > MAX_PREDICATE_WORDS {
            return Err(call.error(format!("is given more than {MAX_PREDICATE_WORDS} words")));
        }
        Ok(Some(Self {
            question,
            name: &call.name,
            span: call.span,
            arguments: call.arguments.iter().map(|argument| argument.constant()).collect(),
            words: words.map(|word| word.path()).collect::<Result<_, _>>()?,
        }))
    }
}
