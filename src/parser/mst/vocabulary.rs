//! What the templates of the graph-based parser can read of an arc.
//!
//! A path such as `head.prev.upos` becomes an [`Atom`]. Its [`Address`] starts at a word (`head`)
//! and follows a [`Route`] of hops (`prev`). The first tree is the result of the first pass.

use std::sync::Arc;

use crate::corpus::Labels;
use crate::hash;
use crate::syntax::{Ast, Diagnostic, Sources};
use crate::template::{
    Attribute, Constants, Counted, CountedColumns, Neighbour, PathSegment, PredicatePath, Region,
    RegionPath, Resolved, Vocabulary,
};
use crate::transition::{Definitions, PredicateCall};

/// The marks, such as `arc:`, that say what a template scores, as indices into [`Vocabulary::marks`].
pub(super) const ARC: usize = 0;
pub(super) const LABEL: usize = 1;
pub(super) const PRUNE: usize = 2;
pub(super) const NETWORK: usize = 3;
/// The marks that move an unmarked template, or an `arc:` template, to the second pass.
pub(super) const REVISE: usize = 4;
pub(super) const REVISE_ARC: usize = 5;

const MAX_ROUTES: usize = 256;

const FIRST_NAMES: [&str; 14] = [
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
    "holds",
    "value",
];
const HOPS: [&str; 9] =
    ["prev", "previous", "next", "head", "left", "right", "child", "first", "last"];
const TREE_ATTRIBUTES: [&str; 9] = [
    "exists",
    "is_root",
    "position",
    "deprel",
    "labels",
    "left_labels",
    "right_labels",
    "left_valency",
    "right_valency",
];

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
    /// To the nearest word on the left (-1) or the right (1) with one of these tags, or with any if there are none.
    Nearest(i32, Vec<u32>),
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

#[derive(Clone, Debug)]
pub(super) enum Atom {
    Column(Address, usize),
    EachFeature(Address, usize),
    Direction,
    Distance,
    /// The distance between any two words.
    Span(Address, Address),
    /// A count in a region of the arc, or of the two words that are given.
    Count(Region, Counted<Address>, Option<Box<[Address; 2]>>),
    Predicate(Arc<(PredicateCall, Vec<Address>)>),
    Exists(Address),
    IsRoot(Address),
    Position(Address),
    Deprel(Address),
    /// The labels of a word's dependents in the first tree, other than `dep`.
    Labels(Address),
    /// The set of those labels on the left (true) or on the right.
    LabelSet(Address, bool),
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
    pub(super) counted: CountedColumns,
    pub(super) calls: Vec<PredicateCall>,
    /// The columns that those calls may read of a word.
    pub(super) solver_columns: Vec<Attribute>,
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
            Atom::Labels(at) | Atom::LabelSet(at, _) => of(at) | DEP | TREE,
            Atom::Exists(at) | Atom::IsRoot(at) | Atom::Position(at) => of(at),
            Atom::Span(from, to) => of(from) | of(to),
            Atom::Predicate(asked) => {
                let tree = if asked.0.reads_configuration() { TREE } else { 0 };
                asked.1.iter().fold(tree, |bits, word| bits | of(word))
            }
            Atom::Count(_, counted, ends) => {
                let word = if let Counted::TagOf(word) = counted { of(word) } else { 0 };
                word | ends.as_ref().map_or(HEAD | DEP, |ends| of(&ends[0]) | of(&ends[1]))
            }
            Atom::Direction => DIRECTION,
            Atom::Crossings | Atom::Cycle => HEAD | DEP | TREE,
            Atom::Distance => HEAD | DEP,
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
    pub(super) labels: &'a Labels,
    /// The predicates that the template file includes.
    pub(super) included: Option<Definitions>,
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

    fn define(&mut self, clauses: &[Ast], sources: &Sources) -> Result<(), Diagnostic> {
        Definitions::included(clauses, sources).map(|included| self.included = Some(included))
    }

    fn constant(&self, atom: &Atom, text: &str) -> Option<u32> {
        match *atom {
            Atom::Column(_, column) => self.spec.attributes[column].constant(text),
            Atom::Deprel(_) | Atom::NetworkLabel => Some(self.labels.template_value(text)),
            Atom::Direction => {
                ["right", "left"].iter().position(|&it| it == text).map(|it| it as u32)
            }
            Atom::Predicate(_) => text.parse().ok().or(Some(hash::symbol(text))),
            Atom::Exists(_) | Atom::IsRoot(_) | Atom::Cycle | Atom::NetworkBest => {
                text.parse().ok()
            }
            _ => None,
        }
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Resolution {
        if let Some(predicate) = PredicatePath::parse(path)? {
            return self.predicate(&predicate);
        } else if let Some(region) = self.spec.counted.parse(path)? {
            return self.region(region);
        } else if let [distance] = path
            && distance.name == "distance"
            && let Some([from, to]) = distance.two_words()?
        {
            return Ok(Resolved::Number(Atom::Span(self.address(from)?.0, self.address(to)?.0)));
        }
        let (first, rest) = (&path[0], &path[1..]);
        let alone = |resolved| match rest {
            [] => Ok(resolved),
            _ => Err(first.error("has no attributes")),
        };
        let resolved = match first.name.as_str() {
            "head" | "dep" if matches!(rest, [segment] if segment.is("vector")) => {
                let start = if first.name == "head" { StartWord::Head } else { StartWord::Dep };
                Ok(Resolved::Symbol(Atom::Vector(start)))
            }
            "head" | "dep" | "inner" | "outer" => self.value(path),
            "direction" => alone(Resolved::Symbol(Atom::Direction)),
            "distance" => alone(Resolved::Number(Atom::Distance)),
            "crossings" => alone(Resolved::Number(Atom::Crossings)),
            "cycle" => alone(Resolved::Symbol(Atom::Cycle)),
            "advice" => match rest {
                [segment] if segment.is("best") => Ok(Resolved::Symbol(Atom::NetworkBest)),
                [segment] if segment.is("cost") => Ok(Resolved::Number(Atom::NetworkCost)),
                [segment] if segment.is("deprel") => Ok(Resolved::Symbol(Atom::NetworkLabel)),
                _ => Err(first.error("is followed by `.best`, `.cost` or `.deprel`")),
            },
            name => Err(Diagnostic::unknown(first.span, "address", name, FIRST_NAMES)),
        }?;
        first.bare().map(|()| resolved)
    }
}

/// The index of `item` in `list`, to which it is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl ArcVocabulary<'_> {
    /// The word that the whole of `path` leads to, and whether the way there seeks tags that the training data lacks.
    fn address(&mut self, path: &[PathSegment]) -> Result<(Address, bool), Diagnostic> {
        let start = match path[0].name.as_str() {
            "head" => StartWord::Head,
            "dep" => StartWord::Dep,
            "inner" => StartWord::Inner,
            "outer" => StartWord::Outer,
            name => {
                return Err(Diagnostic::unknown(
                    path[0].span,
                    "word",
                    name,
                    FIRST_NAMES[..4].to_vec(),
                ));
            }
        };
        path[0].bare()?;
        let (mut route, mut lacks_tags) = (0, false);
        for segment in &path[1..] {
            let (hop, times) = match (segment.name.as_str(), Neighbour::parse(segment)?) {
                (_, Some(Neighbour::Offset(by))) => {
                    (Hop::Nearest(by.signum(), Vec::new()), by.abs())
                }
                (_, Some(Neighbour::Nearest(direction, tags))) => {
                    lacks_tags |= !self
                        .spec
                        .counted
                        .need_tags(&mut self.spec.attributes, &mut self.constants);
                    (Hop::Nearest(direction, tags), 1)
                }
                ("head", _) => (segment.bare().map(|()| Hop::Head)?, 1),
                ("first", _) => (segment.bare().map(|()| Hop::First)?, 1),
                ("last", _) => (segment.bare().map(|()| Hop::Last)?, 1),
                ("left", _) => (Hop::Left(segment.number(1..=8)? as usize), 1),
                ("right", _) => (Hop::Right(segment.number(1..=8)? as usize), 1),
                ("child", _) => (Hop::Child(hash::symbol(segment.label_type()?)), 1),
                (name, _) => return Err(Diagnostic::unknown(segment.span, "step", name, HOPS)),
            };
            let reads_tree = !matches!(hop, Hop::Nearest(..)) || self.spec.reads_tree(route);
            for _ in 0..times {
                route = 1 + intern(
                    &mut self.spec.routes,
                    Route { from: route, hop: hop.clone(), reads_tree },
                );
            }
            if route > MAX_ROUTES {
                return Err(segment.error(format_args!("makes more than {MAX_ROUTES} addresses")));
            }
        }
        Ok((Address { start, route }, lacks_tags))
    }

    /// Resolves a path that ends in a value of a word.
    fn value(&mut self, path: &[PathSegment]) -> Resolution {
        let Some((last, to @ [_, ..])) = path.split_last() else {
            return Err(path[0].error("needs an attribute, such as `.upos`"));
        };
        let (at, constant) = self.address(to)?;
        let resolved = match last.name.as_str() {
            "deprel" => last.bare().map(|()| Resolved::Symbol(Atom::Deprel(at)))?,
            "exists" => last.bare().map(|()| Resolved::Symbol(Atom::Exists(at)))?,
            "is_root" => last.bare().map(|()| Resolved::Symbol(Atom::IsRoot(at)))?,
            "position" => last.bare().map(|()| Resolved::Number(Atom::Position(at)))?,
            "left_labels" => last.bare().map(|()| Resolved::Symbol(Atom::LabelSet(at, true)))?,
            "right_labels" => last.bare().map(|()| Resolved::Symbol(Atom::LabelSet(at, false)))?,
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

    fn region(&mut self, RegionPath { region, ends, counted }: RegionPath) -> Resolution {
        let mut word = |path| self.address(path).map(|(address, _)| address);
        let ends = match ends {
            Some([one, other]) => Some(Box::new([word(one)?, word(other)?])),
            None => None,
        };
        let counted = counted.map(word)?;
        let columns = (&mut self.spec.attributes, &mut self.constants);
        Ok(self.spec.counted.resolve(&counted, columns, Atom::Count(region, counted, ends)))
    }

    /// A predicate that reads arcs sees those of the first tree.
    fn predicate(&mut self, path: &PredicatePath) -> Resolution {
        let call = PredicateCall::of_template(path, &self.included)?;
        if let Some(builtin) = call.builtin_about_transitions() {
            let message =
                format!("`{}` calls `{builtin}`, but MST has no transitions", call.name());
            return Err(Diagnostic::new(path.span, message));
        }
        let words = path.words.iter().map(|word| Ok(self.address(word)?.0));
        let words = words.collect::<Result<_, Diagnostic>>()?;
        self.spec.solver_columns.extend(call.definitions.columns(call.predicate));
        self.spec.calls.push(call.clone());
        Ok(path.question.resolved(Atom::Predicate(Arc::new((call, words)))))
    }
}
