//! The command line: a thin layer over the public API, with one file for each command.

mod check;
mod convert;
mod eval;
mod info;
mod inputs;
mod inspect;
mod lexicon;
mod manual;
mod models;
mod oracle;
mod outputs;
mod parse;
mod progress;
mod query;
mod serve;
mod streams;
mod train;
mod tune;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use strum::VariantNames;

use crate::corpus::files::guard::Guard;

/// Train and run a pipeline from raw text to Universal Dependencies.
#[derive(Parser)]
#[command(name = "dyparse", bin_name = "dyparse", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Parse(parse::Args),
    Eval(eval::Args),
    Info(info::Args),
    Check(check::Args),
    Oracle(oracle::Args),
    Query(query::Args),
    Trace(inspect::Trace),
    Explain(inspect::Explain),
    Tune(tune::Args),
    Convert(convert::Args),
    Lexicon(lexicon::Args),
    Serve(serve::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Train(args) => args.run(),
            Self::Parse(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Oracle(args) => args.run(),
            Self::Query(args) => args.run(),
            Self::Trace(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Lexicon(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

/// Runs the `dyparse` command on its arguments, the program's name first, and returns its exit
/// status: 1 for a failure, 2 for wrong usage.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let _guard = Guard::start();
    let outcome = Cli::command().try_get_matches_from(args).and_then(|matches| {
        let own = matches.subcommand().map(|(_, own)| own);
        let encoding = own.and_then(|own| own.try_get_one("encoding").ok()?).copied();
        let outcome = Cli::from_arg_matches(&matches)?.command.run();
        Ok(outcome.map_err(|error| inputs::explain(error, encoding)))
    });
    match outcome {
        Ok(Ok(())) => 0,
        Ok(Err(error)) if is_closed_pipe(&error) => 0,
        Ok(Err(error)) => {
            let message = format!("{error:#}");
            // A diagnostic on a source line brings its own heading.
            let heading = if message.starts_with("error") { "" } else { "error: " };
            // With standard error closed, the status is all that can be told.
            let _ = writeln!(io::stderr(), "{heading}{message}");
            1
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}

/// Whether the reader of standard output has had enough sentences or rows, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let Some(dyparse::Error::Io { file, cause }) = error.downcast_ref() else { return false };
    cause.kind() == ErrorKind::BrokenPipe && [streams::STDOUT, "/dev/stdout"].contains(&&**file)
}

/// A parser for the names of a library enum, which help and completions can list.
fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = dyparse::Error> + VariantNames + Clone + Send + Sync + 'static,
{
    one_of_these(T::VARIANTS)
}

fn one_of_these<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = dyparse::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
