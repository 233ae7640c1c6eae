//! The scorer of the feature templates, with tabulated scores.
//!
//! The items of a beam, and of successive steps, share most of their cells. Templates are bundled
//! by the cells that they read, and a bundle's scores are computed once for each tuple of values.

use super::address::{Atom, LABELS, MOVES, Place};
use super::cells::WINDOW;
use super::engine::{Engine, PAD};
use super::layout::factor;
use super::scorer::{Item, Scorer};
use crate::corpus::Label;
use crate::hash;
use crate::linear::{Perceptron, UNIT, Weights, lanes};
use crate::template::{Extractor, Keys, Plan};
use crate::transition::Action;

/// A bundle of fewer templates saves less than its look-up costs, and joins another.
const MIN_BUNDLE: usize = 6;
/// The rows of a score table. A row that is overwritten is computed again when it is next needed,
/// so memory is flat in the length of the sentence.
const TABLE_ROWS: usize = 256;
/// The key of the one weight of padding.
const PADDING: u64 = 1;

#[derive(Clone)]
struct Bundle {
    extractor: Extractor<Atom>,
    /// The fields that decide its scores.
    places: Vec<(Place, u64)>,
    /// Whether more than fields do, so that only the signature identifies its values.
    reads_more: bool,
}

/// The templates of the moves, and those of each rule's labels, in bundles.
#[derive(Clone)]
pub(super) struct Bundles {
    moves: Vec<Bundle>,
    labels: Vec<Vec<Bundle>>,
}

impl Bundles {
    pub(super) fn new(engine: &Engine) -> Self {
        let labels = engine.moves.iter().zip(0..).map(|(own, rule)| {
            own.arc.map_or(Vec::new(), |_| bundle(engine.label_plan(rule), LABELS))
        });
        Self { moves: bundle(&engine.plan, MOVES), labels: labels.collect() }
    }
}

fn bundle(plan: &Plan<Atom>, scope: usize) -> Vec<Bundle> {
    let places =
        |template: usize| plan.atoms(&plan.templates[template]).into_iter().flat_map(Atom::places);
    // A bit for each cell's word and one for its subtree. The buffer's words change together.
    let bits = |place: Option<Place>| match place {
        None => u64::MAX,
        Some(place) if !place.is_own_word() => 3 << (2 * place.cell),
        Some(place) => 1 << (2 * usize::from(place.cell).min(WINDOW)),
    };
    let mut groups: Vec<(u64, Vec<usize>)> = Vec::new();
    for template in (0..plan.templates.len()).filter(|&t| plan.templates[t].serves(scope)) {
        let mask = places(template).fold(0, |mask, place| mask | bits(place));
        match groups.iter_mut().find(|(other, _)| *other == mask) {
            Some((_, templates)) => templates.push(template),
            None => groups.push((mask, vec![template])),
        }
    }
    while groups.len() > 1
        && let Some(smallest) = (0..groups.len()).min_by_key(|&group| groups[group].1.len())
        && groups[smallest].1.len() < MIN_BUNDLE
    {
        let (mask, templates) = groups.swap_remove(smallest);
        // Each template pays for every further cell that its bundle comes to read.
        let cost = |(other, members): &&mut (u64, Vec<usize>)| {
            (other & !mask).count_ones() as usize * templates.len()
                + (mask & !other).count_ones() as usize * members.len()
        };
        if let Some((other, members)) = groups.iter_mut().min_by_key(cost) {
            *other |= mask;
            members.extend(templates);
        }
    }
    let bundle = |(mask, templates): (u64, Vec<usize>)| {
        let mut read: Vec<_> = templates.iter().flat_map(|&t| places(t)).flatten().collect();
        read.sort_by_key(|place| (place.cell, place.field));
        read.dedup();
        let places = read.into_iter().enumerate().map(|(index, place)| (place, factor(index)));
        Bundle {
            extractor: plan.extractor(templates),
            places: places.collect(),
            reads_more: mask == u64::MAX,
        }
    };
    groups.into_iter().map(bundle).collect()
}

/// The weights of the moves, with a class for each rule, and those of the labels.
pub(super) type Model<W> = [W; 2];

/// The label weights of different rules live under different keys.
#[inline(always)]
pub(super) fn rule_key(rule: u8) -> u64 {
    hash::mix(rule.into())
}

#[derive(Default)]
struct ScoreTable {
    tags: Vec<u64>,
    rows: Vec<i32>,
}

/// One thread's score tables and working space.
#[derive(Default)]
pub(super) struct Tabulation {
    tables: [ScoreTable; 2],
    keys: Keys,
    /// The tag of each bundle that has to be computed, and where its keys end.
    missed: Vec<(u64, usize)>,
    /// Part of every tag, so that changing it empties the tables.
    generation: u64,
    pub(super) lookups: u64,
    pub(super) hits: u64,
}

impl Tabulation {
    /// Forgets all scores, for another sentence or other weights.
    pub(super) fn clear(&mut self) {
        self.generation = hash::mix(self.generation).wrapping_add(1);
    }
}

pub(super) struct Linear<'a, W> {
    pub(super) bundles: &'a Bundles,
    pub(super) model: &'a Model<W>,
    pub(super) tabulation: &'a mut Tabulation,
}

impl<W: Weights> Linear<'_, W> {
    #[inline(always)]
    fn add(
        &mut self,
        scope: usize,
        bundles: &[Bundle],
        item: &Item,
        shift: u64,
        scores: &mut [i32],
    ) {
        let Tabulation { tables, keys, missed, generation, lookups, hits } = &mut *self.tabulation;
        let (table, lanes) = (&mut tables[scope], scores.len());
        if table.rows.len() != TABLE_ROWS * lanes {
            *table = ScoreTable { tags: vec![0; TABLE_ROWS], rows: vec![0; TABLE_ROWS * lanes] };
        }
        let (source, weights) = (item.hoisted(), &self.model[scope]);
        keys.clear();
        missed.clear();
        for (index, bundle) in bundles.iter().enumerate() {
            let identity = if bundle.reads_more {
                item.signature
            } else {
                let term = |&(place, factor): &(Place, u64)| {
                    factor.wrapping_mul((source.field)(place).into())
                };
                bundle.places.iter().map(term).fold(0, u64::wrapping_add)
            };
            let tag = hash::combine(identity, (*generation ^ shift).wrapping_add(index as u64));
            let slot = tag as usize % TABLE_ROWS;
            if table.tags[slot] == tag {
                add_row(&table.rows[slot * lanes..][..lanes], scores);
            } else {
                let own = bundle.extractor.append(&source, keys);
                if scope == LABELS {
                    own.iter_mut().for_each(|key| *key = key.wrapping_add(shift));
                }
                weights.locate(own);
                missed.push((tag, keys.all().len()));
            }
        }
        *lookups += bundles.len() as u64;
        *hits += (bundles.len() - missed.len()) as u64;
        let mut start = 0;
        for &(tag, end) in &*missed {
            let slot = tag as usize % TABLE_ROWS;
            let row = &mut table.rows[slot * lanes..][..lanes];
            table.tags[slot] = tag;
            row.fill(0);
            weights.add_located(&keys.all()[start..end], row);
            add_row(row, scores);
            start = end;
        }
    }
}

#[inline(always)]
fn add_row(row: &[i32], scores: &mut [i32]) {
    scores.iter_mut().zip(row).for_each(|(score, part)| *score += part);
}

impl<W: Weights> Scorer for Linear<'_, W> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        match <&mut [i32; 8]>::try_from(&mut *scores) {
            Ok(few) => self.add(MOVES, &self.bundles.moves, item, 0, few),
            Err(_) => self.add(MOVES, &self.bundles.moves, item, 0, scores),
        }
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        self.add(LABELS, &self.bundles.labels[usize::from(rule)], item, rule_key(rule), scores);
    }

    fn padding(&mut self) -> i32 {
        padding(self.model)
    }
}

/// The score of carrying a finished derivation one step further.
pub(super) fn padding(model: &Model<impl Weights>) -> i32 {
    let mut scores = [0; 256];
    model[MOVES].add(&[PADDING], &mut scores[..lanes(model[MOVES].width())]);
    scores[0]
}

impl Bundles {
    /// Adds `amount` to the weight of every feature of the move of `action` from `item`.
    pub(super) fn update_move(
        &self,
        model: &mut Model<Perceptron>,
        keys: &mut Keys,
        item: &Item,
        action: Action,
        amount: i32,
    ) {
        if action == PAD {
            return model[MOVES].update(&[PADDING], 0, amount);
        }
        for bundle in &self.moves {
            model[MOVES].update(bundle.extractor.keys(item, keys), action.rule.into(), amount);
        }
    }

    /// Rewards the label of `action` at `item`, and punishes `rival`.
    pub(super) fn update_label(
        &self,
        model: &mut Model<Perceptron>,
        keys: &mut Keys,
        item: &Item,
        action: Action,
        rival: Label,
    ) {
        for bundle in &self.labels[usize::from(action.rule)] {
            let keys = bundle.extractor.keys(item, keys);
            keys.iter_mut().for_each(|key| *key = key.wrapping_add(rule_key(action.rule)));
            model[LABELS].update(keys, action.label.into(), UNIT);
            model[LABELS].update(keys, rival.into(), -UNIT);
        }
    }
}
