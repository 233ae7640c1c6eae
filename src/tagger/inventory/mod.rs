//! What a tagger can predict: whole tags, their parts, and the edit rules that give lemmas.

mod parts;
mod rules;
mod tags;

pub(crate) use parts::{Inventory, extend_part_names};
pub(crate) use rules::{Casing, EditRule, EditRules, RuleId, Spelling};
pub(crate) use tags::{GoldTag, Tag, TagId, Tags};
