//! Learns from plain text which words exist, how they are capitalised, which report speech, and which
//! are abbreviations. The last follows Punkt (Kiss and Strunk 2006).

use hashbrown::HashMap;

use crate::corpus::Folding;
use crate::hash;
use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::multiword::lower;
use crate::tokenizer::pretokenize::{Class, ends_paragraph, scan_all};
use crate::tokenizer::usage::{Abbreviation, Case, Usage};

/// A word that occurs less often may be a misspelling, and shows too little of its use.
const MIN_COUNT: u32 = 2;
/// The most words that are kept. The commonest are.
const MAX_WORDS: usize = 200_000;
/// The fewest periods that make an abbreviation, and the most letters in one.
const MIN_PERIODS: u32 = 3;
const MAX_LETTERS: usize = 8;
/// Punkt's threshold on the scaled log-likelihood ratio.
const PUNKT_THRESHOLD: f64 = 0.3;

/// A pre-token, with the space after it.
#[derive(Clone, Copy)]
struct Seen {
    key: u32,
    class: Class,
    /// Its number of letters, or 0 if it is no word.
    letters: usize,
    /// Its first character.
    first: char,
    is_all_caps: bool,
    is_spaced: bool,
}

/// The uses of a word in one spelling: in lower case, or with a capital.
#[derive(Default)]
struct Uses {
    total: u32,
    /// How often it follows a small letter or a comma, and so does not start a sentence.
    inside: u32,
    periods: u32,
    /// How often its period is followed by a small letter or a comma, and how often by a number.
    before_lower: u32,
    before_number: u32,
    /// The keys of the capitalised words that follow its period.
    before_capitals: Vec<u32>,
}

#[derive(Default)]
struct WordCounts {
    letters: usize,
    /// In lower case, and with a capital.
    uses: [Uses; 2],
    /// How often it closely follows a quotation, in the same sentence.
    after_speech: u32,
}

impl WordCounts {
    fn total(&self) -> u32 {
        self.uses[0].total + self.uses[1].total
    }

    fn case(&self) -> Case {
        let (lower, upper) = (self.uses[0].total, self.uses[1].inside);
        match lower + upper {
            0 => Case::Unknown,
            all if 12 * upper <= all => Case::Lower,
            all if 3 * lower <= all => Case::Upper,
            _ => Case::Mixed,
        }
    }
}

/// The counts of a plain text, by the keys of its words.
#[derive(Default)]
pub(super) struct TextCounts {
    words: HashMap<u32, WordCounts>,
}

impl TextCounts {
    pub(super) fn of(text: &str, folding: &Folding) -> Self {
        let (mut counts, mut paragraph) = (Self::default(), Vec::new());
        let mut cache = HashMap::<&str, Seen>::new();
        scan_all(text, |span| {
            let written = span.stand_in.unwrap_or(span.text(text));
            let seen = *cache.entry(written).or_insert_with(|| describe(written, folding));
            paragraph.push(Seen { is_spaced: span.spaced, ..seen });
            if ends_paragraph(span.gap(text)) || span.next == text.len() {
                counts.add(&std::mem::take(&mut paragraph));
            }
        });
        counts
    }

    fn add(&mut self, paragraph: &[Seen]) {
        for (index, word) in paragraph.iter().enumerate().filter(|(_, word)| word.letters > 0) {
            let (before, after) = (&paragraph[..index], &paragraph[index + 1..]);
            let counts = self.words.entry(word.key).or_default();
            counts.letters = word.letters;
            counts.after_speech += u32::from(word.class == Class::Lower && follows_speech(before));
            // A part of `don't` or `e.g.` is no word of its own, and capitals alone show nothing.
            let is_attached =
                |p: &Seen| !p.is_spaced && !matches!(p.class, Class::Opening | Class::Quote);
            if word.is_all_caps
                || before.iter().rev().take(2).take_while(|p| !p.is_spaced).any(is_attached)
            {
                continue;
            }
            let uses = &mut counts.uses[usize::from(word.class == Class::Upper)];
            uses.total += 1;
            uses.inside +=
                u32::from(before.last().is_some_and(|p| p.class == Class::Lower || p.first == ','));
            match after {
                [period, rest @ ..] if period.first == '.' && !word.is_spaced => {
                    uses.add_period(period, rest)
                }
                _ => {}
            }
        }
    }

    /// Records in `lexicon` what the text shows of each word.
    pub(super) fn add_to(&self, lexicon: &mut TokenLexicon) {
        let mut words: Vec<_> =
            self.words.iter().filter(|(_, word)| word.total() >= MIN_COUNT).collect();
        words.sort_unstable_by_key(|&(&key, word)| (std::cmp::Reverse(word.total()), key));
        let all_uses = || self.words.values().flat_map(|word| &word.uses);
        let periods: f64 = all_uses().map(|uses| f64::from(uses.periods)).sum();
        let rate = periods / all_uses().map(|uses| f64::from(uses.total)).sum::<f64>();
        for (&key, word) in words.into_iter().take(MAX_WORDS) {
            let usage = lexicon.usage_mut(key);
            usage.add(Usage::ATTESTED);
            usage.set_case(word.case());
            for (uses, is_capitalized) in word.uses.iter().zip([false, true]) {
                if let Some(kind) = self.abbreviation(uses, word.letters, rate) {
                    usage.set_abbreviation(is_capitalized, kind);
                }
            }
        }
        self.add_reporting_verbs(lexicon);
    }

    pub(super) fn add_reporting_verbs(&self, lexicon: &mut TokenLexicon) {
        for (&key, word) in &self.words {
            if word.after_speech >= MIN_COUNT && 30 * word.after_speech >= word.total() {
                lexicon.usage_mut(key).add(Usage::REPORTING);
            }
        }
    }

    /// The kind of abbreviation that a word with these `uses` is. `rate` is the share of all words that
    /// a period follows.
    fn abbreviation(&self, uses: &Uses, letters: usize, rate: f64) -> Option<Abbreviation> {
        let Uses { total, periods, before_lower, before_number, .. } = *uses;
        if periods < MIN_PERIODS || !(2..=MAX_LETTERS).contains(&letters) {
            return None;
        }
        let starts =
            |key: &&u32| self.words.get(*key).is_some_and(|word| word.case() == Case::Lower);
        let sentences = uses.before_capitals.iter().filter(starts).count() as u32;
        let names = uses.before_capitals.len() as u32 - sentences;
        // Punkt's test fails for a word that often lacks its period, so what follows the period counts too.
        let goes_on = before_lower + before_number + names;
        let is_abbreviation = goes_on > 0
            && punkt_score(total, periods, letters, rate) >= PUNKT_THRESHOLD
            || 2 * periods >= total && goes_on >= 2 * MIN_PERIODS && 4 * goes_on >= 3 * periods;
        if is_abbreviation {
            Some(if 3 * names >= 2 * periods { Abbreviation::Title } else { Abbreviation::Plain })
        } else {
            (before_number >= MIN_PERIODS && 2 * before_number >= periods)
                .then_some(Abbreviation::BeforeNumber)
        }
    }
}

impl Uses {
    fn add_period(&mut self, period: &Seen, after: &[Seen]) {
        let next = after.first();
        if next.is_some_and(|next| !period.is_spaced && (next.letters > 0 || next.first == '.')) {
            return;
        }
        self.periods += 1;
        match next.map(|next| (next.class, next.key)) {
            Some((Class::Lower | Class::Pause, _)) => self.before_lower += 1,
            Some((Class::Number, _)) => self.before_number += u32::from(period.is_spaced),
            Some((Class::Upper, key)) => self.before_capitals.push(key),
            _ => {}
        }
    }
}

fn describe(written: &str, folding: &Folding) -> Seen {
    let folded = folding.apply(written);
    let (class, first) = (Class::of(&folded), folded.chars().next().unwrap_or(' '));
    let is_letters = class.is_word() && class != Class::Number;
    let letters = if is_letters { folded.chars().count() } else { 0 };
    let is_all_caps = class == Class::Upper && letters > 1 && !folded.contains(char::is_lowercase);
    let key = hash::symbol(&lower(written, folding));
    Seen { key, class, letters, first, is_all_caps, is_spaced: false }
}

/// Whether `before` ends with a quotation that does not end its sentence, and then at most a name or a pronoun.
fn follows_speech(before: &[Seen]) -> bool {
    let words = before.iter().rev().take(3).take_while(|p| p.letters > 0).count();
    let (marks, subject) = before.split_at(before.len() - words);
    let has_name = words > 0 && subject.iter().all(|word| word.class == Class::Upper);
    let goes_on = |mark: &Seen| mark.first == ',' || matches!(mark.first, '?' | '!') && !has_name;
    (words <= 1 || has_name)
        && matches!(marks, [.., a, b] if !a.is_spaced
            && (goes_on(a) && b.class == Class::Quote || a.class == Class::Quote && b.first == ','))
}

/// Punkt's evidence that a word is an abbreviation: the log-likelihood ratio that it nearly always has a
/// period, lowered for each letter and for each occurrence without a period.
fn punkt_score(total: u32, periods: u32, letters: usize, rate: f64) -> f64 {
    let (with, without, letters) = (f64::from(periods), f64::from(total - periods), letters as f64);
    let likelihood = |rate: f64| with * rate.ln() + without * (1.0 - rate).ln();
    2.0 * (likelihood(0.99) - likelihood(rate.clamp(1e-6, 0.99)))
        * (-letters).exp()
        * letters.powf(-without)
}
