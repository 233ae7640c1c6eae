//! The derived oracle of a grammar of graphs.
//!
//! Few systems can build every graph, and a graph cannot be lifted as a tree can. So this searches, in a beam, for the
//! derivation that builds the most gold arcs and no other arc.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::base::{Failure, Oracle, Target};
use super::search::History;
use crate::corpus::{Edge, NO_LABEL, Sentence};
use crate::hash;
use crate::transition::machine::{Action, Configuration, locate};

/// The widths of the beam. The next is tried if some arc has not been built.
const WIDTHS: [usize; 2] = [1, 16];

struct State {
    configuration: Configuration,
    /// The arcs that seem out of reach, the arcs built, and the words still to be read or dropped. The least is the best.
    rank: (usize, Reverse<usize>, usize),
    history: u32,
}

impl Oracle<'_> {
    pub(super) fn search_graph(&self, target: &Target) -> Result<Vec<Action>, Failure> {
        let (wanted, mut best) = (target.graph.as_ref().map_or(0, |graph| graph.len()), None);
        for width in WIDTHS {
            self.search_graph_in_beam(target, width, &mut best);
            if best.as_ref().is_some_and(|(built, _)| *built == wanted) {
                break;
            }
        }
        best.map(|(_, actions)| actions).ok_or(Failure::GaveUp)
    }

    /// The arcs of the graph of `sentence` that its best derivation does not build, in words.
    pub(super) fn missing_arcs(&self, sentence: &Sentence) -> Vec<String> {
        let Ok(target) = self.target(sentence) else { return Vec::new() };
        let Ok(actions) = self.search_graph(&target) else { return Vec::new() };
        let mut current = target.runner.start();
        let built = HashSet::<_>::from_iter(
            actions.into_iter().filter_map(|it| target.runner.apply(&mut current, it)),
        );
        let describe = |Edge { head, dependent, label }| {
            let [head, dependent] = [head, dependent].map(|it| sentence.name_word(it as usize));
            format!("{label} from {head} to {dependent}")
        };
        sentence
            .edges()
            .filter(|it| !built.contains(&(it.head, it.dependent)))
            .map(describe)
            .collect()
    }

    /// Replaces `best`, a derivation with the number of its arcs, if it finds one with more arcs.
    fn search_graph_in_beam(
        &self,
        target: &Target,
        width: usize,
        best: &mut Option<(usize, Vec<Action>)>,
    ) {
        let (runner, mut history, mut seen) = (&target.runner, History::default(), HashSet::new());
        let mut beam = vec![State {
            configuration: runner.start(),
            rank: Default::default(),
            history: History::START,
        }];
        for _ in 0..self.machine.max_transitions(runner.words) {
            let mut next = Vec::new();
            for State { configuration: current, history: before, .. } in &beam {
                if runner.is_final(current) {
                    if best.as_ref().is_none_or(|(built, _)| *built < current.arc_count()) {
                        *best = Some((current.arc_count(), history.actions(*before)));
                    }
                    continue;
                }
                for allowed in
                    runner.successors(current, |arc| target.lacked_label(current, arc).is_some())
                {
                    let label = allowed.arc.and_then(|arc| target.lacked_label(current, arc));
                    let Some(action) = allowed.with_label(label.unwrap_or(NO_LABEL)) else {
                        continue;
                    };
                    let configuration = runner.take(current, &allowed, action.label);
                    let (rank, history) =
                        (self.rank(target, &configuration), history.push(action, *before));
                    next.push(State { configuration, rank, history });
                }
            }
            next.sort_by_key(|state| state.rank);
            let key = |it: &Configuration| {
                hash::combine(
                    it.digest_of_lists(),
                    it.digest_of_history(false, self.machine.reads_last()),
                )
            };
            beam = next
                .into_iter()
                .filter(|state| seen.insert(key(&state.configuration)))
                .take(width)
                .collect();
            if beam.is_empty() {
                break;
            }
        }
    }

    fn rank(&self, target: &Target, current: &Configuration) -> (usize, Reverse<usize>, usize) {
        let (joinable, locations) =
            (&self.grammar.behaviour().joinable, locate(current.lists(), target.runner.words));
        let arcs = target.graph.iter().flat_map(|graph| graph.keys().copied());
        let lost = arcs.filter(|&arc| {
            joinable.is_lost(&locations, arc) && current.is_new_arc(arc, self.machine)
        });
        let cells: usize = current.lists().map(<[u32]>::len).sum();
        (lost.count(), Reverse(current.arc_count()), cells + current.list(None).len())
    }
}
