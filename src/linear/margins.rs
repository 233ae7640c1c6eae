//! Fits the margins at which stages are skipped, so that skipping changes only a small share of decisions.

use super::decision::Lead;
use crate::template::Selection;

/// Margins are fitted only where this many decisions would be allowed to change. With fewer decisions,
/// that none changed would say little.
const MIN_CHANGES: f32 = 1.0;

/// What skipping would have done to decisions that were scored in full.
#[derive(Default)]
pub(crate) struct MarginFitter {
    decisions: usize,
    /// For each later stage, the leads before it in the present batch.
    leads: Vec<Vec<Lead>>,
    /// For each later stage, the surplus before it of each decision that skipping it would have changed.
    changed: Vec<Vec<i32>>,
}

impl MarginFitter {
    pub(super) fn before_stage(&mut self, leads: impl Iterator<Item = Lead>) {
        self.leads.push(leads.collect());
    }

    /// Takes the `leads` of the present batch after its last stage.
    pub(super) fn finish(&mut self, leads: impl Iterator<Item = Lead>) {
        self.changed.resize(self.leads.len(), Vec::new());
        for (index, last) in leads.enumerate() {
            for (early, changed) in self.leads.iter().zip(&mut self.changed) {
                let Lead { winner, surplus } = early[index];
                changed.extend((winner != last.winner || last.surplus < 0).then_some(surplus));
            }
            self.decisions += 1;
        }
        self.leads.clear();
    }

    /// Gives `selection` the lowest margins at which each stage changes at most a `share` of the decisions.
    /// `unit` is the integer score of one update. If there were too few decisions, it gets one stage.
    pub(crate) fn set_margins(self, selection: &mut Selection, share: f32, unit: f32) {
        let allowed = share * self.decisions as f32;
        if allowed < MIN_CHANGES {
            return selection.later.clear();
        }
        for (stage, mut changed) in selection.later.iter_mut().zip(self.changed) {
            changed.sort_unstable_by_key(|&surplus| std::cmp::Reverse(surplus));
            let least = changed.get(allowed as usize).map_or(0, |&surplus| surplus.max(-1) + 1);
            stage.margin = least as f32 / unit;
        }
    }
}
