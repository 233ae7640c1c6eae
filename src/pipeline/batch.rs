//! Annotates many separate texts on several threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::findings::Findings;
use super::{Annotator, Summary};
use crate::corpus::{InputFormat, Sentence};
use crate::error::{Error, Result};
use crate::progress::Observer;

/// The text that is worth starting a thread for.
const BYTES_PER_THREAD: usize = 2048;
/// The words by which the language of many texts is judged, as for the start of a stream.
const OPENING_WORDS: usize = 600;

impl Annotator {
    /// Annotates each string in its format, on the threads of the options.
    ///
    /// Each has its own offsets and sentence numbers, and its own result: a fault in one does not
    /// stop the others.
    pub fn parse_batch(
        &self,
        texts: &[(&str, InputFormat)],
        observer: &dyn Observer,
    ) -> Vec<Result<Vec<Sentence>>> {
        let bytes: usize = texts.iter().map(|(text, _)| text.len()).sum();
        let threads = self.threads.min(1 + bytes / BYTES_PER_THREAD);
        let results: Vec<_> = texts.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(&(text, format)) = texts.get(index)
            {
                // A text that is much of the batch gets as much of the threads.
                let share = (threads * text.len()).div_ceil(bytes.max(1)).max(1);
                results[index].get_or_init(|| self.collect(text, format, share, observer));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..threads.min(texts.len()) {
                // A thread that cannot start leaves its share to the others.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// With the option `check_language`, fails if the first of `sentences` are plainly in another
    /// language. Pass the results of the first texts of a collection, each of which may be too short
    /// to be judged alone.
    pub fn check_opening<'a>(
        &self,
        sentences: impl IntoIterator<Item = &'a Sentence>,
    ) -> Result<()> {
        let (mut opening, mut sentences) = (Findings::default(), sentences.into_iter());
        while opening.words < OPENING_WORDS
            && let Some(sentence) = sentences.next()
        {
            opening.words += sentence.words.len();
            opening.language += self.language_evidence(sentence);
        }
        self.check_language(&opening)
    }

    pub(super) fn collect(
        &self,
        text: &str,
        format: InputFormat,
        threads: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        if observer.cancelled() {
            return Err(Error::Cancelled);
        }
        let (mut sentences, summary) = (Vec::new(), &mut Summary::default());
        let input = self.open(text.as_bytes(), None, format, observer)?;
        let mut keep = |sentence| {
            sentences.push(sentence);
            Ok(())
        };
        self.pump(input, threads, summary, observer, &|sentence| sentence, &mut keep)?;
        summary.warn_of_completed(observer);
        Ok(sentences)
    }
}
