//! The lexer for `.rules` files, whose syntax is that of Prolog.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, digit1, none_of, one_of, satisfy};
use nom::combinator::{recognize, value};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};
use unicode_normalization::char::is_combining_mark;

use super::{Diagnostic, Span};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Lexeme<'s> {
    /// An atom without quotes. It starts with a letter that is not upper case.
    Name(&'s str),
    Quoted(String),
    Variable(&'s str),
    Digits(&'s str),
    Symbol(&'static str),
    End,
}

/// Operators and punctuation. Longer ones come before their prefixes, so that the first match is the
/// longest. `<=` and `!=` are here only so that they are refused with a hint.
const SYMBOLS: [&str; 30] = [
    "-->", "=:=", "=\\=", "\\==", ":-", "::", "->", "\\+", "\\=", "==", "=<", ">=", "//", "<=",
    "!=", "=", "<", ">", "+", "-", "*", "/", ",", ";", "|", "(", ")", "[", "]", ".",
];

/// The tokens of `text`, the last of which is [`Lexeme::End`]. `file` is its index in the `Sources`.
pub(super) fn tokens(text: &str, file: usize) -> Result<Vec<(Lexeme<'_>, Span)>, Diagnostic> {
    let mut tokens = Vec::new();
    let (mut rest, mut end) = (text, 0);
    loop {
        rest = layout(rest).map_or(rest, |(rest, _)| rest);
        let start = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Lexeme::End, Span { file, start: end, end }));
            return Ok(tokens);
        };
        let here = Span { file, start, end: start + first.len_utf8() };
        let mistake = |message: &str| Err(Diagnostic::new(here, message));
        let (after, token) = match token(rest) {
            _ if rest.starts_with("/*") => return mistake("this comment is never closed"),
            Ok((_, Lexeme::Symbol("<="))) => return mistake("`<=` is written `=<`"),
            Ok((_, Lexeme::Symbol("!="))) => return mistake("`!=` is written `\\=`"),
            Ok(found) => found,
            Err(_) if matches!(first, '\'' | '"') => {
                return mistake("this quote is not closed, or a `\\` escapes no quote or `\\`");
            }
            Err(_) if first == '!' => return mistake("there is no cut: use `\\+` or `->`"),
            Err(_) if first == '#' => return mistake("a comment starts with `%`"),
            Err(_) => return mistake(&format!("unexpected character {first:?}")),
        };
        (rest, end) = (after, text.len() - after.len());
        tokens.push((token, Span { file, start, end }));
    }
}

/// The integer that prints as `text`, which excludes `007` and `+3`. Such a text counts as that integer
/// everywhere, so that `3` and `'3'` both match `Person=3`.
pub(crate) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|value: &i64| value.to_string() == text)
}

/// A constant as it would be written: in quotes, unless it is a plain name or an integer.
pub(crate) fn quote(text: &str) -> String {
    if matches!(name(text), Ok(("", _))) || integer(text).is_some() {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// Skips white space and comments.
fn layout(input: &str) -> IResult<&str, usize> {
    let line_comment = preceded(char('%'), take_till(|c| c == '\n'));
    let block_comment = delimited(tag("/*"), take_until("*/"), tag("*/"));
    many0_count(alt((take_while1(char::is_whitespace), line_comment, block_comment))).parse(input)
}

fn token(input: &str) -> IResult<&str, Lexeme<'_>> {
    alt((
        digit1.map(Lexeme::Digits),
        name.map(Lexeme::Name),
        recognize((satisfy(|c| c == '_' || c.is_uppercase()), rest_of_identifier))
            .map(Lexeme::Variable),
        |input| quoted(input, '\'', "'\\\n"),
        |input| quoted(input, '"', "\"\\\n"),
        symbol,
    ))
    .parse(input)
}

fn rest_of_identifier(input: &str) -> IResult<&str, &str> {
    take_while(|c: char| c == '_' || c.is_alphanumeric() || is_combining_mark(c)).parse(input)
}

/// Colons may join the parts of a name, so that `nsubj:pass` needs no quotes.
fn name(input: &str) -> IResult<&str, &str> {
    let part = || (satisfy(|c| c.is_alphabetic() && !c.is_uppercase()), rest_of_identifier);
    recognize((part(), many0_count((char(':'), part())))).parse(input)
}

fn quoted<'s>(input: &'s str, quote: char, must_escape: &str) -> IResult<&'s str, Lexeme<'s>> {
    let doubled = value(quote, (char(quote), char(quote)));
    let character = alt((none_of(must_escape), preceded(char('\\'), one_of("'\"\\")), doubled));
    let text = many0(character).map(String::from_iter);
    delimited(char(quote), text, char(quote)).map(Lexeme::Quoted).parse(input)
}

fn symbol(input: &str) -> IResult<&str, Lexeme<'_>> {
    // If no symbol matches, `tag` fails on the default too, and so gives the error.
    let symbol = SYMBOLS.into_iter().find(|symbol| input.starts_with(symbol)).unwrap_or(".");
    value(Lexeme::Symbol(symbol), tag(symbol)).parse(input)
}
