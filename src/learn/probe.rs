//! A quick logistic regression that measures what each template adds to the others.
//!
//! It makes one pass over the training data, and scores each decision before it learns from it. All its
//! scores are so those of unseen data (progressive validation: Blum, Kalai and Langford 1999). From them it
//! sums up how the loss would change if each template's score were multiplied by another factor than 1.

use super::adagrad::{HashedWeights, softmax};
use super::elimination::Curvature;

/// The table of weights has two to this power of entries.
const WEIGHT_BITS: u32 = 22;
const LEARNING_RATE: f32 = 0.1;
/// Rivals are sampled for the second derivatives, one for each such amount of variance.
const SAMPLED_VARIANCE: f32 = 0.2;

pub(crate) struct Probe {
    /// The indices of the templates that are measured.
    templates: Vec<usize>,
    /// For each index of a template, its place in `templates`.
    places: Vec<Option<usize>>,
    weights: HashedWeights,
    curvature: Curvature,
    decisions: usize,
    unsampled: f32,
    /// For each feature of the present decision, its template's place and the index of its first weight.
    features: Vec<(usize, usize)>,
    /// The classes that its choices use.
    classes: Vec<u16>,
    /// A row for each of `classes` and then for each choice, with the score that each template gives it.
    scores: Vec<f32>,
    probabilities: Vec<f32>,
}

impl Probe {
    pub(super) fn new(templates: &[usize]) -> Self {
        let mut places = vec![None; templates.iter().max().map_or(0, |last| last + 1)];
        templates.iter().enumerate().for_each(|(place, &index)| places[index] = Some(place));
        Self {
            templates: templates.to_vec(),
            places,
            weights: HashedWeights::new(WEIGHT_BITS, LEARNING_RATE),
            curvature: Curvature::new(templates.len()),
            decisions: 0,
            unsampled: 0.0,
            features: Vec::new(),
            classes: Vec::new(),
            scores: Vec::new(),
            probabilities: Vec::new(),
        }
    }

    /// The indices of the templates whose features it reads. It ignores those of any other.
    pub(crate) fn templates(&self) -> &[usize] {
        &self.templates
    }

    pub(super) fn decisions(&self) -> usize {
        self.decisions
    }

    /// Learns from one decision. Each feature is the index of a template with a key. Each choice is a set of
    /// classes whose scores add up, and `right` is the index of the right choice.
    pub(crate) fn observe(
        &mut self,
        features: impl Iterator<Item = (usize, u64)>,
        choices: &[&[u16]],
        right: usize,
    ) {
        self.features.clear();
        for (template, key) in features {
            if let Some(&Some(place)) = self.places.get(template) {
                self.features.push((place, self.weights.row(key)));
                self.curvature.keys[place] += 1.0;
            }
        }
        self.decisions += 1;
        self.score(choices);
        self.measure(right);
        for &class in &self.classes {
            let errors = self.probabilities.iter().enumerate();
            let errors =
                errors.map(|(choice, p)| (choices[choice], f32::from(choice == right) - p));
            let gradient: f32 = errors.filter(|(it, _)| it.contains(&class)).map(|(_, e)| e).sum();
            self.weights.update(self.features.iter().map(|it| it.1), class.into(), gradient);
        }
    }

    /// Fills `classes`, `scores` and `probabilities`.
    fn score(&mut self, choices: &[&[u16]]) {
        let Self { classes, scores, probabilities, .. } = self;
        let width = self.templates.len();
        classes.clear();
        classes.extend(choices.iter().copied().flatten());
        classes.sort_unstable();
        classes.dedup();
        scores.clear();
        scores.resize((classes.len() + choices.len()) * width, 0.0);
        let (of_classes, of_choices) = scores.split_at_mut(classes.len() * width);
        for (&class, row) in classes.iter().zip(of_classes.chunks_exact_mut(width)) {
            for &(place, index) in &self.features {
                row[place] += self.weights.get(index, class.into());
            }
        }
        probabilities.clear();
        for (choice, row) in choices.iter().zip(of_choices.chunks_exact_mut(width)) {
            for class in *choice {
                let part = &of_classes[classes.partition_point(|other| other < class) * width..];
                row.iter_mut().zip(part).for_each(|(score, part)| *score += part);
            }
            probabilities.push(row.iter().sum());
        }
        softmax(probabilities);
    }

    /// Adds the present decision to the derivatives of the loss. A decision counts in proportion to the
    /// number of those before it, because the weights are poor at first.
    fn measure(&mut self, right: usize) {
        let (width, importance) = (self.templates.len(), self.decisions as f32);
        let row = |choice: usize| &self.scores[(self.classes.len() + choice) * width..][..width];
        let choices = || self.probabilities.iter().copied().enumerate();
        let Some((best, top)) = choices().max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        for (choice, probability) in choices().filter(|&(choice, _)| choice != best) {
            let error = probability - f32::from(choice == right);
            self.unsampled += probability * top;
            let variance = self.unsampled - self.unsampled % SAMPLED_VARIANCE;
            self.unsampled -= variance;
            if error.abs() > 1e-4 || variance > 0.0 {
                let difference = row(choice).iter().zip(row(best)).map(|(one, other)| one - other);
                self.curvature.add(difference, importance * error, importance * variance);
            }
        }
    }

    pub(super) fn finish(mut self) -> Curvature {
        // This brings the mean importance of a decision to 1.
        self.curvature.scale(2.0 / (self.decisions + 1) as f32);
        self.curvature
    }
}
