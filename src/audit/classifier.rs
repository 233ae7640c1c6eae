//! A logistic regression that predicts each value of a sentence from all its other annotation.

use super::finding::{Doubt, odds_of_error};
use super::questions::{Decision, Question};
use super::tree::CodedTree;
use crate::corpus::Sentence;
use crate::learn::{HashedWeights, softmax};

/// The table of weights has two to this power of entries.
const WEIGHT_BITS: u32 = 23;
const LEARNING_RATE: f32 = 0.15;
/// A value that is wrong at lower odds is not reported.
const MIN_ODDS: f64 = 0.01;

pub(super) struct Classifier<'q> {
    questions: &'q [Question],
    weights: HashedWeights,
    decision: Decision,
    /// For the present decision, the row of each key and the probability of each choice.
    rows: Vec<usize>,
    probabilities: Vec<f32>,
}

impl<'q> Classifier<'q> {
    pub(super) fn new(questions: &'q [Question]) -> Self {
        let (decision, rows, probabilities) = Default::default();
        let weights = HashedWeights::new(WEIGHT_BITS, LEARNING_RATE);
        Self { questions, weights, decision, rows, probabilities }
    }

    /// Predicts one value. It returns false if `question` does not apply to the word at `index`.
    fn predict(
        &mut self,
        question: &Question,
        tree: (&Sentence, &CodedTree),
        index: usize,
    ) -> bool {
        let Self { weights, decision, rows, probabilities, .. } = self;
        if !question.ask(tree, index, decision) {
            return false;
        }
        rows.clear();
        rows.extend(decision.keys.iter().map(|&key| weights.row(key)));
        probabilities.clear();
        probabilities.resize(decision.ends.len() * decision.classes, 0.0);
        for (group, scores) in
            groups(decision, rows).zip(probabilities.chunks_mut(decision.classes))
        {
            for &row in group {
                scores
                    .iter_mut()
                    .enumerate()
                    .for_each(|(class, it)| *it += weights.get(row, class));
            }
        }
        softmax(probabilities);
        true
    }

    pub(super) fn learn(&mut self, sentence: &Sentence, tree: &CodedTree) {
        for (index, question) in self.each_question(sentence) {
            if !self.predict(question, (sentence, tree), index) {
                continue;
            }
            let Self { weights, decision, rows, probabilities, .. } = self;
            let classes = |group| (0..decision.classes).map(move |class| (group, class));
            for (choice, (group, class)) in groups(decision, rows).flat_map(classes).enumerate() {
                let gradient = f32::from(choice == decision.given) - probabilities[choice];
                weights.update(group.iter().copied(), class, gradient);
            }
        }
    }

    fn each_question(
        &self,
        sentence: &Sentence,
    ) -> impl Iterator<Item = (usize, &'q Question)> + use<'q> {
        let questions = self.questions;
        (0..sentence.words.len()).flat_map(move |index| questions.iter().map(move |it| (index, it)))
    }

    /// The doubt about one value, if another is likelier.
    fn doubt(
        &mut self,
        question: &Question,
        tree: (&Sentence, &CodedTree),
        word: usize,
    ) -> Option<Doubt> {
        if !self.predict(question, tree, word) {
            return None;
        }
        let Self { decision, probabilities, .. } = self;
        let (best, _) = probabilities.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let odds =
            odds_of_error(probabilities[decision.given].into(), question.by_mistake(decision));
        (best != decision.given && odds >= MIN_ODDS).then(|| {
            let suggested = question.spell(&tree.0.words[word], decision, best);
            Doubt { word, column: question.column(), suggested, odds }
        })
    }

    /// The doubts about `sentence`, which must not have been learned.
    ///
    /// One mistake makes the values around it look wrong too. So the other doubts are weighed again in the
    /// sentence as the strongest one would correct it, and each keeps its odds as far as that one may be wrong.
    pub(super) fn doubts(&mut self, sentence: &Sentence, tree: &CodedTree) -> Vec<Doubt> {
        let mut found =
            Vec::from_iter(self.each_question(sentence).filter_map(|(word, question)| {
                Some((question, self.doubt(question, (sentence, tree), word)?))
            }));
        found.sort_by(|a, b| b.1.odds.total_cmp(&a.1.odds));
        if let [(_, strongest), others @ ..] = &mut found[..] {
            let mut corrected = sentence.clone();
            strongest.column.write(&mut corrected.words[strongest.word], &strongest.suggested);
            let tree = &CodedTree::of(&corrected);
            for (question, doubt) in others {
                let after =
                    self.doubt(question, (&corrected, tree), doubt.word).map_or(0.0, |it| it.odds);
                let weighed = (doubt.odds + strongest.odds * after) / (1.0 + strongest.odds);
                doubt.odds = doubt.odds.min(weighed);
            }
        }
        found.into_iter().map(|(_, doubt)| doubt).filter(|doubt| doubt.odds >= MIN_ODDS).collect()
    }
}

/// The `rows` of each group of `decision`.
fn groups<'a>(decision: &'a Decision, rows: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
    let starts = [0].into_iter().chain(decision.ends.iter().copied());
    starts.zip(&decision.ends).map(|(start, &end)| &rows[start..end])
}
