//! The static oracle of a grammar that declares none. It searches for a derivation in which every
//! arc is gold, and no gold arc is put out of reach.
//!
//! The search is greedy at first: a rule that builds a gold arc or removes a finished word is taken at once.
//! Other rules branch, in a beam ranked by [`PENALTIES`]. If the beam fails, it is widened and prefers short
//! stacks. Greedy choices can miss a derivation in some grammars, so a second search does without them. In
//! a partial tree, a word without a gold head is *free*, and may take any head.

use hashbrown::HashSet;

use super::base::Failure;
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{Action, NO_INDEX};

const FIRST_WIDTH: usize = 16;
/// The penalties of a stack cell, a buffer cell and a pair of crossing arcs. The first set finds
/// short derivations, but may shift words out of the rules' reach, which the second set avoids.
const PENALTIES: [[i64; 3]; 2] = [[1, 2, 2], [3, 1, 1]];
/// The greedy and the full search may each make `.0` states, plus `.1` for each word.
const MAX_STATES: (usize, usize) = (60_000, 400);

/// The states that an engine goes through on the way to one gold tree.
pub(super) trait DerivationSpace {
    type State;

    /// Forgets all states, and returns the first.
    fn start(&mut self) -> Self::State;

    /// Appends the successors of `state` to `next`. If it is final and has the tree, its derivation is returned.
    fn expand(
        &mut self,
        state: &Self::State,
        is_greedy: bool,
        next: &mut Vec<Self::State>,
    ) -> Option<Vec<Action>>;

    /// The numbers of stack cells, of buffer cells, and of crossing pairs among the arcs that are not built.
    fn measures(&self, state: &Self::State) -> [i64; 3];

    /// A hash that identifies a state.
    fn key(&self, state: &Self::State) -> u64;

    /// The work so far, in states of the tabulating engine.
    fn work(&self) -> usize;
}

/// The actions of all states, each with the index of the entry before it.
#[derive(Default)]
pub(super) struct History(Vec<(Action, u32)>);

impl History {
    /// The entry before the first action.
    pub(super) const START: u32 = NO_INDEX;

    pub(super) fn push(&mut self, action: Action, previous: u32) -> u32 {
        self.0.push((action, previous));
        self.0.len() as u32 - 1
    }

    pub(super) fn actions(&self, newest: u32) -> Vec<Action> {
        let entry = |index: u32| self.0.get(index as usize);
        let entries = std::iter::successors(entry(newest), |later| entry(later.1));
        let mut actions: Vec<_> = entries.map(|&(action, _)| action).collect();
        actions.reverse();
        actions
    }
}

enum BeamEnd {
    Found(Vec<Action>),
    /// Every state was tried.
    Exhausted,
    TooNarrow,
    OutOfWork,
}

/// Searches for a derivation of `tree`, and adds the work that this takes to `work`.
pub(super) fn find_derivation(
    mut space: impl DerivationSpace,
    tree: &GoldTree,
    work: &mut usize,
) -> Result<Vec<Action>, Failure> {
    let mut outcome = BeamEnd::Exhausted;
    for is_greedy in [true, false] {
        let limit = space.work() + MAX_STATES.0 + MAX_STATES.1 * tree.words() as usize;
        let mut width = if is_greedy && tree.is_projective() { 1 } else { FIRST_WIDTH };
        outcome = beam(&mut space, width, is_greedy, limit);
        while let BeamEnd::TooNarrow = outcome {
            width = FIRST_WIDTH.max(4 * width);
            outcome = beam(&mut space, width, is_greedy, limit);
        }
        if let BeamEnd::Found(_) = outcome {
            break;
        }
    }
    *work += space.work();
    match outcome {
        BeamEnd::Found(actions) => Ok(actions),
        BeamEnd::Exhausted => Err(Failure::NotDerivable),
        _ => Err(Failure::GaveUp),
    }
}

fn beam(space: &mut impl DerivationSpace, width: usize, is_greedy: bool, limit: usize) -> BeamEnd {
    let (mut beam, mut next) = (vec![space.start()], Vec::new());
    let (mut seen, mut pruned) = (HashSet::new(), false);
    while !beam.is_empty() {
        for state in beam.drain(..) {
            if let Some(actions) = space.expand(&state, is_greedy, &mut next) {
                return BeamEnd::Found(actions);
            } else if space.work() > limit {
                return BeamEnd::OutOfWork;
            }
        }
        let penalties = PENALTIES[usize::from(width > FIRST_WIDTH)];
        let weighted = |(measure, penalty): (i64, i64)| measure * penalty;
        next.sort_by_key(|state| {
            std::iter::zip(space.measures(state), penalties).map(weighted).sum::<i64>()
        });
        for state in next.drain(..) {
            if beam.len() == width {
                pruned = pruned || !seen.contains(&space.key(&state));
            } else if seen.insert(space.key(&state)) {
                beam.push(state);
            }
        }
    }
    if pruned { BeamEnd::TooNarrow } else { BeamEnd::Exhausted }
}
