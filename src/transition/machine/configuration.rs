//! A whole configuration: the stack, the buffer, the arcs and the mode (the grammar's control state).
//! Oracles and the checker use it. The beam does not, because its items share a graph-structured stack.

use std::fmt;

use super::action::Action;
use super::rules::{Machine, TransitionRule};
use super::view::{CellFact, MISSING, Slot, View};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::tree::is_tree;
use crate::corpus::{Label, NO_LABEL};
use crate::template::Columns;

/// The index that ends a linked list.
pub(crate) const NO_INDEX: u32 = u32::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Configuration {
    /// Word positions, top last. Position 0 is the root, and words count from 1.
    stack: Vec<u32>,
    /// Front last.
    buffer: Vec<u32>,
    heads: Vec<u32>,
    labels: Vec<Label>,
    /// By position: the counts of left and right dependents, and the index in `arcs` of the newest one.
    records: Vec<(u32, u32, u32)>,
    /// The dependent, the label, and the index of the previous arc of the same head.
    arcs: Vec<(u32, Label, u32)>,
    mode: u8,
    last: Option<Action>,
}

impl Configuration {
    pub(crate) fn start(machine: &Machine, words: usize) -> Self {
        let stack = machine.start.iter().rev().copied().collect();
        let buffer = (1..=words as u32).rev().collect();
        Self { stack, buffer, mode: machine.start_mode, ..Self::empty(words) }
    }

    /// The configuration that `actions` lead to from the start.
    pub(crate) fn after(machine: &Machine, words: usize, actions: &[Action]) -> Self {
        let mut configuration = Self::start(machine, words);
        actions.iter().for_each(|&action| configuration.apply(machine, action));
        configuration
    }

    /// A configuration with no cells and no arcs.
    pub(crate) fn empty(words: usize) -> Self {
        Self {
            heads: vec![NO_WORD; words + 1],
            labels: vec![NO_LABEL; words + 1],
            records: vec![(0, 0, NO_INDEX); words + 1],
            ..Self::default()
        }
    }

    /// Takes an action that the configuration allows.
    pub(crate) fn apply(&mut self, machine: &Machine, action: Action) {
        let rule = machine.rule(action);
        if let Some((head, dependent)) = self.arc_of(rule) {
            self.attach(head, action.label, dependent);
        }
        let mut moved = [NO_WORD; 2 * Slot::REACH as usize];
        for (word, slot) in moved.iter_mut().zip(rule.after()) {
            *word = self.word(slot);
        }
        let (pushed, put_back) = moved.split_at(rule.push.len());
        self.stack.truncate(self.stack.len().saturating_sub(rule.pop.into()));
        self.buffer.truncate(self.buffer.len().saturating_sub(rule.take.into()));
        self.stack.extend(pushed.iter().filter(|&&word| word != NO_WORD));
        self.buffer.extend(put_back[..rule.put_back.len()].iter().rev());
        self.mode = rule.mode.unwrap_or(self.mode);
        self.last = Some(action);
    }

    pub(crate) fn attach(&mut self, head: u32, label: Label, dependent: u32) {
        (self.heads[dependent as usize], self.labels[dependent as usize]) = (head, label);
        let (left, right, newest) = &mut self.records[head as usize];
        *(if dependent < head { left } else { right }) += 1;
        self.arcs.push((dependent, label, *newest));
        *newest = self.arcs.len() as u32 - 1;
    }

    /// The head of the word at each position; [`NO_WORD`] if it has none.
    pub(crate) fn heads(&self) -> &[u32] {
        &self.heads
    }

    /// The label of the word at each position; [`NO_LABEL`] if it has no head.
    pub(crate) fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The number of words without a head.
    pub(crate) fn headless(&self) -> usize {
        self.heads[1..].iter().filter(|&&head| head == NO_WORD).count()
    }

    /// Whether the arcs so far are one tree with one root, over all the words.
    pub(crate) fn holds_a_tree(&self) -> bool {
        let heads: Vec<_> = self.heads[1..].iter().map(|&head| head as usize).collect();
        self.heads[0] == NO_WORD && is_tree(&heads)
    }

    /// Top first.
    pub(crate) fn stack(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.stack.iter().rev().copied()
    }

    /// Front first.
    pub(crate) fn buffer(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.buffer.iter().rev().copied()
    }

    /// [`NO_WORD`] if there is no such cell.
    pub(crate) fn word(&self, slot: Slot) -> u32 {
        let cells = if matches!(slot, Slot::Stack(_)) { &self.stack } else { &self.buffer };
        cells.iter().nth_back(slot.depth().into()).copied().unwrap_or(NO_WORD)
    }

    /// The positions of the head and the dependent of the arc that `rule` would build.
    pub(crate) fn arc_of(&self, rule: &TransitionRule) -> Option<(u32, u32)> {
        rule.arc.map(|(head, dependent)| (self.word(head), self.word(dependent)))
    }

    /// The dependents of `head` so far, newest first.
    pub(crate) fn dependents(&self, head: u32) -> impl Iterator<Item = (u32, Label)> {
        let arc = |index: u32| self.arcs.get(index as usize);
        std::iter::successors(arc(self.records[head as usize].2), move |newer| arc(newer.2))
            .map(|&(dependent, label, _)| (dependent, label))
    }

    pub(crate) fn fact(&self, word: u32, fact: CellFact) -> u32 {
        let Some(&(left, right, _)) = self.records.get(word as usize) else { return MISSING };
        match fact {
            CellFact::Word => word,
            CellFact::Head => self.heads[word as usize],
            CellFact::Label if self.heads[word as usize] == NO_WORD => MISSING,
            CellFact::Label => self.labels[word as usize].into(),
            CellFact::LeftCount => left,
            CellFact::RightCount => right,
            CellFact::HasDependent(label) => self.dependents(word).any(|arc| arc.1 == label).into(),
        }
    }

    pub(crate) fn mode(&self) -> u8 {
        self.mode
    }

    pub(crate) fn last(&self) -> Option<Action> {
        self.last
    }

    /// The configuration as guards read it. `columns` must come from [`Machine::columns`].
    pub(crate) fn view<'a>(&'a self, columns: &'a Columns) -> impl View + 'a {
        ConfigurationView(self, columns)
    }

    /// The actions that the configuration allows. A final one allows only padding, which changes nothing.
    pub(crate) fn actions(&self, machine: &Machine, columns: &Columns) -> Vec<Action> {
        let (view, mut actions) = (self.view(columns), Vec::new());
        for (rule, index) in machine.rules_for(machine.is_final(&view)) {
            for choice in rule.choices.iter().filter(|choice| machine.allows(choice.guard, &view)) {
                let labels = if rule.arc.is_some() { &choice.labels[..] } else { &[NO_LABEL] };
                actions.extend(labels.iter().map(|&label| Action { rule: index, label }));
            }
        }
        actions
    }
}

/// The stack and the buffer as a rule would write them, such as `[2,1,root], [3,4]`.
impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let show = |cells: &[u32]| Vec::from_iter(cells.iter().rev().map(show_word)).join(",");
        out.pad(&format!("[{}], [{}]", show(&self.stack), show(&self.buffer)))
    }
}

/// A position as a rule would write it, or `_` for no word.
pub(crate) fn show_word(position: &u32) -> String {
    match *position {
        0 => "root".to_owned(),
        NO_WORD => "_".to_owned(),
        _ => position.to_string(),
    }
}

struct ConfigurationView<'a>(&'a Configuration, &'a Columns);

impl View for ConfigurationView<'_> {
    fn fact(&self, slot: Slot, fact: CellFact) -> u32 {
        self.0.fact(self.0.word(slot), fact)
    }

    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.1.get(word, attribute)
    }

    fn mode(&self) -> u8 {
        self.0.mode
    }

    fn last(&self) -> Option<Action> {
        self.0.last
    }
}
