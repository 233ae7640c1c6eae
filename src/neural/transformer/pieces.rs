//! Cuts words into the pieces of an encoder's vocabulary.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tokenizers::Tokenizer;

use super::files::{EncoderFiles, TOKENIZER};
use crate::error::Result;

/// Only the start of a longer word is read, so that a URL does not fill the window.
const MAX_CHARACTERS: usize = 100;
const MAX_PIECES: usize = 32;

pub(super) struct Pieces {
    tokenizer: Tokenizer,
    /// The pieces that open and close each window, such as `[CLS]` and `[SEP]`.
    pub(super) marks: [u32; 2],
}

/// Calls the library `tokenizers`, which panics on some faulty files.
fn guarded<T>(call: impl FnOnce() -> tokenizers::Result<T>) -> tokenizers::Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err("it is no valid tokenizer".into()))
}

impl Pieces {
    /// `vocabulary` is the number of pieces that have an embedding.
    pub(super) fn new(files: &EncoderFiles, vocabulary: usize) -> Result<Self> {
        let fault = |cause| files.fault(TOKENIZER, cause);
        let mut tokenizer = guarded(|| Tokenizer::from_bytes(&files.tokenizer)).map_err(fault)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(fault)?;
        // A word that is spelled like a mark, such as `<s>`, stays text.
        tokenizer.set_encode_special_tokens(true);
        let empty = guarded(|| tokenizer.encode_fast("", true)).map_err(fault)?;
        guarded(|| tokenizer.encode_fast(" test", false)).map_err(fault)?;
        let Ok(marks) = <[u32; 2]>::try_from(empty.get_ids()) else {
            return Err(fault("it does not put one mark before a text and one after it".into()));
        };
        let known = tokenizer.get_vocab(true).into_values().chain(marks);
        if known.max().is_some_and(|last| last as usize >= vocabulary) {
            return Err(fault(
                format!("it has more than the encoder's {vocabulary} pieces").into(),
            ));
        }
        Ok(Self { tokenizer, marks })
    }

    /// Appends the pieces of `form`. It has none if the vocabulary cannot spell it, for which a tokenizer
    /// without a piece for the unknown gives an error.
    ///
    /// Every word is read as if a space preceded it, so that text and tokenized input give the same result.
    pub(super) fn append(&self, form: &str, pieces: &mut Vec<u32>) {
        let text = String::from_iter([' '].into_iter().chain(form.chars().take(MAX_CHARACTERS)));
        if let Ok(encoding) = guarded(|| self.tokenizer.encode_fast(text, false)) {
            pieces.extend(encoding.get_ids().iter().take(MAX_PIECES));
        }
    }
}
