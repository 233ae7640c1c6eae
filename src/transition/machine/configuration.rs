//! A whole configuration: the stacks, the buffer, the arcs and the mode (the grammar's control state).
//! Oracles, the checker and the general engine use it. Items of the tabulating beam share a graph-structured stack instead.

use std::fmt;

use super::action::{Action, Parameter};
use super::call::PredicateCall;
use super::general::{Instance, Place};
use super::rules::{Machine, TransitionRule};
use super::view::{CellFact, MISSING, Slot, View, WordFacts};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::tree::is_tree;
use crate::corpus::{Label, NO_LABEL, Readings};
use crate::hash;

/// The index that ends a linked list.
pub(crate) const NO_INDEX: u32 = u32::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Configuration {
    /// Word positions, top last. Position 0 is the root, and words count from 1.
    stack: Vec<u32>,
    /// The other stacks of a grammar that has several.
    further_stacks: Vec<Vec<u32>>,
    /// Front last.
    buffer: Vec<u32>,
    heads: Vec<u32>,
    labels: Vec<Label>,
    /// By position: the counts of left and right dependents, and the index in `arcs` of the newest one.
    records: Vec<(u32, u32, u32)>,
    /// The dependent, the label, the index of the previous arc of the same head, and the head.
    arcs: Vec<(u32, Label, u32, u32)>,
    /// Whether some word has got a second head. `heads` and `labels` then have its newest.
    has_second_head: bool,
    /// The position and the rank of each tag that was chosen and is not the tagger's first, in order.
    ranks: Vec<(u32, u8)>,
    /// The sum of the hashes of the arcs and of `ranks`, without the arcs' labels and with them.
    arc_digests: [u64; 2],
    mode: u8,
    last: Option<Action>,
    last_parameters: Vec<Parameter>,
}

impl Configuration {
    pub(crate) fn start(machine: &Machine, words: usize) -> Self {
        let stack = machine.start.iter().rev().copied().collect();
        let buffer = (1..=words as u32).rev().collect();
        let further = machine.general.iter().flat_map(|general| &general.further_stacks);
        let further_stacks = further.map(|stack| stack.iter().rev().copied().collect()).collect();
        Self { stack, further_stacks, buffer, mode: machine.start_mode, ..Self::empty(words) }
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

    /// Takes an action of the tabulating engine that the configuration allows.
    pub(crate) fn apply(&mut self, machine: &Machine, action: Action) {
        let rule = machine.rule(action);
        if let Some((slot, rank)) = rule.tagged.zip(rule.rank) {
            self.choose(self.word(slot), rank);
        }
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

    /// The configuration after an instance of the general engine, whose outcome has these `lists`.
    pub(crate) fn after_instance(
        &self,
        machine: &Machine,
        instance: &Instance,
        label: Label,
        lists: &[Vec<u32>],
    ) -> Self {
        let (rule, last) = (machine.rule(instance.action), lists.len() - 1);
        let mut arcs = Vec::with_capacity(self.arcs.len() + 1);
        arcs.extend_from_slice(&self.arcs);
        let mut next = Self {
            stack: lists[0].clone(),
            further_stacks: lists[1..last].to_vec(),
            buffer: lists[last].clone(),
            heads: self.heads.clone(),
            labels: self.labels.clone(),
            records: self.records.clone(),
            arcs,
            has_second_head: self.has_second_head,
            ranks: self.ranks.clone(),
            arc_digests: self.arc_digests,
            mode: rule.mode.unwrap_or(self.mode),
            last: Some(Action { label, ..instance.action }),
            last_parameters: instance.parameters.clone(),
        };
        if let Some((word, rank)) = instance.tagged.zip(rule.rank) {
            next.choose(word, rank);
        }
        if let Some([head, dependent]) = instance.words.filter(|_| rule.builds_arc) {
            next.attach(head, label, dependent);
        }
        next
    }

    fn choose(&mut self, word: u32, rank: u8) {
        let digest = |ranks: &[(u32, u8)]| {
            ranks.iter().fold(0, |sum, &(word, rank)| {
                hash::combine(hash::combine(sum, word.into()), rank.into())
            })
        };
        let before = digest(&self.ranks);
        self.ranks.retain(|&(other, _)| other != word);
        self.ranks.extend((rank > 0).then_some((word, rank)));
        self.ranks.sort_unstable();
        let change = digest(&self.ranks).wrapping_sub(before);
        self.arc_digests = self.arc_digests.map(|sum| sum.wrapping_add(change));
    }

    /// The position and the rank of each chosen tag that is not the tagger's first.
    pub(crate) fn ranks(&self) -> &[(u32, u8)] {
        &self.ranks
    }

    fn reading(&self, word: u32) -> u32 {
        let chosen = self.ranks.iter().find(|&&(other, _)| other == word);
        chosen.map_or(word, |&(_, rank)| Readings::of(self.heads.len() - 1).number(word, rank))
    }

    pub(crate) fn attach(&mut self, head: u32, label: Label, dependent: u32) {
        let ends = hash::mix(u64::from(head) << 32 | u64::from(dependent));
        let [bare, labelled] = &mut self.arc_digests;
        *bare = bare.wrapping_add(ends);
        *labelled = labelled.wrapping_add(hash::combine(ends, label.into()));
        self.has_second_head |= self.heads[dependent as usize] != NO_WORD;
        (self.heads[dependent as usize], self.labels[dependent as usize]) = (head, label);
        let (left, right, newest) = &mut self.records[head as usize];
        *(if dependent < head { left } else { right }) += 1;
        self.arcs.push((dependent, label, *newest, head));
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

    /// The stacks and then the buffer, each with its top or front last.
    pub(crate) fn lists(&self) -> impl DoubleEndedIterator<Item = &[u32]> + Clone {
        let further = self.further_stacks.iter().map(Vec::as_slice);
        [&self.stack[..]].into_iter().chain(further).chain([&self.buffer[..]])
    }

    /// A stack by its index, or the buffer for `None`, with its top or front last. It is empty if there is none.
    pub(crate) fn list(&self, stack: Option<u8>) -> &[u32] {
        match stack {
            None => &self.buffer,
            Some(0) => &self.stack,
            Some(index) => self.further_stacks.get(usize::from(index) - 1).map_or(&[], |it| it),
        }
    }

    /// [`NO_WORD`] if there is no such cell.
    pub(crate) fn word_at(&self, Place { stack, depth }: Place) -> u32 {
        self.list(stack).iter().nth_back(depth.into()).copied().unwrap_or(NO_WORD)
    }

    /// A hash of the lists and the mode.
    pub(crate) fn digest_of_lists(&self) -> u64 {
        let extend = |sum: u64, &word: &u32| {
            sum.rotate_left(11).wrapping_add(word.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let list =
            |sum, list: &[u32]| hash::combine(list.iter().fold(sum, extend), list.len() as u64);
        self.lists().fold(hash::mix(self.mode.into()), list)
    }

    /// A hash of the arcs, with or without their labels, and perhaps of the last action.
    pub(crate) fn digest_of_history(&self, with_labels: bool, with_last: bool) -> u64 {
        let last = self.last.filter(|_| with_last).into_iter().flat_map(|last| {
            let label = if with_labels { last.label } else { NO_LABEL };
            let parameters = self.last_parameters.iter().map(Parameter::value);
            [last.rule.into(), label.into()].into_iter().chain(parameters)
        });
        last.map(u64::from).fold(self.arc_digests[usize::from(with_labels)], hash::combine)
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
            .map(|&(dependent, label, ..)| (dependent, label))
    }

    /// The heads of `dependent` so far, each with the label of its arc. Only in a graph are there several.
    pub(crate) fn heads_of(&self, dependent: u32) -> impl Iterator<Item = (u32, Label)> {
        let newest = (self.heads[dependent as usize], self.labels[dependent as usize]);
        let arcs = if self.has_second_head { &self.arcs[..] } else { &[] };
        let all = arcs.iter().filter(move |arc| arc.0 == dependent).map(|arc| (arc.3, arc.1));
        all.chain((!self.has_second_head && newest.0 != NO_WORD).then_some(newest))
    }

    /// Whether the dependent has no head yet or, in a graph, not this head.
    pub(crate) fn is_new_arc(&self, (head, dependent): (u32, u32), machine: &Machine) -> bool {
        self.heads[dependent as usize] == NO_WORD
            || machine.is_graph && self.dependents(head).all(|(other, _)| other != dependent)
    }

    pub(crate) fn arc_count(&self) -> usize {
        self.arcs.len()
    }

    pub(crate) fn fact(&self, word: u32, fact: CellFact) -> u32 {
        let Some(&(left, right, _)) = self.records.get(word as usize) else { return MISSING };
        match fact {
            CellFact::Word => word,
            CellFact::Head => self.heads[word as usize],
            CellFact::Reading => self.reading(word),
            CellFact::HeadReading => self.reading(self.heads[word as usize]),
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

    pub(crate) fn last_parameters(&self) -> &[Parameter] {
        &self.last_parameters
    }

    /// The configuration as compiled guards read it.
    pub(crate) fn view<'a>(&'a self, words: &'a impl WordFacts) -> impl View + 'a {
        ConfigurationView(self, words)
    }
}

/// The stacks and the buffer as a rule would write them, such as `[2,1,root], [3,4]`.
impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let show = |cells: &[u32]| Vec::from_iter(cells.iter().rev().map(show_word)).join(",");
        out.pad(&Vec::from_iter(self.lists().map(|list| format!("[{}]", show(list)))).join(", "))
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

struct ConfigurationView<'a, W>(&'a Configuration, &'a W);

impl<W: WordFacts> WordFacts for ConfigurationView<'_, W> {
    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.1.attribute(word, attribute)
    }

    fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool {
        self.1.holds(call, words)
    }
}

impl<W: WordFacts> View for ConfigurationView<'_, W> {
    fn fact(&self, slot: Slot, fact: CellFact) -> u32 {
        self.0.fact(self.0.word(slot), fact)
    }

    fn mode(&self) -> u8 {
        self.0.mode
    }

    fn last(&self) -> Option<Action> {
        self.0.last
    }
}
