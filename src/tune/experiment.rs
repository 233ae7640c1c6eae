//! Trains several variants over several seeds and treebanks, to tell a real difference from chance.

use std::path::PathBuf;

use hashbrown::HashSet;

use super::distinct::DistinctTrials;
use super::fingerprint;
use super::journal::Journal;
use super::measure::{Measurement, TrialData, quiet};
use super::results::{ExperimentResults, ResultRow};
use super::space::Dimension;
use super::statistics::mean;
use crate::config::{Config, Step};
use crate::corpus::{Metric, Sentence};
use crate::error::{Error, Result};
use crate::progress::{Observer, Silent};
use crate::train::{Trainer, TrainingPlan};

const MAX_SEEDS: usize = 1000;
const MAX_VARIANTS: usize = 1000;

#[derive(Clone)]
struct Variant {
    name: String,
    /// Each as `key=value`.
    changes: Vec<String>,
}

/// A comparison of variants of a training. The first variant is the baseline.
///
/// ```
/// use dyparse::{Config, Experiment, Silent, Trainer, read_conllu};
///
/// let [train, test] = ["train", "test"].map(|it| read_conllu(format!("data/sample-{it}.conllu"), &Silent));
/// let trainer = Trainer::new(Config::from_toml("only = ['parser']\nepochs = 2")?, train?);
/// let experiment = Experiment::default().treebank("sample", trainer, Some(test?)).seeds(2);
/// let results = experiment.vary("features=minimal,words")?.run(&Silent)?;
/// assert!(results.to_string().contains("features=words"));
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone)]
pub struct Experiment {
    treebanks: Vec<(String, TrialData)>,
    named: Vec<Variant>,
    dimensions: Vec<Dimension>,
    seeds: usize,
    folds: usize,
    metric: Metric,
    journal: Option<PathBuf>,
}

impl Default for Experiment {
    /// An experiment on LAS with five seeds, which has no treebank and no variant yet.
    fn default() -> Self {
        let (treebanks, named, dimensions, journal) = Default::default();
        Self { treebanks, named, dimensions, seeds: 5, folds: 5, metric: Metric::Las, journal }
    }
}

impl Experiment {
    /// Adds a treebank, with the settings that the variants change. Models are scored on `test`, or else on the
    /// trainer's dev sentences, or else by cross-validation.
    pub fn treebank(mut self, name: &str, trainer: Trainer, test: Option<Vec<Sentence>>) -> Self {
        self.treebanks.push((name.to_owned(), TrialData { test, ..TrialData::new(trainer) }));
        self
    }

    /// Adds a variant with these changes, each of which is `key=value`. If there is only one variant, the
    /// unchanged settings are the baseline.
    pub fn variant(mut self, name: &str, changes: &[String]) -> Self {
        self.named.push(Variant { name: name.to_owned(), changes: changes.to_vec() });
        self
    }

    /// Tries each value of `key=one,other`, with each variant and each value of any other such key.
    pub fn vary(mut self, values: &str) -> Result<Self> {
        self.dimensions.push(Dimension::parse(values, &Config::default())?);
        Ok(self)
    }

    /// Trains each variant with this many seeds, which count up from that of the first treebank's settings.
    pub fn seeds(self, seeds: usize) -> Self {
        Self { seeds, ..self }
    }

    /// Cross-validates in this many parts, where a treebank has neither test nor dev sentences.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Compares in this metric.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Keeps finished trials in this folder, and does not run those that it holds.
    pub fn journal(self, folder: impl Into<PathBuf>) -> Self {
        Self { journal: Some(folder.into()), ..self }
    }

    /// Checks all variants on all treebanks, and then runs the trials.
    pub fn run(mut self, observer: &dyn Observer) -> Result<ExperimentResults> {
        let variants = self.variants()?;
        let first_seed = self.treebanks.first().map(|(_, data)| data.trainer.config.seed);
        let first_seed = first_seed.ok_or(Error::Invalid("there is no treebank".into()))?;
        if !(1..=MAX_SEEDS).contains(&self.seeds) {
            return Err(Error::option("seeds", format!("must be from 1 to {MAX_SEEDS}")));
        }
        self.treebanks.iter_mut().for_each(|(_, data)| data.folds = self.folds);
        self.treebanks.iter().try_for_each(|(_, data)| self.check(data, &variants, observer))?;
        let seeds = Vec::from_iter((0..self.seeds as u64).map(|it| first_seed.wrapping_add(it)));
        let trials = self.run_trials(&variants, &seeds, observer)?;
        for ((name, _), trials) in self.treebanks.iter().zip(&trials) {
            warn_of_dropped_templates(name, &variants, trials, observer);
        }
        Ok(ExperimentResults {
            metric: self.metric.to_string(),
            rows: self.rows(&variants, &trials),
            seeds,
        })
    }

    /// Each named variant with each combination of the varied values.
    fn variants(&self) -> Result<Vec<Variant>> {
        let unchanged = |name: &str| Variant { name: name.to_owned(), changes: Vec::new() };
        let mut variants =
            if self.named.is_empty() { vec![unchanged("")] } else { self.named.clone() };
        for dimension in &self.dimensions {
            let with_each = |Variant { name, changes }: Variant| {
                dimension.assignments().map(move |change| Variant {
                    name: format!("{name} {change}").trim_start().to_owned(),
                    changes: [&changes[..], &[change]].concat(),
                })
            };
            variants = variants.into_iter().flat_map(with_each).take(MAX_VARIANTS + 1).collect();
        }
        let sets_seed =
            |change: &String| change.split('=').next().is_some_and(|key| key.trim() == "seed");
        let names = HashSet::<_>::from_iter(variants.iter().map(|it| &it.name)).len();
        let refusal = |message: &str| Err(Error::Invalid(message.to_owned()));
        match &variants[..] {
            _ if variants.len() > MAX_VARIANTS => {
                refusal(&format!("there are more than {MAX_VARIANTS} variants"))
            }
            _ if variants.iter().flat_map(|it| &it.changes).any(sets_seed) => {
                refusal("each variant is trained with the same seeds, so none can set `seed`")
            }
            _ if names < variants.len() => refusal("two variants have the same name"),
            [only] if only.changes.is_empty() => refusal("there are no variants to compare"),
            [only] => Ok(vec![unchanged("baseline"), only.clone()]),
            _ => Ok(variants),
        }
    }

    /// Fails if a variant cannot be trained on `data`, or does not train the step that the metric is about.
    fn check(&self, data: &TrialData, variants: &[Variant], observer: &dyn Observer) -> Result<()> {
        data.check()?;
        let (Trainer { treebanks, from, .. }, metric) = (&data.trainer, self.metric);
        let step = match metric {
            Metric::Tokens | Metric::Sentences | Metric::Words => Step::Tokenizer,
            Metric::Upos | Metric::Xpos | Metric::Ufeats | Metric::AllTags | Metric::Lemmas => {
                Step::Tagger
            }
            _ => Step::Parser,
        };
        data.check_gold(step, observer)?;
        if matches!(self.metric, Metric::Elas | Metric::Eulas) {
            data.check_graphs()?;
        }
        let (mut distinct, mut first_steps) = (DistinctTrials::new(&data.trainer), None);
        for Variant { name, changes } in variants {
            let config = data.config(changes)?;
            let (resolved, parts) = (config.resolved(), from.as_ref().map(|model| &*model.0));
            let plan = TrainingPlan::new(&resolved, treebanks, parts, &Silent)?;
            let has = |step| {
                plan.trains(step) || from.as_ref().is_some_and(|it| it.steps().contains(&step))
            };
            let steps = [has(Step::Tokenizer), has(Step::Tagger)];
            if !has(step) {
                return Err(Error::option(
                    "metric",
                    format!("{metric} needs a {step}, and `{name}` trains none"),
                ));
            } else if *first_steps.get_or_insert(steps) != steps {
                observer.warn(format!(
                    "`{name}` has other steps than the baseline, so it is given other gold words or tags"
                ));
            }
            if !distinct.is_new(&config, changes) {
                observer.warn(format!("`{name}` trains the same model as an earlier variant"));
            }
        }
        distinct.warn_of_unused_settings(observer);
        Ok(())
    }

    /// For each treebank and variant, the measurement of each seed.
    fn run_trials(
        &self,
        variants: &[Variant],
        seeds: &[u64],
        observer: &dyn Observer,
    ) -> Result<Vec<Trials>> {
        let journal = self.journal.as_deref().map(Journal::open).transpose()?;
        let (mut done, total) = (0, self.treebanks.len() * variants.len() * seeds.len());
        let mut all = Vec::new();
        for (treebank, data) in &self.treebanks {
            let (of_data, mut trials) =
                (fingerprint::of_data(data)?, vec![Vec::new(); variants.len()]);
            // The variants take turns, so that a change in the machine's speed touches them alike.
            for (&seed, index) in
                seeds.iter().flat_map(|it| (0..variants.len()).map(move |at| (it, at)))
            {
                observer.advance("trials", done, total)?;
                let mut config = data.config(&variants[index].changes)?;
                config.seed = seed;
                let name = fingerprint::of_trial(of_data, &config)?;
                let known = journal.as_ref().map_or(Ok(None), |journal| journal.read(&name))?;
                let when = if known.is_some() { " (run before)" } else { "" };
                let found = known.map(Ok).unwrap_or_else(|| {
                    let (found, _) = data.measure(&config, &quiet(observer, seed == seeds[0]))?;
                    journal
                        .iter()
                        .try_for_each(|journal| journal.write(&name, &found))
                        .map(|()| found)
                })?;
                let (variant, metric, score) =
                    (&variants[index].name, self.metric, found.score(self.metric));
                done += 1;
                observer.note(format!(
                    "{done}/{total} {treebank}, {variant}, seed {seed}{when}: {metric} {score:.2}"
                ));
                trials[index].push(found);
            }
            all.push(trials);
        }
        observer.advance("trials", total, total).map(|()| all)
    }

    /// A row for each treebank and variant. Several treebanks also get rows for their mean.
    fn rows(&self, variants: &[Variant], trials: &[Trials]) -> Vec<ResultRow> {
        let each =
            self.treebanks.iter().zip(trials.chunks(1)).map(|((name, _), one)| (&**name, one));
        let mut rows = Vec::new();
        for (name, treebanks) in each.chain((trials.len() > 1).then_some(("mean", trials))) {
            let by_seed = |variant: usize, value: &dyn Fn(&Measurement) -> f64| {
                let of_seed =
                    |seed| Vec::from_iter(treebanks.iter().map(|it| value(&it[variant][seed])));
                Vec::from_iter((0..self.seeds).map(|seed| mean(&of_seed(seed))))
            };
            let scores = |variant| by_seed(variant, &|it| it.score(self.metric));
            rows.extend(variants.iter().enumerate().map(|(index, variant)| {
                let speed = mean(&by_seed(index, &|it| it.words_per_second));
                let baseline = (index > 0).then(|| scores(0));
                ResultRow::new([name, &variant.name], &scores(index), baseline.as_deref(), speed)
            }));
        }
        rows
    }
}

/// For each variant, the measurement of each seed.
type Trials = Vec<Vec<Measurement>>;

/// Warns of the templates that a variant adds to the baseline, and that training has dropped.
fn warn_of_dropped_templates(
    treebank: &str,
    variants: &[Variant],
    trials: &Trials,
    observer: &dyn Observer,
) {
    let of_baseline = &trials[0][0].templates;
    for (Variant { name, .. }, runs) in
        variants.iter().zip(trials).filter(|_| !of_baseline.is_empty())
    {
        let added =
            runs[0].templates.iter().filter(|it| of_baseline.iter().all(|other| other.0 != it.0));
        let dropped = Vec::from_iter(added.filter_map(|(template, _)| {
            let count =
                runs.iter().filter(|run| run.templates.contains(&(template.clone(), true))).count();
            (count > 0).then(|| format!("{template} ({count} of {} seeds)", runs.len()))
        }));
        if !dropped.is_empty() {
            observer.warn(format!(
                "on {treebank}, training dropped templates that `{name}` adds (`all_templates` keeps them): {}",
                dropped.join("; ")
            ));
        }
    }
}
