//! The values that a template joins, after expansion: paths such as `s0.feats[Case]`, and their
//! arguments and comparisons.

use std::fmt;
use std::ops::RangeInclusive;

use crate::syntax::{Diagnostic, Span};

/// One value of a template, with no braces or defined names left.
#[derive(Clone, Debug)]
pub(crate) enum ValueExpr {
    Number(i32, Span),
    List(Vec<i32>, Span),
    Path(Vec<PathSegment>),
    Equal(Box<[ValueExpr; 2]>),
}

/// `name(arguments)[index]`, the part of a path between two dots.
#[derive(Clone, Debug)]
pub(crate) struct PathSegment {
    pub(crate) name: String,
    pub(crate) arguments: Vec<ValueExpr>,
    pub(crate) index: Option<String>,
    pub(crate) span: Span,
    /// Where the index is written, which may be in a `for` or `let`.
    pub(super) index_span: Span,
}

impl ValueExpr {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Number(_, span) | Self::List(_, span) => *span,
            Self::Path(segments) => segments[0].span,
            Self::Equal(sides) => sides[0].span(),
        }
    }

    /// The segments of a path, of which there is at least one.
    pub(crate) fn path(&self) -> Result<&[PathSegment], Diagnostic> {
        match self {
            Self::Path(segments) => Ok(segments),
            _ => Err(Diagnostic::new(self.span(), format!("expected a name, not `{self}`"))),
        }
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Self::Number(..) => 1,
            Self::List(numbers, _) => numbers.len(),
            Self::Path(path) => {
                path.len() + path.iter().flat_map(|s| &s.arguments).map(Self::size).sum::<usize>()
            }
            Self::Equal(sides) => 1 + sides[0].size() + sides[1].size(),
        }
    }
}

impl PathSegment {
    pub(crate) fn error(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(self.span, format!("`{}` {message}", self.name))
    }

    /// Checks that the segment has no arguments and no index.
    pub(crate) fn bare(&self) -> Result<(), Diagnostic> {
        match (&self.arguments[..], &self.index) {
            ([], None) => Ok(()),
            _ => Err(self.error("takes no argument or index")),
        }
    }

    /// The segment's only argument, a number in `range`.
    pub(crate) fn number(&self, range: RangeInclusive<i32>) -> Result<i32, Diagnostic> {
        let (low, high) = (range.start(), range.end());
        match (&self.arguments[..], &self.index) {
            ([ValueExpr::Number(number, _)], None) if range.contains(number) => Ok(*number),
            _ => Err(self.error(format_args!("takes one number from {low} to {high}"))),
        }
    }
}

/// The canonical spelling. It seeds the keys that models store, so it may never change.
impl fmt::Display for ValueExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number, _) => write!(f, "{number}"),
            Self::List(numbers, _) => write!(f, "[{}]", joined(numbers, ", ")),
            Self::Path(segments) => f.write_str(&joined(segments, ".")),
            Self::Equal(sides) => write!(f, "{} == {}", sides[0], sides[1]),
        }
    }
}

impl fmt::Display for PathSegment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.arguments.is_empty() {
            write!(f, "({})", joined(&self.arguments, ", "))?;
        }
        self.index.as_ref().map_or(Ok(()), |index| write!(f, "[{index}]"))
    }
}

pub(super) fn joined(items: &[impl fmt::Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
