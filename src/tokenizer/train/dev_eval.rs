//! Scores the parts of a tokenizer on held-out text, and chooses among them.

use super::gold::GoldText;
use crate::tokenizer::boundary::Segmenter;
use crate::tokenizer::classifier::Classifier;
use crate::tokenizer::features::{KeyExtractor, Question};
use crate::tokenizer::gru::LogOdds;
use crate::tokenizer::multiword::SplitRules;
use crate::tokenizer::pre_token::Boundary;

pub(super) struct DevSet<'a> {
    pub(super) gold: GoldText<'a>,
    pub(super) extractor: KeyExtractor<'a>,
}

impl DevSet<'_> {
    fn gru_odds(&self, segmenter: &Segmenter) -> Vec<LogOdds> {
        segmenter.gru_odds(&self.gold.text, &self.gold.window, 0..self.gold.boundaries.len())
    }

    /// The F1, in percent, of tokens and of sentences.
    pub(super) fn scores(&mut self, segmenter: &Segmenter) -> [f64; 2] {
        self.scores_with(segmenter, &self.gru_odds(segmenter))
    }

    fn scores_with(&mut self, segmenter: &Segmenter, gru_odds: &[LogOdds]) -> [f64; 2] {
        let gold = &mut self.gold;
        segmenter.label(&mut gold.window, 0..gold.boundaries.len(), gru_odds, &mut self.extractor);
        [Boundary::Token, Boundary::Sentence].map(|level| gold.f1(level))
    }

    /// How many gold tokens get the right words from `rules` and `classifier`.
    pub(super) fn splits(&mut self, rules: &SplitRules, classifier: &Classifier) -> f64 {
        let Self { gold, extractor } = self;
        gold.restore();
        let mut splits = Vec::new();
        let right = gold.tokens.iter().filter(|token| {
            extractor.find_splits(rules, &token.lower, &gold.window, token.last, &mut splits);
            let best = extractor.best_split(classifier, &gold.window, token.last, &splits);
            best.map_or(token.split.is_none(), |split| token.is_split_as(split))
        });
        right.count() as f64
    }

    /// Chooses the log-odds threshold of a sentence end. F1 is averaged over five adjacent thresholds, so
    /// that one sentence does not move the choice, and loses 0.2 points for each unit of distance from 0.
    pub(super) fn tune(&mut self, segmenter: &mut Segmenter) {
        let gru_odds = self.gru_odds(segmenter);
        let scored = (-12..=6).map(|step| {
            segmenter.threshold = step as f32 / 4.0;
            (segmenter.threshold, self.scores_with(segmenter, &gru_odds)[1])
        });
        let scored: Vec<_> = scored.collect();
        let smoothed = scored.windows(5).map(|near| {
            let mean = near.iter().map(|(_, score)| score).sum::<f64>() / 5.0;
            (near[2].0, mean - 0.2 * f64::from(near[2].0.abs()))
        });
        let best = smoothed.max_by(|a, b| a.1.total_cmp(&b.1));
        segmenter.threshold = best.map_or(0.0, |(threshold, _)| threshold);
    }

    /// For each question, keeps what scores best: the classifier, the GRU or their mean. Returns a
    /// note on each choice.
    pub(super) fn choose(&mut self, segmenter: &mut Segmenter) -> [String; 2] {
        // A tie goes to the earlier choice, which is at least as fast.
        const CHOICES: [(&str, bool, bool); 3] =
            [("linear", true, false), ("gru", false, true), ("mean", true, true)];
        let reports = [0, 1].map(|question| {
            let trials = CHOICES.map(|(name, linear, neural)| {
                let mut trial = segmenter.clone();
                trial.classifiers[question].take_if(|_| !linear);
                trial.gru.iter_mut().for_each(|(_, questions)| questions[question] = neural);
                if question == Question::End as usize {
                    self.tune(&mut trial);
                }
                (name, self.scores(&trial)[question], trial)
            });
            let scores = trials.each_ref().map(|(name, score, _)| format!("{name} {score:.2}"));
            let best = trials.into_iter().reduce(|a, b| if b.1 > a.1 { b } else { a });
            let (kept, _, best) = best.expect("there are three choices");
            *segmenter = best;
            let measure = ["Tokens", "Sentences"][question];
            format!("{measure} on dev: {}; keeping {kept}", scores.join(", "))
        });
        segmenter.gru.take_if(|(_, questions)| !questions.contains(&true));
        reports
    }
}
