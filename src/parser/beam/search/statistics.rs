//! What `parse --stats` reports.

/// Counts of the beam engine's work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Steps of the search, each one transition long.
    pub steps: u64,
    /// Items that took a place in a beam.
    pub items: u64,
    /// Derivations that joined an item and took no place of their own.
    pub merges: u64,
    /// Times that a bundle of templates was asked for its scores.
    pub score_lookups: u64,
    /// Lookups that found the scores in the cache.
    pub score_hits: u64,
    /// Templates that the model has, counted once for each time that moves or labels were scored.
    pub templates: u64,
    /// Those of them that were skipped, because the lead of the best move or label was safe.
    pub skipped_templates: u64,
    /// Sentences for which the grammar gave no tree, and which were completed into one.
    pub completed: u64,
    /// The sum of the best derivations' scores, in perceptron updates.
    pub model_score: f64,
}

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.items += other.items;
        self.merges += other.merges;
        self.score_lookups += other.score_lookups;
        self.score_hits += other.score_hits;
        self.templates += other.templates;
        self.skipped_templates += other.skipped_templates;
        self.completed += other.completed;
        self.model_score += other.model_score;
    }
}
