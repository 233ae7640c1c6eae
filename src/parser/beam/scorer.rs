//! The one interface through which the search sees a model, and what a model sees of an item.

use super::address::{Address, Atom, Place};
use super::cells::{Cells, State, WINDOW, cell_index};
use super::engine::{Engine, PAD, code};
use crate::corpus::Label;
use crate::template::{ABSENT, Source};
use crate::transition::{Action, Fact, NONE, Slot, View};

/// Scores the transitions of items. A transition's score is that of its move, less what its
/// label trails the best one by. Both may depend only on what an item's signature holds, or merging is no longer exact.
pub(super) trait Scorer {
    /// Adds the score of each rule of the grammar. `scores` has `lanes` of their number.
    fn moves(&mut self, item: &Item, scores: &mut [i32]);

    /// Adds the score of each label for a rule that builds an arc. It is asked only for moves that
    /// reach the beam. `scores` has `lanes` of the number of labels.
    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]);

    /// The score of carrying a finished derivation one step further.
    fn padding(&mut self) -> i32;
}

/// An item as guards, templates and scorers see it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) engine: &'a Engine,
    pub(super) cells: &'a Cells,
    pub(super) state: &'a State,
    pub(super) signature: u64,
    /// The number of transitions that led here.
    pub(super) step: usize,
}

impl Item<'_> {
    #[inline(always)]
    pub(super) fn read(&self, place: Place) -> u32 {
        self.cells
            .field(self.state.window[usize::from(place.cell) % (2 * WINDOW)], place.field.into())
    }

    /// The head and the dependent that `rule` would join.
    #[inline]
    pub(super) fn arc(&self, rule: usize) -> Option<[u32; 2]> {
        Some(self.engine.moves[rule].arc?.map(|end| self.cells.word(self.state.window[end])))
    }

    /// The rules that the grammar allows here.
    pub(super) fn rules(&self) -> impl Iterator<Item = usize> {
        let Engine { moves, machine, .. } = self.engine;
        (0..moves.len()).filter(|&rule| {
            moves[rule].choices.iter().any(|choice| machine.allows(choice.guard, self))
        })
    }

    /// The labels that the grammar allows `rule` here.
    #[inline]
    pub(super) fn labels(&self, rule: u8) -> impl Iterator<Item = Label> {
        let choices = self.engine.moves[usize::from(rule)].choices.iter();
        let open = choices.filter(|choice| self.engine.machine.allows(choice.guard, self));
        open.flat_map(|choice| choice.labels.iter().copied())
    }

    #[inline(always)]
    fn word(&self, address: Address) -> u32 {
        let word = self.read(address.place).wrapping_add_signed(address.offset.into());
        if word <= self.cells.words { word } else { ABSENT }
    }
}

impl View for Item<'_> {
    #[inline(always)]
    fn fact(&self, slot: Slot, fact: Fact) -> u32 {
        let cell = self.state.window[cell_index(slot) % (2 * WINDOW)];
        let value = if fact == Fact::Word {
            self.cells.word(cell)
        } else {
            let field = self.engine.guard_fields.iter().find(|(other, _)| *other == fact);
            field.map_or(ABSENT, |&(_, field)| self.cells.field(cell, field))
        };
        if value == ABSENT { NONE } else { value }
    }

    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.cells.columns.get(word, self.engine.guard_columns[attribute])
    }

    fn mode(&self) -> u8 {
        self.state.mode
    }

    fn last(&self) -> Option<Action> {
        Some(self.state.last).filter(|&last| last != PAD)
    }
}

/// An item with quick ways to its commonest atoms, ahead of a jump table that predicts badly.
pub(super) struct Hoisted<'a, F, C> {
    item: &'a Item<'a>,
    pub(super) field: F,
    column: C,
}

impl<'a> Item<'a> {
    #[inline(always)]
    pub(super) fn hoisted(
        &'a self,
    ) -> Hoisted<'a, impl Fn(Place) -> u32, impl Fn(u32, usize) -> u32> {
        let (window, record) = (&self.state.window, self.cells.reader());
        let field = move |place: Place| {
            record(window[usize::from(place.cell) % (2 * WINDOW)], place.field.into())
        };
        Hoisted { item: self, field, column: self.cells.columns.reader() }
    }
}

impl<F: Fn(Place) -> u32, C: Fn(u32, usize) -> u32> Source<Atom> for Hoisted<'_, F, C> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        match *atom {
            Atom::Attribute(place, column) => (self.column)((self.field)(place), column.into()),
            _ => self.item.value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        self.item.values(atom, each);
    }
}

impl Source<Atom> for Item<'_> {
    #[inline(never)]
    fn value(&self, atom: &Atom) -> u32 {
        let columns = &self.cells.columns;
        match *atom {
            Atom::Attribute(place, column) => columns.get(self.read(place), column.into()),
            Atom::Neighbour(at, column) => columns.get(self.word(at), column.into()),
            Atom::Deprel(place) | Atom::Field(place) => self.read(place),
            Atom::Position(at) | Atom::Vector(at, _) => self.word(at),
            Atom::Predicted(part) => self.cells.guide.predict(self, part),
            Atom::Exists(at) => (self.word(at) != ABSENT).into(),
            Atom::IsRoot(at) => (self.word(at) == 0).into(),
            Atom::Distance(from, to) => match (self.word(from), self.word(to)) {
                (ABSENT | 0, _) | (_, ABSENT | 0) => ABSENT,
                (from, to) => to.wrapping_sub(from),
            },
            Atom::LastMove => self.state.last.rule.into(),
            Atom::LastLabel => self.state.last.label.into(),
            Atom::LastAction => code(self.state.last),
            Atom::Mode => self.state.mode.into(),
            Atom::Holds(guard) => self.engine.machine.allows(guard, self).into(),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        let word = match *atom {
            Atom::Attribute(place, _) => self.read(place),
            Atom::Neighbour(at, _) => self.word(at),
            _ => ABSENT,
        };
        self.cells.columns.each_feature(word).iter().copied().for_each(each);
    }
}
