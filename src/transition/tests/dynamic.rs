//! Dynamic oracles against exhaustive search.

use hashbrown::HashMap;

use super::{System, random_tree, shipped, shipped_names, system, tree};
use crate::corpus::indexed_tree::NO_WORD;
use crate::logic::Arena;
use crate::random::Random;
use crate::transition::machine::{Action, Configuration};
use crate::transition::oracle::Failure;
use crate::transition::run::Runner;

/// Tries every way to finish a configuration.
struct Exhaustive<'s> {
    system: &'s System,
    runner: Runner<'s>,
    gold: Configuration,
    known: HashMap<(String, Vec<bool>, u8, bool), u64>,
}

impl Exhaustive<'_> {
    fn actions(&self, current: &Configuration) -> Vec<Action> {
        let mut actions = self.runner.actions(current);
        actions.retain(|action| !self.system.machine.rule(*action).padding);
        actions
    }

    /// The fewest wrong heads and labels from `action` on. Unless `late` arcs count, those that are
    /// built after a change of mode are wrong, but for the root's.
    fn mistakes(&mut self, current: &Configuration, action: Action, late: bool) -> u64 {
        let wrong = current.arc_of(self.system.machine.rule(action)).is_some_and(|(head, at)| {
            let at = at as usize;
            (self.gold.heads()[at], self.gold.labels()[at]) != (head, action.label)
                || (current.mode() > 0 && head > 0 && !late)
        });
        let mut next = current.clone();
        next.apply(&self.system.machine, action);
        let attached = next.stack().map(|word| next.heads()[word as usize] != NO_WORD).collect();
        let key = (next.to_string(), attached, next.mode(), late);
        if !self.known.contains_key(&key) {
            let rest = self.actions(&next).into_iter().map(|then| self.mistakes(&next, then, late));
            let rest = rest.min().unwrap_or(0);
            self.known.insert(key.clone(), rest);
        }
        u64::from(wrong) + self.known[&key]
    }
}

#[test]
fn every_cost_is_that_of_exhaustive_search() {
    let names: Vec<_> =
        shipped_names().filter(|name| shipped(name).oracle().is_dynamic()).collect();
    assert_eq!(names.len(), 3);
    for name in names {
        let (system, mut random) = (shipped(name), Random::new(7));
        let (oracle, machine) = (system.oracle(), &system.machine);
        for case in 0..240 {
            let sentence = random_tree(1 + case % 8, &mut random);
            let derivation = oracle.derive_lifting(&sentence).unwrap().actions;
            let runner = system.runner(&sentence);
            let (start, gold) = (runner.start(), runner.after(&derivation));
            let mut search = Exhaustive { system: &system, runner, gold, known: HashMap::new() };
            for _ in 0..6 {
                let (arena, mut current) = (Arena::default(), start.clone());
                let mut dynamic = oracle.dynamic(&sentence, &derivation, &arena);
                loop {
                    let (costs, actions) = (dynamic.costs().unwrap(), search.actions(&current));
                    let late = current.mode() > 0;
                    let mistakes = |&action| search.mistakes(&current, action, late);
                    let totals: Vec<_> = actions.iter().map(mistakes).collect();
                    let Some(least) = totals.iter().min() else { break assert_eq!(costs, []) };
                    for (&action, total) in actions.iter().zip(&totals) {
                        let best = costs.iter().find(|c| c.action.rule == action.rule).unwrap();
                        let cost = best.cost + u64::from(best.is_gold && best.action != action);
                        assert_eq!(cost, total - least, "{name} {case}: {action:?} at {current}");
                    }
                    let action = costs[random.below(costs.len())].action;
                    current.apply(machine, action);
                    dynamic.apply(action);
                }
            }
        }
    }
}

#[test]
fn an_action_without_a_cost_is_reported() {
    let system = system("include \"arc-hybrid\".\ncost(shift, 0).").unwrap();
    let (oracle, sentence, arena) = (system.oracle(), tree(&[2, 0]), Arena::default());
    let derivation = oracle.derive(&sentence).unwrap();
    let mut dynamic = oracle.dynamic(&sentence, &derivation, &arena);
    dynamic.apply(derivation[0]);
    let Err(Failure::Error(error)) = dynamic.costs() else { panic!("`left` has no cost") };
    let error = error.to_string();
    assert!(error.contains("`left(obj)`") && error.contains("test.rules:2:"), "{error}");
}
