//! Whether one system beats another: the paired bootstrap over gold sentences (Koehn 2004).

use std::fmt;

use serde::{Serialize, Serializer};
use strum::VariantNames;

use super::metrics::{Scores, total};
use super::score::rounded;
use super::{Evaluation, Metric};
use crate::error::{Error, Result};
use crate::random::Random;

const MAX_SAMPLES: usize = 1_000_000;

/// How two systems differ in the F1 of one metric, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The first system's F1.
    #[serde(serialize_with = "two_decimals")]
    pub a: f64,
    /// The second system's F1.
    #[serde(serialize_with = "two_decimals")]
    pub b: f64,
    /// `b - a`.
    #[serde(serialize_with = "two_decimals")]
    pub difference: f64,
    /// The lower end of the difference's 95% confidence interval.
    #[serde(serialize_with = "two_decimals")]
    pub low: f64,
    /// The upper end of that interval.
    #[serde(serialize_with = "two_decimals")]
    pub high: f64,
    /// The two-sided p-value, from 0 to 1.
    pub p: f64,
}

fn two_decimals<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(rounded(*value))
}

/// How two systems differ in each metric. It prints as a table, and serialises as a map from the
/// metrics' names.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison(Vec<Difference>);

impl Comparison {
    /// The difference in one metric.
    pub fn difference(&self, metric: Metric) -> Difference {
        self.0.get(metric as usize).copied().unwrap_or_else(|| summarise(0.0, 0.0, vec![0.0]))
    }
}

impl Evaluation {
    /// Compares this system, A, with system B on `samples` resamplings of the gold sentences. Both
    /// must have been scored against the same gold standard.
    pub fn compare(&self, b: &Self, samples: usize, seed: u64) -> Result<Comparison> {
        let words = |scores: &Scores| scores[Metric::Words as usize].gold;
        if !self.by_sentence.iter().map(words).eq(b.by_sentence.iter().map(words)) {
            let message = "the systems were scored against different sentences";
            return Err(Error::Invalid(message.into()));
        }
        if !(1..=MAX_SAMPLES).contains(&samples) {
            let message = format!("the number of samples must be from 1 to {MAX_SAMPLES}");
            return Err(Error::Invalid(message));
        }
        let mut random = Random::new(seed);
        let mut differences = vec![Vec::new(); Metric::VARIANTS.len()];
        let mut drawn = vec![0; self.by_sentence.len()];
        for _ in 0..samples {
            drawn.fill_with(|| random.below(self.by_sentence.len()));
            let [a, b] =
                [self, b].map(|system| total(drawn.iter().map(|&at| &system.by_sentence[at])));
            for (metric, differences) in differences.iter_mut().enumerate() {
                differences.push(b[metric].f1() - a[metric].f1());
            }
        }
        let summary = |(metric, sampled): (usize, Vec<f64>)| {
            summarise(self.total[metric].f1(), b.total[metric].f1(), sampled)
        };
        Ok(Comparison(
            differences
                .into_iter()
                .enumerate()
                .take(self.reported().count())
                .map(summary)
                .collect(),
        ))
    }
}

fn summarise(a: f64, b: f64, mut sampled: Vec<f64>) -> Difference {
    sampled.sort_by(f64::total_cmp);
    // Each tail of the 95% interval holds 1/40 of the samples.
    let (count, tail) = (sampled.len(), sampled.len() / 40);
    let not_above = sampled.partition_point(|&difference| difference <= 0.0);
    let not_below = count - sampled.partition_point(|&difference| difference < 0.0);
    // Adding one keeps a finite number of samples from claiming a p of 0.
    let p = (2.0 * (not_above.min(not_below) + 1) as f64 / (count + 1) as f64).min(1.0);
    Difference { a, b, difference: b - a, low: sampled[tail], high: sampled[count - 1 - tail], p }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Metric     |      A |      B |   B - A |     95% interval |      p")?;
        writeln!(f, "-----------+--------+--------+---------+------------------+-------")?;
        for (name, row) in Metric::VARIANTS.iter().zip(&self.0) {
            let Difference { a, b, difference, low, high, p } = row;
            let interval = format!("{low:+.2} to {high:+.2}");
            writeln!(f, "{name:11}|{a:7.2} |{b:7.2} |{difference:+8.2} |{interval:>17} |{p:7.4}")?;
        }
        Ok(())
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Metric::VARIANTS.iter().zip(&self.0))
    }
}
