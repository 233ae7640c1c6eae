//! Tells whether a text is plainly not in a model's language, by the words that the model knows.

use crate::corpus::Sentence;
use crate::tagger::Tagger;

/// A text with fewer letters than this in its uncapitalised words is too short to be checked.
const MIN_LETTERS: usize = 250;
/// A word is common if more than one in this many training words is that word. Common words make up
/// about half of a text in the same language.
const COMMON: u64 = 1000;

/// Counts of the words in a text. Capitalised words do not count, as names belong to no language.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LanguageEvidence {
    letters: usize,
    words: usize,
    /// The words that occur in the training data, and those that are common there.
    known: usize,
    common: usize,
    /// The words of sentences that by themselves look like the model's language.
    in_native_sentences: usize,
}

impl LanguageEvidence {
    /// `training_words` is the number of words that `tagger` was trained on.
    pub(super) fn of(sentence: &Sentence, tagger: &Tagger, training_words: usize) -> Self {
        let mut counts = Self::default();
        for form in sentence.words.iter().map(|word| word.form()) {
            let is_word = form.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
                && !form.contains(|c: char| c.is_numeric() || "@/_".contains(c));
            if is_word {
                let frequency = tagger.frequency(form);
                counts.letters += form.chars().count();
                counts.words += 1;
                counts.known += usize::from(frequency > 0);
                counts.common += usize::from(COMMON * frequency > training_words as u64);
            }
        }
        let Self { words, known, common, .. } = counts;
        if common >= 2 && 4 * common >= words && 4 * known >= 3 * words {
            counts.in_native_sentences = words;
        }
        counts
    }

    /// Whether the text is long enough to check, and no sizeable part of it is in the model's language.
    pub(super) fn is_foreign(&self) -> bool {
        self.letters >= MIN_LETTERS
            && 5 * self.common < self.words
            && 5 * self.known < 3 * self.words
            && 20 * self.in_native_sentences < self.words
    }
}

impl std::ops::AddAssign for LanguageEvidence {
    fn add_assign(&mut self, other: Self) {
        self.letters += other.letters;
        self.words += other.words;
        self.known += other.known;
        self.common += other.common;
        self.in_native_sentences += other.in_native_sentences;
    }
}
