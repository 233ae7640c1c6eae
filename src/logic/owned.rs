//! A solver that owns its memory, so that a parser can keep it among its buffers.

use std::sync::Arc;

use self_cell::self_cell;

use super::heap::Arena;
use super::program::LogicProgram;
use super::solver::Solver;
use super::term::Term;

/// A solver, and terms that its caller keeps from call to call.
pub(crate) struct SolverState<'a> {
    pub(crate) solver: Solver<'a>,
    pub(crate) kept: Vec<Term<'a>>,
    /// Buffers for the arguments of a call and for its solutions.
    pub(crate) arguments: Vec<Term<'a>>,
    pub(crate) found: Vec<Term<'a>>,
}

self_cell!(
    struct WithMemory {
        owner: (Arc<LogicProgram>, Arena),
        #[not_covariant]
        dependent: SolverState,
    }
);

pub(crate) struct OwnedSolver {
    cell: WithMemory,
    max_steps: usize,
}

impl OwnedSolver {
    /// A solver that does at most `max_steps` units of work in each [`OwnedSolver::with`].
    pub(crate) fn new(program: Arc<LogicProgram>, max_steps: usize) -> Self {
        let cell = WithMemory::new((program, Arena::default()), |(program, arena)| {
            let (kept, arguments, found) = Default::default();
            SolverState { solver: Solver::new(program, arena, max_steps), kept, arguments, found }
        });
        Self { cell, max_steps }
    }

    pub(crate) fn solves(&self, program: &Arc<LogicProgram>) -> bool {
        Arc::ptr_eq(&self.cell.borrow_owner().0, program)
    }

    /// Frees all terms and tables, if the terms take more than this many cells.
    pub(crate) fn limit_memory(&mut self, cells: usize) {
        if self.cell.with_dependent(|_, state| state.solver.unifier.heap.size()) > cells {
            *self = Self::new(self.cell.borrow_owner().0.clone(), self.max_steps);
        }
    }

    pub(crate) fn with<T>(&mut self, work: impl for<'a> FnOnce(&mut SolverState<'a>) -> T) -> T {
        self.cell.with_dependent_mut(|_, state| {
            state.solver.unifier.reset_steps();
            work(state)
        })
    }
}
