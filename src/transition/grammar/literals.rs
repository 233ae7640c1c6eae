//! Finds the constants of a program that stand for labels, tags, features or words.
//!
//! A constant may reach a built-in indirectly, through variables, lists and predicates, as `nsubj` does in
//! `core(nsubj). p(W) :- core(L), deprel(W, L).` So the places that can hold the same value are merged by
//! union-find, as in type inference, and the built-ins give each class its type.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::builtin::{BUILTINS, column};
use super::clauses::SortedClauses;
use super::declarations::head_and_body;
use crate::logic::LogicProgram;
use crate::syntax::{Ast, AstKind, expand_tables};
use crate::template::{Domain, Literal};
use crate::transition::machine::{NamePart, RuleName};

/// The literals of the predicates that a template file includes. There are none if those are at fault.
pub(crate) fn literals_of_predicates(clauses: &[Ast]) -> Vec<Literal> {
    let Ok(sorted) = SortedClauses::new(clauses) else { return Vec::new() };
    let program = LogicProgram::new(&sorted.plain, &BUILTINS.map(|(_, builtin)| builtin));
    program.map_or(Vec::new(), |it| find_literals(&expand_tables(&sorted.plain), &it, (&[], &[])))
}

/// The literals of `clauses`, which belong to `program`. `rules` are the names of its transitions, and
/// `labels` has for each its predicate and the index of the label among that predicate's arguments.
pub(crate) fn find_literals<'n>(
    clauses: impl IntoIterator<Item = &'n Ast>,
    program: &LogicProgram,
    (rules, labels): (&'n [RuleName], &[(usize, usize)]),
) -> Vec<Literal> {
    let mut classes = Classes::default();
    for (name, &(predicate, label)) in rules.iter().zip(labels) {
        let arity = name.arguments.len();
        let in_name = (0..arity).filter(|&index| name.arguments[index] == NamePart::Label);
        let in_name = in_name.map(|index| ValueHolder::InTerm(&name.functor, arity, index));
        for place in in_name.chain([ValueHolder::Argument(predicate, label)]) {
            let class = classes.of(place);
            classes.domains.push((class, Domain::Label));
        }
    }
    for clause in clauses {
        classes.clause += 1;
        let (head, body) = head_and_body(clause);
        [head].into_iter().chain(body).for_each(|goal| classes.goal(goal, program));
    }
    classes.literals()
}

/// A place that holds a value. A list counts as its items.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ValueHolder<'n> {
    /// A variable of the clause with this number.
    Variable(usize, &'n str),
    /// The index of a predicate, and the index of one of its arguments.
    Argument(usize, usize),
    /// A functor's name and arity, and the index of an argument. All terms with that functor share it.
    InTerm(&'n str, usize, usize),
}

#[derive(Default)]
struct Classes<'n> {
    sets: UnionFind<usize>,
    places: HashMap<ValueHolder<'n>, usize>,
    /// What the built-ins give to a class, and the constants that are written in it.
    domains: Vec<(usize, Domain)>,
    constants: Vec<(usize, &'n Ast)>,
    clause: usize,
}

impl<'n> Classes<'n> {
    fn of(&mut self, place: ValueHolder<'n>) -> usize {
        *self.places.entry(place).or_insert_with(|| self.sets.new_set())
    }

    /// Records that `term` stands in a place of `class`.
    fn put(&mut self, term: &'n Ast, class: usize) {
        match &term.kind {
            AstKind::Variable(_) => {
                if let Some(name) = term.named_variable() {
                    let variable = self.of(ValueHolder::Variable(self.clause, name));
                    self.sets.union(variable, class);
                }
            }
            AstKind::List(items, tail) => {
                items.iter().chain(tail.as_deref()).for_each(|item| self.put(item, class));
            }
            AstKind::Compound(name, arguments) if !arguments.is_empty() => {
                for (index, argument) in arguments.iter().enumerate() {
                    let inner = self.of(ValueHolder::InTerm(name, arguments.len(), index));
                    self.put(argument, inner);
                }
            }
            AstKind::Compound(..) | AstKind::Integer(_) => self.constants.push((class, term)),
            AstKind::Table(_) => {}
        }
    }

    fn join(&mut self, terms: impl IntoIterator<Item = &'n Ast>) -> usize {
        let class = self.sets.new_set();
        terms.into_iter().for_each(|term| self.put(term, class));
        class
    }

    fn goal(&mut self, goal: &'n Ast, program: &LogicProgram) {
        let Some((name, arguments)) = goal.as_compound() else { return };
        if let Some(predicate) = program.find(name, arguments.len()) {
            for (index, argument) in arguments.iter().enumerate() {
                let class = self.of(ValueHolder::Argument(predicate, index));
                self.put(argument, class);
            }
            return;
        }
        match (name, arguments) {
            ("," | ";" | "->" | "\\+" | "not" | "forall", goals) => {
                goals.iter().for_each(|inner| self.goal(inner, program));
            }
            ("count", [inner, _]) | ("sum" | "min" | "max", [_, inner, _]) => {
                self.goal(inner, program)
            }
            ("findall", [item, inner, list]) => {
                self.join([item, list]);
                self.goal(inner, program);
            }
            ("=" | "\\=" | "==" | "\\==" | "member" | "append" | "sort" | "last", terms)
            | ("reverse" | "select" | "nextto", terms)
            | ("nth0" | "nth1", [_, terms @ ..]) => {
                self.join(terms);
            }
            _ => {
                for (term, domain) in domains(name, arguments) {
                    let class = self.join([term]);
                    self.domains.push((class, domain));
                }
            }
        }
    }

    fn literals(self) -> Vec<Literal> {
        let mut sets: HashMap<usize, BTreeSet<Domain>> = HashMap::new();
        for (class, domain) in self.domains {
            sets.entry(self.sets.find(class)).or_default().insert(domain);
        }
        let domains: HashMap<_, Arc<[Domain]>> =
            sets.into_iter().map(|(class, set)| (class, set.into_iter().collect())).collect();
        let literal = |(class, node): (usize, &Ast)| {
            let list = self.sets.find(class);
            let domains = domains.get(&list)?.clone();
            Some(Literal { text: node.constant()?, span: node.span, domains, list })
        };
        self.constants.into_iter().filter_map(literal).collect()
    }
}

/// The arguments of a built-in that get their values from a treebank, and which values.
fn domains<'n>(name: &str, arguments: &'n [Ast]) -> Vec<(&'n Ast, Domain)> {
    match (name, arguments) {
        ("label" | "root_label", [label])
        | ("deprel" | "has_dependent", [_, label])
        | ("arc" | "gold" | "basic", [_, label, _]) => vec![(label, Domain::Label)],
        ("candidate", [_, tag]) | ("$candidate", [_, _, tag]) => vec![(tag, Domain::Upos)],
        ("label_type", [label, base]) => vec![(label, Domain::Label), (base, Domain::LabelType)],
        ("feature", [_, feature, value]) => {
            vec![(feature, Domain::FeatureName), (value, Domain::FeatureValue(feature.constant()))]
        }
        (_, [_, value]) => Vec::from_iter(column(name).map(|(_, domain)| (value, domain))),
        _ => Vec::new(),
    }
}
