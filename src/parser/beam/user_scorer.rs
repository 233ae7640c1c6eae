//! The public interface through which a user's program scores transitions.

use super::compile::WINDOW;
use super::parser::{Parser, Worker};
use super::score::PENALTY;
use super::search::{Bounds, CellId, Item, ItemScorer, Stepper, rows};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;

/// Scores transitions in place of a model, or on top of it. Scores are in perceptron updates.
///
/// The score of a transition is that of its move, less what its label trails the best label by.
/// Both methods are given the model's own score, and return the one to use. No template is skipped and no
/// items merge, so a scorer that changes nothing can still get another tree than a plain parse.
///
/// ```
/// use dyparse::{Annotator, Model, ParseOptions, Scorer, Sentence, Transition};
///
/// /// Ignores the model, and likes each word to depend on the one before it.
/// struct Chain;
///
/// impl Scorer for Chain {
///     fn score_move(&mut self, transition: &Transition, _model: f32) -> f32 {
///         match transition.arc() {
///             Some((head, dependent)) if head + 1 != dependent => -1000.0,
///             _ => 0.0,
///         }
///     }
/// }
///
/// let annotator = Annotator::new(&Model::english()?, ParseOptions::default())?;
/// let mut sentence = Sentence::from_forms(["The", "cat", "sleeps"]);
/// annotator.annotate_with(&mut sentence, &mut Chain)?;
/// assert!(sentence.words().iter().map(|word| word.head()).eq([Some(0), Some(1), Some(2)]));
/// # Ok::<(), dyparse::Error>(())
/// ```
pub trait Scorer {
    /// The score of a rule of the grammar, whatever its label. It is also asked for rules that
    /// turn out not to apply.
    fn score_move(&mut self, transition: &Transition, model: f32) -> f32;

    /// The score of a label on the transition's arc.
    fn score_label(&mut self, transition: &Transition, label: &str, model: f32) -> f32 {
        let _ = (transition, label);
        model
    }
}

/// A rule of the grammar at one configuration. Words are given by their IDs, and 0 is the root.
pub struct Transition<'a> {
    item: &'a Item<'a>,
    rule: usize,
    sentence: &'a Sentence,
}

impl Transition<'_> {
    /// The sentence, with its tags.
    pub fn sentence(&self) -> &Sentence {
        self.sentence
    }

    /// The name of the rule, such as `shift`.
    pub fn rule(&self) -> &str {
        &self.item.engine.machine.rules[self.rule].name
    }

    /// The IDs of the head and the dependent that the rule joins, if it builds an arc.
    pub fn arc(&self) -> Option<(usize, usize)> {
        let [head, dependent] = self.item.arc(self.rule)?;
        (head.max(dependent) <= self.item.cells.words)
            .then_some((head as usize, dependent as usize))
    }

    /// The top eight words of the stack, or of the first stack if there are several, top first.
    pub fn stack(&self) -> impl Iterator<Item = usize> {
        let whole = self.item.configuration();
        let window = &self.item.state.window[..if whole.is_some() { 0 } else { WINDOW }];
        let cells = window.iter().take_while(|&&cell| cell != CellId::NONE);
        let words = cells.map(|&cell| self.item.cells.word(cell));
        words
            .chain(whole.into_iter().flat_map(|it| it.stack().take(WINDOW)))
            .map(|word| word as usize)
    }

    /// The words of the buffer, front first.
    pub fn buffer(&self) -> impl Iterator<Item = usize> {
        let whole = self.item.configuration();
        let shared = whole.is_none().then(|| self.item.cells.buffer(self.item.state));
        let words =
            shared.into_iter().flatten().chain(whole.into_iter().flat_map(|it| it.buffer()));
        words.map(|word| word as usize)
    }
}

struct WithUserScorer<'a> {
    inner: &'a mut dyn ItemScorer,
    user: &'a mut dyn Scorer,
    sentence: &'a Sentence,
    unit: f32,
}

impl WithUserScorer<'_> {
    /// Converts a score in updates to an integer, clamped well below the penalty that keeps given arcs.
    fn points(&self, score: f32) -> i32 {
        ((score * self.unit).round() as i32).clamp(-PENALTY / 32, PENALTY / 32)
    }
}

impl ItemScorer for WithUserScorer<'_> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.moves(items, scores);
        for (item, scores) in rows(items, scores) {
            let rules = scores.iter_mut().enumerate().take(item.engine.moves.len());
            for (rule, score) in rules.filter(|&(rule, _)| item.scores(rule)) {
                let transition = Transition { item, rule, sentence: self.sentence };
                let adjusted = self.user.score_move(&transition, *score as f32 / self.unit);
                *score = self.points(adjusted);
            }
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.labels(items, scores);
        for (item, scores) in rows(items, scores) {
            let Some(rule) = item.rule.map(usize::from) else { continue };
            let transition = Transition { item, rule, sentence: self.sentence };
            for (label, score) in item.engine.labels.all().zip(scores) {
                let name = item.engine.labels.name(label);
                let adjusted = self.user.score_label(&transition, name, *score as f32 / self.unit);
                *score = self.points(adjusted);
            }
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}

impl Parser {
    /// Parses with `user` on top of the model's scores. As `user` may read anything, no items merge.
    pub(crate) fn parse_with(
        &self,
        sentence: &mut Sentence,
        request: &Request,
        user: &mut dyn Scorer,
        worker: &mut Worker,
    ) -> Result<()> {
        let bounds = Bounds {
            skips_stages: false,
            ..self.bounds(&Request { merge: Some(false), ..*request })
        };
        let best = self.begin(sentence, request, bounds, worker, |search, stepper| {
            let Stepper { engine, bounds, scorer: inner, buffers } = stepper;
            let scorer = &mut WithUserScorer { inner, user, sentence, unit: self.unit() };
            self.run(search, sentence, request, Stepper { engine, bounds, scorer, buffers })
        })?;
        self.read_tree(best, sentence, worker);
        Ok(())
    }
}
