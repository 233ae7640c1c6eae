//! A static oracle that the grammar declares. In each configuration, its `oracle` clauses name the
//! next action, as in `oracle(left(L)) :- cell(s0, H), cell(s1, D), gold(H, L, D).`

use super::base::{Failure, MAX_STEPS, Oracle, Target};
use crate::corpus::NO_LABEL;
use crate::corpus::indexed_tree::NO_WORD;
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
        let (Target { sentence, columns, .. }, machine) = (target, self.machine);
        let arena = Arena::default();
        let mut solver = Solver::new(&self.grammar.program, &arena, MAX_STEPS);
        let mut current = Configuration::start(machine, sentence.words.len());
        let (mut actions, mut earlier) = (Vec::new(), current.clone());
        while !machine.is_final(&current.view(columns)) {
            *work += 16;
            let action =
                self.choose(&mut solver, predicate, target, &current).map_err(|fault| {
                    *work += MAX_STEPS;
                    self.failure(fault, sentence, &current)
                })?;
            let action = action.ok_or(Failure::NotDerivable)?;
            current.apply(machine, action);
            actions.push(action);
            // Brent's cycle detection: `earlier` is kept for twice as long each time.
            if current == earlier {
                return Err(Failure::Endless);
            } else if actions.len().is_power_of_two() {
                earlier = current.clone();
            }
        }
        if current.headless() == 0 { Ok(actions) } else { Err(Failure::NotDerivable) }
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
        let (world, view) = (self.world(target, current), current.view(&target.columns));
        for answer in solver.solve(&world, predicate, &[Term::Variable(0)])? {
            for (index, rule) in self.machine.rules.iter().enumerate() {
                let label = match current.arc_of(rule) {
                    Some((head, dependent)) => match target.tree.arc(dependent) {
                        (gold, _) if gold != head || head == NO_WORD => continue,
                        _ if current.heads()[dependent as usize] != NO_WORD => continue,
                        (_, label) => label,
                    },
                    None if rule.padding => continue,
                    None => NO_LABEL,
                };
                let Some(action) = self.allowed(index, label, &view) else { continue };
                let unifier = &mut solver.unifier;
                let mark = unifier.mark();
                let label = unifier.heap.constant(self.labels.name(label));
                let name = self.machine.names[index].term(label, &mut unifier.heap);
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
