//! The trainer: it checks and prepares the data of a training, and hands it to the steps.

use super::fit::Training;
use super::mask::mask_contacts;
use super::model::Parts;
use super::plan::Plan;
use super::{Config, Model, Step, data, mixing};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::lexicon::{Clusters, Lexicon};
use crate::progress::Observer;
use crate::random::Random;
use crate::stored::Record;

/// Trains a [`Model`].
///
/// ```
/// use dyparse::{Config, Silent, Trainer, read_conllu};
///
/// let treebank = read_conllu("data/sample-train.conllu", &Silent)?;
/// let model = Trainer::new(Config::default(), treebank).train(&Silent)?;
/// assert_eq!(model.parse("The bread is warm.")?[0].words().len(), 5);
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone)]
pub struct Trainer {
    pub(super) config: Config,
    pub(super) train: Vec<Sentence>,
    pub(super) dev: Option<Vec<Sentence>>,
    pub(super) others: Vec<Vec<Sentence>>,
    pub(super) from: Option<Model>,
    pub(super) threads: Option<usize>,
}

impl Trainer {
    /// A training on `treebank`.
    pub fn new(config: Config, treebank: Vec<Sentence>) -> Self {
        Self { config, train: treebank, dev: None, others: Vec::new(), from: None, threads: None }
    }

    /// Chooses epochs and thresholds on these sentences. Without them, a pilot model makes such choices
    /// on a held-out part of the treebank, and the final model learns from all of it.
    pub fn dev(self, sentences: Vec<Sentence>) -> Self {
        Self { dev: Some(sentences), ..self }
    }

    /// Lets the parser learn from a sample of another treebank too, as large as the setting `ratio`
    /// says. It can be repeated.
    pub fn enrich(mut self, treebank: Vec<Sentence>) -> Self {
        self.others.push(treebank);
        self
    }

    /// Goes on from the weights of `model`. Its steps that are not trained stay as they are.
    /// [`Config::continuing`] gives settings that suit it.
    pub fn start_from(self, model: Model) -> Self {
        Self { from: Some(model), ..self }
    }

    /// Uses this many threads instead of one for each core. The model does not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Checks the data and the settings, and then trains.
    pub fn train(self, observer: &dyn Observer) -> Result<Model> {
        let threads = super::options::thread_count(self.threads)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| super::options::too_many_threads(threads, cause))?;
        pool.install(|| self.run(observer))
    }

    fn run(self, observer: &dyn Observer) -> Result<Model> {
        let Self { config, mut train, mut dev, mut others, from, .. } = self;
        let (given, from) = (&config, from.as_ref().map(|model| &*model.0));
        let config = &config.resolved();
        for sentences in [Some(&mut train), dev.as_mut()].into_iter().flatten().chain(&mut others) {
            data::keep_trees(sentences, config.skip_invalid, observer)?;
        }
        if let Some(most) = config.sample {
            mixing::sample_files(&mut train, most, config.seed);
        }
        let plan = Plan::new(config, &train, dev.as_deref(), &others, from, observer)?;
        plan.warn_of_idle_settings(observer);
        let reads_lexicon = plan.trains(Step::Tagger) && !config.lexicons.is_empty();
        let lexicon =
            reads_lexicon.then(|| Lexicon::read_for(&config.lexicons, &train, &others, observer));
        let mut lexicon = lexicon.transpose()?;

        let mut drawn = mixing::draw(&train, others, config.ratio, config.seed, observer);
        let mut random = Random::new(config.seed);
        for sentences in [&mut train, &mut drawn] {
            mask_contacts(sentences, &mut random);
        }
        if data::lacks_forms(&train) {
            // With no form at all, templates leave forms out, and so ignore those of real text.
            train.iter_mut().flat_map(Sentence::words_mut).for_each(|word| word.set_form("_"));
        }
        let record = record(given, &train, &plan)?;
        let mut start =
            Parts { record, format: None, back_off: None, ..from.cloned().unwrap_or_default() };

        // Raw text is tokenized before it gives vectors, whether or not the model keeps a tokenizer.
        let tokenizer = config.vectors.needs_tokenizer().then(|| match &start.tokenizer {
            Some(kept) if !plan.trains(Step::Tokenizer) => Ok(kept.clone()),
            _ => {
                plan.tokenizer([&train, dev.as_deref().unwrap_or(&[])], &config.tokenizer, observer)
            }
        });
        let tokenizer = tokenizer.transpose()?;
        let vectors = config.vectors.vectors(&train, tokenizer.as_ref(), config.seed, observer)?;
        if let Some(vectors) = &vectors {
            if start.clusters.is_empty() {
                start.clusters = Clusters::from_vectors(vectors, observer)?;
            } else {
                observer
                    .warn("the model to start from keeps the clusters that its weights rest on");
            }
            if let Some(lexicon) = lexicon.as_mut().filter(|_| config.vectors.extend_lexicon) {
                lexicon.extend(vectors, &train, observer)?;
            }
        }
        let all = train.iter_mut().chain(dev.iter_mut().flatten()).chain(&mut drawn);
        all.for_each(|sentence| start.clusters.assign(sentence));

        let (lexicon, vectors) = (lexicon.as_ref(), vectors.map(Into::into));
        let training = Training { plan, start: &start, lexicon, vectors, drawn: &drawn, observer };
        let parts = match &dev {
            Some(dev) => training.with_dev(&train, dev, tokenizer.as_ref())?,
            None => training.without_dev(&train)?,
        };
        Ok(Model(parts.into()))
    }
}

/// What a model records of its training.
fn record(config: &Config, train: &[Sentence], plan: &Plan) -> Result<Record> {
    // A model can be the start for another language, but then none of its steps that know words stays.
    let keeps_words = |from: &&Parts| {
        from.tokenizer.is_some() && !plan.trains(Step::Tokenizer)
            || from.tagger.is_some() && !plan.trains(Step::Tagger)
    };
    let earlier = || plan.from.filter(keeps_words)?.record.language.as_deref();
    let language = config.language.as_deref().or_else(|| data::language(train)).or_else(earlier);
    Ok(Record {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        language: language.map(str::to_owned),
        seed: config.seed,
        sentences: train.len(),
        words: data::words(train).count(),
        settings: config.redacted().to_toml()?,
    })
}
