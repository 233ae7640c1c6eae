//! Standard input and output.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::Result;
use dyparse::Error;
use serde::Serialize;

pub const STDOUT: &str = "<stdout>";

/// Whether a name stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes a report to standard output, as text or as JSON.
pub fn print_report(report: impl Display + Serialize, json: bool) -> Result<()> {
    if json { print_json(report) } else { print(report) }
}

pub fn print_json(value: impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(&value)? + "\n")
}

/// Writes to standard output. If its reader has closed it, as `head` does, the text is dropped and
/// the command goes on, so that the exit status still tells how the rest of the work went.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(stdout_error(cause).into()),
        _ => Ok(()),
    }
}

pub fn stdout_error(cause: io::Error) -> Error {
    Error::io(STDOUT, cause)
}
