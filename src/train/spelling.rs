//! Brings the data of a training into the spelling that the tagger and the parser read.

use std::borrow::Cow;
use std::sync::Arc;

use super::TrainingPlan;
use super::plan::named_words;
use crate::config::Step;
use crate::corpus::{Letters, Sentence};
use crate::error::Result;
use crate::learn::TrainContext;
use crate::lexicon::{Attested, Lexicon, WordList};
use crate::orthography::Orthography;
use crate::tagger::Tagger;

/// The letters of the new model. It has none if it keeps a tagger or a parser that reads words as written.
pub(super) struct Spelling(pub(super) Option<Letters>);

impl Spelling {
    /// The model to start from keeps its letters, because its weights rest on them.
    pub(super) fn new(plan: &TrainingPlan, train: &[Sentence]) -> Self {
        let earlier = plan.from.and_then(|parts| parts.orthography.as_ref());
        let keeps_step = plan.from.is_some_and(|parts| {
            parts.tagger.is_some() && !plan.trains(Step::Tagger)
                || parts.parser.is_some() && !plan.trains(Step::Parser)
        });
        let is_needed = !keeps_step && (plan.trains(Step::Tagger) || plan.trains(Step::Parser));
        // A word that a user's grammar names must still be found in a sentence.
        let learn = || is_needed.then(|| Letters::learn(train, &named_words(plan.config)));
        Self(earlier.map(|earlier| earlier.letters.clone()).or_else(learn))
    }

    pub(super) fn read<'a>(&self, sentences: &'a [Sentence]) -> Cow<'a, [Sentence]> {
        self.0.as_ref().map_or(sentences.into(), |letters| letters.read_all(sentences).into())
    }

    /// Respells `lexicon`, and returns those of its lemmas that changed.
    pub(super) fn read_lexicon(
        &self,
        lexicon: Option<&mut Lexicon>,
        train: &[Sentence],
    ) -> Vec<String> {
        let both = lexicon.zip(self.0.as_ref());
        both.map(|(lexicon, letters)| lexicon.respell(letters, train)).unwrap_or_default()
    }

    /// The words of the plain text, if there is any and a tagger is trained.
    pub(super) fn words(
        &self,
        plan: &TrainingPlan,
        context: &TrainContext,
    ) -> Result<Option<Arc<WordList>>> {
        if context.text.is_empty() || !plan.trains(Step::Tagger) {
            return Ok(None);
        }
        let words = WordList::of_text(context.text, self.0.as_ref(), context.observer)?;
        context.observer.note(format!("the tagger knows {} words from plain text", words.len()));
        Ok(Some(words.into()))
    }

    /// The orthography of the new model. `written` has the training sentences of `context` as they were.
    pub(super) fn orthography(
        &self,
        plan: &TrainingPlan,
        context: &TrainContext,
        written: &[Sentence],
        listed: &[String],
    ) -> Option<Arc<Orthography>> {
        let earlier = plan.from.and_then(|parts| parts.orthography.as_ref());
        if earlier.is_some() && !plan.trains(Step::Tagger) {
            return earlier.cloned();
        }
        let kept = plan.tagger.from.map(Tagger::attested).unwrap_or_default();
        let text = context.words.map(Arc::as_ref).or(kept.text);
        let attested = Attested { text, lexicon: context.lexicon.or(kept.lexicon) };
        let (treebanks, earlier) = ([written, context.train], earlier.map(Arc::as_ref));
        Some(Orthography::learn(self.0.clone()?, treebanks, attested, listed, earlier).into())
    }
}
