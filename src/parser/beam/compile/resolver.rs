//! Resolves the paths of templates, such as `s0.left(1).upos`, to atoms, and notes which fields the
//! cells must record for them.

use super::atom::{Atom, CellField, LABELS, MOVES, Prediction, WINDOW, WordAddress, window_index};
use super::layout::{CellLayout, Hop, Property, Side};
use crate::corpus::Labels;
use crate::error::Result;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Constants, PathSegment, Plan, Resolved, ValueExpr, Vocabulary};
use crate::transition::{Grammar, Machine, Slot};

const MAX_HOPS: usize = 4;
/// The names that lead from a word to another word.
const WORD_STEPS: [&str; 7] = ["left", "right", "head", "first", "last", "next", "previous"];
/// The names that end a path, beside the attributes of words.
const TREE_ENDS: [&str; 5] =
    ["deprel", "left_labels", "right_labels", "left_valency", "right_valency"];
const WORD_ENDS: [&str; 5] = ["exists", "position", "is_root", "vector", "embedding"];
const NOT_IN_TREE: &str = "needs a word of the tree, not an edge or a neighbour";

pub(super) struct AtomResolver<'a, 'c> {
    pub(super) grammar: &'a Grammar,
    pub(super) labels: &'a Labels,
    pub(super) machine: &'a mut Machine,
    pub(super) constants: &'a mut Constants<'c>,
    pub(super) layout: CellLayout,
    pub(super) attributes: Vec<Attribute>,
    pub(super) buffer_depth: usize,
    /// Whether a word can stay in a cell once it has a head, as in arc-eager.
    pub(super) keeps_dependents: bool,
}

/// A path from a cell to a word.
struct Route {
    slot: Slot,
    hops: Vec<Hop>,
    /// The property that holds the word's position.
    word: Property,
    /// A further shift in words, from `next` (positive) and `previous` (negative).
    offset: i32,
}

impl AtomResolver<'_, '_> {
    /// Records that `property` is read at the end of `hops` from the cell in `slot`.
    pub(super) fn cell_field(&mut self, slot: Slot, hops: &[Hop], property: Property) -> CellField {
        let depth = match slot {
            Slot::Stack(depth) => depth.into(),
            Slot::Buffer(index) => {
                self.buffer_depth = self.buffer_depth.max(usize::from(index) + 1);
                0
            }
        };
        // Every field shows whether its cell exists, so the cell's word counts as read too.
        self.layout.read(&[], Property::Word, depth);
        let field = self.layout.read(hops, property, depth) as u8;
        CellField { cell: window_index(slot) as u8, field }
    }

    /// Compiles the label templates again for each rule whose arc joins other cells than the grammar's
    /// focus, so that `l0` and `r0` are the ends of that arc.
    pub(super) fn label_plans(
        &mut self,
        features: &mut Sources,
    ) -> Result<Vec<Option<Plan<Atom>>>> {
        let (focus, mut plans) = (self.machine.focus, Vec::new());
        for rule in 0..self.machine.rules.len() {
            let arc = self.machine.rules[rule].arc;
            let plan = arc.filter(|&arc| arc != focus && (arc.1, arc.0) != focus).map(|arc| {
                self.machine.focus = arc;
                Plan::compile_for(features, self, Some("label"))
            });
            plans.push(plan.transpose()?);
        }
        self.machine.focus = focus;
        Ok(plans)
    }

    /// `s0` and `b0` count from the ends of stack and buffer. `l0` and `r0` are the cells that the
    /// grammar's arcs join, and `l1` and `r1` the next ones outward.
    fn slot(&self, step: &PathSegment) -> Result<Slot, Diagnostic> {
        // The stack from its bottom, then the buffer, as one line of cells.
        let line = |slot| match slot {
            Slot::Stack(depth) => -1 - i32::from(depth),
            Slot::Buffer(index) => index.into(),
        };
        let (left, right) = (line(self.machine.focus.0), line(self.machine.focus.1));
        let at = match *step.name.as_bytes() {
            [b's', digit @ b'0'..=b'9'] => -1 - i32::from(digit - b'0'),
            [b'b', digit @ b'0'..=b'9'] => i32::from(digit - b'0'),
            [b'l', digit @ b'0'..=b'9'] => left.min(right) - i32::from(digit - b'0'),
            [b'r', digit @ b'0'..=b'9'] => left.max(right) + i32::from(digit - b'0'),
            _ => {
                let known =
                    "s0 s1 b0 l0 r0 last mode distance holds bin paction plabel pconfidence";
                let known = known.split(' ');
                return Err(Diagnostic::unknown(step.span, "cell or name", &step.name, known));
            }
        };
        step.bare()?;
        if !(-(WINDOW as i32)..WINDOW as i32).contains(&at) {
            let fault = format!("is past the {WINDOW} cells that can be read on each side");
            return Err(step.error(fault));
        }
        Ok(if at < 0 { Slot::Stack((-1 - at) as u8) } else { Slot::Buffer(at as u8) })
    }

    fn route(&self, path: &[PathSegment]) -> Result<Route, Diagnostic> {
        let slot = self.slot(&path[0])?;
        let mut route = Route { slot, hops: Vec::new(), word: Property::Word, offset: 0 };
        for step in &path[1..] {
            let in_tree = route.is_in_tree();
            match step.name.as_str() {
                "next" => route.offset += step.number(1..=9)?,
                "previous" => route.offset -= step.number(1..=9)?,
                "left" | "right" | "head" | "first" | "last" if !in_tree => {
                    return Err(step.error(NOT_IN_TREE));
                }
                "left" => route.hops.push(Hop::Dependent(Side::Left, step.number(1..=4)? as u8)),
                "right" => route.hops.push(Hop::Dependent(Side::Right, step.number(1..=4)? as u8)),
                "head" => route.hops.push(step.bare().map(|()| Hop::Head)?),
                "first" => route.word = step.bare().map(|()| Property::Outermost(Side::Left))?,
                "last" => route.word = step.bare().map(|()| Property::Outermost(Side::Right))?,
                name => return Err(Diagnostic::unknown(step.span, "step", name, WORD_STEPS)),
            }
            if route.hops.len() > MAX_HOPS || route.offset.abs() > 9 {
                let fault = format!("leads more than {MAX_HOPS} arcs or 9 words away");
                return Err(step.error(fault));
            }
        }
        Ok(route)
    }

    fn address(&mut self, route: &Route) -> WordAddress {
        let base = self.cell_field(route.slot, &route.hops, route.word);
        WordAddress { base, offset: route.offset as i16 }
    }

    fn argument(&mut self, term: &ValueExpr) -> Result<WordAddress, Diagnostic> {
        Ok(self.address(&self.route(term.path()?)?))
    }

    /// `holds(name(s0, s1))`: whether a predicate of the grammar is true of those cells.
    fn predicate(&mut self, step: &PathSegment) -> Result<Atom, Diagnostic> {
        let usage = || step.error("takes a predicate of the grammar, as in `holds(agree(s0, s1))`");
        let [argument] = &step.arguments[..] else { return Err(usage()) };
        let [call] = argument.path()? else { return Err(usage()) };
        let slots = call.arguments.iter().map(|term| match term.path()? {
            [cell] => self.slot(cell),
            _ => Err(Diagnostic::new(term.span(), "a predicate takes whole cells, such as `s0`")),
        });
        let slots = slots.collect::<Result<Vec<_>, _>>()?;
        let guard = self.machine.predicate(self.grammar, self.labels, &call.name, &slots);
        guard.map(Atom::Holds).map_err(|message| Diagnostic::new(call.span, message))
    }

    /// Resolves `last`, which names a value of the word at `route`.
    fn word(&mut self, route: Route, last: &PathSegment) -> Result<Resolved<Atom>, Diagnostic> {
        let never_exists = !self.keeps_dependents && route.hops.first() == Some(&Hop::Head);
        let property = match last.name.as_str() {
            "deprel" => Property::Label,
            "left_labels" => Property::Labels(Side::Left),
            "right_labels" => Property::Labels(Side::Right),
            "left_valency" => Property::Count(Side::Left),
            "right_valency" => Property::Count(Side::Right),
            name if WORD_ENDS.contains(&name) => {
                return last.bare().map(|()| match name {
                    _ if never_exists => Resolved::Constant,
                    "exists" => Resolved::Symbol(Atom::Exists(self.address(&route))),
                    "vector" | "embedding" => {
                        Resolved::Symbol(Atom::Vector(self.address(&route), name == "embedding"))
                    }
                    "is_root" => Resolved::Symbol(Atom::IsRoot(self.address(&route))),
                    _ => Resolved::Number(Atom::Position(self.address(&route))),
                });
            }
            name if WORD_STEPS.contains(&name) => {
                return Err(last.error("is a word: add an attribute, such as `.upos`"));
            }
            _ => {
                let others = [&WORD_STEPS[..], &TREE_ENDS, &WORD_ENDS].concat();
                let mut attribute = Attribute::parse(last, &others)?;
                if attribute == Attribute::Lemma && self.constants.contains(&attribute) {
                    attribute = Attribute::Form;
                }
                if never_exists || self.constants.contains(&attribute) {
                    return Ok(Resolved::Constant);
                }
                let at = self.address(&route);
                let atom = |column: usize| Atom::Attribute(at, column as u16);
                return Ok(attribute.resolve(&mut self.attributes, self.constants, atom));
            }
        };
        last.bare()?;
        if !route.is_in_tree() {
            return Err(last.error(NOT_IN_TREE));
        }
        let is_cell_label = property == Property::Label && route.hops.is_empty();
        if never_exists || (is_cell_label && !self.keeps_dependents) {
            return Ok(Resolved::Constant);
        }
        let at = self.cell_field(route.slot, &route.hops, property);
        Ok(match property {
            Property::Label => Resolved::Symbol(Atom::Deprel(at)),
            Property::Count(_) => Resolved::Number(Atom::Field(at)),
            _ => Resolved::Symbol(Atom::Field(at)),
        })
    }
}

impl Route {
    fn is_in_tree(&self) -> bool {
        self.word == Property::Word && self.offset == 0
    }
}

impl Vocabulary for AtomResolver<'_, '_> {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &["move", "label", "network"]
    }

    fn unmarked(&self) -> u32 {
        1 << MOVES | 1 << LABELS
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Atom>, Diagnostic> {
        let atom = match (path[0].name.as_str(), path) {
            ("last", [first, part]) => {
                first.bare().and(part.bare())?;
                let known = ["move", "label", "action"];
                match part.name.as_str() {
                    "move" => Atom::LastMove,
                    "label" => Atom::LastLabel,
                    "action" => Atom::LastAction,
                    name => return Err(Diagnostic::unknown(part.span, "part", name, known)),
                }
            }
            ("last", [first, ..]) => {
                return Err(first.error("needs `.action`, `.move` or `.label`"));
            }
            ("mode", [step]) if self.machine.rules.iter().all(|rule| rule.mode.is_none()) => {
                return step.bare().map(|()| Resolved::Constant);
            }
            ("mode", [step]) => step.bare().map(|()| Atom::Mode)?,
            ("paction", [step]) => step.bare().map(|()| Atom::Predicted(Prediction::Move))?,
            ("plabel", [step]) => step.bare().map(|()| Atom::Predicted(Prediction::Label))?,
            ("pconfidence", [step]) => {
                step.bare()?;
                return Ok(Resolved::Number(Atom::Predicted(Prediction::Confidence)));
            }
            ("holds", [step]) => self.predicate(step)?,
            ("distance", [step]) => {
                let [from, to] = &step.arguments[..] else {
                    return Err(step.error("takes two words"));
                };
                let distance = Atom::Distance(self.argument(from)?, self.argument(to)?);
                return Ok(Resolved::Number(distance));
            }
            (_, [to @ .., last]) if !to.is_empty() => return self.word(self.route(to)?, last),
            _ => {
                self.slot(&path[0])?;
                return Err(path[0].error("needs an attribute, such as `.upos`"));
            }
        };
        Ok(Resolved::Symbol(atom))
    }
}
