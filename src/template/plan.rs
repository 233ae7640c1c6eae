//! Resolves expanded templates against a consumer's vocabulary.

use super::expand::{Expanded, Step, Term, expand, joined};
use crate::error::Result;
use crate::hash;
use crate::syntax::{Diagnostic, Sources, Span};

/// The most distinct values that a program may read or compute.
pub(super) const MAX_NODES: usize = 500;
/// The most values that one template may join.
pub(super) const MAX_PARTS: usize = 12;

/// The addresses and attributes of one consumer of templates.
pub(crate) trait Vocabulary {
    /// A value that the consumer can supply.
    type Atom: Clone;

    /// The marks that may open a template, as in `move: s0.upos`.
    fn scopes(&self) -> &[&'static str] {
        &[]
    }

    /// The scopes that a template without a mark serves, as bits.
    fn unmarked(&self) -> u32 {
        u32::MAX
    }

    /// Says what a path of at least one step reads. It is asked once for each distinct path.
    fn resolve(&mut self, path: &[Step]) -> Result<Resolved<Self::Atom>, Diagnostic>;
}

pub(crate) enum Resolved<A> {
    /// One value that stands for a string or category.
    Symbol(A),
    /// One value that is a signed number, so that `bin` applies to it.
    Number(A),
    /// Any number of values, each of which makes a feature.
    Many(A),
    /// A value that is the same everywhere for this model. It is left out of its templates.
    Constant,
}

#[derive(Clone, Debug)]
pub(super) enum Operation<A> {
    One(A),
    Many(A),
    /// How many of the bounds a node's magnitude reaches, with its sign.
    Bin(usize, Vec<i32>),
    Equal(usize, usize),
}

#[derive(Clone, Debug)]
pub(super) struct Node<A> {
    pub(super) operation: Operation<A>,
    /// The hash of its spelling, so that keys survive edits to the rest of the file.
    pub(super) seed: u64,
    pub(super) text: String,
    number: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    /// Indices of nodes. A template without parts is a bias.
    pub(super) parts: Vec<usize>,
    /// Bit `i` is set if it serves scope `i` of the vocabulary.
    scopes: u32,
    pub(crate) text: String,
    pub(crate) span: Span,
    origins: Vec<Origin>,
}

/// One of the written templates that come to the same [`Template`].
#[derive(Clone, Debug)]
struct Origin {
    group: String,
    scopes: u32,
    /// Whether one of its values was left out as a constant.
    reads_constant: bool,
}

impl Template {
    pub(crate) fn serves(&self, scope: usize) -> bool {
        self.scopes >> scope & 1 == 1
    }
}

/// The distinct templates of a program, over the distinct values that they read.
#[derive(Clone, Debug)]
pub(crate) struct Plan<A> {
    pub(super) nodes: Vec<Node<A>>,
    pub(crate) templates: Vec<Template>,
}

impl<A: Clone> Plan<A> {
    /// Compiles a program, and records what it includes in `sources`.
    pub(crate) fn compile(
        sources: &mut Sources,
        vocabulary: &mut impl Vocabulary<Atom = A>,
    ) -> Result<Self> {
        Self::compile_for(sources, vocabulary, None)
    }

    /// Compiles a program without the templates that bear another mark than `mark`, if one is given.
    pub(crate) fn compile_for(
        sources: &mut Sources,
        vocabulary: &mut impl Vocabulary<Atom = A>,
        mark: Option<&str>,
    ) -> Result<Self> {
        let mut plan = Self { nodes: Vec::new(), templates: Vec::new() };
        let compiled = expand(sources).and_then(|templates| {
            if templates.is_empty() {
                return Err(Diagnostic::new(Span::default(), "this file holds no template"));
            }
            let is_kept = |own: &&Expanded| {
                own.scope.as_ref().is_none_or(|own| mark.is_none_or(|mark| own.text == mark))
            };
            templates.iter().filter(is_kept).try_for_each(|template| plan.add(template, vocabulary))
        });
        compiled.map(|()| plan).map_err(|mistake| mistake.render(sources))
    }

    /// The groups that make a difference. Each template of any other group reads a constant, and
    /// without that is a bias or repeats a template of another group.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        let mut in_use = Vec::new();
        for Template { parts, origins, .. } in &self.templates {
            for origin in origins {
                let others = origins.iter().filter(|other| other.group != origin.group);
                let shared = others.fold(0, |shared, other| shared | other.scopes);
                let is_new = !parts.is_empty() && origin.scopes & !shared != 0;
                if (is_new || !origin.reads_constant) && !in_use.contains(&origin.group) {
                    in_use.push(origin.group.clone());
                }
            }
        }
        in_use
    }

    /// The atom behind each value that `template` joins; none for `bin` and `==`.
    pub(crate) fn part_atoms(&self, template: &Template) -> Vec<Option<&A>> {
        let atom = |&part: &usize| match &self.nodes[part].operation {
            Operation::One(atom) | Operation::Many(atom) => Some(atom),
            Operation::Bin(..) | Operation::Equal(..) => None,
        };
        template.parts.iter().map(atom).collect()
    }

    /// Everything that `template` reads, directly or through `bin` and `==`.
    pub(crate) fn atoms(&self, template: &Template) -> Vec<&A> {
        let (mut atoms, mut pending) = (Vec::new(), template.parts.clone());
        pending.reverse();
        while let Some(node) = pending.pop() {
            match &self.nodes[node].operation {
                Operation::One(atom) | Operation::Many(atom) => atoms.push(atom),
                Operation::Bin(inner, _) => pending.push(*inner),
                Operation::Equal(left, right) => pending.extend([right, left]),
            }
        }
        atoms
    }

    fn add(
        &mut self,
        template: &Expanded,
        vocabulary: &mut impl Vocabulary<Atom = A>,
    ) -> Result<(), Diagnostic> {
        let scopes = match &template.scope {
            None => vocabulary.unmarked(),
            Some(mark) => {
                let known = vocabulary.scopes().iter().copied();
                let scope = known.clone().position(|name| name == mark.text);
                1 << scope
                    .ok_or_else(|| Diagnostic::unknown(mark.span, "mark", &mark.text, known))?
            }
        };
        let (mut parts, mut reads_constant) = (Vec::new(), false);
        for term in &template.terms {
            let node = self.node(term, vocabulary)?;
            reads_constant |= node.is_none() && term.to_string() != "bias";
            parts.extend(node.filter(|node| !parts.contains(node)));
        }
        let many = |&&node: &&usize| matches!(self.nodes[node].operation, Operation::Many(_));
        if parts.len() > MAX_PARTS || parts.iter().filter(many).count() > 2 {
            let limit = format!("a template joins at most {MAX_PARTS} values, 2 of them lists");
            return Err(Diagnostic::new(template.span, limit));
        }
        let same = |other: &&mut Template| {
            other.parts.len() == parts.len() && parts.iter().all(|part| other.parts.contains(part))
        };
        let origin = Origin { group: template.group.clone(), scopes, reads_constant };
        if let Some(twin) = self.templates.iter_mut().find(same) {
            twin.scopes |= scopes;
            twin.origins.push(origin);
        } else {
            let names: Vec<_> = parts.iter().map(|&part| &self.nodes[part].text).collect();
            let text = if parts.is_empty() { "bias".to_owned() } else { joined(&names, " + ") };
            self.templates.push(Template {
                parts,
                scopes,
                text,
                span: template.span,
                origins: vec![origin],
            });
        }
        Ok(())
    }

    /// The node that computes `term`, unless it is constant.
    fn node(
        &mut self,
        term: &Term,
        vocabulary: &mut impl Vocabulary<Atom = A>,
    ) -> Result<Option<usize>, Diagnostic> {
        let text = term.to_string();
        if let Some(node) = self.nodes.iter().position(|node| node.text == text) {
            return Ok(Some(node));
        }
        let (operation, number) = if let Term::Equal(sides) = term {
            match (self.single(&sides[0], vocabulary)?, self.single(&sides[1], vocabulary)?) {
                (Some(left), Some(right)) => (Operation::Equal(left, right), false),
                _ => return Ok(None),
            }
        } else {
            match term.path()? {
                [step] if step.name == "bias" => return step.bare().map(|()| None),
                [step] if step.name == "bin" => {
                    let [inner, Term::List(bounds, span)] = &step.arguments[..] else {
                        return Err(step.error("takes a number and a list of bounds"));
                    };
                    if !bounds.is_sorted_by(|low, high| low < high) || bounds[0] < 0 {
                        return Err(Diagnostic::new(*span, "bounds must rise, from 0 or more"));
                    }
                    match self.single(inner, vocabulary)? {
                        None => return Ok(None),
                        Some(node) if self.nodes[node].number => {
                            (Operation::Bin(node, bounds.clone()), true)
                        }
                        Some(_) => {
                            return Err(step.error(format_args!("needs a number, not `{inner}`")));
                        }
                    }
                }
                path => match vocabulary.resolve(path)? {
                    Resolved::Symbol(atom) => (Operation::One(atom), false),
                    Resolved::Number(atom) => (Operation::One(atom), true),
                    Resolved::Many(atom) => (Operation::Many(atom), false),
                    Resolved::Constant => return Ok(None),
                },
            }
        };
        if self.nodes.len() == MAX_NODES {
            return Err(Diagnostic::new(
                term.span(),
                format!("more than {MAX_NODES} distinct values"),
            ));
        }
        self.nodes.push(Node { operation, seed: hash::text(&text), text, number });
        Ok(Some(self.nodes.len() - 1))
    }

    fn single(
        &mut self,
        term: &Term,
        vocabulary: &mut impl Vocabulary<Atom = A>,
    ) -> Result<Option<usize>, Diagnostic> {
        match self.node(term, vocabulary)? {
            Some(node) if matches!(self.nodes[node].operation, Operation::Many(_)) => Err(
                Diagnostic::new(term.span(), format!("`{term}` is a list; one value is needed")),
            ),
            node => Ok(node),
        }
    }
}
