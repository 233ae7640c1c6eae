//! What a parser has learned for each template. A model keeps only the hashes of its features, so they are
//! found by running it on sentences.

use std::fmt;

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::table::WeightTable;
use super::weights::{Weights, lanes};
use crate::corpus::printable;
use crate::template::{Plan, Valuation};

/// The weights of a parser's templates. It displays as a table, and then each template's strongest features.
#[derive(Clone, Debug, Serialize)]
pub struct TemplateWeights {
    /// How many features have weights in the model, and how many of those occurred.
    features_in_model: usize,
    features_found: usize,
    /// Within each part of the model, the heaviest comes first.
    templates: Vec<TemplateRow>,
}

#[derive(Clone, Debug, Serialize)]
struct TemplateRow {
    /// The weights that it belongs to, such as those of moves or of labels.
    part: &'static str,
    template: String,
    is_dropped: bool,
    /// How many distinct features occurred, and how many of them have a weight.
    features_seen: usize,
    features_kept: usize,
    /// The sum of the sizes of their weights, in updates.
    total_weight: f32,
    /// The mean size of the largest weight in one use of the template.
    weight_in_use: f32,
    strongest: Vec<StrongFeature>,
    #[serde(skip)]
    uses: (usize, f64),
}

#[derive(Clone, Debug, Serialize)]
struct StrongFeature {
    values: Vec<String>,
    /// The move or label on which it weighs most, and that weight in updates.
    class: String,
    weight: f32,
}

/// One table of weights with its templates.
pub(crate) struct WeightedPart<'a, A> {
    pub(crate) name: &'static str,
    pub(crate) plan: &'a Plan<A>,
    pub(crate) templates: &'a [usize],
    pub(crate) weights: &'a WeightTable,
    /// What is added to the keys of features.
    pub(crate) key_offset: u64,
}

/// Collects the features that a parser meets.
pub(crate) struct WeightTally {
    rows: Vec<TemplateRow>,
    row_of: HashMap<(&'static str, String), usize>,
    /// The size of the largest weight of each feature that has been met, by its row and its key.
    largest: HashMap<(usize, u64), f32>,
    /// The keys that have weights, each with the address of its table.
    found: HashSet<(usize, u64)>,
    /// How many of a template's strongest features are kept.
    top: usize,
}

impl WeightTally {
    pub(crate) fn new(top: usize) -> Self {
        let (rows, row_of, largest, found) = Default::default();
        Self { rows, row_of, largest, found, top }
    }

    fn row(&mut self, part: &'static str, template: &str) -> usize {
        *self.row_of.entry((part, template.to_owned())).or_insert_with(|| {
            self.rows.push(TemplateRow {
                part,
                template: template.to_owned(),
                is_dropped: false,
                features_seen: 0,
                features_kept: 0,
                total_weight: 0.0,
                weight_in_use: 0.0,
                strongest: Vec::new(),
                uses: (0, 0.0),
            });
            self.rows.len() - 1
        })
    }

    /// Notes a template that training dropped.
    pub(crate) fn add_dropped(&mut self, part: &'static str, template: &str) {
        let row = self.row(part, template);
        self.rows[row].is_dropped = true;
    }

    /// Adds the features of `part` in one `state`. `spell` writes a value, and `name` a class.
    pub(crate) fn add<A: Clone>(
        &mut self,
        part: &WeightedPart<A>,
        state: &impl Valuation<A>,
        spell: impl Fn(Option<&A>, u32) -> String,
        name: impl Fn(usize) -> String,
    ) {
        let &WeightedPart { plan, weights, key_offset, .. } = part;
        for &template in part.templates {
            let index = self.row(part.name, &plan.templates[template].text);
            let row = &mut self.rows[index];
            row.uses.0 += 1;
            for feature in plan.features(template, state) {
                let key = feature.key.wrapping_add(key_offset);
                let largest = self.largest.entry((index, key)).or_insert_with(|| {
                    let mut points = vec![0; lanes(weights.width())];
                    weights.add(&[key], &mut points);
                    let classes = points.iter().map(|&it| it as f32 / weights.unit()).enumerate();
                    row.total_weight += classes.clone().map(|it| it.1.abs()).sum::<f32>();
                    // Of two equal weights, the one in favour of a class says more.
                    let size = |it: &(usize, f32)| it.1.abs() + 1e-3 * it.1.signum();
                    let (class, weight) =
                        classes.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default();
                    row.features_seen += 1;
                    if weight != 0.0 {
                        row.features_kept += 1;
                        self.found.insert((std::ptr::from_ref(weights).addr(), key));
                        let rank =
                            row.strongest.partition_point(|it| it.weight.abs() >= weight.abs());
                        if rank < self.top {
                            let values = plan.spell_values(template, &feature.values, &spell);
                            row.strongest
                                .insert(rank, StrongFeature { values, class: name(class), weight });
                            row.strongest.truncate(self.top);
                        }
                    }
                    weight.abs()
                });
                row.uses.1 += f64::from(*largest);
            }
        }
    }

    pub(crate) fn finish(self, features_in_model: usize) -> TemplateWeights {
        let mut templates = self.rows;
        templates
            .iter_mut()
            .for_each(|it| it.weight_in_use = (it.uses.1 / it.uses.0.max(1) as f64) as f32);
        let parts = Vec::from_iter(templates.iter().map(|row| row.part));
        templates.sort_by(|a, b| b.weight_in_use.total_cmp(&a.weight_in_use));
        // The parts keep the order in which they were first met.
        templates.sort_by_cached_key(|row| parts.iter().position(|&part| part == row.part));
        let features_found = self.found.len().min(features_in_model);
        TemplateWeights { features_in_model, features_found, templates }
    }
}

impl TemplateWeights {
    /// Keeps only the templates in which `text` occurs.
    pub fn retain(&mut self, text: &str) {
        let squeezed = |text: &str| text.replace(' ', "");
        self.templates.retain(|row| squeezed(&row.template).contains(&squeezed(text)));
    }

    /// Whether there are no templates.
    pub fn is_empty(&self) -> bool {
        self.templates.is_empty()
    }
}

impl fmt::Display for TemplateWeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { features_in_model: all, features_found: found, .. } = self;
        writeln!(f, "{found} of the parser's {all} features occur in these sentences.")?;
        for rows in self.templates.chunk_by(|a, b| a.part == b.part) {
            writeln!(f, "\n   Seen    Kept     Total  In use  Templates of {}", rows[0].part)?;
            for row @ TemplateRow { features_seen: seen, features_kept: kept, template, .. } in rows
            {
                if row.is_dropped {
                    writeln!(f, "{:>33}  {template}", "dropped")?;
                    continue;
                }
                writeln!(
                    f,
                    "{seen:7} {kept:7} {:9.0} {:7.2}  {template}",
                    row.total_weight, row.weight_in_use
                )?;
                for StrongFeature { values, class, weight } in &row.strongest {
                    writeln!(
                        f,
                        "{weight:+41.1} {}",
                        printable(&format!("{class} if {}", values.join(", ")))
                    )?;
                }
            }
        }
        Ok(())
    }
}
