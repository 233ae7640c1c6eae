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
    /// A constant in double quotes.
    Text(String, Span),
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
            Self::Number(_, span) | Self::List(_, span) | Self::Text(_, span) => *span,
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

    /// The text of a number or of a constant in quotes.
    pub(super) fn constant(&self) -> Option<String> {
        match self {
            Self::Number(number, _) => Some(number.to_string()),
            Self::Text(text, _) => Some(text.clone()),
            _ => None,
        }
    }

    /// The name that is all there is to this value, as in `NOUN`.
    pub(crate) fn bare_name(&self) -> Option<&str> {
        match self.path() {
            Ok([segment]) if segment.bare().is_ok() => Some(&segment.name),
            _ => None,
        }
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Self::Number(..) | Self::Text(..) => 1,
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

    /// Whether the segment is `name` and nothing else.
    pub(crate) fn is(&self, name: &str) -> bool {
        self.name == name && self.bare().is_ok()
    }

    /// Checks that the segment has no arguments and no index.
    pub(crate) fn bare(&self) -> Result<(), Diagnostic> {
        match (&self.arguments[..], &self.index) {
            ([], None) => Ok(()),
            _ => Err(self.error("takes no argument or index")),
        }
    }

    /// The only argument of a segment such as `child(case)`.
    pub(crate) fn label_type(&self) -> Result<&str, Diagnostic> {
        let name = if let [only] = &self.arguments[..] { only.bare_name() } else { None };
        name.filter(|_| self.index.is_none()).ok_or_else(|| self.error("takes one label"))
    }

    /// The two paths of a segment such as `distance(s1, s0)`, or `None` if it has no arguments.
    pub(crate) fn two_words(&self) -> Result<Option<[&[Self]; 2]>, Diagnostic> {
        match (&self.arguments[..], &self.index) {
            ([], None) => Ok(None),
            ([one, other], None) => Ok(Some([one.path()?, other.path()?])),
            _ => Err(self.error("takes two words")),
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
            Self::Text(text, _) => write!(f, "\"{text}\""),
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
