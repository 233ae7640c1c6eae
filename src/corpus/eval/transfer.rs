//! Copies tags to another tokenization of the same text.

use super::align::Alignment;
use super::document::TextWord;
use crate::corpus::Sentence;
use crate::error::Result;

/// Gives the words of `target` the UPOS, XPOS and FEATS of the words of `source` that cover the
/// same characters, and returns how many had no exact counterpart.
///
/// A word with an exact counterpart takes its lemma too. Any other takes the tags of the word that
/// it overlaps most. Fails, changing nothing, if the texts differ.
pub fn transfer_tags(source: &[Sentence], target: &mut [Sentence]) -> Result<usize> {
    let Alignment { gold: from, system: to, gold_of } = Alignment::new(source, target)?;
    let source_word = |(position, aligned): (usize, &Option<usize>)| {
        let found = aligned.unwrap_or_else(|| nearest(&from.words, &to.words, position));
        let TextWord { sentence, index, .. } = from.words[found];
        (&source[sentence].words[index], aligned.is_some())
    };
    let source_words: Vec<_> = gold_of.iter().enumerate().map(source_word).collect();
    let words = target.iter_mut().flat_map(|sentence| &mut sentence.words);
    for (word, &(source_word, exact)) in words.zip(&source_words) {
        (word.upos, word.xpos) = (source_word.upos.clone(), source_word.xpos.clone());
        word.feats = source_word.feats.clone();
        if exact {
            word.lemma = source_word.lemma.clone();
        }
    }
    Ok(source_words.iter().filter(|(_, exact)| !exact).count())
}

/// The first of the source words that share the most characters with the target word at `position`.
/// Among the words of a multiword token, the one at the same position in its token.
fn nearest(source: &[TextWord], target: &[TextWord], position: usize) -> usize {
    let span = &target[position].span;
    let first = source.partition_point(|word| word.span.end <= span.start);
    let end = source.partition_point(|word| word.span.start < span.end);
    let overlap =
        |&at: &usize| source[at].span.end.min(span.end) - source[at].span.start.max(span.start);
    let best = (first..end).rev().max_by_key(overlap).unwrap_or(first);
    let offset = position - target.partition_point(|word| word.span.start < span.start);
    let token_end = source.partition_point(|word| word.span.start <= source[best].span.start);
    (best + offset).min(token_end - 1)
}
