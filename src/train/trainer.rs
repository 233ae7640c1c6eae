//! The trainer: it checks and prepares the data of a training, and hands it to the steps.

use std::sync::Arc;

use super::spelling::Spelling;
use super::steps::Training;
use super::text::plain_text;
use super::vectors::vectors;
use super::{TrainingPlan, Treebanks, data};
use crate::annotate::thread_count;
use crate::config::{Config, Step};
use crate::constraints::Enforced;
use crate::corpus::{Sentence, count_words};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::lexicon::{Clusters, Lexicon};
use crate::model::{Model, Parts};
use crate::progress::Observer;
use crate::stored::TrainingRecord;
use crate::tokenizer::Tokenizer;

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
    pub(crate) config: Config,
    pub(crate) treebanks: Treebanks,
    pub(crate) from: Option<Model>,
    pub(crate) threads: Option<usize>,
}

impl Trainer {
    /// A training on `treebank`.
    pub fn new(config: Config, treebank: Vec<Sentence>) -> Self {
        let treebanks = Treebanks { train: treebank, ..Treebanks::default() };
        Self { config, treebanks, from: None, threads: None }
    }

    /// Chooses epochs and thresholds on these sentences. Without them, a pilot model makes such choices
    /// on a held-out part of the treebank, and the final model learns from all of it.
    pub fn dev(mut self, sentences: Vec<Sentence>) -> Self {
        self.treebanks.dev = Some(sentences);
        self
    }

    /// Lets the parser learn from a sample of another treebank too, as large as the setting `ratio`
    /// says. It can be repeated.
    pub fn enrich(mut self, treebank: Vec<Sentence>) -> Self {
        self.treebanks.others.push(treebank);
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
        let threads = thread_count(self.threads)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| {
            Error::Invalid(format!("{threads} threads cannot be started: {cause}"))
        })?;
        pool.install(|| self.run(observer))
    }

    /// Finds the mistakes that would stop this training, or keep it from learning from `teacher`.
    #[cfg(feature = "cli")]
    pub(crate) fn check_student(&self, teacher: &Model) -> Result<()> {
        let (config, mut treebanks) = (&self.config.resolved(), self.treebanks.clone());
        let (from, observer) = (self.from.as_ref().map(|it| &*it.0), &crate::progress::Silent);
        treebanks.select(config, observer)?;
        let plan = TrainingPlan::new(config, &treebanks, from, observer)?;
        if !plan.trains(Step::Tagger) && !plan.trains(Step::Parser) {
            let message = "only a tagger or a parser learns from a teacher, and none is trained";
            return Err(Error::Invalid(message.into()));
        }
        plan.check_encoder()?;
        super::scheme::check_teacher(&treebanks.train, &teacher.0)
    }

    fn run(self, observer: &dyn Observer) -> Result<Model> {
        let Self { config: mut given, mut treebanks, from, .. } = self;
        let (mut config, from) = (given.resolved(), from.as_ref().map(|model| &*model.0));
        treebanks.select(&config, observer)?;
        if from.is_none() {
            let all = [&treebanks.train].into_iter().chain(&treebanks.others);
            config.suit_to_size(all.map(|sentences| count_words(sentences)).sum());
        }
        let config = &config;
        let plan = TrainingPlan::new(config, &treebanks, from, observer)?;
        plan.check_encoder()?;
        plan.warn_of_unused_settings(observer);
        let learn =
            |constraints| Enforced::learn(constraints, &treebanks.train, observer).map(Arc::new);
        let constraints = plan.constraints.clone().map(learn).transpose()?;
        let read_lexicon =
            || Lexicon::read_for(&config.lexicons, &treebanks.train, &treebanks.others, observer);
        let mut lexicon = (plan.trains(Step::Tagger) && !config.lexicons.is_empty())
            .then(read_lexicon)
            .transpose()?;
        let mut labelled = treebanks.read_model_labelled(config, observer)?;
        let drawn = &treebanks.prepare(config, observer);

        let (train, dev) = (&treebanks.train, treebanks.dev.as_deref().unwrap_or_default());
        let mut start = Parts { format: None, back_off: None, ..from.cloned().unwrap_or_default() };
        if plan.trains(Step::Parser) {
            start.constraints = constraints;
        }
        let (clusters, seed) = (Clusters::none(), config.seed);
        let text = &plain_text(config, observer)?;
        let written = TrainContext {
            train,
            dev,
            text,
            words: None,
            clusters,
            lexicon: None,
            vectors: None,
            tradeoff: config.tradeoff(),
            model_labelled_passes: config.model_labelled_passes,
            seed,
            observer,
        };
        let tokenizer = tokenizer_for_vectors(&plan, &written)?;
        let spelling = Spelling::new(&plan, train);
        let listed = spelling.read_lexicon(lexicon.as_mut(), train);
        let words = spelling.words(&plan, &written)?;
        let [train, dev, drawn] = &[train, dev, drawn].map(|sentences| spelling.read(sentences));
        if let Some(letters) = &spelling.0 {
            labelled.iter_mut().for_each(|sentence| letters.read_sentence(sentence));
        }
        let mut encoder = plan.open_encoder(train, observer)?;
        // The settings that the model records name the encoder exactly, and without the user's folders.
        given.encoder = given.encoder.and(encoder.as_ref().map(|input| input.source.as_setting()));
        start.record = record(&given, written.train, &labelled, &plan)?;
        let sentences = [train, dev, drawn].into_iter().flat_map(|it| it.iter()).chain(&labelled);
        let input = encoder.as_mut().filter(|_| plan.has_network());
        // The networks look sentences up in this until the training is over.
        let _encoded = input.map(|it| it.encode_treebank(sentences, observer)).transpose()?;
        let vectors =
            vectors(&config.vectors, tokenizer.as_deref(), spelling.0.as_ref(), &written)?
                .map(Arc::new);
        if let Some(vectors) = &vectors {
            if start.clusters.is_empty() {
                start.clusters = Clusters::from_vectors(vectors, observer)?.into();
            } else {
                observer
                    .warn("the model to start from keeps the clusters that its weights rest on");
            }
            if let Some(lexicon) = lexicon.as_mut().filter(|_| config.vectors.extend_lexicon) {
                lexicon.extend(vectors, train, observer)?;
            }
        }

        let (lexicon, words, vectors) = (lexicon.as_ref(), words.as_ref(), vectors.as_ref());
        let context = TrainContext { train, dev, words, lexicon, vectors, ..written };
        start.orthography = spelling.orthography(&plan, &context, written.train, &listed);
        let (context, written) =
            (TrainContext { clusters: &start.clusters, ..context }, [written.train, written.dev]);
        let training = Training {
            plan,
            context,
            written,
            start: &start,
            drawn,
            labelled: &labelled,
            encoder: encoder.as_ref(),
            tokenizer,
            jackknifed: None,
        };
        let as_written = TrainContext { train: written[0], dev: written[1], ..context };
        let (parts, graph) = rayon::join(
            || if dev.is_empty() { training.without_dev() } else { training.with_dev() },
            || training.plan.graph.as_ref().map(|spec| spec.train(&as_written, &config.neural)),
        );
        let mut parts = parts?;
        parts.graph = graph.transpose()?.map(Arc::new).or(parts.graph);
        Ok(Model(parts.into()))
    }
}

/// The tokenizer for the raw text that word vectors are learned from, if there is such text. It is
/// needed whether or not the model keeps a tokenizer.
fn tokenizer_for_vectors(
    plan: &TrainingPlan,
    context: &TrainContext,
) -> Result<Option<Arc<Tokenizer>>> {
    match plan.from.and_then(|parts| parts.tokenizer.clone()) {
        _ if !plan.config.vectors.needs_tokenizer() => Ok(None),
        Some(kept) if !plan.trains(Step::Tokenizer) => Ok(Some(kept)),
        _ => Ok(Some(plan.tokenizer.train(context)?.into())),
    }
}

/// The `TrainingRecord` that a model keeps: its language, seed, data size and settings.
fn record(
    config: &Config,
    train: &[Sentence],
    labelled: &[Sentence],
    plan: &TrainingPlan,
) -> Result<TrainingRecord> {
    // The earlier model's language is inherited only if its tokenizer or tagger is kept untrained.
    let keeps_words = |from: &&Parts| {
        from.tokenizer.is_some() && !plan.trains(Step::Tokenizer)
            || from.tagger.is_some() && !plan.trains(Step::Tagger)
    };
    let earlier = || plan.from.filter(keeps_words)?.record.language.as_deref();
    let language = config.language.as_deref().or_else(|| data::language(train)).or_else(earlier);
    Ok(TrainingRecord {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        language: language.map(str::to_owned),
        seed: config.seed,
        sentences: train.len(),
        words: count_words(train),
        model_labelled_words: count_words(labelled),
        settings: config.redacted().to_toml()?,
        // The terms of an earlier model's treebank hold for the weights that go on from it.
        credits: plan.from.map(|from| from.record.credits.clone()).unwrap_or_default(),
    })
}
