//! The words on the stack and in the buffer while one sentence is parsed, and the state of an item, which
//! is an entry of the beam.
//!
//! A cell is one such word, with a fixed row of fields: what templates and guards (the conditions of
//! rules) can read of the word's subtree, such as the label of its leftmost dependent. Cells never change,
//! so items share them, and an arc makes new cells for its two ends. Word 0 is the root.

use super::sentence_tables::SentenceTables;
use crate::corpus::{Readings, Sentence};
use crate::hash;
use crate::lexicon::Clusters;
use crate::parser::beam::compile::{Engine, PAD, WINDOW, WORD, action_code, hash_factor};
use crate::template::{ABSENT, AttributeCache, Columns};
use crate::transition::Action;

/// The index of a cell's row of fields.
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
    /// `WINDOW` cells of the stack, top first, and then `WINDOW` cells of the buffer, front first. A merged
    /// item has the cells of its best derivation. Those of its other derivations may differ, but only in
    /// fields that nothing reads while a cell is that deep in the stack.
    pub(crate) window: [CellId; 2 * WINDOW],
    /// The buffer ends with the words from this one to the last of the sentence.
    pub(crate) next: u32,
    /// The cells that rules such as swap have put back into the buffer, in front of `next`. It is the
    /// start of a linked list in `Cells::lists`, or 0 if there are none.
    put_back: u32,
    /// The control state of a grammar that has modes.
    pub(crate) mode: u8,
    /// The action that led here. It is [`PAD`] at the start.
    pub(crate) last: Action,
}

/// An element of a linked list of the cells that rules have put back in the buffer.
#[derive(Clone, Copy, Default)]
struct PutBackCell {
    cell: CellId,
    rest: u32,
    length: u32,
    digest: u64,
}

#[derive(Default)]
pub(crate) struct Cells {
    /// The attributes of each word, such as its UPOS.
    pub(crate) columns: Columns,
    pub(crate) tables: SentenceTables,
    /// The length of the sentence.
    pub(crate) words: u32,
    /// The rows of all cells, one after another. Each has `fields` values.
    records: Vec<u32>,
    fields: usize,
    count: u32,
    /// For each cell, a [`Cells::digest`] for each of the `depth` stack positions that can be read.
    digests: Vec<u64>,
    depth: usize,
    lists: Vec<PutBackCell>,
}

impl Cells {
    /// Begins a sentence, and returns its first state with an empty stack.
    pub(crate) fn start(
        &mut self,
        engine: &Engine,
        sentence: &Sentence,
        clusters: &Clusters,
        cache: &mut AttributeCache,
    ) -> ItemState {
        cache.fill(
            &mut self.columns,
            (&engine.attributes, &engine.read_columns),
            sentence,
            clusters,
        );
        if engine.chooses_tags && sentence.has_candidates() {
            self.columns.add_candidates(&engine.attributes, sentence);
        }
        self.tables.fill(engine, sentence, &self.columns);
        self.words = sentence.words.len() as u32;
        (self.fields, self.depth) = (engine.layout.fields.len(), engine.layout.depth());
        let (fresh, layout) = (self.words as usize + 2, &engine.layout);
        self.records.clear();
        self.records.resize(self.fields, ABSENT);
        (0..=self.words).for_each(|word| self.records.extend(layout.record_of_word(word)));
        self.digests.clear();
        self.records.chunks(self.fields).for_each(|it| layout.push_digests(it, &mut self.digests));
        self.count = fresh as u32;
        self.lists.clear();
        self.lists.push(PutBackCell::default());
        let mode = engine.machine.start_mode;
        let mut state =
            ItemState { window: [CellId::NONE; _], next: 1, put_back: 0, mode, last: PAD };
        self.fill_buffer_window(engine, &mut state);
        state
    }

    #[inline(always)]
    pub(crate) fn field(&self, cell: CellId, field: usize) -> u32 {
        self.reader()(cell, field)
    }

    /// [`Cells::field`] as a closure, so that a hot loop loads the slice and the row length only once.
    #[inline(always)]
    pub(super) fn reader(&self) -> impl Fn(CellId, usize) -> u32 + Copy {
        let (records, fields) = (&self.records[..], self.fields);
        move |cell, field| records[cell.0 as usize * fields + field]
    }

    #[inline(always)]
    pub(crate) fn word(&self, cell: CellId) -> u32 {
        self.field(cell, WORD)
    }

    /// A hash of the fields of `cell` that can be read while it is at `depth` in the stack, or deeper.
    #[inline(always)]
    pub(super) fn digest(&self, cell: CellId, depth: usize) -> u64 {
        self.digests[cell.0 as usize * self.depth + depth]
    }

    /// The size in bytes of the buffers, which grow with the search.
    pub(crate) fn bytes(&self) -> usize {
        self.records.capacity() * size_of::<u32>()
            + self.digests.capacity() * size_of::<u64>()
            + self.lists.capacity() * size_of::<PutBackCell>()
    }

    /// How many cells that were put back are in the buffer.
    pub(super) fn put_back_count(&self, state: &ItemState) -> u32 {
        self.lists[state.put_back as usize].length
    }

    /// The words of the buffer, front first.
    pub(crate) fn buffer(&self, state: &ItemState) -> impl Iterator<Item = u32> {
        let lists = std::iter::successors(Some(state.put_back), |&list| {
            Some(self.lists[list as usize].rest)
        });
        let put_back = lists
            .take_while(|&list| list != 0)
            .map(|list| self.word(self.lists[list as usize].cell));
        put_back.chain(state.next..=self.words)
    }

    /// A hash that two states share exactly if no template or guard can ever tell them apart, barring a
    /// collision of 64-bit hashes.
    #[inline]
    pub(crate) fn signature(&self, engine: &Engine, state: &ItemState) -> u64 {
        let last = u64::from(action_code(state.last) & engine.last_mask);
        let rest = u64::from(state.next) << 32 | u64::from(state.mode) << 24 | last;
        let buffer = hash::combine(self.lists[state.put_back as usize].digest, rest);
        let term = |depth: usize| {
            self.digest(state.window[depth % WINDOW], depth).rotate_left(7 * depth as u32)
        };
        hash::mix((0..self.depth).fold(buffer, |sum, depth| sum.wrapping_add(term(depth))))
    }

    /// The state after an action. The stack is graph-structured, so it comes in two parts: `from.window`
    /// must start with the cells that the action pops, and the stack of `beneath` is what remains after
    /// popping them. The buffer and the mode are those of `from`.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        engine: &Engine,
        action: Action,
        mut from: ItemState,
        beneath: &ItemState,
    ) -> ItemState {
        let rule = engine.move_of(action);
        if let Some(cell) = rule.tagged {
            from.window[cell] = self.choose(engine, from.window[cell], rule.rank);
        }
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
        if rule.take > 0 || !rule.put_back.is_empty() {
            for _ in 0..rule.take {
                match state.put_back {
                    0 => state.next += 1,
                    list => state.put_back = self.lists[list as usize].rest,
                }
            }
            for &cell in rule.put_back.iter().rev() {
                self.put_back(&mut state, from.window[cell]);
            }
            self.fill_buffer_window(engine, &mut state);
        }
        state
    }

    /// The cell of the same word with the candidate of this `rank` as its tag.
    pub(super) fn choose(&mut self, engine: &Engine, cell: CellId, rank: u8) -> CellId {
        let reading = Readings::of(self.words as usize).number(self.word(cell), rank);
        let Some(field) =
            engine.layout.reading_field().filter(|&it| self.field(cell, it) != reading)
        else {
            return cell;
        };
        let start = self.records.len();
        self.records
            .extend_from_within(cell.0 as usize * self.fields..(cell.0 as usize + 1) * self.fields);
        self.records[start + field] = reading;
        engine.layout.push_digests(&self.records[start..], &mut self.digests);
        self.count += 1;
        CellId(self.count - 1)
    }

    /// Makes the cell of the head (`end` 0) or the dependent (1) of a new arc.
    #[inline]
    pub(super) fn attach(
        &mut self,
        engine: &Engine,
        ends: [CellId; 2],
        action: Action,
        end: usize,
    ) -> CellId {
        let (start, fields) = (self.records.len(), self.fields);
        let ranges = ends.map(|cell| cell.0 as usize * fields..(cell.0 as usize + 1) * fields);
        self.records.extend_from_within(ranges[end].clone());
        let (old, new) = self.records.split_at_mut(start);
        engine.layout.attach(ranges.map(|range| &old[range]), action.label, end == 0, new);
        engine.layout.push_digests(new, &mut self.digests);
        self.count += 1;
        CellId(self.count - 1)
    }

    /// Puts `cell` at the front of the buffer. The unchanged word before `next` needs no list element, so
    /// that equal buffers have equal states.
    fn put_back(&mut self, state: &mut ItemState, cell: CellId) {
        if state.put_back == 0 && state.next > 1 && cell == CellId::of_word(state.next - 1) {
            state.next -= 1;
            return;
        }
        let rest = self.lists[state.put_back as usize];
        let digest = hash::combine(rest.digest ^ hash_factor(0), self.digest(cell, 0));
        self.lists.push(PutBackCell {
            cell,
            rest: state.put_back,
            length: rest.length + 1,
            digest,
        });
        state.put_back = self.lists.len() as u32 - 1;
    }

    #[inline]
    fn fill_buffer_window(&self, engine: &Engine, state: &mut ItemState) {
        let (mut list, mut next) = (state.put_back, state.next);
        for cell in &mut state.window[WINDOW..WINDOW + engine.buffer_depth] {
            if list != 0 {
                PutBackCell { cell: *cell, rest: list, .. } = self.lists[list as usize];
            } else {
                *cell = if next <= self.words { CellId::of_word(next) } else { CellId::NONE };
                next += 1;
            }
        }
    }
}

impl ItemState {
    /// The state after a step of the general engine, whose windows belong to the foci.
    pub(super) fn after(self, mode: u8, last: Action) -> Self {
        Self { mode, last, ..self }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, cell: CellId) {
        self.window.copy_within(..WINDOW - 1, 1);
        self.window[0] = cell;
    }
}
