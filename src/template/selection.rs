//! Which templates a trained classifier scores, and in what order.

use super::plan::Plan;
use crate::error::Result;
use crate::stored::{self, Store, require};

/// More stages than training ever makes.
const MAX_STAGES: usize = 8;

/// Templates are named by their text. One that is not named is in the first stage, which is always
/// scored. So the default selection scores all templates at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    /// The templates that the treebank did not need. They have no weights.
    pub(crate) dropped: Vec<String>,
    /// The stages after the first, in the order in which they are scored.
    pub(crate) later: Vec<LaterStage>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LaterStage {
    pub(crate) templates: Vec<String>,
    /// The lead, in perceptron updates, at which this stage and those after it are skipped.
    pub(crate) margin: f32,
}

impl Selection {
    /// The same templates, all in one stage.
    pub(crate) fn unstaged(&self) -> Self {
        Self { dropped: self.dropped.clone(), later: Vec::new() }
    }

    /// Only the templates of the first stage.
    pub(crate) fn first_stage(&self) -> Self {
        let later = self.later.iter().flat_map(|stage| &stage.templates);
        Self { dropped: self.dropped.iter().chain(later).cloned().collect(), later: Vec::new() }
    }

    /// Those of `templates` that are not dropped.
    pub(crate) fn kept<A>(&self, plan: &Plan<A>, templates: &[usize]) -> Vec<usize> {
        let is_kept = |&index: &usize| !self.dropped.contains(&plan.templates[index].text);
        templates.iter().copied().filter(is_kept).collect()
    }

    /// Sorts the kept `templates` into stages. Each comes with its margin, which is infinite for the first.
    pub(crate) fn stages<A>(&self, plan: &Plan<A>, templates: &[usize]) -> Vec<(Vec<usize>, f32)> {
        let margins = self.later.iter().map(|stage| stage.margin);
        let margins = std::iter::once(f32::INFINITY).chain(margins);
        let mut stages = Vec::from_iter(margins.map(|margin| (Vec::new(), margin)));
        for index in self.kept(plan, templates) {
            let text = &plan.templates[index].text;
            let later = self.later.iter().position(|stage| stage.templates.contains(text));
            stages[later.map_or(0, |later| later + 1)].0.push(index);
        }
        stages
    }
}

impl Store for Selection {
    type Stored = stored::Selection;

    fn store(&self) -> Self::Stored {
        let later = self.later.iter().map(|stage| (stage.templates.clone(), stage.margin));
        stored::Selection { dropped: self.dropped.clone(), later: later.collect() }
    }

    fn restore(stored::Selection { dropped, later }: Self::Stored) -> Result<Self> {
        let is_valid = later.len() < MAX_STAGES && later.iter().all(|&(_, margin)| margin >= 0.0);
        require(is_valid, "the stages of its templates are invalid")?;
        let later = later.into_iter().map(|(templates, margin)| LaterStage { templates, margin });
        Ok(Self { dropped, later: later.collect() })
    }
}
