//! Makes headings, lists and ragged lines from the sentences of a treebank, which has no line breaks.
//! They are the examples of the question whether a sentence ends with its line.

use std::ops::Range;

use super::written::WrittenText;
use crate::corpus::{Sentence, Word};
use crate::random::Random;
use crate::tokenizer::pretokenize::{CharKind, char_kind};

/// The most words in a heading or an item, and in a sentence that one is taken from.
const MAX_PHRASE: usize = 9;
const MAX_SENTENCE: usize = 60;

/// Writes `count` paragraphs, each with at least one line break.
pub(super) fn write_layouts(
    text: &mut WrittenText,
    sentences: &[Sentence],
    count: usize,
    random: &mut Random,
) {
    let is_usable = |sentence: &&Sentence| (1..=MAX_SENTENCE).contains(&sentence.words.len());
    let sentences: Vec<_> = sentences.iter().filter(is_usable).collect();
    for _ in 0..count.min(4 * sentences.len()) {
        let mut pick = || sentences[random.below(sentences.len())];
        let [first, second, third] = [pick(), pick(), pick()];
        match random.below(6) {
            0 => {
                write_phrase(text, first, random);
                write_line(text, second, 0..second.words.len());
            }
            1 => {
                write_line(text, first, unpunctuated(first));
                write_line(text, second, 0..second.words.len());
            }
            2 => {
                [first, second, third].into_iter().for_each(|item| write_phrase(text, item, random))
            }
            _ => write_broken(text, first, random),
        }
        text.end_sentence();
        text.set_gap("\n\n");
    }
}

fn write_line(text: &mut WrittenText, sentence: &Sentence, words: Range<usize>) {
    text.push(sentence, words);
    text.end_sentence();
    text.set_gap("\n");
}

/// The words of `sentence` without the punctuation at its end.
fn unpunctuated(sentence: &Sentence) -> Range<usize> {
    let last = sentence.words.iter().rposition(|word| word.form.contains(char::is_alphanumeric));
    0..last.map_or(sentence.words.len(), |last| last + 1)
}

/// Writes a phrase of `sentence` as a heading or an item, with a capital first or on each longer word.
fn write_phrase(text: &mut WrittenText, sentence: &Sentence, random: &mut Random) {
    let phrases = phrases(sentence);
    if phrases.is_empty() {
        return write_line(text, sentence, unpunctuated(sentence));
    }
    let (words, is_title_case) =
        (phrases[random.below(phrases.len())].clone(), random.below(4) == 0);
    let mut capitalized = sentence.clone();
    for (offset, word) in capitalized.words[words.clone()].iter_mut().enumerate() {
        if offset == 0 || is_title_case && word.form.chars().count() > 3 {
            let mut letters = word.form.chars();
            let first = letters.next().into_iter().flat_map(char::to_uppercase);
            word.form = first.chain(letters).collect();
        }
    }
    write_line(text, &capitalized, words);
}

/// The short phrases that a noun or a verb heads, without the marks and the linking words around them.
fn phrases(sentence: &Sentence) -> Vec<Range<usize>> {
    let words = &sentence.words;
    let mut spans: Vec<_> = (0..words.len()).map(|index| index..index + 1).collect();
    for index in 0..words.len() {
        let head = |&word: &usize| words.get(word)?.head()?.checked_sub(1);
        for ancestor in std::iter::successors(head(&index), head).take(words.len()) {
            if let Some(span) = spans.get_mut(ancestor) {
                *span = span.start.min(index)..span.end.max(index + 1);
            }
        }
    }
    let is_content =
        |word: &Word| !matches!(word.upos(), "PUNCT" | "ADP" | "CCONJ" | "SCONJ" | "PART");
    let heads = words
        .iter()
        .zip(spans)
        .filter(|(word, _)| matches!(word.upos(), "NOUN" | "PROPN" | "VERB"));
    let trimmed = heads.filter_map(|(_, span)| {
        let first = span.clone().find(|&index| is_content(&words[index]))?;
        Some(first..span.into_iter().rfind(|&index| words[index].upos() != "PUNCT")? + 1)
    });
    let starts_token =
        |span: &Range<usize>| sentence.tokens().any(|token| token.words.start == span.start);
    trimmed.filter(|span| span.len() <= MAX_PHRASE).filter(starts_token).collect()
}

/// Writes `sentence` with a line break between two of its words. A break before a capital is the
/// hardest to tell from an end, so such a place is preferred.
fn write_broken(text: &mut WrittenText, sentence: &Sentence, random: &mut Random) {
    let is_unspaced = |form: &str| form.chars().all(|c| char_kind(c) == CharKind::Unspaced);
    let spaced = sentence.tokens().filter(|token| token.space_after() || is_unspaced(token.form()));
    let spaced = spaced.map(|token| token.words.end);
    let places: Vec<_> = spaced.filter(|&end| end < unpunctuated(sentence).end).collect();
    let mut draws = (0..2).filter_map(|_| places.get(random.below(places.len().max(1))).copied());
    let is_capital = |&place: &usize| sentence.words[place].form.starts_with(char::is_uppercase);
    let first = draws.next();
    let Some(place) = draws.next().filter(is_capital).or(first) else { return };
    text.push(sentence, 0..place);
    text.set_gap("\n");
    text.push(sentence, place..sentence.words.len());
}
