//! Prints each stage of the rule compiler, for `dyparse check --emit`.

use hashbrown::HashMap;

use super::condition::Condition;
use super::unfolder::Unfolder;
use crate::corpus::{Label, Labels};
use crate::error::{Error, Result};
use crate::hash;
use crate::logic::{Arena, Fault, Predicate, Scope};
use crate::syntax::quote;
use crate::template::{ABSENT, Attribute};
use crate::transition::grammar::Grammar;
use crate::transition::machine::{
    CellFact, Choice, Code, Guard, GuardCall, Instruction, MISSING, Machine, Slot, Test,
    TransitionRule, Value, ValueId,
};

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
        let labels = &self.stand_in_labels()?;
        let describe = |predicate: &Predicate| {
            let scope = match predicate.scope {
                Scope::Program => "labels alone",
                Scope::Sentence => "sentence",
                Scope::Configuration => "configuration",
            };
            let recursive = if predicate.recursive { ", and is recursive" } else { "" };
            format!("{predicate} depends on the {scope}{recursive}\n")
        };
        match stage {
            Stage::Clauses => {
                Ok(self.clauses.iter().map(|clause| format!("{clause}.\n")).collect())
            }
            Stage::Predicates => {
                Ok(self.definitions.program.predicates.iter().map(describe).collect())
            }
            Stage::Guards | Stage::Machine if self.is_general() => {
                Ok("none: the general engine gives the clauses to the solver\n".to_owned())
            }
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
        let (arena, mut code) = (Arena::default(), Code::default());
        let mut unfolder = Unfolder::new((self, &self.definitions), labels, &arena, &mut code);
        let is_final = unfolder.predicate(self.final_predicate, &[])?;
        let mut guards = vec![("final".to_owned(), is_final)];
        for (rule, &predicate) in machine.rules.iter().zip(&self.predicates) {
            for choice in &rule.choices {
                let label = choice.labels.first().map(|&id| unfolder.constant(labels.name(id)));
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

impl CellFact {
    /// The fact of a cell, as in `s0.head`.
    fn describe(self, slot: Slot, labels: &Labels) -> String {
        match self {
            Self::Word | Self::Reading => slot.to_string(),
            Self::Head | Self::HeadReading => format!("{slot}.head"),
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
            format!("final if {}", jump(machine.final_guard)),
        ];
        for rule in &machine.rules {
            lines.push(format!("{}: {}", rule.name, self.effect(rule)));
            for choice in &rule.choices {
                let labels = show_labels(choice, self.labels);
                lines.push(format!("    if {}{labels}", jump(choice.guard)));
            }
        }
        for (index, &Instruction { test, yes, no }) in self.code.instructions.iter().enumerate() {
            let yes = match test {
                Test::Switch(value, switch) => self.cases(value, switch),
                _ => jump(yes),
            };
            lines.push(format!("@{index:<3} {} ? {yes} : {}", self.test(test), jump(no)));
        }
        lines.join("\n") + "\n"
    }

    fn effect(&self, rule: &TransitionRule) -> String {
        let cells = |slots: &[Slot]| join(slots.iter().map(Slot::to_string), " ");
        let parts = [
            (rule.pop > 0).then(|| format!("pop {}", rule.pop)),
            (rule.take > 0).then(|| format!("take {}", rule.take)),
            rule.tagged.map(|slot| format!("tag {slot}")),
            rule.arc.map(|(head, dependent)| format!("arc from {head} to {dependent}")),
            (!rule.push.is_empty()).then(|| format!("push {}", cells(&rule.push))),
            (!rule.put_back.is_empty()).then(|| format!("unread {}", cells(&rule.put_back))),
            rule.mode.map(|mode| format!("mode {}", self.machine.modes[usize::from(mode)])),
            rule.padding.then(|| "padding".to_owned()),
        ];
        join(parts.into_iter().flatten(), ", ")
    }

    fn condition(&self, condition: &Condition) -> String {
        let each =
            |parts: &[Condition], sign| join(parts.iter().map(|part| self.condition(part)), sign);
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
                fact if low == MISSING => format!("missing({fact})"),
                fact if low == high => format!("{fact} =:= {low}"),
                fact if low == 0 => format!("exists({fact})"),
                fact => format!("{fact} >= {low}"),
            },
            Test::Compare(relation, left, right) => {
                let named = match self.code.values[right as usize] {
                    Value::Constant(constant) => self.constant(constant, left),
                    _ => self.value(right),
                };
                format!("{} {relation} {named}", self.value(left))
            }
            Test::Switch(value, _) => format!("switch {}", self.value(value)),
            Test::Solve(call) => {
                let GuardCall { call, words } = &self.code.calls[call as usize];
                let words = words.iter().map(|&(slot, fact)| fact.describe(slot, self.labels));
                format!("solve({})", join([call.name()].into_iter().chain(words), ", "))
            }
        }
    }

    /// The table of a switch, as in `{give: yes, take: @3}`.
    fn cases(&self, value: ValueId, switch: u32) -> String {
        let show = |(&key, &target)| format!("{}: {}", self.constant(key, value), jump(target));
        let mut cases: Vec<_> =
            self.code.switches[switch as usize].cases.iter().map(show).collect();
        cases.sort_unstable();
        format!("{{{}}}", cases.join(", "))
    }

    /// What `number` stands for when compared with `other`: a mode, a rule, a label or a text.
    fn constant(&self, number: i64, other: ValueId) -> String {
        let Machine { modes, rules, .. } = self.machine;
        let name = match self.code.values[other as usize] {
            Value::Mode => modes.get(number as usize).cloned(),
            Value::LastRule => rules.get(number as usize).map(|rule| rule.name.clone()),
            label if label.is_label() => Some(quote(self.labels.name(number as Label))),
            Value::Attribute(..) if number == i64::from(ABSENT) => Some("none".to_owned()),
            Value::Attribute(..) => self.texts.get(&number).map(|text| quote(text)),
            _ => None,
        };
        name.unwrap_or_else(|| number.to_string())
    }

    fn value(&self, value: ValueId) -> String {
        match self.code.values[value as usize] {
            Value::Constant(number) => number.to_string(),
            Value::CellFact(slot, fact) => fact.describe(slot, self.labels),
            Value::Attribute(slot, fact, index) => {
                let attribute = match &self.code.attributes[index] {
                    Attribute::Feature(name) => format!("feats[{name}]"),
                    Attribute::Misc(key) => format!("misc[{key}]"),
                    Attribute::Candidate(rank) => format!("candidate({})", rank + 1),
                    column => format!("{column:?}").to_lowercase(),
                };
                format!("{}.{attribute}", fact.describe(slot, self.labels))
            }
            Value::Mode => "mode".to_owned(),
            Value::LastRule => "last.rule".to_owned(),
            Value::LastLabel => "last.label".to_owned(),
            Value::Apply(operator, left, right) => {
                format!("({} {operator} {})", self.value(left), self.value(right))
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
