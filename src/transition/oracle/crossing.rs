//! How a transition changes the number of crossing pairs among the gold arcs not yet built, with
//! the words in stack-then-buffer order.
//!
//! A rule rearranges a window of neighbouring words. An arc with neither end in the window crosses
//! the same arcs before and after, so only the arcs that touch the window are compared.

use crate::corpus::indexed_tree::NO_WORD;
use crate::transition::gold_tree::GoldTree;

/// Where a word stands in stack-then-buffer order.
#[derive(Clone, Copy, Default)]
struct RankedWord {
    /// A generation stamp: the entry is valid only if this equals [`Crossings::round`].
    round: u32,
    rank: i32,
    /// Whether the arc from its head is still to be built.
    open: bool,
}

pub(super) struct Crossings<'t> {
    tree: &'t GoldTree,
    ranked: Vec<RankedWord>,
    round: u32,
    /// The first word that no rule has touched. It and all later ones rank by position.
    untouched: u32,
    /// The ranks of the ends of the arcs being compared.
    arcs: Vec<(i32, i32)>,
    /// The work done since the last call of [`Crossings::arrange`].
    pub(super) work: usize,
}

impl<'t> Crossings<'t> {
    pub(super) fn new(tree: &'t GoldTree) -> Self {
        let ranked = vec![RankedWord::default(); tree.words() as usize + 1];
        Self { tree, ranked, round: 0, untouched: 1, arcs: Vec::new(), work: 0 }
    }

    /// Ranks the stack, top first, and the buffer, front first, given as pairs of a position and whether
    /// it lacks a head. `untouched` is the first word after those of `buffer`, or 0 if there is none.
    pub(super) fn arrange(
        &mut self,
        stack: impl Iterator<Item = (u32, bool)>,
        buffer: impl Iterator<Item = (u32, bool)>,
        untouched: u32,
    ) {
        (self.round, self.work) = (self.round + 1, 0);
        self.untouched = if untouched == 0 { NO_WORD } else { untouched };
        // All these ranks lie below those of the untouched words.
        let (front, round) = (-(self.tree.words() as i32), self.round);
        let stack = stack.zip((i32::MIN..front).rev());
        for ((word, open), rank) in stack.chain(buffer.zip(front..)) {
            self.ranked[word as usize] = RankedWord { round, rank, open };
            self.work += 1;
        }
    }

    /// The crossings gained when the window `before` becomes `after`, and `attached` gets its head. Both
    /// lists may hold [`NO_WORD`]. It overwrites ranks, so [`Crossings::arrange`] must precede each call.
    pub(super) fn change(&mut self, before: &[u32], after: &[u32], attached: Option<u32>) -> i64 {
        let present = |word: &&u32| **word != NO_WORD;
        for &word in before.iter().filter(present) {
            self.ranked[word as usize] = self.look_up(word);
        }
        let old = self.count(before);
        if let Some(word) = attached {
            self.ranked[word as usize].open = false;
        }
        let first = before.iter().find(present).map_or(0, |&word| self.look_up(word).rank);
        for (&word, rank) in after.iter().filter(present).zip(first..) {
            self.ranked[word as usize].rank = rank;
        }
        self.count(after) - old
    }

    fn look_up(&self, word: u32) -> RankedWord {
        match self.ranked[word as usize] {
            known if known.round == self.round => known,
            _ => RankedWord { round: self.round, rank: word as i32, open: word >= self.untouched },
        }
    }

    /// The crossing pairs among the unbuilt arcs that touch `window`.
    fn count(&mut self, window: &[u32]) -> i64 {
        let mut crossings = 0;
        self.arcs.clear();
        for &word in window.iter().filter(|&&word| word != NO_WORD) {
            // The arcs of one word share an end, so they need no comparing with each other.
            let (start, earlier) = (self.look_up(word), self.arcs.len());
            let head = Some(self.tree.head(word)).filter(|&head| start.open && head != NO_WORD);
            let dependents = self.tree.dependents(word);
            self.work += (dependents.len() + 1) * (earlier + 1);
            for &other in dependents.iter().chain(&head) {
                let end = self.look_up(other);
                if Some(other) == head || (end.open && !window.contains(&other)) {
                    let new = (start.rank.min(end.rank), start.rank.max(end.rank));
                    crossings +=
                        self.arcs[..earlier].iter().filter(|&&old| cross(old, new)).count();
                    self.arcs.push(new);
                }
            }
        }
        crossings as i64
    }
}

/// Whether two arcs, each given by its left and its right end, cross.
pub(super) fn cross(one: (i32, i32), other: (i32, i32)) -> bool {
    let (left, right) = (one.min(other), one.max(other));
    left.0 < right.0 && right.0 < left.1 && left.1 < right.1
}
