//! An item as guards, templates and scorers read it.

use super::action_scores::{ActionScoreCache, ItemScores};
use super::cells::{CellId, Cells, ItemState};
use super::expansion::{Expansion, Focus, Possible};
use crate::corpus::{Label, NO_LABEL};
use crate::neural::{ActionScorer, best};
use crate::parser::beam::compile::{
    Atom, CellField, Engine, PAD, Prediction, WINDOW, WordAddress, action_code, window_index,
};
use crate::template::{ABSENT, Counted, MAX_PREDICATE_WORDS, Valuation};
use crate::transition::{
    Action, CellFact, Configuration, Joinable, MISSING, Outcome, PredicateCall, Situation, Slot,
    View, WordFacts,
};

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
    /// In the general engine, the configuration and the focus whose window `state` is.
    pub(super) focus: Option<(&'a Expansion, &'a Focus)>,
}

impl<'a> Item<'a> {
    /// The same item, read through the focus of `expansion` with this index.
    pub(super) fn focused(self, expansion: &'a Expansion, index: usize) -> Self {
        let focus = &expansion.foci[index];
        Self { state: &focus.state, focus: Some((expansion, focus)), ..self }
    }

    /// The whole configuration, which only the general engine has.
    pub(crate) fn configuration(&self) -> Option<&'a Configuration> {
        self.focus.map(|(expansion, _)| &expansion.configuration)
    }

    /// A hash of all that templates can read of it, in the general engine.
    #[inline(always)]
    pub(crate) fn focus_digest(&self) -> Option<u64> {
        self.focus.map(|(_, focus)| focus.digest)
    }

    /// What is added to the keys of its features for its focus.
    #[inline(always)]
    pub(crate) fn focus_key(&self) -> u64 {
        self.focus.map_or(0, |(_, focus)| focus.key_offset)
    }

    /// The instance of `rule` that has this focus.
    fn possible(&self, rule: usize) -> Option<&'a Possible> {
        let (expansion, focus) = self.focus?;
        expansion.members(focus).find(|it| usize::from(it.instance.action.rule) == rule)
    }

    #[inline(never)]
    fn outcome(&self, rule: usize) -> Option<&'a Outcome> {
        self.focus?.0.outcome(self.possible(rule)?, self.engine, self.cells)
    }

    /// Whether the score of `rule` means anything here. In the general engine, few rules have each focus.
    #[inline(always)]
    pub(crate) fn scores(&self, rule: usize) -> bool {
        self.focus.is_none() || self.possible(rule).is_some()
    }

    /// The action of `rule` here, with `label`.
    #[inline]
    pub(crate) fn action(&self, rule: usize, label: Label) -> Action {
        self.possible(rule)
            .map_or(Action::new(rule as u8, label), |it| Action { label, ..it.instance.action })
    }

    /// Whether `rule` of the general engine puts an arc out of reach. `wanted` gives the head of each position.
    pub(crate) fn loses_arc(
        &self,
        rule: usize,
        joinable: &Joinable,
        wanted: impl Fn(u32) -> u32,
    ) -> bool {
        let Some(((expansion, _), outcome)) = self.focus.zip(self.outcome(rule)) else {
            return false;
        };
        let lost = expansion.lost(joinable, Some((self.arc(rule), outcome)), &wanted);
        lost > 0 && lost > expansion.lost(joinable, None, &wanted)
    }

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
        if self.focus.is_some() {
            return self
                .possible(rule)?
                .instance
                .words
                .filter(|_| self.engine.moves[rule].builds_arc);
        }
        Some(self.engine.moves[rule].arc?.map(|end| self.cells.word(self.state.window[end])))
    }

    /// The position of the word that `rule` would give a tag.
    pub(crate) fn tagged(&self, rule: usize) -> Option<u32> {
        match self.focus {
            Some(_) => self.possible(rule)?.instance.tagged,
            None => Some(self.cells.word(self.state.window[self.engine.moves[rule].tagged?])),
        }
    }

    /// The same item, to be scored with all stages of the templates.
    pub(crate) fn unskipped(self) -> Self {
        Self { least_leads: [None; 2], ..self }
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
        if self.focus.is_some() {
            return self.outcome(rule).is_some();
        }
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
        let guarded = self.focus.and_then(|_| self.outcome(rule.into()));
        allowed.map(|choice| &choice.labels).chain(guarded.map(|it| &it.labels)).flatten().copied()
    }

    /// The position or the reading at `address`. It may be a number that stands for no word.
    #[inline(always)]
    fn reading(&self, address: WordAddress) -> u32 {
        match (self.read(address.base), address.route) {
            (word, 0) => word.wrapping_add_signed(address.offset.into()),
            (word, route) => self.cells.tables.target(route, word),
        }
    }

    #[inline(always)]
    fn word(&self, address: WordAddress) -> u32 {
        let word = self.reading(address);
        if word <= self.cells.words { word } else { ABSENT }
    }

    /// Calls `read` with the network's scores for this item, if there is a network.
    #[inline]
    pub(crate) fn network_scores<T>(
        &self,
        read: impl FnOnce(&ActionScorer, &mut ItemScores) -> T,
    ) -> Option<T> {
        let inputs = self.engine.network_inputs.as_ref()?;
        let identity = self.signature ^ self.focus_digest().unwrap_or(0);
        self.network.read(inputs, identity, self, self.network_classes(), read)
    }

    /// The classes that a network chooses from here. See [`Engine::network_moves`].
    pub(crate) fn network_classes(&self) -> impl Iterator<Item = usize> {
        let has_others = self.focus.is_some_and(|(expansion, _)| expansion.foci.len() > 1);
        self.rules().chain(has_others.then_some(self.engine.moves.len()))
    }

    /// The allowed rule that the network finds likeliest.
    pub(crate) fn likeliest_rule(&self) -> Option<usize> {
        self.network_scores(|_, ItemScores { moves, .. }| {
            self.rules().min_by(|&a, &b| moves[b].total_cmp(&moves[a]))
        })?
    }

    /// `rule` with the allowed label that the network finds likeliest.
    pub(crate) fn likeliest_action(&self, rule: usize) -> Action {
        let label = self.engine.moves[rule].builds_arc.then_some(()).and_then(|()| {
            self.network_scores(|scorer, scores| {
                let scores = scores.labels(scorer, rule);
                let score = |label: &Label| scores[usize::from(*label)];
                self.labels(rule as u8).max_by(|a, b| score(a).total_cmp(&score(b)))
            })?
        });
        self.action(rule, label.unwrap_or(NO_LABEL))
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
            Atom::LastMove => self.engine.at_first_rank(self.state.last).rule.into(),
            Atom::LastLabel => self.state.last.label.into(),
            Atom::LastAction => action_code(self.engine.at_first_rank(self.state.last)),
            Atom::Mode => self.state.mode.into(),
            Atom::Holds(guard) => self.engine.machine.allows(guard, self).into(),
            Atom::Predicate(index) => self.ask(index, |call, words, at| {
                self.cells.tables.solver.borrow_mut().value(call, words, at)
            }),
            Atom::Count(index) => {
                let (region, ends, counted) = self.engine.lookups.counts[usize::from(index)];
                let ends = ends.map(|end| self.word(end));
                self.cells.tables.counts.count(region, ends, counted, |word| self.word(word))
            }
            Atom::Parameter(index) => {
                let instance =
                    self.focus.and_then(|(expansion, focus)| expansion.members(focus).next());
                let parameter =
                    instance.and_then(|it| it.instance.parameters.get(usize::from(index)));
                parameter.map_or(ABSENT, |parameter| parameter.value())
            }
            Atom::EachLabel(_) => ABSENT,
        }
    }

    #[inline(never)]
    fn rare_values(&self, atom: &Atom, each: &mut dyn FnMut(u32)) {
        match *atom {
            Atom::Predicate(index) => self.ask(index, |call, words, at| {
                self.cells
                    .tables
                    .solver
                    .borrow_mut()
                    .values(call, words, at)
                    .iter()
                    .copied()
                    .for_each(each);
            }),
            Atom::Count(index) => {
                if let (region, ends, Counted::EachTag(limit)) =
                    self.engine.lookups.counts[usize::from(index)]
                {
                    self.cells.tables.counts.each_tag(
                        region,
                        ends.map(|end| self.word(end)),
                        limit,
                        each,
                    );
                }
            }
            Atom::EachLabel(sides) => {
                let labels = self.read(sides[0]) | self.read(sides[1]);
                (0..ABSENT.ilog2()).filter(|bit| labels >> bit & 1 == 1).for_each(each);
            }
            _ => {}
        }
    }

    /// Calls `ask` with the engine's predicate at `index`, the positions of its words, and the configuration.
    fn ask<T>(
        &self,
        index: u16,
        ask: impl FnOnce(&PredicateCall, &[u32], Option<Situation>) -> T,
    ) -> T {
        let (call, addresses) = &self.engine.lookups.predicates[usize::from(index)];
        let mut words = [ABSENT; MAX_PREDICATE_WORDS];
        words.iter_mut().zip(addresses).for_each(|(word, &address)| *word = self.reading(address));
        ask(call, &words[..addresses.len()], self.focus.map(|(it, _)| it.situation(self.engine)))
    }

    /// The value of `paction`, `plabel` or `pconfidence`.
    #[inline(never)]
    fn prediction(&self, part: Prediction) -> u32 {
        let top = self.network_scores(|_, ItemScores { moves, .. }| {
            let rule = best(&moves[..self.engine.moves.len()]);
            (rule, moves[rule])
        });
        top.map_or(ABSENT, |(rule, log_probability)| match part {
            Prediction::Move => rule as u32,
            Prediction::Label => self.likeliest_action(rule).label.into(),
            Prediction::Confidence => (100.0 * log_probability.exp()) as u32,
        })
    }
}

impl WordFacts for Item<'_> {
    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.cells.columns.get(word, self.engine.guard_columns[attribute])
    }

    fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool {
        self.cells.tables.solver.borrow_mut().value(call, words, None) == 1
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
            Atom::Attribute(at, column) => self.cells.columns.get(self.reading(at), column.into()),
            Atom::Deprel(at) | Atom::Field(at) => self.read(at),
            _ => self.rare_value(atom),
        }
    }

    #[inline(always)]
    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        let (window, field, rows) =
            (&self.state.window, self.cells.reader(), self.cells.columns.rows());
        move |code| {
            let WordAddress { base, offset, .. } = WordAddress::from_code(code);
            let word = field(window[usize::from(base.cell) % (2 * WINDOW)], base.field.into());
            // A position outside the sentence, before it too, gets the row of no word.
            rows(word.wrapping_add_signed(offset.into()))
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        match *atom {
            Atom::Attribute(at, _) => {
                self.cells.columns.each_feature(self.reading(at)).iter().copied().for_each(each);
            }
            _ => self.rare_values(atom, &mut each),
        }
    }
}
