//! The built-in predicates that the solver's caller declares and answers.

use super::fault::Result;
use super::heap::Heap;
use super::term::Term;

/// The greatest arity of a built-in. The least is 1.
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
    /// Whether a program may define a predicate of the same name, which then hides this one.
    pub(crate) can_be_hidden: bool,
}

/// A goal that the [`World`] answers.
pub(crate) struct BuiltinCall<'c, 'a> {
    pub(crate) arguments: &'c [Term<'a>],
    pub(crate) heap: &'c mut Heap<'a>,
    /// Candidate answers are appended here, each as one term for each argument. The solver unifies
    /// them with `arguments`, so candidates that do not fit need not be left out.
    pub(crate) rows: &'c mut Vec<Term<'a>>,
}

/// The facts outside the program, such as the words of a sentence.
pub(crate) trait World {
    /// `builtin` is an index into the built-ins that the program was compiled with.
    fn call(&self, builtin: usize, call: BuiltinCall) -> Result<()>;
}
