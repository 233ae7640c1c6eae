//! Trains a tagger: sets up its classes, runs the epochs and keeps the best one on dev.

use hashbrown::HashMap;

use super::annotate::{Decoder, Form};
use super::examples::{Answer, Examples};
use super::learner::Learner;
use super::profile::{Knowledge, Scratch};
use super::trained::{Inventory, Model, Passes, Scheme};
use super::{Settings, Tagger, check_templates, lemmatizer, parts};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, TrainContext};
use crate::lexicon::{Jackknifed, Lexicon, sorted_feats};
use crate::linear::{MAX_CLASSES, Table};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;

/// Whether a word has anything that a tagger learns.
pub(super) fn is_annotated(word: &Word) -> bool {
    [&word.upos, &word.xpos, &word.feats, &word.lemma].into_iter().any(|column| column != "_")
}

/// The tagger that is to be trained.
#[derive(Clone)]
pub(crate) struct TaggerSpec<'a> {
    pub(crate) templates: Sources,
    pub(crate) settings: Settings,
    /// A tagger whose weights training starts from. Its lexicon is used if no other is given.
    pub(crate) from: Option<&'a Tagger>,
}

impl<'a> TaggerSpec<'a> {
    /// Finds the mistakes in the templates, without training.
    pub(crate) fn check(&self) -> Result<()> {
        check_templates(&mut self.templates.clone()).map(drop)
    }

    /// Learns the tags and lemmas that the training sentences have.
    pub(crate) fn train(&self, context: &TrainContext) -> Result<Tagger> {
        if !context.train.iter().flat_map(Sentence::words).any(is_annotated) {
            let file = context.train.first().map_or("the training data", |sentence| &sentence.file);
            return Err(Error::Invalid(format!(
                "{file} holds no tags or lemmas to train a tagger on"
            )));
        }
        let lexicon = self.lexicon(context);
        if lexicon.as_ref().is_some_and(Jackknifed::overlaps) {
            context
                .observer
                .note("the lexicon holds training data, which is hidden from it fold by fold");
        }
        self.train_with(context, lexicon.as_ref(), lexicon.as_ref().map(|it| it.whole().clone()))
    }

    fn earlier(&self) -> Option<&'a Model> {
        self.from.map(|tagger| &*tagger.0)
    }

    pub(super) fn lexicon(&self, context: &TrainContext<'a>) -> Option<Jackknifed<'a>> {
        let lexicon = context.lexicon.or(self.earlier().and_then(|model| model.lexicon.as_ref()));
        lexicon.map(|lexicon| Jackknifed::new(lexicon, context.train, context.dev))
    }

    /// The classes of the model, and the answers for each training word.
    fn scheme(
        &self,
        context: &TrainContext,
        has_lexicon: bool,
    ) -> Result<(Scheme, Vec<Vec<Answer>>)> {
        let TrainContext { train, clusters, .. } = *context;
        let earlier = self.earlier().map(|model| model.scheme.inventory.clone());
        let (mut tags, mut parts, mut rules) =
            earlier.map(|old| (old.tags, old.parts, old.rules)).unwrap_or_default();
        let golds = tags.learn(train)?;
        parts::extend_names(&mut parts, &tags);
        if parts.len() > MAX_CLASSES {
            return Err(Error::Invalid(format!(
                "the limit is {MAX_CLASSES} distinct parts of tags"
            )));
        }
        let mut lemmas = rules.learn(train.iter().flat_map(|sentence| &sentence.words)).into_iter();
        let mut answer = |gold| Answer { gold, rule: lemmas.next().flatten() };
        let answers = golds.into_iter().map(|golds| golds.into_iter().map(&mut answer).collect());
        let inventory = Inventory { sources: self.templates.clone(), tags, parts, rules };
        Ok((
            Scheme::new(inventory, Constants::of(train, clusters), has_lexicon)?,
            answers.collect(),
        ))
    }

    /// Trains with the `jackknifed` lexicon, for a tagger that will then tag with `lexicon`.
    pub(super) fn train_with(
        &self,
        context: &TrainContext,
        jackknifed: Option<&Jackknifed>,
        lexicon: Option<Lexicon>,
    ) -> Result<Tagger> {
        let TrainContext { dev, clusters, seed, observer, .. } = *context;
        let (settings, mut random) = (&self.settings, Random::new(seed));
        let (scheme, answers) = self.scheme(context, lexicon.is_some())?;
        let earlier = self.earlier().map(|model| &model.dictionary);
        let Examples { profiles, mut sentences, mut rankings, dictionary } =
            Examples::new(&scheme, context, &answers, jackknifed, earlier)?;
        let earlier = self.earlier().map(|model| &model.lemmas);
        let lemmas = lemmatizer::learn(&mut rankings, earlier, settings, &mut random, observer)?;
        drop(rankings);

        let knowledge = Knowledge {
            scheme: &scheme,
            dictionary: &dictionary,
            lexicon: lexicon.as_ref(),
            clusters,
        };
        let mut dev = Dev::new(knowledge, dev);
        let mut learner =
            Learner::new(&scheme, self.earlier().map(|model| &model.passes), settings);
        let learn = |learner: &mut Learner, _| {
            random.shuffle(&mut sentences);
            for (done, sentence) in sentences.iter().enumerate() {
                if done % 64 == 0 {
                    observer.advance("tagger", done, sentences.len())?;
                }
                learner.learn(&profiles, sentence, random.next());
            }
            Ok(())
        };
        let has_dev = !dev.sentences.is_empty();
        let score = &mut |passes: &_| Ok(dev.accuracy(&scheme, passes));
        let dev = has_dev.then_some(DevScore { metric: "mean of dev UPOS and AllTags", score });
        let epochs = Epochs::new("tagger", settings.epochs, observer);
        let passes = epochs.run(&mut learner, learn, Learner::freeze, dev)?;
        Ok(Tagger::new(scheme, dictionary, lexicon, passes, lemmas))
    }
}

/// The sentences that choose the epoch, profiled once.
struct Dev {
    forms: Vec<Form>,
    /// Each word as the index of its form, with its columns.
    sentences: Vec<Vec<(usize, Word)>>,
}

impl Dev {
    fn new(knowledge: Knowledge, dev: &[Sentence]) -> Self {
        let (mut forms, mut places, mut scratch) = (Vec::new(), HashMap::new(), Scratch::default());
        let mut sentences = Vec::new();
        for sentence in dev.iter().filter(|sentence| sentence.words.iter().any(is_annotated)) {
            let words = sentence.words.iter().map(|word| {
                let place = *places.entry((&word.form, sentence.treebank)).or_insert_with(|| {
                    forms.push(Form::new(knowledge.profile(word, sentence.treebank, &mut scratch)));
                    forms.len() - 1
                });
                (place, Word { feats: sorted_feats(&word.feats).into(), ..word.clone() })
            });
            sentences.push(words.collect());
        }
        Self { forms, sentences }
    }

    /// The mean of the percentages of right UPOS and of right whole tags.
    fn accuracy(&mut self, scheme: &Scheme, passes: &Passes<Table>) -> f64 {
        self.forms.iter_mut().for_each(Form::forget);
        let (mut decoder, mut right, mut total) = (Decoder::default(), [0u32; 2], 0u32);
        for sentence in &self.sentences {
            let forms: Vec<_> =
                sentence.iter().map(|&(place, _)| (&self.forms[place], u64::MAX)).collect();
            for (&tag, (_, word)) in decoder.decode(scheme, passes, &forms).iter().zip(sentence) {
                let tag = scheme.inventory.tags.get(tag);
                if is_annotated(word) {
                    right[0] += u32::from(tag.upos == word.upos);
                    right[1] += u32::from(tag.agrees_with(word));
                    total += 1;
                }
            }
        }
        50.0 * f64::from(right[0] + right[1]) / f64::from(total)
    }
}
