//! Mistakes in a source file, shown on their line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use strsim::osa_distance;

use super::Sources;
use crate::error::{Error, SourceError, SourceSpan};

/// The longest names that are compared for a suggestion, which takes quadratic time.
const MAX_COMPARED: usize = 64;

/// A range of bytes in one of a program's [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) file: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    /// The span with the name of its file, its line and its column.
    pub(crate) fn locate(self, sources: &Sources) -> SourceSpan {
        let text = sources.text(self.file);
        let before = text.get(..self.start).unwrap_or(text);
        SourceSpan {
            file: sources.name(self.file).to_owned(),
            line: 1 + before.matches('\n').count(),
            column: 1 + before.chars().rev().take_while(|&c| c != '\n').count(),
            bytes: before.len()..self.end.clamp(before.len(), text.len()),
        }
    }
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
}

impl Diagnostic {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Says that `name` is no known `kind` of thing, and suggests the nearest that is.
    pub(crate) fn unknown<'a>(
        span: Span,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let help = nearest(name, known).map(|other| format!("the nearest known name is `{other}`"));
        Self { span, message: format!("unknown {kind} `{name}`"), help }
    }

    /// The error that shows the source line with the span marked.
    pub(crate) fn render(&self, sources: &Sources) -> Error {
        Error::Source(Box::new(self.source_error(sources)))
    }

    /// As [`Self::render`], with a last line that names the `input` on which the program failed.
    pub(crate) fn render_on(&self, sources: &Sources, input: Error) -> Error {
        let error = self.source_error(sources);
        let report = format!("{}\n{input}", error.report);
        Error::Source(Box::new(SourceError { report, ..error }))
    }

    fn source_error(&self, sources: &Sources) -> SourceError {
        let span = self.span.locate(sources);
        let snippet = Snippet::source(sources.text(self.span.file))
            .path(sources.name(self.span.file))
            .annotation(AnnotationKind::Primary.span(span.bytes.clone()));
        let mut group = Level::ERROR.no_name().primary_title(&self.message).element(snippet);
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        let report = Renderer::plain().render(&[group]);
        SourceError { message: self.message.clone(), span: Some(span), report }
    }
}
