//! The `dyparse` command.

#![deny(unsafe_code)]

fn main() -> std::process::ExitCode {
    dyparse::run_command(std::env::args_os()).into()
}
