//! Runs the GRU over the characters of pre-tokens, and reads its output at the end of each.

use std::ops::Range;

use super::pre_token::PreToken;
use super::window::{REACH, Window};
use crate::corpus::Folding;
use crate::neural::BoundaryNetwork;

/// Of a long pre-token, the network reads only this many characters at each end.
const EDGE: usize = 12;
/// About how many characters go into one call of the network.
const BATCH: usize = 4096;
/// Log-odds are clipped to this, so that a classifier can outweigh even a confident network.
const MAX_ODDS: f32 = 16.0;

/// The log-odds of a join, and those of a sentence end given that the token ends.
pub(super) type LogOdds = [f32; 2];

/// Appends a pre-token and any space after it. Returns the index of the pre-token's last character.
pub(super) fn spell(
    text: &str,
    folding: &Folding,
    pre_token: &PreToken,
    characters: &mut Vec<char>,
) -> usize {
    let (start, span) = (characters.len(), pre_token.span);
    characters.extend(folding.apply(span.stand_in.unwrap_or(span.text(text))).chars());
    if characters.len() - start > 2 * EDGE {
        characters.drain(start + EDGE..characters.len() - EDGE);
    }
    let last = characters.len().saturating_sub(1);
    characters.extend((span.spaced || pre_token.is_last).then_some(' '));
    last
}

/// The log-odds after each pre-token in `range`. Each chunk is read with `REACH` pre-tokens of context.
pub(super) fn odds(
    network: &BoundaryNetwork,
    text: &str,
    window: &Window,
    range: Range<usize>,
) -> Vec<LogOdds> {
    let (mut odds, mut start) = (Vec::with_capacity(range.len()), range.start);
    while start < range.end {
        let (mut characters, mut windows, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        while start < range.end && characters.len() < BATCH {
            let rest = window.pre_tokens[start + 1..range.end].iter();
            let length = 1 + rest.take_while(|pre_token| !pre_token.starts_chunk).count() as isize;
            let first = characters.len();
            for offset in -(REACH as isize)..length + REACH as isize {
                let last = window
                    .near(start, offset)
                    .map(|p| spell(text, window.folding, p, &mut characters));
                ends.extend(last.filter(|_| (0..length).contains(&offset)));
            }
            windows.push(first..characters.len());
            start += length as usize;
        }
        let scores = network.predict(&characters, &windows, &ends).into_iter();
        odds.extend(scores.map(|[none, token, sentence]| {
            let ends = (token.exp() + sentence.exp()).ln();
            [none - ends, sentence - token].map(|odds| odds.clamp(-MAX_ODDS, MAX_ODDS))
        }));
    }
    odds
}
