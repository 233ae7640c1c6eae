//! Compiles the built-ins that read a tree.

use super::compiler::{Compiler, Next, Planned, Unknown, unsupported};
use crate::constraints::column::Column;
use crate::constraints::plan::{Plan, Test, Text, Values, Variable};
use crate::logic::Term;
use crate::transition::{BUILTINS, BuiltinId, column};

impl<'a> Compiler<'a> {
    /// Must agree with the solver's answers in `transition/grammar/world.rs`.
    pub(super) fn builtin(
        &mut self,
        builtin: usize,
        call: &[Term<'a>],
        next: &Next<'_, 'a>,
    ) -> Planned {
        let (id, builtin) = BUILTINS[builtin];
        let key = || call.get(1).and_then(|&name| self.unifier.heap.text(name));
        let read = match (id, column(builtin.name)) {
            (BuiltinId::Deprel, _) => Some(Column::Label),
            (BuiltinId::Upos, _) => Some(Column::Upos),
            (BuiltinId::Feature, _) => key().map(Column::Feature),
            (BuiltinId::Misc, _) => key().map(Column::Misc),
            (_, column) => column.map(|(_, domain)| Column::Spelled(domain)),
        };
        match (id, call, read) {
            (_, &[word, .., value], Some(column)) => {
                self.with_word(word, |this, word| this.read(Text { word, column }, value, next))
            }
            (BuiltinId::Word | BuiltinId::Attached, &[word], _) => {
                self.with_word(word, |this, word| this.provided(Test::is_word(word), next))
            }
            (BuiltinId::LabelType, &[label, relation], _) => match self.meaning(label) {
                Some(&Unknown::Text(Text { word, column: Column::Label })) => {
                    self.read(Text { word, column: Column::Relation }, relation, next)
                }
                _ => unsupported("`label_type` is given no label of a word"),
            },
            (BuiltinId::Head, &[word, head], _) => self.arc(head, None, word, next),
            (BuiltinId::Arc, &[head, label, word], _) => self.arc(head, Some(label), word, next),
            (BuiltinId::HasDependent, &[head, label], _) => {
                let word = Term::Variable(self.unifier.fresh(1));
                self.arc(head, Some(label), word, next)
            }
            (BuiltinId::Dominates, &[head, word], _)
                if !head.is_variable() && !word.is_variable() =>
            {
                self.with_position(head, |this, head| {
                    this.with_position(word, |this, word| {
                        this.provided(Test::Dominates(head, word), next)
                    })
                })
            }
            _ => unsupported(format!("this use of `{}` has no compiled form", builtin.name)),
        }
    }

    fn arc(
        &mut self,
        head: Term<'a>,
        label: Option<Term<'a>>,
        dependent: Term<'a>,
        next: &Next<'_, 'a>,
    ) -> Planned {
        let finish = |this: &mut Self, [above, word]: [Variable; 2]| {
            let text = Unknown::Text(Text { word, column: Column::Label });
            let found = [Unknown::Position(above), Unknown::Position(word), text];
            let found = found.map(|meaning| this.unknown(meaning));
            this.unify(&[head, dependent, label.unwrap_or(found[2])], &found, next)
        };
        if dependent.is_variable() && !head.is_variable() {
            return self.with_position(head, |this, head| {
                this.each(Values::Dependents(head), |this, word| finish(this, [head, word]))
            });
        }
        self.with_word(dependent, |this, word| {
            this.each(Values::Head(word), |this, head| finish(this, [head, word]))
        })
    }

    /// The plan that unifies `value` with `text`, if the word has that.
    fn read(&mut self, text: Text, value: Term<'a>, next: &Next<'_, 'a>) -> Planned {
        let unknown = self.unknown(Unknown::Text(text.clone()));
        Ok(Plan::guarded(Test::Exists(text), self.unify(&[value], &[unknown], next)?))
    }
}
