//! The built-in predicates of the rule language. Those that read only the labels are answered here,
//! and the others in `world.rs` for the solver and in `compile/symbolic.rs` for the compiler.

use std::ops::Range;

use crate::corpus::ud::label_type;
use crate::corpus::{Label, Labels};
use crate::logic::{Builtin, BuiltinCall, Fault, Heap, Scope, Term, World};
use crate::template::{Attribute, Domain};

macro_rules! builtins {
    ($($scope:ident: $($variant:ident $name:literal $arity:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum BuiltinId {
            $($($variant,)*)*
        }

        pub(crate) const BUILTINS: [(BuiltinId, Builtin); [$($($name,)*)*].len()] = [
            $($((BuiltinId::$variant, Builtin {
                name: $name,
                arity: $arity,
                scope: Scope::$scope,
                can_be_hidden: matches!(BuiltinId::$variant, BuiltinId::Misc | BuiltinId::NthStack | BuiltinId::Candidate | BuiltinId::Basic | BuiltinId::Enhanced),
            }),)*)*
        ];
    };
}

builtins! {
    Program: Label "label" 1, RootLabel "root_label" 1, LabelType "label_type" 2;
    Sentence: Word "word" 1, Words "words" 1, Form "form" 2, Cased "cased" 2, Lemma "lemma" 2,
        Upos "upos" 2, Xpos "xpos" 2, Feats "feats" 2, Feature "feature" 3, Misc "misc" 3,
        Candidate "candidate" 2, RankedCandidate "$candidate" 3, Basic "basic" 3, Enhanced "enhanced" 3,
        Gold "gold" 3, Dominates "dominates" 2, ProjectiveOrder "projective_order" 2;
    Configuration: Stack "stack" 1, NthStack "stack" 2, Buffer "buffer" 1, Cell "cell" 2, Mode "mode" 1, Last "last" 1,
        InStack "in_stack" 1, InBuffer "in_buffer" 1, Arc "arc" 3, Attached "attached" 1,
        Head "head" 2, Deprel "deprel" 2, LeftCount "left_count" 2, RightCount "right_count" 2,
        HasDependent "has_dependent" 2;
}

pub(super) const ABOUT_GOLD: [BuiltinId; 4] =
    [BuiltinId::Enhanced, BuiltinId::Gold, BuiltinId::Dominates, BuiltinId::ProjectiveOrder];

/// The CoNLL-U column that the built-in `name/2` reads, for compiled guards and for the solver.
pub(crate) fn column(name: &str) -> Option<(Attribute, Domain)> {
    Some(match name {
        "form" => (Attribute::Form, Domain::Form),
        "cased" => (Attribute::Cased, Domain::Cased),
        "lemma" => (Attribute::Lemma, Domain::Lemma),
        "upos" => (Attribute::Upos, Domain::Upos),
        "xpos" => (Attribute::Xpos, Domain::Xpos),
        "feats" => (Attribute::Feats, Domain::Feats),
        _ => return None,
    })
}

/// The built-ins that depend on the labels alone.
impl World for Labels {
    fn call(&self, builtin: usize, call: BuiltinCall) -> Result<(), Fault> {
        let BuiltinCall { arguments, heap, rows } = call;
        let (asked, builtin) = BUILTINS[builtin];
        if builtin.scope != Scope::Program {
            return Err(Fault::mistake(
                "a guard cannot count or collect what depends on the configuration: \
                 it is compiled before there is one. Use `left_count` or `right_count`",
            ));
        }
        for label in possible_labels(self, arguments[0], heap) {
            let name = self.name(label);
            match asked {
                BuiltinId::Label if !self.is_inner(label) => {}
                BuiltinId::RootLabel if !self.is_root(label) => {}
                BuiltinId::LabelType => {
                    rows.extend([heap.constant(name), heap.constant(label_type(name))]);
                }
                _ => rows.push(heap.constant(name)),
            }
        }
        Ok(())
    }
}

/// The labels that `term` might be.
pub(crate) fn possible_labels(labels: &Labels, term: Term, heap: &Heap) -> Range<Label> {
    match term {
        Term::Variable(_) | Term::Unknown(_) => labels.all(),
        _ => heap.text(term).and_then(|name| labels.id(&name)).map_or(0..0, |id| id..id + 1),
    }
}
