//! What the integration tests share. Paths are relative to the package, where Cargo runs tests.

use assert_cmd::Command;
use assert_cmd::assert::Assert;

pub const SAMPLE_TRAIN: &str = "data/sample-train.conllu";
pub const SAMPLE_TEST: &str = "data/sample-test.conllu";

/// The path of a file in `tests/fixtures/inputs`.
pub fn input(name: &str) -> String {
    format!("tests/fixtures/inputs/{name}")
}

/// The `dyparse` command with these arguments.
pub fn dyparse(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dyparse"));
    command.args(args);
    command
}

pub fn stdout(run: &Assert) -> &str {
    std::str::from_utf8(&run.get_output().stdout).unwrap()
}

pub fn stderr(run: &Assert) -> &str {
    std::str::from_utf8(&run.get_output().stderr).unwrap()
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}
