//! Spells pre-tokens out for the character network, which is asked at the last character of each.

use std::ops::Range;

use super::gold::Gold;
use super::window::{Boundary, Piece, REACH, Window};
use crate::corpus::normalize;
use crate::neural::{self, Boundaries, Passage};

/// The network reads this many characters at each end of a long pre-token.
const EDGE: usize = 12;
/// About how many characters are read together.
const BATCH: usize = 4096;
/// Log-odds are clipped to this, so that a sure network can still be outvoted.
const SURE: f32 = 16.0;

/// The log-odds that a token goes on, and that a sentence ends if the token does.
pub(super) type Odds = [f32; 2];

/// Appends a piece and any space after it, and gives the place of its last character.
fn spell(text: &str, piece: &Piece, characters: &mut Vec<char>) -> usize {
    let (start, cut) = (characters.len(), piece.cut);
    characters.extend(normalize(cut.stand_in.unwrap_or(&text[cut.start..cut.end])).chars());
    if characters.len() - start > 2 * EDGE {
        characters.drain(start + EDGE..characters.len() - EDGE);
    }
    let last = characters.len().saturating_sub(1);
    characters.extend((cut.spaced || piece.is_last).then_some(' '));
    last
}

/// The paragraphs of a treebank. As for the classifiers, their ends teach nothing.
pub(super) fn passages(gold: &Gold) -> Vec<Passage> {
    let (mut passages, mut characters, mut dataset) = (Vec::new(), Vec::new(), Vec::new());
    for (piece, boundary) in gold.window.pieces.iter().zip(&gold.boundaries) {
        let last = spell(&gold.text, piece, &mut characters);
        dataset.resize(characters.len(), None);
        if piece.is_last {
            passages.push(characters.drain(..).zip(dataset.drain(..)).collect());
        } else {
            dataset[last] = Some(match boundary {
                Boundary::Join => neural::Boundary::None,
                Boundary::Token => neural::Boundary::Token,
                Boundary::Sentence => neural::Boundary::Sentence,
            });
        }
    }
    passages
}

/// The odds at each piece in `range`. Each chunk is read with its neighbours within reach.
pub(super) fn odds(
    network: &Boundaries,
    text: &str,
    window: &Window,
    range: Range<usize>,
) -> Vec<Odds> {
    let (mut odds, mut start) = (Vec::with_capacity(range.len()), range.start);
    while start < range.end {
        let (mut characters, mut windows, mut places) = (Vec::new(), Vec::new(), Vec::new());
        while start < range.end && characters.len() < BATCH {
            let rest = window.pieces[start + 1..range.end].iter();
            let length = 1 + rest.take_while(|piece| !piece.starts_chunk).count() as isize;
            let first = characters.len();
            for offset in -(REACH as isize)..length + REACH as isize {
                let last =
                    window.near(start, offset).map(|near| spell(text, near, &mut characters));
                places.extend(last.filter(|_| (0..length).contains(&offset)));
            }
            windows.push(first..characters.len());
            start += length as usize;
        }
        let scores = network.predict(&characters, &windows, &places).into_iter();
        odds.extend(scores.map(|[none, token, sentence]| {
            let ends = (token.exp() + sentence.exp()).ln();
            [none - ends, sentence - token].map(|odds| odds.clamp(-SURE, SURE))
        }));
    }
    odds
}
