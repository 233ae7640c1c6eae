//! Follows includes, substitutes `let` and `for` names, and multiplies out braces.

use std::fmt;
use std::ops::RangeInclusive;

use super::Attribute;
use crate::syntax::feat::{self, Expression, Name, Segment, Statement};
use crate::syntax::{Diagnostic, Sources, Span};

/// The most templates in a program.
const MAX_TEMPLATES: usize = 4096;
/// The most terms and steps that expansion may build.
const MAX_WORK: usize = 2_000_000;
/// The most terms and steps in one value.
const MAX_SIZE: usize = 128;

/// One value of a template, with no braces or defined names left.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Number(i32, Span),
    List(Vec<i32>, Span),
    Path(Vec<Step>),
    Equal(Box<[Term; 2]>),
}

/// `name(arguments)[index]`, one link of a path.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) arguments: Vec<Term>,
    pub(crate) index: Option<String>,
    pub(crate) span: Span,
    /// Where the index is written, which may be in a `for` or `let`.
    pub(super) index_span: Span,
}

impl Term {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Number(_, span) | Self::List(_, span) => *span,
            Self::Path(steps) => steps[0].span,
            Self::Equal(sides) => sides[0].span(),
        }
    }

    /// The steps of a path, of which there is at least one.
    pub(crate) fn path(&self) -> Result<&[Step], Diagnostic> {
        match self {
            Self::Path(steps) => Ok(steps),
            _ => Err(Diagnostic::new(self.span(), format!("expected a name, not `{self}`"))),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Number(..) => 1,
            Self::List(numbers, _) => numbers.len(),
            Self::Path(steps) => {
                steps.len() + steps.iter().flat_map(|s| &s.arguments).map(Self::size).sum::<usize>()
            }
            Self::Equal(sides) => 1 + sides[0].size() + sides[1].size(),
        }
    }
}

impl Step {
    pub(crate) fn error(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(self.span, format!("`{}` {message}", self.name))
    }

    /// Checks that the step has no arguments and no index.
    pub(crate) fn bare(&self) -> Result<(), Diagnostic> {
        match (&self.arguments[..], &self.index) {
            ([], None) => Ok(()),
            _ => Err(self.error("takes no argument or index")),
        }
    }

    /// The step's only argument, a number in `range`.
    pub(crate) fn number(&self, range: RangeInclusive<i32>) -> Result<i32, Diagnostic> {
        match (&self.arguments[..], &self.index) {
            ([Term::Number(number, _)], None) if range.contains(number) => Ok(*number),
            _ => {
                let (low, high) = range.into_inner();
                Err(self.error(format_args!("takes one number from {low} to {high}")))
            }
        }
    }
}

/// The canonical spelling. It seeds the keys that models store, so it may never change.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number, _) => write!(f, "{number}"),
            Self::List(numbers, _) => write!(f, "[{}]", joined(numbers, ", ")),
            Self::Path(steps) => f.write_str(&joined(steps, ".")),
            Self::Equal(sides) => write!(f, "{} == {}", sides[0], sides[1]),
        }
    }
}

impl fmt::Display for Step {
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

/// A template as the values that it joins.
pub(super) struct Expanded {
    pub(super) scope: Option<Name>,
    pub(super) terms: Vec<Term>,
    pub(super) group: String,
    pub(super) span: Span,
}

/// What an expression multiplies out to: alternatives, each a list of joined values.
type Alternatives = Vec<Vec<Term>>;

/// A name that `let` or `for` defines.
struct Definition {
    name: String,
    value: Alternatives,
    is_loop: bool,
}

impl Definition {
    /// The indices that the name stands for in brackets, if all its values are plain names. A
    /// `let` that abbreviates an attribute is none: after `let case = feats[Case]`, the index of
    /// `feats[case]` is still the feature `case`.
    fn indices(&self) -> Option<Vec<Name>> {
        let is_plain = |step: &Step| {
            step.arguments.is_empty()
                && (self.is_loop || !Attribute::NAMES.contains(&step.name.as_str()))
        };
        let index = |terms: &Vec<Term>| match &terms[..] {
            [Term::Path(steps)] if !matches!(&steps[..], [step] if is_plain(step)) => None,
            [term @ (Term::Path(_) | Term::Number(..))] => {
                Some(Name { text: term.to_string(), span: term.span() })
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
    templates: Vec<Expanded>,
    seen: Vec<usize>,
    work: usize,
}

/// The marks of a program's templates, and the names that their paths start with.
pub(crate) fn leading_names(sources: &mut Sources) -> crate::error::Result<Vec<String>> {
    let mut names = Vec::new();
    for template in expand(sources).map_err(|mistake| mistake.render(sources))? {
        names.extend(template.scope.map(|mark| mark.text));
        let mut pending = template.terms;
        while let Some(term) = pending.pop() {
            match term {
                Term::Equal(sides) => pending.extend(*sides),
                Term::Path(mut steps) => {
                    let first = steps.swap_remove(0);
                    names.push(first.name);
                    pending.extend(first.arguments);
                }
                Term::Number(..) | Term::List(..) => {}
            }
        }
    }
    Ok(names)
}

pub(super) fn expand(sources: &mut Sources) -> Result<Vec<Expanded>, Diagnostic> {
    let mut expander = Expander::default();
    expander.file(sources, 0, "main")?;
    Ok(expander.templates)
}

/// The names of a program's groups of templates, in order.
pub(crate) fn groups(sources: &mut Sources) -> crate::error::Result<Vec<String>> {
    let mut groups = Vec::new();
    for template in expand(sources).map_err(|mistake| mistake.render(sources))? {
        if !groups.contains(&template.group) {
            groups.push(template.group);
        }
    }
    Ok(groups)
}

impl Expander {
    fn file(&mut self, sources: &mut Sources, file: usize, group: &str) -> Result<(), Diagnostic> {
        self.seen.push(file);
        let mut group = group.to_owned();
        for statement in feat::parse(sources.text(file), file)? {
            match statement {
                Statement::Include(name) => {
                    let included = sources.include(&name.text, name.span)?;
                    if !self.seen.contains(&included) {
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
                Statement::Template { scope, body, loops, span } => {
                    if loops.len() > 8 {
                        return Err(Diagnostic::new(span, "more than 8 `for` clauses"));
                    }
                    for terms in self.looped(&body, &loops, span)? {
                        let (scope, group) = (scope.clone(), group.clone());
                        self.templates.push(Expanded { scope, terms, group, span });
                    }
                    check_count(self.templates.len(), span)?;
                }
            }
        }
        Ok(())
    }

    fn looped(
        &mut self,
        body: &Expression,
        loops: &[(Name, Expression)],
        span: Span,
    ) -> Result<Alternatives, Diagnostic> {
        let Some(((name, range), inner)) = loops.split_first() else {
            return self.expression(body);
        };
        let mut all = Vec::new();
        for value in self.expression(range)? {
            let (name, value) = (name.text.clone(), vec![value]);
            self.names.push(Definition { name, value, is_loop: true });
            all.extend(self.looped(body, inner, span)?);
            self.names.pop();
            check_count(all.len(), span)?;
        }
        Ok(all)
    }

    fn expression(&mut self, expression: &Expression) -> Result<Alternatives, Diagnostic> {
        match expression {
            Expression::Number(number, span) => Ok(vec![vec![Term::Number(*number, *span)]]),
            Expression::List(list, span) => Ok(vec![vec![Term::List(list.clone(), *span)]]),
            Expression::Join(parts, span) => self.joined(parts, *span),
            Expression::Equal(sides, span) => (self.joined(&sides[..], *span)?.into_iter())
                .map(|sides| Ok(vec![Term::Equal(sides.try_into().map_err(|_| plus(*span))?)]))
                .collect(),
            Expression::Path(segments, span) => {
                let mut paths = self.segment(&segments[0], true, *span)?;
                for segment in &segments[1..] {
                    let next = self.segment(segment, false, *span)?;
                    paths = self.product(&paths, &next, *span)?;
                    for terms in &mut paths {
                        let [left, right] = &terms[..] else { return Err(plus(*span)) };
                        *terms = vec![Term::Path([left.path()?, right.path()?].concat())];
                    }
                }
                Ok(paths)
            }
        }
    }

    fn joined(&mut self, parts: &[Expression], span: Span) -> Result<Alternatives, Diagnostic> {
        parts.iter().try_fold(vec![Vec::new()], |before, part| {
            let next = self.expression(part)?;
            self.product(&before, &next, span)
        })
    }

    fn segment(
        &mut self,
        segment: &Segment,
        first: bool,
        span: Span,
    ) -> Result<Alternatives, Diagnostic> {
        let mut all = Vec::new();
        match segment {
            Segment::Braces(alternatives) => {
                for alternative in alternatives {
                    all.extend(self.expression(alternative)?);
                    check_count(all.len(), span)?;
                }
            }
            Segment::Step { name, arguments, indices } => {
                if let Some(Definition { value, .. }) = self.definition(&name.text)
                    && arguments.is_empty()
                    && indices.is_empty()
                    && (first || value.iter().all(|terms| matches!(terms[..], [Term::Path(_)])))
                {
                    return self.product(&value.clone(), &vec![Vec::new()], span);
                }
                let lists = self.joined(arguments, span)?;
                let indices = self.indices(indices, span)?;
                check_count(lists.len() * indices.len(), span)?;
                for list in lists {
                    if list.len() != arguments.len() {
                        return Err(plus(span));
                    }
                    let bare = indices.is_empty().then_some(None);
                    all.extend(indices.iter().cloned().map(Some).chain(bare).map(|index| {
                        let (name, span, arguments) = (name.text.clone(), name.span, list.clone());
                        let index_span = index.as_ref().map_or(span, |index| index.span);
                        let index = index.map(|index| index.text);
                        vec![Term::Path(vec![Step { name, arguments, index, span, index_span }])]
                    }));
                }
            }
        }
        Ok(all)
    }

    fn definition(&self, name: &str) -> Option<&Definition> {
        self.names.iter().rev().find(|definition| definition.name == name)
    }

    /// The indices that those in one pair of brackets stand for.
    fn indices(&self, written: &[Name], span: Span) -> Result<Vec<Name>, Diagnostic> {
        let mut all = Vec::new();
        for index in written {
            let literal = |text: &str| vec![Name { text: text.to_owned(), span: index.span }];
            let values = |name: &str| self.definition(name)?.indices();
            let (feature, layer) = index.layered();
            match (index.unquoted(), values(feature), layer.and_then(values)) {
                (Some(text), ..) => all.extend(literal(text)),
                (None, None, None) => all.push(index.clone()),
                (None, features, layers) => {
                    let features = features.unwrap_or_else(|| literal(feature));
                    match layers.or_else(|| layer.map(literal)) {
                        None => all.extend(features),
                        Some(layers) => {
                            check_count(features.len() * layers.len(), span)?;
                            all.extend(features.iter().flat_map(|feature| {
                                layers.iter().map(|layer| Name {
                                    text: format!("{}[{}]", feature.text, layer.text),
                                    span: feature.span,
                                })
                            }));
                        }
                    }
                }
            }
            check_count(all.len(), span)?;
        }
        Ok(all)
    }

    /// Every alternative of `left` followed by every alternative of `right`.
    fn product(
        &mut self,
        left: &Alternatives,
        right: &Alternatives,
        span: Span,
    ) -> Result<Alternatives, Diagnostic> {
        check_count(left.len() * right.len(), span)?;
        let mut all = Vec::new();
        for (left, right) in left.iter().flat_map(|left| right.iter().map(move |r| (left, r))) {
            let size: usize = left.iter().chain(right).map(Term::size).sum();
            self.work += size;
            if size > MAX_SIZE || self.work > MAX_WORK {
                let limits = format!("{MAX_SIZE} terms in a template, {MAX_WORK} in a program");
                return Err(Diagnostic::new(
                    span,
                    format!("this expands past the limit: {limits}"),
                ));
            }
            all.push([&left[..], &right[..]].concat());
        }
        Ok(all)
    }
}

fn plus(span: Span) -> Diagnostic {
    Diagnostic::new(span, "values joined by `+` cannot stand in a path, argument or comparison")
}

fn check_count(count: usize, span: Span) -> Result<(), Diagnostic> {
    if count > MAX_TEMPLATES {
        return Err(Diagnostic::new(
            span,
            format!("this makes more than {MAX_TEMPLATES} templates"),
        ));
    }
    Ok(())
}
