//! Answers the built-ins that read a sentence, its gold tree or a configuration, for the solver.
//! `compile/symbolic.rs` answers some of them for compiled guards, and the two must agree.

use std::ops::Range;

use super::builtin::{ABOUT_GOLD, BUILTINS, BuiltinId, column};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::ud::label_type;
use crate::corpus::{Labels, MAX_CANDIDATES, NO_LABEL, Sentence, normalize, split_deps};
use crate::logic::{Builtin, BuiltinCall, Fault, Heap, NIL, ROOT, Scope, Term, World};
use crate::template::Domain;
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{CellFact, Configuration, MAX_STACKS, Machine, Place, Slot};

/// The term for a position: the atom `root` for 0, and an integer for a word.
pub(crate) fn word_term<'a>(position: u32) -> Term<'a> {
    if position == 0 { ROOT } else { Term::Integer(position.into()) }
}

/// A sentence with its gold tree, and a configuration over it.
pub(crate) struct SentenceWorld<'s> {
    pub(crate) labels: &'s Labels,
    pub(crate) sentence: &'s Sentence,
    /// A running parser has none, and its programs are known not to ask for it.
    pub(crate) tree: Option<&'s GoldTree>,
    pub(crate) configuration: &'s Configuration,
    /// The machine, for the names of modes and actions. A query has none.
    pub(crate) machine: Option<&'s Machine>,
}

/// A sentence whose arcs have all been built, as queries and constraints see it.
pub(crate) struct FinishedTree<'s> {
    sentence: &'s Sentence,
    labels: Labels,
    tree: GoldTree,
    configuration: Configuration,
}

impl<'s> FinishedTree<'s> {
    /// The heads of `sentence` must lie within it, but some may be missing.
    pub(crate) fn of(sentence: &'s Sentence) -> crate::error::Result<Self> {
        let labels = Labels::collect(std::slice::from_ref(sentence))?;
        let tree = GoldTree::of(sentence, &labels);
        let mut configuration = Configuration::empty(sentence.words.len());
        for word in (1..=tree.words()).filter(|&word| tree.head(word) != NO_WORD) {
            configuration.attach(tree.head(word), tree.label(word), word);
        }
        Ok(Self { sentence, labels, tree, configuration })
    }

    pub(crate) fn world(&self) -> impl World {
        let Self { sentence, labels, tree, configuration } = self;
        SentenceWorld { labels, sentence, tree: Some(tree), configuration, machine: None }
    }
}

impl World for SentenceWorld<'_> {
    fn call(&self, builtin: usize, call: BuiltinCall) -> Result<(), Fault> {
        let (asked, Builtin { scope, name, .. }) = BUILTINS[builtin];
        let is_graph = self.machine.is_some_and(|machine| machine.is_graph);
        match scope {
            // A query may ask for the type of a label in DEPS, which is none of the tree's.
            Scope::Program if asked == BuiltinId::LabelType && self.machine.is_none() => {
                match call.heap.text(call.arguments[0]).map(|label| label.to_string()) {
                    Some(label) => call
                        .rows
                        .extend([call.arguments[0], call.heap.constant(label_type(&label))]),
                    None => self.labels.call(builtin, call)?,
                }
            }
            Scope::Program => self.labels.call(builtin, call)?,
            Scope::Sentence
                if asked == BuiltinId::Enhanced || asked == BuiltinId::Gold && is_graph =>
            {
                self.about_graph(call)
            }
            Scope::Sentence if asked == BuiltinId::Basic => self.about_basic_tree(call),
            Scope::Sentence if ABOUT_GOLD.contains(&asked) => self.about_gold_tree(asked, call)?,
            Scope::Sentence => self.about_sentence(asked, name, call),
            Scope::Configuration => self.about_configuration(asked, call),
        }
        Ok(())
    }
}

impl SentenceWorld<'_> {
    /// The positions, the root's included, that `term` might be.
    fn positions(&self, term: Term) -> Range<u32> {
        let end = self.sentence.words.len() as u32 + 1;
        match term.number().and_then(|position| u32::try_from(position).ok()) {
            Some(position) if position < end => position..position + 1,
            _ if term.is_variable() => 0..end,
            _ => 0..0,
        }
    }

    /// The arcs of DEPS. An empty node is an atom such as `'8.1'`.
    fn about_graph(&self, BuiltinCall { arguments, heap, rows }: BuiltinCall) {
        let words = self.positions(arguments[2]).filter(|&at| at > 0);
        let words = words.map(|at| (word_term(at), self.sentence.words[at as usize - 1].deps()));
        let empty = Vec::from_iter(
            self.sentence.empty_node_deps().map(|(id, deps)| (heap.constant(id), deps)),
        );
        for (dependent, deps) in words.chain(empty) {
            for (head, label) in split_deps(deps) {
                let head = head.parse().map_or_else(|_| heap.constant(head), word_term);
                rows.extend([head, heap.constant(label), dependent]);
            }
        }
    }

    fn about_basic_tree(&self, BuiltinCall { arguments, heap, rows }: BuiltinCall) {
        let heads = self.positions(arguments[0]);
        for at in self.positions(arguments[2]).filter(|&at| at > 0) {
            let word = &self.sentence.words[at as usize - 1];
            if let Some(head) =
                word.head.map(|head| head as u32).filter(|head| heads.contains(head))
            {
                rows.extend([word_term(head), heap.constant(&word.deprel), word_term(at)]);
            }
        }
    }

    fn about_gold_tree(&self, asked: BuiltinId, call: BuiltinCall) -> Result<(), Fault> {
        let BuiltinCall { arguments, heap, rows } = call;
        let tree = self.tree.ok_or_else(|| Fault::mistake("the parser has no gold tree"))?;
        let first = self.positions(arguments[0]);
        match asked {
            BuiltinId::Gold => {
                let mut add = |dependent: u32| {
                    let (head, label) = tree.arc(dependent);
                    if head != NO_WORD {
                        let label = heap.constant(self.labels.name(label));
                        rows.extend([word_term(head), label, word_term(dependent)]);
                    }
                };
                if arguments[2].is_variable() && first.len() == 1 {
                    tree.dependents(first.start).iter().copied().for_each(add);
                } else {
                    self.positions(arguments[2]).for_each(&mut add);
                }
            }
            BuiltinId::Dominates if arguments[1].is_variable() => {
                for head in first {
                    rows.extend(tree.subtree(head).iter().flat_map(|&w| [head, w]).map(word_term));
                }
            }
            BuiltinId::Dominates => {
                for lower in self.positions(arguments[1]) {
                    let above = first.clone().filter(|&head| tree.dominates(head, lower));
                    rows.extend(above.flat_map(|head| [word_term(head), word_term(lower)]));
                }
            }
            _ => {
                for (at, rank) in first.filter_map(|at| Some((at, tree.projective_order(at)?))) {
                    rows.extend([word_term(at), Term::Integer(rank.into())]);
                }
            }
        }
        Ok(())
    }

    fn about_sentence(&self, asked: BuiltinId, name: &str, call: BuiltinCall) {
        let BuiltinCall { arguments, heap, rows } = call;
        let words = self.positions(arguments[0]).filter(|&at| at > 0);
        let words = words.map(|at| (word_term(at), &self.sentence.words[at as usize - 1]));
        match asked {
            BuiltinId::Word => rows.extend(words.map(|(term, _)| term)),
            BuiltinId::Words => rows.push(Term::Integer(self.sentence.words.len() as i64)),
            BuiltinId::Candidate | BuiltinId::RankedCandidate => {
                for (term, token) in words {
                    for (rank, upos) in
                        (0..MAX_CANDIDATES).filter_map(|it| Some((it, token.candidate_upos(it)?)))
                    {
                        let rank = (asked == BuiltinId::RankedCandidate)
                            .then_some(Term::Integer(rank.into()));
                        rows.extend(
                            [term].into_iter().chain(rank).chain([heap.constant(&normalize(upos))]),
                        );
                    }
                }
            }
            BuiltinId::Feature => {
                for (term, token) in words {
                    for (name, value) in token.features() {
                        let value = Domain::Feats.spelling(value);
                        rows.extend([term, heap.constant(name), heap.constant(&value)]);
                    }
                }
            }
            BuiltinId::Misc => {
                for (term, token) in words {
                    for (name, value) in
                        token.misc.split('|').filter_map(|pair| pair.split_once('='))
                    {
                        rows.extend([term, heap.constant(name), heap.constant(&normalize(value))]);
                    }
                }
            }
            _ => {
                let (_, domain) = column(name).expect("the others read a column");
                for (term, token) in words {
                    domain.each_value(token, |text| rows.extend([term, heap.constant(text)]));
                }
            }
        }
    }

    fn about_configuration<'a>(&self, asked: BuiltinId, call: BuiltinCall<'_, 'a>) {
        let BuiltinCall { arguments, heap, rows } = call;
        let (current, first) = (self.configuration, self.positions(arguments[0]));
        let name = |label, heap: &mut Heap<'a>| heap.constant(self.labels.name(label));
        let heads = current.heads();
        let arcs_to = |words: Range<u32>| {
            words.flat_map(|at| current.heads_of(at).map(move |(head, label)| (head, label, at)))
        };
        let attached = |words: Range<u32>| words.filter(|&at| heads[at as usize] != NO_WORD);
        let is_first = |at: &u32| first.contains(at);
        match asked {
            BuiltinId::Stack => rows.push(heap.list(current.stack().map(word_term), NIL)),
            BuiltinId::Buffer => rows.push(heap.list(current.buffer().map(word_term), NIL)),
            BuiltinId::NthStack => {
                let stacks = current.lists().take(current.lists().count() - 1);
                for (stack, number) in stacks.zip(1..).filter(|(_, number)| {
                    arguments[0].number().is_none_or(|it| it == i64::from(*number))
                }) {
                    let list = heap.list(stack.iter().rev().copied().map(word_term), NIL);
                    rows.extend([word_term(number), list]);
                }
            }
            BuiltinId::InStack => {
                let stacks =
                    (0..MAX_STACKS as u8).flat_map(|it| current.list(Some(it)).iter().rev());
                rows.extend(stacks.copied().filter(is_first).map(word_term));
            }
            BuiltinId::InBuffer => rows.extend(current.buffer().filter(is_first).map(word_term)),
            BuiltinId::Cell if arguments[0].is_variable() => {
                for slot in Slot::all().filter(|&slot| current.word(slot) != NO_WORD) {
                    rows.extend([heap.constant(&slot.to_string()), word_term(current.word(slot))]);
                }
            }
            BuiltinId::Cell => {
                let place = heap.text(arguments[0]).and_then(|name| Place::named(&name));
                if let Some(at) =
                    place.map(|place| current.word_at(place)).filter(|&at| at != NO_WORD)
                {
                    rows.extend([arguments[0], word_term(at)]);
                }
            }
            BuiltinId::Mode => {
                let modes = self.machine.map_or(&[][..], |machine| &machine.modes);
                rows.extend(modes.get(usize::from(current.mode())).map(|mode| heap.constant(mode)));
            }
            BuiltinId::Last => {
                if let (Some(machine), Some(last)) = (self.machine, current.last()) {
                    let label = if last.label == NO_LABEL { NIL } else { name(last.label, heap) };
                    let name = &machine.names[usize::from(last.rule)];
                    rows.push(name.term(label, current.last_parameters(), heap));
                }
            }
            BuiltinId::Attached => rows.extend(attached(first).map(word_term)),
            BuiltinId::Head => {
                rows.extend(arcs_to(first).flat_map(|(head, _, at)| [at, head]).map(word_term));
            }
            BuiltinId::Deprel => {
                for (_, label, at) in arcs_to(first) {
                    rows.extend([word_term(at), name(label, heap)]);
                }
            }
            BuiltinId::Arc if !arguments[2].is_variable() => {
                for (head, label, at) in arcs_to(self.positions(arguments[2])) {
                    rows.extend([word_term(head), name(label, heap), word_term(at)]);
                }
            }
            BuiltinId::Arc | BuiltinId::HasDependent => {
                for head in first {
                    let mut dependents: Vec<_> = current.dependents(head).collect();
                    dependents.sort_unstable();
                    for (dependent, label) in dependents {
                        rows.extend([word_term(head), name(label, heap)]);
                        rows.extend((asked == BuiltinId::Arc).then(|| word_term(dependent)));
                    }
                }
            }
            _ => {
                let is_left = asked == BuiltinId::LeftCount;
                let side = if is_left { CellFact::LeftCount } else { CellFact::RightCount };
                let count = |at| Term::Integer(current.fact(at, side).into());
                rows.extend(first.flat_map(|at| [word_term(at), count(at)]));
            }
        }
    }
}
