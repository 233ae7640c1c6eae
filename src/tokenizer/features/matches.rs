//! Finds the known tokens around a boundary, which templates read as `lexicon`.

use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::window::{REACH, Window};

/// The lengths, in pre-tokens, of the longest known tokens that end at a boundary, start at it, and
/// span it.
#[derive(Clone, Copy, Default)]
pub(super) struct Matches {
    pub(super) before: u8,
    pub(super) after: u8,
    pub(super) across: u8,
}

impl Matches {
    pub(super) fn find(lexicon: &TokenLexicon, window: &Window, index: usize) -> Self {
        let mut found = Self::default();
        for start in 1 - REACH as isize..=1 {
            let reaches = |first: &&PreToken| start + isize::from(first.info.longer()) >= 0;
            let Some(first) = window.near(index, start).filter(reaches) else { continue };
            let (mut key, mut info) = (first.form, first.info);
            for end in start..start + REACH as isize {
                let longest = match (start, end) {
                    (1, _) => Some(&mut found.after),
                    (_, 0) => Some(&mut found.before),
                    (_, 1..) => Some(&mut found.across),
                    _ => None,
                };
                if let Some(longest) = longest.filter(|_| info.status() & 1 == 1) {
                    *longest = (*longest).max((end - start + 1) as u8);
                }
                if info.longer() == 0 || end == REACH as isize {
                    break;
                }
                let Some(next) = window.near(index, end + 1) else { break };
                key = TokenLexicon::extend(key, next.form);
                info = lexicon.get(key);
            }
        }
        found
    }
}
