//! Collects the examples of each question, and chooses the conventions that the treebank follows.

use std::ops::Range;

use super::gold::GoldText;
use super::learner::Learner;
use crate::tokenizer::boundary::QuestionFilter;
use crate::tokenizer::conventions::{
    BITS, Convention, Conventions, ENDS, JOINS, Status, guess_line_end, on_sentences, on_tokens,
};
use crate::tokenizer::features::{KeyExtractor, Question};
use crate::tokenizer::multiword::SplitRules;
use crate::tokenizer::pre_token::Boundary;
use crate::tokenizer::window::Window;

/// A treebank may break a convention this often, and once more for each [`CASES_PER_SLIP`] cases.
const SLIPS: usize = 3;
const CASES_PER_SLIP: usize = 12;

pub(super) struct Examples {
    /// Indexed by [`Question`].
    learners: [Learner; 4],
    /// For each example of `End`, the conventions that apply to it.
    applying: Vec<Conventions>,
    /// By the bit of each convention: how often the treebank broke it, and how often it followed it.
    counts: [[usize; 2]; BITS],
}

impl Examples {
    pub(super) fn new(learners: [Learner; 4]) -> Self {
        Self { learners, applying: Default::default(), counts: [[0; 2]; BITS] }
    }

    /// Adds the boundaries in `range`. The end of a paragraph raises no question: it ends a
    /// sentence whatever its last token, and would teach that any token can (as in UDPipe).
    pub(super) fn add_boundaries(
        &mut self,
        window: &Window,
        range: Range<usize>,
        filter: &QuestionFilter,
        extractor: &mut KeyExtractor,
    ) {
        for index in range {
            let pre_token = &window.pre_tokens[index];
            let mut add = |question: Question, conventions: &[_], answer| {
                let applying = self.count(conventions, window, index, answer);
                if let Some(guess) = filter.ask(question, window, index) {
                    let keys = extractor.keys(question, window, index, guess);
                    self.learners[question as usize].add(keys, guess, answer);
                    self.applying.extend((question == Question::End).then_some(applying));
                }
            };
            add(Question::Join, on_tokens(window, index), pre_token.boundary == Boundary::Join);
            if pre_token.boundary != Boundary::Join {
                add(
                    Question::End,
                    on_sentences(window, index),
                    pre_token.boundary == Boundary::Sentence,
                );
            }
        }
    }

    /// The `conventions` that apply after `index`. The first of them is counted as right or wrong.
    fn count(
        &mut self,
        conventions: &[Convention],
        window: &Window,
        index: usize,
        answer: bool,
    ) -> Conventions {
        let mut applying = Conventions::default();
        for convention in conventions.iter().filter(|it| (it.applies)(window, index)) {
            if applying == Conventions::default() {
                self.counts[usize::from(convention.bit)]
                    [usize::from(convention.answer == answer)] += 1;
            }
            applying.insert(convention);
        }
        applying
    }

    /// Adds each token in `range` that `rules` could split.
    pub(super) fn add_splits(
        &mut self,
        gold: &GoldText,
        range: &Range<usize>,
        rules: &SplitRules,
        extractor: &mut KeyExtractor,
    ) {
        let (learner, mut splits) = (&mut self.learners[Question::Split as usize], Vec::new());
        let tokens = gold.tokens.iter().filter(|token| token.split.is_some() || !token.is_typo);
        for token in tokens.filter(|token| range.contains(&token.last)) {
            extractor.find_splits(rules, &token.lower, &gold.window, token.last, &mut splits);
            let right = splits.iter().position(|split| token.is_split_as(split));
            // If no rule gives the right words, keeping the token whole is no better than splitting it.
            if !splits.is_empty() && right.is_some() == token.split.is_some() {
                learner.start(right);
                for split in &splits {
                    learner.add_choice(
                        extractor.split_keys(&gold.window, token.last, split),
                        split.is_usual,
                    );
                }
            }
        }
    }

    /// Adds the line breaks inside the paragraphs of `window`.
    pub(super) fn add_lines(&mut self, window: &Window, extractor: &mut KeyExtractor) {
        for (index, pre_token) in window.pre_tokens.iter().enumerate() {
            if pre_token.line.is_last && !pre_token.is_last {
                let guess = guess_line_end(window, index);
                let keys = extractor.keys(Question::Line, window, index, guess);
                let answer = pre_token.boundary == Boundary::Sentence;
                self.learners[Question::Line as usize].add(keys, guess, answer);
            }
        }
    }

    /// The conventions that the treebank follows, and the learners.
    ///
    /// `End` learns only from what the conventions leave open, or else list items would teach it that no
    /// sentence ends after a number.
    pub(super) fn finish(mut self) -> (Conventions, [Learner; 4]) {
        let mut kept = Conventions::default();
        for convention in JOINS.iter().chain(&ENDS) {
            let [broken, followed] = self.counts[usize::from(convention.bit)];
            let slips = (SLIPS + (broken + followed) / CASES_PER_SLIP).min(followed.max(2));
            let is_kept = match convention.status {
                Status::Fixed => true,
                Status::Preferred => broken <= followed.max(slips),
                Status::Usual => broken <= slips,
                Status::Rare => broken <= slips && followed > 2 * SLIPS,
            };
            if is_kept {
                kept.insert(convention);
            }
        }
        let is_open = self.applying.iter().map(|applying| applying.0 & kept.0 == 0);
        self.learners[Question::End as usize].retain(is_open);
        (kept, self.learners)
    }
}
