//! An item as guards, templates and scorers read it, and the interface through which it is scored.

use super::action_scores::{ActionScoreCache, ItemScores};
use super::cells::{Cells, ItemState};
use super::forest::Node;
use crate::corpus::{Label, NO_LABEL};
use crate::neural::{ActionScorer, best};
use crate::parser::beam::compile::{
    Atom, CellField, Engine, PAD, Prediction, WINDOW, WordAddress, action_code, window_index,
};
use crate::template::{ABSENT, Valuation};
use crate::transition::{Action, CellFact, MISSING, Slot, View};

/// Scores the transitions of items. A transition scores as its move, less what its label trails the best
/// label by. Merging is exact only if move and label scores depend on nothing but the item's signature.
pub(crate) trait ItemScorer {
    /// Adds the score of each rule of the grammar. The length of `scores` is rounded up by `lanes`.
    fn moves(&mut self, item: &Item, scores: &mut [i32]);

    /// Adds the score of each label, for a rule that builds an arc and has reached the beam.
    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]);

    /// The score of carrying a finished derivation one step further.
    fn padding(&mut self) -> i32;
}

#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) cells: &'a Cells,
    network: &'a ActionScoreCache,
    pub(crate) state: &'a ItemState,
    pub(crate) signature: u64,
    /// The number of transitions that led here.
    pub(crate) step: usize,
}

impl<'a> Item<'a> {
    #[inline(always)]
    pub(crate) fn new(
        engine: &'a Engine,
        cells: &'a Cells,
        network: &'a ActionScoreCache,
        node: &'a Node,
        step: usize,
    ) -> Self {
        Self { engine, cells, network, state: &node.state, signature: node.signature, step }
    }

    #[inline(always)]
    fn read(&self, at: CellField) -> u32 {
        // The index is always in range; the modulo only removes the bounds check.
        self.cells.field(self.state.window[usize::from(at.cell) % (2 * WINDOW)], at.field.into())
    }

    /// The positions of the head and the dependent that `rule` would join, where 0 is the root.
    #[inline]
    pub(crate) fn arc(&self, rule: usize) -> Option<[u32; 2]> {
        Some(self.engine.moves[rule].arc?.map(|end| self.cells.word(self.state.window[end])))
    }

    /// The rules that the grammar allows here.
    pub(crate) fn rules(&self) -> impl Iterator<Item = usize> {
        (0..self.engine.moves.len()).filter(|&rule| self.allows(rule))
    }

    /// Whether the grammar allows `rule` here.
    pub(crate) fn allows(&self, rule: usize) -> bool {
        let Engine { moves, machine, .. } = self.engine;
        moves[rule].choices.iter().any(|choice| machine.allows(choice.guard, self))
    }

    /// The labels that the grammar allows `rule` here.
    #[inline]
    pub(crate) fn labels(&self, rule: u8) -> impl Iterator<Item = Label> {
        let choices = self.engine.moves[usize::from(rule)].choices.iter();
        let allowed = choices.filter(|choice| self.engine.machine.allows(choice.guard, self));
        allowed.flat_map(|choice| choice.labels.iter().copied())
    }

    #[inline(always)]
    fn word(&self, address: WordAddress) -> u32 {
        let word = self.read(address.base).wrapping_add_signed(address.offset.into());
        if word <= self.cells.words { word } else { ABSENT }
    }

    /// Calls `read` with the network's scores for this item, if there is a network.
    #[inline]
    pub(crate) fn network_scores<T>(
        &self,
        read: impl FnOnce(&ActionScorer, &mut ItemScores) -> T,
    ) -> Option<T> {
        let inputs = self.engine.network_inputs.as_ref()?;
        self.network.read(inputs, self.signature, self, self.rules(), read)
    }

    /// The allowed rule that the network finds likeliest.
    pub(crate) fn likeliest_rule(&self) -> Option<usize> {
        self.network_scores(|_, ItemScores { moves, .. }| {
            self.rules().min_by(|&a, &b| moves[b].total_cmp(&moves[a]))
        })?
    }

    /// `rule` with the allowed label that the network finds likeliest.
    pub(crate) fn likeliest_action(&self, rule: usize) -> Action {
        let label = self.engine.moves[rule].arc.and_then(|_| {
            self.network_scores(|scorer, scores| {
                let scores = scores.labels(scorer, rule);
                let score = |label: &Label| scores[usize::from(*label)];
                self.labels(rule as u8).max_by(|a, b| score(a).total_cmp(&score(b)))
            })?
        });
        Action { rule: rule as u8, label: label.unwrap_or(NO_LABEL) }
    }

    /// The value of `paction`, `plabel` or `pconfidence`.
    #[inline(never)]
    fn prediction(&self, part: Prediction) -> u32 {
        let top =
            self.network_scores(|_, ItemScores { moves, .. }| (best(moves), moves[best(moves)]));
        top.map_or(ABSENT, |(rule, log_probability)| match part {
            Prediction::Move => rule as u32,
            Prediction::Label => self.likeliest_action(rule).label.into(),
            Prediction::Confidence => (100.0 * log_probability.exp()) as u32,
        })
    }
}

impl View for Item<'_> {
    #[inline(always)]
    fn fact(&self, slot: Slot, fact: CellFact) -> u32 {
        let cell = self.state.window[window_index(slot) % (2 * WINDOW)];
        let value = if fact == CellFact::Word {
            self.cells.word(cell)
        } else {
            let field = self.engine.guard_fields.iter().find(|(other, _)| *other == fact);
            field.map_or(ABSENT, |&(_, field)| self.cells.field(cell, field))
        };
        if value == ABSENT { MISSING } else { value }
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

/// Reads an item's atoms in a hot loop. It tests for word attributes, the commonest atoms, before the
/// jump table of all atoms, which the processor predicts badly.
pub(crate) struct AtomReader<'a, F, C> {
    item: &'a Item<'a>,
    pub(crate) field: F,
    column: C,
}

impl<'a> Item<'a> {
    #[inline(always)]
    pub(crate) fn atom_reader(
        &'a self,
    ) -> AtomReader<'a, impl Fn(CellField) -> u32, impl Fn(u32, usize) -> u32> {
        let (window, record) = (&self.state.window, self.cells.reader());
        let field = move |at: CellField| {
            record(window[usize::from(at.cell) % (2 * WINDOW)], at.field.into())
        };
        AtomReader { item: self, field, column: self.cells.columns.reader() }
    }
}

impl<F: Fn(CellField) -> u32, C: Fn(u32, usize) -> u32> Valuation<Atom> for AtomReader<'_, F, C> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        match *atom {
            Atom::Attribute(at, column) => (self.column)((self.field)(at), column.into()),
            _ => self.item.value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        self.item.values(atom, each);
    }
}

impl Valuation<Atom> for Item<'_> {
    #[inline(never)]
    fn value(&self, atom: &Atom) -> u32 {
        let columns = &self.cells.columns;
        match *atom {
            Atom::Attribute(at, column) => columns.get(self.read(at), column.into()),
            Atom::Neighbour(at, column) => columns.get(self.word(at), column.into()),
            Atom::Deprel(at) | Atom::Field(at) => self.read(at),
            Atom::Position(at) | Atom::Vector(at, _) => self.word(at),
            Atom::Predicted(part) => self.prediction(part),
            Atom::Exists(at) => (self.word(at) != ABSENT).into(),
            Atom::IsRoot(at) => (self.word(at) == 0).into(),
            Atom::Distance(from, to) => match (self.word(from), self.word(to)) {
                (ABSENT | 0, _) | (_, ABSENT | 0) => ABSENT,
                (from, to) => to.wrapping_sub(from),
            },
            Atom::LastMove => self.state.last.rule.into(),
            Atom::LastLabel => self.state.last.label.into(),
            Atom::LastAction => action_code(self.state.last),
            Atom::Mode => self.state.mode.into(),
            Atom::Holds(guard) => self.engine.machine.allows(guard, self).into(),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        let word = match *atom {
            Atom::Attribute(at, _) => self.read(at),
            Atom::Neighbour(at, _) => self.word(at),
            _ => ABSENT,
        };
        self.cells.columns.each_feature(word).iter().copied().for_each(each);
    }
}
