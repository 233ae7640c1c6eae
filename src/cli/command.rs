//! The list of commands, and how the result of one becomes a message and an exit status.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use dyparse::Error;

use super::{
    audit, check, compare, convert, distill, eval, get, info, inputs, inspect, lexicon, manual,
    oracle, parse, query, serve, streams, train, tune, weights,
};
use crate::corpus::documents::NO_FIELD;
use crate::corpus::files::NOT_UTF8;
use crate::corpus::files::guard::OverwriteGuard;
use crate::corpus::roots::ALLOW_ROOTS;

/// Train and run a pipeline from raw text to Universal Dependencies.
#[derive(Parser)]
#[command(name = "dyparse", bin_name = "dyparse", version)]
enum Command {
    Get(get::Args),
    Train(train::Args),
    Distill(distill::Args),
    Parse(parse::Args),
    Eval(eval::Args),
    Info(info::Args),
    Check(check::Args),
    Audit(audit::Args),
    Oracle(oracle::Args),
    Query(query::Args),
    Trace(inspect::Trace),
    Explain(inspect::Explain),
    Weights(weights::Args),
    Tune(tune::Args),
    Compare(compare::Args),
    Convert(convert::Args),
    Lexicon(lexicon::Args),
    Serve(serve::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Get(args) => args.run(),
            Self::Train(args) => args.run(),
            Self::Distill(args) => args.run(),
            Self::Parse(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Audit(args) => args.run(),
            Self::Oracle(args) => args.run(),
            Self::Query(args) => args.run(),
            Self::Trace(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Weights(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Lexicon(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Completions(args) => args.run(Self::command()),
            Self::Man(args) => args.run(Self::command()),
        }
    }
}

/// Runs the `dyparse` command on its arguments, the program's name first, and returns its exit
/// status: 1 for a failure, 2 for wrong usage.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let _guard = OverwriteGuard::start();
    match Command::try_parse_from(args).map(Command::run) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) if is_closed_pipe(&error) => 0,
        Ok(Err(error)) => {
            let message = message(&error);
            // A diagnostic on a source line brings its own heading.
            let heading = if message.starts_with("error") { "" } else { "error: " };
            // If standard error is closed, the status alone reports the failure.
            let _ = writeln!(io::stderr(), "{heading}{message}");
            1
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}

/// Whether the reader of standard output has closed it early, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let Some(Error::Io { file, cause }) = error.downcast_ref() else { return false };
    cause.kind() == ErrorKind::BrokenPipe && [streams::STDOUT, "/dev/stdout"].contains(&&**file)
}

/// The text of an error, with the flag that would help. The library's own errors name no flags.
fn message(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(Error::Language(_)) => format!(
            "{error:#}\nChoose with `--lang LANG`, `-m MODEL` (`--model`) or `-m english`. \
             `dyparse get LANG` installs a model for a language."
        ),
        Some(Error::Option { name, problem }) => format!("--{} {problem}", name.replace('_', "-")),
        Some(Error::Format(_)) => format!("{error:#}; choose it with `--input`"),
        Some(Error::Input { message, .. }) if message.ends_with(ALLOW_ROOTS) => {
            format!("{error:#} with --multiple-roots-okay")
        }
        Some(Error::Input { message, .. }) if message.starts_with(NO_FIELD) => {
            format!("{error:#}; --text-field and --id-field name other fields")
        }
        Some(Error::Input { file, line, message }) if message.starts_with(NOT_UTF8) => {
            match inputs::encodings().get(file) {
                None => format!("{file}:{line}: {NOT_UTF8}; save the file as UTF-8"),
                Some(Some(given)) => {
                    format!("{file}:{line}: invalid {given}; is --encoding right?")
                }
                Some(None) => format!("{error:#}, as in `--encoding windows-1252`"),
            }
        }
        _ => format!("{error:#}"),
    }
}
