//! The rules of a grammar for the general engine, which the solver runs on whole configurations.
//!
//! A rule is asked in two parts. The first finds its *instances*, the ways in which it might apply, and
//! runs only as much of the guard as gives the parameters and the arc. The second runs the whole guard for
//! one instance, and gives its *outcome*. A search scores all instances, and asks the rest only of the best.

use super::action::{Action, Parameter};
use super::call::Definitions;
use crate::corpus::Label;

pub(crate) const MAX_STACKS: usize = 4;
/// The longest sentence. Each step of the general engine copies a whole configuration.
pub(crate) const MAX_GENERAL_WORDS: usize = 1000;

/// A cell of any list, counted from 0 at the top of a stack or the front of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// The index of a stack, or `None` for the buffer.
    pub(crate) stack: Option<u8>,
    pub(crate) depth: u8,
}

impl Place {
    /// The cell called `name`. The stacks are `s`, `t`, `u` and `v`, and the buffer is `b`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let [list @ (b's'..=b'v' | b'b'), digit @ b'0'..=b'7'] = *name.as_bytes() else {
            return None;
        };
        Some(Self { stack: list.checked_sub(b's'), depth: digit - b'0' })
    }

    /// Sorts cells from the bottom of the stacks to the end of the buffer.
    pub(crate) fn rank(self) -> (i32, u8) {
        let depth = i32::from(self.depth);
        self.stack.map_or((depth, 0), |stack| (-1 - depth, stack))
    }
}

/// Which labels the arc of a rule may have.
#[derive(Clone, Debug)]
pub(crate) enum RuleLabels {
    /// The rule builds no arc.
    None,
    Constant(String),
    /// All labels, or only those that the guard's `label` and `root_label` allow.
    Treebank {
        is_inner: bool,
        is_root: bool,
    },
    /// The guard decides anew in each configuration.
    Guarded,
}

/// The two words that templates call `l0` and `r0` when they score an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleFocus {
    /// The cells that the grammar names.
    OfGrammar,
    /// The two words that the rule names, in this order or the other.
    Given { is_reversed: bool },
    /// The ends of the rule's arc, which its guard computes, in the order of the sentence.
    Computed,
}

#[derive(Clone, Debug)]
pub(crate) struct GeneralRule {
    /// Its arguments are the lists, the mode, the parameters and, unless the focus is the grammar's, two words.
    /// The word that gets a tag comes last.
    pub(crate) instance_predicate: usize,
    /// It has those arguments, then the label, and then the new lists.
    pub(crate) predicate: usize,
    pub(crate) parameters: usize,
    pub(crate) has_tag: bool,
    pub(crate) focus: RuleFocus,
    pub(crate) labels: RuleLabels,
}

impl GeneralRule {
    pub(crate) fn constant_label(&self) -> Option<String> {
        if let RuleLabels::Constant(name) = &self.labels { Some(name.clone()) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct General {
    pub(crate) definitions: Definitions,
    pub(crate) rules: Vec<GeneralRule>,
    /// Its arguments are the lists and the mode.
    pub(crate) final_predicate: usize,
    /// The first contents of the stacks after the first, each top first.
    pub(crate) further_stacks: Vec<Vec<u32>>,
    pub(crate) focus: [Place; 2],
    /// Whether guards read the labels of arcs, and whether they read the last action.
    pub(crate) reads_labels: bool,
    pub(crate) reads_last: bool,
}

/// One way in which a rule may apply to a configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Instance {
    /// It has no label yet.
    pub(crate) action: Action,
    pub(crate) parameters: Vec<Parameter>,
    /// The head and the dependent of its arc, or else the focus that its rule names.
    pub(crate) words: Option<[u32; 2]>,
    /// The word that gets a tag.
    pub(crate) tagged: Option<u32>,
}

/// What an instance leads to.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    /// The stacks and then the buffer, each with its top or front last.
    pub(crate) lists: Vec<Vec<u32>>,
    /// The labels that the guard allows, if the rule's labels are [`RuleLabels::Guarded`].
    pub(crate) labels: Vec<Label>,
}
