//! The table of UD's treebanks, which is `data/treebanks.tsv`.

use std::cmp::Reverse;
use std::sync::LazyLock;

use crate::model::describe_licence;

static TREEBANKS: LazyLock<Vec<Treebank>> = LazyLock::new(|| {
    let rows = include_str!("../../data/treebanks.tsv").lines().skip(1);
    let mut treebanks = Vec::from_iter(rows.map(Treebank::from_row));
    treebanks.sort_by_key(|it| (it.language, !it.is_default, Reverse(it.training_words)));
    treebanks
});

/// A treebank of Universal Dependencies, on which an [`Installer`](super::Installer) can train.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Treebank {
    /// The start of its files' names, such as `hu_szeged`.
    pub code: &'static str,
    /// The name of its repository, such as `UD_Hungarian-Szeged`.
    pub repository: &'static str,
    /// The English name of its language.
    pub language: &'static str,
    /// Its licence, such as `CC BY-SA 4.0`.
    pub licence: &'static str,
    /// Roughly how many words its training files have, if that is known.
    pub training_words: Option<usize>,
    /// Whether it is known to have no training file. An installer goes by the files themselves.
    pub lacks_training_file: bool,
    /// Whether its word forms are left out, because its text is licensed apart.
    pub lacks_text: bool,
    /// Whether the name of its language stands for this treebank.
    pub is_default: bool,
    /// The language's codes in ISO 639-1, which may be empty, and in ISO 639-3.
    pub(super) iso_codes: [&'static str; 2],
}

impl Treebank {
    /// The release of Universal Dependencies that is listed and fetched.
    pub const RELEASE: &str = "2.17";

    /// All treebanks, by the name of their language. A language's default comes first, and then its
    /// other treebanks, from the largest to the smallest.
    pub fn all() -> &'static [Self] {
        &TREEBANKS
    }

    fn from_row(row: &'static str) -> Self {
        let mut cells = row.split('\t');
        let [code, repository, language, two, three, licence, words, train, text, default] =
            std::array::from_fn(|_| cells.next().unwrap_or_default());
        Self {
            code,
            repository,
            language,
            licence,
            training_words: words.parse().ok(),
            lacks_training_file: train == "no",
            lacks_text: text == "no",
            is_default: default == "yes",
            iso_codes: [two, three],
        }
    }

    /// The code that UD gives its language, such as `hu` or `got`.
    pub fn language_code(&self) -> &'static str {
        self.code.split('_').next().unwrap_or(self.code)
    }

    /// Its licence, with a remark in plain words if that forbids commercial use or derived works.
    pub fn terms(&self) -> String {
        describe_licence(self.licence)
    }

    /// The treebanks of its language, itself included, in the order of [`all`](Self::all).
    pub(super) fn of_same_language(&self) -> impl Iterator<Item = &'static Self> {
        Self::all().iter().filter(|other| other.language == self.language)
    }
}
