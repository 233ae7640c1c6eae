//! What templates and guards look up in a sentence beside the attributes of its words. Each table is
//! filled only for an engine that reads it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::corpus::Sentence;
use crate::corpus::indexed_tree::NO_WORD;
use crate::hash;
use crate::parser::beam::compile::Engine;
use crate::template::{Columns, Neighbour, RegionCounts, find_nearest};
use crate::transition::SentenceSolver;

#[derive(Default)]
pub(crate) struct SentenceTables {
    pub(crate) counts: RegionCounts,
    /// For each of the engine's routes, where it leads from each position.
    targets: Vec<Vec<u32>>,
    pub(crate) solver: RefCell<SentenceSolver>,
    /// In the general engine, a number that no other sentence gets. It keeps their cached scores apart.
    pub(crate) identity: u64,
}

impl SentenceTables {
    #[inline]
    pub(super) fn fill(&mut self, engine: &Engine, sentence: &Sentence, columns: &Columns) {
        static SENTENCES: AtomicU64 = AtomicU64::new(0);
        let (lookups, words) = (&engine.lookups, sentence.words.len() as u32);
        if !lookups.counts.is_empty() || !lookups.routes.is_empty() {
            self.counts.fill(&lookups.counted, columns, words);
            self.targets = lookups.routes.iter().map(|route| self.follow(route, words)).collect();
        }
        if engine.machine.needs_solver() || !lookups.predicates.is_empty() {
            self.solver.get_mut().start(sentence, &engine.labels);
        }
        if engine.is_general() {
            self.identity = hash::mix(SENTENCES.fetch_add(1, Ordering::Relaxed));
        }
    }

    fn follow(&self, route: &[Neighbour], words: u32) -> Vec<u32> {
        let (mut targets, mut next) = (Vec::from_iter(0..=words), Vec::new());
        for step in route {
            match step {
                &Neighbour::Offset(offset) => {
                    next = (0..=words).map(|word| word.wrapping_add_signed(offset)).collect();
                }
                Neighbour::Nearest(direction, tags) => {
                    find_nearest(
                        *direction,
                        words,
                        |it| tags.contains(&self.counts.tag(it)),
                        &mut next,
                    );
                }
            }
            targets
                .iter_mut()
                .for_each(|it| *it = next.get(*it as usize).copied().unwrap_or(NO_WORD));
        }
        targets
    }

    /// Where the route with this number, counted from 1, leads from `word`. It is past the sentence if nowhere.
    #[inline(never)]
    pub(super) fn target(&self, route: u8, word: u32) -> u32 {
        self.targets[usize::from(route) - 1].get(word as usize).copied().unwrap_or(NO_WORD)
    }
}
