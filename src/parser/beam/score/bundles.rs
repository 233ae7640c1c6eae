//! Groups the templates into bundles by the cells that they read.
//!
//! The items of a beam, and of successive steps, share most of their cells. A bundle's scores therefore
//! need computing only once for each tuple of values that it reads.

use crate::parser::beam::compile::{
    Atom, CellField, Engine, LABELS, MOVES, WINDOW, WORD, hash_factor,
};
use crate::template::{Extractor, Plan};

/// A bundle of fewer templates saves less than its look-up costs, and joins another.
const MIN_BUNDLE: usize = 6;

#[derive(Clone)]
pub(crate) struct Bundle {
    pub(crate) extractor: Extractor<Atom>,
    /// The fields that decide the bundle's scores, each with its multiplier in the cache key's hash.
    pub(crate) fields: Vec<(CellField, u64)>,
    /// Whether the bundle also reads a non-field, such as the mode, and so is cached by signature.
    pub(super) reads_more: bool,
}

/// The templates of the moves, and those of each rule's labels, in bundles.
#[derive(Clone)]
pub(crate) struct Bundles {
    pub(crate) moves: Vec<Bundle>,
    pub(crate) labels: Vec<Vec<Bundle>>,
}

impl Bundles {
    pub(crate) fn new(engine: &Engine) -> Self {
        let labels = engine.moves.iter().zip(0..).map(|(rule, index)| {
            rule.arc.map_or(Vec::new(), |_| bundle(engine.label_plan(index), LABELS))
        });
        Self { moves: bundle(&engine.plan, MOVES), labels: labels.collect() }
    }
}

fn bundle(plan: &Plan<Atom>, scope: usize) -> Vec<Bundle> {
    let fields = |template: usize| {
        plan.atoms(&plan.templates[template]).into_iter().flat_map(Atom::cell_fields)
    };
    // A mask has a bit for each cell's word and one for its subtree. The buffer's words change
    // together, so they share a bit.
    let bits = |at: Option<CellField>| match at {
        None => u64::MAX,
        Some(at) if usize::from(at.field) != WORD => 3 << (2 * at.cell),
        Some(at) => 1 << (2 * usize::from(at.cell).min(WINDOW)),
    };
    let mut groups: Vec<(u64, Vec<usize>)> = Vec::new();
    for template in (0..plan.templates.len()).filter(|&t| plan.templates[t].serves(scope)) {
        let mask = fields(template).fold(0, |mask, at| mask | bits(at));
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
        let mut read: Vec<_> = templates.iter().flat_map(|&t| fields(t)).flatten().collect();
        read.sort_by_key(|at| (at.cell, at.field));
        read.dedup();
        let read = read.into_iter().enumerate().map(|(index, at)| (at, hash_factor(index)));
        let (fields, reads_more) = (read.collect(), mask == u64::MAX);
        Bundle { extractor: plan.extractor(templates), fields, reads_more }
    };
    groups.into_iter().map(bundle).collect()
}
