//! Trains a tagger: sets up its classes, runs the epochs and keeps the best one on dev.

use std::sync::Arc;

use super::dev_eval::DevSet;
use super::examples::{Examples, GoldWord, is_annotated};
use super::learner::Learner;
use super::lemmas::{rankings, train_lemmatizer};
use super::select::{fit_margins, select_templates};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, TrainContext, inherit_selections};
use crate::lexicon::{Jackknifed, Lexicon, WordList};
use crate::linear::MAX_CLASSES;
use crate::random::Random;
use crate::syntax::Sources;
use crate::tagger::dictionary::Lookup;
use crate::tagger::features::{FeatureSpace, Resources, check_templates};
use crate::tagger::form_info::Analyzer;
use crate::tagger::inventory::{Inventory, extend_part_names};
use crate::tagger::settings::Settings;
use crate::tagger::trained::{Tagger, TaggerData};
use crate::template::Constants;

#[derive(Clone)]
pub(crate) struct TaggerSpec<'a> {
    pub(crate) templates: Sources,
    pub(crate) settings: Settings,
    /// A tagger whose weights training starts from. Its lexicon and its words of plain text are used if no
    /// others are given.
    pub(crate) from: Option<&'a Tagger>,
    /// Whether the parser that is trained with it chooses among its candidates.
    pub(crate) offers_candidates: bool,
}

impl<'a> TaggerSpec<'a> {
    /// Finds the mistakes in the templates, without training.
    pub(crate) fn check(&self) -> Result<()> {
        check_templates(&self.templates).map(drop)
    }

    /// Learns the tags and lemmas that the training sentences have.
    pub(crate) fn train(&self, context: &TrainContext) -> Result<Tagger> {
        if !context.train.iter().flat_map(Sentence::words).any(is_annotated) {
            let file = context.train.first().map_or("the training data", |sentence| &sentence.file);
            let message = format!("{file} holds no tags or lemmas to train a tagger on");
            return Err(Error::Invalid(message));
        }
        let lexicon = self.lexicon(context);
        if lexicon.as_ref().is_some_and(Jackknifed::overlaps) {
            let note = "the lexicon holds training data, which is hidden from it fold by fold";
            context.observer.note(note);
        }
        let whole = lexicon.as_ref().map(|lexicon| lexicon.whole().clone());
        self.train_with(context, lexicon.as_ref(), whole)
    }

    fn earlier(&self) -> Option<&'a TaggerData> {
        self.from.map(|tagger| &*tagger.0)
    }

    pub(super) fn lexicon(&self, context: &TrainContext<'a>) -> Option<Jackknifed<'a>> {
        let lexicon = context.lexicon.or(self.earlier().and_then(|old| old.lexicon.as_ref()));
        lexicon.map(|lexicon| Jackknifed::new(lexicon, context.train, context.dev))
    }

    fn words(&self, context: &TrainContext<'a>) -> Option<&'a Arc<WordList>> {
        context.words.or(self.earlier().and_then(|old| old.words.as_ref()))
    }

    /// The classes and templates of the new tagger, and the right answers for each training word.
    fn feature_space(
        &self,
        context: &TrainContext,
        resources: Resources,
    ) -> Result<(FeatureSpace, Vec<Vec<GoldWord>>)> {
        let TrainContext { train, clusters, .. } = *context;
        let earlier = self.from.map(Tagger::inventory);
        let earlier =
            earlier.map(|old| (old.tags.clone(), old.part_names.clone(), old.rules.clone()));
        let (mut tags, mut parts, mut rules) = earlier.unwrap_or_default();
        let golds = tags.learn(train)?;
        extend_part_names(&mut parts, &tags);
        if parts.len() > MAX_CLASSES {
            let message = format!("the limit is {MAX_CLASSES} distinct parts of tags");
            return Err(Error::Invalid(message));
        }
        let mut lemmas = rules.learn(train).into_iter();
        let mut answer = |gold| GoldWord { gold, rule: lemmas.next().flatten() };
        let answers = golds.into_iter().map(|golds| golds.into_iter().map(&mut answer).collect());
        let inventory = Inventory::new(tags, parts, rules);
        let constants = Constants::of(train, clusters);
        let earlier = self.earlier().map(|old| &old.space.templates.selections);
        let selections = inherit_selections(earlier, "tagger", context);
        let space =
            FeatureSpace::new(inventory, self.templates.clone(), constants, resources, selections)?;
        Ok((space, answers.collect()))
    }

    /// Looks training words up in `jackknifed`, fold by fold. The trained tagger keeps `lexicon`.
    pub(super) fn train_with(
        &self,
        context: &TrainContext,
        jackknifed: Option<&Jackknifed>,
        lexicon: Option<Lexicon>,
    ) -> Result<Tagger> {
        let TrainContext { dev, clusters, seed, observer, .. } = *context;
        let (settings, mut random) = (&self.settings, Random::new(seed));
        let words = self.words(context);
        let context = &TrainContext { words, ..*context };
        let resources = Resources { has_lexicon: lexicon.is_some(), has_text: words.is_some() };
        let (mut space, answers) = self.feature_space(context, resources)?;
        let earlier = self.earlier().map(|old| &old.dictionary);
        let examples = Examples::new(&space, context, &answers, jackknifed, earlier)?;
        let Examples { infos, sentences, dictionary, .. } = &examples;
        if let Some(tradeoff) = context.tradeoff.filter(|_| self.from.is_none()) {
            space.templates.select(select_templates(&space, &examples, tradeoff, context)?);
        }

        let FeatureSpace { inventory, templates } = &space;
        let lookup = Lookup {
            inventory,
            dictionary,
            lexicon: lexicon.as_ref(),
            words: words.map(Arc::as_ref),
        };
        let analyzer = Analyzer { lookup, attributes: &templates.attributes, clusters };
        let mut dev = DevSet::new(&analyzer, &space, dev)?;
        let mut learner = Learner::new(&space, self.earlier().map(|old| &old.passes), settings);
        let mut order = Vec::from_iter(0..sentences.len());
        // The first time, each sentence is new to the weights, so its tags have realistic errors.
        let mut predicted = vec![Vec::new(); sentences.len()];
        let learn = |learner: &mut Learner, epoch| {
            random.shuffle(&mut order);
            for (done, &index) in order.iter().enumerate() {
                if done % 64 == 0 {
                    observer.advance("tagger", done, sentences.len())?;
                }
                if !context.is_in_epoch(index, epoch, settings.epochs) {
                    continue;
                }
                let chosen = learner.learn(infos, &sentences[index], random.next());
                if predicted[index].is_empty() {
                    predicted[index] = chosen;
                }
            }
            Ok(())
        };
        let has_dev = !dev.sentences.is_empty();
        let score = &mut |passes: &_| Ok(dev.accuracy(&space, passes));
        let dev = has_dev.then_some(DevScore { metric: "mean of dev UPOS and AllTags", score });
        let epochs = Epochs::new("tagger", settings.epochs, observer);
        let passes = epochs.run(&mut learner, learn, Learner::freeze, dev)?;
        drop(learner);
        if let Some(tradeoff) = context.tradeoff {
            space.templates.select(fit_margins(&space, &passes, &examples, tradeoff));
        }

        let mut rankings = rankings(&space, context, &examples, &answers, &predicted)?;
        let earlier = self.earlier().map(|old| &old.lemmas);
        let lemmas = train_lemmatizer(&mut rankings, earlier, settings, &mut random, observer)?;
        Ok(Tagger::new(space, examples.dictionary, lexicon, words.cloned(), passes, lemmas))
    }
}
