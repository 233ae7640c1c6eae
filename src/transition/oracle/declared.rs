//! A static oracle that the grammar declares. In each configuration, its `oracle` clauses name the
//! next action, as in `oracle(left(L)) :- cell(s0, H), cell(s1, D), gold(H, L, D).`

use super::base::{Failure, MAX_STEPS, Oracle, Target};
use crate::corpus::NO_LABEL;
use crate::logic::{Arena, Fault, Solver, Term};
use crate::transition::machine::{Action, Configuration};

/// The solver steps charged for a transition, so that their limit also bounds a derivation.
const TRANSITION_STEPS: usize = 64;

impl Oracle<'_> {
    /// Derives `target` by asking `predicate`, which is `oracle/1`, for each action. It adds to `work` in
    /// the search's units: 16 states for a transition, and the whole step limit for a fault.
    pub(super) fn follow(
        &self,
        predicate: usize,
        target: &Target,
        work: &mut usize,
    ) -> Result<Vec<Action>, Failure> {
        let (Target { sentence, runner, tree, graph }, arena) = (target, Arena::default());
        let mut solver = Solver::new(&self.grammar.definitions.program, &arena, MAX_STEPS);
        let mut current = runner.start();
        let (mut actions, mut earlier) = (Vec::new(), current.clone());
        while !runner.is_final(&current) {
            *work += 16;
            let action =
                self.choose(&mut solver, predicate, target, &current).map_err(|fault| {
                    *work += MAX_STEPS;
                    self.failure(fault, sentence, &current)
                })?;
            let action = action.ok_or(Failure::NotDerivable)?;
            runner.apply(&mut current, action);
            actions.push(action);
            // Brent's cycle detection: `earlier` is kept for twice as long each time.
            if current == earlier {
                return Err(Failure::Endless);
            } else if actions.len().is_power_of_two() {
                earlier = current.clone();
            }
        }
        if graph.is_some() || self.builds(tree, &current) {
            Ok(actions)
        } else {
            Err(Failure::NotDerivable)
        }
    }

    /// The first answer that names an action which is allowed and builds no wrong arc.
    fn choose<'a>(
        &self,
        solver: &mut Solver<'a>,
        predicate: usize,
        target: &Target,
        current: &Configuration,
    ) -> Result<Option<Action>, Fault> {
        solver.forget_configuration();
        solver.unifier.spend(TRANSITION_STEPS)?;
        let successors =
            target.successors(current, |arc| target.lacked_label(current, arc).is_some());
        for answer in solver.solve(&self.world(target, current), predicate, &[Term::Variable(0)])? {
            for allowed in &successors {
                let label = allowed
                    .arc
                    .and_then(|arc| target.lacked_label(current, arc))
                    .unwrap_or(NO_LABEL);
                let Some(action) = allowed.with_label(label) else { continue };
                let unifier = &mut solver.unifier;
                let (mark, name) = (unifier.mark(), self.term(allowed, label, &mut unifier.heap));
                let wanted = unifier.rename_apart(answer)?.arguments()[0];
                let fits = unifier.unify(wanted, name)?;
                unifier.undo(mark);
                if fits {
                    return Ok(Some(action));
                }
            }
        }
        Ok(None)
    }
}
