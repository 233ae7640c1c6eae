//! Gives words in capitals or in Title Case the spelling that they have in ordinary text (truecasing).

use std::ops::Range;

use hashbrown::HashMap;

use super::headings::{in_capitals, is_initial, is_title_case};
use super::lost_letters::{has_lost_letter, parts, restorations};
use crate::corpus::{Case, Letters, Sentence, Word, lower_case};
use crate::error::Result;
use crate::lexicon::{Attested, Usage, WordCounts, WordList};
use crate::stored::{self, Store};
use crate::tagger::Tagger;

/// Longer strings are no words, and are left as they are.
const MAX_WORD_BYTES: usize = 100;
/// The last letters from which the case of an unknown word is guessed.
const CASE_ENDING: usize = 3;
/// An unknown word in capitals that has at most this many letters is taken for an acronym.
const MAX_ACRONYM: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Capitals {
    /// The treebank's words. It also holds pairs of capitalised words, acronyms, the endings of unknown words, and
    /// the [`parts`] of words with letters that capitals lose.
    usual: WordList,
    /// Whether the treebank starts its sentences with a capital.
    starts_with_capital: bool,
    /// Whether it has any letter that capitals lose.
    has_lost_letters: bool,
}

/// Looks words up in the treebank and in the other sources of a model.
pub(super) struct Recaser<'a> {
    pub(super) capitals: &'a Capitals,
    pub(super) letters: &'a Letters,
    pub(super) tagger: Option<&'a Tagger>,
}

fn pair_key(first: &str, second: &str) -> String {
    format!("{first}\t{second}")
}

/// The key of a word that is a name when it is in capitals, as *US* is.
fn acronym_key(lower: &str) -> String {
    format!("\t{lower}")
}

/// The keys of the last letters of a word, from the most letters down to none.
fn ending_keys(lower: &str) -> impl Iterator<Item = String> {
    let starts = lower.char_indices().rev().take(CASE_ENDING).map(|(start, _)| start);
    let starts = Vec::from_iter([lower.len()].into_iter().chain(starts));
    starts.into_iter().rev().map(move |start| format!("\n{}", &lower[start..]))
}

/// `lower` with a capital at its start, and after each space and hyphen.
fn title(lower: &str, letters: &Letters) -> String {
    lower.split_inclusive([' ', '-']).map(|piece| capitalize(piece, letters)).collect()
}

fn capitalize(word: &str, letters: &Letters) -> String {
    let mut rest = word.chars();
    rest.next().into_iter().flat_map(|first| letters.capital(first)).chain(rest).collect()
}

/// Whether the case of a word is a matter of its language, unlike that of a code or an address.
fn is_plain_word(word: &Word) -> bool {
    word.form.len() <= MAX_WORD_BYTES
        && word.form.contains(|c: char| c.is_lowercase() || c.is_uppercase())
        && !word
            .form
            .contains(|c: char| c.is_numeric() || c.is_ascii_punctuation() && !"-'.".contains(c))
}

/// What the sentences of a treebank show about capitals.
#[derive(Default)]
struct CaseCounts {
    counts: WordCounts,
    /// How often each word occurs, with its case the first time.
    words: HashMap<String, (usize, Option<Case>)>,
    /// The sentences that start with a capital, less those that start with a small letter.
    capital_starts: isize,
}

impl CaseCounts {
    fn add(&mut self, words: &[Word]) {
        let (is_title, mut name_before) = (is_title_case(words), None::<String>);
        for (index, word) in words.iter().enumerate() {
            let before = name_before.take();
            if !is_plain_word(word) {
                continue;
            }
            let (lower, case) = (lower_case(&word.form), Case::of(&word.form));
            let is_initial = is_initial(words, index);
            if is_initial {
                self.capital_starts += if case == Case::Lower { -1 } else { 1 };
            }
            // Where the form's capital tells nothing, its tag or its lemma may.
            let case = match (is_initial || is_title) && case == Case::Title && word.upos != "PROPN"
            {
                true => word.lemma.starts_with(char::is_lowercase).then_some(Case::Lower),
                false => Some(case),
            };
            self.counts.add(&lower, case);
            if case == Some(Case::Upper) && word.upos == "PROPN" && word.lemma == word.form {
                self.counts.add(&acronym_key(&lower), case);
            }
            self.words.entry_ref(&lower).or_insert((0, case)).0 += 1;
            if case == Some(Case::Title) {
                before.iter().for_each(|before| self.counts.add(&pair_key(before, &lower), case));
                name_before = Some(lower);
            }
        }
    }
}

impl Capitals {
    /// `treebank` is spelt as the steps read it. What `earlier` knows of other words is kept.
    pub(super) fn learn(
        treebank: &[Sentence],
        letters: &Letters,
        attested: Attested,
        earlier: Option<&Self>,
    ) -> Self {
        let (mut survey, sentences) = (CaseCounts::default(), treebank.iter().map(Sentence::words));
        sentences
            .filter(|words| in_capitals(words).next().is_none())
            .for_each(|words| survey.add(words));
        let CaseCounts { mut counts, words, capital_starts } = survey;
        let mut has_lost_letters = earlier.is_some_and(|earlier| earlier.has_lost_letters);
        for (lower, &(count, case)) in &words {
            if has_lost_letter(lower) {
                has_lost_letters = true;
                parts(lower).for_each(|(_, part)| counts.add(&part, None));
            }
            // The words that occur once, and nowhere else, are the best model of unknown words.
            if count == 1 && attested.usage(lower, || title(lower, letters)).is_none() {
                ending_keys(lower).for_each(|ending| counts.add(&ending, case));
            }
        }
        let mut usual = counts.finish();
        earlier.iter().for_each(|earlier| usual.extend(&earlier.usual));
        Self { usual, starts_with_capital: capital_starts > 0, has_lost_letters }
    }
}

impl Recaser<'_> {
    /// Respells the words of `sentence` whose capitals are a matter of style.
    pub(super) fn recase(&self, sentence: &mut Sentence) {
        let words = &mut sentence.words[..];
        let runs = Vec::from_iter(in_capitals(words));
        if runs.is_empty() && is_title_case(words) {
            self.recase_title(words);
        }
        if self.capitals.has_lost_letters {
            (0..words.len()).for_each(|index| self.restore_letters(words, index));
        }
        runs.into_iter().for_each(|run| self.recase_capitals(words, run));
    }

    fn usage(&self, lower: &str) -> Option<Usage> {
        let own = self.capitals.usual.get(lower);
        let other = || self.tagger?.attested().usage(lower, || title(lower, self.letters));
        match own {
            Some(Usage { frequency: 3.., case: Some(_) }) => own,
            _ => {
                [other(), own].into_iter().flatten().max_by_key(|u| (u.case.is_some(), u.frequency))
            }
        }
    }

    /// Gives a word in capitals its usual spelling, if it has lost a letter.
    fn restore_letters(&self, words: &mut [Word], index: usize) {
        if Case::of(&words[index].form) != Case::Upper || !is_plain_word(&words[index]) {
            return;
        }
        let lower = lower_case(&words[index].form);
        let frequency = |lower: &str| self.usage(lower).map_or(0, |usage| usage.frequency);
        let longest_part = |spelling: &str| {
            let known = |(letters, part): (usize, String)| {
                Some((letters, self.capitals.usual.get(&part)?.frequency))
            };
            parts(spelling).filter_map(known).max()
        };
        let scored = restorations(&lower).map(|text| (frequency(&text), longest_part(&text), text));
        let Some((count, part, best)) = scored.max() else { return };
        let plain = frequency(&lower);
        if count > plain || (plain == 0 && part.is_some()) {
            words[index].form = best.into();
            let case = self.usual_cases(&words[index..=index])[0];
            self.set_case(words, index, case.map_or(Case::Lower, |(case, _)| case));
        }
    }

    /// The case of each word in ordinary text, and whether that is known or only guessed.
    fn usual_cases(&self, words: &[Word]) -> Vec<Option<(Case, bool)>> {
        let lower = Vec::from_iter(words.iter().map(|word| lower_case(&word.form)));
        let usual = &self.capitals.usual;
        let is_name = |first: usize| {
            let pair = lower.get(first).zip(lower.get(first.wrapping_add(1)));
            pair.is_some_and(|(first, second)| usual.get(&pair_key(first, second)).is_some())
        };
        let is_acronym =
            |lower: &str| usual.get(&acronym_key(lower)).is_some_and(|it| it.frequency > 2);
        let has_text = self.tagger.is_some_and(|tagger| tagger.attested().text.is_some());
        let case = |(index, lower): (usize, &String)| {
            let by_ending = || {
                let mut usages = ending_keys(lower).filter_map(|ending| usual.get(&ending));
                usages.find(|usage| usage.frequency > 1)?.case
            };
            match self.usage(lower).and_then(|usage| usage.case) {
                _ if !is_plain_word(&words[index]) => None,
                // The tagger tells *US* from *us* by the context.
                _ if Case::of(&words[index].form) == Case::Upper && is_acronym(lower) => None,
                Some(Case::Lower) if is_name(index) || is_name(index.wrapping_sub(1)) => {
                    Some((Case::Title, true))
                }
                Some(case) => Some((case, true)),
                None if lower.chars().count() <= MAX_ACRONYM => None,
                // With plain text at hand, a word that is still unknown is most likely a name.
                None if has_text => Some((Case::Title, false)),
                None => Some((by_ending().unwrap_or(Case::Lower), false)),
            }
        };
        lower.iter().enumerate().map(case).collect()
    }

    fn recase_capitals(&self, words: &mut [Word], run: Range<usize>) {
        let cases = self.usual_cases(&words[run.clone()]);
        // A run without any common word is a name, or a list of acronyms.
        if cases.iter().flatten().any(|&(case, _)| case == Case::Lower) {
            for (index, (case, _)) in run.zip(cases).filter_map(|(i, case)| Some((i, case?))) {
                self.set_case(words, index, case);
            }
        }
    }

    fn recase_title(&self, words: &mut [Word]) {
        let cases = self.usual_cases(words).into_iter().enumerate();
        let is_styled =
            |index: usize| Case::of(&words[index].form) == Case::Title && !is_initial(words, index);
        let mut styled = Vec::from_iter(cases.filter(|&(index, _)| is_styled(index)));
        let count = styled.len();
        styled.retain(|(_, case)| matches!(case, Some((Case::Lower, _))));
        // Nouns and adjectives alone are as likely to be a name, such as *Stock Exchange*.
        let is_clause = styled.iter().any(|&(index, case)| {
            let is_nominal = |tagger: &Tagger| tagger.is_nominal(&words[index].form);
            matches!(case, Some((_, true))) && !self.tagger.is_some_and(is_nominal)
        });
        if is_clause && styled.len() >= 2 && 2 * styled.len() >= count {
            styled.iter().for_each(|&(index, _)| self.set_case(words, index, Case::Lower));
        }
    }

    fn set_case(&self, words: &mut [Word], index: usize, case: Case) {
        let lower = lower_case(&words[index].form);
        words[index].form = match case {
            Case::Upper => return,
            Case::Title => title(&lower, self.letters),
            Case::Lower if self.capitals.starts_with_capital && is_initial(words, index) => {
                capitalize(&lower, self.letters)
            }
            Case::Lower => lower,
        }
        .into();
    }
}

impl Store for Capitals {
    type Stored = stored::Capitals;

    fn store(&self) -> Self::Stored {
        stored::Capitals {
            usual: self.usual.store(),
            starts_with_capital: self.starts_with_capital,
            has_lost_letters: self.has_lost_letters,
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::Capitals { usual, starts_with_capital, has_lost_letters } = stored;
        Ok(Self { usual: WordList::restore(usual)?, starts_with_capital, has_lost_letters })
    }
}
