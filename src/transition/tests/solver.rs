//! The actions that the solver allows, which is the reference for the compiled guards.

use crate::corpus::{Labels, NO_LABEL, Sentence};
use crate::logic::{Arena, NIL, Solver, Term};
use crate::transition::gold_tree::GoldTree;
use crate::transition::grammar::{Grammar, SentenceWorld, word_term};
use crate::transition::machine::Action;
use crate::transition::run::Runner;

/// The actions that the grammar's clauses allow after the actions `taken`, sorted by rule and then
/// by label. No compiled guard takes part. A final configuration allows only padding.
pub(crate) fn solver_actions(
    grammar: &Grammar,
    labels: &Labels,
    sentence: &Sentence,
    taken: &[Action],
) -> Vec<Action> {
    solve(grammar, labels, sentence, taken).0
}

/// [`solver_actions`], and whether the configuration is final. It also asserts that each action has
/// the result that the right side of its clause states.
pub(super) fn solve(
    grammar: &Grammar,
    labels: &Labels,
    sentence: &Sentence,
    taken: &[Action],
) -> (Vec<Action>, bool) {
    let arena = Arena::default();
    let (machine, tree) = (&grammar.unguarded, Some(&GoldTree::of(sentence, labels)));
    let configuration = &Runner::new(machine, labels, sentence).after(taken);
    let world = SentenceWorld { labels, sentence, tree, configuration, machine: Some(machine) };
    let (mut solver, mut actions) =
        (Solver::new(&grammar.definitions.program, &arena, usize::MAX), vec![]);
    let is_final = !solver.solve(&world, grammar.final_predicate, &[]).unwrap().is_empty();
    for (rule, index) in machine.rules.iter().zip(0..).filter(|pair| pair.0.padding || !is_final) {
        for label in if rule.arc.is_some() { labels.all().collect() } else { vec![NO_LABEL] } {
            let name = rule.arc.map_or(NIL, |_| solver.unifier.heap.constant(labels.name(label)));
            let goal = [&[name][..], &[0, 1, 2, 3].map(Term::Variable)].concat();
            let answers = solver.solve(&world, grammar.predicates[usize::from(index)], &goal);
            let Some(&answer) = answers.unwrap().first() else { continue };
            let [_, stack, buffer, mode, arc] = *answer.arguments() else { unreachable!() };
            let (mut next, heap) = (configuration.clone(), &solver.unifier.heap);
            next.apply(machine, Action::new(index, label));
            assert_eq!(format!("{}, {}", heap.show(stack), heap.show(buffer)), next.to_string());
            let mode = heap.text(mode).and_then(|new| machine.modes.iter().position(|m| *m == new));
            assert_eq!(mode.unwrap_or(configuration.mode().into()), usize::from(next.mode()));
            let new = (0..).zip(next.heads()).filter(|&(at, &to)| to != configuration.heads()[at]);
            let new = new.flat_map(|(at, &head)| [word_term(head), name, word_term(at as u32)]);
            assert_eq!(new.collect::<Vec<_>>(), arc.arguments());
            actions.push(Action::new(index, label));
        }
    }
    (actions, is_final)
}
