//! Reads the parts of a transition such as `shift :: S, [B|Bs] --> [B|S], Bs`, for either engine.

use super::declarations::{Declarations, GENERAL_HELP};
use crate::corpus::MAX_CANDIDATES;
use crate::syntax::{Ast, AstKind, Diagnostic};
use crate::transition::machine::{NamePart, RuleName, TransitionRule};

const FORM: &str = "a transition is `name :: Stack, Buffer --> Stack, Buffer`. Each side may add a \
                    mode, and the right side may end with one `arc(Head, Label, Dependent)` and one `tag(Word, Tag)`. \
                    With `stacks(N).`, which needs `engine(general).`, each side has N stacks";

/// Adds to a mistake the name of the `rule` that the tabulating beam cannot run, and how else to run it.
pub(crate) fn way_out(mistake: Diagnostic, rule: &str) -> Diagnostic {
    let help = mistake.help.as_ref().map_or(String::new(), |help| format!("{help}\n"));
    mistake.help(format!(
        "{help}the rule `{rule}` does not fit the tabulating beam. If it is as you meant it, {GENERAL_HELP}"
    ))
}

#[derive(Clone)]
pub(super) struct TransitionClause<'n> {
    pub(super) name: &'n Ast,
    /// The patterns left of `-->`: the lists, and perhaps a mode. The next five fields are right of it.
    pub(super) before: &'n [Ast],
    /// The stacks and the buffer.
    pub(super) after: &'n [Ast],
    /// The mode that it sets.
    pub(super) mode: Option<&'n Ast>,
    pub(super) arc: Option<&'n Ast>,
    /// `focus(A, B)`, which stands in place of an arc.
    pub(super) focus: Option<&'n Ast>,
    /// The arguments of `tag(Word, Tag)`.
    pub(super) tag: Option<&'n [Ast; 2]>,
    /// A transition with a tag stands for one rule for each rank of the tagger's candidates. This is the rank.
    pub(super) rank: u8,
    body: Option<&'n Ast>,
    is_general: bool,
}

impl<'n> TransitionClause<'n> {
    pub(super) fn new(
        head: &'n Ast,
        body: Option<&'n Ast>,
        declared: Declarations,
    ) -> Result<Self, Diagnostic> {
        let malformed = |node: &Ast| node.error("this does not fit a transition").help(FORM);
        let Some(("::", [name, sides])) = head.as_compound() else { return Err(malformed(head)) };
        let Some(("-->", [left, right])) = sides.as_compound() else {
            return Err(malformed(sides));
        };
        let (before, lists) = (left.conjuncts(), declared.lists());
        if !(lists..=lists + 1).contains(&before.len()) {
            return Err(malformed(left));
        }
        let (after, rest) =
            right.conjuncts().split_at_checked(lists).ok_or_else(|| malformed(right))?;
        let (mut mode, mut arc, mut focus, mut tag) = (None, None, None, None);
        if after
            .iter()
            .any(|list| matches!(list.as_compound(), Some(("arc", [_, _, _]) | ("tag", [_, _]))))
        {
            return Err(malformed(right));
        }
        for node in rest {
            let (slot, name) = match node.as_compound() {
                Some(("arc", [_, _, _])) if focus.is_none() => (&mut arc, "builds one arc"),
                Some(("focus", [_, _])) if arc.is_none() => (&mut focus, "has one focus"),
                Some(("tag", [_, _])) => (&mut tag, "chooses one tag"),
                _ if node.constant().is_some() => (&mut mode, "sets one mode"),
                _ if node.named_variable().is_some_and(|it| {
                    before.get(lists).and_then(Ast::named_variable) == Some(it)
                }) =>
                {
                    continue;
                }
                _ => {
                    return Err(node
                        .error("expected a mode, which is an atom, an arc or a tag")
                        .help(FORM));
                }
            };
            if slot.replace(node).is_some() {
                let help =
                    "write two rules, and let the first set a mode that only the second matches";
                return Err(node.error(format!("a rule {name} at most")).help(help));
            }
        }
        let tag = tag.and_then(|node| node.as_compound()?.1.try_into().ok());
        Ok(Self {
            name,
            before,
            after,
            mode,
            arc,
            focus,
            tag,
            rank: 0,
            body,
            is_general: declared.is_general,
        })
    }

    /// The rules that it stands for.
    pub(super) fn rules(self) -> impl Iterator<Item = Self> {
        let ranks = 0..if self.tag.is_some() { MAX_CANDIDATES } else { 1 };
        ranks.map(move |rank| Self { rank, ..self })
    }

    /// The goals of its guard. If it chooses a tag, the first of them gives that tag its value.
    pub(super) fn goals(&self) -> Vec<Ast> {
        let candidate = self.tag.map(|[word, tag]| {
            let rank = Ast::new(tag.span, AstKind::Integer(self.rank.into()));
            Ast::compound(tag.span, "$candidate", vec![word.clone(), rank, tag.clone()])
        });
        candidate
            .into_iter()
            .chain(self.body.map_or(&[][..], Ast::conjuncts).iter().cloned())
            .collect()
    }

    /// A rule with its name and its choice of a tag, and as yet no effect.
    pub(super) fn bare_rule(&self) -> Result<TransitionRule, Diagnostic> {
        let (name, rank) = (self.name()?.show(None, &[]), self.tag.map(|_| self.rank));
        Ok(TransitionRule {
            name,
            rank,
            builds_arc: self.arc.is_some(),
            ..TransitionRule::default()
        })
    }

    pub(super) fn arc(&self) -> Option<&'n [Ast; 3]> {
        self.arc?.as_compound()?.1.try_into().ok()
    }

    /// The name as it is written, without its arguments.
    pub(super) fn functor(&self) -> &str {
        self.name.as_compound().map_or("", |(functor, _)| functor)
    }

    /// The variables of its name other than the label and the tag, without repeats.
    pub(super) fn parameters(&self) -> Vec<&'n Ast> {
        let mut names = Vec::from_iter(self.arc().and_then(|[_, label, _]| label.named_variable()));
        names.extend(self.tag.and_then(|[_, tag]| tag.named_variable()));
        let mut parameters = Vec::new();
        for node in self.name.as_compound().map_or(&[][..], |(_, nodes)| nodes) {
            if let Some(name) = node.named_variable().filter(|name| !names.contains(name)) {
                names.push(name);
                parameters.push(node);
            }
        }
        parameters
    }

    pub(super) fn name(&self) -> Result<RuleName, Diagnostic> {
        let (label, parameters) = (self.arc().map(|[_, label, _]| label), self.parameters());
        let expected = || self.name.error("expected a name such as `shift` or `left(L)`");
        let (functor, nodes) = self.name.as_compound().ok_or_else(expected)?;
        let tag = self.tag.and_then(|[_, tag]| tag.named_variable());
        let part = |node: &Ast| {
            let parameter =
                parameters.iter().position(|it| it.named_variable() == node.named_variable());
            match (node.constant(), parameter) {
                (Some(text), _) => Ok(NamePart::Constant(text)),
                (None, None) if tag.is_some() && node.named_variable() == tag => Ok(NamePart::Tag),
                (None, None) if node.named_variable().is_some() => Ok(NamePart::Label),
                (None, Some(index)) if self.is_general => Ok(NamePart::Parameter(index)),
                _ if self.is_general => {
                    Err(node.error("a rule's name holds constants and named variables"))
                }
                _ => {
                    let mistake = node
                        .error("a rule's name holds constants, the label of its arc and its tag");
                    Err(way_out(mistake, functor))
                }
            }
        };
        let arguments: Vec<_> = nodes.iter().map(part).collect::<Result<_, _>>()?;
        if let Some(label) = label.filter(|label| label.constant().is_none())
            && !arguments.contains(&NamePart::Label)
        {
            return Err(label.error("a label is a constant, or a variable of the rule's name"));
        }
        Ok(RuleName { functor: functor.to_owned(), arguments, rank: self.rank })
    }

    /// The index among `modes` of the mode that it sets, unless that is the one which it matches.
    pub(super) fn new_mode(&self, modes: &[String]) -> Option<u8> {
        let old = self.before.get(self.after.len()).and_then(Ast::constant);
        let new = self.mode.and_then(Ast::constant).filter(|new| Some(new) != old.as_ref())?;
        modes.iter().position(|mode| *mode == new).map(|at| at as u8)
    }
}
