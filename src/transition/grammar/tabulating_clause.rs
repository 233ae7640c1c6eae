//! Turns a transition into a rule of the tabulating beam, which says how cells (the words on the stack and
//! in the buffer) move, and into a Horn clause, which says when.

use super::transition_clause::TransitionClause;
use crate::syntax::{Ast, AstKind, Diagnostic};
use crate::transition::machine::{Slot, TransitionRule};

impl TransitionClause<'_> {
    /// `predicate(Label, Stack, Buffer, Mode, Arc)`, which holds if the rule applies and leads to
    /// this stack and buffer. `[]` stands for no label, no new mode and no arc.
    pub(super) fn tabulating_clause(&self, predicate: &str, forbids: bool) -> Ast {
        let span = self.name.span;
        let or_nil = |node: Option<&Ast>| {
            node.cloned().unwrap_or_else(|| Ast::new(span, AstKind::List(Vec::new(), None)))
        };
        let label = self.arc().map(|[_, label, _]| label);
        let arguments = [label, Some(&self.after[0]), Some(&self.after[1]), self.mode, self.arc];
        let forbidden = Ast::compound(span, "forbid", vec![self.name.clone()]);
        let allowed = forbids.then(|| Ast::compound(span, "\\+", vec![forbidden]));
        let head = Ast::compound(span, predicate, arguments.map(or_nil).to_vec());
        guard_clause(head, self.before, self.goals().into_iter().chain(allowed).collect())
    }

    /// How the rule moves cells. `modes` are those of the whole grammar.
    pub(super) fn tabulating_rule(&self, modes: &[String]) -> Result<TransitionRule, Diagnostic> {
        let bare = self.bare_rule()?;
        if let Some(focus) = self.focus {
            return Err(focus.error("a rule of the tabulating beam has the grammar's focus"));
        }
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
        let tagged = self.tag.map(|[word, _]| slot(word)).transpose()?;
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
            // The deepest cells are neither popped nor pushed if they stay in place and get no arc or tag.
            let mut removed = old.len() as u8;
            while let Some(last) = removed.checked_sub(1).map(|depth| side.at(depth))
                && put.last() == Some(&last)
                && tagged != Some(last)
                && arc.is_none_or(|(head, dependent)| head != last && dependent != last)
            {
                put.pop();
                removed -= 1;
            }
            Ok((removed, put))
        };
        let (mut pop, mut push) = rewrite(sides[0], &self.after[0])?;
        let (take, put_back) = rewrite(sides[1], &self.after[1])?;
        // Pop and push back one more cell, as `TransitionRule::push` requires.
        if pop > 0 && push.is_empty() {
            push.push(Slot::Stack(pop));
            pop += 1;
        }
        let mode = self.new_mode(modes);
        let padding = pop == 0 && take == 0 && mode.is_none();
        Ok(TransitionRule { pop, take, push, put_back, arc, tagged, mode, padding, ..bare })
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
