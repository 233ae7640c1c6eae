//! Trains a tagger: sets up its classes, runs the epochs and keeps the best one on dev.

use hashbrown::HashMap;

use super::annotate::{Decoder, Form};
use super::examples::{Answer, Examples};
use super::learner::Learner;
use super::profile::{Knowledge, Scratch};
use super::tagger::{Inventory, Model, Passes, Scheme};
use super::{Settings, Tagger, lemmatizer, parts};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::lexicon::{Jackknifed, Lexicon, sorted_feats};
use crate::linear::{MAX_CLASSES, Perceptron, Table};
use crate::progress::{Event, Observer};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;

pub(super) fn start(from: Option<&Table>, width: usize) -> Perceptron {
    from.map_or_else(|| Perceptron::new(width), |table| Perceptron::resume(table, width))
}

/// Whether a word has anything that a tagger learns.
pub(super) fn is_annotated(word: &Word) -> bool {
    [&word.upos, &word.xpos, &word.feats, &word.lemma].into_iter().any(|column| column != "_")
}

/// What all models of one training share.
pub(super) struct Job<'a> {
    pub(super) features: Sources,
    pub(super) lexicon: Option<Jackknifed<'a>>,
    pub(super) settings: Settings,
    from: Option<&'a Model>,
}

impl Tagger {
    /// Trains on the values that `train` gives, and keeps the epoch that is best on `dev`, or the
    /// last one if `dev` has no tags. A model to resume `from` lends its lexicon if none is given.
    #[expect(clippy::too_many_arguments, reason = "they are of distinct types")]
    pub(crate) fn train(
        train: &[Sentence],
        dev: &[Sentence],
        features: Sources,
        lexicon: Option<&Lexicon>,
        settings: &Settings,
        seed: u64,
        from: Option<&Self>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let job = Job::new(train, dev, features, lexicon, settings, from)?;
        if job.lexicon.as_ref().is_some_and(Jackknifed::overlaps) {
            observer.note("the lexicon holds training data, which is hidden from it fold by fold");
        }
        job.run(train, dev, job.lexicon.as_ref().map(|l| l.whole().clone()), seed, observer)
    }
}

impl<'a> Job<'a> {
    pub(super) fn new(
        train: &[Sentence],
        dev: &[Sentence],
        features: Sources,
        lexicon: Option<&'a Lexicon>,
        settings: &Settings,
        from: Option<&'a Tagger>,
    ) -> Result<Self> {
        settings.check()?;
        if !train.iter().flat_map(|sentence| &sentence.words).any(is_annotated) {
            let file = train.first().map_or("the training data", |sentence| &sentence.file);
            return Err(Error::Invalid(format!(
                "{file} holds no tags or lemmas to train a tagger on"
            )));
        }
        let from = from.map(|tagger| &*tagger.0);
        let lexicon = lexicon.or(from.and_then(|model| model.lexicon.as_ref()));
        let lexicon = lexicon.map(|lexicon| Jackknifed::new(lexicon, train, dev));
        Ok(Self { features, lexicon, settings: settings.clone(), from })
    }

    /// The classes of the model, and the answers for each training word.
    fn scheme(&self, train: &[Sentence]) -> Result<(Scheme, Vec<Vec<Answer>>)> {
        let earlier = self.from.map(|model| model.scheme.inventory.clone());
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
        let inventory = Inventory { sources: self.features.clone(), tags, parts, rules };
        Ok((
            Scheme::new(inventory, Constants::of(train), self.lexicon.is_some())?,
            answers.collect(),
        ))
    }

    /// Trains a model that will tag with `lexicon`.
    pub(super) fn run(
        &self,
        train: &[Sentence],
        dev: &[Sentence],
        lexicon: Option<Lexicon>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Tagger> {
        let (settings, mut random) = (&self.settings, Random::new(seed));
        let (scheme, answers) = self.scheme(train)?;
        let earlier = self.from.map(|model| &model.dictionary);
        let Examples { profiles, mut sentences, mut rankings, dictionary } =
            Examples::new(&scheme, train, &answers, self.lexicon.as_ref(), earlier, observer)?;
        let earlier = self.from.map(|model| &model.lemmas);
        let lemmas = lemmatizer::learn(&mut rankings, earlier, settings, &mut random, observer)?;
        drop(rankings);

        let knowledge =
            Knowledge { scheme: &scheme, dictionary: &dictionary, lexicon: lexicon.as_ref() };
        let mut dev = Dev::new(knowledge, dev);
        let mut learner = Learner::new(&scheme, self.from.map(|model| &model.passes), settings);
        let mut best: Option<(f64, Passes<Table>)> = None;
        for epoch in 1..=settings.epochs {
            random.shuffle(&mut sentences);
            for (done, sentence) in sentences.iter().enumerate() {
                if done % 64 == 0 {
                    observer.advance("tagger", done, sentences.len())?;
                }
                learner.learn(&profiles, sentence, random.next());
            }
            if dev.sentences.is_empty() {
                continue;
            }
            let passes = learner.freeze();
            let [upos, whole] = dev.accuracy(&scheme, &passes);
            let (step, epochs) = ("tagger", settings.epochs);
            observer.event(Event::Epoch { step, epoch, epochs, metric: "UPOS", score: upos });
            if best.as_ref().is_none_or(|(score, _)| upos + whole >= *score) {
                best = Some((upos + whole, passes));
            }
        }
        let passes = best.map_or_else(|| learner.freeze(), |(_, passes)| passes);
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

    /// The percentages of right UPOS and of right whole tags.
    fn accuracy(&mut self, scheme: &Scheme, passes: &Passes<Table>) -> [f64; 2] {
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
        right.map(|count| 100.0 * f64::from(count) / f64::from(total))
    }
}
