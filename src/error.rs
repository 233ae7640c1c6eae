//! The one error type of the library.

/// The result of any fallible call of this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, worded for the person who has to fix it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{file}: {cause}")]
    Io {
        /// The file's name.
        file: String,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A treebank, text, lexicon or vector file is at fault.
    #[error("{file}:{line}: {message}")]
    Input {
        /// The file's name.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// The fault.
        message: String,
    },
    /// A grammar, template file or query is at fault.
    #[error(transparent)]
    Source(Box<SourceError>),
    /// The input is not in the format in which it was to be read.
    #[error("{0}")]
    Format(String),
    /// An option, such as a field of [`ParseOptions`](crate::ParseOptions), is out of range, or does not suit
    /// the model or the data.
    #[error("the option `{name}` {problem}")]
    Option {
        /// The name of the field, such as `k_best`.
        name: &'static str,
        /// The rest of a sentence that starts with the name, such as "must be from 1 to 1000".
        problem: String,
    },
    /// A model is damaged, or newer than this program.
    #[error("{0}")]
    Model(String),
    /// The request cannot be met with these settings, this model or this data.
    #[error("{0}")]
    Invalid(String),
    /// The text is plainly not in the language of a model that the user did not choose.
    #[error("{0}")]
    Language(String),
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A mistake in a grammar, a template file or a query.
///
/// It displays as a report for a terminal, which quotes the source line and marks the mistake in it.
#[derive(Debug, thiserror::Error)]
#[error("{report}")]
pub struct SourceError {
    /// What is wrong, without the quoted source.
    pub message: String,
    /// Where it is. A mistake of the program as a whole, such as an endless derivation, has no span.
    pub span: Option<SourceSpan>,
    pub(crate) report: String,
}

/// A stretch of a grammar, a template file or a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceSpan {
    /// The file's name.
    pub file: String,
    /// The line on which the stretch starts, counted from 1.
    pub line: usize,
    /// The column at which it starts, counted in characters from 1.
    pub column: usize,
    /// Its bytes in the text of the file, as UTF-8.
    pub bytes: std::ops::Range<usize>,
}

impl std::fmt::Display for SourceSpan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Error {
    /// A mistake in a grammar or a template file that belongs to no single place in it.
    pub(crate) fn program(message: String) -> Self {
        Self::Source(Box::new(SourceError { report: message.clone(), message, span: None }))
    }

    /// The error for a `name` that is none of the variants of an enum that users choose from.
    pub(crate) fn unknown_name<T: strum::VariantNames>(name: &str) -> Self {
        Self::Invalid(format!("unknown name `{name}`; choose from {}", T::VARIANTS.join(", ")))
    }

    pub(crate) fn option(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Option { name, problem: problem.into() }
    }

    pub(crate) fn io(file: impl std::fmt::Display, cause: std::io::Error) -> Self {
        Self::Io { file: file.to_string(), cause }
    }

    pub(crate) fn input(file: &str, line: usize, message: impl Into<String>) -> Self {
        Self::Input { file: file.to_owned(), line, message: message.into() }
    }
}
