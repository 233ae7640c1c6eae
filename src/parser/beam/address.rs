//! What the beam engine's templates can read.

use super::cells::{WINDOW, cell_index};
use super::layout::{Hop, Layout, Leaf, Side, WORD};
use super::neural::Prediction;
use crate::corpus::Labels;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Constants, Plan, Resolved, Step, Term, Vocabulary};
use crate::transition::{Grammar, Guard, Machine, Slot};

pub(super) const MOVES: usize = 0;
pub(super) const LABELS: usize = 1;
pub(super) const NETWORK: usize = 2;

const MAX_HOPS: usize = 4;
const STEPS: [&str; 17] = [
    "left",
    "right",
    "head",
    "first",
    "last",
    "next",
    "previous",
    "deprel",
    "left_labels",
    "right_labels",
    "left_valency",
    "right_valency",
    "exists",
    "position",
    "is_root",
    "vector",
    "embedding",
];

/// A field of one of the cells around the top of the stack and the front of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) cell: u8,
    pub(super) field: u8,
}

/// The word at a place, or a neighbour of that word in the sentence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) place: Place,
    pub(super) offset: i8,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Atom {
    /// A column of the word at a place.
    Attribute(Place, u16),
    Neighbour(Address, u16),
    Deprel(Place),
    Field(Place),
    Position(Address),
    Exists(Address),
    IsRoot(Address),
    Distance(Address, Address),
    LastMove,
    LastLabel,
    LastAction,
    Mode,
    Holds(Guard),
    /// A word as the network reads it: from the LSTMs, or else as its plain embedding.
    Vector(Address, bool),
    Predicted(Prediction),
}

impl Atom {
    /// The fields that it reads. `None` stands for what is no field: the last action, the mode, or
    /// whatever a predicate reads.
    pub(super) fn places(&self) -> Vec<Option<Place>> {
        match *self {
            Self::Attribute(place, _) | Self::Deprel(place) | Self::Field(place) => {
                vec![Some(place)]
            }
            Self::Neighbour(at, _) | Self::Position(at) | Self::Exists(at) | Self::IsRoot(at) => {
                vec![Some(at.place)]
            }
            Self::Vector(at, _) => vec![Some(at.place)],
            Self::Predicted(_) => vec![None],
            Self::Distance(from, to) => vec![Some(from.place), Some(to.place)],
            Self::LastMove | Self::LastLabel | Self::LastAction | Self::Mode | Self::Holds(_) => {
                vec![None]
            }
        }
    }
}

/// Collects what the templates read while they are compiled.
pub(super) struct Addresses<'a, 'c> {
    pub(super) grammar: &'a Grammar,
    pub(super) labels: &'a Labels,
    pub(super) machine: &'a mut Machine,
    pub(super) constants: &'a mut Constants<'c>,
    pub(super) layout: Layout,
    pub(super) attributes: Vec<Attribute>,
    pub(super) buffer_depth: usize,
    /// Whether a word can stay in a cell once it has a head, as in arc-eager.
    pub(super) keeps_dependents: bool,
}

/// A path from a cell to a word.
struct Route {
    slot: Slot,
    hops: Vec<Hop>,
    /// The leaf that holds the word's position.
    word: Leaf,
    offset: i32,
}

impl Addresses<'_, '_> {
    /// Records that `leaf` is read at the end of `hops` from the cell in `slot`.
    pub(super) fn place(&mut self, slot: Slot, hops: &[Hop], leaf: Leaf) -> Place {
        let depth = match slot {
            Slot::Stack(depth) => depth.into(),
            Slot::Buffer(index) => {
                self.buffer_depth = self.buffer_depth.max(usize::from(index) + 1);
                0
            }
        };
        // Whether a cell exists shows in all its fields.
        self.layout.read(&[], Leaf::Word, depth);
        Place { cell: cell_index(slot) as u8, field: self.layout.read(hops, leaf, depth) as u8 }
    }

    /// Compiles the templates of labels again for each rule whose arc is out of focus.
    pub(super) fn label_plans(
        &mut self,
        features: &mut Sources,
    ) -> crate::error::Result<Vec<Option<Plan<Atom>>>> {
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
    fn slot(&self, step: &Step) -> Result<Slot, Diagnostic> {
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
                let known = [
                    "s0",
                    "s1",
                    "b0",
                    "l0",
                    "r0",
                    "last",
                    "mode",
                    "distance",
                    "holds",
                    "bin",
                    "paction",
                    "plabel",
                    "pconfidence",
                ];
                return Err(Diagnostic::unknown(step.span, "cell or name", &step.name, known));
            }
        };
        step.bare()?;
        match at {
            _ if !(-(WINDOW as i32)..WINDOW as i32).contains(&at) => Err(step
                .error(format_args!("is past the {WINDOW} cells that can be read on each side"))),
            ..0 => Ok(Slot::Stack((-1 - at) as u8)),
            _ => Ok(Slot::Buffer(at as u8)),
        }
    }

    fn route(&self, path: &[Step]) -> Result<Route, Diagnostic> {
        let mut route =
            Route { slot: self.slot(&path[0])?, hops: Vec::new(), word: Leaf::Word, offset: 0 };
        for step in &path[1..] {
            let in_tree = route.is_in_tree();
            match step.name.as_str() {
                "next" => route.offset += step.number(1..=9)?,
                "previous" => route.offset -= step.number(1..=9)?,
                "left" | "right" | "head" | "first" | "last" if !in_tree => {
                    return Err(step.error("needs a word of the tree, not an edge or a neighbour"));
                }
                "left" => route.hops.push(Hop::Dependent(Side::Left, step.number(1..=4)? as u8)),
                "right" => route.hops.push(Hop::Dependent(Side::Right, step.number(1..=4)? as u8)),
                "head" => route.hops.push(step.bare().map(|()| Hop::Head)?),
                "first" => route.word = step.bare().map(|()| Leaf::Edge(Side::Left))?,
                "last" => route.word = step.bare().map(|()| Leaf::Edge(Side::Right))?,
                name => {
                    return Err(Diagnostic::unknown(
                        step.span,
                        "step",
                        name,
                        STEPS[..7].iter().copied(),
                    ));
                }
            }
            if route.hops.len() > MAX_HOPS || route.offset.abs() > 9 {
                return Err(
                    step.error(format_args!("leads more than {MAX_HOPS} arcs or 9 words away"))
                );
            }
        }
        Ok(route)
    }

    fn address(&mut self, route: &Route) -> Address {
        Address {
            place: self.place(route.slot, &route.hops, route.word),
            offset: route.offset as i8,
        }
    }

    fn argument(&mut self, term: &Term) -> Result<Address, Diagnostic> {
        Ok(self.address(&self.route(term.path()?)?))
    }

    /// `holds(name(s0, s1))`: whether a predicate of the grammar is true of those cells.
    fn predicate(&mut self, step: &Step) -> Result<Atom, Diagnostic> {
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

    fn word(&mut self, path: &[Step], last: &Step) -> Result<Resolved<Atom>, Diagnostic> {
        let route = self.route(path)?;
        let headless = !self.keeps_dependents && route.hops.first() == Some(&Hop::Head);
        let leaf = match last.name.as_str() {
            "deprel" => Leaf::Label,
            "left_labels" => Leaf::Labels(Side::Left),
            "right_labels" => Leaf::Labels(Side::Right),
            "left_valency" => Leaf::Count(Side::Left),
            "right_valency" => Leaf::Count(Side::Right),
            name @ ("exists" | "position" | "is_root" | "vector" | "embedding") => {
                return last.bare().map(|()| match name {
                    _ if headless => Resolved::Constant,
                    "exists" => Resolved::Symbol(Atom::Exists(self.address(&route))),
                    "vector" | "embedding" => {
                        Resolved::Symbol(Atom::Vector(self.address(&route), name == "embedding"))
                    }
                    "is_root" => Resolved::Symbol(Atom::IsRoot(self.address(&route))),
                    _ => Resolved::Number(Atom::Position(self.address(&route))),
                });
            }
            name if STEPS.contains(&name) => {
                return Err(last.error("is a word: add an attribute, such as `.upos`"));
            }
            _ => {
                let mut attribute = Attribute::parse(last, &STEPS)?;
                if attribute == Attribute::Lemma && self.constants.contains(&attribute) {
                    attribute = Attribute::Form;
                }
                if headless || self.constants.contains(&attribute) {
                    return Ok(Resolved::Constant);
                }
                let at = self.address(&route);
                return Ok(attribute.resolve(
                    &mut self.attributes,
                    self.constants,
                    |column| match at.offset {
                        0 => Atom::Attribute(at.place, column as u16),
                        _ => Atom::Neighbour(at, column as u16),
                    },
                ));
            }
        };
        last.bare()?;
        if !route.is_in_tree() {
            return Err(last.error("needs a word of the tree, not an edge or a neighbour"));
        }
        if headless || (leaf == Leaf::Label && route.hops.is_empty() && !self.keeps_dependents) {
            return Ok(Resolved::Constant);
        }
        let place = self.place(route.slot, &route.hops, leaf);
        Ok(match leaf {
            Leaf::Label => Resolved::Symbol(Atom::Deprel(place)),
            Leaf::Count(_) => Resolved::Number(Atom::Field(place)),
            _ => Resolved::Symbol(Atom::Field(place)),
        })
    }
}

impl Route {
    fn is_in_tree(&self) -> bool {
        self.word == Leaf::Word && self.offset == 0
    }
}

impl Vocabulary for Addresses<'_, '_> {
    type Atom = Atom;

    fn scopes(&self) -> &[&'static str] {
        &["move", "label", "network"]
    }

    fn unmarked(&self) -> u32 {
        1 << MOVES | 1 << LABELS
    }

    fn resolve(&mut self, path: &[Step]) -> Result<Resolved<Atom>, Diagnostic> {
        let atom = match (path[0].name.as_str(), path) {
            ("last", [first, part]) => {
                match first.bare().and(part.bare()).map(|()| part.name.as_str())? {
                    "move" => Atom::LastMove,
                    "label" => Atom::LastLabel,
                    "action" => Atom::LastAction,
                    name => {
                        return Err(Diagnostic::unknown(
                            part.span,
                            "part",
                            name,
                            ["move", "label", "action"],
                        ));
                    }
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
                return step
                    .bare()
                    .map(|()| Resolved::Number(Atom::Predicted(Prediction::Confidence)));
            }
            ("holds", [step]) => self.predicate(step)?,
            ("distance", [step]) => {
                let [from, to] = &step.arguments[..] else {
                    return Err(step.error("takes two words"));
                };
                return Ok(Resolved::Number(Atom::Distance(
                    self.argument(from)?,
                    self.argument(to)?,
                )));
            }
            (_, [route @ .., last]) if !route.is_empty() => return self.word(route, last),
            _ => {
                return Err(self
                    .slot(&path[0])
                    .map(|_| path[0].error("needs an attribute, such as `.upos`"))?);
            }
        };
        Ok(Resolved::Symbol(atom))
    }
}

impl Place {
    /// Whether it is the position of a cell's own word, which no arc changes.
    pub(super) fn is_own_word(self) -> bool {
        usize::from(self.field) == WORD
    }
}
