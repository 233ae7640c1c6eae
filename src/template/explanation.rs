//! Explains a linear model's choice: which features favour it over the best alternative, its rival.

use std::collections::BTreeMap;
use std::fmt;

use super::plan::Plan;

/// How many features are shown, unless a precision is given, as in `{:.20}`.
const SHOWN: usize = 12;

/// Scores and weights are counted in perceptron updates.
#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub(crate) chosen: (String, f32),
    /// The rival can score higher than the choice, if it leads only to worse trees.
    pub(crate) rival: Option<(String, f32)>,
    /// The features that weigh differently on the two, the greatest difference first.
    pub(crate) contributions: Vec<Contribution>,
    /// The templates that were not scored, because the lead was safe without them.
    pub(crate) skipped: Vec<String>,
}

/// One feature, with its weights for the choice and for the rival.
#[derive(Clone, Debug)]
pub(crate) struct Contribution {
    pub(crate) template: String,
    /// One for each part of the template.
    pub(crate) values: Vec<String>,
    pub(crate) weights: [f32; 2],
}

impl Explanation {
    /// Puts a network's scores for the choice and for the rival at the top of the list.
    pub(crate) fn add_network(&mut self, weights: [f32; 2]) {
        let (template, values) = ("network".to_owned(), vec!["its log-probability".to_owned()]);
        self.contributions.insert(0, Contribution { template, values, weights });
    }
}

/// The integer scores of the choice and of the rival, keyed by a feature's template index and values.
#[derive(Default)]
pub(crate) struct FeatureScores(BTreeMap<(usize, Vec<u32>), [i32; 2]>);

impl FeatureScores {
    /// `side` is 0 for the choice and 1 for the rival.
    pub(crate) fn add(&mut self, template: usize, values: Vec<u32>, side: usize, points: i32) {
        self.0.entry((template, values)).or_default()[side] += points;
    }

    /// `unit` is the integer score of one update. `spell` writes a value, given its atom if it has one.
    pub(crate) fn contributions<A: Clone>(
        self,
        plan: &Plan<A>,
        unit: f32,
        spell: impl Fn(Option<&A>, u32) -> String,
    ) -> Vec<Contribution> {
        let mut found = Vec::from_iter(self.0);
        found.retain(|(_, [chosen, rival])| chosen != rival);
        found.sort_by_key(|(_, [chosen, rival])| -(chosen - rival).abs());
        let contribution =
            |((template, values), points): ((usize, Vec<u32>), [i32; 2])| Contribution {
                template: plan.templates[template].text.clone(),
                values: plan.spell_values(template, &values, &spell),
                weights: points.map(|points| points as f32 / unit),
            };
        found.into_iter().map(contribution).collect()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "chosen {:8.1}  {}", self.chosen.1, self.chosen.0)?;
        match &self.rival {
            Some((name, score)) => writeln!(f, "rival  {score:8.1}  {name}")?,
            None => writeln!(f, "rival      none")?,
        }
        writeln!(f, "  chosen   rival")?;
        let (shown, rest) = self
            .contributions
            .split_at(self.contributions.len().min(f.precision().unwrap_or(SHOWN)));
        for Contribution { template, values, weights: [chosen, rival] } in shown {
            writeln!(f, "{chosen:+8.1}{rival:+8.1}  {template} = {}", values.join(", "))?;
        }
        if !rest.is_empty() {
            let total = |side: usize| rest.iter().map(|feature| feature.weights[side]).sum::<f32>();
            let (chosen, rival) = (total(0), total(1));
            writeln!(f, "{chosen:+8.1}{rival:+8.1}  {} more features", rest.len())?;
        }
        if !self.skipped.is_empty() {
            writeln!(f, "skipped, as the lead was safe without them: {}", self.skipped.join("; "))?;
        }
        Ok(())
    }
}
