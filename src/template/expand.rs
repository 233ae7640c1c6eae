//! Follows includes, substitutes `let` and `for` names, and multiplies out braces. For example,
//! `{s0, b0}.upos + s1.form` expands to `s0.upos + s1.form` and `b0.upos + s1.form`.

use super::value::{PathSegment, ValueExpr};
use super::word::Attribute;
use crate::error;
use crate::syntax::feat::{self, Expression, Loop, Name, Segment, Statement};
use crate::syntax::{Ast, Diagnostic, Sources, Span, read_clauses_of};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The most templates in a program.
const MAX_TEMPLATES: usize = 4096;
/// The most values and path segments that expansion may build in all.
const MAX_WORK: usize = 2_000_000;
/// The most values and path segments in one template.
const MAX_SIZE: usize = 128;

/// A template as the values that it joins. Its mark is the prefix before a colon, as in `move: s0.upos`.
pub(super) struct ExpandedTemplate {
    pub(super) mark: Option<Name>,
    pub(super) parts: Vec<ValueExpr>,
    pub(super) group: String,
    pub(super) span: Span,
}

/// What an expression multiplies out to: alternatives, each a list of joined values.
type Alternatives = Vec<Vec<ValueExpr>>;

/// A name that `let` or `for` defines.
struct Definition {
    name: String,
    value: Alternatives,
    is_loop: bool,
}

impl Definition {
    /// The indices that the name stands for in brackets, if all its values are plain names. A
    /// `let` that abbreviates an attribute does not count: after `let case = feats[Case]`,
    /// `feats[case]` still reads the feature called `case`.
    fn indices(&self) -> Option<Vec<Name>> {
        let is_plain = |segment: &PathSegment| {
            segment.arguments.is_empty()
                && (self.is_loop || !Attribute::NAMES.contains(&segment.name.as_str()))
        };
        let index = |parts: &Vec<ValueExpr>| match &parts[..] {
            [ValueExpr::Path(path)] if !matches!(&path[..], [segment] if is_plain(segment)) => None,
            [value @ (ValueExpr::Path(_) | ValueExpr::Number(..))] => {
                Some(Name { text: value.to_string(), span: value.span() })
            }
            _ => None,
        };
        self.value.iter().map(index).collect()
    }
}

#[derive(Default)]
struct Expander {
    /// Later definitions hide earlier ones.
    names: Vec<Definition>,
    templates: Vec<ExpandedTemplate>,
    clauses: Vec<Ast>,
    included: Vec<usize>,
    work: usize,
}

/// The names that a program's templates use.
#[derive(Default)]
pub(crate) struct UsedNames {
    /// The marks of the templates, and the names that their paths start with.
    pub(crate) leading: Vec<String>,
    /// The names that follow a dot.
    pub(crate) later: Vec<String>,
}

pub(crate) fn used_names(sources: &mut Sources) -> error::Result<UsedNames> {
    let mut names = UsedNames::default();
    for template in expand(sources)?.0 {
        names.leading.extend(template.mark.map(|mark| mark.text));
        let mut pending = template.parts;
        while let Some(value) = pending.pop() {
            match value {
                ValueExpr::Equal(sides) => pending.extend(*sides),
                ValueExpr::Path(mut segments) => {
                    let first = segments.swap_remove(0);
                    names.leading.push(first.name);
                    names.later.extend(segments.into_iter().map(|segment| segment.name));
                    pending.extend(first.arguments);
                }
                ValueExpr::Number(..) | ValueExpr::List(..) | ValueExpr::Text(..) => {}
            }
        }
    }
    Ok(names)
}

/// The templates of a program, and the clauses of the `.rules` files that it includes.
pub(super) fn expand(sources: &mut Sources) -> error::Result<(Vec<ExpandedTemplate>, Vec<Ast>)> {
    let mut expander = Expander::default();
    expander.file(sources, 0, "main").map_err(|mistake| mistake.render(sources))?;
    Ok((expander.templates, expander.clauses))
}

pub(crate) fn groups(sources: &mut Sources) -> error::Result<Vec<String>> {
    let mut groups = Vec::new();
    for template in expand(sources)?.0 {
        if !groups.contains(&template.group) {
            groups.push(template.group);
        }
    }
    Ok(groups)
}

impl Expander {
    fn file(&mut self, sources: &mut Sources, file: usize, group: &str) -> Result<()> {
        self.included.push(file);
        let mut group = group.to_owned();
        for statement in feat::parse(sources.text(file), file)? {
            match statement {
                Statement::Include(name) => {
                    let included = sources.include(&name.text, name.span)?;
                    if self.included.contains(&included) {
                        continue;
                    } else if name.text.ends_with(".rules") {
                        self.included.push(included);
                        self.clauses.extend(read_clauses_of(
                            sources,
                            included,
                            &mut self.included,
                        )?);
                    } else {
                        self.file(sources, included, &group)?;
                    }
                }
                Statement::Let(name, body) => {
                    let value = self.expression(&body)?;
                    self.names.push(Definition { name: name.text, value, is_loop: false });
                }
                Statement::Group(name) => group = name.text,
                Statement::Drop(name) => {
                    let known = self.templates.iter().map(|template| template.group.as_str());
                    if !known.clone().any(|group| group == name.text) {
                        return Err(Diagnostic::unknown(name.span, "group", &name.text, known));
                    }
                    self.templates.retain(|template| template.group != name.text);
                }
                Statement::Template { mark, body, loops, span } => {
                    if loops.len() > 8 {
                        return Err(Diagnostic::new(span, "more than 8 `for` clauses"));
                    }
                    for parts in self.unroll(&body, &loops, span)? {
                        let (mark, group) = (mark.clone(), group.clone());
                        self.templates.push(ExpandedTemplate { mark, parts, group, span });
                    }
                    check_count(self.templates.len(), span)?;
                }
            }
        }
        Ok(())
    }

    fn unroll(&mut self, body: &Expression, loops: &[Loop], span: Span) -> Result<Alternatives> {
        let Some(((name, range), inner)) = loops.split_first() else {
            return self.expression(body);
        };
        let mut expanded = Vec::new();
        for value in self.expression(range)? {
            let (name, value) = (name.text.clone(), vec![value]);
            self.names.push(Definition { name, value, is_loop: true });
            expanded.extend(self.unroll(body, inner, span)?);
            self.names.pop();
            check_count(expanded.len(), span)?;
        }
        Ok(expanded)
    }

    fn expression(&mut self, expression: &Expression) -> Result<Alternatives> {
        match expression {
            Expression::Number(number, span) => Ok(vec![vec![ValueExpr::Number(*number, *span)]]),
            Expression::List(list, span) => Ok(vec![vec![ValueExpr::List(list.clone(), *span)]]),
            Expression::Text(Name { text, span }) => {
                Ok(vec![vec![ValueExpr::Text(text.clone(), *span)]])
            }
            Expression::Join(parts, span) => self.join(parts, *span),
            Expression::Equal(sides, span) => {
                let pair = |sides: Vec<_>| sides.try_into().map_err(|_| bad_join(*span));
                let pairs = self.join(&sides[..], *span)?.into_iter().map(pair);
                pairs.map(|pair| Ok(vec![ValueExpr::Equal(pair?)])).collect()
            }
            Expression::Path(segments, span) => {
                let mut paths = self.segment(&segments[0], 0, *span)?;
                for (position, segment) in segments.iter().enumerate().skip(1) {
                    let next = self.segment(segment, position, *span)?;
                    paths = self.product(&paths, &next, *span)?;
                    for parts in &mut paths {
                        let [left, right] = &parts[..] else { return Err(bad_join(*span)) };
                        *parts = vec![ValueExpr::Path([left.path()?, right.path()?].concat())];
                    }
                }
                Ok(paths)
            }
        }
    }

    fn join(&mut self, parts: &[Expression], span: Span) -> Result<Alternatives> {
        parts.iter().try_fold(vec![Vec::new()], |before, part| {
            let next = self.expression(part)?;
            self.product(&before, &next, span)
        })
    }

    /// Expands the segment at `position` of a path. After a dot, a name can stand only for paths.
    fn segment(&mut self, segment: &Segment, position: usize, span: Span) -> Result<Alternatives> {
        let is_path = |parts: &Vec<_>| matches!(parts[..], [ValueExpr::Path(_)]);
        let mut expanded = Vec::new();
        match segment {
            Segment::Braces(braced) => {
                for alternative in braced {
                    expanded.extend(self.expression(alternative)?);
                    check_count(expanded.len(), span)?;
                }
            }
            Segment::Named { name, arguments, indices } => {
                if let Some(Definition { value, .. }) = self.definition(&name.text)
                    && arguments.is_empty()
                    && indices.is_empty()
                    && (position == 0 || value.iter().all(is_path))
                {
                    // The product with one empty alternative is a copy that counts against the limits.
                    return self.product(&value.clone(), &vec![Vec::new()], span);
                }
                let lists = self.join(arguments, span)?;
                let indices = self.indices(indices, span)?;
                check_count(lists.len() * indices.len(), span)?;
                for list in lists {
                    if list.len() != arguments.len() {
                        return Err(bad_join(span));
                    }
                    let bare = indices.is_empty().then_some(None);
                    expanded.extend(indices.iter().cloned().map(Some).chain(bare).map(|index| {
                        let (name, span, arguments) = (name.text.clone(), name.span, list.clone());
                        let index_span = index.as_ref().map_or(span, |index| index.span);
                        let index = index.map(|index| index.text);
                        let segment = PathSegment { name, arguments, index, span, index_span };
                        vec![ValueExpr::Path(vec![segment])]
                    }));
                }
            }
        }
        Ok(expanded)
    }

    fn definition(&self, name: &str) -> Option<&Definition> {
        self.names.iter().rev().find(|definition| definition.name == name)
    }

    /// Substitutes defined names in the indices that are `written` in one pair of brackets.
    fn indices(&self, written: &[Name], span: Span) -> Result<Vec<Name>> {
        let mut indices = Vec::new();
        for index in written {
            let literal = |text: &str| vec![Name { text: text.to_owned(), span: index.span }];
            let values = |name: &str| self.definition(name)?.indices();
            let (feature, layer) = index.layered();
            match (index.unquoted(), values(feature), layer.and_then(values)) {
                (Some(text), ..) => indices.extend(literal(text)),
                (None, None, None) => indices.push(index.clone()),
                (None, Some(features), _) if layer.is_none() => indices.extend(features),
                (None, features, layers) => {
                    let features = features.unwrap_or_else(|| literal(feature));
                    let layers = layers.or_else(|| layer.map(literal)).unwrap_or_default();
                    check_count(features.len() * layers.len(), span)?;
                    for Name { text, span } in features {
                        let texts = layers.iter().map(|layer| format!("{text}[{}]", layer.text));
                        indices.extend(texts.map(|text| Name { text, span }));
                    }
                }
            }
            check_count(indices.len(), span)?;
        }
        Ok(indices)
    }

    /// The Cartesian product: each alternative of `a` concatenated with each alternative of `b`.
    fn product(&mut self, a: &Alternatives, b: &Alternatives, span: Span) -> Result<Alternatives> {
        check_count(a.len() * b.len(), span)?;
        let mut expanded = Vec::new();
        for (left, right) in a.iter().flat_map(|left| b.iter().map(move |right| (left, right))) {
            let size: usize = left.iter().chain(right).map(ValueExpr::size).sum();
            self.work += size;
            if size > MAX_SIZE || self.work > MAX_WORK {
                let limits = format!("{MAX_SIZE} terms in a template, {MAX_WORK} in a program");
                let message = format!("this expands past the limit: {limits}");
                return Err(Diagnostic::new(span, message));
            }
            expanded.push([&left[..], &right[..]].concat());
        }
        Ok(expanded)
    }
}

fn bad_join(span: Span) -> Diagnostic {
    Diagnostic::new(span, "values joined by `+` cannot stand in a path, argument or comparison")
}

fn check_count(count: usize, span: Span) -> Result<()> {
    if count > MAX_TEMPLATES {
        let message = format!("this makes more than {MAX_TEMPLATES} templates");
        return Err(Diagnostic::new(span, message));
    }
    Ok(())
}
