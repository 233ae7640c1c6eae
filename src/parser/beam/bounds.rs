//! How much of the search space is kept.

use super::constraint::PENALTY;

/// A step of a forest takes this many successors for each place in the beam. The default templates
/// seldom need more. Where templates read little, nearly all successors merge, and filling the beam
/// would take hundreds for each place.
const SUCCESSORS_PER_PLACE: usize = 4;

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
    /// The most successors that a step takes, whether they merge or get a place of their own.
    pub(super) successors: usize,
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
        successors: usize::MAX,
        links: u16::MAX,
        reach: u32::MAX,
    };

    /// A beam of `width`, with the caps that keep time linear in the length of a sentence.
    pub(super) fn beam(width: usize) -> Self {
        Self { width, links: 32, reach: 64, ..Self::NONE }
    }

    /// The bounds for a forest of alternatives, from a beam of at least `width` with no threshold.
    pub(super) fn with_forest(self, width: usize) -> Self {
        let width = self.width.max(width);
        let successors = width.saturating_mul(SUCCESSORS_PER_PLACE);
        Self { width, successors, threshold: Self::NONE.threshold, forest: true, ..self }
    }

    /// The bounds for keeping given arcs. That an arc is lost often shows only some steps later,
    /// so the beam is wider and never narrows.
    pub(super) fn keeping(self) -> Self {
        let (threshold, width) = (i64::from(PENALTY) / 8, self.width.max(32));
        Self { threshold, width, merge: false, labels: self.labels.min(threshold), ..self }
    }
}
