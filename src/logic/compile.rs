//! Checks parsed clauses and compiles them to a [`LogicProgram`].

use hashbrown::HashMap;

use super::arithmetic::Operator;
use super::clause::{Accumulator, Aggregate, Clause, Expression, Goal, Instruction};
use super::index::ClauseIndex;
use super::library::Library;
use super::program::{Dependency, LogicProgram, Predicate};
use super::term::{Pattern, Symbols};
use super::world::Builtin;
use crate::syntax::{Ast, AstKind, Diagnostic, FactTable, Span, integer};

type Result<T> = std::result::Result<T, Diagnostic>;

const MAX_INSTRUCTIONS: usize = 200_000;
/// The predicates that take a goal as an argument. They are suggested for misspelt names.
const META: [&str; 7] = ["count/2", "findall/3", "forall/2", "max/3", "min/3", "not/1", "sum/3"];

impl LogicProgram {
    pub(crate) fn new(clauses: &[Ast], builtins: &[Builtin]) -> Result<Self> {
        let mut program = Self { symbols: Symbols::reserved(), ..Self::default() };
        let (mut definitions, mut directives) = (Vec::new(), Vec::new());
        for clause in clauses {
            match clause.as_compound() {
                Some((":-", [directive])) => directives.push(directive),
                Some((":-", [head, body])) => {
                    definitions.push((program.declare(head, builtins)?, head, Some(body)));
                }
                _ => definitions.push((program.declare(clause, builtins)?, clause, None)),
            }
        }
        for directive in directives {
            let Some(("table", [tables])) = directive.as_compound() else {
                return Err(directive.error("the directives are `table` and `include`"));
            };
            tables.conjuncts().iter().try_for_each(|table| program.set_table_mode(table))?;
        }
        for (predicate, head, body) in definitions {
            if let AstKind::Table(table) = &head.kind {
                program.add_table(predicate, table, head.span);
                continue;
            }
            let (program, variables) = (&mut program, HashMap::new());
            ClauseCompiler { program, builtins, predicate, variables, is_negative: false }
                .clause(head, body)?;
        }
        for predicate in &mut program.predicates {
            predicate.index = ClauseIndex::new(&predicate.clauses);
            predicate.is_ground = predicate.clauses.iter().all(|clause| {
                clause.variables == 0
                    && matches!(program.instructions[clause.body].goal, Goal::Answer)
            });
        }
        program.stratify()?;
        Ok(program)
    }

    /// The index of the predicate that `head` defines, which is added if it is new.
    fn declare(&mut self, head: &Ast, builtins: &[Builtin]) -> Result<usize> {
        let (name, arity) = match &head.kind {
            AstKind::Compound(name, arguments) => (name.as_str(), arguments.len()),
            AstKind::Table(table) => (table.name.as_str(), table.arity),
            _ => return Err(head.error("expected a clause")),
        };
        let is_reserved =
            |other: &Builtin| (other.name, other.arity) == (name, arity) && !other.can_be_hidden;
        if !name.starts_with(|c: char| c == '$' || c.is_alphabetic()) {
            return Err(head.error(format!("a clause cannot define `{name}`")));
        } else if builtins.iter().any(is_reserved) {
            let message = format!("`{name}/{arity}` is built in");
            return Err(head.error(message).help("give your predicate another name"));
        }
        Ok(*self.by_name.entry((name.to_owned(), arity)).or_insert_with(|| {
            let (name, span) = (name.to_owned(), head.span);
            self.predicates.push(Predicate { name, arity, span, ..Predicate::default() });
            self.calls.add_node(()).index()
        }))
    }

    /// Adds the rows of `table` as facts, which all share one body.
    fn add_table(&mut self, predicate: usize, table: &FactTable, span: Span) {
        let (body, predicate) = (self.instructions.len(), &mut self.predicates[predicate]);
        self.instructions.push(Instruction { goal: Goal::Answer, next: 0, span });
        predicate.has_table = true;
        for row in table.rows() {
            let head = row.map(|(text, _)| match integer(&text) {
                Some(value) => Pattern::Integer(value),
                None => Pattern::Atom(self.symbols.intern(&text)),
            });
            predicate.clauses.push(Clause { head: head.collect(), body, variables: 0 });
        }
    }

    /// Applies `:- table cost(_, min)`. The form `cost/2` changes nothing, as all calls are tabled.
    fn set_table_mode(&mut self, table: &Ast) -> Result<()> {
        let usage = || table.error("expected a form such as `cost(_, _, min)`");
        let (name, arguments) = table.as_compound().ok_or_else(usage)?;
        if name == "/" {
            return Ok(());
        }
        let unknown = || self.unknown(table.span, (name, arguments.len()), &[]);
        let index = self.find(name, arguments.len()).ok_or_else(unknown)?;
        for (position, argument) in arguments.iter().enumerate() {
            let choice = match argument.as_compound() {
                None => continue,
                Some(("min", [])) => Operator::Min,
                Some(("max", [])) => Operator::Max,
                Some(_) => return Err(usage()),
            };
            if self.predicates[index].best.replace((position, choice)).is_some() {
                return Err(argument.error("only one argument can be `min` or `max`"));
            }
        }
        Ok(())
    }
}

/// Compiles one clause. It works from the last goal to the first, so that each instruction's
/// continuation, `next`, exists before the instruction does.
struct ClauseCompiler<'p> {
    program: &'p mut LogicProgram,
    builtins: &'p [Builtin],
    predicate: usize,
    /// The number of each variable, by its name and, for `_`, its offset in the source.
    variables: HashMap<(String, usize), u32>,
    /// Whether the current goal is inside a negation or an aggregate.
    is_negative: bool,
}

impl ClauseCompiler<'_> {
    fn clause(mut self, head: &Ast, body: Option<&Ast>) -> Result<()> {
        let end = self.emit(head, Goal::Answer, 0)?;
        let body = body.map_or(Ok(end), |body| self.goal(body, end))?;
        let head = self.patterns(head.as_compound().map_or(&[], |(_, arguments)| arguments));
        let variables = self.variables.len() as u32;
        self.program.predicates[self.predicate].clauses.push(Clause { head, body, variables });
        Ok(())
    }

    fn emit(&mut self, ast: &Ast, goal: Goal, next: usize) -> Result<usize> {
        if self.program.instructions.len() >= MAX_INSTRUCTIONS {
            return Err(ast.error(format!("too many goals: the limit is {MAX_INSTRUCTIONS}")));
        }
        self.program.instructions.push(Instruction { goal, next, span: ast.span });
        Ok(self.program.instructions.len() - 1)
    }

    /// Compiles `ast` to continue at `next`, and returns its first instruction.
    fn goal(&mut self, ast: &Ast, next: usize) -> Result<usize> {
        let (name, arguments) = ast.as_compound().ok_or_else(|| ast.error("expected a goal"))?;
        if let Some(callee) = self.program.find(name, arguments.len()) {
            let call = Dependency { span: ast.span, is_negative: self.is_negative };
            self.program.calls.add_edge(self.predicate.into(), callee.into(), call);
            let arguments = self.patterns(arguments);
            return self.emit(ast, Goal::Call(callee, arguments), next);
        }
        let rewritten = |name, arguments: &[Ast]| Ast::compound(ast.span, name, arguments.to_vec());
        let goal = match (name, arguments) {
            (",", goals) | ("->", goals @ [_, _]) => {
                return goals.iter().try_rfold(next, |at, goal| self.goal(goal, at));
            }
            (";", branches) => return self.disjunction(ast, branches, next),
            ("true", []) => Goal::Either(vec![next]),
            ("fail" | "false", []) => Goal::Either(Vec::new()),
            ("\\+" | "not", [goal]) => self.negation(goal)?,
            ("\\=", [_, _]) => self.negation(&rewritten("=", arguments))?,
            ("\\==", [_, _]) => self.negation(&rewritten("==", arguments))?,
            ("forall", [condition, _]) => {
                let counterexample = rewritten("\\+", &arguments[1..]);
                self.negation(&rewritten(",", &[condition.clone(), counterexample]))?
            }
            ("=", [left, right]) => Goal::Unify(self.pattern(left), self.pattern(right)),
            ("==", [left, right]) => Goal::Identical(self.pattern(left), self.pattern(right)),
            ("is", [result, value]) => Goal::Is(self.pattern(result), self.expression(value)?),
            ("count", [_, _]) | ("findall" | "sum" | "min" | "max", [_, _, _]) => {
                return self.aggregate(ast, name, arguments, next);
            }
            _ => match (name.parse(), arguments) {
                (Ok(relation), [left, right]) => {
                    Goal::Compare(relation, self.expression(left)?, self.expression(right)?)
                }
                _ => self.builtin(ast, name, arguments)?,
            },
        };
        self.emit(ast, goal, next)
    }

    /// After a branch `Test -> Then`, the later branches run only if `Test` fails.
    fn disjunction(&mut self, ast: &Ast, branches: &[Ast], next: usize) -> Result<usize> {
        let mut targets = Vec::new();
        for branch in branches.iter().rev() {
            if let Some(("->", [test, _])) = branch.as_compound() {
                targets.reverse();
                let later = self.emit(ast, Goal::Either(targets), next)?;
                let otherwise = self.negation(test)?;
                targets = vec![self.emit(test, otherwise, later)?];
            }
            targets.push(self.goal(branch, next)?);
        }
        targets.reverse();
        self.emit(ast, Goal::Either(targets), next)
    }

    fn negation(&mut self, ast: &Ast) -> Result<Goal> {
        let end = self.emit(ast, Goal::Found, 0)?;
        self.negative_goal(ast, end).map(Goal::Not)
    }

    fn negative_goal(&mut self, ast: &Ast, end: usize) -> Result<usize> {
        let outer = std::mem::replace(&mut self.is_negative, true);
        let first = self.goal(ast, end);
        self.is_negative = outer;
        first
    }

    /// `count(Goal, Result)`, or `name(Value, Goal, Result)` for the other aggregates.
    fn aggregate(&mut self, ast: &Ast, name: &str, parts: &[Ast], next: usize) -> Result<usize> {
        let (value, last) = (&parts[0], parts.len() - 1);
        let accumulator = match name {
            "count" => Accumulator::Number(Operator::Add, Expression::Value(Pattern::Integer(1))),
            "findall" => Accumulator::List(self.pattern(value)),
            _ => {
                Accumulator::Number(name.parse().unwrap_or(Operator::Add), self.expression(value)?)
            }
        };
        let variables =
            parts[..last].iter().flat_map(Ast::subterms).filter(|ast| ast.is_variable());
        let witness = variables.map(|variable| self.pattern(variable)).collect();
        // The body refers back to the aggregate, so a placeholder is emitted first.
        let index = self.emit(ast, Goal::Found, next)?;
        let end = self.emit(ast, Goal::Collect(index), 0)?;
        let body = self.negative_goal(&parts[last - 1], end)?;
        let result = self.pattern(&parts[last]);
        self.program.instructions[index].goal =
            Goal::Aggregate(Aggregate { body, accumulator, witness, result });
        Ok(index)
    }

    /// A call to the caller's built-ins or to the library.
    fn builtin(&mut self, ast: &Ast, name: &str, arguments: &[Ast]) -> Result<Goal> {
        let wanted = (name, arguments.len());
        let patterns = self.patterns(arguments);
        let builtins = self.builtins.iter().map(|builtin| (builtin.name, builtin.arity));
        if let Some(index) = builtins.clone().position(|known| known == wanted) {
            let caller = &mut self.program.predicates[self.predicate];
            caller.scope = self.builtins[index].scope.max(caller.scope);
            caller.builtins.push((index, ast.span));
            return Ok(Goal::Builtin(index, patterns));
        } else if let Some(&(_, library)) = Library::ALL.iter().find(|(key, _)| *key == wanted) {
            return Ok(Goal::Library(library, patterns));
        }
        let known = builtins.chain(Library::ALL.map(|(key, _)| key));
        let names = known.map(|(name, arity)| format!("{name}/{arity}"));
        let names: Vec<_> = names.chain(META.map(str::to_owned)).collect();
        Err(self.program.unknown(ast.span, wanted, &names))
    }

    fn expression(&mut self, ast: &Ast) -> Result<Expression> {
        let apply = |operator, left, right| Expression::Apply(operator, Box::new([left, right]));
        let operator = ast.as_compound().and_then(|(name, _)| name.parse().ok());
        Ok(match (ast.as_compound(), operator) {
            (None | Some(("root", [])), _) => Expression::Value(self.pattern(ast)),
            (Some(("abs", [value])), _) => Expression::Absolute(Box::new(self.expression(value)?)),
            (Some(("-", [value])), _) => {
                let zero = Expression::Value(Pattern::Integer(0));
                apply(Operator::Subtract, zero, self.expression(value)?)
            }
            (Some((_, [left, right])), Some(operator)) => {
                apply(operator, self.expression(left)?, self.expression(right)?)
            }
            _ => {
                let help = "arithmetic has integers, +, -, *, //, mod, abs, min and max";
                return Err(ast.error("expected an arithmetic expression").help(help));
            }
        })
    }

    fn patterns(&mut self, asts: &[Ast]) -> Vec<Pattern> {
        asts.iter().map(|ast| self.pattern(ast)).collect()
    }

    fn pattern(&mut self, ast: &Ast) -> Pattern {
        match &ast.kind {
            AstKind::Integer(value) => Pattern::Integer(*value),
            AstKind::Variable(name) => {
                let offset = if name == "_" { ast.span.start } else { 0 };
                let next = self.variables.len() as u32;
                Pattern::Variable(*self.variables.entry((name.clone(), offset)).or_insert(next))
            }
            AstKind::Compound(name, arguments) => match self.program.symbols.intern(name) {
                symbol if arguments.is_empty() => Pattern::Atom(symbol),
                symbol => Pattern::Compound(symbol, self.patterns(arguments)),
            },
            AstKind::List(items, tail) => {
                let tail = tail.as_ref().map(|tail| Box::new(self.pattern(tail)));
                Pattern::List(self.patterns(items), tail)
            }
            AstKind::Table(_) => unreachable!("a table is no part of a term"),
        }
    }
}
