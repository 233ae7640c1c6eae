//! Runs the manual's examples. A block with `title="NAME"` is a file, and a `console` block holds
//! commands with their output, in which `...` stands for any text.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN};

fn fits(output: &str, pattern: &str) -> bool {
    match pattern.split_once("...") {
        None => output == pattern,
        Some((start, rest)) => output.strip_prefix(start).is_some_and(|output| {
            (0..=output.len()).filter_map(|at| output.get(at..)).any(|own| fits(own, rest))
        }),
    }
}

/// Returns the number of commands.
fn follow(page: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    for file in [SAMPLE_TRAIN, SAMPLE_TEST] {
        fs::copy(file, folder.path().join(file)).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_dyparse")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let (text, mut commands) = (fs::read_to_string(page).unwrap(), 0);
    for block in text.split("```").skip(1).step_by(2) {
        let (heading, body) = block.split_once('\n').unwrap();
        if let Some(name) = heading.split('"').nth(1) {
            fs::write(folder.path().join(name), body).unwrap();
        }
        for example in format!("\n{body}").split("\n$ ").skip(1).filter(|_| heading == "console") {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(&folder);
            let run = shell.env("PATH", &path).output().unwrap();
            let output = String::from_utf8(run.stdout).unwrap();
            assert!(fits(output.trim_end(), expected.trim_end()), "{page}: {command}\n{output}");
            assert_eq!(run.status.success(), !expected.contains("error:"), "{command}\n{output}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_tutorial_works_as_written() {
    assert!(follow("docs/tutorial.md") >= 10);
}

#[test]
fn the_tutorial_on_features_shows_real_output() {
    assert!(follow("docs/tutorial-features.md") >= 10);
}

#[test]
fn the_examples_of_the_rule_language_work_as_written() {
    assert!(follow("docs/rules.md") >= 3);
}

#[test]
fn the_tutorial_and_the_examples_of_the_general_engine_work_as_written() {
    assert!(follow("docs/tutorial-general.md") >= 7);
    assert!(follow("docs/general-engine.md") >= 2);
}

#[test]
fn the_tutorial_on_experiments_shows_real_output() {
    assert!(follow("docs/tutorial-experiments.md") >= 8);
}

#[test]
fn the_tutorial_on_treebanks_shows_real_output() {
    assert!(follow("docs/tutorial-treebank.md") >= 8);
}

#[test]
fn the_examples_of_constraints_work_as_written() {
    assert!(follow("docs/constraints.md") >= 2);
}
