//! The states of the oracle's search for a grammar of the general engine. Each is a whole configuration,
//! and is dropped as soon as the words of a gold arc stand where no derivation has been seen to join them.

use super::base::{Oracle, Target};
use super::crossing::cross;
use super::search::{DerivationSpace, History};
use crate::corpus::NO_LABEL;
use crate::corpus::indexed_tree::NO_WORD;
use crate::hash;
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{Action, Configuration, Joinable, locate};
use crate::transition::run::{Allowed, Runner};

/// This many steps of the solver count as one state of the tabulating engine.
const STEPS_PER_STATE: usize = 100;
/// The search is given its budget once more for each such number of words.
const LONG_SENTENCE: usize = 100;

pub(super) struct GeneralState {
    configuration: Configuration,
    measures: [i64; 3],
    history: u32,
}

pub(super) struct GeneralSpace<'s> {
    oracle: &'s Oracle<'s>,
    target: &'s Target<'s>,
    tree: &'s GoldTree,
    runner: &'s Runner<'s>,
    /// Without it, no state is dropped.
    joinable: Option<&'s Joinable>,
    /// Whether the rules can change the order of the words.
    reorders: bool,
    history: History,
    work: usize,
}

impl DerivationSpace for GeneralSpace<'_> {
    type State = GeneralState;

    fn start(&mut self) -> GeneralState {
        self.history = History::default();
        GeneralState {
            configuration: self.runner.start(),
            measures: [0; 3],
            history: History::START,
        }
    }

    fn expand(
        &mut self,
        state: &GeneralState,
        is_greedy: bool,
        next: &mut Vec<GeneralState>,
    ) -> Option<Vec<Action>> {
        let (current, runner, steps) =
            (&state.configuration, self.runner, self.runner.solver_steps());
        if runner.is_final(current) {
            return self
                .oracle
                .builds(self.tree, current)
                .then(|| self.history.actions(state.history));
        }
        let allowed = self.target.successors(current, |arc| self.may_attach(current, arc));
        let mut moves =
            Vec::from_iter(allowed.iter().filter_map(|it| Some((it, self.action(current, it)?))));
        let cells = |allowed: &Allowed| allowed.lists.iter().map(Vec::len).sum::<usize>();
        let urgent = moves.iter().filter(|(it, _)| is_greedy && self.is_urgent(current, it));
        if let Some(&only) = urgent.min_by_key(|(it, _)| cells(it)) {
            moves = vec![only];
        }
        self.work += 1 + moves.len() + (runner.solver_steps() - steps) / STEPS_PER_STATE;
        for (allowed, action) in moves {
            let configuration = runner.take(current, allowed, action.label);
            let (measures, history) =
                (self.measure(&configuration), self.history.push(action, state.history));
            next.push(GeneralState { configuration, measures, history });
        }
        None
    }

    fn measures(&self, state: &GeneralState) -> [i64; 3] {
        state.measures
    }

    fn key(&self, GeneralState { configuration, .. }: &GeneralState) -> u64 {
        let history = configuration.digest_of_history(false, self.oracle.machine.reads_last());
        hash::combine(configuration.digest_of_lists(), history)
    }

    /// A step takes time in proportion to the sentence, so a long one is allowed more.
    fn work(&self) -> usize {
        self.work / (1 + self.runner.words / LONG_SENTENCE)
    }
}

impl<'s> GeneralSpace<'s> {
    pub(super) fn new(
        oracle: &'s Oracle<'s>,
        target @ Target { tree, runner, .. }: &'s Target,
        joinable: Option<&'s Joinable>,
        reorders: bool,
    ) -> Self {
        Self {
            oracle,
            target,
            tree,
            runner,
            joinable,
            reorders,
            history: History::default(),
            work: 0,
        }
    }

    /// Whether the arc is gold, or else gives a free word its head without making a second root.
    fn may_attach(&self, current: &Configuration, (head, dependent): (u32, u32)) -> bool {
        let is_first_root =
            || current.dependents(0).next().is_none() && self.tree.dependents(0).is_empty();
        let fits = match self.tree.head(dependent) {
            NO_WORD => dependent > 0 && head != dependent && (head > 0 || is_first_root()),
            gold => gold == head,
        };
        fits && current.heads()[dependent as usize] == NO_WORD
    }

    /// The action of `allowed` with the gold label, unless it puts a gold arc out of reach.
    fn action(&self, current: &Configuration, allowed: &Allowed) -> Option<Action> {
        let dependent = allowed.arc.map(|(_, dependent)| dependent);
        let lacked = |word: u32| match current.heads()[word as usize] {
            NO_WORD if Some(word) != dependent => self.tree.head(word),
            _ => NO_WORD,
        };
        let locations = || locate(allowed.lists.iter().map(Vec::as_slice), self.runner.words);
        let action = allowed.with_label(dependent.map_or(NO_LABEL, |word| self.tree.label(word)));
        action.filter(|_| self.joinable.is_none_or(|table| table.lost(&locations(), lacked) == 0))
    }

    /// Whether `allowed` builds a gold arc, or only takes words out of the lists that need no further arc.
    fn is_urgent(&self, current: &Configuration, allowed: &Allowed) -> bool {
        if let Some((_, dependent)) = allowed.arc {
            return self.tree.head(dependent) != NO_WORD;
        }
        let mut removed = vec![0i32; self.runner.words + 1];
        current.lists().flatten().for_each(|&word| removed[word as usize] += 1);
        allowed.lists.iter().flatten().for_each(|&word| removed[word as usize] -= 1);
        let is_finished = |word: u32| {
            let is_attached = |&word: &u32| current.heads()[word as usize] != NO_WORD;
            (word == 0 || is_attached(&word)) && self.tree.dependents(word).iter().all(is_attached)
        };
        removed.iter().any(|&count| count > 0)
            && (0..)
                .zip(&removed)
                .all(|(word, &count)| count == 0 || (count > 0 && is_finished(word)))
    }

    fn measure(&mut self, current: &Configuration) -> [i64; 3] {
        // A word's rank is its first place in the first stack, the other stacks and the buffer.
        let (mut ranks, mut count) = (vec![None; self.runner.words + 1], 0);
        let further = current.lists().skip(1).flat_map(|list| list.iter().rev());
        for &word in current.list(Some(0)).iter().chain(further) {
            if ranks[word as usize].is_none() {
                ranks[word as usize] = Some(count);
                count += 1;
            }
        }
        let buffer = current.list(None).len() as i64;
        if !self.reorders {
            return [i64::from(count) - buffer, buffer, 0];
        }
        let open =
            (1..=self.tree.words()).filter(|&word| current.heads()[word as usize] == NO_WORD);
        let rank = |word: u32| ranks.get(word as usize).copied().flatten();
        let ends = open.filter_map(|word| rank(word).zip(rank(self.tree.head(word))));
        let arcs = Vec::from_iter(ends.map(|(one, other)| (one.min(other), one.max(other))));
        self.work += arcs.len().pow(2) / 256;
        let crossings =
            (0..arcs.len()).map(|at| arcs[..at].iter().filter(|&&it| cross(it, arcs[at])).count());
        [i64::from(count) - buffer, buffer, crossings.sum::<usize>() as i64]
    }
}
