//! The values of the templates' atoms in one sentence.

use super::first_pass::FirstPassTree;
use super::vocabulary::{Address, Atom, Counted, Hop, Layout, Region};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::tree::head_window;
use crate::corpus::{Label, Labels, Sentence};
use crate::hash;
use crate::lexicon::Clusters;
use crate::neural::{ArcScores, weighted_score};
use crate::template::{ABSENT, Columns, Source};

/// The most distinct tags that are counted in a sentence. Any further ones count as the last.
const MAX_TAGS: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Context {
    pub(super) words: u32,
    /// Whether the words are running text, in which the root has no position.
    pub(super) running: bool,
    columns: Columns,
    /// For each route, where it leads from the root, from each word, and from nowhere.
    places: Vec<u32>,
    hops: Vec<u32>,
    /// The distinct tags, and each position's index among them.
    tags: Vec<u32>,
    tag_of: Vec<usize>,
    /// For each position, how many words before it have each tag, and how many are punctuation.
    counts: Vec<u32>,
    draft: FirstPassTree,
    /// The symbol of each label's name without its subtype.
    relations: Vec<u32>,
    /// The head that the advice likes best for each position.
    advised: Vec<u32>,
}

impl Context {
    pub(super) fn fill(
        &mut self,
        layout: &Layout,
        labels: &Labels,
        sentence: &Sentence,
        clusters: &Clusters,
        advice: Option<&ArcScores>,
    ) {
        let words = sentence.words.len();
        self.words = words as u32;
        self.columns.fill_with_clusters(&layout.attributes, sentence, clusters);
        self.count_tags(layout);
        self.places.clear();
        self.places.extend((0..=self.words).chain([NO_WORD]));
        self.places.resize((words + 2) * (layout.routes.len() + 1), NO_WORD);
        self.follow_routes(layout, false);
        let relation = |label| hash::symbol(labels.name(label).split(':').next().unwrap_or(""));
        self.relations.clear();
        self.relations.extend(labels.all().map(relation));
        self.advised.clear();
        if let Some(advice) = advice {
            let best = |dep: usize| {
                let heads =
                    [0].into_iter().chain(head_window(dep, words)).filter(|&head| head != dep);
                heads.max_by(|&a, &b| advice.head(a, dep).total_cmp(&advice.head(b, dep)))
            };
            self.advised.push(NO_WORD);
            self.advised.extend((1..=words).map(|dep| best(dep).unwrap_or(0) as u32));
        }
    }

    pub(super) fn set_draft(&mut self, layout: &Layout, arcs: impl Iterator<Item = (u32, Label)>) {
        self.draft.fill(arcs);
        self.follow_routes(layout, true);
    }

    fn count_tags(&mut self, layout: &Layout) {
        let read = |word, column: Option<usize>| column.map_or(0, |c| self.columns.get(word, c));
        self.tags.clone_from(&layout.tags);
        self.tag_of.clear();
        for tag in (0..=self.words).map(|word| read(word, layout.tag_column)) {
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
            self.counts[row + width - 1] += read(word, layout.punctuation_column);
        }
    }

    fn follow_routes(&mut self, layout: &Layout, in_draft: bool) {
        let (stride, mut hops) = (self.words as usize + 2, std::mem::take(&mut self.hops));
        let routes = layout.routes.iter().zip(1..);
        for (route, index) in routes.filter(|(route, _)| route.reads_draft == in_draft) {
            self.hop(&route.hop, &mut hops);
            for word in 0..stride {
                let from = self.places[route.from * stride + word] as usize;
                self.places[index * stride + word] = hops.get(from).copied().unwrap_or(NO_WORD);
            }
        }
        self.hops = hops;
    }

    /// Where `hop` leads from each position.
    fn hop(&self, hop: &Hop, targets: &mut Vec<u32>) {
        let (draft, words) = (&self.draft, 0..=self.words);
        let mut nearest = NO_WORD;
        let mut pass = |word: u32, tags: &[u32]| {
            let tag = &self.tags[self.tag_of[word as usize]];
            let next =
                if word > 0 && (tags.is_empty() || tags.contains(tag)) { word } else { nearest };
            std::mem::replace(&mut nearest, next)
        };
        let place = |word: Option<&u32>| word.copied().unwrap_or(NO_WORD);
        targets.clear();
        match *hop {
            Hop::Prev(ref tags) => targets.extend(words.map(|word| pass(word, tags))),
            Hop::Next(ref tags) => {
                targets.extend(words.rev().map(|word| pass(word, tags)));
                targets.reverse();
                if self.running {
                    targets[0] = NO_WORD;
                }
            }
            Hop::First => targets.extend(words.map(|word| draft.edges(word).0)),
            Hop::Last => targets.extend(words.map(|word| draft.edges(word).1)),
            Hop::Head => targets.extend(words.map(|word| draft.head(word))),
            Hop::Left(n) => targets.extend(words.map(|word| place(draft.sides(word).0.get(n - 1)))),
            Hop::Right(n) => {
                targets.extend(words.map(|word| place(draft.sides(word).1.iter().nth_back(n - 1))));
            }
            Hop::Child(relation) => targets.extend(words.map(|word| {
                let has =
                    |&&child: &&u32| self.relations[usize::from(draft.label(child))] == relation;
                place(draft.dependents(word).iter().find(has))
            })),
        }
    }

    /// An arc, for templates that do not read the draft.
    #[inline(always)]
    pub(super) fn arc<'a>(&'a self, head: u32, dep: u32, advice: Option<&'a ArcScores>) -> Arc<'a> {
        let nowhere = self.words + 1;
        Arc { context: self, advice, origins: [head, dep, nowhere, nowhere], leftward: dep < head }
    }

    /// One end of an arc, for templates that read no more than that and the direction.
    pub(super) fn end(&self, word: u32, leftward: bool) -> Arc<'_> {
        Arc { leftward, ..self.arc(word, word, None) }
    }
}

/// The source of the values of one arc.
#[derive(Clone, Copy)]
pub(super) struct Arc<'a> {
    context: &'a Context,
    advice: Option<&'a ArcScores>,
    /// The position of each [`Origin`](super::vocabulary::Origin); past the last word if absent.
    origins: [u32; 4],
    pub(super) leftward: bool,
}

impl Arc<'_> {
    /// The same arc, for templates that read the draft too.
    pub(super) fn in_draft(self) -> Self {
        let (head, dep) = self.ends();
        let siblings = self.context.draft.siblings(head, dep);
        let [inner, outer] = siblings.map(|word| word.min(self.context.words + 1));
        Self { origins: [head, dep, inner, outer], ..self }
    }

    /// The head and the dependent.
    #[inline(always)]
    pub(super) fn ends(&self) -> (u32, u32) {
        (self.origins[0], self.origins[1])
    }

    #[inline(always)]
    fn place(&self, address: Address) -> u32 {
        let stride = self.context.words as usize + 2;
        self.context.places[address.route * stride + self.origins[address.origin as usize] as usize]
    }

    #[inline(always)]
    fn is_placeless(&self) -> bool {
        self.context.running && self.ends().0 == 0
    }

    /// The rows of counts whose difference covers `region`.
    #[inline(always)]
    fn rows(&self, region: Region) -> (&[u32], &[u32]) {
        let (head, dep) = self.ends();
        let head = if self.is_placeless() { dep } else { head };
        let (start, end) = match region {
            Region::Between => ((head.min(dep) + 1).min(head.max(dep)), head.max(dep)),
            Region::Before => (0, head.min(dep)),
            Region::After => (head.max(dep) + 1, self.context.words + 1),
        };
        let width = self.context.tags.len() + 1;
        let row = |position: u32| &self.context.counts[position as usize * width..][..width];
        (row(start), row(end))
    }

    /// The atoms that are too rare to be worth inlining.
    fn rare_value(&self, atom: &Atom) -> u32 {
        let (Context { draft, advised, relations, .. }, (head, dep)) = (self.context, self.ends());
        let sides = |at| Some(self.place(at)).filter(|&w| w != NO_WORD).map(|w| draft.sides(w));
        let (h, d) = (head as usize, dep as usize);
        let value = match *atom {
            Atom::LeftValency(at) => sides(at).map(|(left, _)| left.len() as u32),
            Atom::RightValency(at) => sides(at).map(|(_, right)| right.len() as u32),
            Atom::Crossings => Some(draft.crossings(head, dep)),
            Atom::Cycle => Some(draft.dominates(dep, head).into()),
            Atom::Vector(_) => None,
            Atom::AdviceBest => advised.get(d).map(|&best| (best == head).into()),
            Atom::AdviceCost => self.advice.map(|it| -weighted_score(it.head(h, d), 10.0) as u32),
            Atom::AdviceLabel => self.advice.and_then(|advice| {
                let score = |&label: &u32| advice.label(h, d, label as usize);
                (0..relations.len() as u32).max_by(|a, b| score(a).total_cmp(&score(b)))
            }),
            _ => None,
        };
        value.unwrap_or(ABSENT)
    }
}

impl Source<Atom> for Arc<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let (context, (head, dep)) = (self.context, self.ends());
        if let Atom::Column(at, column) = *atom {
            return context.columns.get(self.place(at), column);
        }
        match *atom {
            Atom::Direction => self.leftward.into(),
            Atom::Distance if self.is_placeless() => ABSENT,
            Atom::Distance => dep.wrapping_sub(head),
            Atom::Deprel(at) => context.draft.label(self.place(at)).into(),
            Atom::Count(region, counted) => {
                let column = match counted {
                    Counted::Punctuation => context.tags.len(),
                    Counted::Tag(index) => index,
                    Counted::TagOf(end) => context.tag_of[self.origins[end as usize] as usize],
                };
                let (start, end) = self.rows(region);
                end[column] - start[column]
            }
            _ => self.rare_value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        let Context { columns, tags, draft, .. } = self.context;
        match *atom {
            Atom::EachFeature(at, _) => {
                columns.each_feature(self.place(at)).iter().copied().for_each(each)
            }
            Atom::EachTag(region, limit) => {
                let (start, end) = self.rows(region);
                for ((tag, start), end) in tags.iter().zip(start).zip(end) {
                    if end != start {
                        each(tag.wrapping_add((end - start).min(limit) - 1));
                    }
                }
            }
            Atom::Labels(at) => {
                // A set of a few labels: those of a higher number than fits share a bit.
                let mut seen = 0u128;
                for &child in draft.dependents(self.place(at)) {
                    let label = u32::from(draft.label(child));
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
