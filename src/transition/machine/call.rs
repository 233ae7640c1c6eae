//! Calls of a user's predicates that the solver answers while a sentence is parsed.

use std::sync::Arc;

use crate::hash;
use crate::logic::{LogicProgram, Scope};
use crate::syntax::Sources;
use crate::template::Question;

/// Compiled clauses, with the files that they were read from.
#[derive(Clone, Debug)]
pub(crate) struct Definitions {
    pub(crate) program: Arc<LogicProgram>,
    pub(crate) sources: Arc<Sources>,
    /// Whether they serve a parser of graphs, to which the basic tree is given.
    pub(crate) has_basic_tree: bool,
}

/// A predicate with its constant arguments. The others are words, which are given with each call.
#[derive(Clone, Debug)]
pub(crate) struct PredicateCall {
    pub(crate) definitions: Definitions,
    pub(crate) predicate: usize,
    pub(crate) arguments: Vec<Option<String>>,
    pub(crate) question: Question,
    /// Equal calls have the same identity, and so share their answers.
    pub(crate) identity: u64,
}

impl PredicateCall {
    pub(crate) fn new(
        definitions: &Definitions,
        predicate: usize,
        arguments: Vec<Option<String>>,
        question: Question,
    ) -> Self {
        let program = Arc::as_ptr(&definitions.program).addr() as u64;
        let texts = arguments.iter().map(|text| text.as_deref().map_or(0, hash::text));
        let identity =
            texts.chain([program, predicate as u64, question as u64]).fold(0, hash::combine);
        Self { definitions: definitions.clone(), predicate, arguments, question, identity }
    }

    /// The predicate as in `agree/2`.
    pub(crate) fn name(&self) -> String {
        self.definitions.program.predicates[self.predicate].to_string()
    }

    pub(crate) fn reads_configuration(&self) -> bool {
        self.definitions.program.predicates[self.predicate].scope == Scope::Configuration
    }

    /// Whether it reads facts from a table file.
    pub(crate) fn reads_table(&self) -> bool {
        let program = &self.definitions.program;
        program.called_from(self.predicate).iter().any(|&it| program.predicates[it].has_table)
    }
}
