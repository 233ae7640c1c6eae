//! Dynamic oracles against exhaustive search.

use hashbrown::HashMap;

use super::{System, random_tree, shipped, shipped_names, system, tree};
use crate::logic::Arena;
use crate::random::Random;
use crate::template::Columns;
use crate::transition::{Action, Configuration, Failure, NONE};

/// Tries every way to finish a configuration.
struct Exhaustive<'s> {
    system: &'s System,
    gold: Configuration,
    known: HashMap<(String, Vec<bool>, u8, bool), u64>,
}

impl Exhaustive<'_> {
    fn actions(&self, config: &Configuration) -> Vec<Action> {
        let (machine, columns) = (&self.system.machine, Columns::default());
        let mut actions = config.actions(machine, &columns);
        actions.retain(|action| !machine.rules[usize::from(action.rule)].padding);
        actions
    }

    /// The fewest wrong heads and labels from `action` on. Unless `late` arcs count, those that are
    /// built after a change of mode are wrong, but for the root's.
    fn mistakes(&mut self, config: &Configuration, action: Action, late: bool) -> u64 {
        let arc = self.system.machine.rules[usize::from(action.rule)].arc;
        let wrong = arc.is_some_and(|(head, dependent)| {
            let (head, at) = (config.word(head), config.word(dependent) as usize);
            (self.gold.heads()[at], self.gold.labels()[at]) != (head, action.label)
                || (config.mode() > 0 && head > 0 && !late)
        });
        let mut next = config.clone();
        next.apply(&self.system.machine, action);
        let attached = next.stack().map(|word| next.heads()[word as usize] != NONE).collect();
        let key = (next.to_string(), attached, next.mode(), late);
        if !self.known.contains_key(&key) {
            let rest = self.actions(&next).into_iter().map(|own| self.mistakes(&next, own, late));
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
            let start = Configuration::start(machine, sentence.words.len());
            let mut search =
                Exhaustive { system: &system, gold: start.clone(), known: HashMap::new() };
            derivation.iter().for_each(|&action| search.gold.apply(machine, action));
            for _ in 0..6 {
                let (arena, mut config) = (Arena::default(), start.clone());
                let mut dynamic = oracle.dynamic(&sentence, &derivation, &arena);
                loop {
                    let (costs, actions) = (dynamic.costs().unwrap(), search.actions(&config));
                    let late = config.mode() > 0;
                    let all: Vec<_> =
                        actions.iter().map(|&own| search.mistakes(&config, own, late)).collect();
                    let Some(least) = all.iter().min() else { break assert_eq!(costs, []) };
                    for (action, mistakes) in actions.iter().zip(&all) {
                        let priced =
                            costs.iter().find(|own| own.action.rule == action.rule).unwrap();
                        let cost =
                            priced.cost + u64::from(priced.is_gold && priced.action != *action);
                        let (action, gold) =
                            (machine.describe(*action, &system.labels), search.gold.heads());
                        assert_eq!(
                            cost,
                            mistakes - least,
                            "{name}: {action} at {config} for {gold:?}"
                        );
                    }
                    let action = costs[random.below(costs.len())].action;
                    config.apply(machine, action);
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
    let derivation = oracle.derive(&sentence).unwrap().actions;
    let mut dynamic = oracle.dynamic(&sentence, &derivation, &arena);
    dynamic.apply(derivation[0]);
    let Err(Failure::Error(error)) = dynamic.costs() else { panic!("`left` has no cost") };
    let error = error.to_string();
    assert!(error.contains("`left(obj)`") && error.contains("test.rules:2:"), "{error}");
}
