//! Splits a token into words. A dictionary holds the tokens that training saw split, and rules on
//! prefixes and endings propose splits of unseen tokens (after Straka and Straková 2017). A classifier
//! chooses among them and the whole token, since French *des* is one word or two.
//!
//! The same rules part tokens that meet inside a pre-token, as *do* and *n't* may.

mod align;
mod compose;
mod learn;
mod rules;
mod split;

pub(super) use learn::{GoldSplit, TokenCounts};
pub(super) use rules::{Evidence, Expansion, Place, SplitRule, SplitRules};
pub(super) use split::{Split, bare, lower};
