//! A compiled transition system: what each rule does to the cells, and when it may.

use std::fmt;

use super::guard::{Code, Guard};
use super::shape::Name;
use super::{Label, Labels};
use crate::template::Attribute;

/// The value of what does not exist: a fact of a missing cell, or the head of a word without one.
pub(crate) const NONE: u32 = crate::corpus::indexed_tree::NO_WORD;

/// A rule with the label of its arc, or with [`NO_LABEL`](super::NO_LABEL) if it builds none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Action {
    pub(crate) rule: u8,
    pub(crate) label: Label,
}

/// A cell, counted from the top of the stack or the front of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Slot {
    Stack(u8),
    Buffer(u8),
}

impl Slot {
    /// How many cells of the stack, and of the buffer, a rule can match or read.
    pub(crate) const REACH: u8 = 8;

    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..Self::REACH).map(Self::Stack).chain((0..Self::REACH).map(Self::Buffer))
    }

    /// The slot called `name`, such as `s0` or `b1`.
    pub(super) fn named(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [b's', digit @ b'0'..=b'9'] => Some(Self::Stack(digit - b'0')),
            [b'b', digit @ b'0'..=b'9'] => Some(Self::Buffer(digit - b'0')),
            _ => None,
        }
        .filter(|slot| slot.depth() < Self::REACH)
    }

    pub(crate) fn depth(self) -> u8 {
        let (Self::Stack(depth) | Self::Buffer(depth)) = self;
        depth
    }

    /// The slot at `depth` on the same side.
    pub(super) fn at(self, depth: u8) -> Self {
        match self {
            Self::Stack(_) => Self::Stack(depth),
            Self::Buffer(_) => Self::Buffer(depth),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stack(depth) => write!(out, "s{depth}"),
            Self::Buffer(depth) => write!(out, "b{depth}"),
        }
    }
}

/// What a cell records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// The word's position; the root's is 0.
    Word,
    /// The position of its head; [`NONE`] while it has none.
    Head,
    /// The label of the arc from its head; [`NONE`] while it has none.
    Label,
    LeftCount,
    RightCount,
    /// 1 if it has a dependent with this label, else 0.
    HasDependent(Label),
}

impl Fact {
    /// Whether it depends on the labels of arcs, and not only on which words they join.
    pub(super) fn is_about_labels(self) -> bool {
        matches!(self, Self::Label | Self::HasDependent(_))
    }
}

/// A configuration, as guards see it.
pub(crate) trait View {
    /// [`NONE`] if there is no such cell.
    fn fact(&self, slot: Slot, fact: Fact) -> u32;
    /// `attribute` is an index into [`Machine::attributes`].
    fn attribute(&self, word: u32, attribute: usize) -> u32;
    fn mode(&self) -> u8;
    fn last(&self) -> Option<Action>;
}

/// A rule pops `pop` cells and takes `take` from the buffer, then puts back those in `push` and
/// `unread`. Cells are named by the slots they had before, and none is put back twice.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) pop: u8,
    pub(crate) take: u8,
    /// Top first. It is empty only if `pop` is 0: a rule that would push nothing pops one more
    /// cell, which may be missing, and pushes that back.
    pub(crate) push: Vec<Slot>,
    /// Front first.
    pub(crate) unread: Vec<Slot>,
    /// The head and the dependent, both among the cells popped or taken.
    pub(crate) arc: Option<(Slot, Slot)>,
    pub(crate) mode: Option<u8>,
    /// Whether it changes nothing. No other rule applies in a final configuration, which is for
    /// the caller to test.
    pub(crate) padding: bool,
    /// No label is in two of them.
    pub(crate) choices: Vec<Choice>,
}

impl Rule {
    /// The cells that it pops and takes, in stack-then-buffer order.
    pub(super) fn before(&self) -> impl Iterator<Item = Slot> {
        (0..self.pop).rev().map(Slot::Stack).chain((0..self.take).map(Slot::Buffer))
    }

    /// The cells that it puts back, in stack-then-buffer order.
    pub(super) fn after(&self) -> impl Iterator<Item = Slot> {
        self.push.iter().rev().chain(&self.unread).copied()
    }
}

/// The labels that a rule may use where `guard` holds. There are none if it builds no arc.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    /// The rule's pattern, its body, and that no `forbid` clause holds.
    pub(crate) guard: Guard,
    pub(crate) labels: Vec<Label>,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// At most 32.
    pub(crate) rules: Vec<Rule>,
    /// The initial stack, top first.
    pub(crate) start: Vec<u32>,
    pub(crate) start_mode: u8,
    /// The pair of cells that arcs join.
    pub(crate) focus: (Slot, Slot),
    pub(super) finished: Guard,
    pub(super) code: Code,
    /// The name of each rule, and of each mode.
    pub(super) names: Vec<Name>,
    pub(super) modes: Vec<String>,
}

impl Machine {
    /// The attributes of words that guards read.
    pub(crate) fn attributes(&self) -> &[Attribute] {
        &self.code.attributes
    }

    /// All that guards read of cells. To test that a cell exists is to read its [`Fact::Word`].
    pub(crate) fn reads(&self) -> &[(Slot, Fact)] {
        &self.code.reads
    }

    pub(crate) fn reads_last(&self) -> bool {
        self.code.reads_last
    }

    /// What one guard reads of cells, and whether it reads the last action.
    pub(crate) fn reads_of(&self, guard: Guard) -> (Vec<(Slot, Fact)>, bool) {
        let code = self.code.only(guard);
        (code.reads, code.reads_last)
    }

    #[inline(always)]
    pub(crate) fn is_final(&self, view: &impl View) -> bool {
        self.allows(self.finished, view)
    }

    #[inline(always)]
    pub(crate) fn allows(&self, guard: Guard, view: &impl View) -> bool {
        self.code.run(guard, view)
    }

    /// The action as the grammar writes it, such as `left(nsubj)`.
    pub(crate) fn describe(&self, action: Action, labels: &Labels) -> String {
        self.names[usize::from(action.rule)].show(Some(labels.name(action.label)))
    }
}
