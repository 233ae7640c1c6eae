//! The parser of `.feat` files. It keeps braces and names as written; `template` expands them.

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while1};
use nom::character::complete::{char, i32 as integer};
use nom::combinator::{cut, opt, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{many0, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{Finish, IResult, Parser};

use super::{Diagnostic, Span};

const MAX_NESTING: usize = 16;
const TOO_DEEP: &str = "fewer brackets";

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Name {
    /// The text inside the quotes of an index such as `["case"]`, which is taken literally.
    pub(crate) fn unquoted(&self) -> Option<&str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }

    /// The feature and the layer of an index such as `[Number[psor]]`.
    pub(crate) fn layered(&self) -> (&str, Option<&str>) {
        match self.text.strip_suffix(']').and_then(|text| text.split_once('[')) {
            Some((feature, layer)) => (feature, Some(layer.trim())),
            None => (&self.text, None),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Include(Name),
    Let(Name, Expression),
    Group(Name),
    Drop(Name),
    Template { mark: Option<Name>, body: Expression, loops: Vec<Loop>, span: Span },
}

/// `for name in range`.
pub(crate) type Loop = (Name, Expression);

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Number(i32, Span),
    List(Vec<i32>, Span),
    /// A constant in double quotes.
    Text(Name),
    /// Segments joined by dots.
    Path(Vec<Segment>, Span),
    Equal(Box<[Expression; 2]>, Span),
    /// Parts joined by `+`.
    Join(Vec<Expression>, Span),
}

#[derive(Clone, Debug)]
pub(crate) enum Segment {
    /// `name(arguments)[index]`. Braces can give several indices, as in `feats[{Case, Number}]`.
    Named {
        name: Name,
        arguments: Vec<Expression>,
        indices: Vec<Name>,
    },
    Braces(Vec<Expression>),
}

/// Parses the file with index `file` of a program's sources.
pub(crate) fn parse(text: &str, file: usize) -> Result<Vec<Statement>, Diagnostic> {
    let parser = FeatParser { file, length: text.len() };
    let (mut statements, mut rest) = (Vec::new(), blank(text));
    while !rest.is_empty() {
        let parsed = terminated(|input| parser.statement(input), end_of_line).parse(rest);
        let (after, statement) = parsed.finish().map_err(|error| parser.diagnostic(error))?;
        statements.push(statement);
        rest = blank(after);
    }
    Ok(statements)
}

/// A syntax error. `left` is the remaining input and `width` the offending character, both in bytes.
struct Expected {
    left: usize,
    /// A punctuation token, a phrase (which has a space in it), or the sentinel [`TOO_DEEP`].
    what: &'static str,
    width: usize,
}

impl Expected {
    fn at(input: &str, what: &'static str) -> Self {
        Self { left: input.len(), what, width: input.chars().next().map_or(0, char::len_utf8) }
    }
}

impl ParseError<&str> for Expected {
    fn from_error_kind(input: &str, _: ErrorKind) -> Self {
        Self::at(input, "a name, a number or `{`")
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = IResult<&'a str, T, Expected>;

fn spaces(input: &str) -> &str {
    input.trim_start_matches(|c: char| c.is_whitespace() && c != '\n')
}

/// Skips spaces, line ends and comments.
fn blank(mut input: &str) -> &str {
    while let Some(comment) = input.trim_start().strip_prefix('%') {
        input = comment.trim_start_matches(|c| c != '\n');
    }
    input.trim_start()
}

fn end_of_line(input: &str) -> Parsed<'_, ()> {
    match spaces(input) {
        rest if rest.is_empty() || rest.starts_with(['\n', '%']) => Ok((rest, ())),
        rest => Err(nom::Err::Failure(Expected::at(rest, "`+` or the end of the line"))),
    }
}

/// A punctuation token, after which the statement may continue on the next line.
fn sign<'a>(sign: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |input| match spaces(input).strip_prefix(sign) {
        Some(rest) => Ok((blank(rest), ())),
        None => Err(nom::Err::Error(Expected::at(spaces(input), sign))),
    }
}

fn closing<'a>(bracket: char, what: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |input| match blank(input).strip_prefix(bracket) {
        Some(rest) => Ok((rest, ())),
        None => Err(nom::Err::Failure(Expected::at(spaces(input), what))),
    }
}

fn word(input: &str) -> Parsed<'_, &str> {
    take_while1(|c: char| c.is_alphanumeric() || c == '_').parse(spaces(input))
}

/// A keyword must be followed by a space, so that `group(1)` is read as a path.
fn keyword<'a>(keyword: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Expected> {
    let space = take_while1(|c: char| c.is_whitespace() && c != '\n');
    terminated(verify(word, move |found: &str| found == keyword), space)
}

struct FeatParser {
    file: usize,
    /// The length of the file in bytes. Subtracting the length of the remaining input gives an offset.
    length: usize,
}

impl FeatParser {
    fn span(&self, from: &str, to: &str) -> Span {
        let end = self.length - to.len();
        Span { file: self.file, start: end.min(self.length - spaces(from).len()), end }
    }

    fn diagnostic(&self, error: Expected) -> Diagnostic {
        let start = self.length - error.left;
        let span = Span { file: self.file, start, end: start + error.width };
        let message = match error.what {
            TOO_DEEP => format!("brackets nest more than {MAX_NESTING} deep"),
            what if what.contains(' ') => format!("expected {what}"),
            what => format!("expected `{what}`"),
        };
        Diagnostic::new(span, message)
    }

    fn name<'a>(&self, input: &'a str) -> Parsed<'a, Name> {
        let (rest, text) = word(input)?;
        Ok((rest, Name { text: text.to_owned(), span: self.span(input, rest) }))
    }

    fn quoted<'a>(&self, input: &'a str) -> Parsed<'a, Name> {
        // Unlike after other signs, a `%` here is text and starts no comment.
        let opening = |input: &'a str| match spaces(input).strip_prefix('"') {
            Some(rest) => Ok((spaces(rest), ())),
            None => Err(nom::Err::Error(Expected::at(spaces(input), "\""))),
        };
        let content = take_till(|c| c == '"' || c == '\n');
        let (rest, text) =
            preceded(opening, terminated(content, closing('"', "\""))).parse(input)?;
        Ok((rest, Name { text: text.to_owned(), span: self.span(input, rest) }))
    }

    fn statement<'a>(&self, input: &'a str) -> Parsed<'a, Statement> {
        let name = |input| self.name(input);
        let definition = (terminated(name, sign("=")), |input| self.join(input, 0));
        alt((
            preceded(keyword("include"), cut(|input| self.quoted(input))).map(Statement::Include),
            preceded(keyword("let"), cut(definition))
                .map(|(name, body)| Statement::Let(name, body)),
            preceded(keyword("group"), cut(name)).map(Statement::Group),
            preceded(keyword("drop"), cut(name)).map(Statement::Drop),
            |input| self.template(input),
        ))
        .parse(input)
    }

    fn template<'a>(&self, input: &'a str) -> Parsed<'a, Statement> {
        let (name, body) = (|input| self.name(input), |input| self.join(input, 0));
        let for_clause = preceded(keyword("for"), cut((terminated(name, sign("in")), body)));
        let (rest, (mark, body, loops)) =
            (opt(terminated(name, sign(":"))), body, many0(for_clause)).parse(input)?;
        Ok((rest, Statement::Template { mark, body, loops, span: self.span(input, rest) }))
    }

    fn join<'a>(&self, input: &'a str, depth: usize) -> Parsed<'a, Expression> {
        if depth > MAX_NESTING {
            return Err(nom::Err::Failure(Expected::at(input, TOO_DEEP)));
        }
        let part = cut(|input| self.comparison(input, depth));
        let (rest, parts) = separated_list1(sign("+"), part).parse(input)?;
        Ok((rest, Expression::Join(parts, self.span(input, rest))))
    }

    fn comparison<'a>(&self, input: &'a str, depth: usize) -> Parsed<'a, Expression> {
        let operand = |input| self.operand(input, depth);
        let (rest, left) = operand(input)?;
        let (rest, right) = opt(preceded(sign("=="), cut(operand))).parse(rest)?;
        let Some(right) = right else { return Ok((rest, left)) };
        Ok((rest, Expression::Equal(Box::new([left, right]), self.span(input, rest))))
    }

    fn operand<'a>(&self, input: &'a str, depth: usize) -> Parsed<'a, Expression> {
        if let Ok((rest, number)) = integer::<_, Expected>(spaces(input)) {
            return Ok((rest, Expression::Number(number, self.span(input, rest))));
        }
        if spaces(input).starts_with('"') {
            return self.quoted(input).map(|(rest, text)| (rest, Expression::Text(text)));
        }
        if let Ok((inside, ())) = sign("[")(input) {
            let numbers = separated_list1(sign(","), cut(integer));
            let (rest, list) =
                terminated(numbers, closing(']', "a number or `]`")).parse(inside)?;
            return Ok((rest, Expression::List(list, self.span(input, rest))));
        }
        let segment = cut(|input| self.segment(input, depth));
        let (rest, segments) = separated_list1(char('.'), segment).parse(input)?;
        Ok((rest, Expression::Path(segments, self.span(input, rest))))
    }

    fn segment<'a>(&self, input: &'a str, depth: usize) -> Parsed<'a, Segment> {
        let list = || separated_list1(sign(","), |input| self.join(input, depth + 1));
        if let Ok((inside, ())) = sign("{")(input) {
            let mut braced = terminated(list(), closing('}', "`,` or `}`")).map(Segment::Braces);
            return braced.parse(inside);
        }
        let arguments = preceded(sign("("), terminated(list(), closing(')', "`,` or `)`")));
        let (rest, (name, arguments, indices)) =
            (|input| self.name(input), opt(arguments), opt(|input| self.indices(input)))
                .parse(input)?;
        let (arguments, indices) = (arguments.unwrap_or_default(), indices.unwrap_or_default());
        Ok((rest, Segment::Named { name, arguments, indices }))
    }

    /// `[Case]`, `[*]`, `[Number[psor]]`, `["case"]` or `[{Case, Number}]`.
    fn indices<'a>(&self, input: &'a str) -> Parsed<'a, Vec<Name>> {
        let index = |input| self.index(input);
        let several = terminated(separated_list1(sign(","), index), closing('}', "`,` or `}`"));
        let content = alt((preceded(sign("{"), several), index.map(|index| vec![index])));
        preceded(char('['), cut(terminated(content, closing(']', "]")))).parse(input)
    }

    /// One index as it is written, with its layer and its quotes.
    fn index<'a>(&self, input: &'a str) -> Parsed<'a, Name> {
        let text = take_while1(|c: char| !c.is_whitespace() && !"[]{},".contains(c));
        let layer = (char('['), word, closing(']', "]"), opt(char('"')));
        let (rest, _) = (text, opt(layer)).parse(input)?;
        let text = input[..input.len() - rest.len()].to_owned();
        Ok((rest, Name { text, span: self.span(input, rest) }))
    }
}
