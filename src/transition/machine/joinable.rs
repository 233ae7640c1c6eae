//! Where two words can stand and still be joined by a later arc.
//!
//! In most systems an arc is lost long before a derivation ends. In Covington's it is lost once both words
//! have left the buffer. Knowing that, the oracle drops a derivation at once. The table is learned from
//! random derivations, so no grammar has to state it.

use crate::corpus::indexed_tree::NO_WORD;

use super::general::MAX_STACKS;

/// A word's locations, as bits: for each list its first cell and the rest, then these two.
type Locations = u16;
const IN_NO_LIST: u32 = 2 * (MAX_STACKS as u32 + 1);
const ROOT: u32 = IN_NO_LIST + 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Joinable {
    /// For rightward and leftward arcs, and by the location of the head: those of the dependent.
    pairs: [[Locations; ROOT as usize + 1]; 2],
}

/// The locations of each position, in lists that have their top or front last.
pub(crate) fn locate<'l>(lists: impl Iterator<Item = &'l [u32]>, words: usize) -> Vec<Locations> {
    let mut locations = vec![0; words + 1];
    for (list, cells) in lists.enumerate() {
        for (depth, &word) in cells.iter().rev().enumerate() {
            locations[word as usize] |= 1 << (2 * list + depth.min(1));
        }
    }
    locations.iter_mut().filter(|it| **it == 0).for_each(|it| *it = 1 << IN_NO_LIST);
    locations[0] = 1 << ROOT;
    locations
}

fn each_location(mut locations: Locations) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let location = (locations != 0).then_some(locations.trailing_zeros() as usize);
        locations &= locations.wrapping_sub(1);
        location
    })
}

impl Joinable {
    /// Records that an arc was built some time after its words stood at `locations`.
    pub(crate) fn record(&mut self, locations: &[Locations], [head, dependent]: [u32; 2]) {
        for location in each_location(locations[head as usize]) {
            self.pairs[usize::from(dependent < head)][location] |= locations[dependent as usize];
        }
    }

    pub(crate) fn builds_root_arcs(&self) -> bool {
        self.pairs[0][ROOT as usize] != 0
    }

    /// How many arcs can no longer be built. `wanted` gives the head that a position still lacks, or
    /// [`NO_WORD`]. The arc from the root does not count in a system that builds none.
    pub(crate) fn lost(&self, locations: &[Locations], wanted: impl Fn(u32) -> u32) -> usize {
        (1..locations.len() as u32)
            .filter(|&word| self.is_lost(locations, (wanted(word), word)))
            .count()
    }

    pub(crate) fn is_lost(&self, locations: &[Locations], (head, dependent): (u32, u32)) -> bool {
        match head {
            NO_WORD => false,
            0 if !self.builds_root_arcs() => false,
            _ => each_location(locations[head as usize]).all(|location| {
                self.pairs[usize::from(dependent < head)][location] & locations[dependent as usize]
                    == 0
            }),
        }
    }
}

/// What random derivations show of a grammar for the general engine, or of a grammar of graphs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub(crate) joinable: Joinable,
    /// As `joinable`, without the arcs between words that are built after the buffer has run empty.
    /// Those mostly belong to rules that only finish a tree, on which an oracle should not count.
    pub(crate) joinable_in_time: Joinable,
    /// Whether it can build a non-projective tree.
    pub(crate) may_cross: bool,
    /// Whether it can change the order of the words.
    pub(crate) reorders: bool,
    /// Whether real sentences may allow more than the test sentences did, because the rules read the words or
    /// some never applied.
    pub(crate) may_be_incomplete: bool,
}
