//! The values of the templates' atoms in one sentence. Position 0 is the root, and 1 the first word.

use super::vocabulary::{Address, Atom, ContextSpec, Counted, Hop, Region, Route};
use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::corpus::{Label, Labels, Sentence};
use crate::hash;
use crate::lexicon::Clusters;
use crate::neural::{ArcScores, weighted_score};
use crate::template::{ABSENT, Columns, Valuation};

/// The most distinct tags that are counted in a sentence. Any further ones count as the last.
const MAX_TAGS: usize = 128;

/// Tables that are filled once for a sentence, so that reading an atom of an arc is a look-up.
#[derive(Clone, Default)]
pub(super) struct SentenceContext {
    pub(super) words: u32,
    /// Whether the words are a passage of several sentences. The root then has no position.
    pub(super) many_roots: bool,
    columns: Columns,
    /// A row of `words + 2` for each [`Route`]: where it leads from the root, each word, and no word.
    targets: Vec<u32>,
    hops: Vec<u32>,
    /// The distinct tags, and each position's index among them.
    tags: Vec<u32>,
    tag_of: Vec<usize>,
    /// Prefix sums: for each position, the number of earlier words with each tag, then of punctuation.
    counts: Vec<u32>,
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
        self.count_tags(spec);
        self.targets.clear();
        self.targets.extend((0..=self.words).chain([NO_WORD]));
        self.targets.resize((words + 2) * (spec.routes.len() + 1), NO_WORD);
        self.follow_routes(spec, |route| !route.reads_tree);
        let relation = |label| hash::symbol(labels.name(label).split(':').next().unwrap_or(""));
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
    }

    fn count_tags(&mut self, spec: &ContextSpec) {
        let read = |word, column: Option<usize>| column.map_or(0, |c| self.columns.get(word, c));
        self.tags.clone_from(&spec.tags);
        self.tag_of.clear();
        for tag in (0..=self.words).map(|word| read(word, spec.tag_column)) {
            let known = self.tags.iter().position(|&other| other == tag);
            self.tags.extend((known.is_none() && self.tags.len() < MAX_TAGS).then_some(tag));
            self.tag_of.push(known.unwrap_or(self.tags.len() - 1));
        }
        let width = self.tags.len() + 1;
        self.counts.clear();
        self.counts.resize(2 * width, 0);
        for word in 1..=self.words {
            let row = self.counts.len();
            self.counts.extend_from_within(row - width..);
            self.counts[row + self.tag_of[word as usize]] += 1;
            self.counts[row + width - 1] += read(word, spec.punctuation_column);
        }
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
        let mut nearest = NO_WORD;
        let mut visit = |word: u32, tags: &[u32]| {
            let tag = &self.tags[self.tag_of[word as usize]];
            let next =
                if word > 0 && (tags.is_empty() || tags.contains(tag)) { word } else { nearest };
            std::mem::replace(&mut nearest, next)
        };
        let found = |word: Option<&u32>| word.copied().unwrap_or(NO_WORD);
        targets.clear();
        match *hop {
            Hop::Prev(ref tags) => targets.extend(words.map(|word| visit(word, tags))),
            Hop::Next(ref tags) => {
                targets.extend(words.rev().map(|word| visit(word, tags)));
                targets.reverse();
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

    /// The two rows of `counts` whose difference counts the words of `region`.
    #[inline(always)]
    fn rows(&self, region: Region) -> (&[u32], &[u32]) {
        let (head, dep) = self.ends();
        let head = if self.head_has_no_position() { dep } else { head };
        let (start, end) = match region {
            Region::Between => ((head.min(dep) + 1).min(head.max(dep)), head.max(dep)),
            Region::Before => (0, head.min(dep)),
            Region::After => (head.max(dep) + 1, self.context.words + 1),
        };
        let width = self.context.tags.len() + 1;
        let row = |position: u32| &self.context.counts[position as usize * width..][..width];
        (row(start), row(end))
    }

    /// The value of an atom that is too rare to be worth inlining.
    fn rare_value(&self, atom: &Atom) -> u32 {
        let SentenceContext { tree, best_heads, relations, .. } = self.context;
        let (head, dep) = self.ends();
        let sides = |at| Some(self.word_at(at)).filter(|&w| w != NO_WORD).map(|w| tree.sides(w));
        let (h, d, network) = (head as usize, dep as usize, self.network);
        let value = match *atom {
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
            Atom::Count(region, counted) => {
                let column = match counted {
                    Counted::Punctuation => context.tags.len(),
                    Counted::Tag(index) => index,
                    Counted::TagOf(end) => context.tag_of[self.starts[end as usize] as usize],
                };
                let (start, end) = self.rows(region);
                end[column] - start[column]
            }
            _ => self.rare_value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        let SentenceContext { columns, tags, tree, .. } = self.context;
        match *atom {
            Atom::EachFeature(at, _) => {
                columns.each_feature(self.word_at(at)).iter().copied().for_each(each)
            }
            Atom::EachTag(region, limit) => {
                let (start, end) = self.rows(region);
                for ((tag, start), end) in tags.iter().zip(start).zip(end) {
                    if end != start {
                        // The count is packed into the tag's symbol, and a count of 1 adds nothing.
                        each(tag.wrapping_add((end - start).min(limit) - 1));
                    }
                }
            }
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
