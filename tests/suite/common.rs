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

/// A treebank of one sentence for each line. A word is written `form/UPOS`, or `form/lemma/UPOS` if it is
/// not its own lemma. Each word depends on the one before it.
pub fn tagged(lines: &str) -> Vec<dyparse::Sentence> {
    let sentence = |line: &str| {
        let words = line.split_whitespace().map(|word| Vec::from_iter(word.split('/')));
        let rows = words.enumerate().map(|(head, cells)| {
            let (form, lemma, upos) = (cells[0], cells[cells.len() - 2], cells[cells.len() - 1]);
            let label = if head == 0 { "root" } else { "dep" };
            format!("{}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n", head + 1)
        });
        rows.collect::<String>() + "\n"
    };
    dyparse::parse_conllu(&lines.lines().map(sentence).collect::<String>()).unwrap()
}
