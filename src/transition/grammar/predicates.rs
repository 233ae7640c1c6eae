//! Compiles users' predicates, says what they read, and finds those that templates name.

use std::sync::Arc;

use super::builtin::{ABOUT_GOLD, BUILTINS, BuiltinId, column};
use super::clauses::SortedClauses;
use crate::corpus::Sentence;
use crate::hash;
use crate::logic::{LogicProgram, Scope};
use crate::syntax::{Ast, Diagnostic, Sources, Span};
use crate::template::{Attribute, PredicatePath, Question};
use crate::transition::machine::{Definitions, PredicateCall};

impl Definitions {
    pub(crate) fn compile(clauses: &[Ast], sources: &Sources) -> Result<Self, Diagnostic> {
        let program = LogicProgram::new(clauses, &BUILTINS.map(|(_, builtin)| builtin))?;
        Ok(Self {
            program: Arc::new(program),
            sources: Arc::new(sources.clone()),
            has_basic_tree: false,
        })
    }

    /// The same definitions, which may read the basic tree if they serve a grammar that `is_graph`.
    pub(crate) fn for_graphs(self, is_graph: bool) -> Self {
        Self { has_basic_tree: is_graph, ..self }
    }

    /// The predicates among `clauses`, which a template file includes. They may be those of a whole grammar.
    pub(crate) fn included(clauses: &[Ast], sources: &Sources) -> Result<Self, Diagnostic> {
        Self::compile(&SortedClauses::new(clauses)?.plain, sources)
    }

    /// The index of a predicate for which clauses have just been made.
    pub(super) fn generated(&self, name: &str, arity: usize) -> usize {
        self.program.find(name, arity).expect("it has a clause")
    }

    /// Where `predicate` first calls one of the `wanted` built-ins, directly or not.
    pub(crate) fn first_call(&self, predicate: usize, wanted: &[BuiltinId]) -> Option<Span> {
        let mut calls = self.program.builtins_of(predicate).into_iter();
        calls.find(|&(builtin, _)| wanted.contains(&BUILTINS[builtin].0)).map(|(_, span)| span)
    }

    /// Fails if `predicate`, which the `reader` calls, reads the gold tree.
    pub(crate) fn refuse_gold(&self, predicate: usize, reader: &str) -> Result<(), Diagnostic> {
        if let Some(span) =
            self.first_call(predicate, &[BuiltinId::Basic]).filter(|_| !self.has_basic_tree)
        {
            return Err(Diagnostic::new(
                span,
                format!("{reader} can read the basic tree only if the grammar says `graph.`"),
            ));
        }
        let message = || format!("{reader} cannot read the gold tree: the parser has none");
        self.first_call(predicate, &ABOUT_GOLD)
            .map_or(Ok(()), |span| Err(Diagnostic::new(span, message())))
    }

    /// Whether `predicate` can tell two sentences apart, by their words or by their length.
    pub(crate) fn reads_sentence(&self, predicate: usize) -> bool {
        let calls =
            self.program.builtins_of(predicate).into_iter().map(|(builtin, _)| BUILTINS[builtin]);
        calls.into_iter().any(|(id, it)| it.scope == Scope::Sentence && id != BuiltinId::Word)
    }

    /// The columns of a word that `predicate` may read.
    pub(crate) fn columns(&self, predicate: usize) -> Vec<Attribute> {
        let read = |(builtin, _): (usize, Span)| match BUILTINS[builtin] {
            (BuiltinId::Candidate, _) => Some(Attribute::Upos),
            (BuiltinId::Feature, _) => Some(Attribute::Feats),
            (_, builtin) => column(builtin.name).map(|(attribute, _)| attribute),
        };
        self.program.builtins_of(predicate).into_iter().filter_map(read).collect()
    }
}

impl PredicateCall {
    /// The call that a template makes, of the first of `known` that defines its predicate.
    pub(crate) fn of_template<'d>(
        path: &PredicatePath,
        known: impl IntoIterator<Item = &'d Definitions>,
    ) -> Result<Self, Diagnostic> {
        let known = Vec::from_iter(known);
        let arity = path.arguments.len() + usize::from(path.question != Question::Holds);
        let find = |&it: &&'d Definitions| Some((it, it.program.find(path.name, arity)?));
        let Some((definitions, predicate)) = known.iter().find_map(find) else {
            let names = known.iter().flat_map(|it| &it.program.predicates).map(ToString::to_string);
            let names = Vec::from_iter(names.filter(|name| !name.starts_with("'$")));
            let wanted = format!("{}/{arity}", path.name);
            let unknown = Diagnostic::unknown(
                path.span,
                "predicate",
                &wanted,
                names.iter().map(String::as_str),
            );
            let nearest = unknown.help.as_ref().map_or(String::new(), |help| format!("{help}; "));
            if BUILTINS.iter().any(|(_, builtin)| builtin.name == path.name) {
                let help = "this is a built-in; call it from a predicate of your own";
                return Err(unknown.help(help));
            }
            let last =
                if arity > path.arguments.len() { "its last argument is the value; " } else { "" };
            let help = format!(
                "{nearest}{last}`include \"FILE.rules\"` gives templates the predicates of a file"
            );
            return Err(unknown.help(help));
        };
        let call = Self::new(definitions, predicate, path.arguments.clone(), path.question);
        let refusal = |mistake: Diagnostic| {
            Diagnostic::new(
                path.span,
                format!("{}\n{}", mistake.message, mistake.render(&definitions.sources)),
            )
        };
        definitions.refuse_gold(predicate, "a template").map_err(refusal).map(|()| call)
    }

    /// The name of a built-in that it calls and that reads more than forms and MISC, if there is one.
    pub(crate) fn builtin_beyond_forms(&self) -> Option<&'static str> {
        use BuiltinId::{Cased, Form, Misc, Word, Words};
        let calls = self.definitions.program.builtins_of(self.predicate).into_iter();
        let mut calls = calls.map(|(builtin, _)| BUILTINS[builtin]);
        calls.find(|(id, _)| ![Cased, Form, Misc, Word, Words].contains(id)).map(|it| it.1.name)
    }

    /// The name of a built-in that it calls and that only a transition system can answer, if there is one.
    pub(crate) fn builtin_about_transitions(&self) -> Option<&'static str> {
        use BuiltinId::{Arc, Attached, Deprel, HasDependent, Head, LeftCount, RightCount};
        let about_arcs = [Arc, Attached, Deprel, HasDependent, Head, LeftCount, RightCount];
        let calls = self.definitions.program.builtins_of(self.predicate).into_iter();
        let mut calls = calls.map(|(builtin, _)| BUILTINS[builtin]);
        calls
            .find(|(id, it)| it.scope == Scope::Configuration && !about_arcs.contains(id))
            .map(|it| it.1.name)
    }

    /// The atom of its program or of `sentence` that has this value in a template, for explanations.
    pub(crate) fn spell(&self, value: u32, sentence: &Sentence) -> Option<String> {
        let atom = self.definitions.program.symbols().find(|name| hash::symbol(name) == value);
        let columns = self.definitions.columns(self.predicate);
        atom.map(str::to_owned).or_else(|| columns.iter().find_map(|it| it.spell(value, sentence)))
    }
}
