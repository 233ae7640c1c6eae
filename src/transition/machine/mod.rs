//! The flat machine that a grammar compiles to, and the configurations that it runs on.

mod action;
mod call;
mod configuration;
mod general;
mod guard;
mod joinable;
mod rules;
mod view;

pub(crate) use action::{Action, NamePart, Parameter, RuleName};
pub(crate) use call::{Definitions, PredicateCall};
pub(crate) use configuration::{Configuration, NO_INDEX, show_word};
pub(crate) use general::{
    General, GeneralRule, Instance, MAX_GENERAL_WORDS, MAX_STACKS, Outcome, Place, RuleFocus,
    RuleLabels,
};
pub(crate) use guard::{Code, Guard, GuardCall, Instruction, Switch, Test, Value, ValueId};
pub(crate) use joinable::{Behaviour, Joinable, locate};
pub(crate) use rules::{Choice, Machine, TransitionRule};
pub(crate) use view::{CellFact, MISSING, Slot, View, WordFacts};
