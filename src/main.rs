//! The `dyparse` command.

#![deny(unsafe_code)]

/// Annotation makes many small strings, often on one thread for another to free. This allocator does that in
/// about half the time of the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dyparse::run_command(std::env::args_os()).into()
}
