//! Asks the solver what the rules of the general engine do in a configuration.

use hashbrown::HashSet;

use super::sentence_solver::{SentenceSolver, Situation};
use crate::corpus::NO_LABEL;
use crate::logic::{Fault, Heap, NIL, ROOT, SolverState, Term};
use crate::transition::grammar::{SentenceWorld, word_term};
use crate::transition::machine::{
    Action, General, GeneralRule, Instance, Machine, Outcome, Parameter, RuleFocus, RuleLabels,
};

/// The most instances of one rule in one configuration.
const MAX_INSTANCES: usize = 10_000;
/// A short sentence allows only this many for each pair of positions, so that `check` meets the limit too.
const MAX_INSTANCES_PER_PAIR: usize = 100;
/// A list may hold each word about this many times.
const MAX_COPIES: usize = 4;

/// The general engine's machine and rules.
fn rules_of<'a>(at: &Situation<'a>) -> Option<(&'a Machine, &'a General)> {
    at.machine.and_then(|machine| Some((machine, machine.general.as_ref()?)))
}

impl SentenceSolver {
    pub(crate) fn is_final(&mut self, at: Situation) -> bool {
        let Some((_, general)) = rules_of(&at) else { return false };
        let found = self.solve(
            &general.definitions,
            Some(at),
            || "`final`".into(),
            |state, world| {
                begin_call(state, world);
                let SolverState { solver, arguments, found, .. } = state;
                solver.solve_once(world, general.final_predicate, arguments, 1, found)?;
                Ok(!found.is_empty())
            },
        );
        found.unwrap_or(false)
    }

    /// Calls `each` with the instances of a rule. Those that the whole guard allows have an [`Self::outcome`].
    pub(crate) fn instances(&mut self, at: Situation, rule: u8, mut each: impl FnMut(Instance)) {
        let Some((machine, general)) = rules_of(&at) else { return };
        let (shape, solved) =
            (&machine.rules[usize::from(rule)], &general.rules[usize::from(rule)]);
        if shape.choices.is_empty() && !matches!(solved.labels, RuleLabels::Guarded) {
            return;
        }
        let asker = || format!("the rule `{}`", shape.name);
        self.solve(&general.definitions, Some(at), asker, |state, world| {
            let chosen = find_instances(solved, state, world)?;
            let (heap, words) = (&state.solver.unifier.heap, world.sentence.words.len());
            let rows =
                state.found.chunks(state.arguments.len() + 1).map(|row| &row[chosen.clone()]);
            let (is_alone, mut seen, mut count) = (rows.len() == 1, HashSet::new(), 0);
            seen.reserve(if is_alone { 0 } else { rows.len() });
            for row in rows.filter(|&row| is_alone || seen.insert(row)) {
                let limit = MAX_INSTANCES.min(MAX_INSTANCES_PER_PAIR * (words + 1).pow(2));
                if usize::from(count) == limit {
                    let message = format!("too many actions at once: the limit is {limit} here");
                    return Err(Fault::mistake(message).at(span(general, solved)));
                }
                let action = Action { rule, instance: count, label: NO_LABEL };
                let instance = read_instance(action, solved, row, words, heap);
                each(instance.map_err(|fault| fault.at(span(general, solved)))?);
                count += 1;
            }
            Ok(())
        });
    }

    /// Records as this sentence's error that `rule` has led back to the configuration `at`.
    pub(crate) fn fail_for_loop(&mut self, at: Situation, rule: u8) {
        let (Some((machine, general)), rule) = (rules_of(&at), usize::from(rule)) else { return };
        let asker = || format!("the rule `{}`", machine.rules[rule].name);
        let mistake =
            Fault::mistake("it leads back to an earlier configuration, so a derivation never ends");
        let mistake = mistake.at(span(general, &general.rules[rule]));
        self.solve::<()>(&general.definitions, Some(at), asker, |_, _| Err(mistake));
    }

    /// What an instance leads to, or `None` if the guard does not allow it after all.
    pub(crate) fn outcome(&mut self, at: Situation, instance: &Instance) -> Option<Outcome> {
        let (machine, general) = rules_of(&at)?;
        let rule = &general.rules[usize::from(instance.action.rule)];
        let asker = || format!("the rule `{}`", machine.rule(instance.action).name);
        self.solve(&general.definitions, Some(at), asker, |state, world| {
            find_outcome(rule, instance, state, world)
                .map_err(|fault| fault.at(span(general, rule)))
        })?
    }
}

fn span(general: &General, rule: &GeneralRule) -> crate::syntax::Span {
    general.definitions.program.predicates[rule.predicate].span
}

/// Starts the arguments of a call with the lists and the mode. Their terms are kept for the next call.
fn begin_call(
    SolverState { solver, kept, arguments, .. }: &mut SolverState,
    world: &SentenceWorld,
) {
    if kept.is_empty() {
        let (heap, current) = (&mut solver.unifier.heap, world.configuration);
        let list = |cells: &[u32]| heap.list(cells.iter().rev().copied().map(word_term), NIL);
        kept.extend(current.lists().map(list));
        let mode = world.machine.and_then(|machine| machine.modes.get(usize::from(current.mode())));
        kept.push(mode.map_or(NIL, |mode| heap.constant(mode)));
    }
    arguments.clone_from(kept);
}

/// Leaves a row of arguments for each instance among the solutions, and returns where in a row its
/// parameters and words are.
fn find_instances(
    rule: &GeneralRule,
    state: &mut SolverState,
    world: &SentenceWorld,
) -> Result<std::ops::Range<usize>, Fault> {
    begin_call(state, world);
    let SolverState { solver, arguments, found, .. } = state;
    let count = rule.parameters
        + if rule.focus == RuleFocus::OfGrammar { 0 } else { 2 }
        + usize::from(rule.has_tag);
    let chosen = arguments.len()..arguments.len() + count;
    arguments.extend((0..count as u32).map(Term::Variable));
    let most = if count == 0 { 1 } else { usize::MAX };
    solver.solve_once(world, rule.instance_predicate, arguments, most, found)?;
    if found.iter().any(|term| term.variables() > 0) {
        // The first goals that name a variable need not give it a value, so the whole guard is run.
        arguments.extend((count..count + chosen.start).map(|it| Term::Variable(it as u32)));
        solver.solve_once(world, rule.predicate, arguments, most, found)?;
    }
    Ok(chosen)
}

fn read_instance(
    action: Action,
    rule: &GeneralRule,
    row: &[Term],
    length: usize,
    heap: &Heap,
) -> Result<Instance, Fault> {
    let (row, tagged) = row.split_at(row.len() - usize::from(rule.has_tag));
    let (parameters, words) = row.split_at(rule.parameters);
    let parameter = |&term: &Term| {
        let mistake = || format!("a parameter is an integer or an atom, not `{}`", heap.show(term));
        Parameter::of(term, heap).ok_or_else(|| Fault::mistake(mistake()))
    };
    let words = match *words {
        [one, other] => Some([position(one, length, heap)?, position(other, length, heap)?]),
        _ => None,
    };
    Ok(Instance {
        action,
        parameters: parameters.iter().map(parameter).collect::<Result<_, _>>()?,
        words,
        tagged: tagged.first().map(|&word| position(word, length, heap)).transpose()?,
    })
}

fn position(term: Term, length: usize, heap: &Heap) -> Result<u32, Fault> {
    match term {
        Term::Integer(at) if (1..=length as i64).contains(&at) => Ok(at as u32),
        _ if term == ROOT => Ok(0),
        _ => Err(Fault::mistake(format!("`{}` is neither a word nor `root`", heap.show(term)))),
    }
}

fn find_outcome(
    rule: &GeneralRule,
    instance: &Instance,
    state: &mut SolverState,
    world: &SentenceWorld,
) -> Result<Option<Outcome>, Fault> {
    begin_call(state, world);
    let SolverState { solver, arguments, found, .. } = state;
    // The label and the new lists are as many as the old lists and the mode.
    let open = arguments.len();
    arguments.extend(instance.parameters.iter().map(|it| it.term(&mut solver.unifier.heap)));
    arguments.extend(instance.words.into_iter().flatten().chain(instance.tagged).map(word_term));
    let label = arguments.len();
    arguments.extend((0..open as u32).map(Term::Variable));
    solver.solve_once(world, rule.predicate, arguments, usize::MAX, found)?;
    let (heap, rows) = (&solver.unifier.heap, found.chunks(arguments.len() + 1));
    let lists = label + 1..arguments.len();
    let Some(first) = found.get(lists.clone()) else { return Ok(None) };
    if rows.clone().any(|row| row[lists.clone()] != *first) {
        return Err(Fault::mistake(
            "one action leads to several configurations. Add what tells them apart to the rule's \
             name, as the `K` in `right(K, L)`",
        ));
    }
    let named = rows.filter_map(|row| world.labels.id(&heap.text(row[label])?));
    let mut labels = Vec::from_iter(named);
    labels.sort_unstable();
    labels.dedup();
    if labels.is_empty() && matches!(rule.labels, RuleLabels::Guarded) {
        return Ok(None);
    }
    let lists = first.iter().map(|&list| read_list(list, world.sentence.words.len(), heap));
    Ok(Some(Outcome { lists: lists.collect::<Result<_, _>>()?, labels }))
}

/// The words of a list, with its first one last.
fn read_list(list: Term, length: usize, heap: &Heap) -> Result<Vec<u32>, Fault> {
    let (mut words, mut rest) =
        (Vec::with_capacity(if list == NIL { 0 } else { length + 1 }), list);
    while let Some((first, others)) = rest.split() {
        words.push(position(first, length, heap)?);
        rest = others;
    }
    if rest != NIL {
        return Err(Fault::mistake(format!("`{}` is no list of words", heap.show(list))));
    } else if words.len() > MAX_COPIES * (length + 1) {
        let message =
            format!("a list keeps growing: the limit is {MAX_COPIES} cells for each word");
        return Err(Fault::mistake(message));
    }
    words.reverse();
    Ok(words)
}
