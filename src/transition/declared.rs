//! Follows a grammar's own `oracle` clauses.

use super::builtin::Situation;
use super::tree::Tree;
use super::{Action, Configuration, Failure, NO_LABEL, NONE, Oracle};
use crate::corpus::Sentence;
use crate::logic::{Arena, Fault, Solver, Term};
use crate::template::Columns;

/// The solver's steps for one sentence.
pub(super) const MAX_STEPS: usize = 50_000_000;
/// What a transition costs, in steps, so that the limit bounds the length of a derivation too.
const TRANSITION: usize = 64;

impl Oracle<'_> {
    pub(super) fn follow(
        &self,
        predicate: usize,
        sentence: &Sentence,
        tree: &Tree,
        columns: &Columns,
        work: &mut usize,
    ) -> Result<Vec<Action>, Failure> {
        let (labels, machine, arena) = (self.labels, self.machine, Arena::default());
        let mut solver = Solver::new(&self.grammar.definition.program, &arena, MAX_STEPS);
        let mut config = Configuration::start(machine, sentence.words.len());
        let (mut actions, mut earlier) = (Vec::new(), config.clone());
        while !machine.is_final(&config.view(columns)) {
            *work += 16;
            let now = Situation { labels, sentence, tree, config: &config, machine: Some(machine) };
            let action = self.choose(&mut solver, predicate, &now, columns).map_err(|fault| {
                *work += MAX_STEPS;
                self.failure(fault, sentence, &config)
            })?;
            let action = action.ok_or(Failure::NotDerivable)?;
            config.apply(machine, action);
            actions.push(action);
            // Brent's method: a loop shows once the kept configuration is in it, and is kept long enough.
            if config == earlier {
                return Err(Failure::Endless);
            } else if actions.len().is_power_of_two() {
                earlier = config.clone();
            }
        }
        if config.heads()[1..].contains(&NONE) { Err(Failure::NotDerivable) } else { Ok(actions) }
    }

    /// What becomes of a fault in the oracle's clauses.
    pub(super) fn failure(
        &self,
        fault: Fault,
        sentence: &Sentence,
        config: &Configuration,
    ) -> Failure {
        if fault.is_limit() {
            return Failure::GaveUp;
        }
        let place = sentence.error(0, format!("the oracle failed at {config}"));
        Failure::Error(fault.diagnostic().render_on(self.grammar.sources(), place))
    }

    /// The first answer that names an action which is allowed and builds no wrong arc.
    fn choose<'a>(
        &self,
        solver: &mut Solver<'a>,
        predicate: usize,
        now: &Situation,
        columns: &Columns,
    ) -> Result<Option<Action>, Fault> {
        solver.forget_configuration();
        solver.unifier.spend(TRANSITION)?;
        let (config, view) = (now.config, now.config.view(columns));
        for answer in solver.solve(now, predicate, &[Term::Variable(0)])?.to_vec() {
            for (index, rule) in self.machine.rules.iter().enumerate() {
                let label = match rule.arc.map(|(head, own)| (config.word(head), config.word(own)))
                {
                    Some((head, dependent)) => match now.tree.arc(dependent) {
                        (gold, _) if gold != head || head == NONE => continue,
                        _ if config.heads()[dependent as usize] != NONE => continue,
                        (_, label) => label,
                    },
                    None if rule.padding => continue,
                    None => NO_LABEL,
                };
                let Some(action) = self.allowed(index, label, &view) else { continue };
                let unifier = &mut solver.unifier;
                let (mark, label) =
                    (unifier.mark(), unifier.heap.constant(self.labels.name(label)));
                let name = self.machine.names[index].term(label, &mut unifier.heap);
                let wanted = unifier.instance(answer)?.arguments()[0];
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
