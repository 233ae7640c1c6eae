//! Resolves the paths of templates that lead from a cell to a word, such as `s0.left(1)`, and notes which
//! fields the cells must record for them.

use super::atom::{Atom, CellField, Lookups, WINDOW, WindowCell, WordAddress, window_index};
use super::layout::{CellLayout, Hop, Property, Side};
use crate::corpus::MAX_CANDIDATES;
use crate::hash;
use crate::syntax::Diagnostic;
use crate::template::{Attribute, Constants, Neighbour, PathSegment, Resolved};
use crate::transition::{Machine, Place, Slot};

const MAX_HOPS: usize = 4;
/// The names that lead from a word to another word.
const WORD_STEPS: [&str; 9] =
    ["left", "right", "child", "head", "first", "last", "next", "previous", "prev"];
/// The names that end a path, beside the attributes of words.
const TREE_ENDS: [&str; 6] =
    ["deprel", "labels", "left_labels", "right_labels", "left_valency", "right_valency"];
const WORD_ENDS: [&str; 5] = ["exists", "position", "is_root", "vector", "embedding"];
/// The attributes that no other consumer has.
const OWN_ATTRIBUTES: [&str; 6] =
    ["candidate", "contrast", "cost", "rank", "basic_deprel", "basic_head"];
const FIRST_NAMES: &str = "s0 s1 b0 l0 r0 last mode distance between before after holds value bin \
                           parameter paction plabel pconfidence";
const NOT_IN_TREE: &str = "needs a word of the tree, not an edge or a neighbour";

pub(super) struct WordPaths<'a, 'c> {
    pub(super) machine: &'a mut Machine,
    pub(super) constants: &'a mut Constants<'c>,
    pub(super) layout: CellLayout,
    pub(super) attributes: Vec<Attribute>,
    pub(super) lookups: Lookups,
    /// The cells that templates name, in the general engine.
    pub(super) window: Vec<WindowCell>,
    pub(super) buffer_depth: usize,
    /// Whether a word can stay in a cell once it has a head, as in arc-eager.
    pub(super) keeps_dependents: bool,
}

/// A path from a cell to a word.
struct Route {
    /// An index into an item's window.
    cell: usize,
    hops: Vec<Hop>,
    /// The property that holds the word's position.
    word: Property,
    /// The further steps through the sentence.
    neighbours: Vec<Neighbour>,
}

impl Route {
    /// The sum of its steps through the sentence, unless one of them seeks a tag.
    fn offset(&self) -> Option<i32> {
        let offset =
            |step: &Neighbour| if let Neighbour::Offset(by) = *step { Some(by) } else { None };
        self.neighbours.iter().map(offset).sum()
    }

    fn is_in_tree(&self) -> bool {
        self.word == Property::Word && self.offset() == Some(0)
    }
}

impl WordPaths<'_, '_> {
    /// Records that `property` is read at the end of `hops` from the cell at this index of the window.
    pub(super) fn cell_field(
        &mut self,
        cell: usize,
        hops: &[Hop],
        property: Property,
    ) -> CellField {
        let depth = match cell.checked_sub(WINDOW) {
            _ if self.machine.general.is_some() => 0,
            None => cell,
            Some(index) => {
                self.buffer_depth = self.buffer_depth.max(index + 1);
                0
            }
        };
        // Every field shows whether its cell exists, so the cell's word counts as read too.
        self.layout.read(&[], Property::Word, depth);
        CellField { cell: cell as u8, field: self.layout.read(hops, property, depth) as u8 }
    }

    /// `s0` and `b0` count from the ends of stack and buffer. `l0` and `r0` are the cells that the
    /// grammar's arcs join, and `l1` and `r1` the next ones outward.
    fn named_cell(&self, name: &str, step: &PathSegment) -> Result<WindowCell, Diagnostic> {
        let stacks = 1 + self.machine.general.as_ref().map_or(0, |it| it.further_stacks.len());
        let [list, digit @ b'0'..=b'9'] = *name.as_bytes() else { return Err(unknown(step)) };
        let (stack, depth) = (list.wrapping_sub(b's'), digit - b'0');
        Ok(match list {
            b'l' => WindowCell::Left(depth),
            b'r' => WindowCell::Right(depth),
            b'b' => WindowCell::InList(Place { stack: None, depth }),
            _ if usize::from(stack) < stacks => {
                WindowCell::InList(Place { stack: Some(stack), depth })
            }
            _ => return Err(unknown(step)),
        })
    }

    /// The cell called `name`, in the tabulating engine. `step` is where errors point.
    fn slot(&self, name: &str, step: &PathSegment) -> Result<Slot, Diagnostic> {
        // The stack from its bottom, then the buffer, as one line of cells.
        let line = |slot| match slot {
            Slot::Stack(depth) => -1 - i32::from(depth),
            Slot::Buffer(index) => index.into(),
        };
        let (left, right) = (line(self.machine.focus.0), line(self.machine.focus.1));
        let at = match self.named_cell(name, step)? {
            WindowCell::InList(place) => place.rank().0,
            WindowCell::Left(offset) => left.min(right) - i32::from(offset),
            WindowCell::Right(offset) => left.max(right) + i32::from(offset),
        };
        if !(-(WINDOW as i32)..WINDOW as i32).contains(&at) {
            let fault = format!("is past the {WINDOW} cells that can be read on each side");
            return Err(step.error(fault));
        }
        Ok(if at < 0 { Slot::Stack((-1 - at) as u8) } else { Slot::Buffer(at as u8) })
    }

    /// The slot that `path` names, if it is a whole cell of the tabulating engine.
    pub(super) fn whole_cell(&self, path: &[PathSegment]) -> Option<Slot> {
        let [cell] = path else { return None };
        self.slot(&cell.name, cell)
            .ok()
            .filter(|_| cell.bare().is_ok() && self.machine.general.is_none())
    }

    /// The index in the window of the cell called `name`.
    fn cell(&mut self, name: &str, step: &PathSegment) -> Result<usize, Diagnostic> {
        if self.machine.general.is_none() {
            return self.slot(name, step).map(window_index);
        }
        let cell = self.named_cell(name, step)?;
        let index =
            self.window.iter().position(|&other| other == cell).unwrap_or(self.window.len());
        if index == 2 * WINDOW {
            return Err(step.error(format!("is one too many: templates can name {index} cells")));
        }
        self.window.extend((index == self.window.len()).then_some(cell));
        Ok(index)
    }

    fn route(&mut self, path: &[PathSegment]) -> Result<Route, Diagnostic> {
        let cell = self.cell(&path[0].name, &path[0])?;
        path[0].bare()?;
        let mut route =
            Route { cell, hops: Vec::new(), word: Property::Word, neighbours: Vec::new() };
        for step in &path[1..] {
            match (step.name.as_str(), Neighbour::parse(step)?) {
                (_, Some(neighbour)) => route.neighbours.push(neighbour),
                (name, _) if WORD_STEPS.contains(&name) && !route.is_in_tree() => {
                    return Err(step.error(NOT_IN_TREE));
                }
                ("left", _) => {
                    route.hops.push(Hop::Dependent(Side::Left, step.number(1..=4)? as u8))
                }
                ("right", _) => {
                    route.hops.push(Hop::Dependent(Side::Right, step.number(1..=4)? as u8))
                }
                ("child", _) => route.hops.push(Hop::Child(hash::symbol(step.label_type()?))),
                ("head", _) => route.hops.push(step.bare().map(|()| Hop::Head)?),
                ("first", _) => {
                    route.word = step.bare().map(|()| Property::Outermost(Side::Left))?
                }
                ("last", _) => {
                    route.word = step.bare().map(|()| Property::Outermost(Side::Right))?
                }
                (name, _) => return Err(Diagnostic::unknown(step.span, "step", name, WORD_STEPS)),
            }
            if route.hops.len() > MAX_HOPS || route.offset().is_some_and(|offset| offset.abs() > 9)
            {
                let fault = format!("leads more than {MAX_HOPS} arcs or 9 words away");
                return Err(step.error(fault));
            } else if route.offset().is_none() && self.lookups.routes.len() == usize::from(u8::MAX)
            {
                return Err(step.error(format!("is one too many: {} paths can seek tags", u8::MAX)));
            }
        }
        Ok(route)
    }

    fn address_of(&mut self, route: &Route) -> WordAddress {
        let base = self.cell_field(route.cell, &route.hops, route.word);
        if let Some(offset) = route.offset() {
            return WordAddress { base, offset: offset as i16, route: 0 };
        }
        let Lookups { routes, counted, .. } = &mut self.lookups;
        counted.need_tags(&mut self.attributes, self.constants);
        let index = routes.iter().position(|it| *it == route.neighbours).unwrap_or(routes.len());
        routes.extend((index == routes.len()).then(|| route.neighbours.clone()));
        WordAddress { base, offset: 0, route: index as u8 + 1 }
    }

    /// The word that the whole of `path` leads to.
    pub(super) fn address(&mut self, path: &[PathSegment]) -> Result<WordAddress, Diagnostic> {
        let route = self.route(path)?;
        Ok(self.address_of(&route))
    }

    /// The address of the reading of the word that `route` leads to. A word that is no node of the subtree of a cell has the tagger's choice.
    fn reading_of(&mut self, route: &Route) -> WordAddress {
        if !self.machine.chooses_tags() || !route.is_in_tree() {
            return self.address_of(route);
        }
        WordAddress {
            base: self.cell_field(route.cell, &route.hops, Property::Reading),
            offset: 0,
            route: 0,
        }
    }

    /// The reading of the word that the whole of `path` leads to.
    pub(super) fn reading(&mut self, path: &[PathSegment]) -> Result<WordAddress, Diagnostic> {
        let route = self.route(path)?;
        Ok(self.reading_of(&route))
    }

    /// The attribute that `step` names, unless it is one that this grammar gives no value.
    fn attribute(&self, step: &PathSegment) -> Result<Option<Attribute>, Diagnostic> {
        let rank = |least| step.number(least..=MAX_CANDIDATES.into()).map(|rank| rank as u8 - 1);
        let of_tags = self.machine.chooses_tags();
        let (attribute, has_value) = match step.name.as_str() {
            "candidate" => (Attribute::Candidate(rank(1)?), of_tags),
            "contrast" => (Attribute::Contrast(rank(2)?), of_tags),
            "cost" => (Attribute::Cost(rank(2)?), of_tags),
            "rank" => (step.bare().map(|()| Attribute::Rank)?, of_tags),
            "basic_deprel" | "basic_head" if !self.machine.is_graph => {
                return Err(step.error(
                    "reads the basic tree, which only a grammar that says `graph.` is given",
                ));
            }
            "basic_deprel" => (step.bare().map(|()| Attribute::BasicDeprel)?, true),
            "basic_head" => (step.bare().map(|()| Attribute::BasicHead)?, true),
            _ => (
                Attribute::parse(
                    step,
                    &[&WORD_STEPS[..], &TREE_ENDS, &WORD_ENDS, &OWN_ATTRIBUTES].concat(),
                )?,
                true,
            ),
        };
        Ok(has_value.then_some(attribute))
    }

    /// The words of `l0` and `r0`, for a value at `step` that names no others.
    pub(super) fn focus(&mut self, step: &PathSegment) -> Result<[WordAddress; 2], Diagnostic> {
        let cells = [self.cell("l0", step)?, self.cell("r0", step)?];
        let base = cells.map(|cell| self.cell_field(cell, &[], Property::Word));
        Ok(base.map(|base| WordAddress { base, offset: 0, route: 0 }))
    }

    /// Resolves a path that ends in a value of a word.
    pub(super) fn value(&mut self, path: &[PathSegment]) -> Result<Resolved<Atom>, Diagnostic> {
        let [to @ .., last] = path else { unreachable!("a path has a segment") };
        if to.is_empty() {
            self.route(path)?;
            return Err(last.error("needs an attribute, such as `.upos`"));
        }
        let route = self.route(to)?;
        let never_exists = !self.keeps_dependents && route.hops.first() == Some(&Hop::Head);
        let property = match last.name.as_str() {
            "deprel" => Property::Label,
            "labels" if last.index.as_deref() != Some("*") || !last.arguments.is_empty() => {
                return Err(last.error("is written `labels[*]`"));
            }
            "left_labels" | "labels" => Property::Labels(Side::Left),
            "right_labels" => Property::Labels(Side::Right),
            "left_valency" => Property::Count(Side::Left),
            "right_valency" => Property::Count(Side::Right),
            name if WORD_ENDS.contains(&name) => {
                return last.bare().map(|()| match name {
                    _ if never_exists => Resolved::Constant,
                    "exists" => Resolved::Symbol(Atom::Exists(self.address_of(&route))),
                    "vector" | "embedding" => {
                        Resolved::Symbol(Atom::Vector(self.address_of(&route), name == "embedding"))
                    }
                    "is_root" => Resolved::Symbol(Atom::IsRoot(self.address_of(&route))),
                    _ => Resolved::Number(Atom::Position(self.address_of(&route))),
                });
            }
            name if WORD_STEPS.contains(&name) => {
                return Err(last.error("is a word: add an attribute, such as `.upos`"));
            }
            _ => {
                let Some(mut attribute) = self.attribute(last)? else {
                    return Ok(Resolved::Unavailable);
                };
                if attribute == Attribute::Lemma && self.constants.contains(&attribute) {
                    attribute = Attribute::Form;
                }
                if never_exists || self.constants.contains(&attribute) {
                    return Ok(Resolved::Constant);
                }
                // Any attribute can be read through the reading, so a cell needs no field for the word as well.
                let at = self.reading_of(&route);
                let atom = |column: usize| Atom::Attribute(at, column as u16);
                return Ok(attribute.resolve(&mut self.attributes, self.constants, atom));
            }
        };
        if last.name != "labels" {
            last.bare()?;
        }
        if !route.is_in_tree() {
            return Err(last.error(NOT_IN_TREE));
        }
        let is_cell_label = property == Property::Label && route.hops.is_empty();
        if never_exists || (is_cell_label && !self.keeps_dependents) {
            return Ok(Resolved::Constant);
        }
        let at = self.cell_field(route.cell, &route.hops, property);
        Ok(match property {
            _ if last.name == "labels" => {
                let right = self.cell_field(route.cell, &route.hops, Property::Labels(Side::Right));
                Resolved::Many(Atom::EachLabel([at, right]))
            }
            Property::Label => Resolved::Symbol(Atom::Deprel(at)),
            Property::Count(_) => Resolved::Number(Atom::Field(at)),
            _ => Resolved::Symbol(Atom::Field(at)),
        })
    }
}

fn unknown(step: &PathSegment) -> Diagnostic {
    Diagnostic::unknown(step.span, "cell or name", &step.name, FIRST_NAMES.split(' '))
}
