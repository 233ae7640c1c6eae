//! The word classifiers, which predict tags and lemma rules.

use crate::error::Result;
use crate::learn::check_range;

const MAX_CLASSES: usize = 1 << 17;

/// A choice of one class for each word.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// For each class, the indices of its parts, such as a tag's UPOS, XPOS and features. Classes share
    /// the weights of their parts, so a rare class learns from the frequent ones.
    pub(crate) parts: Vec<Vec<u32>>,
}

impl Task {
    /// The width of the output layer: a score for each class and for each part.
    pub(in crate::neural) fn outputs(&self) -> usize {
        let parts = self.parts.iter().flatten().map(|&part| part as usize + 1).max();
        self.parts.len() + parts.unwrap_or(0)
    }

    pub(in crate::neural) fn check(&self) -> Result<()> {
        check_range("number of classes", self.parts.len(), 1..=MAX_CLASSES)?;
        check_range("number of classes and parts", self.outputs(), 1..=2 * MAX_CLASSES)?;
        let most = self.parts.iter().map(Vec::len).max().unwrap_or(0);
        check_range("number of parts of a class", most, 0..=256)
    }
}
