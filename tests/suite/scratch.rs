//! A temporary folder, and the commands that tests run in it.

use dyparse::{Sentence, parse_conllu};

use crate::common::{dyparse, stderr, stdout};

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// Trains a parser alone into the file `name`, and returns its path.
    pub fn parser(&self, name: &str, args: &[&str]) -> String {
        run(&[&["train", "--only", "parser", "-o", &self.path(name)], args].concat());
        self.path(name)
    }
}

/// The standard output of a command that succeeds.
#[track_caller]
pub fn run(args: &[&str]) -> String {
    stdout(&dyparse(args).assert().success()).to_owned()
}

/// The standard error of a command that succeeds.
#[track_caller]
pub fn remarks(args: &[&str]) -> String {
    stderr(&dyparse(args).assert().success()).to_owned()
}

/// The standard error of a command that fails without a panic.
#[track_caller]
pub fn refusal(args: &[&str]) -> String {
    stderr(&dyparse(args).assert().code(1)).to_owned()
}

#[track_caller]
pub fn parse(args: &[&str]) -> Vec<Sentence> {
    parse_conllu(&run(&[&["parse"], args].concat())).unwrap()
}

pub fn arcs(sentence: &Sentence) -> Vec<(Option<usize>, &str)> {
    sentence.words().iter().map(|word| (word.head(), word.deprel())).collect()
}

#[track_caller]
pub fn assert_tree(sentence: &Sentence) {
    let heads: Vec<_> = sentence.words().iter().map(|word| word.head().unwrap()).collect();
    assert_eq!(heads.iter().filter(|&&head| head == 0).count(), 1, "{heads:?}");
    for word in 1..=heads.len() {
        let mut ancestors =
            std::iter::successors(Some(word), |&word| Some(heads[word.checked_sub(1)?]));
        assert!(ancestors.nth(heads.len() + 1).is_none(), "{heads:?}");
    }
}
