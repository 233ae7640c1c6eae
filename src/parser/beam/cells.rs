//! The cells of one sentence's search, and the states that are made of them.

use super::engine::{Engine, Move, PAD, code};
use super::layout::{WORD, factor};
use super::neural::Guide;
use crate::corpus::Sentence;
use crate::hash;
use crate::lexicon::Clusters;
use crate::template::{ABSENT, Columns};
use crate::transition::{Action, Slot};

/// How many stack cells, and how many buffer cells, can be read.
pub(super) const WINDOW: usize = 8;

/// A cell is the index of its record. This one stands below the stack and past the buffer.
pub(super) const NO_CELL: u32 = 0;

#[inline(always)]
pub(super) fn cell_index(slot: Slot) -> usize {
    match slot {
        Slot::Stack(depth) => depth.into(),
        Slot::Buffer(index) => WINDOW + usize::from(index),
    }
}

/// What can be seen of a configuration.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    /// The top of the stack, then the front of the buffer. In a merged item the deeper cells are
    /// those of one derivation; the others agree with them in all that is read at that depth.
    pub(super) window: [u32; 2 * WINDOW],
    /// The first word that no rule has touched.
    pub(super) next: u32,
    /// The cells that were put back before `next`, as an index of a list; 0 is the empty list.
    returned: u32,
    pub(super) mode: u8,
    /// [`PAD`] at the start.
    pub(super) last: Action,
}

#[derive(Clone, Copy, Default)]
struct Returned {
    cell: u32,
    rest: u32,
    length: u32,
    digest: u64,
}

#[derive(Default)]
pub(super) struct Cells {
    pub(super) columns: Columns,
    pub(super) words: u32,
    pub(super) guide: Guide,
    records: Vec<u32>,
    fields: usize,
    /// For each cell, a digest for each stack depth.
    digests: Vec<u64>,
    depth: usize,
    lists: Vec<Returned>,
}

/// The cell of a word without arcs.
pub(super) fn leaf(word: u32) -> u32 {
    word + 1
}

impl Cells {
    /// Begins a sentence, and returns its first state with an empty stack.
    pub(super) fn start(
        &mut self,
        engine: &Engine,
        sentence: &Sentence,
        clusters: &Clusters,
    ) -> State {
        self.columns.fill_with_clusters(&engine.attributes, sentence, clusters);
        self.words = sentence.words.len() as u32;
        (self.fields, self.depth) = (engine.layout.fields.len(), engine.layout.depth());
        self.records.clear();
        self.records.resize(self.fields, ABSENT);
        self.records.extend((0..=self.words).flat_map(|word| engine.layout.leaf(word)));
        self.digests.clear();
        self.digests.extend(
            self.records.chunks(self.fields).flat_map(|record| engine.layout.digests(record)),
        );
        self.lists.clear();
        self.lists.push(Returned::default());
        let mode = engine.machine.start_mode;
        let mut state = State { window: [NO_CELL; _], next: 1, returned: 0, mode, last: PAD };
        self.show_buffer(engine, &mut state);
        state
    }

    #[inline(always)]
    pub(super) fn field(&self, cell: u32, field: usize) -> u32 {
        self.reader()(cell, field)
    }

    /// [`Cells::field`] for a loop, which then keeps the records' shape in registers.
    #[inline(always)]
    pub(super) fn reader(&self) -> impl Fn(u32, usize) -> u32 + Copy {
        let (records, fields) = (&self.records[..], self.fields);
        move |cell, field| records[cell as usize * fields + field]
    }

    #[inline(always)]
    pub(super) fn word(&self, cell: u32) -> u32 {
        self.field(cell, WORD)
    }

    /// A hash of all that can be read of `cell` from `depth` in the stack on.
    #[inline(always)]
    pub(super) fn digest(&self, cell: u32, depth: usize) -> u64 {
        self.digests[cell as usize * self.depth + depth]
    }

    /// The memory of the records, which grow with the search.
    pub(super) fn bytes(&self) -> usize {
        self.records.capacity() * size_of::<u32>()
            + self.digests.capacity() * size_of::<u64>()
            + self.lists.capacity() * size_of::<Returned>()
    }

    /// How many cells are waiting in front of the untouched words.
    pub(super) fn returned(&self, state: &State) -> u32 {
        self.lists[state.returned as usize].length
    }

    /// The words of the buffer, front first.
    pub(super) fn buffer(&self, state: &State) -> impl Iterator<Item = u32> {
        let lists = std::iter::successors(Some(state.returned), |&list| {
            Some(self.lists[list as usize].rest)
        });
        let returned = lists
            .take_while(|&list| list != 0)
            .map(|list| self.word(self.lists[list as usize].cell));
        returned.chain(state.next..=self.words)
    }

    /// Equal for two states exactly if nothing will ever tell them apart, barring a collision of
    /// 64-bit hashes.
    #[inline]
    pub(super) fn signature(&self, engine: &Engine, state: &State) -> u64 {
        let last = u64::from(code(state.last) & engine.last_mask);
        let rest = u64::from(state.next) << 32 | u64::from(state.mode) << 24 | last;
        let buffer = hash::combine(self.lists[state.returned as usize].digest, rest);
        (0..self.depth)
            .fold(buffer, |all, depth| hash::combine(all, self.digest(state.window[depth], depth)))
    }

    /// The state after an action. `from.window` starts with the very cells that are popped, and
    /// `beneath` is the stack that remains under them.
    #[inline]
    pub(super) fn apply(
        &mut self,
        engine: &Engine,
        action: Action,
        mut from: State,
        beneath: &State,
    ) -> State {
        let rule: &Move = engine.move_of(action);
        if let Some(ends) = rule.arc {
            let joined = ends.map(|end| from.window[end]);
            for (end, cell) in ends.into_iter().enumerate().filter(|&(end, _)| rule.keeps[end]) {
                from.window[cell] = self.attach(engine, joined, action, end);
            }
        }
        let mut state = State { mode: rule.mode.unwrap_or(from.mode), last: action, ..from };
        state.window[..WINDOW].copy_from_slice(&beneath.window[..WINDOW]);
        for &pushed in rule.push.iter().rev() {
            state.push(from.window[pushed]);
        }
        if rule.take > 0 || !rule.unread.is_empty() {
            for _ in 0..rule.take {
                match state.returned {
                    0 => state.next += 1,
                    list => state.returned = self.lists[list as usize].rest,
                }
            }
            for &unread in rule.unread.iter().rev() {
                self.unread(&mut state, from.window[unread]);
            }
            self.show_buffer(engine, &mut state);
        }
        state
    }

    /// Makes the cell of the head (`end` 0) or the dependent (1) of a new arc.
    #[inline]
    fn attach(&mut self, engine: &Engine, joined: [u32; 2], action: Action, end: usize) -> u32 {
        let (start, fields) = (self.records.len(), self.fields);
        let ranges = joined.map(|cell| cell as usize * fields..(cell as usize + 1) * fields);
        self.records.extend_from_within(ranges[end].clone());
        let (old, new) = self.records.split_at_mut(start);
        engine.layout.attach(ranges.map(|range| &old[range]), action.label, end == 0, new);
        self.digests.extend(engine.layout.digests(new));
        (start as u32) / fields as u32
    }

    fn unread(&mut self, state: &mut State, cell: u32) {
        if state.returned == 0 && state.next > 1 && cell == leaf(state.next - 1) {
            state.next -= 1;
            return;
        }
        let rest = self.lists[state.returned as usize];
        let digest = hash::combine(rest.digest ^ factor(0), self.digest(cell, 0));
        self.lists.push(Returned { cell, rest: state.returned, length: rest.length + 1, digest });
        state.returned = self.lists.len() as u32 - 1;
    }

    #[inline]
    fn show_buffer(&self, engine: &Engine, state: &mut State) {
        let (mut list, mut next) = (state.returned, state.next);
        for cell in &mut state.window[WINDOW..WINDOW + engine.buffer_depth] {
            if list != 0 {
                Returned { cell: *cell, rest: list, .. } = self.lists[list as usize];
            } else {
                *cell = if next <= self.words { leaf(next) } else { NO_CELL };
                next += 1;
            }
        }
    }
}

impl State {
    #[inline(always)]
    pub(super) fn push(&mut self, cell: u32) {
        self.window.copy_within(..WINDOW - 1, 1);
        self.window[0] = cell;
    }
}
