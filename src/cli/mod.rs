//! The command line: a thin layer over the library, with one file for each command.
//!
//! `command` lists the commands, and `inputs`, `outputs` and `options` hold the flags that they share.
//! clap turns the doc comments of the argument structs and their fields into the help texts.

mod audit;
mod check;
mod command;
mod compare;
mod convert;
mod distill;
mod eval;
mod get;
mod info;
mod inputs;
mod inspect;
mod lexicon;
mod manual;
mod options;
mod oracle;
mod outputs;
mod parse;
mod progress;
mod query;
mod serve;
mod streams;
mod train;
mod tune;
mod weights;

pub use command::run;
