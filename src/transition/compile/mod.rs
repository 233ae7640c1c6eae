//! The rule compiler. `unfold` turns a guard, the clauses that say when a rule applies, into a
//! `condition`, and `assembler` turns that into code. `lower` does so for each rule; `emit` prints it.

mod assembler;
mod condition;
mod emit;
mod lower;
mod symbolic;
mod unfold;
mod unfolder;

pub use emit::Stage;
