//! Moves the sentence boundaries of tokenized text, for a parser that has a say in them.
//!
//! Spacing and offsets belong to tokens, so only comments and word numbers change. Heads are not
//! renumbered: these functions are for sentences that have none yet.

use super::scan::line_breaks;
use crate::corpus::{Multiword, Sentence};

/// Writes `# text` anew.
pub(super) fn write_text(sentence: &mut Sentence) {
    sentence.comments.retain(|line| !line.starts_with("# text ="));
    sentence.comments.push(["# text = ", &sentence.text()].concat());
}

/// Takes away the words from `index` on, which starts a token. Neither half gets its `# text`.
pub(super) fn split_off(sentence: &mut Sentence, index: usize) -> Sentence {
    let kept = sentence.multiwords.partition_point(|token| token.words.start < index);
    let multiwords = sentence.multiwords.drain(kept..).map(|Multiword { words, token }| {
        Multiword { words: words.start - index..words.end - index, token }
    });
    let (multiwords, words) = (multiwords.collect(), sentence.words.split_off(index));
    let lines: usize = sentence.tokens().map(|token| line_breaks(&token.spaces_after())).sum();
    let (file, line) = (sentence.file.clone(), sentence.line + lines);
    Sentence { words, multiwords, file, line, ..Sentence::default() }
}

/// One sentence for adjacent sentences of a paragraph, with the comments of the first.
pub(crate) fn join(sentences: impl IntoIterator<Item = Sentence>) -> Sentence {
    let joined = sentences.into_iter().reduce(|mut joined, next| {
        let shift = joined.words.len();
        joined.multiwords.extend(next.multiwords.into_iter().map(|Multiword { words, token }| {
            Multiword { words: words.start + shift..words.end + shift, token }
        }));
        joined.words.extend(next.words);
        joined
    });
    let mut joined = joined.unwrap_or_default();
    write_text(&mut joined);
    joined
}

/// Cuts a sentence before each of the rising word indices `starts`. An index is passed over
/// unless the word before it has a margin, as the last word of each token has.
pub(crate) fn split(mut sentence: Sentence, starts: &[usize]) -> Vec<Sentence> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for &start in starts {
        let index = start.saturating_sub(done);
        if (1..sentence.words.len()).contains(&index) && sentence.words[index - 1].margin.is_some()
        {
            let rest = split_off(&mut sentence, index);
            sentence.words.shrink_to_fit();
            parts.push(std::mem::replace(&mut sentence, rest));
            done = start;
        }
    }
    parts.push(sentence);
    parts.iter_mut().for_each(write_text);
    parts
}
