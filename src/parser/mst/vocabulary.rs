//! What the templates of the graph-based parser can read of an arc.
//!
//! A path such as `head.prev.upos` becomes an [`Atom`]. Its [`Address`] starts at a word (`head`)
//! and follows a [`Route`] of hops (`prev`). The first tree is the result of the first pass.

use crate::hash;
use crate::syntax::Diagnostic;
use crate::template::{Attribute, Constants, PathSegment, Resolved, Vocabulary};

/// The marks, such as `arc:`, that say what a template scores, as indices into [`Vocabulary::marks`].
pub(super) const ARC: usize = 0;
pub(super) const LABEL: usize = 1;
pub(super) const PRUNE: usize = 2;
pub(super) const NETWORK: usize = 3;
/// The marks that move an unmarked template, or an `arc:` template, to the second pass.
pub(super) const REVISE: usize = 4;
pub(super) const REVISE_ARC: usize = 5;

const MAX_ROUTES: usize = 256;
const MAX_NAMED_TAGS: usize = 64;

const FIRST_NAMES: [&str; 12] = [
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
const TREE_ATTRIBUTES: [&str; 4] = ["deprel", "labels", "left_valency", "right_valency"];
const COUNT_USAGE: &str = "takes `upos[TAG]`, `upos[*]`, `head.upos`, `dep.upos` or `is_punct`";

/// The word at which an address starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StartWord {
    Head,
    Dep,
    /// The head's dependent in the first tree that comes just before `dep`, going outwards.
    Inner,
    /// The head's dependent in the first tree that comes just after `dep`, going outwards.
    Outer,
}

/// One move from a word to another.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Hop {
    /// To the nearest word with one of these tags, or with any if there are none.
    Prev(Vec<u32>),
    Next(Vec<u32>),
    Head,
    /// To the nth dependent on that side in the first tree, where 1 is the outermost.
    Left(usize),
    Right(usize),
    /// To the first dependent with this label, whatever its subtype.
    Child(u32),
    /// To the first and the last word of the subtree.
    First,
    Last,
}

/// The route numbered `from`, and one more hop. Route 0 stays in place, and route `n` is
/// `routes[n - 1]`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Route {
    pub(super) from: usize,
    pub(super) hop: Hop,
    pub(super) reads_tree: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) start: StartWord,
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
    /// An index into [`ContextSpec::tags`].
    Tag(usize),
    TagOf(StartWord),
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
    /// The labels of a word's dependents in the first tree, other than `dep`.
    Labels(Address),
    LeftValency(Address),
    RightValency(Address),
    Crossings,
    Cycle,
    NetworkBest,
    NetworkCost,
    NetworkLabel,
    /// An end of the arc as the network reads it.
    Vector(StartWord),
}

/// The bits of [`ContextSpec::reads`].
pub(super) mod reads {
    pub(crate) const HEAD: u8 = 1;
    pub(crate) const DEP: u8 = 2;
    pub(crate) const DIRECTION: u8 = 4;
    pub(crate) const TREE: u8 = 8;
}

/// What a [`SentenceContext`](super::context::SentenceContext) must compute for each sentence.
#[derive(Clone, Debug, Default)]
pub(super) struct ContextSpec {
    pub(super) attributes: Vec<Attribute>,
    pub(super) routes: Vec<Route>,
    /// The tags that are counted by name.
    pub(super) tags: Vec<u32>,
    pub(super) tag_column: Option<usize>,
    pub(super) punctuation_column: Option<usize>,
}

impl ContextSpec {
    /// What the value of `atom` depends on, as a mask of the bits in `reads`.
    pub(super) fn reads(&self, atom: &Atom) -> u8 {
        use reads::{DEP, DIRECTION, HEAD, TREE};
        let of = |address: &Address| {
            let start = match address.start {
                StartWord::Head => HEAD,
                StartWord::Dep => DEP,
                StartWord::Inner | StartWord::Outer => HEAD | DEP | TREE,
            };
            start | if self.reads_tree(address.route) { TREE } else { 0 }
        };
        match atom {
            Atom::Column(at, _) | Atom::EachFeature(at, _) => of(at),
            Atom::Deprel(at) | Atom::LeftValency(at) | Atom::RightValency(at) => of(at) | TREE,
            Atom::Labels(at) => of(at) | DEP | TREE,
            Atom::Direction => DIRECTION,
            Atom::Crossings | Atom::Cycle => HEAD | DEP | TREE,
            Atom::Distance | Atom::Count(..) | Atom::EachTag(..) => HEAD | DEP,
            Atom::NetworkBest | Atom::NetworkCost | Atom::NetworkLabel | Atom::Vector(_) => {
                HEAD | DEP
            }
        }
    }

    fn reads_tree(&self, route: usize) -> bool {
        route > 0 && self.routes[route - 1].reads_tree
    }
}

pub(super) struct ArcVocabulary<'a> {
    pub(super) spec: ContextSpec,
    pub(super) constants: Constants<'a>,
}

type Resolution = Result<Resolved<Atom>, Diagnostic>;

impl Vocabulary for ArcVocabulary<'_> {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &["arc", "label", "prune", "network", "revise", "revise_arc"]
    }

    fn unmarked(&self) -> u32 {
        1 << ARC | 1 << LABEL
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Resolution {
        let (first, rest) = (&path[0], &path[1..]);
        let alone = |resolved| match rest {
            [] => Ok(resolved),
            _ => Err(first.error("has no attributes")),
        };
        let resolved = match first.name.as_str() {
            "head" | "dep" if matches!(rest, [segment] if is(segment, "vector")) => {
                let start = if first.name == "head" { StartWord::Head } else { StartWord::Dep };
                Ok(Resolved::Symbol(Atom::Vector(start)))
            }
            "head" => self.address(StartWord::Head, path),
            "dep" => self.address(StartWord::Dep, path),
            "inner" => self.address(StartWord::Inner, path),
            "outer" => self.address(StartWord::Outer, path),
            "between" => self.region(Region::Between, path),
            "before" => self.region(Region::Before, path),
            "after" => self.region(Region::After, path),
            "direction" => alone(Resolved::Symbol(Atom::Direction)),
            "distance" => alone(Resolved::Number(Atom::Distance)),
            "crossings" => alone(Resolved::Number(Atom::Crossings)),
            "cycle" => alone(Resolved::Symbol(Atom::Cycle)),
            "advice" => match rest {
                [segment] if is(segment, "best") => Ok(Resolved::Symbol(Atom::NetworkBest)),
                [segment] if is(segment, "cost") => Ok(Resolved::Number(Atom::NetworkCost)),
                [segment] if is(segment, "deprel") => Ok(Resolved::Symbol(Atom::NetworkLabel)),
                _ => Err(first.error("is followed by `.best`, `.cost` or `.deprel`")),
            },
            name => Err(Diagnostic::unknown(first.span, "address", name, FIRST_NAMES)),
        }?;
        first.bare().map(|()| resolved)
    }
}

fn is(segment: &PathSegment, name: &str) -> bool {
    segment.name == name && segment.bare().is_ok()
}

/// The `TAG` of a segment `upos[TAG]`.
fn tag(segment: &PathSegment) -> Option<&str> {
    segment.index.as_deref().filter(|_| segment.name == "upos" && segment.arguments.is_empty())
}

/// The arguments of `segment`, which are plain names, as symbols.
fn names(segment: &PathSegment) -> Result<Vec<u32>, Diagnostic> {
    let symbols = segment.arguments.iter().map(|argument| match argument.path()? {
        [name] => name.bare().map(|()| hash::symbol(&name.name)),
        _ => Err(segment.error("takes plain names")),
    });
    if segment.index.is_some() { Err(segment.error("takes no index")) } else { symbols.collect() }
}

/// The index of `item` in `list`, to which it is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl ArcVocabulary<'_> {
    fn column(&mut self, attribute: Attribute) -> Option<usize> {
        match attribute.resolve(&mut self.spec.attributes, &mut self.constants, |column| column) {
            Resolved::Symbol(column) => Some(column),
            _ => None,
        }
    }

    /// Makes the tags readable, unless the training data has none.
    fn need_tags(&mut self) -> bool {
        self.spec.tag_column = self.column(Attribute::Upos);
        self.spec.tag_column.is_some()
    }

    fn address(&mut self, start: StartWord, path: &[PathSegment]) -> Resolution {
        let Some((last, hops)) = path[1..].split_last() else {
            return Err(path[0].error("needs an attribute, such as `.upos`"));
        };
        let (mut route, mut constant) = (0, false);
        for segment in hops {
            let hop = match segment.name.as_str() {
                "prev" => Hop::Prev(names(segment)?),
                "next" => Hop::Next(names(segment)?),
                "head" => segment.bare().map(|()| Hop::Head)?,
                "first" => segment.bare().map(|()| Hop::First)?,
                "last" => segment.bare().map(|()| Hop::Last)?,
                "left" => Hop::Left(segment.number(1..=8)? as usize),
                "right" => Hop::Right(segment.number(1..=8)? as usize),
                "child" => match names(segment)?[..] {
                    [label] => Hop::Child(label),
                    _ => return Err(segment.error("takes one label")),
                },
                name => return Err(Diagnostic::unknown(segment.span, "step", name, HOPS)),
            };
            let is_tree_hop = !matches!(hop, Hop::Prev(_) | Hop::Next(_));
            constant |= !is_tree_hop && !segment.arguments.is_empty() && !self.need_tags();
            let reads_tree = is_tree_hop || self.spec.reads_tree(route);
            route = 1 + intern(&mut self.spec.routes, Route { from: route, hop, reads_tree });
            if route > MAX_ROUTES {
                return Err(segment.error(format_args!("makes more than {MAX_ROUTES} addresses")));
            }
        }
        let at = Address { start, route };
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
                let attribute = Attribute::parse(last, &TREE_ATTRIBUTES)?;
                let each = attribute == Attribute::EachFeature;
                attribute.resolve(&mut self.spec.attributes, &mut self.constants, |column| {
                    if each { Atom::EachFeature(at, column) } else { Atom::Column(at, column) }
                })
            }
        };
        Ok(if constant { Resolved::Constant } else { resolved })
    }

    fn region(&mut self, region: Region, path: &[PathSegment]) -> Resolution {
        let usage = || path[0].error("is followed by `.upos[*]` or `.count(...)`");
        let [segment] = &path[1..] else { return Err(usage()) };
        let count = |counted| Resolved::Number(Atom::Count(region, counted));
        let tag_of = |end| count(Counted::TagOf(end));
        let resolved = match &segment.arguments[..] {
            [] if tag(segment) == Some("*") => Resolved::Many(Atom::EachTag(region, 1)),
            [what] if segment.name == "count" && segment.index.is_none() => match what.path()? {
                [what] if is(what, "is_punct") => {
                    self.spec.punctuation_column = self.column(Attribute::IsPunct);
                    return Ok(count(Counted::Punctuation));
                }
                [end, what] if is(end, "head") && is(what, "upos") => tag_of(StartWord::Head),
                [end, what] if is(end, "dep") && is(what, "upos") => tag_of(StartWord::Dep),
                what => match tag(&what[0]).filter(|_| what.len() == 1) {
                    Some("*") => Resolved::Many(Atom::EachTag(region, 3)),
                    Some(_) if self.spec.tags.len() == MAX_NAMED_TAGS => {
                        return Err(segment.error(format!("names more than {MAX_NAMED_TAGS} tags")));
                    }
                    Some(tag) => {
                        count(Counted::Tag(intern(&mut self.spec.tags, hash::symbol(tag))))
                    }
                    None => return Err(segment.error(COUNT_USAGE)),
                },
            },
            _ => return Err(usage()),
        };
        Ok(if self.need_tags() { resolved } else { Resolved::Constant })
    }
}
