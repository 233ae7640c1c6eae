//! `dyparse get`

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use dyparse::{Installation, Installer, Treebank};

use super::progress::Progress;
use super::streams;
use super::train::SettingArgs;

/// Download a language's treebank, train on it, and install the model for --lang
///
/// The model is kept in the cache folder, and its path is printed. A model that is installed already
/// stays, unless other options of training are given, or --force.
#[derive(clap::Args)]
#[command(mut_arg("lang", |flag| flag.hide(true).conflicts_with("language")))]
#[command(mut_arg("sample", |flag| flag.help("Take at most N sentences from each training file")))]
pub struct Args {
    /// A language's code or name, as in hu or Hungarian, or a treebank's code, as in de_hdt
    #[arg(value_name = "LANG", required_unless_present = "list")]
    language: Option<String>,
    /// Show the treebanks, or those of LANG, with their licences and what is installed
    #[arg(long, conflicts_with_all = ["max_words", "train_on_test", "force"])]
    list: bool,
    /// Where the treebanks are [default: https://github.com/UniversalDependencies]
    #[arg(long, value_name = "URL|FOLDER")]
    mirror: Option<PathBuf>,
    /// Train on a seeded sample of a treebank that has more words [default: 300000]
    #[arg(long, value_name = "N|all", value_parser = word_limit)]
    max_words: Option<usize>,
    /// Learn from the test file too; many small treebanks have no other
    #[arg(long)]
    train_on_test: bool,
    /// Train again even if the model is installed
    #[arg(long)]
    force: bool,
    #[command(flatten, next_help_heading = "Options of training")]
    settings: SettingArgs,
}

fn word_limit(text: &str) -> Result<usize, &'static str> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text.parse().map(NonZeroUsize::get).or(Err("give a number above 0, or `all`")),
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        match &self.language {
            Some(language) if self.list => list(&Treebank::named(language)?),
            Some(language) => self.install(language),
            None => list(&Vec::from_iter(Treebank::all())),
        }
    }

    fn install(&self, language: &str) -> Result<()> {
        let mut installer = Installer::new(language)?
            .trainer(self.settings.trainer(&[], None)?)
            .train_on_test(self.train_on_test)
            .force(self.force);
        if let Some(mirror) = &self.mirror {
            installer = installer.mirror(mirror);
        }
        if let Some(words) = self.max_words {
            installer = installer.max_words(words);
        }
        let progress = Progress::default();
        let Installation { treebank, path, is_new, .. } = installer.install(&progress)?;
        let (code, language) = (treebank.code, treebank.language_code());
        progress.note(match is_new {
            true => {
                format!("{code} is installed, under {}", treebank.model()?.licences().join(" and "))
            }
            false => format!("{code} is installed already; --force trains it again"),
        });
        let name = if Treebank::installed(language)? == Some(treebank) { language } else { code };
        progress.note(format!("use it with `dyparse parse --lang {name}`"));
        if language == "en" {
            progress.note("the built-in model is still the default, and is named by `-m english`");
        }
        streams::print(format_args!("{}\n", path.display()))
    }
}

fn list(treebanks: &[&Treebank]) -> Result<()> {
    let heading = ["Treebank", "Language", "Training words", "Status", "Licence"].map(String::from);
    let rows = Vec::from_iter([heading].into_iter().chain(treebanks.iter().map(|it| row(it))));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let ([a, b, c, d], mut table) = ([0, 1, 2, 3].map(width), String::new());
    for [code, language, words, status, licence] in &rows {
        writeln!(table, "{code:a$}  {language:b$}  {words:>c$}  {status:d$}  {licence}")?;
    }
    streams::print(table)
}

fn row(treebank: &Treebank) -> [String; 5] {
    let words = match treebank.training_words {
        _ if treebank.lacks_text => "no text".to_owned(),
        _ if treebank.lacks_training_file => "test only".to_owned(),
        words => words.map_or("unknown".to_owned(), |words| words.to_string()),
    };
    // A mirror may have had another release, under another licence than the table's.
    let (state, licences) = match treebank.is_installed().then(|| treebank.model()) {
        Some(Ok(model)) => (Some("installed"), model.licences()),
        Some(Err(_)) => (Some("damaged"), Vec::new()),
        None => (None, Vec::new()),
    };
    let status = Vec::from_iter(treebank.is_default.then_some("default").into_iter().chain(state));
    let licence = if licences.is_empty() { treebank.terms() } else { licences.join(" and ") };
    [treebank.code.to_owned(), treebank.language.to_owned(), words, status.join(", "), licence]
}
