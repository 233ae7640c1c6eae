//! Reads `.rules` files into terms with spans. Clauses, transitions and directives are all terms;
//! `logic` and `transition` give them their meaning.

use hashbrown::HashSet;

use super::rules_token::{Token, tokens};
use super::{Diagnostic, Sources, Span};

/// How deeply a term may nest as written. Lists and conjunctions are flat, whatever their length.
const MAX_NESTING: usize = 64;
/// The priority of an argument: just tighter than the comma.
pub(super) const ARGUMENT: u32 = 999;
pub(super) const CLAUSE: u32 = 1200;

/// A term as written.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) kind: Kind,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Variable(String),
    Integer(i64),
    /// An atom, if it has no arguments. `,` and `;` take any number.
    Compound(String, Vec<Node>),
    /// The items, and what follows `|`.
    List(Vec<Node>, Option<Box<Node>>),
}

impl Node {
    pub(crate) fn new(span: Span, kind: Kind) -> Self {
        let mut node = Self { span, kind, depth: 0 };
        node.depth = 1 + node.children().map(|child| child.depth).max().unwrap_or(0);
        node
    }

    pub(crate) fn compound(span: Span, name: &str, arguments: Vec<Node>) -> Self {
        Self::new(span, Kind::Compound(name.to_owned(), arguments))
    }

    /// The name and arguments of an atom or compound term.
    pub(crate) fn parts(&self) -> Option<(&str, &[Node])> {
        match &self.kind {
            Kind::Compound(name, arguments) => Some((name, arguments)),
            _ => None,
        }
    }

    /// The text of an atom or integer.
    pub(crate) fn constant(&self) -> Option<String> {
        match &self.kind {
            Kind::Compound(name, arguments) if arguments.is_empty() => Some(name.clone()),
            Kind::Integer(value) => Some(value.to_string()),
            _ => None,
        }
    }

    /// The name of a variable other than `_`.
    pub(crate) fn variable(&self) -> Option<&str> {
        match &self.kind {
            Kind::Variable(name) if name != "_" => Some(name),
            _ => None,
        }
    }

    /// The terms that commas join, or this term alone.
    pub(crate) fn conjuncts(&self) -> &[Node] {
        match self.parts() {
            Some((",", items)) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Calls `visit` on this term and on all terms inside it, in the order written.
    pub(crate) fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Node)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span, message)
    }

    fn children(&self) -> impl Iterator<Item = &Node> {
        let (items, tail): (&[Node], _) = match &self.kind {
            Kind::Compound(_, arguments) => (arguments, None),
            Kind::List(items, tail) => (items, tail.as_deref()),
            _ => (&[], None),
        };
        items.iter().chain(tail)
    }
}

/// The clauses of the main file, with those of each included file in place of its first `include`.
pub(crate) fn read_clauses(sources: &mut Sources) -> Result<Vec<Node>, Diagnostic> {
    let mut clauses = Vec::new();
    let mut seen: HashSet<usize> = HashSet::from([0]);
    let mut pending = Reader::new(sources.text(0), 0)?.clauses()?;
    pending.reverse();
    while let Some(clause) = pending.pop() {
        let directive = match clause.parts() {
            Some((":-", [directive])) => directive,
            _ => &clause,
        };
        let Some(("include", [name])) = directive.parts() else {
            clauses.push(clause);
            continue;
        };
        let text = name.constant().ok_or_else(|| name.error("expected a file name in quotes"))?;
        let file = sources.include(&text, name.span)?;
        if seen.insert(file) {
            pending.extend(Reader::new(sources.text(file), file)?.clauses()?.into_iter().rev());
        }
    }
    Ok(clauses)
}

/// The one goal that makes up `file`. Its full stop may be left out.
pub(crate) fn read_goal(sources: &Sources, file: usize) -> Result<Node, Diagnostic> {
    let mut reader = Reader::new(sources.text(file), file)?;
    let goal = reader.term(CLAUSE)?;
    reader.accept(".");
    if *reader.peek() == Token::End {
        Ok(goal)
    } else {
        Err(reader.expected("the end of the goal"))
    }
}

/// The priority of an infix operator, and the highest that its left and right operands may have.
pub(super) fn infix(name: &str) -> Option<(u32, u32, u32)> {
    Some(match name {
        ":-" => (CLAUSE, 1199, 1199),
        "::" => (1190, 1189, 1189),
        "-->" => (1180, 1179, 1179),
        ";" => (1100, 1099, 1099),
        "->" => (1050, 1049, 1050),
        "," => (1000, ARGUMENT, ARGUMENT),
        "=" | "\\=" | "==" | "\\==" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "is" => {
            (700, 699, 699)
        }
        "+" | "-" => (500, 500, 499),
        "*" | "/" | "//" | "mod" => (400, 400, 399),
        _ => return None,
    })
}

struct Reader<'s> {
    tokens: Vec<(Token<'s>, Span)>,
    next: usize,
    nesting: usize,
}

impl<'s> Reader<'s> {
    fn new(text: &'s str, file: usize) -> Result<Self, Diagnostic> {
        Ok(Self { tokens: tokens(text, file)?, next: 0, nesting: 0 })
    }

    fn clauses(mut self) -> Result<Vec<Node>, Diagnostic> {
        let mut clauses = Vec::new();
        while *self.peek() != Token::End {
            clauses.push(self.term(CLAUSE)?);
            self.expect(".", "an operator, or the `.` that ends the clause")?;
        }
        Ok(clauses)
    }

    fn peek(&self) -> &Token<'s> {
        &self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn accept(&mut self, sign: &'static str) -> bool {
        let found = *self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.span(), format!("expected {what}"))
    }

    fn expect(&mut self, sign: &'static str, what: &str) -> Result<(), Diagnostic> {
        if self.accept(sign) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// The term that reaches from `start` to the last token read.
    fn node(&self, start: Span, kind: Kind) -> Result<Node, Diagnostic> {
        let node = Node::new(Span { end: self.tokens[self.next - 1].1.end, ..start }, kind);
        if node.depth > MAX_NESTING { Err(too_deep(start)) } else { Ok(node) }
    }

    /// A term whose operators have a priority of at most `highest`.
    fn term(&mut self, highest: u32) -> Result<Node, Diagnostic> {
        self.nesting += 1;
        let start = self.span();
        if self.nesting > MAX_NESTING {
            return Err(too_deep(start));
        }
        let (mut left, mut priority) = (self.primary()?, 0);
        while let Token::Sign(name) | Token::Name(name) = *self.peek() {
            let fits = |&(own, before, _): &_| own <= highest && priority <= before;
            let Some((own, _, after)) = infix(name).filter(fits) else { break };
            self.next += 1;
            let mut operands = vec![left, self.term(after)?];
            while let Token::Sign(sign @ ("," | ";")) = *self.peek()
                && sign == name
            {
                self.next += 1;
                operands.push(self.term(after)?);
            }
            (left, priority) = (self.node(start, Kind::Compound(name.to_owned(), operands))?, own);
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn primary(&mut self) -> Result<Node, Diagnostic> {
        let (token, start) = self.tokens[self.next].clone();
        self.next += 1;
        let operand_follows = matches!(
            self.tokens.get(self.next),
            Some((Token::Name(_) | Token::Quoted(_), _)) if self.nesting <= 2
        );
        let kind = match token {
            Token::Variable(name) => Kind::Variable(name.to_owned()),
            Token::Digits(digits) => Kind::Integer(digits.parse().map_err(|_| {
                Diagnostic::new(start, format!("the largest integer is {}", i64::MAX))
            })?),
            Token::Name(name @ ("include" | "table")) if operand_follows => {
                self.prefix(name, 1000)?
            }
            Token::Name(name) => self.call(name.to_owned(), start)?,
            Token::Quoted(text) => match integer(&text) {
                Some(value) => Kind::Integer(value),
                None => self.call(text, start)?,
            },
            Token::Sign(":-") => self.prefix(":-", 1199)?,
            Token::Sign("\\+") => self.prefix("\\+", 900)?,
            Token::Sign("-") => match self.term(0)? {
                Node { kind: Kind::Integer(value), .. } => Kind::Integer(value.saturating_neg()),
                operand => Kind::Compound("-".to_owned(), vec![operand]),
            },
            Token::Sign("(") => {
                let inner = self.term(CLAUSE)?;
                self.expect(")", "`)`")?;
                return Ok(inner);
            }
            Token::Sign("[") if self.accept("]") => Kind::List(Vec::new(), None),
            Token::Sign("[") => {
                let items = self.arguments()?;
                let tail = self.accept("|").then(|| self.term(ARGUMENT)).transpose()?;
                self.expect("]", if tail.is_some() { "`]`" } else { "`,`, `|` or `]`" })?;
                Kind::List(items, tail.map(Box::new))
            }
            Token::Sign(_) | Token::End => return Err(Diagnostic::new(start, "expected a term")),
        };
        self.node(start, kind)
    }

    fn prefix(&mut self, name: &str, priority: u32) -> Result<Kind, Diagnostic> {
        Ok(Kind::Compound(name.to_owned(), vec![self.term(priority)?]))
    }

    fn call(&mut self, name: String, span: Span) -> Result<Kind, Diagnostic> {
        if self.span().start != span.end || !self.accept("(") {
            return Ok(Kind::Compound(name, Vec::new()));
        }
        let arguments = self.arguments()?;
        self.expect(")", "`,` or `)`")?;
        Ok(Kind::Compound(name, arguments))
    }

    fn arguments(&mut self) -> Result<Vec<Node>, Diagnostic> {
        let mut arguments = vec![self.term(ARGUMENT)?];
        while self.accept(",") {
            arguments.push(self.term(ARGUMENT)?);
        }
        Ok(arguments)
    }
}

/// The integer that is spelled exactly `text`. Such a text is that integer everywhere, so that
/// `3` and `'3'` both match `Person=3`.
pub(crate) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|value: &i64| value.to_string() == text)
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("nested too deeply: the limit is {MAX_NESTING} levels"))
}
