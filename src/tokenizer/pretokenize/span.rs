//! The place of a pre-token in its text.

/// The pattern that holds a pre-token and the next one together in one token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bond {
    None,
    /// A domain, a path, a date, a version, or a word that is broken over a line.
    Sure,
    /// What may be a domain or the name of a file, or else two words that lack a space after a period.
    Name,
    /// A number with a decimal point, or words with an underscore between them.
    Likely,
}

/// Where a pre-token and the gap after it lie, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreTokenSpan {
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// The start of the next pre-token, or the end of the text.
    pub(crate) next: usize,
    /// Whether the gap separates words. A line break next to a script without spaces does not.
    pub(crate) spaced: bool,
    /// What templates and the GRU see in place of a URL or the like, which is a token by rule.
    pub(crate) stand_in: Option<&'static str>,
    pub(crate) bond: Bond,
}

impl PreTokenSpan {
    #[inline]
    pub(crate) fn text(self, text: &str) -> &str {
        &text[self.start..self.end]
    }

    #[inline]
    pub(crate) fn gap(self, text: &str) -> &str {
        &text[self.end..self.next]
    }
}
