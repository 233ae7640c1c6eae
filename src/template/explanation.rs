//! Why a linear model chose one thing over its best rival.

use std::collections::BTreeMap;
use std::fmt;

use super::Plan;

/// How many features are shown, unless a precision is given, as in `{:.20}`.
const SHOWN: usize = 12;

/// Scores and weights are counted in perceptron updates.
#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub(crate) chosen: (String, f32),
    /// It can have the higher score, if it leads to no tree as good.
    pub(crate) rival: Option<(String, f32)>,
    /// The features that weigh differently on the two, the greatest difference first.
    pub(crate) reasons: Vec<Reason>,
}

/// One feature, with what it gives to the choice and to the rival.
#[derive(Clone, Debug)]
pub(crate) struct Reason {
    pub(crate) template: String,
    /// One for each part of the template.
    pub(crate) values: Vec<String>,
    pub(crate) weights: [f32; 2],
}

impl Explanation {
    /// Lists first what a network gives to the choice and to the rival.
    pub(crate) fn add_network(&mut self, weights: [f32; 2]) {
        let (template, values) = ("network".to_owned(), vec!["its log-probability".to_owned()]);
        self.reasons.insert(0, Reason { template, values, weights });
    }
}

/// The points that each template and its values give to the choice and to the rival.
#[derive(Default)]
pub(crate) struct Tally(BTreeMap<(usize, Vec<u32>), [i32; 2]>);

impl Tally {
    /// `side` is 0 for the choice and 1 for the rival.
    pub(crate) fn add(&mut self, template: usize, values: Vec<u32>, side: usize, points: i32) {
        self.0.entry((template, values)).or_default()[side] += points;
    }

    /// `spell` words a value of an atom, or of `bin` or `==`. `unit` points make an update.
    pub(crate) fn reasons<A: Clone>(
        self,
        plan: &Plan<A>,
        unit: f32,
        spell: impl Fn(Option<&A>, u32) -> String,
    ) -> Vec<Reason> {
        let mut found: Vec<_> =
            self.0.into_iter().filter(|(_, [one, other])| one != other).collect();
        found.sort_by_key(|(_, [one, other])| -(one - other).abs());
        let reason = |((template, values), points): ((usize, Vec<u32>), [i32; 2])| {
            let template = &plan.templates[template];
            let parts = plan.part_atoms(template).into_iter().zip(values);
            Reason {
                template: template.text.clone(),
                values: parts.map(|(atom, value)| spell(atom, value)).collect(),
                weights: points.map(|points| points as f32 / unit),
            }
        };
        found.into_iter().map(reason).collect()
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
        let (shown, rest) =
            self.reasons.split_at(self.reasons.len().min(f.precision().unwrap_or(SHOWN)));
        for Reason { template, values, weights: [chosen, rival] } in shown {
            writeln!(f, "{chosen:+8.1}{rival:+8.1}  {template} = {}", values.join(", "))?;
        }
        if !rest.is_empty() {
            let [chosen, rival] =
                [0, 1].map(|side| rest.iter().map(|reason| reason.weights[side]).sum::<f32>());
            writeln!(f, "{chosen:+8.1}{rival:+8.1}  {} more features", rest.len())?;
        }
        Ok(())
    }
}
