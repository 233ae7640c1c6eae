//! The values of the templates' atoms in one sentence. Position 0 is the root, and 1 the first word.

use std::cell::RefCell;

use super::vocabulary::{Address, Atom, ContextSpec, Hop, Route};
use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::corpus::{Label, Labels, Sentence};
use crate::error::Result;
use crate::hash;
use crate::lexicon::Clusters;
use crate::neural::{ArcScores, weighted_score};
use crate::template::{
    ABSENT, Columns, Counted, MAX_PREDICATE_WORDS, RegionCounts, Valuation, find_nearest,
};
use crate::transition::{Configuration, PredicateCall, SentenceSolver, Situation};

/// Tables that are filled once for a sentence, so that reading an atom of an arc is a look-up.
#[derive(Default)]
pub(super) struct SentenceContext {
    pub(super) words: u32,
    /// Whether the words are a passage of several sentences. The root then has no position.
    pub(super) many_roots: bool,
    columns: Columns,
    /// A row of `words + 2` for each [`Route`]: where it leads from the root, each word, and no word.
    targets: Vec<u32>,
    hops: Vec<u32>,
    counts: RegionCounts,
    solver: RefCell<SentenceSolver>,
    /// The first tree as predicates read it, after its [`Situation::identity`].
    arcs: (u64, Configuration),
    /// The tree of the first pass, and the first and the last word of each of its subtrees.
    tree: IndexedTree,
    extents: Vec<(u32, u32)>,
    /// The symbol of each label's name without its subtype.
    relations: Vec<u32>,
    /// The network's best head for each position.
    best_heads: Vec<u32>,
}

impl SentenceContext {
    pub(super) fn fill(
        &mut self,
        spec: &ContextSpec,
        labels: &Labels,
        sentence: &Sentence,
        clusters: &Clusters,
        network: Option<&ArcScores>,
    ) {
        let words = sentence.words.len();
        self.words = words as u32;
        self.columns.fill_with_clusters(&spec.attributes, sentence, clusters);
        self.counts.fill(&spec.counted, &self.columns, self.words);
        if !spec.calls.is_empty() {
            self.solver.get_mut().start(sentence, labels);
        }
        self.targets.clear();
        self.targets.extend((0..=self.words).chain([NO_WORD]));
        self.targets.resize((words + 2) * (spec.routes.len() + 1), NO_WORD);
        self.follow_routes(spec, |route| !route.reads_tree);
        let relation = |label| hash::symbol(labels.type_of(label));
        self.relations.clear();
        self.relations.extend(labels.all().map(relation));
        self.best_heads.clear();
        if let Some(network) = network {
            self.best_heads.push(NO_WORD);
            self.best_heads
                .extend((1..=words).map(|dep| network.best_head(dep).unwrap_or(0) as u32));
        }
    }

    pub(super) fn set_tree(
        &mut self,
        spec: &ContextSpec,
        arcs: impl Iterator<Item = (u32, Label)>,
    ) {
        self.tree.fill(arcs);
        self.tree.fill_extents(&mut self.extents);
        self.follow_routes(spec, |route| route.reads_tree);
        if spec.calls.iter().any(PredicateCall::reads_configuration) {
            let mut arcs = Configuration::empty(self.words as usize);
            (1..=self.words)
                .for_each(|word| arcs.attach(self.tree.head(word), self.tree.label(word), word));
            self.arcs = (Situation::new(&arcs, None).identity, arcs);
        }
    }

    /// Fails if the solver has run into a mistake or a limit in this sentence.
    pub(super) fn check(&self) -> Result<()> {
        self.solver.borrow_mut().check()
    }

    fn follow_routes(&mut self, spec: &ContextSpec, is_wanted: impl Fn(&Route) -> bool) {
        let (stride, mut hops) = (self.words as usize + 2, std::mem::take(&mut self.hops));
        let routes = spec.routes.iter().zip(1..);
        for (route, index) in routes.filter(|(route, _)| is_wanted(route)) {
            self.hop(&route.hop, &mut hops);
            for word in 0..stride {
                let from = self.targets[route.from * stride + word] as usize;
                self.targets[index * stride + word] = hops.get(from).copied().unwrap_or(NO_WORD);
            }
        }
        self.hops = hops;
    }

    /// Fills `targets` with the word that `hop` leads to from each position, or with `NO_WORD`.
    fn hop(&self, hop: &Hop, targets: &mut Vec<u32>) {
        let (tree, words) = (&self.tree, 0..=self.words);
        let found = |word: Option<&u32>| word.copied().unwrap_or(NO_WORD);
        targets.clear();
        match *hop {
            Hop::Nearest(direction, ref tags) => {
                let is_wanted = |word| tags.is_empty() || tags.contains(&self.counts.tag(word));
                find_nearest(direction, self.words, is_wanted, targets);
                if self.many_roots {
                    targets[0] = NO_WORD;
                }
            }
            Hop::First => targets.extend(self.extents.iter().map(|&(first, _)| first)),
            Hop::Last => targets.extend(self.extents.iter().map(|&(_, last)| last)),
            Hop::Head => targets.extend(words.map(|word| tree.head(word))),
            Hop::Left(n) => targets.extend(words.map(|word| found(tree.sides(word).0.get(n - 1)))),
            Hop::Right(n) => {
                targets.extend(words.map(|word| found(tree.sides(word).1.iter().nth_back(n - 1))));
            }
            Hop::Child(relation) => targets.extend(words.map(|word| {
                let has =
                    |&&child: &&u32| self.relations[usize::from(tree.label(child))] == relation;
                found(tree.dependents(word).iter().find(has))
            })),
        }
    }

    /// An arc without its siblings, for templates that do not read the first pass's tree.
    #[inline(always)]
    pub(super) fn arc<'a>(
        &'a self,
        head: u32,
        dep: u32,
        network: Option<&'a ArcScores>,
    ) -> ArcValues<'a> {
        let starts = [head, dep, self.words + 1, self.words + 1];
        ArcValues { context: self, network, starts, leftward: dep < head }
    }

    /// One end of an arc, for templates that read only that word and the direction.
    pub(super) fn end(&self, word: u32, leftward: bool) -> ArcValues<'_> {
        ArcValues { leftward, ..self.arc(word, word, None) }
    }
}

/// One arc, as the source of the values of atoms.
#[derive(Clone, Copy)]
pub(super) struct ArcValues<'a> {
    pub(super) context: &'a SentenceContext,
    network: Option<&'a ArcScores>,
    /// The position of each `StartWord`; past the last word if absent.
    starts: [u32; 4],
    pub(super) leftward: bool,
}

impl ArcValues<'_> {
    /// The same arc, for templates that read the first tree too.
    pub(super) fn with_siblings(self) -> Self {
        let (head, dep) = self.ends();
        let siblings = self.context.tree.siblings(head, dep);
        let [inner, outer] = siblings.map(|word| word.min(self.context.words + 1));
        Self { starts: [head, dep, inner, outer], ..self }
    }

    #[inline(always)]
    pub(super) fn ends(&self) -> (u32, u32) {
        (self.starts[0], self.starts[1])
    }

    #[inline(always)]
    fn word_at(&self, address: Address) -> u32 {
        let stride = self.context.words as usize + 2;
        self.context.targets[address.route * stride + self.starts[address.start as usize] as usize]
    }

    #[inline(always)]
    fn head_has_no_position(&self) -> bool {
        self.context.many_roots && self.ends().0 == 0
    }

    /// The two words that a region is counted from: the `given` ones, or else the ends of the arc.
    #[inline(always)]
    fn region_ends(&self, given: &Option<Box<[Address; 2]>>) -> [u32; 2] {
        let (head, dep) = self.ends();
        match given {
            Some(ends) => ends.map(|end| self.word_at(end)),
            None => [if self.head_has_no_position() { dep } else { head }, dep],
        }
    }

    /// Calls `ask` with the solver, the positions of the words at `addresses`, and the first tree.
    fn ask<T>(
        &self,
        addresses: &[Address],
        ask: impl FnOnce(&mut SentenceSolver, &[u32], Option<Situation>) -> T,
    ) -> T {
        let (mut words, (identity, configuration)) =
            ([NO_WORD; MAX_PREDICATE_WORDS], &self.context.arcs);
        words.iter_mut().zip(addresses).for_each(|(word, &address)| *word = self.word_at(address));
        let tree = Situation { configuration, identity: *identity, machine: None };
        ask(&mut self.context.solver.borrow_mut(), &words[..addresses.len()], Some(tree))
    }

    /// The value of an atom that is too rare to be worth inlining.
    fn rare_value(&self, atom: &Atom) -> u32 {
        let SentenceContext { tree, best_heads, relations, .. } = self.context;
        let (head, dep) = self.ends();
        let sides = |at| Some(self.word_at(at)).filter(|&w| w != NO_WORD).map(|w| tree.sides(w));
        let (h, d, network) = (head as usize, dep as usize, self.network);
        let found = |at| Some(self.word_at(at)).filter(|&word| word != NO_WORD);
        let value = match *atom {
            Atom::Predicate(ref asked) => {
                Some(self.ask(&asked.1, |it, words, tree| it.value(&asked.0, words, tree)))
            }
            Atom::Exists(at) => Some(found(at).is_some().into()),
            Atom::IsRoot(at) => Some((found(at) == Some(0)).into()),
            Atom::Position(at) => found(at),
            Atom::Span(from, to) => {
                found(to).zip(found(from)).map(|(to, from)| to.wrapping_sub(from))
            }
            Atom::LabelSet(at, is_left) => sides(at).map(|(left, right)| {
                let others = if is_left { left } else { right }.iter().filter(|&&word| word != dep);
                hash::mix(others.fold(0, |set, &word| set | 1 << (tree.label(word) % 64))) as u32
            }),
            Atom::LeftValency(at) => sides(at).map(|(left, _)| left.len() as u32),
            Atom::RightValency(at) => sides(at).map(|(_, right)| right.len() as u32),
            Atom::Crossings => Some(tree.crossings(head, dep)),
            Atom::Cycle => Some(tree.dominates(dep, head).into()),
            Atom::NetworkBest => best_heads.get(d).map(|&best| (best == head).into()),
            // The cost is in tenths of a nat.
            Atom::NetworkCost => network.map(|arcs| -weighted_score(arcs.head(h, d), 10.0) as u32),
            Atom::NetworkLabel => network.and_then(|arcs| {
                let score = |&label: &u32| arcs.label(h, d, label as usize);
                (0..relations.len() as u32).max_by(|a, b| score(a).total_cmp(&score(b)))
            }),
            _ => None,
        };
        value.unwrap_or(ABSENT)
    }
}

impl Valuation<Atom> for ArcValues<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let (context, (head, dep)) = (self.context, self.ends());
        if let Atom::Column(at, column) = *atom {
            return context.columns.get(self.word_at(at), column);
        }
        match *atom {
            Atom::Direction => self.leftward.into(),
            Atom::Distance if self.head_has_no_position() => ABSENT,
            Atom::Distance => dep.wrapping_sub(head),
            Atom::Deprel(at) => context.tree.label(self.word_at(at)).into(),
            Atom::Count(region, counted, ref ends) => {
                context.counts.count(region, self.region_ends(ends), counted, |at| self.word_at(at))
            }
            _ => self.rare_value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        let SentenceContext { columns, counts, tree, .. } = self.context;
        match *atom {
            Atom::EachFeature(at, _) => {
                columns.each_feature(self.word_at(at)).iter().copied().for_each(each)
            }
            Atom::Count(region, Counted::EachTag(limit), ref ends) => {
                counts.each_tag(region, self.region_ends(ends), limit, each);
            }
            Atom::Predicate(ref asked) => self.ask(&asked.1, |solver, words, tree| {
                solver.values(&asked.0, words, tree).iter().copied().for_each(each);
            }),
            Atom::Labels(at) => {
                // A bit set of the labels so far. With more than 128 labels, some share a bit.
                let mut seen = 0u128;
                for &child in tree.dependents(self.word_at(at)) {
                    let label = u32::from(tree.label(child));
                    if child != self.ends().1 && seen >> (label % 128) & 1 == 0 {
                        seen |= 1 << (label % 128);
                        each(label);
                    }
                }
            }
            _ => {}
        }
    }
}
