//! The operator-precedence parser of `.rules` files. As in Prolog, clauses, transitions and
//! directives are all terms; `logic` and `transition` give them their meaning.

use super::fact_table::FactTable;
use super::rules_ast::{ARGUMENT, Ast, AstKind, CLAUSE, infix};
use super::rules_token::{Lexeme, integer, tokens};
use super::{Diagnostic, Sources, Span};

/// How deeply a term may nest as written. Lists and conjunctions are flat, whatever their length.
const MAX_NESTING: usize = 64;

/// The clauses of the main file, with those of each included file in place of its first `include`.
pub(crate) fn read_clauses(sources: &mut Sources) -> Result<Vec<Ast>, Diagnostic> {
    read_clauses_of(sources, 0, &mut vec![0])
}

/// As [`read_clauses`], from any `file`. Those that are `included` already are skipped, and others are added.
pub(crate) fn read_clauses_of(
    sources: &mut Sources,
    file: usize,
    included: &mut Vec<usize>,
) -> Result<Vec<Ast>, Diagnostic> {
    let (mut clauses, mut pending) = (Vec::new(), parse(sources, file)?);
    pending.reverse();
    while let Some(clause) = pending.pop() {
        let directive = match clause.as_compound() {
            Some((":-", [directive])) => directive,
            _ => &clause,
        };
        let Some(("include", [name])) = directive.as_compound() else {
            clauses.push(read_table(directive, sources)?.unwrap_or(clause));
            continue;
        };
        let text = name.constant().ok_or_else(|| name.error("expected a file name in quotes"))?;
        let file = sources.include(&text, name.span)?;
        if !included.contains(&file) {
            included.push(file);
            pending.extend(parse(sources, file)?.into_iter().rev());
        }
    }
    Ok(clauses)
}

/// The table that a clause such as `facts(subcat/3, "subcat.tsv")` names, or `None` for any other clause.
fn read_table(clause: &Ast, sources: &mut Sources) -> Result<Option<Ast>, Diagnostic> {
    let Some(("facts", [predicate, file])) = clause.as_compound() else { return Ok(None) };
    let Some(("/", [name, arity])) = predicate.as_compound() else { return Ok(None) };
    let (Some((name, [])), &AstKind::Integer(arity), Some(file_name)) =
        (name.as_compound(), &arity.kind, file.constant())
    else {
        return Err(clause.error("expected a form such as `facts(subcat/3, \"subcat.tsv\")`"));
    };
    let table = FactTable::read(sources, (name, arity), (&file_name, file.span))?;
    Ok(Some(Ast::new(clause.span, AstKind::Table(Box::new(table)))))
}

fn parse(sources: &Sources, file: usize) -> Result<Vec<Ast>, Diagnostic> {
    let (mut parser, mut clauses) = (RulesParser::new(sources.text(file), file)?, Vec::new());
    while *parser.peek() != Lexeme::End {
        clauses.push(parser.term(CLAUSE)?);
        parser.expect(".", "an operator, or the `.` that ends the clause")?;
    }
    Ok(clauses)
}

/// The one goal that makes up `file`. Its full stop may be left out.
pub(crate) fn read_goal(sources: &Sources, file: usize) -> Result<Ast, Diagnostic> {
    let mut parser = RulesParser::new(sources.text(file), file)?;
    let goal = parser.term(CLAUSE)?;
    parser.accept(".");
    match parser.peek() {
        Lexeme::End => Ok(goal),
        _ => Err(parser.expected("the end of the goal")),
    }
}

struct RulesParser<'s> {
    tokens: Vec<(Lexeme<'s>, Span)>,
    next: usize,
    nesting: usize,
}

impl<'s> RulesParser<'s> {
    fn new(text: &'s str, file: usize) -> Result<Self, Diagnostic> {
        Ok(Self { tokens: tokens(text, file)?, next: 0, nesting: 0 })
    }

    fn peek(&self) -> &Lexeme<'s> {
        &self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn accept(&mut self, symbol: &'static str) -> bool {
        let found = *self.peek() == Lexeme::Symbol(symbol);
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.span(), format!("expected {what}"))
    }

    fn expect(&mut self, symbol: &'static str, what: &str) -> Result<(), Diagnostic> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// The term that reaches from `start` to the last token read.
    fn node(&self, start: Span, kind: AstKind) -> Result<Ast, Diagnostic> {
        let node = Ast::new(Span { end: self.tokens[self.next - 1].1.end, ..start }, kind);
        if node.height > MAX_NESTING { Err(too_deep(start)) } else { Ok(node) }
    }

    /// A term whose operators have a priority of at most `highest`. As in Prolog, lower binds tighter.
    fn term(&mut self, highest: u32) -> Result<Ast, Diagnostic> {
        self.nesting += 1;
        let start = self.span();
        if self.nesting > MAX_NESTING {
            return Err(too_deep(start));
        }
        let (mut left, mut left_priority) = (self.primary()?, 0);
        while let Lexeme::Symbol(name) | Lexeme::Name(name) = *self.peek() {
            let fits = |&(priority, max, _): &_| priority <= highest && left_priority <= max;
            let Some((priority, _, right_max)) = infix(name).filter(fits) else { break };
            self.next += 1;
            let mut operands = vec![left, self.term(right_max)?];
            while let Lexeme::Symbol(symbol @ ("," | ";")) = *self.peek()
                && symbol == name
            {
                self.next += 1;
                operands.push(self.term(right_max)?);
            }
            left = self.node(start, AstKind::Compound(name.to_owned(), operands))?;
            left_priority = priority;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn primary(&mut self) -> Result<Ast, Diagnostic> {
        let (token, start) = self.tokens[self.next].clone();
        self.next += 1;
        // `include` and `table` are prefix operators only at the top of a clause or just inside it.
        let operand_follows = matches!(
            self.tokens.get(self.next),
            Some((Lexeme::Name(_) | Lexeme::Quoted(_), _)) if self.nesting <= 2
        );
        let kind = match token {
            Lexeme::Variable(name) => AstKind::Variable(name.to_owned()),
            Lexeme::Digits(digits) => AstKind::Integer(digits.parse().map_err(|_| {
                Diagnostic::new(start, format!("the largest integer is {}", i64::MAX))
            })?),
            Lexeme::Name(name @ ("include" | "table")) if operand_follows => {
                self.prefix(name, 1000)?
            }
            Lexeme::Name(name) => self.compound(name.to_owned(), start)?,
            Lexeme::Quoted(text) => match integer(&text) {
                Some(value) => AstKind::Integer(value),
                None => self.compound(text, start)?,
            },
            Lexeme::Symbol(":-") => self.prefix(":-", 1199)?,
            Lexeme::Symbol("\\+") => self.prefix("\\+", 900)?,
            Lexeme::Symbol("-") => match self.term(0)? {
                Ast { kind: AstKind::Integer(n), .. } => AstKind::Integer(n.saturating_neg()),
                operand => AstKind::Compound("-".to_owned(), vec![operand]),
            },
            Lexeme::Symbol("(") => {
                let inner = self.term(CLAUSE)?;
                self.expect(")", "`)`")?;
                return Ok(inner);
            }
            Lexeme::Symbol("[") if self.accept("]") => AstKind::List(Vec::new(), None),
            Lexeme::Symbol("[") => {
                let items = self.arguments()?;
                let tail = self.accept("|").then(|| self.term(ARGUMENT)).transpose()?;
                self.expect("]", if tail.is_some() { "`]`" } else { "`,`, `|` or `]`" })?;
                AstKind::List(items, tail.map(Box::new))
            }
            Lexeme::Symbol(_) | Lexeme::End => {
                return Err(Diagnostic::new(start, "expected a term"));
            }
        };
        self.node(start, kind)
    }

    fn prefix(&mut self, name: &str, priority: u32) -> Result<AstKind, Diagnostic> {
        Ok(AstKind::Compound(name.to_owned(), vec![self.term(priority)?]))
    }

    /// An atom, or a compound term if `(` follows the name without a space.
    fn compound(&mut self, name: String, span: Span) -> Result<AstKind, Diagnostic> {
        if self.span().start != span.end || !self.accept("(") {
            return Ok(AstKind::Compound(name, Vec::new()));
        }
        let arguments = self.arguments()?;
        self.expect(")", "`,` or `)`")?;
        Ok(AstKind::Compound(name, arguments))
    }

    fn arguments(&mut self) -> Result<Vec<Ast>, Diagnostic> {
        let mut arguments = vec![self.term(ARGUMENT)?];
        while self.accept(",") {
            arguments.push(self.term(ARGUMENT)?);
        }
        Ok(arguments)
    }
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("nested too deeply: the limit is {MAX_NESTING} levels"))
}
