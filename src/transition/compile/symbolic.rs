//! Symbolic evaluation of built-ins, equality and arithmetic over [`Unknown`] values. Where the solver
//! would answer yes or no, these functions give the [`Condition`] under which the answer is yes.

use super::condition::Condition;
use super::unfolder::{Unfolder, Unknown};
use crate::corpus::{MAX_CANDIDATES, NO_LABEL};
use crate::hash;
use crate::logic::{
    BuiltinCall, Expression, Fault, NIL, Operator, Pattern, ROOT, Relation, Scope, Term, World,
};
use crate::template::{ABSENT, Attribute};
use crate::transition::grammar::{BUILTINS, BuiltinId, column, possible_labels};
use crate::transition::machine::{CellFact, MISSING, Slot, Test, Value};

/// The most operations in one computed value.
const MAX_OPERATIONS: u32 = 64;
const MAX_ATTRIBUTES: usize = 64;
/// The solver steps charged for an equality or an operation.
const TEST_STEPS: usize = 24;
/// Above any position or count in a sentence that fits in memory.
const MAX_POSITION: i64 = 1 << 28;

/// The ways in which a goal can hold: under which condition, and with which arguments.
pub(super) type Rows<'a> = Vec<(Condition, Vec<Term<'a>>)>;

pub(super) type Unfolded = Result<Condition, Fault>;
/// An integer, or an [`Unknown::Number`].
type Evaluated<'a> = Result<Term<'a>, Fault>;

impl<'a> Unfolder<'a, '_> {
    pub(super) fn builtin(&mut self, id: usize, arguments: &[Term<'a>]) -> Result<Rows<'a>, Fault> {
        let ((asked, builtin), first) = (BUILTINS[id], arguments[0]);
        let mut rows = Vec::new();
        match asked {
            _ if builtin.scope == Scope::Program => {
                let (heap, mut terms) = (&mut self.solver.unifier.heap, Vec::new());
                self.labels.call(id, BuiltinCall { arguments, heap, rows: &mut terms })?;
                let found = terms.chunks(arguments.len());
                rows.extend(found.map(|row| (Condition::True, row.to_vec())));
            }
            BuiltinId::Stack | BuiltinId::Buffer => {
                let side = if asked == BuiltinId::Stack { Slot::Stack } else { Slot::Buffer };
                rows.push((Condition::True, vec![self.unknown(Unknown::Rest(side(0)))]));
            }
            BuiltinId::Cell => {
                let name = self.solver.unifier.heap.text(first);
                let unnamed = || too_far("a guard must name the cell that it reads");
                let slot = name.and_then(|name| Slot::named(&name)).ok_or_else(unnamed)?;
                let word = self.unknown(Unknown::Word(slot, CellFact::Word));
                rows.push((Condition::at_least(slot, CellFact::Word, 0), vec![first, word]));
            }
            BuiltinId::Mode => {
                for (mode, number) in self.grammar.unguarded.modes.iter().zip(0..) {
                    let mode = self.constant(mode);
                    rows.push((self.is(Value::Mode, number), vec![mode]));
                }
            }
            BuiltinId::Last => {
                let label = self.unknown(Unknown::Label(Value::LastLabel));
                for (name, rule) in self.grammar.unguarded.names.iter().zip(0..) {
                    let action = name.term(label, &[], &mut self.solver.unifier.heap);
                    rows.push((self.is(Value::LastRule, rule), vec![action]));
                }
            }
            BuiltinId::Gold
            | BuiltinId::Enhanced
            | BuiltinId::Dominates
            | BuiltinId::ProjectiveOrder => {
                let message = "a guard cannot read the gold tree: the parser has none";
                return Err(Fault::mistake(message));
            }
            BuiltinId::Words
            | BuiltinId::Basic
            | BuiltinId::NthStack
            | BuiltinId::InStack
            | BuiltinId::InBuffer
            | BuiltinId::Arc => {
                return Err(too_far(&format!("a guard cannot call `{}`", builtin.name)));
            }
            _ => {
                let counts = [BuiltinId::LeftCount, BuiltinId::RightCount, BuiltinId::HasDependent];
                match self.meaning(first) {
                    Some(Unknown::Word(slot, fact))
                        if [BuiltinId::Candidate, BuiltinId::RankedCandidate].contains(&asked) =>
                    {
                        rows = self.about_candidates(arguments, slot, fact);
                    }
                    Some(Unknown::Word(slot, fact)) if builtin.scope == Scope::Sentence => {
                        rows.push(self.about_word(builtin.name, arguments, slot, fact)?);
                    }
                    Some(Unknown::Word(slot, CellFact::Word)) => {
                        rows = self.about_cell(asked, arguments, slot);
                    }
                    None if first == ROOT && !counts.contains(&asked) => {}
                    _ => return Err(too_far("the first argument must be the variable of a cell")),
                }
            }
        }
        Ok(rows)
    }

    fn about_word(
        &mut self,
        name: &str,
        arguments: &[Term<'a>],
        slot: Slot,
        fact: CellFact,
    ) -> Result<(Condition, Vec<Term<'a>>), Fault> {
        let (mut exists, mut row) = (Condition::at_least(slot, fact, 1), arguments.to_vec());
        let attribute = match *arguments {
            [_, feature, _] => {
                let kind = if name == "misc" { Attribute::Misc } else { Attribute::Feature };
                self.solver.unifier.heap.text(feature).map(|name| kind(name.into()))
            }
            [_, _] => column(name).map(|(attribute, _)| attribute),
            _ => return Ok((exists, row)),
        };
        let attribute = attribute.ok_or_else(|| Fault::mistake("a guard must name the feature"))?;
        let fact = if attribute.follows_tag() { self.reading(fact) } else { fact };
        let index = attribute.column(&mut self.assembler.code.attributes);
        if index >= MAX_ATTRIBUTES {
            return Err(too_many("attributes", MAX_ATTRIBUTES));
        } else if let Attribute::Feature(_) | Attribute::Misc(_) = attribute {
            let is_absent = self.is(Value::Attribute(slot, fact, index), ABSENT.into());
            exists = exists.and(is_absent.negated());
        }
        row[arguments.len() - 1] = self.unknown(Unknown::Text(slot, fact, index));
        Ok((exists, row))
    }

    /// The fact by which the tags of a word are found, given the fact that is its position.
    pub(super) fn reading(&self, fact: CellFact) -> CellFact {
        if self.grammar.chooses_tags() { fact.reading() } else { fact }
    }

    /// A row for each rank. The rank itself is the second of three `arguments`.
    fn about_candidates(&mut self, arguments: &[Term<'a>], slot: Slot, fact: CellFact) -> Rows<'a> {
        let row = |rank: u8| {
            let index = Attribute::Candidate(rank).column(&mut self.assembler.code.attributes);
            let exists = match rank {
                0 => Condition::at_least(slot, fact, 1),
                _ => Condition::at_least(slot, fact, 1)
                    .and(self.is(Value::Attribute(slot, fact, index), ABSENT.into()).negated()),
            };
            let rank = (arguments.len() == 3).then_some(Term::Integer(rank.into()));
            (
                exists,
                [arguments[0]]
                    .into_iter()
                    .chain(rank)
                    .chain([self.unknown(Unknown::Text(slot, fact, index))])
                    .collect(),
            )
        };
        (0..MAX_CANDIDATES).map(row).collect()
    }

    fn about_cell(&mut self, asked: BuiltinId, arguments: &[Term<'a>], slot: Slot) -> Rows<'a> {
        let count =
            |fact| (Condition::True, Unknown::Number(Value::CellFact(slot, fact), MAX_POSITION, 0));
        let (premise, value) = match asked {
            BuiltinId::LeftCount => count(CellFact::LeftCount),
            BuiltinId::RightCount => count(CellFact::RightCount),
            BuiltinId::Deprel => {
                let labelled = Test::Within(slot, CellFact::Label, 0, u32::from(NO_LABEL) - 1);
                (Condition::Test(labelled), Unknown::Label(Value::CellFact(slot, CellFact::Label)))
            }
            BuiltinId::HasDependent => {
                let heap = &mut self.solver.unifier.heap;
                let rows = possible_labels(self.labels, arguments[1], heap).map(|label| {
                    let row = vec![arguments[0], heap.constant(self.labels.name(label))];
                    (Condition::at_least(slot, CellFact::HasDependent(label), 1), row)
                });
                return rows.collect();
            }
            _ => {
                (Condition::at_least(slot, CellFact::Head, 0), Unknown::Word(slot, CellFact::Head))
            }
        };
        vec![(premise, vec![arguments[0], self.unknown(value)])]
    }

    /// The condition under which `patterns` unify with `terms`. The unifier assumes that an unknown equals
    /// whatever it meets, so the result is the conjunction of those assumptions.
    pub(super) fn unify(
        &mut self,
        patterns: &[Pattern],
        base: u32,
        terms: &[Term<'a>],
    ) -> Unfolded {
        if !self.solver.unifier.unify_all(patterns, base, terms)? {
            return Ok(Condition::False);
        }
        let mut condition = Condition::True;
        while let Some((unknown, other)) = self.solver.unifier.assumptions.pop() {
            self.solver.unifier.spend(TEST_STEPS)?;
            condition = condition.and(self.equal(unknown, other)?);
        }
        Ok(condition)
    }

    fn equal(&mut self, term: Term<'a>, other: Term<'a>) -> Unfolded {
        let text = self.solver.unifier.heap.text(other);
        let unknown = self.meaning(term).expect("an assumption starts with an unknown");
        Ok(match (unknown, self.meaning(other)) {
            (Unknown::Rest(slot), None) => self.rest(slot, other)?,
            (Unknown::Word(slot, fact), None) if other == ROOT => Condition::equals(slot, fact, 0),
            (Unknown::Word(slot, fact), None) => match other {
                Term::Integer(at @ 1..0xffff_ffff) => Condition::equals(slot, fact, at as u32),
                _ => Condition::False,
            },
            (Unknown::Number(value, ..), None) => match other {
                Term::Integer(number) => self.is(value, number),
                _ => Condition::False,
            },
            (Unknown::Label(value), None) => {
                let label = text.and_then(|name| self.labels.id(&name));
                label.map_or(Condition::False, |label| self.is(value, label.into()))
            }
            (Unknown::Text(slot, fact, index), None) => text.map_or(Condition::False, |text| {
                let symbol = hash::symbol(&text);
                self.assembler.code.texts.insert((index, text.into()));
                self.is(Value::Attribute(slot, fact, index), symbol.into())
            }),
            (Unknown::Label(one), Some(Unknown::Label(other))) => {
                self.test(Relation::Equal, one, other)
            }
            (Unknown::Text(slot, fact, index), Some(Unknown::Text(other, of, column))) => {
                let other = Value::Attribute(other, of, column);
                self.test(Relation::Equal, Value::Attribute(slot, fact, index), other)
            }
            (Unknown::Word(..), Some(Unknown::Word(..)))
            | (Unknown::Number(..), Some(Unknown::Number(..))) => {
                self.compare(Relation::Equal, term, other)?
            }
            // The root is an atom, and so equals no number.
            (Unknown::Word(slot, fact), Some(Unknown::Number(..)))
            | (Unknown::Number(..), Some(Unknown::Word(slot, fact))) => {
                let is_word = Condition::at_least(slot, fact, 1);
                is_word.and(self.compare(Relation::Equal, term, other)?)
            }
            _ => return Err(Fault::mistake("a guard cannot compare values of these two kinds")),
        })
    }

    /// The condition under which the stack or buffer, from `slot` on, is the list `other`.
    fn rest(&mut self, slot: Slot, other: Term<'a>) -> Unfolded {
        if slot.depth() == Slot::REACH {
            return Err(too_far("this reads too deep"));
        }
        let Some((first, rest)) = other.split() else {
            let ends = Condition::equals(slot, CellFact::Word, MISSING);
            return Ok(Condition::from(other == NIL).and(ends));
        };
        let word = self.unknown(Unknown::Word(slot, CellFact::Word));
        let others = self.unknown(Unknown::Rest(slot.at(slot.depth() + 1)));
        let unifier = &mut self.solver.unifier;
        let unifies = unifier.unify(word, first)? && unifier.unify(others, rest)?;
        Ok(Condition::from(unifies).and(Condition::at_least(slot, CellFact::Word, 0)))
    }

    fn is(&mut self, value: Value, constant: i64) -> Condition {
        self.test(Relation::Equal, value, Value::Constant(constant))
    }

    fn test(&mut self, relation: Relation, left: Value, right: Value) -> Condition {
        let [left, right] = [left, right].map(|value| self.assembler.value(value));
        Condition::Test(Test::Compare(relation, left, right))
    }

    pub(super) fn compare(
        &mut self,
        relation: Relation,
        left: Term<'a>,
        right: Term<'a>,
    ) -> Unfolded {
        Ok(match (self.number(left)?.0, self.number(right)?.0) {
            (Value::Constant(left), Value::Constant(right)) => relation.holds(left, right).into(),
            (left, right) => self.test(relation, left, right),
        })
    }

    /// A numeric term as a value, a bound on its magnitude, and the count of operations that compute it.
    fn number(&self, term: Term<'a>) -> Result<(Value, i64, u32), Fault> {
        match self.meaning(term) {
            Some(Unknown::Number(value, bound, operations)) => Ok((value, bound, operations)),
            Some(Unknown::Word(slot, fact)) => Ok((Value::CellFact(slot, fact), MAX_POSITION, 0)),
            Some(_) => Err(Fault::mistake("a guard can compute only with positions and counts")),
            None => self.solver.number(term).map(|n| (Value::Constant(n), n.saturating_abs(), 0)),
        }
    }

    pub(super) fn evaluate(&mut self, expression: &Expression, base: u32) -> Evaluated<'a> {
        match expression {
            Expression::Value(pattern) => {
                let term = self.solver.unifier.build(pattern, base);
                Ok(match self.number(term)? {
                    (Value::Constant(value), ..) => Term::Integer(value),
                    (value, bound, count) => self.unknown(Unknown::Number(value, bound, count)),
                })
            }
            Expression::Absolute(value) => {
                let value = self.evaluate(value, base)?;
                let opposite = self.apply(Operator::Subtract, Term::Integer(0), value)?;
                self.apply(Operator::Max, value, opposite)
            }
            Expression::Apply(operator, operands) => {
                let (left, right) =
                    (self.evaluate(&operands[0], base)?, self.evaluate(&operands[1], base)?);
                self.apply(*operator, left, right)
            }
        }
    }

    fn apply(&mut self, operator: Operator, left: Term<'a>, right: Term<'a>) -> Evaluated<'a> {
        self.solver.unifier.spend(TEST_STEPS)?;
        let undefined = || {
            Fault::mistake("this may overflow or divide by zero; a guard divides only by constants")
        };
        let (left, right) = (self.number(left)?, self.number(right)?);
        let bound = match (operator, left.0, right.0) {
            (_, Value::Constant(left), Value::Constant(right)) => {
                return operator.apply(left, right).map(Term::Integer).ok_or_else(undefined);
            }
            (Operator::Add | Operator::Subtract, ..) => left.1.checked_add(right.1),
            (Operator::Multiply, ..) => left.1.checked_mul(right.1),
            (Operator::Divide | Operator::Modulo, _, Value::Constant(0)) => None,
            (Operator::Min | Operator::Max, ..) | (_, _, Value::Constant(_)) => {
                Some(left.1.max(right.1))
            }
            _ => None,
        };
        let operations = left.2 + right.2 + 1;
        if operations > MAX_OPERATIONS {
            return Err(too_many("operations", MAX_OPERATIONS as usize));
        }
        let value =
            Value::Apply(operator, self.assembler.value(left.0), self.assembler.value(right.0));
        Ok(self.unknown(Unknown::Number(value, bound.ok_or_else(undefined)?, operations)))
    }
}

fn too_many(what: &str, limit: usize) -> Fault {
    Fault::mistake(format!("too many {what}: the limit is {limit}"))
}

fn too_far(what: &str) -> Fault {
    Fault::mistake(format!(
        "{what}. Parser states can merge only if guards read no more than {} cells of the stack \
         and of the buffer, and what those cells record",
        Slot::REACH
    ))
}
