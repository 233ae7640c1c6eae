//! A compiled transition system: how each rule moves cells (stack and buffer words), and when it applies.

use super::action::{Action, Parameter, RuleName};
use super::general::{General, MAX_GENERAL_WORDS};
use super::guard::{Code, Guard, Reads};
use super::view::{CellFact, Slot, View};
use crate::corpus::{Label, Labels, Sentence};
use crate::error::Result;
use crate::template::Attribute;

/// The most transitions for each word. Real derivations take two or three.
const MAX_STEPS_PER_WORD: usize = 24;
/// The general engine allows as many more for each word as there are words, up to this many.
const MAX_QUADRATIC_WORDS: usize = 100;

/// A rule pops `pop` stack cells and takes `take` buffer cells, then puts `push` on the stack and `put_back`
/// back into the buffer. Cells are named by their slots before the rule, and none is put back twice.
/// A rule of the general engine says none of this, because its effects are computed.
#[derive(Clone, Debug, Default)]
pub(crate) struct TransitionRule {
    pub(crate) name: String,
    pub(crate) pop: u8,
    pub(crate) take: u8,
    /// Top first. It is empty only if `pop` is 0: a rule that would push nothing pops one more
    /// cell, which may be missing, and pushes that back.
    pub(crate) push: Vec<Slot>,
    /// Front first.
    pub(crate) put_back: Vec<Slot>,
    /// The head and the dependent, both among the cells popped or taken.
    pub(crate) arc: Option<(Slot, Slot)>,
    pub(crate) builds_arc: bool,
    /// If it chooses a tag, the rank of that candidate. The rules of one transition follow each other in the order of their ranks.
    pub(crate) rank: Option<u8>,
    /// The cell that gets the tag. It is among those popped or taken.
    pub(crate) tagged: Option<Slot>,
    /// The index in [`Machine::modes`] of the new mode, or `None` to keep the mode.
    pub(crate) mode: Option<u8>,
    /// Whether the rule changes nothing. Only such rules apply in a final configuration. Guards do not
    /// test for that, so callers must: see [`Machine::rules_for`].
    pub(crate) padding: bool,
    /// No label is in two choices.
    pub(crate) choices: Vec<Choice>,
}

impl TransitionRule {
    /// Whether it chooses another tag than the tagger's first. It applies only to words that have candidates.
    pub(crate) fn overrules_tagger(&self) -> bool {
        self.rank > Some(0)
    }

    /// The cells that it pops and takes, in stack-then-buffer order, as in `s1 s0 b0 b1`.
    pub(crate) fn before(&self) -> impl Iterator<Item = Slot> {
        (0..self.pop).rev().map(Slot::Stack).chain((0..self.take).map(Slot::Buffer))
    }

    /// The cells that it puts back, in stack-then-buffer order.
    pub(crate) fn after(&self) -> impl Iterator<Item = Slot> {
        self.push.iter().rev().chain(&self.put_back).copied()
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
    /// There are at most 32, so that a set of rules fits in a `u32` mask.
    pub(crate) rules: Vec<TransitionRule>,
    /// The initial stack, top first.
    pub(crate) start: Vec<u32>,
    pub(crate) start_mode: u8,
    /// The pair of cells that arcs join, in stack-then-buffer order.
    pub(crate) focus: (Slot, Slot),
    pub(crate) final_guard: Guard,
    pub(crate) code: Code,
    pub(crate) names: Vec<RuleName>,
    /// The names of the control states, the initial one first. A grammar without modes has none.
    pub(crate) modes: Vec<String>,
    /// The rules as the solver runs them, if the grammar asks for the general engine.
    pub(crate) general: Option<General>,
    /// Whether a derivation may end with words that have no head.
    pub(crate) is_partial: bool,
    /// Whether a word may get several heads.
    pub(crate) is_graph: bool,
}

impl Machine {
    pub(crate) fn attributes(&self) -> &[Attribute] {
        &self.code.attributes
    }

    /// All that guards read of cells. To test that a cell exists is to read its [`CellFact::Word`].
    pub(crate) fn reads(&self) -> &[(Slot, CellFact)] {
        &self.code.reads.facts
    }

    pub(crate) fn chooses_tags(&self) -> bool {
        self.rules.iter().any(|rule| rule.rank.is_some())
    }

    pub(crate) fn reads_last(&self) -> bool {
        self.code.reads.last || self.general.as_ref().is_some_and(|general| general.reads_last)
    }

    /// What one guard reads of cells, and whether it reads the last action.
    pub(crate) fn reads_of(&self, guard: Guard) -> (Vec<(Slot, CellFact)>, bool) {
        let (mut reads, (instructions, _)) = (Reads::default(), self.code.reach(guard, |_| None));
        let Code { values, calls, .. } = &self.code;
        instructions.iter().for_each(|reached| reads.add_test(reached.test, values, calls));
        (reads.facts, reads.last)
    }

    /// Fails if `sentence` is too long for the general engine.
    pub(crate) fn check_length(&self, sentence: &Sentence) -> Result<()> {
        if self.general.is_some() && sentence.words.len() > MAX_GENERAL_WORDS {
            let limit = format!(
                "the general engine takes at most {MAX_GENERAL_WORDS} words, and this sentence has {}",
                sentence.words.len()
            );
            return Err(sentence.error(0, limit));
        }
        Ok(())
    }

    /// The number of transitions at which a derivation of so many words is cut off.
    pub(crate) fn max_transitions(&self, words: usize) -> usize {
        // Systems such as Covington's may look at every pair of words.
        let quadratic =
            if self.general.is_some() { words * words.min(MAX_QUADRATIC_WORDS) } else { 0 };
        MAX_STEPS_PER_WORD * (words + 2) + quadratic
    }

    /// Whether some guard is answered by the solver.
    pub(crate) fn needs_solver(&self) -> bool {
        self.general.is_some() || !self.code.calls.is_empty()
    }

    pub(crate) fn rule(&self, action: Action) -> &TransitionRule {
        &self.rules[usize::from(action.rule)]
    }

    #[inline(always)]
    pub(crate) fn is_final(&self, view: &impl View) -> bool {
        self.allows(self.final_guard, view)
    }

    #[inline(always)]
    pub(crate) fn allows(&self, guard: Guard, view: &impl View) -> bool {
        self.code.run(guard, view)
    }

    /// The rules with their indices: only the padding rules if `is_final`, and otherwise all.
    pub(crate) fn rules_for(&self, is_final: bool) -> impl Iterator<Item = (&TransitionRule, u8)> {
        self.rules.iter().zip(0..).filter(move |(rule, _)| rule.padding || !is_final)
    }

    /// The action as the grammar writes it, such as `left(2,nsubj)`.
    pub(crate) fn describe(
        &self,
        action: Action,
        parameters: &[Parameter],
        labels: &Labels,
    ) -> String {
        self.names[usize::from(action.rule)].show(Some(labels.name(action.label)), parameters)
    }
}
