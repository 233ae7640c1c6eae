//! How a transition changes the number of crossing pairs among the gold arcs not yet built, with
//! the words in stack-then-buffer order.
//!
//! A rule rearranges a window of neighbouring words. An arc with neither end in the window crosses
//! the same arcs before and after, so only the arcs that touch the window are compared.

use super::NONE;
use super::tree::Tree;

#[derive(Clone, Copy, Default)]
struct Place {
    /// The call of [`Crossings::arrange`] that last saw the word.
    round: u32,
    rank: i32,
    /// Whether its own arc is still to be built.
    open: bool,
}

pub(super) struct Crossings<'t> {
    tree: &'t Tree,
    places: Vec<Place>,
    round: u32,
    /// The first word that no rule has touched. It and all later ones rank by position.
    untouched: u32,
    /// The ranks of the ends of the arcs being compared.
    arcs: Vec<(i32, i32)>,
    work: usize,
}

impl<'t> Crossings<'t> {
    pub(super) fn new(tree: &'t Tree) -> Self {
        let places = vec![Place::default(); tree.words() as usize + 1];
        Self { tree, places, round: 0, untouched: 1, arcs: Vec::new(), work: 0 }
    }

    /// Takes in a state: its stack from the top and its buffer from the front, as words and whether
    /// they lack heads. The buffer is given up to the word `untouched`, or whole if that is 0.
    pub(super) fn arrange(
        &mut self,
        stack: impl Iterator<Item = (u32, bool)>,
        buffer: impl Iterator<Item = (u32, bool)>,
        untouched: u32,
    ) {
        (self.round, self.work) = (self.round + 1, 0);
        self.untouched = if untouched == 0 { NONE } else { untouched };
        // All these ranks lie below those of the untouched words.
        let (front, round) = (-(self.tree.words() as i32), self.round);
        let stack = stack.zip((i32::MIN..front).rev());
        for ((word, open), rank) in stack.chain(buffer.zip(front..)) {
            self.places[word as usize] = Place { round, rank, open };
            self.work += 1;
        }
    }

    /// The change when the words `before` become the words `after`, and `attached` gets its head;
    /// and the work that it took to find out. Both lists may hold [`NONE`].
    pub(super) fn change(
        &mut self,
        before: &[u32],
        after: &[u32],
        attached: Option<u32>,
    ) -> (i64, usize) {
        let present = |word: &&u32| **word != NONE;
        for &word in before.iter().filter(present) {
            self.places[word as usize] = self.place(word);
        }
        let old = self.count(before);
        if let Some(word) = attached {
            self.places[word as usize].open = false;
        }
        let first = before.iter().find(present).map_or(0, |&word| self.place(word).rank);
        for (&word, rank) in after.iter().filter(present).zip(first..) {
            self.places[word as usize].rank = rank;
        }
        (self.count(after) - old, self.work)
    }

    fn place(&self, word: u32) -> Place {
        match self.places[word as usize] {
            place if place.round == self.round => place,
            _ => Place { round: self.round, rank: word as i32, open: word >= self.untouched },
        }
    }

    /// The crossing pairs among the unbuilt arcs that touch `window`.
    fn count(&mut self, window: &[u32]) -> i64 {
        let mut crossings = 0;
        self.arcs.clear();
        for &word in window.iter().filter(|&&word| word != NONE) {
            // The arcs of one word share an end, so they need no comparing with each other.
            let (own, earlier) = (self.place(word), self.arcs.len());
            let head = Some(self.tree.arc(word).0).filter(|&head| own.open && head != NONE);
            let dependents = self.tree.dependents(word);
            self.work += (dependents.len() + 1) * (earlier + 1);
            for &other in dependents.iter().chain(&head) {
                let end = self.place(other);
                if Some(other) == head || (end.open && !window.contains(&other)) {
                    let new = (own.rank.min(end.rank), own.rank.max(end.rank));
                    let crosses = |one: (i32, i32), other: (i32, i32)| {
                        one.0 < other.0 && other.0 < one.1 && one.1 < other.1
                    };
                    let arcs = self.arcs[..earlier].iter();
                    crossings +=
                        arcs.filter(|&&old| crosses(old, new) || crosses(new, old)).count();
                    self.arcs.push(new);
                }
            }
        }
        crossings as i64
    }
}
