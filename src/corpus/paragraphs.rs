//! Finds where documents and paragraphs start, and hands those starts on when a sentence is skipped.

use super::Sentence;

/// The keys of the comments that also apply to later sentences, from the widest scope down.
const KEYS: [&str; 3] = ["global.columns", "newdoc", "newpar"];
const COLUMNS: usize = 0;
const NEWDOC: usize = 1;
const NEWPAR: usize = 2;

/// The index in [`KEYS`] of a comment's key.
fn key_index(comment: &str) -> Option<usize> {
    let key = comment.strip_prefix('#')?.trim_start().split([' ', '\t', '=']).next()?;
    KEYS.iter().position(|&known| known == key)
}

impl Sentence {
    /// Whether the sentence has `# newdoc` or `# newpar`, or `NewPar=Yes` on its first token.
    pub(crate) fn starts_paragraph(&self) -> bool {
        self.comments.iter().any(|comment| key_index(comment) >= Some(NEWDOC))
            || self.tokens().next().is_some_and(|token| token.starts_paragraph())
    }
}

/// Comments such as `# newdoc` and `# newpar` that must go to the next sentence, usually because
/// the sentence that had them was skipped. There is room for one comment for each of [`KEYS`].
#[derive(Debug, Default)]
pub(crate) struct PendingStarts([Option<String>; 3]);

impl PendingStarts {
    /// Keeps `comment` if it has one of the keys. A `# newdoc` cancels a pending `# newpar`.
    pub(crate) fn keep(&mut self, comment: &str) {
        if let Some(key) = key_index(comment) {
            self.0[NEWPAR].take_if(|_| key == NEWDOC);
            self.0[key] = Some(comment.to_owned());
        }
    }

    /// Moves the pending comments to the front of `sentence`, except those whose key the sentence
    /// has already. Returns how many were added.
    pub(crate) fn prepend_to(&mut self, sentence: &mut Sentence) -> usize {
        if self.0.iter().all(Option::is_none) {
            return 0;
        }
        // A sentence with extra columns has a declaration too, which the writer adds.
        self.0[COLUMNS].take_if(|_| sentence.extra_columns.is_some());
        for key in sentence.comments.iter().filter_map(|comment| key_index(comment)) {
            self.0[NEWPAR].take_if(|_| key == NEWDOC);
            self.0[key] = None;
        }
        let before = sentence.comments.len();
        sentence.comments.splice(..0, self.0.iter_mut().filter_map(Option::take));
        sentence.comments.len() - before
    }
}
