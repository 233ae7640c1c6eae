//! Counts, and the percentages made from them.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::figures::percent;

/// The counts behind one metric. All its ratios are in percent, and 0 when nothing was counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Score {
    /// Items that the system has right.
    pub correct: usize,
    /// Items in the gold standard.
    pub gold: usize,
    /// Items in the system's output.
    pub system: usize,
    /// Gold words with a system word aligned to them; 0 for the metrics of segmentation.
    pub aligned: usize,
}

/// `value` as it is printed with two decimals.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2}").parse().unwrap_or(value)
}

impl Score {
    /// The share of the system's items that are right.
    pub fn precision(&self) -> f64 {
        percent(self.correct, self.system)
    }

    /// The share of the gold items that were found.
    pub fn recall(&self) -> f64 {
        percent(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        percent(2 * self.correct, self.gold + self.system)
    }

    /// The share of the aligned words that are right, if the metric has any.
    pub fn aligned_accuracy(&self) -> Option<f64> {
        (self.aligned > 0).then(|| percent(self.correct, self.aligned))
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.correct += other.correct;
        self.gold += other.gold;
        self.system += other.system;
        self.aligned += other.aligned;
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("precision", &rounded(self.precision()))?;
        map.serialize_entry("recall", &rounded(self.recall()))?;
        map.serialize_entry("f1", &rounded(self.f1()))?;
        if let Some(accuracy) = self.aligned_accuracy() {
            map.serialize_entry("aligned_accuracy", &rounded(accuracy))?;
        }
        map.serialize_entry("correct", &self.correct)?;
        map.serialize_entry("gold", &self.gold)?;
        map.serialize_entry("system", &self.system)?;
        map.end()
    }
}
