//! The successors of one step of the search, which are handed out best first.
//!
//! A candidate action has a successor for each path of links that it can pop, and for each label.
//! The paths are listed and sorted once. The other labels of a candidate, its rivals, share its
//! paths at a fixed cost, so a heap holds only the next path of each rival.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bounds::Bounds;
use super::forest::{Forest, LinkId, NO_LINK, NodeId};
use crate::parser::beam::compile::WINDOW;

/// Once a step has found this many paths for each place in the beam, only best links are followed.
/// This bounds the work of rules that pop many cells.
const PATHS_PER_PLACE: usize = 256;
/// Ends the list of a candidate's successors.
const END: u32 = u32::MAX;

/// A candidate along one path of links.
#[derive(Clone, Copy)]
pub(super) struct Successor {
    total: i64,
    /// The index of the candidate in the search.
    pub(super) candidate: u32,
    /// Where its path starts in `Agenda::paths`.
    pub(super) path: u32,
}

/// A rival label along the path of a listed successor. Of equal totals, the earlier rival wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rival {
    total: i64,
    candidate: Reverse<u32>,
    listed: u32,
}

#[derive(Default)]
pub(super) struct Agenda {
    listed: Vec<Successor>,
    /// The links of each successor, top first.
    pub(super) paths: Vec<LinkId>,
    /// How many of `listed` have been handed out.
    taken: usize,
    rivals: BinaryHeap<Rival>,
    /// For each of `listed`, the index of its candidate's next successor. It is filled on demand.
    following: Vec<u32>,
    /// For each candidate, the index in `listed` of its best successor.
    first: Vec<u32>,
    /// The lowest total that can still be handed out.
    floor: i64,
    /// How many more successors may be handed out.
    quota: usize,
    /// How many more paths may be found along links that are not the best.
    spare_paths: usize,
}

impl Agenda {
    /// Begins a step whose successors must reach `floor`.
    pub(super) fn start(&mut self, floor: i64, bounds: &Bounds) {
        self.listed.clear();
        self.paths.clear();
        self.rivals.clear();
        self.following.clear();
        (self.taken, self.floor, self.quota) = (0, floor, bounds.max_successors);
        self.spare_paths = bounds.width.saturating_mul(PATHS_PER_PLACE);
    }

    /// Lists the successors of a candidate that pops `pop` links from `node`. `total` is the score of
    /// the whole derivation, with the candidate's action, along the best links.
    #[inline]
    pub(super) fn add(
        &mut self,
        forest: &Forest,
        candidate: u32,
        node: NodeId,
        pop: usize,
        total: i64,
    ) {
        if total >= self.floor {
            let successor = Successor { total, candidate, path: 0 };
            self.follow_paths(forest, successor, node, &mut [NO_LINK; WINDOW][..pop], 0);
        }
    }

    /// Lists a successor for each way to complete `path[..depth]` from `node`.
    fn follow_paths(
        &mut self,
        forest: &Forest,
        successor: Successor,
        node: NodeId,
        path: &mut [LinkId],
        depth: usize,
    ) {
        if depth == path.len() {
            self.listed.push(Successor { path: self.paths.len() as u32, ..successor });
            path.iter().for_each(|&link| self.paths.push(link));
            self.spare_paths = self.spare_paths.saturating_sub(1);
            if self.listed.len() / 2 >= self.quota {
                // From now on, a successor must beat the last one within the quota.
                self.sort();
                self.listed.truncate(self.quota);
                self.floor = self.listed[self.quota - 1].total + 1;
            }
            return;
        }
        let from = &forest[node];
        let (above, mut next) = (successor.total - from.score, from.link);
        while let Some(link) = forest.links.get(next.index()) {
            let total = above + link.score + forest[link.beneath].score;
            if total >= self.floor {
                path[depth] = next;
                let successor = Successor { total, ..successor };
                self.follow_paths(forest, successor, link.beneath, path, depth + 1);
            }
            next = if self.spare_paths > 0 { link.next } else { NO_LINK };
        }
    }

    /// Must be called after the last [`Agenda::add`] of a step. Ties keep their order.
    pub(super) fn sort(&mut self) {
        self.listed.sort_by_key(|successor| Reverse(successor.total));
    }

    /// Takes the best remaining successor. Of equal totals, a listed successor comes before a rival.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<Successor> {
        self.quota = self.quota.checked_sub(1)?;
        let listed = self.listed.get(self.taken).copied();
        let leads = |rival: &Rival| listed.is_none_or(|listed| rival.total > listed.total);
        if !self.rivals.peek().is_some_and(leads) {
            self.taken += 1;
            return listed;
        }
        let Rival { total, candidate: Reverse(candidate), listed } = self.rivals.pop()?;
        let original = self.listed[listed as usize];
        self.push_rival(candidate, self.following[listed as usize], original.total - total);
        Some(Successor { total, candidate, ..original })
    }

    /// Gives the candidate `rival` the paths of the candidate `original`, each at a further `cost`.
    pub(super) fn add_rival(&mut self, original: u32, rival: u32, cost: i64) {
        if self.following.is_empty() {
            let candidates = self.listed.iter().map(|successor| successor.candidate + 1).max();
            self.first.clear();
            self.first.resize(candidates.unwrap_or(0) as usize, END);
            self.following.resize(self.listed.len(), END);
            for (index, successor) in self.listed.iter().enumerate().rev() {
                let first = &mut self.first[successor.candidate as usize];
                self.following[index] = std::mem::replace(first, index as u32);
            }
        }
        self.push_rival(rival, self.first[original as usize], cost);
    }

    fn push_rival(&mut self, candidate: u32, listed: u32, cost: i64) {
        let total = self.listed.get(listed as usize).map(|original| original.total - cost);
        if let Some(total) = total.filter(|&total| total >= self.floor) {
            self.rivals.push(Rival { total, candidate: Reverse(candidate), listed });
        }
    }
}
