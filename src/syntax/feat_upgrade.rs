//! Keeps the meaning of the templates that a model of format 1 stores.
//!
//! In that format an index is always literal: `feats[f]` reads the feature called `f`, even where
//! `for` or `let` defines that name. The model's weights belong to those templates, so such an
//! index is put in quotes when the model opens.

use hashbrown::HashSet;

use super::feat::{self, Expression, Name, Segment, Statement};

/// Rewrites the files of one program so that every index is literal. A file that cannot be parsed
/// stays as it is, and is refused when it is compiled.
pub(crate) fn quote_indices<'t>(files: impl IntoIterator<Item = &'t mut String>) {
    let mut defined = HashSet::new();
    let mut parsed = Vec::new();
    for text in files {
        let mut indices = Vec::new();
        for statement in feat::parse(text, 0).unwrap_or_default() {
            let definitions = match statement {
                Statement::Let(name, value) => vec![(name, value)],
                Statement::Template { body, loops, .. } => {
                    collect_indices(body, &mut indices);
                    loops
                }
                Statement::Include(_) | Statement::Group(_) | Statement::Drop(_) => continue,
            };
            for (name, value) in definitions {
                defined.insert(name.text);
                collect_indices(value, &mut indices);
            }
        }
        parsed.push((text, indices));
    }
    for (text, indices) in parsed {
        let (mut rewritten, mut copied) = (String::new(), 0);
        for index in indices {
            let (feature, layer) = index.layered();
            let is_defined = [feature].into_iter().chain(layer).any(|name| defined.contains(name));
            if is_defined || index.unquoted().is_some() {
                rewritten.extend([&text[copied..index.span.start], "\"", &index.text, "\""]);
                copied = index.span.end;
            }
        }
        *text = rewritten + &text[copied..];
    }
}

/// Appends the indices of `expression` in the order in which they are written.
fn collect_indices(expression: Expression, found: &mut Vec<Name>) {
    let mut visit = |parts: Vec<Expression>, indices: Vec<Name>| {
        parts.into_iter().for_each(|part| collect_indices(part, found));
        found.extend(indices);
    };
    match expression {
        Expression::Number(..) | Expression::List(..) | Expression::Text(_) => {}
        Expression::Equal(sides, _) => visit(Vec::from(*sides), Vec::new()),
        Expression::Join(parts, _) => visit(parts, Vec::new()),
        Expression::Path(segments, _) => segments.into_iter().for_each(|segment| match segment {
            Segment::Named { arguments, indices, .. } => visit(arguments, indices),
            Segment::Braces(alternatives) => visit(alternatives, Vec::new()),
        }),
    }
}
