//! The built-ins of the rule language, as the solver answers them. `symbolic` has those that
//! compiled guards can ask too, and the two must agree.

use std::ops::Range;

use super::grammar::spelling;
use super::tree::Tree;
use super::{Configuration, Fact, Label, Labels, Machine, NO_LABEL, NONE, Slot};
use crate::corpus::Sentence;
use crate::logic::{Builtin, Fault, Heap, NIL, ROOT, Scope, Term, World};
use crate::template::Attribute;

macro_rules! builtins {
    ($($scope:ident: $($variant:ident $name:literal $arity:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Question {
            $($($variant,)*)*
        }

        pub(super) const BUILTINS: [(Question, Builtin); [$($($name,)*)*].len()] = [
            $($((Question::$variant, Builtin { name: $name, arity: $arity, scope: Scope::$scope }),)*)*
        ];
    };
}

builtins! {
    Program: Label "label" 1, RootLabel "root_label" 1, LabelType "label_type" 2;
    Sentence: Word "word" 1, Words "words" 1, Form "form" 2, Cased "cased" 2, Lemma "lemma" 2,
        Upos "upos" 2, Xpos "xpos" 2, Feats "feats" 2, Feature "feature" 3, Gold "gold" 3,
        Dominates "dominates" 2, ProjectiveOrder "projective_order" 2;
    Configuration: Stack "stack" 1, Buffer "buffer" 1, Cell "cell" 2, Mode "mode" 1, Last "last" 1,
        InStack "in_stack" 1, InBuffer "in_buffer" 1, Arc "arc" 3, Attached "attached" 1,
        Head "head" 2, Deprel "deprel" 2, LeftCount "left_count" 2, RightCount "right_count" 2,
        HasDependent "has_dependent" 2;
}

/// The attribute that the built-in `name/2` reads.
pub(super) fn text_attribute(name: &str) -> Option<Attribute> {
    Some(match name {
        "form" => Attribute::Form,
        "cased" => Attribute::Cased,
        "lemma" => Attribute::Lemma,
        "upos" => Attribute::Upos,
        "xpos" => Attribute::Xpos,
        "feats" => Attribute::Feats,
        _ => return None,
    })
}

/// The term for the word at a position.
pub(super) fn word<'a>(position: u32) -> Term<'a> {
    if position == 0 { ROOT } else { Term::Integer(position.into()) }
}

/// The built-ins that depend on the labels alone.
impl World for Labels {
    fn call<'a>(
        &self,
        builtin: usize,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) -> Result<(), Fault> {
        let (question, builtin) = BUILTINS[builtin];
        if builtin.scope != Scope::Program {
            return Err(Fault::mistake(
                "a guard cannot count or collect what depends on the configuration: \
                 it is compiled before there is one. Use `left_count` or `right_count`",
            ));
        }
        for label in candidates(self, arguments[0], heap) {
            let name = self.name(label);
            match question {
                Question::Label if !self.is_inner(label) => {}
                Question::RootLabel if !self.is_root(label) => {}
                Question::LabelType => {
                    let base = name.split_once(':').map_or(name, |(base, _)| base);
                    rows.extend([heap.constant(name), heap.constant(base)]);
                }
                _ => rows.push(heap.constant(name)),
            }
        }
        Ok(())
    }
}

/// The labels that `term` might be.
pub(super) fn candidates(labels: &Labels, term: Term, heap: &Heap) -> Range<Label> {
    match term {
        Term::Variable(_) | Term::Unknown(_) => labels.all(),
        _ => heap.text(term).and_then(|name| labels.id(&name)).map_or(0..0, |id| id..id + 1),
    }
}

/// A sentence with its gold tree, and a configuration over it.
pub(super) struct Situation<'s> {
    pub(super) labels: &'s Labels,
    pub(super) sentence: &'s Sentence,
    pub(super) tree: &'s Tree,
    pub(super) config: &'s Configuration,
    /// A query has none.
    pub(super) machine: Option<&'s Machine>,
}

impl World for Situation<'_> {
    fn call<'a>(
        &self,
        builtin: usize,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) -> Result<(), Fault> {
        match BUILTINS[builtin] {
            (_, Builtin { scope: Scope::Program, .. }) => {
                return self.labels.call(builtin, arguments, heap, rows);
            }
            (question, Builtin { scope: Scope::Sentence, name, .. }) => {
                self.about_sentence(question, name, arguments, heap, rows);
            }
            (question, _) => self.about_configuration(question, arguments, heap, rows),
        }
        Ok(())
    }
}

impl Situation<'_> {
    /// The positions, the root's included, that `term` might be.
    fn positions(&self, term: Term) -> Range<u32> {
        let end = self.sentence.words.len() as u32 + 1;
        match term.number().and_then(|position| u32::try_from(position).ok()) {
            Some(position) if position < end => position..position + 1,
            _ if term.is_variable() => 0..end,
            _ => 0..0,
        }
    }

    fn about_sentence<'a>(
        &self,
        question: Question,
        name: &str,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) {
        let (tree, first) = (self.tree, self.positions(arguments[0]));
        let words = first.clone().filter(|&at| at > 0);
        let words = words.map(|at| (word(at), &self.sentence.words[at as usize - 1]));
        match question {
            Question::Word => rows.extend(words.map(|(term, _)| term)),
            Question::Words => rows.push(Term::Integer(self.sentence.words.len() as i64)),
            Question::Gold => {
                let mut add = |dependent: u32| {
                    let (head, label) = tree.arc(dependent);
                    if head != NONE {
                        let label = heap.constant(self.labels.name(label));
                        rows.extend([word(head), label, word(dependent)]);
                    }
                };
                if arguments[2].is_variable() && first.len() == 1 {
                    tree.dependents(first.start).iter().copied().for_each(add);
                } else {
                    self.positions(arguments[2]).for_each(&mut add);
                }
            }
            Question::Dominates if arguments[1].is_variable() => {
                for head in first {
                    rows.extend(tree.subtree(head).iter().flat_map(|&at| [word(head), word(at)]));
                }
            }
            Question::Dominates => {
                for lower in self.positions(arguments[1]) {
                    let above = first.clone().filter(|&head| tree.dominates(head, lower));
                    rows.extend(above.flat_map(|head| [word(head), word(lower)]));
                }
            }
            Question::ProjectiveOrder => {
                for (at, rank) in first.filter_map(|at| Some((at, tree.projective_order(at)?))) {
                    rows.extend([word(at), Term::Integer(rank.into())]);
                }
            }
            Question::Feature => {
                for (term, own) in words {
                    for (name, value) in
                        own.feats.split('|').filter_map(|pair| pair.split_once('='))
                    {
                        let value = spelling(&Attribute::Feats, value);
                        rows.extend([term, heap.constant(name), heap.constant(&value)]);
                    }
                }
            }
            _ => {
                let attribute = text_attribute(name).expect("the others read a column");
                for (term, own) in words {
                    let text = match attribute {
                        Attribute::Lemma => &own.lemma,
                        Attribute::Upos => &own.upos,
                        Attribute::Xpos => &own.xpos,
                        Attribute::Feats => &own.feats,
                        _ => &own.form,
                    };
                    rows.extend([term, heap.constant(&spelling(&attribute, text))]);
                }
            }
        }
    }

    fn about_configuration<'a>(
        &self,
        question: Question,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) {
        let (config, first) = (self.config, self.positions(arguments[0]));
        let label = |label, heap: &mut Heap<'a>| heap.constant(self.labels.name(label));
        let attached = |words: Range<u32>| {
            let arcs =
                words.map(|at| (config.heads()[at as usize], config.labels()[at as usize], at));
            arcs.filter(|&(head, ..)| head != NONE)
        };
        match question {
            Question::Stack => rows.push(heap.list(config.stack().map(word), NIL)),
            Question::Buffer => rows.push(heap.list(config.buffer().map(word), NIL)),
            Question::InStack => {
                rows.extend(config.stack().filter(|at| first.contains(at)).map(word))
            }
            Question::InBuffer => {
                rows.extend(config.buffer().filter(|at| first.contains(at)).map(word))
            }
            Question::Cell => {
                let filled = |slot: &Slot| config.word(*slot) != NONE;
                if arguments[0].is_variable() {
                    for slot in Slot::all().filter(filled) {
                        rows.extend([heap.constant(&slot.to_string()), word(config.word(slot))]);
                    }
                } else if let Some(slot) =
                    heap.text(arguments[0]).and_then(|name| Slot::named(&name))
                {
                    rows.extend(
                        filled(&slot)
                            .then(|| [arguments[0], word(config.word(slot))])
                            .into_iter()
                            .flatten(),
                    );
                }
            }
            Question::Mode => {
                let mode = self.machine.and_then(|own| own.modes.get(usize::from(config.mode())));
                rows.extend(mode.map(|mode| heap.constant(mode)));
            }
            Question::Last => {
                if let (Some(machine), Some(action)) = (self.machine, config.last()) {
                    let label =
                        if action.label == NO_LABEL { NIL } else { label(action.label, heap) };
                    rows.push(machine.names[usize::from(action.rule)].term(label, heap));
                }
            }
            Question::Attached => rows.extend(attached(first).map(|(.., at)| word(at))),
            Question::Head => {
                rows.extend(attached(first).flat_map(|(head, _, at)| [word(at), word(head)]))
            }
            Question::Deprel => {
                rows.extend(attached(first).flat_map(|(_, own, at)| [word(at), label(own, heap)]));
            }
            Question::Arc if !arguments[2].is_variable() => {
                for (head, own, at) in attached(self.positions(arguments[2])) {
                    rows.extend([word(head), label(own, heap), word(at)]);
                }
            }
            Question::Arc | Question::HasDependent => {
                for head in first {
                    let mut dependents: Vec<_> = config.dependents(head).collect();
                    dependents.sort_unstable();
                    for (dependent, own) in dependents {
                        rows.extend([word(head), label(own, heap)]);
                        rows.extend((question == Question::Arc).then(|| word(dependent)));
                    }
                }
            }
            _ => {
                let side = if question == Question::LeftCount {
                    Fact::LeftCount
                } else {
                    Fact::RightCount
                };
                rows.extend(
                    first.flat_map(|at| [word(at), Term::Integer(config.fact(at, side).into())]),
                );
            }
        }
    }
}
