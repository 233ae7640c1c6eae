//! Mistakes in a source file, with suggestions for misspelt names.

use strsim::osa_distance;

/// The most bytes of a name that is compared for a suggestion, as edit distance takes quadratic time.
const MAX_COMPARED: usize = 64;

/// A range of bytes in one of a program's source files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) file: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

/// The known name that takes the fewest edits to reach from `name`. Case counts only in a tie.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let known = known.into_iter().filter(|other| name.len().max(other.len()) <= MAX_COMPARED);
    known.min_by_key(|&other| {
        (osa_distance(&lower, &other.to_lowercase()), osa_distance(name, other), other)
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    /// Whether it comes from [`Diagnostic::unknown`].
    pub(crate) is_unknown_name: bool,
}

impl Diagnostic {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, is_unknown_name: false }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The error "unknown `kind` `name`", which suggests the nearest of the `known` names.
    pub(crate) fn unknown<'a>(
        span: Span,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let help = nearest(name, known).map(|other| format!("the nearest known name is `{other}`"));
        Self { span, message: format!("unknown {kind} `{name}`"), help, is_unknown_name: true }
    }
}
