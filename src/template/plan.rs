//! Resolves expanded templates against the [`Vocabulary`] of a consumer, such as the tagger. Equal values
//! become one node, and templates that join the same nodes become one template.

use super::expand::{ExpandedTemplate, expand};
use super::value::{PathSegment, ValueExpr, joined};
use super::vocabulary::{Resolved, Vocabulary};
use crate::error::Result;
use crate::hash;
use crate::syntax::feat::Name;
use crate::syntax::{Diagnostic, Sources, Span};

/// The most distinct values that a program may read or compute.
pub(super) const MAX_NODES: usize = 500;
/// The most values that one template may join.
const MAX_PARTS: usize = 12;

#[derive(Clone, Debug)]
pub(super) enum Operation<A> {
    One(A),
    Many(A),
    /// A node's index and rising bounds. It gives the signed count of bounds that the magnitude reaches.
    Bin(usize, Vec<i32>),
    Equal(usize, usize),
    /// Whether the node at this index has this value.
    Is(usize, u32),
}

#[derive(Clone, Debug)]
pub(super) struct ValueNode<A> {
    pub(super) operation: Operation<A>,
    /// The hash of its spelling, so that keys survive edits to the rest of the file.
    pub(super) seed: u64,
    text: String,
    is_number: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    /// Indices of nodes. A template without parts is a bias.
    pub(super) parts: Vec<usize>,
    /// Bit `i` is set if the template serves entry `i` of [`Vocabulary::marks`], such as `move:`.
    marks: u32,
    pub(crate) text: String,
    pub(crate) span: Span,
    occurrences: Vec<Occurrence>,
}

/// One of the written templates that reduce to the same [`Template`].
#[derive(Clone, Debug)]
struct Occurrence {
    group: String,
    marks: u32,
    /// Whether one of its values was left out as a constant.
    reads_constant: bool,
}

impl Template {
    pub(crate) fn serves(&self, mark: usize) -> bool {
        self.marks >> mark & 1 == 1
    }
}

/// The distinct templates of a program, over the distinct values that they read.
#[derive(Clone, Debug)]
pub(crate) struct Plan<A> {
    pub(super) nodes: Vec<ValueNode<A>>,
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

    /// As [`Self::compile`]. If `mark` is given, templates with any other mark are left out.
    pub(crate) fn compile_for(
        sources: &mut Sources,
        vocabulary: &mut impl Vocabulary<Atom = A>,
        mark: Option<&str>,
    ) -> Result<Self> {
        let (templates, clauses) = expand(sources)?;
        if templates.is_empty() {
            let mistake = Diagnostic::new(Span::default(), "this file holds no template");
            return Err(mistake.render(sources));
        }
        if !clauses.is_empty() {
            vocabulary.define(&clauses, sources).map_err(|mistake| mistake.render(sources))?;
        }
        let mut planner = Planner {
            nodes: Vec::new(),
            templates: Vec::new(),
            vocabulary,
            reads_unavailable: false,
        };
        for template in &templates {
            if template.mark.as_ref().zip(mark).is_none_or(|(name, mark)| name.text == mark) {
                planner.add(template).map_err(|mistake| mistake.render(sources))?;
            }
        }
        Ok(Self { nodes: planner.nodes, templates: planner.templates })
    }

    /// The groups that have an effect. A group has none if each of its templates reads a constant
    /// and, without that constant, is a bias or repeats a template of another group.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        let mut in_use = Vec::new();
        for Template { parts, occurrences, .. } in &self.templates {
            for occurrence in occurrences {
                let others = occurrences.iter().filter(|other| other.group != occurrence.group);
                let shared = others.fold(0, |shared, other| shared | other.marks);
                let is_new = !parts.is_empty() && occurrence.marks & !shared != 0;
                if (is_new || !occurrence.reads_constant) && !in_use.contains(&occurrence.group) {
                    in_use.push(occurrence.group.clone());
                }
            }
        }
        in_use
    }

    /// The indices of the templates that serve this entry of [`Vocabulary::marks`].
    pub(crate) fn serving(&self, mark: usize) -> Vec<usize> {
        (0..self.templates.len()).filter(|&index| self.templates[index].serves(mark)).collect()
    }

    /// The `values` of a feature of `template` in words. `spell` writes a value, given its atom if it has one.
    pub(crate) fn spell_values(
        &self,
        template: usize,
        values: &[u32],
        spell: impl Fn(Option<&A>, u32) -> String,
    ) -> Vec<String> {
        let spell_part = |(&part, &value): (&usize, &u32)| match &self.nodes[part].operation {
            Operation::One(atom) | Operation::Many(atom) => spell(Some(atom), value),
            Operation::Bin(..) | Operation::Equal(..) | Operation::Is(..) => spell(None, value),
        };
        self.templates[template].parts.iter().zip(values).map(spell_part).collect()
    }

    /// Everything that `template` reads, directly or through `bin` and `==`.
    pub(crate) fn atoms(&self, template: &Template) -> Vec<&A> {
        let (mut atoms, mut pending) = (Vec::new(), template.parts.clone());
        pending.reverse();
        while let Some(node) = pending.pop() {
            match &self.nodes[node].operation {
                Operation::One(atom) | Operation::Many(atom) => atoms.push(atom),
                Operation::Bin(inner, _) | Operation::Is(inner, _) => pending.push(*inner),
                Operation::Equal(left, right) => pending.extend([right, left]),
            }
        }
        atoms
    }
}

struct Planner<'v, V: Vocabulary> {
    nodes: Vec<ValueNode<V::Atom>>,
    templates: Vec<Template>,
    vocabulary: &'v mut V,
    /// Whether the template that is being added has read a [`Resolved::Unavailable`].
    reads_unavailable: bool,
}

impl<V: Vocabulary> Planner<'_, V> {
    fn add(&mut self, template: &ExpandedTemplate) -> Result<(), Diagnostic> {
        let marks = match &template.mark {
            None => self.vocabulary.unmarked(),
            Some(Name { text, span }) => {
                let known = self.vocabulary.marks().iter().copied();
                let bit = known.clone().position(|name| name == text);
                1 << bit.ok_or_else(|| Diagnostic::unknown(*span, "mark", text, known))?
            }
        };
        let (mut parts, mut reads_constant, span) = (Vec::new(), false, template.span);
        for value in &template.parts {
            let node = self.node(value)?;
            reads_constant |= node.is_none() && value.to_string() != "bias";
            parts.extend(node.filter(|node| !parts.contains(node)));
        }
        if std::mem::take(&mut self.reads_unavailable) {
            return Ok(());
        }
        if parts.len() > MAX_PARTS || parts.iter().filter(|&&part| self.is_list(part)).count() > 2 {
            let limit = format!("a template joins at most {MAX_PARTS} values, 2 of them lists");
            return Err(Diagnostic::new(span, limit));
        }
        let same = |other: &&mut Template| {
            other.parts.len() == parts.len() && parts.iter().all(|part| other.parts.contains(part))
        };
        let occurrence = Occurrence { group: template.group.clone(), marks, reads_constant };
        if let Some(existing) = self.templates.iter_mut().find(same) {
            existing.marks |= marks;
            existing.occurrences.push(occurrence);
        } else {
            let names: Vec<_> = parts.iter().map(|&part| &self.nodes[part].text).collect();
            let text = if parts.is_empty() { "bias".to_owned() } else { joined(&names, " + ") };
            let occurrences = vec![occurrence];
            self.templates.push(Template { parts, marks, text, span, occurrences });
        }
        Ok(())
    }

    /// The node that computes `value`, or `None` if the value is constant.
    fn node(&mut self, value: &ValueExpr) -> Result<Option<usize>, Diagnostic> {
        let text = value.to_string();
        if let Some(node) = self.nodes.iter().position(|node| node.text == text) {
            return Ok(Some(node));
        }
        let (operation, is_number) = if let ValueExpr::Equal(sides) = value {
            match self.comparison(sides)? {
                Some(operation) => (operation, false),
                None => return Ok(None),
            }
        } else {
            match value.path()? {
                [bias] if bias.name == "bias" => return bias.bare().map(|()| None),
                [bin] if bin.name == "bin" => match self.bin(bin)? {
                    Some(operation) => (operation, true),
                    None => return Ok(None),
                },
                path => match self.vocabulary.resolve(path)? {
                    Resolved::Symbol(atom) => (Operation::One(atom), false),
                    Resolved::Number(atom) => (Operation::One(atom), true),
                    Resolved::Many(atom) => (Operation::Many(atom), false),
                    Resolved::Constant => return Ok(None),
                    Resolved::Unavailable => {
                        self.reads_unavailable = true;
                        return Ok(None);
                    }
                },
            }
        };
        if self.nodes.len() == MAX_NODES {
            let message = format!("more than {MAX_NODES} distinct values");
            return Err(Diagnostic::new(value.span(), message));
        }
        self.nodes.push(ValueNode { operation, seed: hash::text(&text), text, is_number });
        Ok(Some(self.nodes.len() - 1))
    }

    /// `a == b`, where one side may be a constant: a number, a text in quotes, or a name that reads nothing.
    fn comparison(
        &mut self,
        sides: &[ValueExpr; 2],
    ) -> Result<Option<Operation<V::Atom>>, Diagnostic> {
        let nodes = sides.each_ref().map(|side| self.operand(side));
        let constant = |side: usize| match (&nodes[side], sides[side].bare_name()) {
            (Err(mistake), Some(name)) if mistake.is_unknown_name => Some(name.to_owned()),
            _ => sides[side].constant(),
        };
        let Some((side, text)) = [1, 0].into_iter().find_map(|it| Some((it, constant(it)?))) else {
            let [left, right] = nodes;
            return Ok(left?.zip(right?).map(|(left, right)| Operation::Equal(left, right)));
        };
        let Some(node) = nodes[1 - side].clone()? else { return Ok(None) };
        // A flag is 0 or 1, and these two names say the same.
        let flag = ["false", "true"].iter().position(|&it| it == text).map(|it| it.to_string());
        let number = text.parse::<i32>().ok().map(|number| number as u32);
        let value = match &self.nodes[node] {
            ValueNode { is_number: true, .. } if number.is_some() => number,
            ValueNode { operation: Operation::One(atom), .. } => {
                let constant = |text: &str| self.vocabulary.constant(atom, text);
                constant(&text).or_else(|| constant(&flag?))
            }
            _ => number,
        };
        let misfit = || format!("`{}` cannot be compared with `{text}`", sides[1 - side]);
        let value = value.ok_or_else(|| Diagnostic::new(sides[side].span(), misfit()))?;
        Ok(Some(Operation::Is(node, value)))
    }

    fn bin(&mut self, bin: &PathSegment) -> Result<Option<Operation<V::Atom>>, Diagnostic> {
        let [inner, ValueExpr::List(bounds, span)] = &bin.arguments[..] else {
            return Err(bin.error("takes a number and a list of bounds"));
        };
        if !bounds.is_sorted_by(|low, high| low < high) || bounds[0] < 0 {
            return Err(Diagnostic::new(*span, "bounds must rise, from 0 or more"));
        }
        let node = self.operand(inner)?;
        if node.is_some_and(|node| !self.nodes[node].is_number) {
            return Err(bin.error(format_args!("needs a number, not `{inner}`")));
        }
        Ok(node.map(|node| Operation::Bin(node, bounds.clone())))
    }

    /// As [`Self::node`], for an operand of `bin` or `==`, which cannot be a list.
    fn operand(&mut self, value: &ValueExpr) -> Result<Option<usize>, Diagnostic> {
        let node = self.node(value)?;
        if node.is_some_and(|node| self.is_list(node)) {
            let message = format!("`{value}` is a list; one value is needed");
            return Err(Diagnostic::new(value.span(), message));
        }
        Ok(node)
    }

    fn is_list(&self, node: usize) -> bool {
        matches!(self.nodes[node].operation, Operation::Many(_))
    }
}
