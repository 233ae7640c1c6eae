//! The solver of the sentence that is being parsed, with the answers that it has given.
//!
//! Searches and templates cannot stop at an error. So the first one is kept, later goals fail at once, and
//! whoever owns the solver asks for the error when the sentence is done.

use std::ops::Range;

use hashbrown::HashMap;

use crate::corpus::{Labels, Readings, Sentence};
use crate::error::{Error, Result};
use crate::hash;
use crate::logic::{Fault, Heap, OwnedSolver, SolverState, Term};
use crate::template::{ABSENT, Question};
use crate::transition::grammar::{SentenceWorld, word_term};
use crate::transition::machine::{Configuration, Definitions, Machine, Parameter, PredicateCall};

/// The most steps for one question: a rule in one configuration, or a predicate of some words.
const MAX_STEPS: usize = 5_000_000;
/// A solver's terms are freed before a sentence, and before a question, if they take more cells than this.
const MAX_KEPT_CELLS: [usize; 2] = [20_000, 1_000_000];
/// The answers are forgotten when there are more than this many.
const MAX_ANSWERS: usize = 1 << 18;
const MAX_VALUES: usize = 1000;

/// A configuration that the solver is asked about.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) configuration: &'a Configuration,
    /// A hash of all of it, by which the solver knows whether its tables still hold.
    pub(crate) identity: u64,
    /// A tree that no transitions have built has no machine.
    pub(crate) machine: Option<&'a Machine>,
}

impl<'a> Situation<'a> {
    pub(crate) fn new(configuration: &'a Configuration, machine: Option<&'a Machine>) -> Self {
        let history = configuration.digest_of_history(true, true);
        let identity = hash::combine(configuration.digest_of_lists(), history);
        Self { configuration, identity, machine }
    }
}

#[derive(Default)]
pub(crate) struct SentenceSolver {
    sentence: Sentence,
    /// The position and the rank of each word of `sentence` that has another tag than the tagger's first for now.
    ranks: Vec<(u32, u8)>,
    labels: Option<Labels>,
    /// A solver for each program, with the identity of the configuration that its tables are about.
    solvers: Vec<(OwnedSolver, u64)>,
    /// Where the values of each call lie in `values`, by a hash of the call and all that it depends on.
    answers: HashMap<u64, Range<u32>>,
    values: Vec<u32>,
    /// The work since the sentence began.
    pub(crate) steps: usize,
    error: Option<Error>,
    no_configuration: Configuration,
}

impl SentenceSolver {
    pub(crate) fn start(&mut self, sentence: &Sentence, labels: &Labels) {
        self.sentence.clone_from(sentence);
        if self.labels.as_ref() != Some(labels) {
            self.labels = Some(labels.clone());
        }
        // One worker may serve many models, and a model has at most two programs.
        self.solvers.drain(..self.solvers.len().saturating_sub(2));
        for (solver, identity) in &mut self.solvers {
            solver.limit_memory(MAX_KEPT_CELLS[0]);
            solver.with(|state| state.solver.forget_sentence());
            *identity = 0;
        }
        self.ranks.clear();
        self.answers.clear();
        self.values.clear();
        (self.steps, self.error) = (0, None);
    }

    /// Fails with the first error since the sentence began, if there was one. It must start anew then.
    pub(crate) fn check(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Gives words the candidates of these ranks, and all others their first. What was derived from other tags is forgotten.
    fn choose(&mut self, ranks: &[(u32, u8)]) {
        if self.ranks == ranks {
            return;
        }
        let earlier = std::mem::replace(&mut self.ranks, ranks.to_vec())
            .into_iter()
            .map(|(word, _)| (word, 0));
        earlier
            .chain(ranks.iter().copied())
            .for_each(|(word, rank)| self.sentence.words[word as usize - 1].choose(rank));
        for (solver, identity) in &mut self.solvers {
            solver.with(|state| state.solver.forget_sentence());
            *identity = 0;
        }
    }

    /// Runs `work` with the solver of `definitions`. `asker` names the rule or predicate for an error.
    pub(super) fn solve<T>(
        &mut self,
        definitions: &Definitions,
        at: Option<Situation>,
        asker: impl FnOnce() -> String,
        work: impl for<'a> FnOnce(&mut SolverState<'a>, &SentenceWorld) -> Result<T, Fault>,
    ) -> Option<T> {
        at.into_iter().for_each(|at| self.choose(at.configuration.ranks()));
        let Self { sentence, solvers, steps, error: None, no_configuration, .. } = self else {
            return None;
        };
        let known = solvers.iter().position(|(solver, _)| solver.solves(&definitions.program));
        let index = known.unwrap_or_else(|| {
            solvers.push((OwnedSolver::new(definitions.program.clone(), MAX_STEPS), 0));
            solvers.len() - 1
        });
        let world = SentenceWorld {
            labels: self.labels.as_ref()?,
            sentence,
            tree: None,
            configuration: at.map_or(no_configuration, |at| at.configuration),
            machine: at.and_then(|at| at.machine),
        };
        let (solver, identity) = &mut solvers[index];
        solver.limit_memory(MAX_KEPT_CELLS[1]);
        let result = solver.with(|state| {
            if at.is_some_and(|at| std::mem::replace(identity, at.identity) != at.identity) {
                state.solver.forget_configuration();
                state.kept.clear();
            }
            let result = work(state, &world);
            *steps += state.solver.unifier.steps();
            result
        });
        let fault = match result {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        solvers.remove(index);
        let (mut mistake, words) = (fault.diagnostic(), sentence.words.len());
        mistake.message = format!("in {}: {}", asker(), mistake.message);
        let lists = at.filter(|at| at.machine.is_some() && words <= 12);
        let lists = lists.map_or(String::new(), |at| format!(", at {}", at.configuration));
        let place = format!("this happened in a sentence of length {words}{lists}");
        let place =
            if sentence.line == 0 { Error::Invalid(place) } else { sentence.error(0, place) };
        self.error = Some(mistake.render_on(&definitions.sources, place));
        None
    }

    /// The value of a call that asks for one: 1 or 0 for whether it holds, or else [`ABSENT`] for no answer.
    pub(crate) fn value(
        &mut self,
        call: &PredicateCall,
        words: &[u32],
        at: Option<Situation>,
    ) -> u32 {
        match (call.question, self.values(call, words, at).first()) {
            (Question::Holds, first) => first.is_some().into(),
            (_, first) => first.copied().unwrap_or(ABSENT),
        }
    }

    /// The distinct values of a call for the words with these positions or readings. There are none if a word is missing.
    /// `at` must be given if the call reads a configuration.
    pub(crate) fn values(
        &mut self,
        call: &PredicateCall,
        words: &[u32],
        at: Option<Situation>,
    ) -> &[u32] {
        let (length, readings) =
            (self.sentence.words.len(), Readings::of(self.sentence.words.len()));
        if words
            .iter()
            .any(|&word| word as usize > length && readings.split(word).0 as usize > length)
        {
            return &[];
        }
        let at = at.filter(|at| call.reads_configuration() || !at.configuration.ranks().is_empty());
        let start = call.identity ^ at.map_or(0, |at| at.identity);
        let key = words.iter().fold(start, |key, &word| hash::combine(key, word.into()));
        let range = self.answers.get(&key).cloned().unwrap_or_else(|| {
            let mut values = std::mem::take(&mut self.values);
            if self.answers.len() + values.len() > MAX_ANSWERS {
                self.answers.clear();
                values.clear();
            }
            let start = values.len() as u32;
            let chosen = words.iter().map(|&word| readings.split(word));
            if at.is_none() {
                self.choose(&Vec::from_iter(chosen.clone().filter(|&(_, rank)| rank > 0)));
            }
            let words = chosen.map(|(position, _)| position);
            let asker = || format!("the predicate `{}`", call.name());
            self.solve(&call.definitions, at, asker, |state, world| {
                find_values(call, words, state, world, &mut values)
            });
            self.values = values;
            self.answers.insert(key, start..self.values.len() as u32);
            start..self.values.len() as u32
        });
        &self.values[range.start as usize..range.end as usize]
    }
}

/// Appends the distinct values of a call to `values`.
fn find_values(
    call: &PredicateCall,
    mut words: impl Iterator<Item = u32>,
    SolverState { solver, arguments, found, .. }: &mut SolverState,
    world: &SentenceWorld,
    values: &mut Vec<u32>,
) -> Result<(), Fault> {
    arguments.clear();
    arguments.extend(call.arguments.iter().filter_map(|constant| match constant {
        Some(text) => Some(solver.unifier.heap.constant(text)),
        None => words.next().map(word_term),
    }));
    arguments.extend((call.question != Question::Holds).then_some(Term::Variable(0)));
    let most = if call.question == Question::EachValue { usize::MAX } else { 1 };
    solver.solve_once(world, call.predicate, arguments, most, found)?;
    let start = values.len();
    for row in found.chunks(arguments.len() + 1) {
        let term = row.get(call.arguments.len()).filter(|_| call.question != Question::Holds);
        let value = term.map_or(Ok(1), |&term| template_value(term, &solver.unifier.heap))?;
        if values.len() - start == MAX_VALUES {
            return Err(Fault::mistake(format!("too many values: the limit is {MAX_VALUES}")));
        } else if !values[start..].contains(&value) {
            values.push(value);
        }
    }
    Ok(())
}

/// A number stands for itself, and any other term for the hash of its text.
fn template_value(term: Term, heap: &Heap) -> Result<u32, Fault> {
    match Parameter::of(term, heap) {
        Some(Parameter::Root) => Ok(hash::symbol("root")),
        Some(constant) => Ok(constant.value()),
        None if term.variables() == 0 => Ok(hash::symbol(&heap.show(term))),
        None => Err(Fault::mistake("it leaves its last argument without a value")),
    }
}
