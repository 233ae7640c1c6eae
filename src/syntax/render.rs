//! Turns a diagnostic into an error that shows its line of source text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Diagnostic, Sources, Span};
use crate::error::{Error, SourceError, SourceSpan};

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

impl Diagnostic {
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
