//! The flat machine that a grammar compiles to, and the configurations that it runs on.

mod action;
mod configuration;
mod guard;
mod rules;
mod view;

pub(crate) use action::{Action, RuleName};
pub(crate) use configuration::{Configuration, NO_INDEX, show_word};
pub(crate) use guard::{Code, Guard, Instruction, Switch, Test, Value, ValueId};
pub(crate) use rules::{Choice, Machine, TransitionRule};
pub(crate) use view::{CellFact, MISSING, Slot, View};
