//! One whole configuration, kept plainly. Oracles, the checker and traces use it; the beam shares
//! its cells instead.

use std::fmt;

use super::{Action, Fact, Label, Machine, NO_LABEL, NONE, Slot, View};
use crate::corpus::tree::is_tree;
use crate::template::Columns;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Configuration {
    /// Top last.
    stack: Vec<u32>,
    /// Front last.
    buffer: Vec<u32>,
    heads: Vec<u32>,
    labels: Vec<Label>,
    /// For each word, its dependents to the left and to the right, and its newest arc.
    records: Vec<(u32, u32, u32)>,
    /// The dependent, the label, and the previous arc of the same head.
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

    /// No cells and no arcs.
    pub(super) fn empty(words: usize) -> Self {
        Self {
            stack: Vec::new(),
            buffer: Vec::new(),
            heads: vec![NONE; words + 1],
            labels: vec![NO_LABEL; words + 1],
            records: vec![(0, 0, NONE); words + 1],
            arcs: Vec::new(),
            mode: 0,
            last: None,
        }
    }

    /// Takes an action that the configuration allows.
    pub(crate) fn apply(&mut self, machine: &Machine, action: Action) {
        let rule = &machine.rules[usize::from(action.rule)];
        if let Some((head, dependent)) = rule.arc {
            self.attach(self.word(head), action.label, self.word(dependent));
        }
        let mut moved = [NONE; 2 * Slot::REACH as usize];
        for (word, slot) in moved.iter_mut().zip(rule.after()) {
            *word = self.word(slot);
        }
        let (pushed, unread) = moved.split_at(rule.push.len());
        self.stack.truncate(self.stack.len().saturating_sub(rule.pop.into()));
        self.buffer.truncate(self.buffer.len().saturating_sub(rule.take.into()));
        self.stack.extend(pushed.iter().filter(|&&word| word != NONE));
        self.buffer.extend(unread[..rule.unread.len()].iter().rev());
        self.mode = rule.mode.unwrap_or(self.mode);
        self.last = Some(action);
    }

    pub(super) fn attach(&mut self, head: u32, label: Label, dependent: u32) {
        (self.heads[dependent as usize], self.labels[dependent as usize]) = (head, label);
        let (left, right, newest) = &mut self.records[head as usize];
        *(if dependent < head { left } else { right }) += 1;
        self.arcs.push((dependent, label, *newest));
        *newest = self.arcs.len() as u32 - 1;
    }

    /// The head of the word at each position; [`NONE`] if it has none.
    pub(crate) fn heads(&self) -> &[u32] {
        &self.heads
    }

    /// The label of the word at each position; [`NO_LABEL`] if it has no head.
    pub(crate) fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Whether the arcs so far are one tree with one root, over all the words.
    pub(super) fn holds_a_tree(&self) -> bool {
        let heads: Vec<_> = self.heads[1..].iter().map(|&head| head as usize).collect();
        self.heads[0] == NONE && is_tree(&heads)
    }

    /// Top first.
    pub(crate) fn stack(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.stack.iter().rev().copied()
    }

    /// Front first.
    pub(crate) fn buffer(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.buffer.iter().rev().copied()
    }

    /// [`NONE`] if there is no such cell.
    pub(crate) fn word(&self, slot: Slot) -> u32 {
        let cells = if matches!(slot, Slot::Stack(_)) { &self.stack } else { &self.buffer };
        cells.iter().nth_back(slot.depth().into()).copied().unwrap_or(NONE)
    }

    /// The dependents of `head` so far, newest first.
    pub(crate) fn dependents(&self, head: u32) -> impl Iterator<Item = (u32, Label)> {
        let arc = |index: u32| self.arcs.get(index as usize);
        std::iter::successors(arc(self.records[head as usize].2), move |own| arc(own.2))
            .map(|&(dependent, label, _)| (dependent, label))
    }

    pub(super) fn fact(&self, word: u32, fact: Fact) -> u32 {
        let Some(&(left, right, _)) = self.records.get(word as usize) else { return NONE };
        match fact {
            Fact::Word => word,
            Fact::Head => self.heads[word as usize],
            Fact::Label if self.heads[word as usize] == NONE => NONE,
            Fact::Label => self.labels[word as usize].into(),
            Fact::LeftCount => left,
            Fact::RightCount => right,
            Fact::HasDependent(label) => self.dependents(word).any(|(_, own)| own == label).into(),
        }
    }

    pub(crate) fn mode(&self) -> u8 {
        self.mode
    }

    pub(crate) fn last(&self) -> Option<Action> {
        self.last
    }

    /// `columns` hold the machine's attributes.
    pub(crate) fn view<'a>(&'a self, columns: &'a Columns) -> impl View + 'a {
        Seen(self, columns)
    }

    /// The actions that it allows. If it is final, these are padding.
    pub(crate) fn actions(&self, machine: &Machine, columns: &Columns) -> Vec<Action> {
        let view = self.view(columns);
        let finished = machine.is_final(&view);
        let mut actions = Vec::new();
        for (rule, index) in
            machine.rules.iter().zip(0..).filter(|(rule, _)| rule.padding || !finished)
        {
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
        let show = |cells: &[u32]| {
            let name = |&word: &u32| if word == 0 { "root".to_owned() } else { word.to_string() };
            cells.iter().rev().map(name).collect::<Vec<_>>().join(",")
        };
        out.pad(&format!("[{}], [{}]", show(&self.stack), show(&self.buffer)))
    }
}

struct Seen<'a>(&'a Configuration, &'a Columns);

impl View for Seen<'_> {
    fn fact(&self, slot: Slot, fact: Fact) -> u32 {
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
