//! The steps from a word to another in its sentence, which all consumers of templates write alike.

use super::value::{PathSegment, ValueExpr};
use crate::corpus::indexed_tree::NO_WORD;
use crate::hash;
use crate::syntax::Diagnostic;

/// `next`, `previous` or `prev`, with a number, with tags, or alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Neighbour {
    /// The word this many places to the right, or to the left if it is negative.
    Offset(i32),
    /// The nearest word to the left (-1) or the right (1) whose UPOS has one of these hashes.
    Nearest(i32, Vec<u32>),
}

impl Neighbour {
    /// `None` if `segment` has another name.
    pub(crate) fn parse(segment: &PathSegment) -> Result<Option<Self>, Diagnostic> {
        let direction = match segment.name.as_str() {
            "next" => 1,
            "previous" | "prev" => -1,
            _ => return Ok(None),
        };
        let tags = segment.arguments.iter().map(|tag| tag.bare_name().map(hash::symbol));
        Ok(Some(match (&segment.arguments[..], tags.collect()) {
            _ if segment.index.is_some() => return Err(segment.error("takes no index")),
            ([], _) => Self::Offset(direction),
            ([ValueExpr::Number(..)], _) => Self::Offset(direction * segment.number(1..=9)?),
            (_, Some(tags)) => Self::Nearest(direction, tags),
            _ => return Err(segment.error("takes a number, or tags as in `next(NOUN, PROPN)`")),
        }))
    }
}

/// Fills `targets` with the nearest wanted word in a `direction` from each position, or with [`NO_WORD`].
/// Position 0 is the root, which is never a target.
pub(crate) fn find_nearest(
    direction: i32,
    words: u32,
    is_wanted: impl Fn(u32) -> bool,
    targets: &mut Vec<u32>,
) {
    let mut nearest = NO_WORD;
    let visit = |word: u32| {
        let next = if word > 0 && is_wanted(word) { word } else { nearest };
        std::mem::replace(&mut nearest, next)
    };
    targets.clear();
    if direction < 0 {
        targets.extend((0..=words).map(visit));
    } else {
        targets.extend((0..=words).rev().map(visit));
        targets.reverse();
    }
}
