//! What a classifier needs to know of a state in order to skip stages of templates.

use crate::template::Valuation;

/// A state in which a classifier has to choose.
pub(crate) trait Decision<A>: Valuation<A> {
    /// A number that is added to all keys, to give a kind of decision weights of its own.
    fn key_offset(&self) -> u64 {
        0
    }

    /// Whether only the winner matters here, and not its exact score.
    fn may_skip(&self) -> bool;

    /// The winner under the `scores` of the stages so far.
    fn lead(&self, scores: &[i32]) -> Lead;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub(crate) winner: usize,
    /// The integer points by which the winner's lead exceeds the least at which no rival matters. It is
    /// negative if some rival does.
    pub(crate) surplus: i32,
}

impl Lead {
    /// A `winner` that is ahead by `lead` points, and must be by more than `least`.
    #[inline(always)]
    pub(crate) fn new(winner: usize, lead: i32, least: i32) -> Self {
        Self { winner, surplus: (lead - 1).saturating_sub(least) }
    }

    /// The first best of the `scored` choices, which must lead by more than `least` points.
    #[inline(always)]
    pub(crate) fn of(scored: impl Iterator<Item = (usize, i32)>, least: i32) -> Self {
        let (mut winner, mut best, mut second) = (0, i32::MIN / 2, i32::MIN / 2);
        for (choice, score) in scored {
            second = second.max(score.min(best));
            (winner, best) = if score > best { (choice, score) } else { (winner, best) };
        }
        Self::new(winner, best - second, least)
    }
}
