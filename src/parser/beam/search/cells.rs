//! The cells of one sentence's search, and the item states that are made of them.
//!
//! A cell is a word on the stack or in the buffer, with a record of its subtree. Cells never change, so
//! items share them: an arc makes new cells for its ends.

use crate::corpus::Sentence;
use crate::hash;
use crate::lexicon::Clusters;
use crate::parser::beam::compile::{Engine, PAD, WINDOW, WORD, action_code, hash_factor};
use crate::template::{ABSENT, Columns};
use crate::transition::Action;

/// The index of a cell's record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CellId(u32);

impl CellId {
    /// Stands below the stack and past the buffer. All its fields are absent.
    pub(crate) const NONE: Self = Self(0);

    /// The cell of a word without arcs.
    #[inline(always)]
    pub(super) fn of_word(word: u32) -> Self {
        Self(word + 1)
    }
}

/// The part of a configuration that templates and guards can read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ItemState {
    /// The top of the stack, then the front of the buffer. A merged item has the deeper cells of its
    /// best derivation. Its other derivations agree with them in all that is read at that depth.
    pub(crate) window: [CellId; 2 * WINDOW],
    /// The first word that no rule has touched.
    pub(crate) next: u32,
    /// The list of cells that were put back before `next`, as an index into `Cells::lists`. 0 is empty.
    returned: u32,
    pub(crate) mode: u8,
    /// [`PAD`] at the start.
    pub(crate) last: Action,
}

/// An element of a linked list of the cells that rules have put back in the buffer.
#[derive(Clone, Copy, Default)]
struct ReturnedCell {
    cell: CellId,
    rest: u32,
    length: u32,
    digest: u64,
}

#[derive(Default)]
pub(crate) struct Cells {
    pub(super) columns: Columns,
    /// The length of the sentence.
    pub(crate) words: u32,
    records: Vec<u32>,
    fields: usize,
    /// For each cell, a digest for each stack depth.
    digests: Vec<u64>,
    depth: usize,
    lists: Vec<ReturnedCell>,
}

impl Cells {
    /// Begins a sentence, and returns its first state with an empty stack.
    pub(crate) fn start(
        &mut self,
        engine: &Engine,
        sentence: &Sentence,
        clusters: &Clusters,
    ) -> ItemState {
        self.columns.fill_with_clusters(&engine.attributes, sentence, clusters);
        self.words = sentence.words.len() as u32;
        (self.fields, self.depth) = (engine.layout.fields.len(), engine.layout.depth());
        self.records.clear();
        self.records.resize(self.fields, ABSENT);
        self.records.extend((0..=self.words).flat_map(|word| engine.layout.record_of_word(word)));
        self.digests.clear();
        self.digests.extend(
            self.records.chunks(self.fields).flat_map(|record| engine.layout.digests(record)),
        );
        self.lists.clear();
        self.lists.push(ReturnedCell::default());
        let mode = engine.machine.start_mode;
        let mut state =
            ItemState { window: [CellId::NONE; _], next: 1, returned: 0, mode, last: PAD };
        self.fill_buffer_window(engine, &mut state);
        state
    }

    #[inline(always)]
    pub(crate) fn field(&self, cell: CellId, field: usize) -> u32 {
        self.reader()(cell, field)
    }

    /// [`Cells::field`] for a loop, which then keeps the records' shape in registers.
    #[inline(always)]
    pub(super) fn reader(&self) -> impl Fn(CellId, usize) -> u32 + Copy {
        let (records, fields) = (&self.records[..], self.fields);
        move |cell, field| records[cell.0 as usize * fields + field]
    }

    #[inline(always)]
    pub(crate) fn word(&self, cell: CellId) -> u32 {
        self.field(cell, WORD)
    }

    /// A hash of all that can be read of `cell` from `depth` in the stack on.
    #[inline(always)]
    pub(super) fn digest(&self, cell: CellId, depth: usize) -> u64 {
        self.digests[cell.0 as usize * self.depth + depth]
    }

    /// The memory of the records, which grow with the search.
    pub(crate) fn bytes(&self) -> usize {
        self.records.capacity() * size_of::<u32>()
            + self.digests.capacity() * size_of::<u64>()
            + self.lists.capacity() * size_of::<ReturnedCell>()
    }

    /// How many cells are waiting in front of the untouched words.
    pub(super) fn returned(&self, state: &ItemState) -> u32 {
        self.lists[state.returned as usize].length
    }

    /// The words of the buffer, front first.
    pub(crate) fn buffer(&self, state: &ItemState) -> impl Iterator<Item = u32> {
        let lists = std::iter::successors(Some(state.returned), |&list| {
            Some(self.lists[list as usize].rest)
        });
        let returned = lists
            .take_while(|&list| list != 0)
            .map(|list| self.word(self.lists[list as usize].cell));
        returned.chain(state.next..=self.words)
    }

    /// A hash that two states share exactly if no template or guard can ever tell them apart, barring a
    /// collision of 64-bit hashes.
    #[inline]
    pub(crate) fn signature(&self, engine: &Engine, state: &ItemState) -> u64 {
        let last = u64::from(action_code(state.last) & engine.last_mask);
        let rest = u64::from(state.next) << 32 | u64::from(state.mode) << 24 | last;
        let buffer = hash::combine(self.lists[state.returned as usize].digest, rest);
        (0..self.depth)
            .fold(buffer, |sum, depth| hash::combine(sum, self.digest(state.window[depth], depth)))
    }

    /// The state after an action. `from.window` must start with the cells that this derivation pops,
    /// and `beneath` holds the stack that remains under them.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        engine: &Engine,
        action: Action,
        mut from: ItemState,
        beneath: &ItemState,
    ) -> ItemState {
        let rule = engine.move_of(action);
        if let Some(ends) = rule.arc {
            let joined = ends.map(|end| from.window[end]);
            for (end, cell) in ends.into_iter().enumerate().filter(|&(end, _)| rule.keeps[end]) {
                from.window[cell] = self.attach(engine, joined, action, end);
            }
        }
        let mut state = ItemState { mode: rule.mode.unwrap_or(from.mode), last: action, ..from };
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
            self.fill_buffer_window(engine, &mut state);
        }
        state
    }

    /// Makes the cell of the head (`end` 0) or the dependent (1) of a new arc.
    #[inline]
    fn attach(&mut self, engine: &Engine, ends: [CellId; 2], action: Action, end: usize) -> CellId {
        let (start, fields) = (self.records.len(), self.fields);
        let ranges = ends.map(|cell| cell.0 as usize * fields..(cell.0 as usize + 1) * fields);
        self.records.extend_from_within(ranges[end].clone());
        let (old, new) = self.records.split_at_mut(start);
        engine.layout.attach(ranges.map(|range| &old[range]), action.label, end == 0, new);
        self.digests.extend(engine.layout.digests(new));
        CellId(start as u32 / fields as u32)
    }

    fn unread(&mut self, state: &mut ItemState, cell: CellId) {
        if state.returned == 0 && state.next > 1 && cell == CellId::of_word(state.next - 1) {
            state.next -= 1;
            return;
        }
        let rest = self.lists[state.returned as usize];
        let digest = hash::combine(rest.digest ^ hash_factor(0), self.digest(cell, 0));
        self.lists.push(ReturnedCell {
            cell,
            rest: state.returned,
            length: rest.length + 1,
            digest,
        });
        state.returned = self.lists.len() as u32 - 1;
    }

    #[inline]
    fn fill_buffer_window(&self, engine: &Engine, state: &mut ItemState) {
        let (mut list, mut next) = (state.returned, state.next);
        for cell in &mut state.window[WINDOW..WINDOW + engine.buffer_depth] {
            if list != 0 {
                ReturnedCell { cell: *cell, rest: list, .. } = self.lists[list as usize];
            } else {
                *cell = if next <= self.words { CellId::of_word(next) } else { CellId::NONE };
                next += 1;
            }
        }
    }
}

impl ItemState {
    #[inline(always)]
    pub(crate) fn push(&mut self, cell: CellId) {
        self.window.copy_within(..WINDOW - 1, 1);
        self.window[0] = cell;
    }
}
