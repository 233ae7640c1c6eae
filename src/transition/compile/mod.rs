//! The rule compiler. `unfold` turns the clauses of a guard into a `condition`, and `assembler`
//! turns that into instructions. `lower` does so for each rule, and `emit` prints each stage.

mod assembler;
mod condition;
mod emit;
mod lower;
mod symbolic;
mod unfold;
mod unfolder;

pub use emit::Stage;
