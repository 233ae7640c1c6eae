//! Scores the parts of a tokenizer on held-out text, and chooses among them.

use super::boundary::{Decider, Shared};
use super::classifier::Classifier;
use super::features::Question;
use super::gold::Gold;
use super::gru::Odds;
use super::multiword::Rules;
use super::window::Boundary;

pub(super) struct DevSet<'a, 'b> {
    pub(super) gold: Gold<'a>,
    pub(super) shared: Shared<'b>,
}

impl DevSet<'_, '_> {
    fn advice(&self, decider: &Decider) -> Vec<Odds> {
        decider.advice(&self.gold.text, &self.gold.window, 0..self.gold.boundaries.len())
    }

    /// The F1 of tokens and of sentences.
    pub(super) fn scores(&mut self, decider: &Decider) -> [f64; 2] {
        self.scores_with(decider, &self.advice(decider))
    }

    fn scores_with(&mut self, decider: &Decider, advice: &[Odds]) -> [f64; 2] {
        let gold = &mut self.gold;
        decider.decide(&mut gold.window, 0..gold.boundaries.len(), advice, &mut self.shared);
        [Boundary::Token, Boundary::Sentence].map(|level| gold.f1(level))
    }

    /// The number of right answers about the gold tokens that have a rule.
    pub(super) fn splits(&mut self, rules: &Rules, split: &Classifier) -> f64 {
        let Self { gold, shared } = self;
        gold.restore();
        let right = gold.units.iter().filter(|unit| {
            rules.find(gold.token(unit.last)).is_some_and(|rule| {
                let keys = shared.keys(Question::Split, (&gold.window, unit.last), rule.name());
                (split.log_odds(keys, rule.is_usual) > 0.0) == unit.expansion.is_some()
            })
        });
        right.count() as f64
    }

    /// Trades the precision of sentence ends for their recall. Each score is smoothed with its
    /// neighbours', since one sentence more or less should not move the choice.
    pub(super) fn tune(&mut self, decider: &mut Decider) {
        let advice = self.advice(decider);
        let scored = (-12..=6).map(|step| {
            decider.threshold = step as f32 / 4.0;
            (decider.threshold, self.scores_with(decider, &advice)[1])
        });
        let scored: Vec<_> = scored.collect();
        let smoothed = scored.windows(5).map(|near| {
            let mean = near.iter().map(|(_, score)| score).sum::<f64>() / 5.0;
            (near[2].0, mean - 0.2 * f64::from(near[2].0.abs()))
        });
        decider.threshold = smoothed.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0);
    }

    /// Of a decider with classifiers and a network, keeps for each question what scores best.
    /// Gives a line about each choice.
    pub(super) fn choose(&mut self, decider: &mut Decider) -> [String; 2] {
        // A tie goes to the earlier, which is no slower.
        const CHOICES: [(&str, bool, bool); 3] =
            [("linear", true, false), ("gru", false, true), ("mean", true, true)];
        let reports = [0, 1].map(|question| {
            let trials = CHOICES.map(|(name, linear, neural)| {
                let mut trial = decider.clone();
                trial.classifiers[question].take_if(|_| !linear);
                trial.gru.iter_mut().for_each(|(_, questions)| questions[question] = neural);
                if question == Question::End as usize {
                    self.tune(&mut trial);
                }
                (name, self.scores(&trial)[question], trial)
            });
            let scores = trials.each_ref().map(|(name, score, _)| format!("{name} {score:.2}"));
            let [first, rest @ ..] = trials;
            let (kept, _, best) = rest
                .into_iter()
                .fold(first, |best, next| if next.1 > best.1 { next } else { best });
            *decider = best;
            let measure = ["Tokens", "Sentences"][question];
            format!("{measure} on dev: {}; keeping {kept}", scores.join(", "))
        });
        decider.gru.take_if(|(_, questions)| !questions.contains(&true));
        reports
    }
}
