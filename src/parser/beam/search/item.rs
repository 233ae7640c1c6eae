//! An item as guards, templates and scorers read it.

use super::action_scores::{ActionScoreCache, ItemScores};
use super::cells::{CellId, Cells, ItemState};
use crate::corpus::{Label, NO_LABEL};
use crate::neural::{ActionScorer, best};
use crate::parser::beam::compile::{
    Atom, CellField, Engine, PAD, Prediction, WINDOW, WordAddress, action_code, window_index,
};
use crate::template::{ABSENT, Valuation};
use crate::transition::{Action, CellFact, MISSING, Slot, View};

#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) cells: &'a Cells,
    pub(crate) network: &'a ActionScoreCache,
    pub(crate) state: &'a ItemState,
    pub(crate) signature: u64,
    /// The number of transitions that led here.
    pub(crate) step: usize,
    /// The rule whose labels are to be scored. It is `None` if the moves are.
    pub(crate) rule: Option<u8>,
    /// [`Item::least_lead`] for moves and for labels.
    pub(crate) least_leads: [Option<i32>; 2],
}

impl Item<'_> {
    /// The same item, to be scored for the labels of `rule`.
    #[inline(always)]
    pub(crate) fn for_labels(self, rule: u8) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// The lead above which only the winner matters to the search, if there is such a lead.
    #[inline(always)]
    pub(crate) fn least_lead(&self) -> Option<i32> {
        self.least_leads[usize::from(self.rule.is_some())]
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

    /// The [`Item::arc`] whose labels are to be scored.
    #[inline]
    pub(crate) fn labelled_arc(&self) -> Option<[u32; 2]> {
        self.arc(self.rule?.into())
    }

    /// The rules that the grammar allows here.
    pub(crate) fn rules(&self) -> impl Iterator<Item = usize> {
        (0..self.engine.moves.len()).filter(|&rule| self.allows(rule))
    }

    /// Whether the grammar allows `rule` here.
    #[inline(always)]
    pub(crate) fn allows(&self, rule: usize) -> bool {
        let Engine { moves, machine, .. } = self.engine;
        for choice in &moves[rule].choices {
            if machine.allows(choice.guard, self) {
                return true;
            }
        }
        false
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

    #[inline(never)]
    fn rare_fact(&self, cell: CellId, fact: CellFact) -> u32 {
        let field = self.engine.guard_fields.iter().find(|(other, _)| *other == fact);
        field.map_or(ABSENT, |&(_, field)| self.cells.field(cell, field))
    }

    #[inline(never)]
    fn rare_value(&self, atom: &Atom) -> u32 {
        match *atom {
            Atom::Attribute(..) | Atom::Deprel(_) | Atom::Field(_) => self.value(atom),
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
        let value =
            if fact == CellFact::Word { self.cells.word(cell) } else { self.rare_fact(cell, fact) };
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

impl Valuation<Atom> for Item<'_> {
    /// It tests for the commonest atoms before the jump table of all, which the processor predicts badly.
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        match *atom {
            Atom::Attribute(at, column) => self.cells.columns.get(self.word(at), column.into()),
            Atom::Deprel(at) | Atom::Field(at) => self.read(at),
            _ => self.rare_value(atom),
        }
    }

    #[inline(always)]
    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        let (window, field, rows) =
            (&self.state.window, self.cells.reader(), self.cells.columns.rows());
        move |code| {
            let WordAddress { base, offset } = WordAddress::from_code(code);
            let word = field(window[usize::from(base.cell) % (2 * WINDOW)], base.field.into());
            // A position outside the sentence, before it too, gets the row of no word.
            rows(word.wrapping_add_signed(offset.into()))
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        if let Atom::Attribute(at, _) = *atom {
            self.cells.columns.each_feature(self.word(at)).iter().copied().for_each(each);
        }
    }
}
