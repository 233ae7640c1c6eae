//! A trained tokenizer.

use super::boundary::Segmenter;
use super::classifier::Classifier;
use super::features::TokenizerTemplates;
use super::lexicon::TokenLexicon;
use super::multiword::SplitRules;
use super::settings::TokenizerKind;
use super::window::Window;
use crate::corpus::Folding;
use crate::error::Result;
use crate::syntax::Sources;

/// A trained tokenizer and sentence segmenter. A `TextReader` applies it.
#[derive(Clone, Debug)]
pub(crate) struct Tokenizer {
    pub(super) templates: TokenizerTemplates,
    pub(super) folding: Folding,
    pub(super) segmenter: Segmenter,
    /// Chooses among the splits that `rules` offer for a token, and the whole token.
    pub(super) split: Classifier,
    pub(super) rules: SplitRules,
    pub(super) lexicon: TokenLexicon,
}

impl Tokenizer {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "tokenizer";

    /// The `kind` setting that trains the classifiers and the GRU that this tokenizer has.
    pub(crate) fn kind(&self) -> TokenizerKind {
        match (&self.segmenter.gru, &self.segmenter.classifiers) {
            (None, _) => TokenizerKind::Linear,
            (_, [None, None]) => TokenizerKind::Gru,
            _ => TokenizerKind::Both,
        }
    }

    /// Copies what `pilot` chose on held-out text: the threshold of a sentence end, and whether the
    /// classifier or the GRU answers each question. This tokenizer has the pilot's [`Self::kind`].
    pub(crate) fn adopt_choices(&mut self, pilot: &Self) {
        let (segmenter, chosen) = (&mut self.segmenter, &pilot.segmenter);
        segmenter.threshold = chosen.threshold;
        for (classifier, chosen) in segmenter.classifiers.iter_mut().zip(&chosen.classifiers) {
            classifier.take_if(|_| chosen.is_none());
        }
        if let (Some((_, questions)), Some((_, chosen))) = (&mut segmenter.gru, &chosen.gru) {
            *questions = *chosen;
        }
    }

    /// Makes it score all templates of sentence ends, as joint segmentation needs their exact log-odds.
    pub(crate) fn score_ends_in_full(&mut self) {
        let [join, end] = &self.templates.selections;
        self.templates = self.templates.with_selections([join.clone(), end.unstaged()]);
    }

    /// Compiles a template file, and gives the number of its templates.
    pub(crate) fn check(templates: Sources) -> Result<usize> {
        Ok(TokenizerTemplates::compile(templates, Default::default())?.plan.templates.len())
    }

    /// An empty window for a text. If `by_line`, each of its lines is a paragraph.
    pub(super) fn window(&self, by_line: bool) -> Window<'_> {
        Window::new(&self.templates.attributes, &self.folding, by_line)
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.templates.sources
    }
}
