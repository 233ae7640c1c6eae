//! Ablation: measures how much accuracy and speed each group of the parser's templates accounts for.

use std::fmt;

use serde::Serialize;

use super::measure::quiet;
use super::tuner::Tuner;
use crate::corpus::Metric;
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::template;
use crate::train::TrainingPlan;

/// The parser with all its templates, and without each group in turn. It displays as a table.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Ablation {
    rows: Vec<AblationRow>,
    /// The groups that make no difference with this grammar and data.
    #[serde(skip)]
    skipped: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct AblationRow {
    without: Option<String>,
    las: f64,
    words_per_second: f64,
}

impl Tuner {
    /// Trains once with all templates, and once without each group that the parser reads. It has no
    /// time budget.
    pub fn ablate(&self, observer: &dyn Observer) -> Result<Ablation> {
        self.check()?;
        let config = &self.data.trainer.config;
        let from = self.data.trainer.from.as_ref().map(|model| &*model.0);
        let mut groups = template::groups(
            &mut TrainingPlan::parser_spec(&config.resolved(), from)?.templates().clone(),
        )?;
        let mut rows = Vec::new();
        let mut train_without = |without: Option<String>| {
            let mut config = config.clone();
            config.without.extend(without.clone());
            let (found, _) = self.data.measure(&config, &quiet(observer, rows.is_empty()))?;
            let (las, words_per_second) = (found.score(Metric::Las), found.words_per_second);
            observer
                .note(format!("without {}: LAS {las:.2}", without.as_deref().unwrap_or("nothing")));
            rows.push(AblationRow { without, las, words_per_second });
            Ok::<_, Error>(found.groups_in_use)
        };
        let in_use = train_without(None)?;
        // A file of one group has nothing left without it.
        if groups.len() == 1 {
            groups.clear();
        }
        let (read, skipped): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| in_use.contains(group));
        for group in &skipped {
            observer.note(format!("{group} is skipped: nothing reads it"));
        }
        read.into_iter().try_for_each(|group| train_without(Some(group)).map(drop))?;
        Ok(Ablation { rows, skipped })
    }
}

impl fmt::Display for Ablation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Without                 LAS  Change   Words/s  Change")?;
        for AblationRow { without, las, words_per_second: speed } in &self.rows {
            let gain = las - self.rows[0].las;
            let faster = 100.0 * (speed / self.rows[0].words_per_second - 1.0);
            let name = without.as_deref().unwrap_or("(nothing)");
            writeln!(f, "{name:20} {las:6.2} {gain:+7.2} {speed:9.0} {faster:+6.0}%")?;
        }
        if !self.skipped.is_empty() {
            writeln!(f, "Skipped, as nothing reads them: {}", self.skipped.join(", "))?;
        }
        Ok(())
    }
}
