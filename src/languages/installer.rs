//! Fetches a treebank, trains a model on it, and installs that.

use std::path::{Path, PathBuf};

use super::Treebank;
use super::contents::{Contents, FileKind};
use super::mirror::{Location, Mirror};
use super::sample::Sample;
use crate::config::{Config, Program, Step};
use crate::corpus::{ReadOptions, Sentence, check_input, count_words};
use crate::download::{check_writable, replace_file};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::progress::Observer;
use crate::stored::Credit;
use crate::train::{Trainer, lacks_forms};

/// Every epoch is scored on dev, and more words than these hardly change the choices.
const MAX_DEV_WORDS: usize = 50_000;
/// Some treebanks give only a few sentences for training, as a sample of their annotation.
const FEW_WORDS: usize = 2000;

/// Trains a model on a treebank of Universal Dependencies, and keeps it in the user's cache folder, where
/// [`Model::installed`] finds it.
///
/// ```no_run
/// use dyparse::{Installer, Model, Silent};
///
/// Installer::new("hu")?.install(&Silent)?;
/// let sentences = Model::installed("Hungarian", &[])?.parse("A macska alszik.")?;
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone)]
pub struct Installer {
    /// The treebanks to choose from, the best first.
    treebanks: Vec<&'static Treebank>,
    mirror: Mirror,
    trainer: Trainer,
    max_words: Option<usize>,
    train_on_test: bool,
    force: bool,
}

/// An installed model.
#[derive(Debug)]
#[non_exhaustive]
pub struct Installation {
    /// The treebank that it has learned from.
    pub treebank: &'static Treebank,
    /// Its file.
    pub path: PathBuf,
    /// Whether it was trained just now, and not installed already.
    pub is_new: bool,
}

impl Installer {
    /// The most words that are learned from, unless [`max_words`](Self::max_words) says otherwise.
    pub const DEFAULT_MAX_WORDS: usize = 300_000;

    /// An installer for a language or a treebank, by any name that [`Treebank::named`] takes.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self {
            treebanks: Treebank::named(name)?,
            mirror: Mirror::default(),
            trainer: Trainer::new(Config::default(), Vec::new()),
            max_words: None,
            train_on_test: false,
            force: false,
        })
    }

    /// Takes the treebank from this URL or folder, instead of UD's organisation on GitHub.
    pub fn mirror(self, mirror: impl AsRef<Path>) -> Self {
        Self { mirror: Mirror::new(mirror.as_ref()), ..self }
    }

    /// Trains with `trainer`, whose training and dev sentences are replaced by the treebank's.
    pub fn trainer(self, trainer: Trainer) -> Self {
        Self { trainer, ..self }
    }

    /// Learns from a seeded sample of this many words if the treebank has more. `usize::MAX` takes all.
    pub fn max_words(self, words: usize) -> Self {
        Self { max_words: Some(words), ..self }
    }

    /// Whether to learn from the test file too. Many small treebanks have no other.
    pub fn train_on_test(self, train_on_test: bool) -> Self {
        Self { train_on_test, ..self }
    }

    /// Whether to train even if the installed model would be kept.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Fetches the treebank, trains, and puts the model in place.
    ///
    /// An installed model is kept, and nothing is fetched, if no settings are given or it was trained with
    /// the given ones. Otherwise it is replaced in one step, and only on success, so several runs may go on at once.
    pub fn install(self, observer: &dyn Observer) -> Result<Installation> {
        let found = self.mirror.find(&self.treebanks);
        let treebank = found.as_ref().map_or(self.treebanks[0], |(treebank, _)| treebank);
        let (path, mut trainer) = (treebank.model_path()?, self.trainer.clone());
        trainer.config.language.get_or_insert_with(|| treebank.language_code().to_owned());
        if let Some(model) = self.model_to_keep(treebank, &trainer.config, observer)? {
            model.0.record.credits.iter().for_each(|credit| observer.note(credit.to_string()));
            return Ok(Installation { treebank, path, is_new: false });
        }
        let (_, location) = found?;
        if treebank != self.treebanks[0] {
            let (default, code) = (self.treebanks[0].code, treebank.code);
            observer.note(format!("the mirror lacks {default}, so {code} is taken"));
        }
        if let Location::LanguageFolder(folder) = &location {
            let (folder, code) = (folder.display(), treebank.code);
            observer.note(format!("{folder} names no treebank, so it is installed as {code}"));
        }
        // These mistakes need no download to show.
        trainer.config.resolved().check()?;
        trainer.config.clone().data_files().try_for_each(|path| check_input(path))?;
        check_writable(&path)?;

        let (train, dev, credit) = self.read(treebank, &location, observer)?;
        (trainer.treebanks.train, trainer.treebanks.dev) = (train, dev);
        let bytes = trainer.train(observer)?.with_credit(credit).to_bytes()?;
        replace_file(&path, |file| file.write_all(&bytes))?;
        Ok(Installation { treebank, path, is_new: true })
    }

    fn word_limit(&self) -> usize {
        self.max_words.unwrap_or(Self::DEFAULT_MAX_WORDS)
    }

    /// The installed model, unless a new one is called for.
    fn model_to_keep(
        &self,
        treebank: &Treebank,
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<Option<Model>> {
        if self.force || !treebank.is_installed() {
            return Ok(None);
        }
        let model = match Model::load(treebank.model_path()?) {
            Ok(model) => model,
            Err(error) => {
                observer.warn(format!("{error}; it will be replaced"));
                return Ok(None);
            }
        };
        let record = &model.0.record;
        let has_no_options = !config.has_given() && self.max_words.is_none() && !self.train_on_test;
        // Who gives no options expects a model that reads text and parses it.
        let is_whole = [Step::Tokenizer, Step::Tagger, Step::Parser]
            .iter()
            .all(|step| model.steps().contains(step));
        let has_same_data = record.credits.last().is_some_and(|credit| {
            credit.max_words == Some(self.word_limit()).filter(|&limit| limit < credit.words)
                && credit.includes_test == self.train_on_test
        });
        let has_same_options = has_same_data && record.settings == config.redacted().to_toml()?;
        if !self.reads_own_files() && ((has_no_options && is_whole) || has_same_options) {
            return Ok(Some(model));
        }
        observer.note(format!(
            "{} is trained again, as the installed model has other options",
            treebank.code
        ));
        Ok(None)
    }

    /// Whether the training reads further files, which may have changed since the last one.
    fn reads_own_files(&self) -> bool {
        let Trainer { config, treebanks, from, .. } = &self.trainer;
        let mut config = config.clone();
        let is_file = |program: &Option<Program>| matches!(program, Some(Program::Named(name)) if Path::new(name).is_file());
        from.is_some()
            || !treebanks.others.is_empty()
            || config.programs().iter().any(|(_, program)| is_file(program))
            || config.encoder.is_some()
            || config.data_files().next().is_some()
    }

    /// The training sentences, the dev sentences, and the credit for them.
    fn read(
        &self,
        treebank: &Treebank,
        location: &Location,
        observer: &dyn Observer,
    ) -> Result<(Vec<Sentence>, Option<Vec<Sentence>>, Credit)> {
        let (config, limit) = (&self.trainer.config, self.word_limit());
        let options = ReadOptions { skip_errors: config.skip_invalid, ..ReadOptions::default() };
        // The dev file may turn out to be all that there is to train on.
        let [train, dev] = [limit, limit.max(MAX_DEV_WORDS)].map(|it| Sample::new(it, config.seed));
        let mut contents = Contents::new(train, dev, self.train_on_test, options);
        location.read(&mut contents, observer)?;

        let title = location.title(treebank);
        let has_test = contents.has(FileKind::Test);
        let Contents { train, dev, metadata, .. } = contents;
        let (train, dev) = match (train.offered_words, dev.offered_words) {
            (0, 0) => return Err(self.nothing_to_learn(treebank, &title, has_test)),
            (0, _) => {
                observer.warn(format!("{title} has no training file, so its dev file is learned"));
                (dev, None)
            }
            (_, 0) => (train, None),
            _ => (train, Some(dev)),
        };
        let credit = Credit {
            treebank: title.clone(),
            licence: metadata.licence.unwrap_or_else(|| treebank.licence.to_owned()),
            contributors: metadata.contributors,
            words: train.offered_words,
            max_words: Some(limit).filter(|&limit| limit < train.offered_words),
            includes_test: self.train_on_test && has_test,
        };
        let train = train.finish(limit);
        if lacks_forms(&train) && config.only.as_deref() != Some(&[Step::Parser]) {
            return Err(Error::Invalid(format!(
                "{title} comes without its text, which is licensed apart, so no model of it can read text{}",
                alternatives(treebank)
            )));
        }
        observer.note(credit.to_string());
        if credit.max_words.is_some() {
            let (taken, words) = (count_words(&train), credit.words);
            observer.note(format!(
                "training on a sample of {taken} of the {words} words, drawn from all training \
                 files; `--max-words all` takes them all"
            ));
        } else if credit.words < FEW_WORDS {
            let words = credit.words;
            observer
                .warn(format!("there are only {words} words to learn from; expect many errors"));
        }
        Ok((train, dev.map(|dev| dev_sentences(dev, observer)), credit))
    }

    fn nothing_to_learn(&self, treebank: &Treebank, title: &str, has_test: bool) -> Error {
        let others = alternatives(treebank);
        if has_test && !self.train_on_test {
            let problem = format!("is needed for {title}, which has no training file{others}");
            return Error::option("train_on_test", problem);
        }
        Error::Invalid(format!("{title} has no training file with a sentence in it{others}"))
    }
}

fn dev_sentences(dev: Sample, observer: &dyn Observer) -> Vec<Sentence> {
    let (words, sentences) = (dev.offered_words, dev.finish(MAX_DEV_WORDS));
    if words > MAX_DEV_WORDS {
        let taken = count_words(&sentences);
        observer.note(format!("scoring on a sample of {taken} of the {words} words of dev"));
    }
    sentences
}

/// The end of an error, which names the language's other treebanks that can be trained on.
fn alternatives(treebank: &Treebank) -> String {
    let is_usable = |it: &&Treebank| *it != treebank && !it.lacks_training_file && !it.lacks_text;
    let codes = Vec::from_iter(treebank.of_same_language().filter(is_usable).map(|it| it.code));
    match codes.is_empty() {
        true => String::new(),
        false => format!("; {} also has {}", treebank.language, codes.join(", ")),
    }
}
