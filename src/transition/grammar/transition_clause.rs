//! Reads a transition such as `shift :: S, [B|Bs] --> [B|S], Bs`. The result is a rule, which says how
//! cells (the words on the stack and in the buffer) move, and a Horn clause, which says when.

use crate::syntax::{Ast, AstKind, Diagnostic};
use crate::transition::machine::{RuleName, Slot, TransitionRule};

const FORM: &str = "a transition is `name :: Stack, Buffer --> Stack, Buffer`. Each side may add a \
                    mode, and the right side may end with `arc(Head, Label, Dependent)`";

pub(super) struct TransitionClause<'n> {
    pub(super) name: &'n Ast,
    /// The patterns left of `-->`: stack, buffer and perhaps mode. The next four fields are right of it.
    pub(super) before: &'n [Ast],
    stack: &'n Ast,
    buffer: &'n Ast,
    /// The mode that it sets.
    pub(super) mode: Option<&'n Ast>,
    arc: Option<&'n Ast>,
    body: Option<&'n Ast>,
}

impl<'n> TransitionClause<'n> {
    pub(super) fn new(head: &'n Ast, body: Option<&'n Ast>) -> Result<Self, Diagnostic> {
        let malformed = |node: &Ast| node.error("this does not fit a transition").help(FORM);
        let Some(("::", [name, sides])) = head.as_compound() else { return Err(malformed(head)) };
        let Some(("-->", [left, right])) = sides.as_compound() else {
            return Err(malformed(sides));
        };
        let before = left.conjuncts();
        let (after, arc) = match right.conjuncts() {
            [after @ .., last] if matches!(last.as_compound(), Some(("arc", [_, _, _]))) => {
                (after, Some(last))
            }
            after => (after, None),
        };
        let kept_mode = before.get(2).and_then(Ast::named_variable);
        let (stack, buffer, mode) = match after {
            _ if !matches!(before.len(), 2 | 3) => return Err(malformed(left)),
            [stack, buffer] => (stack, buffer, None),
            [stack, buffer, mode] if mode.constant().is_some() => (stack, buffer, Some(mode)),
            [stack, buffer, mode] if kept_mode.is_some() && mode.named_variable() == kept_mode => {
                (stack, buffer, None)
            }
            [_, _, mode] => {
                return Err(mode.error("expected a mode, which is an atom, or an arc").help(FORM));
            }
            _ => return Err(malformed(right)),
        };
        Ok(Self { name, before, stack, buffer, mode, arc, body })
    }

    fn arc(&self) -> Option<&'n [Ast; 3]> {
        self.arc?.as_compound()?.1.try_into().ok()
    }

    pub(super) fn name(&self) -> Result<RuleName, Diagnostic> {
        let label = self.arc().map(|[_, label, _]| label);
        let expected = || self.name.error("expected a name such as `shift` or `left(L)`");
        let (functor, nodes) = self.name.as_compound().ok_or_else(expected)?;
        let (mut arguments, label_variable) = (Vec::new(), label.and_then(Ast::named_variable));
        for node in nodes {
            let is_label =
                node.named_variable().is_some() && node.named_variable() == label_variable;
            if !is_label && node.constant().is_none() {
                return Err(node.error("a rule's name holds constants and the label of its arc"));
            }
            arguments.push(node.constant());
        }
        if let Some(label) = label.filter(|label| label.constant().is_none())
            && !arguments.contains(&None)
        {
            return Err(label.error("a label is a constant, or a variable of the rule's name"));
        }
        Ok(RuleName { functor: functor.to_owned(), arguments })
    }

    /// `predicate(Label, Stack, Buffer, Mode, Arc)`, which holds if the rule applies and leads to
    /// this stack and buffer. `[]` stands for no label, no new mode and no arc.
    pub(super) fn clause(&self, predicate: &str, forbids: bool) -> Ast {
        let span = self.name.span;
        let or_nil = |node: Option<&Ast>| {
            node.cloned().unwrap_or_else(|| Ast::new(span, AstKind::List(Vec::new(), None)))
        };
        let label = self.arc().map(|[_, label, _]| label);
        let arguments = [label, Some(self.stack), Some(self.buffer), self.mode, self.arc];
        let forbidden = Ast::compound(span, "forbid", vec![self.name.clone()]);
        let allowed = forbids.then(|| Ast::compound(span, "\\+", vec![forbidden]));
        let head = Ast::compound(span, predicate, arguments.map(or_nil).to_vec());
        let body = self.body.map_or(&[][..], Ast::conjuncts);
        guard_clause(head, self.before, body.iter().cloned().chain(allowed).collect())
    }

    /// How the rule moves cells. `modes` are those of the whole grammar.
    pub(super) fn rule(&self, modes: &[String]) -> Result<TransitionRule, Diagnostic> {
        let name = self.name()?.show(None);
        let mut cells: Vec<(&str, Slot)> = Vec::new();
        let sides = [(&self.before[0], Slot::Stack(0)), (&self.before[1], Slot::Buffer(0))];
        for (pattern, side) in sides {
            for (item, depth) in cell_list(pattern)?.0.iter().zip(0..) {
                let Some(name) = cell_name(item)? else { continue };
                if cells.iter().any(|(other, _)| *other == name) {
                    return Err(item.error("no word is in two cells, so this can never match"));
                }
                cells.push((name, side.at(depth)));
            }
        }
        let slot = |item: &Ast| {
            let name = cell_name(item)?;
            let found = cells.iter().find(|(other, _)| Some(*other) == name);
            found.map(|(_, slot)| *slot).ok_or_else(|| item.error("the left side has no such cell"))
        };
        let arc = match self.arc() {
            Some([head, _, dependent]) => match (slot(head)?, slot(dependent)?) {
                (one, other) if one == other => {
                    return Err(dependent.error("a word cannot be its own head"));
                }
                pair => Some(pair),
            },
            None => None,
        };
        let mut placed = Vec::new();
        let mut rewrite = |(pattern, side): (&Ast, Slot), result: &Ast| {
            let ((old, old_rest), (new, new_rest)) = (cell_list(pattern)?, cell_list(result)?);
            if old_rest.map(Ast::named_variable) != new_rest.map(Ast::named_variable)
                || old_rest.is_some_and(|rest| rest.named_variable().is_none())
            {
                let help = "both sides end in the same named variable, or both in `[]`";
                return Err(result.error("a rule must keep the cells it does not name").help(help));
            }
            let mut put = Vec::new();
            for item in new {
                put.push(slot(item)?);
                if placed.contains(&slot(item)?) {
                    return Err(item.error("a rule cannot put a word into two cells"));
                }
                placed.extend(put.last());
            }
            // The deepest cells are neither popped nor pushed if they stay in place and get no arc.
            let mut removed = old.len() as u8;
            while let Some(last) = removed.checked_sub(1).map(|depth| side.at(depth))
                && put.last() == Some(&last)
                && arc.is_none_or(|(head, dependent)| head != last && dependent != last)
            {
                put.pop();
                removed -= 1;
            }
            Ok((removed, put))
        };
        let (mut pop, mut push) = rewrite(sides[0], self.stack)?;
        let (take, put_back) = rewrite(sides[1], self.buffer)?;
        // Pop and push back one more cell, as `TransitionRule::push` requires.
        if pop > 0 && push.is_empty() {
            push.push(Slot::Stack(pop));
            pop += 1;
        }
        let old = self.before.get(2).and_then(Ast::constant);
        let new = self.mode.and_then(Ast::constant).filter(|new| Some(new) != old.as_ref());
        let mode = modes.iter().position(|mode| Some(mode) == new.as_ref()).map(|at| at as u8);
        let padding = pop == 0 && take == 0 && mode.is_none();
        let choices = Vec::new();
        Ok(TransitionRule { name, pop, take, push, put_back, arc, mode, padding, choices })
    }
}

/// The clause for `head` that matches a stack, a buffer and perhaps a mode, then asks `goals`.
pub(super) fn guard_clause(head: Ast, patterns: &[Ast], goals: Vec<Ast>) -> Ast {
    let read =
        |(name, pattern): (_, &Ast)| Ast::compound(pattern.span, name, vec![pattern.clone()]);
    let matches = ["stack", "buffer", "mode"].into_iter().zip(patterns).map(read);
    let (span, body) = (head.span, matches.chain(goals).collect());
    Ast::compound(span, ":-", vec![head, Ast::compound(span, ",", body)])
}

/// The cells of a stack or buffer pattern, and the variable that stands for the rest.
pub(super) fn cell_list(pattern: &Ast) -> Result<(&[Ast], Option<&Ast>), Diagnostic> {
    let (items, rest): (&[Ast], _) = match &pattern.kind {
        AstKind::List(items, rest) => (items, rest.as_deref()),
        _ => (&[], Some(pattern)),
    };
    if let Some(rest) = rest.filter(|rest| !rest.is_variable()) {
        return Err(rest.error("expected a variable, or a list such as `[S0,S1|S]`"));
    } else if items.len() >= usize::from(Slot::REACH) {
        return Err(pattern.error(format!("too many cells: the limit is {}", Slot::REACH - 1)));
    }
    Ok((items, rest))
}

/// The variable or `root` that names a cell in a pattern, or `None` for `_`.
fn cell_name(item: &Ast) -> Result<Option<&str>, Diagnostic> {
    match (&item.kind, item.as_compound()) {
        (AstKind::Variable(_), _) => Ok(item.named_variable()),
        (_, Some(("root", []))) => Ok(Some("root")),
        _ => Err(item.error("a cell is a variable or `root`")),
    }
}
