//! Computes the feature keys of the tokenizer's questions.

use super::context::{QuestionContext, YesOrNo};
use super::matches::Matches;
use super::vocabulary::{Question, TokenizerTemplates};
use crate::linear::{Scoring, lanes};
use crate::template::Keys;
use crate::tokenizer::classifier::{Classifier, log_odds, log_odds_of_score};
use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::multiword::{Split, SplitRules};
use crate::tokenizer::window::Window;

/// Extracts the features of questions into a buffer that it reuses.
pub(in crate::tokenizer) struct KeyExtractor<'a> {
    templates: &'a TokenizerTemplates,
    lexicon: &'a TokenLexicon,
    buffer: Keys,
    /// The buffers of [`Question::Join`] and of [`Question::End`].
    pub(in crate::tokenizer) scoring: [Scoring; 2],
}

impl<'a> KeyExtractor<'a> {
    pub(in crate::tokenizer) fn new(
        templates: &'a TokenizerTemplates,
        lexicon: &'a TokenLexicon,
    ) -> Self {
        Self { templates, lexicon, buffer: Keys::default(), scoring: Default::default() }
    }

    /// The feature keys of `question` at the pre-token `index`, where the rules answer `guess`.
    pub(in crate::tokenizer) fn keys(
        &mut self,
        question: Question,
        window: &Window,
        index: usize,
        guess: bool,
    ) -> &[u64] {
        self.extract(question, window, index, guess.into(), None)
    }

    /// The log-odds that `classifier` gives to `Join` or `End`. They are exact unless the answer is clear.
    pub(in crate::tokenizer) fn log_odds(
        &mut self,
        classifier: &Classifier,
        question: Question,
        window: &Window,
        index: usize,
        guess: bool,
    ) -> f32 {
        let context = self.context(question, window, index, guess.into(), None);
        let (stages, _) = &self.templates.of_questions[question as usize];
        let (mut scores, scoring) = ([0; lanes(1)], &mut self.scoring[question as usize]);
        stages.add(classifier, &[YesOrNo { context, classifier }], &mut scores, scoring);
        log_odds_of_score(classifier, scores[0], guess)
    }

    /// The feature keys of a split of the token that ends at the pre-token `last`.
    pub(in crate::tokenizer) fn split_keys(
        &mut self,
        window: &Window,
        last: usize,
        split: &Split,
    ) -> &[u64] {
        self.extract(Question::Split, window, last, split.guess(), Some(split))
    }

    fn extract(
        &mut self,
        question: Question,
        window: &Window,
        index: usize,
        guess: u32,
        split: Option<&Split>,
    ) -> &[u64] {
        let context = self.context(question, window, index, guess, split);
        self.templates.of_questions[question as usize].0.whole().keys(&context, &mut self.buffer)
    }

    #[inline]
    fn context<'c>(
        &self,
        question: Question,
        window: &'c Window,
        index: usize,
        guess: u32,
        split: Option<&'c Split>,
    ) -> QuestionContext<'c>
    where
        'a: 'c,
    {
        let (lexicon, (_, reads_matches)) =
            (self.lexicon, &self.templates.of_questions[question as usize]);
        let matches =
            if *reads_matches { Matches::find(lexicon, window, index) } else { Matches::default() };
        QuestionContext { window, index, lexicon, matches, guess, split }
    }

    /// Fills `splits` with the ways to split the token that ends at the pre-token `last`. Its text is
    /// `token`, folded and in lower case.
    #[inline]
    pub(in crate::tokenizer) fn find_splits<'r>(
        &self,
        rules: &'r SplitRules,
        token: &str,
        window: &Window,
        last: usize,
        splits: &mut Vec<Split<'r>>,
    ) {
        let pre_token = &window.pre_tokens[last];
        let is_one_piece = pre_token.history.pieces == 1;
        let info =
            if is_one_piece { pre_token.info } else { self.lexicon.get(pre_token.history.token) };
        rules.find(token, (info, window.is_name(last)), self.lexicon, splits);
    }

    /// The one of `splits` that `classifier` prefers to the others and to the whole token.
    pub(in crate::tokenizer) fn best_split<'s, 'r>(
        &mut self,
        classifier: &Classifier,
        window: &Window,
        last: usize,
        splits: &'s [Split<'r>],
    ) -> Option<&'s Split<'r>> {
        let scored = splits.iter().map(|split| {
            (log_odds(classifier, self.split_keys(window, last, split), split.is_usual), split)
        });
        let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.filter(|&(odds, _)| odds > 0.0).map(|(_, split)| split)
    }
}
