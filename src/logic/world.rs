//! The built-in predicates that the solver's caller declares and answers.

use super::fault::Result;
use super::heap::Heap;
use super::term::Term;

/// The most arguments that a built-in can have. It has at least one.
pub(super) const MAX_ARITY: usize = 3;

/// What a predicate's answers depend on, and so how long its tables stay valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    #[default]
    Program,
    Sentence,
    Configuration,
}

/// The declaration of a predicate that the [`World`] answers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    pub(crate) arity: usize,
    pub(crate) scope: Scope,
}

/// The facts outside the program, such as the words of a sentence.
pub(crate) trait World {
    /// Appends candidate answers to `rows`, each as one term for each argument. The solver unifies
    /// them with `arguments`, so candidates that do not fit need not be left out.
    fn call<'a>(
        &self,
        builtin: usize,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) -> Result<()>;
}
