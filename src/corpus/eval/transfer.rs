//! Carrying tags over to another tokenization of the same text.

use super::align::Alignment;
use super::document::Placed;
use crate::corpus::Sentence;
use crate::error::Result;

/// Gives the words of `target` the UPOS, XPOS and FEATS of the words of `source` that cover the
/// same characters, and returns how many had no exact counterpart.
///
/// A word with an exact counterpart takes its lemma too. Any other takes the tags of the word that
/// it overlaps most. Fails, changing nothing, if the texts differ.
pub fn transfer_tags(source: &[Sentence], target: &mut [Sentence]) -> Result<usize> {
    let Alignment { gold: from, system: to, partners } = Alignment::new(source, target)?;
    let donor = |(place, partner): (usize, &Option<usize>)| {
        let donor = &from.words[partner.unwrap_or_else(|| nearest(&from.words, &to.words, place))];
        (&source[donor.sentence].words[donor.index], partner.is_some())
    };
    let donors: Vec<_> = partners.iter().enumerate().map(donor).collect();
    let words = target.iter_mut().flat_map(|sentence| &mut sentence.words);
    for (word, &(donor, exact)) in words.zip(&donors) {
        (word.upos, word.xpos) = (donor.upos.clone(), donor.xpos.clone());
        word.feats = donor.feats.clone();
        if exact {
            word.lemma = donor.lemma.clone();
        }
    }
    Ok(donors.iter().filter(|(_, exact)| !exact).count())
}

/// The first of the source words that share the most characters with the target word at `place`.
/// Among the words of a multiword token, the one at the same position in its token.
fn nearest(source: &[Placed], target: &[Placed], place: usize) -> usize {
    let span = &target[place].span;
    let first = source.partition_point(|word| word.span.end <= span.start);
    let end = source.partition_point(|word| word.span.start < span.end);
    let overlap =
        |&at: &usize| source[at].span.end.min(span.end) - source[at].span.start.max(span.start);
    let best = (first..end).rev().max_by_key(overlap).unwrap_or(first);
    let position = place - target.partition_point(|word| word.span.start < span.start);
    let token_end = source.partition_point(|word| word.span.start <= source[best].span.start);
    (best + position).min(token_end - 1)
}
