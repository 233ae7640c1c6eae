//! The limits on how much of the search space the beam keeps.

/// When the forest is kept, a step takes this many successors for each place in the beam. The default
/// templates seldom need more. Where templates read little, nearly all successors merge, and filling
/// the beam would take hundreds for each place.
const SUCCESSORS_PER_PLACE: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) width: usize,
    /// Items more than this many integer points behind the best item are dropped.
    pub(crate) threshold: i64,
    /// The narrower threshold between siblings: items with the same two words on top of the stack and the same
    /// word in front of the buffer. They differ in arcs that are built already, so later steps score them alike.
    pub(crate) sibling_threshold: i64,
    /// Labels more than this many integer points behind the best label of their move are dropped.
    pub(crate) label_threshold: i64,
    pub(crate) merge: bool,
    /// Whether later stages of templates are skipped where the lead of a move or a label is safe. It must be
    /// off if a scorer adds to the templates' scores, or if the scores of alternatives matter.
    pub(crate) skips_stages: bool,
    /// Whether to keep the worse edges of a link too, for alternatives to the best tree.
    pub(crate) keep_forest: bool,
    /// The most successors that a step takes, whether they merge or get a place of their own.
    pub(crate) max_successors: usize,
    /// The most links of one item.
    pub(crate) max_links: u16,
    /// The most cells that may wait in the buffer after being put back.
    pub(crate) max_returned: u32,
}

impl Bounds {
    pub(crate) const NONE: Self = Self {
        width: usize::MAX,
        threshold: i64::MAX / 4,
        sibling_threshold: i64::MAX / 4,
        label_threshold: i64::MAX / 4,
        merge: true,
        skips_stages: false,
        keep_forest: false,
        max_successors: usize::MAX,
        max_links: u16::MAX,
        max_returned: u32::MAX,
    };

    /// A beam of `width`, with the caps that keep time linear in the length of a sentence.
    pub(crate) fn beam(width: usize) -> Self {
        Self { width, max_links: 32, max_returned: 64, ..Self::NONE }
    }

    /// The bounds for a forest of alternatives, from a beam of at least `width` with no threshold.
    pub(crate) fn with_forest(self, width: usize) -> Self {
        let width = self.width.max(width);
        let max_successors = width.saturating_mul(SUCCESSORS_PER_PLACE);
        let threshold = Self::NONE.threshold;
        Self {
            width,
            max_successors,
            threshold,
            sibling_threshold: threshold,
            keep_forest: true,
            skips_stages: false,
            ..self
        }
    }
}
