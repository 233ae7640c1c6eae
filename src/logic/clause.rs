//! Lowers one clause to steps, resolving the names in its body.

use hashbrown::HashMap;

use super::arithmetic::{Operator, Relation, named};
use super::library::Library;
use super::program::{Aggregate, Builtin, Clause, Expression, Fold, Goal, Pattern, Program, Step};
use crate::syntax::{Diagnostic, Kind, Node};

const MAX_STEPS: usize = 200_000;
/// The goals that take goals, to be suggested for a misspelt name.
const CONTROL: [&str; 7] = ["count/2", "findall/3", "forall/2", "max/3", "min/3", "not/1", "sum/3"];

pub(super) struct Lowering<'p> {
    program: &'p mut Program,
    builtins: &'p [Builtin],
    predicate: usize,
    /// A variable is known by its name, and each `_` by where it stands.
    variables: HashMap<(String, usize), u32>,
    /// Whether the goal at hand is negated or aggregated.
    enclosed: bool,
}

impl<'p> Lowering<'p> {
    pub(super) fn new(program: &'p mut Program, builtins: &'p [Builtin], predicate: usize) -> Self {
        Self { program, builtins, predicate, variables: HashMap::new(), enclosed: false }
    }

    pub(super) fn clause(mut self, head: &Node, body: Option<&Node>) -> Result<(), Diagnostic> {
        let end = self.step(head, Goal::Answer, 0)?;
        let body = body.map_or(Ok(end), |body| self.goal(body, end))?;
        let head = self.patterns(head.parts().map_or(&[], |(_, arguments)| arguments));
        let variables = self.variables.len() as u32;
        self.program.predicates[self.predicate].clauses.push(Clause { head, body, variables });
        Ok(())
    }

    fn step(&mut self, node: &Node, goal: Goal, next: usize) -> Result<usize, Diagnostic> {
        if self.program.steps.len() == MAX_STEPS {
            return Err(node.error(format!("too many goals: the limit is {MAX_STEPS}")));
        }
        self.program.steps.push(Step { goal, next, span: node.span });
        Ok(self.program.steps.len() - 1)
    }

    /// Lowers `node` so that it goes on at the step `next`, and returns its first step.
    fn goal(&mut self, node: &Node, next: usize) -> Result<usize, Diagnostic> {
        let (name, arguments) = node.parts().ok_or_else(|| node.error("expected a goal"))?;
        if let Some(callee) = self.program.find(name, arguments.len()) {
            let call = (callee, node.span, self.enclosed);
            self.program.predicates[self.predicate].calls.push(call);
            let arguments = self.patterns(arguments);
            return self.step(node, Goal::Call(callee, arguments), next);
        }
        let rewritten =
            |name, arguments: &[Node]| Node::compound(node.span, name, arguments.to_vec());
        let goal = match (name, arguments) {
            (",", goals) => {
                return goals.iter().try_rfold(next, |next, goal| self.goal(goal, next));
            }
            (";", branches) => return self.branches(node, branches, next),
            ("->", [test, then]) => {
                return self.goal(then, next).and_then(|at| self.goal(test, at));
            }
            ("true", []) => Goal::Either(vec![next]),
            ("fail" | "false", []) => Goal::Either(Vec::new()),
            ("\\+" | "not", [goal]) => self.negation(goal)?,
            ("\\=", [_, _]) => self.negation(&rewritten("=", arguments))?,
            ("\\==", [_, _]) => self.negation(&rewritten("==", arguments))?,
            ("forall", [each, _]) => {
                let exception = rewritten("\\+", &arguments[1..]);
                self.negation(&rewritten(",", &[each.clone(), exception]))?
            }
            ("=", [left, right]) => Goal::Unify(self.pattern(left), self.pattern(right)),
            ("==", [left, right]) => Goal::Identical(self.pattern(left), self.pattern(right)),
            ("is", [result, value]) => Goal::Is(self.pattern(result), self.expression(value)?),
            ("count", [_, _]) | ("findall" | "sum" | "min" | "max", [_, _, _]) => {
                return self.aggregate(node, name, arguments, next);
            }
            _ => match (named(&Relation::NAMES, name), arguments) {
                (Some(relation), [left, right]) => {
                    Goal::Compare(relation, self.expression(left)?, self.expression(right)?)
                }
                _ => self.provided(node, name, arguments)?,
            },
        };
        self.step(node, goal, next)
    }

    /// A disjunction, in which a branch `Test -> Then` rules out the later ones if its test holds.
    fn branches(
        &mut self,
        node: &Node,
        branches: &[Node],
        next: usize,
    ) -> Result<usize, Diagnostic> {
        let mut entries = Vec::new();
        for branch in branches.iter().rev() {
            if let Some(("->", [test, _])) = branch.parts() {
                entries.reverse();
                let later = self.step(node, Goal::Either(entries), next)?;
                let otherwise = self.negation(test)?;
                entries = vec![self.step(test, otherwise, later)?];
            }
            entries.push(self.goal(branch, next)?);
        }
        entries.reverse();
        self.step(node, Goal::Either(entries), next)
    }

    fn negation(&mut self, node: &Node) -> Result<Goal, Diagnostic> {
        let end = self.step(node, Goal::Found, 0)?;
        self.enclosed(node, end).map(Goal::Not)
    }

    fn enclosed(&mut self, node: &Node, end: usize) -> Result<usize, Diagnostic> {
        let outer = std::mem::replace(&mut self.enclosed, true);
        let entry = self.goal(node, end);
        self.enclosed = outer;
        entry
    }

    fn aggregate(
        &mut self,
        node: &Node,
        name: &str,
        arguments: &[Node],
        next: usize,
    ) -> Result<usize, Diagnostic> {
        let (first, last) = (&arguments[0], arguments.len() - 1);
        let fold = match name {
            "count" => Fold::Number(Operator::Add, Expression::Value(Pattern::Integer(1))),
            "findall" => Fold::List(self.pattern(first)),
            _ => {
                let operator = named(&Operator::NAMES, name).unwrap_or(Operator::Add);
                Fold::Number(operator, self.expression(first)?)
            }
        };
        let mut witness = Vec::new();
        for argument in &arguments[..last] {
            argument.walk(&mut |inner| {
                if matches!(inner.kind, Kind::Variable(_)) {
                    witness.push(self.pattern(inner));
                }
            });
        }
        // The step is filled in once its body, which points back to it, exists.
        let own = self.step(node, Goal::Found, next)?;
        let end = self.step(node, Goal::Collect(own), 0)?;
        let body = self.enclosed(&arguments[last - 1], end)?;
        let result = self.pattern(&arguments[last]);
        self.program.steps[own].goal = Goal::Aggregate(Aggregate { body, fold, witness, result });
        Ok(own)
    }

    /// A call to the caller's built-ins or to the library.
    fn provided(
        &mut self,
        node: &Node,
        name: &str,
        arguments: &[Node],
    ) -> Result<Goal, Diagnostic> {
        let wanted = (name, arguments.len());
        let patterns = self.patterns(arguments);
        if let Some(index) = self.builtins.iter().position(|one| (one.name, one.arity) == wanted) {
            let scope = &mut self.program.predicates[self.predicate].scope;
            *scope = self.builtins[index].scope.max(*scope);
            return Ok(Goal::Builtin(index, patterns));
        } else if let Some(&(_, library)) = Library::ALL.iter().find(|(one, _)| *one == wanted) {
            return Ok(Goal::Library(library, patterns));
        }
        let builtins = self.builtins.iter().map(|builtin| (builtin.name, builtin.arity));
        let provided = builtins.chain(Library::ALL.map(|(signature, _)| signature));
        let names = provided.map(|(name, arity)| format!("{name}/{arity}"));
        Err(self.program.unknown(node.span, wanted, names.chain(CONTROL.map(str::to_owned))))
    }

    fn expression(&mut self, node: &Node) -> Result<Expression, Diagnostic> {
        let apply = |operator, left, right| Expression::Apply(operator, Box::new([left, right]));
        let operator = node.parts().and_then(|(name, _)| named(&Operator::NAMES, name));
        Ok(match (node.parts(), operator) {
            (None | Some(("root", [])), _) => Expression::Value(self.pattern(node)),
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
                return Err(node.error("expected an arithmetic expression").help(help));
            }
        })
    }

    fn patterns(&mut self, nodes: &[Node]) -> Vec<Pattern> {
        nodes.iter().map(|node| self.pattern(node)).collect()
    }

    fn pattern(&mut self, node: &Node) -> Pattern {
        match &node.kind {
            Kind::Integer(value) => Pattern::Integer(*value),
            Kind::Variable(name) => {
                let place = if name == "_" { node.span.start } else { 0 };
                let next = self.variables.len() as u32;
                Pattern::Variable(*self.variables.entry((name.clone(), place)).or_insert(next))
            }
            Kind::Compound(name, arguments) => match self.program.symbols.intern(name) {
                symbol if arguments.is_empty() => Pattern::Atom(symbol),
                symbol => Pattern::Compound(symbol, self.patterns(arguments)),
            },
            Kind::List(items, tail) => {
                let tail = tail.as_ref().map(|tail| Box::new(self.pattern(tail)));
                Pattern::List(self.patterns(items), tail)
            }
        }
    }
}
