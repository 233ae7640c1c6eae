//! How much of the search space is kept.

use super::constraint::PENALTY;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) width: usize,
    /// Items this far behind the best are dropped, so the beam narrows when one is far ahead.
    pub(super) threshold: i64,
    /// Labels further behind the best label of their move are dropped.
    pub(super) labels: i64,
    pub(super) merge: bool,
    /// Whether to keep the worse edges of a link too, for alternatives to the best tree.
    pub(super) forest: bool,
    pub(super) links: u16,
    /// The most cells that may wait in the buffer after being put back.
    pub(super) reach: u32,
}

impl Bounds {
    pub(super) const NONE: Self = Self {
        width: usize::MAX,
        threshold: i64::MAX / 4,
        labels: i64::MAX / 4,
        merge: true,
        forest: false,
        links: u16::MAX,
        reach: u32::MAX,
    };

    /// A beam of `width`, with the caps that keep time linear in the length of a sentence.
    pub(super) fn beam(width: usize) -> Self {
        Self { width, links: 32, reach: 64, ..Self::NONE }
    }

    /// The bounds for a forest of alternatives, from a full beam of at least `width`.
    pub(super) fn with_forest(self, width: usize) -> Self {
        Self { width: self.width.max(width), threshold: Self::NONE.threshold, forest: true, ..self }
    }

    /// The bounds for keeping given arcs. That an arc is lost often shows only some steps later,
    /// so the beam is wider and never narrows.
    pub(super) fn keeping(self) -> Self {
        let (threshold, width) = (i64::from(PENALTY) / 8, self.width.max(32));
        Self { threshold, width, merge: false, labels: self.labels.min(threshold), ..self }
    }
}
