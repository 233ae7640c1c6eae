//! The integration tests. They share one binary because linking is slow.

mod bounded_work;
mod command_line;
mod common;
mod constraints;
mod distillation;
mod encoders;
mod evaluation;
mod formats;
mod general_engine;
mod given_tags;
mod grammars;
mod language;
mod lemmas;
mod less_work;
mod lexicons;
mod limits;
mod lost_data;
mod model_file;
mod mst;
mod neural;
mod ordinary_files;
mod ordinary_text;
mod parsing;
mod predicates;
mod privacy;
mod raw_text;
mod reparsing;
mod scratch;
mod selection;
mod settings;
mod spelling;
mod validation;
#[cfg(unix)]
mod walkthroughs;
mod workbench;
