//! What the templates of the graph-based parser can read of an arc.

use crate::hash;
use crate::syntax::Diagnostic;
use crate::template::{Attribute, Constants, Resolved, Step, Vocabulary};

/// The marks of templates, as indices into [`Vocabulary::scopes`].
pub(super) const ARC: usize = 0;
pub(super) const LABEL: usize = 1;
pub(super) const PRUNE: usize = 2;
pub(super) const NETWORK: usize = 3;
/// Like no mark and `arc:`, but put off until the draft is revised.
pub(super) const REVISE: usize = 4;
pub(super) const REVISE_ARC: usize = 5;

const MAX_ROUTES: usize = 256;
const MAX_NAMED_TAGS: usize = 64;

const ORIGINS: [&str; 12] = [
    "head",
    "dep",
    "inner",
    "outer",
    "direction",
    "distance",
    "between",
    "before",
    "after",
    "crossings",
    "cycle",
    "advice",
];
const HOPS: [&str; 8] = ["prev", "next", "head", "left", "right", "child", "first", "last"];
const OF_DRAFT: [&str; 4] = ["deprel", "labels", "left_valency", "right_valency"];

/// The word at which an address starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Head,
    Dep,
    /// The head's dependent in the draft that comes just before `dep`, going outwards.
    Inner,
    /// The one that comes just after.
    Outer,
}

/// One move from a word to another.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Hop {
    /// To the nearest word with one of these tags, or with any if there are none.
    Prev(Vec<u32>),
    Next(Vec<u32>),
    Head,
    Left(usize),
    Right(usize),
    /// To the first dependent with this label, whatever its subtype.
    Child(u32),
    /// To the first and the last word of the subtree.
    First,
    Last,
}

/// An earlier route and one more hop. Route 0 stays in place, and is not listed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Route {
    pub(super) from: usize,
    pub(super) hop: Hop,
    pub(super) reads_draft: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) origin: Origin,
    pub(super) route: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Region {
    Between,
    Before,
    After,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Counted {
    Punctuation,
    /// An index into [`Layout::tags`].
    Tag(usize),
    TagOf(Origin),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Atom {
    Column(Address, usize),
    EachFeature(Address, usize),
    Direction,
    Distance,
    Count(Region, Counted),
    /// Each tag of the region, with its count up to this limit.
    EachTag(Region, u32),
    Deprel(Address),
    /// The labels of a word's dependents in the draft, other than `dep`.
    Labels(Address),
    LeftValency(Address),
    RightValency(Address),
    Crossings,
    Cycle,
    AdviceBest,
    AdviceCost,
    AdviceLabel,
    /// An end of the arc as the network reads it.
    Vector(Origin),
}

/// The bits of [`Layout::reads`].
pub(super) mod reads {
    pub(in crate::parser::mst) const HEAD: u8 = 1;
    pub(in crate::parser::mst) const DEP: u8 = 2;
    pub(in crate::parser::mst) const DIRECTION: u8 = 4;
    pub(in crate::parser::mst) const DRAFT: u8 = 8;
}

/// What has to be worked out for each sentence before atoms can be read.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub(super) attributes: Vec<Attribute>,
    pub(super) routes: Vec<Route>,
    /// The tags that are counted by name.
    pub(super) tags: Vec<u32>,
    pub(super) tag_column: Option<usize>,
    pub(super) punctuation_column: Option<usize>,
}

impl Layout {
    /// What the value of `atom` depends on.
    pub(super) fn reads(&self, atom: &Atom) -> u8 {
        use reads::{DEP, DIRECTION, DRAFT, HEAD};
        let of = |address: &Address| {
            let origin = match address.origin {
                Origin::Head => HEAD,
                Origin::Dep => DEP,
                Origin::Inner | Origin::Outer => HEAD | DEP | DRAFT,
            };
            origin | if self.reads_draft(address.route) { DRAFT } else { 0 }
        };
        match atom {
            Atom::Column(at, _) | Atom::EachFeature(at, _) => of(at),
            Atom::Deprel(at) | Atom::LeftValency(at) | Atom::RightValency(at) => of(at) | DRAFT,
            Atom::Labels(at) => of(at) | DEP | DRAFT,
            Atom::Direction => DIRECTION,
            Atom::Crossings | Atom::Cycle => HEAD | DEP | DRAFT,
            Atom::Distance | Atom::Count(..) | Atom::EachTag(..) => HEAD | DEP,
            Atom::AdviceBest | Atom::AdviceCost | Atom::AdviceLabel | Atom::Vector(_) => HEAD | DEP,
        }
    }

    fn reads_draft(&self, route: usize) -> bool {
        route > 0 && self.routes[route - 1].reads_draft
    }
}

pub(super) struct ArcVocabulary<'a> {
    pub(super) layout: Layout,
    pub(super) constants: Constants<'a>,
}

type Resolution = Result<Resolved<Atom>, Diagnostic>;

impl Vocabulary for ArcVocabulary<'_> {
    type Atom = Atom;

    fn scopes(&self) -> &[&'static str] {
        &["arc", "label", "prune", "network", "revise", "revise_arc"]
    }

    fn unmarked(&self) -> u32 {
        1 << ARC | 1 << LABEL
    }

    fn resolve(&mut self, path: &[Step]) -> Resolution {
        let (first, rest) = (&path[0], &path[1..]);
        let alone = |resolved| match rest {
            [] => Ok(resolved),
            _ => Err(first.error("has no attributes")),
        };
        let resolved = match first.name.as_str() {
            "head" | "dep" if matches!(rest, [step] if is(step, "vector")) => {
                let origin = if first.name == "head" { Origin::Head } else { Origin::Dep };
                Ok(Resolved::Symbol(Atom::Vector(origin)))
            }
            "head" => self.address(Origin::Head, path),
            "dep" => self.address(Origin::Dep, path),
            "inner" => self.address(Origin::Inner, path),
            "outer" => self.address(Origin::Outer, path),
            "between" => self.region(Region::Between, path),
            "before" => self.region(Region::Before, path),
            "after" => self.region(Region::After, path),
            "direction" => alone(Resolved::Symbol(Atom::Direction)),
            "distance" => alone(Resolved::Number(Atom::Distance)),
            "crossings" => alone(Resolved::Number(Atom::Crossings)),
            "cycle" => alone(Resolved::Symbol(Atom::Cycle)),
            "advice" => match rest {
                [step] if is(step, "best") => Ok(Resolved::Symbol(Atom::AdviceBest)),
                [step] if is(step, "cost") => Ok(Resolved::Number(Atom::AdviceCost)),
                [step] if is(step, "deprel") => Ok(Resolved::Symbol(Atom::AdviceLabel)),
                _ => Err(first.error("is followed by `.best`, `.cost` or `.deprel`")),
            },
            name => Err(Diagnostic::unknown(first.span, "address", name, ORIGINS)),
        }?;
        first.bare().map(|()| resolved)
    }
}

fn is(step: &Step, name: &str) -> bool {
    step.name == name && step.bare().is_ok()
}

/// The arguments of `step`, which are plain names, as symbols.
fn names(step: &Step) -> Result<Vec<u32>, Diagnostic> {
    let symbols = step.arguments.iter().map(|argument| match argument.path()? {
        [name] => name.bare().map(|()| hash::symbol(&name.name)),
        _ => Err(step.error("takes plain names")),
    });
    if step.index.is_some() { Err(step.error("takes no index")) } else { symbols.collect() }
}

/// The index of `item` in `list`, which gets it if need be.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl ArcVocabulary<'_> {
    fn column(&mut self, attribute: Attribute) -> Option<usize> {
        match attribute.resolve(&mut self.layout.attributes, &mut self.constants, |column| column) {
            Resolved::Symbol(column) => Some(column),
            _ => None,
        }
    }

    /// Makes the tags readable, unless the training data has none.
    fn need_tags(&mut self) -> bool {
        self.layout.tag_column = self.column(Attribute::Upos);
        self.layout.tag_column.is_some()
    }

    fn address(&mut self, origin: Origin, path: &[Step]) -> Resolution {
        let Some((last, hops)) = path[1..].split_last() else {
            return Err(path[0].error("needs an attribute, such as `.upos`"));
        };
        let (mut route, mut constant) = (0, false);
        for step in hops {
            let hop = match step.name.as_str() {
                "prev" => Hop::Prev(names(step)?),
                "next" => Hop::Next(names(step)?),
                "head" => step.bare().map(|()| Hop::Head)?,
                "first" => step.bare().map(|()| Hop::First)?,
                "last" => step.bare().map(|()| Hop::Last)?,
                "left" => Hop::Left(step.number(1..=8)? as usize),
                "right" => Hop::Right(step.number(1..=8)? as usize),
                "child" => match names(step)?[..] {
                    [label] => Hop::Child(label),
                    _ => return Err(step.error("takes one label")),
                },
                name => return Err(Diagnostic::unknown(step.span, "step", name, HOPS)),
            };
            let in_draft = !matches!(hop, Hop::Prev(_) | Hop::Next(_));
            constant |= !in_draft && !step.arguments.is_empty() && !self.need_tags();
            let reads_draft = in_draft || self.layout.reads_draft(route);
            route = 1 + intern(&mut self.layout.routes, Route { from: route, hop, reads_draft });
            if route > MAX_ROUTES {
                return Err(step.error(format_args!("makes more than {MAX_ROUTES} addresses")));
            }
        }
        let at = Address { origin, route };
        let resolved = match last.name.as_str() {
            "deprel" => last.bare().map(|()| Resolved::Symbol(Atom::Deprel(at)))?,
            "left_valency" => last.bare().map(|()| Resolved::Number(Atom::LeftValency(at)))?,
            "right_valency" => last.bare().map(|()| Resolved::Number(Atom::RightValency(at)))?,
            "labels" if last.index.as_deref() == Some("*") && last.arguments.is_empty() => {
                Resolved::Many(Atom::Labels(at))
            }
            "labels" => return Err(last.error("is written `labels[*]`")),
            name if HOPS.contains(&name) => {
                return Err(last.error("needs an attribute, such as `.upos`"));
            }
            _ => {
                let attribute = Attribute::parse(last, &OF_DRAFT)?;
                let each = attribute == Attribute::EachFeature;
                attribute.resolve(&mut self.layout.attributes, &mut self.constants, |column| {
                    if each { Atom::EachFeature(at, column) } else { Atom::Column(at, column) }
                })
            }
        };
        Ok(if constant { Resolved::Constant } else { resolved })
    }

    fn region(&mut self, region: Region, path: &[Step]) -> Resolution {
        let tag = |step: &Step| {
            step.index.clone().filter(|_| step.name == "upos" && step.arguments.is_empty())
        };
        let count = |counted| Resolved::Number(Atom::Count(region, counted));
        let resolved = match &path[1..] {
            [step] if tag(step).is_some_and(|tag| tag == "*") => {
                Resolved::Many(Atom::EachTag(region, 1))
            }
            [step] if step.name == "count" && step.index.is_none() && step.arguments.len() == 1 => {
                match step.arguments[0].path()? {
                    [what] if is(what, "is_punct") => {
                        self.layout.punctuation_column = self.column(Attribute::IsPunct);
                        return Ok(count(Counted::Punctuation));
                    }
                    [end, what] if is(end, "head") && is(what, "upos") => {
                        count(Counted::TagOf(Origin::Head))
                    }
                    [end, what] if is(end, "dep") && is(what, "upos") => {
                        count(Counted::TagOf(Origin::Dep))
                    }
                    what => match tag(&what[0]).filter(|_| what.len() == 1).as_deref() {
                        Some("*") => Resolved::Many(Atom::EachTag(region, 3)),
                        Some(_) if self.layout.tags.len() == MAX_NAMED_TAGS => {
                            let limit = format_args!("names more than {MAX_NAMED_TAGS} tags");
                            return Err(step.error(limit));
                        }
                        Some(tag) => {
                            count(Counted::Tag(intern(&mut self.layout.tags, hash::symbol(tag))))
                        }
                        None => {
                            return Err(step.error(
                                "takes `upos[TAG]`, `upos[*]`, `head.upos`, `dep.upos` or `is_punct`",
                            ));
                        }
                    },
                }
            }
            _ => return Err(path[0].error("is followed by `.upos[*]` or `.count(...)`")),
        };
        Ok(if self.need_tags() { resolved } else { Resolved::Constant })
    }
}
