//! The compiled form of a constraint, which is a nest of loops over words and tests of their columns, and
//! the interpreter that runs it on a tree.

use std::borrow::Cow;

use compact_str::CompactString;
use hashbrown::HashSet;

use crate::corpus::Word;
use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::logic::{Fault, Limit, Operator, Relation};
use crate::template::Domain;

/// The most loops that a plan may nest.
pub(super) const MAX_VARIABLES: usize = 32;

/// The variable of a loop, numbered by its depth. It holds an integer or a position, where 0 is the root.
pub(super) type Variable = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Plan {
    /// Ends the goal of a [`Test::Holds`] or a [`Test::Fails`].
    Succeed,
    /// Reports a violation with these words.
    Report(Vec<Variable>),
    /// Runs each of these plans. With none, it fails.
    Any(Vec<Plan>),
    If(Test, Box<Plan>),
    For(Variable, Values, Box<Plan>),
}

/// What a loop runs over.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    Words,
    /// The position with this number, if the sentence has it.
    Position(i64),
    Head(Variable),
    Dependents(Variable),
    One(Number),
    /// The integers from the first to the second, both included.
    Between(Number, Number),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Compare(Relation, Number, Number),
    Dominates(Variable, Variable),
    Exists(Text),
    OneOf(Text, TextSet),
    Same(Text, Text),
    Holds(Box<Plan>),
    Fails(Box<Plan>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Number {
    Constant(i64),
    Variable(Variable),
    Apply(Operator, Box<[Number; 2]>),
}

/// A value of the word in a variable. The root has none.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Text {
    pub(super) word: Variable,
    pub(super) column: Column,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Label,
    /// The label without its subtype.
    Relation,
    Upos,
    /// FORM, LEMMA, XPOS or FEATS, in the spelling of the rule language.
    Spelled(Domain),
    Feature(CompactString),
    Misc(CompactString),
}

/// A set that turns most other texts away without hashing them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TextSet {
    pub(super) texts: HashSet<CompactString>,
    /// The union of the [`Self::bit`] of each text.
    filter: u64,
}

impl TextSet {
    pub(super) fn of(text: CompactString) -> Self {
        Self { filter: Self::bit(&text), texts: HashSet::from_iter([text]) }
    }

    #[inline]
    fn bit(text: &str) -> u64 {
        1 << ((usize::from(text.bytes().next().unwrap_or(0)) + 11 * text.len()) % 64)
    }

    fn add(&mut self, other: Self) {
        self.filter |= other.filter;
        self.texts.extend(other.texts);
    }

    #[inline]
    fn contains(&self, text: &str) -> bool {
        self.filter & Self::bit(text) != 0 && self.texts.contains(text)
    }
}

/// The label of `word` without its subtype.
#[inline]
pub(super) fn relation(word: &Word) -> &str {
    let end = word.deprel.bytes().position(|byte| byte == b':');
    end.map_or(&word.deprel, |end| &word.deprel[..end])
}

impl Column {
    /// Whether every word has a value in it.
    pub(super) fn is_total(&self) -> bool {
        matches!(self, Self::Label | Self::Upos | Self::Spelled(_))
    }

    #[inline]
    fn of<'w>(&self, word: &'w Word) -> Option<Cow<'w, str>> {
        Some(match self {
            Self::Label => word.deprel().into(),
            Self::Relation => Some(relation(word)).filter(|&name| name != "_")?.into(),
            Self::Upos => word.upos().into(),
            Self::Spelled(Domain::Lemma) => Domain::Lemma.spelling(&word.lemma),
            Self::Spelled(Domain::Xpos) => Domain::Xpos.spelling(&word.xpos),
            Self::Spelled(Domain::Feats) => Domain::Feats.spelling(&word.feats),
            Self::Spelled(domain) => domain.spelling(&word.form),
            Self::Feature(name) => Domain::Feats.spelling(word.feature(name)?),
            Self::Misc(name) => word.misc_field(name)?.into(),
        })
    }
}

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
        self.left = self.left.checked_sub(steps).ok_or(Limit::Work(self.limit))?;
        Ok(())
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
}

impl Interpreter<'_> {
    /// Follows the paths of `plan`, and returns true as soon as one reaches [`Plan::Succeed`].
    pub(super) fn run(&mut self, mut plan: &Plan) -> Result<bool, Fault> {
        loop {
            match plan {
                Plan::If(test, then) if self.test(test)? => plan = then,
                Plan::If(..) => return Ok(false),
                Plan::Succeed => return Ok(true),
                Plan::Report(words) => return self.report(words).map(|()| false),
                Plan::Any(plans) => return self.run_each(plans),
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
            Values::Head(word) => match self.tree.head(self.position(*word)) {
                NO_WORD => return Ok(false),
                head => head.into()..=head.into(),
            },
            Values::Dependents(head) => {
                let dependents = self.tree.dependents(self.position(*head));
                return self.any(variable, dependents.iter().map(|&word| word.into()), body);
            }
            Values::One(number) => self.number(number).map(|value| value..=value)?,
            Values::Between(first, last) => self.number(first)?..=self.number(last)?,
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

    #[inline]
    fn test(&mut self, test: &Test) -> Result<bool, Fault> {
        Ok(match test {
            Test::Compare(relation, left, right) => {
                relation.holds(self.number(left)?, self.number(right)?)
            }
            Test::Dominates(head, word) => {
                self.tree.dominates(self.position(*head), self.position(*word))
            }
            Test::Exists(Text { word, column: Column::Label }) => {
                (1..=self.words.len() as i64).contains(&self.variables[*word])
            }
            Test::Exists(text) => self.text(text).is_some(),
            Test::OneOf(text, set) => self.text(text).is_some_and(|text| set.contains(&text)),
            Test::Same(left, right) => self.text(left) == self.text(right),
            Test::Holds(plan) | Test::Fails(plan) => {
                self.budget.spend(1)?;
                self.run(plan)? == matches!(test, Test::Holds(_))
            }
        })
    }

    fn position(&self, word: Variable) -> u32 {
        self.variables[word] as u32
    }

    #[inline]
    fn text(&self, text: &Text) -> Option<Cow<'_, str>> {
        let id = usize::try_from(self.variables[text.word]).ok()?;
        text.column.of(self.words.get(id.wrapping_sub(1))?)
    }

    #[inline]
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

impl Plan {
    pub(super) const FAIL: Self = Self::Any(Vec::new());

    /// Whether it reads anything that a tagger chooses.
    pub(super) fn reads_tags(&self) -> bool {
        let is_tag = |text: &Text| {
            matches!(text.column, Column::Upos | Column::Spelled(_) | Column::Feature(_))
        };
        match self {
            Self::Succeed | Self::Report(_) => false,
            Self::Any(plans) => plans.iter().any(Self::reads_tags),
            Self::For(_, _, body) => body.reads_tags(),
            Self::If(test, then) => {
                then.reads_tags()
                    || match test {
                        Test::Compare(..) | Test::Dominates(..) => false,
                        Test::Exists(text) | Test::OneOf(text, _) => is_tag(text),
                        Test::Same(left, right) => is_tag(left) || is_tag(right),
                        Test::Holds(plan) | Test::Fails(plan) => plan.reads_tags(),
                    }
            }
        }
    }

    /// The plan that runs `then` if `test` passes.
    pub(super) fn guarded(test: Test, then: Self) -> Self {
        let implies = |text: &Text| match &then {
            Self::If(Test::Exists(other) | Test::OneOf(other, _), _) => {
                other == text || other.word == text.word && text.column.is_total()
            }
            _ => false,
        };
        match test {
            _ if then == Self::FAIL => then,
            Test::Exists(text) if implies(&text) => then,
            Test::Holds(plan) => match *plan {
                Self::Succeed => then,
                Self::If(test, rest) if *rest == Self::Succeed => Self::guarded(test, then),
                plan if plan == Self::FAIL => plan,
                plan => Self::If(Test::Holds(plan.into()), then.into()),
            },
            Test::Fails(plan) if *plan == Self::FAIL => then,
            test => Self::If(test, then.into()),
        }
    }

    /// The plan that runs each of `plans`. Neighbours that differ only in the value that they want of a
    /// column become one test of a set, so a list or a table of facts takes one look-up.
    pub(super) fn any(plans: Vec<Self>) -> Self {
        let mut merged: Vec<Self> = Vec::new();
        for plan in plans.into_iter().filter(|plan| *plan != Self::FAIL) {
            match (merged.last_mut(), plan) {
                (
                    Some(Self::If(Test::OneOf(text, set), then)),
                    Self::If(Test::OneOf(other, values), other_then),
                ) if *text == other && *then == other_then => set.add(values),
                (_, plan) => merged.push(plan),
            }
        }
        if merged.len() == 1 { merged.remove(0) } else { Self::Any(merged) }
    }
}
