//! `dyparse tune`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use dyparse::Tuner;
use dyparse::io::Content;

use super::outputs::Output;
use super::progress::Progress;
use super::streams;
use super::train::TrainingArgs;

/// Search for the best settings, or measure what each group of templates is worth
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    training: TrainingArgs,
    /// The best model; its config goes to MODEL.toml, and finished trials to MODEL.trials/
    #[arg(short, long = "out", value_name = "MODEL", required_unless_present = "ablate")]
    out: Option<PathBuf>,
    /// The time to spend, as in 90s, 30m or 2h
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = humantime::parse_duration)]
    budget: Duration,
    /// Run at most this many trials
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// Run this trial alone
    #[arg(long, value_name = "N", conflicts_with = "trials")]
    trial: Option<usize>,
    /// Search these values of a setting, in place of the standard search; repeatable
    #[arg(long, value_name = "KEY=VALUE,...")]
    vary: Vec<String>,
    /// Without --dev, cross-validate in this many parts
    #[arg(long, value_name = "K", default_value_t = 5, conflicts_with = "dev")]
    folds: usize,
    /// Report LAS and speed without each group of the parser's templates
    #[arg(long, conflicts_with_all = ["out", "budget", "trials", "trial", "vary"])]
    ablate: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let progress = Progress::default();
        let tuner = Tuner::new(self.training.trainer()?).folds(self.folds);
        let Some(out) = &self.out else {
            return streams::print_report(tuner.ablate(&progress)?, self.json);
        };
        let beside = |ending: &str| {
            let mut name = out.clone().into_os_string();
            name.push(ending);
            PathBuf::from(name)
        };
        ensure!(!streams::is_standard(out), "tune writes several files, so -o must name one");
        let mut output = Output::create(out, Content::Model)?;
        // The config is written after the trials, but a bad name for it should fail before them.
        Output::create(&beside(".toml"), Content::Config)?;
        let trials = match self.trial {
            Some(number) => number..number.saturating_add(1),
            None => 0..self.trials.unwrap_or(usize::MAX),
        };
        let mut tuner = tuner.budget(self.budget).trials(trials).journal(beside(".trials"));
        for values in &self.vary {
            tuner = tuner.vary(values)?;
        }
        let tuning = tuner.tune(&progress)?;
        // The model is written first, so that a full disk fails before the config is replaced.
        output.write_model(&tuning.model)?;
        tuning.config.save(beside(".toml"))?;
        output.commit()?;
        if self.json { streams::print_json(&tuning.trials) } else { streams::print(tuning) }
    }
}
