//! How a word is used in the treebank and in plain text, in 16 bits. Model files store these bits.

use std::ops::Range;

/// How a word is written inside a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Unknown,
    Lower,
    Mixed,
    /// It has a capital, as a name does.
    Upper,
}

/// The kind of abbreviation that a word is when a period follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Abbreviation {
    /// It is an abbreviation only before a number, as *No.* is.
    BeforeNumber = 1,
    /// It may end a sentence, as *etc.* does.
    Plain,
    /// It belongs to what follows, as *Prof.* does.
    Title,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Usage(pub(super) u16);

impl Usage {
    /// It is a word of the treebank, alone or in a multiword token.
    pub(super) const WORD: u16 = 1;
    /// It occurs in plain text.
    pub(super) const ATTESTED: u16 = 2;
    /// A longer word of the treebank starts with these few letters.
    pub(super) const WORD_START: u16 = 4;
    /// It reports speech after a quotation, as *asked* does.
    pub(super) const REPORTING: u16 = 8;
    /// The treebank has a token that consists of an apostrophe and this word, as *'em* does.
    pub(super) const ELIDED: u16 = 1 << 10;
    /// The lengths, in letters, of the starts of words that are recorded.
    pub(super) const WORD_START_LENGTHS: Range<usize> = 2..5;
    const CASE_SHIFT: u16 = 4;
    /// The kind of abbreviation takes two bits for the word in lower case, and two for it with a capital.
    const ABBREVIATION_SHIFTS: [u16; 2] = [6, 8];

    /// Whether any of the `flags` is set.
    pub(super) fn has(self, flags: u16) -> bool {
        self.0 & flags != 0
    }

    pub(super) fn add(&mut self, flags: u16) {
        self.0 |= flags;
    }

    pub(super) fn is_known_word(self) -> bool {
        self.has(Self::WORD | Self::ATTESTED)
    }

    pub(super) fn case(self) -> Case {
        [Case::Unknown, Case::Lower, Case::Mixed, Case::Upper][self.field(Self::CASE_SHIFT)]
    }

    pub(super) fn set_case(&mut self, case: Case) {
        self.set_field(Self::CASE_SHIFT, case as u16);
    }

    /// An abbreviation in lower case may take a capital, but *Sat.* says nothing about *sat*.
    pub(super) fn abbreviation(self, is_capitalized: bool) -> Option<Abbreviation> {
        use Abbreviation::{BeforeNumber, Plain, Title};
        let [lower, capitalized] = Self::ABBREVIATION_SHIFTS
            .map(|shift| [None, Some(BeforeNumber), Some(Plain), Some(Title)][self.field(shift)]);
        capitalized.filter(|_| is_capitalized).or(lower)
    }

    pub(super) fn set_abbreviation(&mut self, is_capitalized: bool, kind: Abbreviation) {
        self.set_field(Self::ABBREVIATION_SHIFTS[usize::from(is_capitalized)], kind as u16);
    }

    fn field(self, shift: u16) -> usize {
        usize::from(self.0 >> shift & 3)
    }

    fn set_field(&mut self, shift: u16, value: u16) {
        self.0 = self.0 & !(3 << shift) | value << shift;
    }
}
