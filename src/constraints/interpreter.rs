//! Runs plans on a tree, within a limit on the steps.

use std::borrow::Cow;

use super::column::TextSet;
use super::plan::{MAX_VARIABLES, Number, Plan, Test, Text, Values, Variable};
use super::spans::Spans;
use crate::corpus::Word;
use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::logic::{Fault, Limit, Operator};

/// Scanning the words under each arc takes quadratic time in a flat tree. After this many scans for each
/// word, [`Spans`] answers instead.
const MAX_SCANS_PER_WORD: usize = 16;

/// The steps that may still be taken, out of a `limit`.
pub(super) struct Budget {
    left: usize,
    limit: usize,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Self {
        Self { left: limit, limit }
    }

    pub(super) fn left(&self) -> usize {
        self.left
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.left = self.left.checked_sub(steps).ok_or_else(|| self.exceeded())?;
        Ok(())
    }

    #[cold]
    fn exceeded(&self) -> Fault {
        Limit::Work(self.limit).into()
    }
}

/// Runs plans on one tree.
pub(super) struct Interpreter<'a> {
    pub(super) words: &'a [Word],
    pub(super) tree: &'a IndexedTree,
    pub(super) budget: &'a mut Budget,
    pub(super) variables: [i64; MAX_VARIABLES],
    /// The words of each violation that was reported.
    pub(super) reported: Vec<Vec<u32>>,
    /// The total length of the arcs that were tested for a gap.
    pub(super) scanned: usize,
    /// These are built only when scanning has taken long, because most trees have short arcs.
    pub(super) spans: Option<Spans>,
}

impl Interpreter<'_> {
    /// Follows the paths of `plan`, and returns true as soon as one reaches [`Plan::Succeed`].
    pub(super) fn run(&mut self, mut plan: &Plan) -> Result<bool, Fault> {
        loop {
            plan = match plan {
                Plan::If(test, then) if self.test(test)? => then,
                Plan::If(..) => return Ok(false),
                Plan::Succeed => return Ok(true),
                Plan::Report(words) => return self.report(words).map(|()| false),
                Plan::Any(plans) => return self.run_each(plans),
                Plan::For(variable, Values::Head(word), body) => {
                    match self.tree.head(self.position(*word)) {
                        NO_WORD => return Ok(false),
                        head => self.variables[*variable] = head.into(),
                    }
                    body
                }
                Plan::For(variable, Values::One(number), body) => {
                    self.variables[*variable] = self.number(number)?;
                    body
                }
                Plan::For(variable, values, body) => return self.each(*variable, values, body),
            }
        }
    }

    #[cold]
    fn report(&mut self, words: &[Variable]) -> Result<(), Fault> {
        self.reported.push(words.iter().map(|&word| self.position(word)).collect());
        self.budget.spend(16 * words.len())
    }

    #[inline(never)]
    fn run_each(&mut self, plans: &[Plan]) -> Result<bool, Fault> {
        self.budget.spend(plans.len())?;
        for plan in plans {
            if self.run(plan)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn each(&mut self, variable: Variable, values: &Values, body: &Plan) -> Result<bool, Fault> {
        let length = self.words.len() as i64;
        let range = match values {
            Values::Words => 1..=length,
            Values::Position(at) => 0.max(*at)..=length.min(*at),
            Values::Dependents(head) => {
                let dependents = self.tree.dependents(self.position(*head));
                return self.any(variable, dependents.iter().map(|&word| word.into()), body);
            }
            Values::Between(first, last) => self.number(first)?..=self.number(last)?,
            Values::Head(_) | Values::One(_) => unreachable!("`run` binds a single value itself"),
        };
        self.any(variable, range, body)
    }

    #[inline]
    fn any(
        &mut self,
        variable: Variable,
        values: impl Iterator<Item = i64>,
        body: &Plan,
    ) -> Result<bool, Fault> {
        for value in values {
            self.budget.spend(1)?;
            self.variables[variable] = value;
            if self.run(body)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn test(&mut self, test: &Test) -> Result<bool, Fault> {
        Ok(match test {
            Test::Compare(relation, left, right) => {
                relation.holds(self.number(left)?, self.number(right)?)
            }
            Test::Dominates(head, word) => {
                self.tree.dominates(self.position(*head), self.position(*word))
            }
            Test::MayHaveGap(head, other) => self.may_have_gap(*head, *other)?,
            Test::Exists(text) if text.column.is_total() => self.word_of(text).is_some(),
            Test::Exists(text) => self.text(text).is_some(),
            Test::OneOf(text, set) => self.is_in(text, set),
            Test::NoneOf(text, set) => !self.is_in(text, set),
            Test::Same(left, right) => self.text(left) == self.text(right),
            Test::Holds(plan) | Test::Fails(plan) => {
                self.budget.spend(1)?;
                self.run(plan)? == matches!(test, Test::Holds(_))
            }
        })
    }

    /// There is no gap under an arc if all words between its ends have their heads there too, or at an end.
    fn may_have_gap(&mut self, head: Variable, other: Variable) -> Result<bool, Fault> {
        let (head, is_word) = (self.position(head), self.word(self.variables[other]).is_some());
        let other = self.position(other);
        if !is_word || self.tree.head(other) != head {
            return Ok(true);
        }
        let (first, last) = (head.min(other), head.max(other));
        self.scanned += (last - first) as usize;
        if self.scanned > MAX_SCANS_PER_WORD * self.words.len() {
            self.budget.spend(1)?;
            let spans = self.spans.get_or_insert_with(|| Spans::of(self.tree));
            return Ok(!spans.covers(head, other));
        }
        self.budget.spend((last - first) as usize)?;
        for word in first + 1..last {
            let above = self.tree.head(word);
            if above < first || above > last {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn position(&self, word: Variable) -> u32 {
        self.variables[word] as u32
    }

    /// The word at this position, unless that is the root or lies outside the sentence.
    #[inline(always)]
    fn word(&self, position: i64) -> Option<&Word> {
        self.words.get(usize::try_from(position).ok()?.wrapping_sub(1))
    }

    #[inline(always)]
    fn word_of(&self, text: &Text) -> Option<&Word> {
        self.word(self.variables[text.word])
    }

    fn text(&self, text: &Text) -> Option<Cow<'_, str>> {
        text.column.of(self.word_of(text)?)
    }

    #[inline(always)]
    fn is_in(&self, text: &Text, set: &TextSet) -> bool {
        matches!(self.word_of(text), Some(word) if text.column.is_in(word, set))
    }

    #[inline(always)]
    fn number(&self, number: &Number) -> Result<i64, Fault> {
        match number {
            Number::Constant(value) => Ok(*value),
            Number::Variable(variable) => Ok(self.variables[*variable]),
            Number::Apply(operator, operands) => self.apply(*operator, operands),
        }
    }

    fn apply(&self, operator: Operator, [left, right]: &[Number; 2]) -> Result<i64, Fault> {
        let value = operator.apply(self.number(left)?, self.number(right)?);
        value.ok_or_else(|| Fault::mistake("the arithmetic overflows or divides by zero"))
    }
}
