//! Prints each stage of the rule compiler.

use hashbrown::HashMap;

use super::condition::Condition;
use super::guard::{Code, Test, Value, ValueId};
use super::unfold::Unfolder;
use super::{Choice, Fact, Grammar, Guard, Labels, Machine, NONE, Rule, Slot};
use crate::error::{Error, Result};
use crate::hash;
use crate::logic::{Arena, Fault, Predicate, Scope};
use crate::syntax::quote;
use crate::template::{ABSENT, Attribute};

/// A stage of the rule compiler.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum Stage {
    /// The Horn clauses, among them those that the transitions became.
    Clauses,
    /// What each predicate depends on.
    Predicates,
    /// The guards with all predicates unfolded.
    Guards,
    /// The moves and instructions that the parser runs.
    Machine,
}

impl Grammar {
    /// The text of a stage. The atoms of the grammar stand in for a treebank's labels.
    pub fn emit(&self, stage: Stage) -> Result<String> {
        let (definition, labels) = (&self.definition, &self.stand_in_labels()?);
        let describe = |predicate: &Predicate| {
            let lasts = match predicate.scope {
                Scope::Program => "labels alone",
                Scope::Sentence => "sentence",
                Scope::Configuration => "configuration",
            };
            let recursive = if predicate.recursive { ", and is recursive" } else { "" };
            format!("{predicate} depends on the {lasts}{recursive}\n")
        };
        match stage {
            Stage::Clauses => {
                Ok(definition.clauses.iter().map(|own| format!("{own}.\n")).collect())
            }
            Stage::Predicates => Ok(definition.program.predicates.iter().map(describe).collect()),
            Stage::Guards => (self.guards(&Machine::compile(self, labels)?, labels))
                .map_err(|fault| fault.diagnostic().render(self.sources())),
            Stage::Machine => {
                let machine = &Machine::compile(self, labels)?;
                Ok(Printer::new(machine, &machine.code, labels).machine())
            }
        }
    }

    /// The guards as unfolded, before they are simplified.
    fn guards(&self, machine: &Machine, labels: &Labels) -> Result<String, Fault> {
        let (definition, arena, mut code) = (&self.definition, Arena::default(), Code::default());
        let mut unfolder = Unfolder::new(definition, labels, &arena, &mut code);
        let mut guards = vec![("final".to_owned(), unfolder.predicate(definition.finished, &[])?)];
        for (rule, &predicate) in machine.rules.iter().zip(&definition.predicates) {
            for choice in &rule.choices {
                let heap = &mut unfolder.solver.unifier.heap;
                let label = choice.labels.first().map(|&label| heap.constant(labels.name(label)));
                let title = rule.name.clone() + &show_labels(choice, labels);
                guards.push((title, unfolder.predicate(predicate, label.as_slice())?));
            }
        }
        drop(unfolder);
        let printer = Printer::new(machine, &code, labels);
        let show = |(title, guard): &(_, _)| format!("{title} :- {}.\n", printer.condition(guard));
        Ok(guards.iter().map(show).collect())
    }
}

impl Fact {
    /// The fact of a cell, as in `s0.head`.
    fn describe(self, slot: Slot, labels: &Labels) -> String {
        match self {
            Self::Word => slot.to_string(),
            Self::Head => format!("{slot}.head"),
            Self::Label => format!("{slot}.deprel"),
            Self::LeftCount => format!("{slot}.left_valency"),
            Self::RightCount => format!("{slot}.right_valency"),
            Self::HasDependent(label) => format!("{slot}.has_dependent({})", labels.name(label)),
        }
    }
}

struct Printer<'p> {
    machine: &'p Machine,
    code: &'p Code,
    labels: &'p Labels,
    /// The texts that attributes are compared with, by their symbols.
    texts: HashMap<i64, &'p str>,
}

impl<'p> Printer<'p> {
    fn new(machine: &'p Machine, code: &'p Code, labels: &'p Labels) -> Self {
        let texts = code.texts.iter().map(|(_, text)| (hash::symbol(text).into(), text.as_str()));
        Self { machine, code, labels, texts: texts.collect() }
    }

    fn machine(&self) -> String {
        let machine = self.machine;
        let reads = machine.reads().iter().map(|&(slot, fact)| fact.describe(slot, self.labels));
        let reads = reads.chain(machine.reads_last().then(|| "last".to_owned()));
        let mut lines = vec![
            format!("focus {}, {}", machine.focus.0, machine.focus.1),
            format!("reads {}", join(reads, ", ")),
            format!("final if {}", jump(machine.finished)),
        ];
        for rule in &machine.rules {
            lines.push(format!("{}: {}", rule.name, self.effect(rule)));
            let show = |own: &Choice| {
                format!("    if {}{}", jump(own.guard), show_labels(own, self.labels))
            };
            lines.extend(rule.choices.iter().map(show));
        }
        for (index, own) in self.code.instructions.iter().enumerate() {
            let yes = match own.test {
                Test::Switch(value, switch) => self.cases(value, switch),
                _ => jump(own.yes),
            };
            lines.push(format!("@{index:<3} {} ? {yes} : {}", self.test(own.test), jump(own.no)));
        }
        lines.join("\n") + "\n"
    }

    fn effect(&self, rule: &Rule) -> String {
        let cells = |slots: &[Slot]| join(slots.iter().map(Slot::to_string), " ");
        let parts = [
            (rule.pop > 0).then(|| format!("pop {}", rule.pop)),
            (rule.take > 0).then(|| format!("take {}", rule.take)),
            rule.arc.map(|(head, dependent)| format!("arc from {head} to {dependent}")),
            (!rule.push.is_empty()).then(|| format!("push {}", cells(&rule.push))),
            (!rule.unread.is_empty()).then(|| format!("unread {}", cells(&rule.unread))),
            rule.mode.map(|mode| format!("mode {}", self.machine.modes[usize::from(mode)])),
            rule.padding.then(|| "padding".to_owned()),
        ];
        join(parts.into_iter().flatten(), ", ")
    }

    fn condition(&self, condition: &Condition) -> String {
        let each =
            |parts: &[Condition], sign| join(parts.iter().map(|own| self.condition(own)), sign);
        match condition {
            Condition::True => "true".to_owned(),
            Condition::False => "fail".to_owned(),
            Condition::Test(test) => self.test(*test),
            Condition::Not(inner) => format!("\\+ ({})", self.condition(inner)),
            Condition::All(parts) => each(parts, ", "),
            Condition::Any(parts) => format!("({})", each(parts, " ; ")),
        }
    }

    fn test(&self, test: Test) -> String {
        match test {
            Test::Within(slot, fact, low, high) => match fact.describe(slot, self.labels) {
                fact if low == NONE => format!("missing({fact})"),
                fact if low == high => format!("{fact} =:= {low}"),
                fact if low == 0 => format!("exists({fact})"),
                fact => format!("{fact} >= {low}"),
            },
            Test::Compare(relation, left, right) => {
                let [left, right] = [left, right].map(|id| self.code.values[id as usize]);
                let named = self.name(left, right).unwrap_or_else(|| self.value(right));
                format!("{} {} {named}", self.value(left), relation.name())
            }
            Test::Switch(value, _) => {
                format!("switch {}", self.value(self.code.values[value as usize]))
            }
        }
    }

    /// The table of a switch, as in `{give: yes, take: @3}`.
    fn cases(&self, value: ValueId, switch: u32) -> String {
        let show = |(&constant, &target): (&i64, &Guard)| {
            let name = self.name(self.code.values[value as usize], Value::Constant(constant));
            format!("{}: {}", name.unwrap_or_else(|| constant.to_string()), jump(target))
        };
        let mut cases: Vec<_> =
            self.code.switches[switch as usize].cases.iter().map(show).collect();
        cases.sort_unstable();
        format!("{{{}}}", cases.join(", "))
    }

    /// What a constant stands for when it is compared with `other`.
    fn name(&self, other: Value, constant: Value) -> Option<String> {
        let Value::Constant(number) = constant else { return None };
        Some(match other {
            Value::Mode => self.machine.modes.get(number as usize)?.clone(),
            Value::LastRule => self.machine.rules.get(number as usize)?.name.clone(),
            Value::LastLabel | Value::Fact(_, Fact::Label) => {
                quote(self.labels.name(number as u16))
            }
            Value::Attribute(..) if number == i64::from(ABSENT) => "none".to_owned(),
            Value::Attribute(..) => quote(self.texts.get(&number)?),
            _ => return None,
        })
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Constant(number) => number.to_string(),
            Value::Fact(slot, fact) => fact.describe(slot, self.labels),
            Value::Attribute(slot, fact, index) => {
                let attribute = match &self.code.attributes[index] {
                    Attribute::Feature(name) => format!("feats[{name}]"),
                    column => format!("{column:?}").to_lowercase(),
                };
                format!("{}.{attribute}", fact.describe(slot, self.labels))
            }
            Value::Mode => "mode".to_owned(),
            Value::LastRule => "last.rule".to_owned(),
            Value::LastLabel => "last.label".to_owned(),
            Value::Apply(operator, left, right) => {
                let [left, right] =
                    [left, right].map(|id| self.value(self.code.values[id as usize]));
                format!("({left} {} {right})", operator.name())
            }
        }
    }
}

fn show_labels(choice: &Choice, labels: &Labels) -> String {
    match join(choice.labels.iter().map(|&label| quote(labels.name(label))), ", ") {
        names if names.is_empty() => names,
        names => format!(" {{{names}}}"),
    }
}

fn jump(guard: Guard) -> String {
    match guard {
        Guard::ALWAYS => "yes".to_owned(),
        Guard::NEVER => "no".to_owned(),
        Guard(index) => format!("@{index}"),
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
