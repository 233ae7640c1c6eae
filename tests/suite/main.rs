//! The integration tests. They share one binary because linking is slow.

mod command_line;
mod common;
mod evaluation;
mod formats;
mod lexicons;
mod mst;
mod raw_text;
