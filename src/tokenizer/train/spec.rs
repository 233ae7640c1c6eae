//! Trains the tokenizer's lexicon, rules, classifiers and network.

use super::abbreviations::AbbreviationList;
use super::detokenize::Detokenizer;
use super::dev_eval::DevSet;
use super::epochs::{EpochRunner, STEP};
use super::examples::Examples;
use super::gold::GoldText;
use super::layouts::write_layouts;
use super::learner::Learner;
use super::select::{fit_margins, select_templates};
use super::text::TextCounts;
use super::written::{WrittenText, records_spacing};
use crate::corpus::Folding;
use crate::error::{Error, Result};
use crate::learn::{TrainContext, fold_ranges, inherit_selections};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Selection;
use crate::tokenizer::boundary::{QuestionFilter, Segmenter};
use crate::tokenizer::features::{KeyExtractor, TokenizerTemplates};
use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::multiword::SplitRules;
use crate::tokenizer::pretokenize::Class;
use crate::tokenizer::settings::{Settings, TokenizerKind};
use crate::tokenizer::trained::Tokenizer;

const NO_SPACING: &str = "the treebank has a space around every token, so the tokenizer learns from \
    the usual spacing of punctuation; `--detokenize` takes a plain text to learn the \
    language's own";
/// The training text is jackknifed in this many folds: each is read with the lexicon and the split rules
/// of the others, so that its share of unknown tokens is that of new text.
const FOLDS: usize = 10;
/// The number of headings, lists and broken lines that are made from each fold.
const LAYOUTS: usize = 500;
/// A dev set with fewer sentences is too noisy to choose anything by.
const MIN_DEV: usize = 20;

#[derive(Clone)]
pub(crate) struct TokenizerSpec<'a> {
    pub(crate) templates: Sources,
    pub(crate) settings: Settings,
    /// A tokenizer whose weights training starts from.
    pub(crate) from: Option<&'a Tokenizer>,
}

/// What is fixed before the tokenizer reads its treebank.
struct Preparation {
    templates: TokenizerTemplates,
    folding: Folding,
    detokenizer: Option<Detokenizer>,
    /// The words of an earlier tokenizer, of plain text and of the user's list.
    known: TokenLexicon,
    /// The rules of an earlier tokenizer.
    rules: SplitRules,
}

impl Preparation {
    fn blank(&self) -> WrittenText<'_> {
        WrittenText::new(&self.folding, self.detokenizer.as_ref())
    }
}

impl TokenizerSpec<'_> {
    /// Finds the mistakes in the templates and in the list of abbreviations, without training.
    pub(crate) fn check(&self) -> Result<()> {
        self.settings.abbreviations.as_deref().map(AbbreviationList::read).transpose()?;
        Tokenizer::check(self.templates.clone()).map(drop)
    }

    pub(crate) fn train(&self, context: &TrainContext) -> Result<Tokenizer> {
        let TrainContext { train, dev, seed, observer, .. } = *context;
        let (prepared, settings) = (self.prepare(context)?, &self.settings);
        let mut gold = GoldText::new(prepared.blank().with(train), &prepared.templates);
        if gold.tokens.is_empty() {
            return Err(Error::Invalid("the tokenizer has no text to train on".into()));
        }
        let stops = gold.window.pre_tokens.iter().filter(|p| p.class == Class::Stop).count();
        if settings.detokenize.is_none()
            && prepared.detokenizer.is_some()
            && 2 * stops > train.len()
        {
            observer.note(NO_SPACING);
        }
        let old = self.from.map(|old| &old.segmenter);
        let filter = QuestionFilter::learn(&gold.window, old.map(|old| &old.filter));
        let (conventions, [mut join, mut end, split, line]) =
            self.examples(&mut gold, &prepared, &filter, context)?.finish();
        let mut templates = prepared.templates.clone();
        if let Some(tradeoff) = context.tradeoff.filter(|_| self.from.is_none()) {
            let selections =
                select_templates(&templates, [&mut join, &mut end], tradeoff, context)?;
            templates = templates.with_selections(selections);
        }
        let lexicon = gold.lexicon(&prepared.known, &(0..0));
        let rules = prepared.rules.with(&gold.token_counts(&(0..0)));
        let (has_dev, mut kind) = (dev.len() >= MIN_DEV, settings.kind);
        if kind == TokenizerKind::Best && !has_dev {
            let reason = format!("a choice takes {MIN_DEV} dev sentences");
            observer.note(format!("{STEP}: keeping linear, as {reason}"));
            kind = TokenizerKind::Linear;
        }
        let passages = (kind != TokenizerKind::Linear).then(|| gold.passages());
        if !dev.is_empty() {
            gold = GoldText::new(prepared.blank().with(dev), &prepared.templates);
        }
        gold.look_up(&lexicon, &(0..gold.boundaries.len()));

        let dev = DevSet { gold, extractor: KeyExtractor::new(&templates, &lexicon) };
        let mut runner = EpochRunner { dev, has_dev, settings, seed, observer };
        let mut segmenter = Segmenter {
            conventions,
            filter,
            classifiers: [None, None],
            gru: None,
            line: Some(runner.line(line)),
            threshold: old.map_or(-0.25, |old| old.threshold),
        };
        let split = runner.split(split, &rules)?;
        if let Some(passages) = passages {
            let old = old.and_then(|old| old.gru.as_ref()).map(|(network, _)| network);
            segmenter.gru = Some((runner.network(&passages, old, &segmenter)?, [true; 2]));
        }
        if kind != TokenizerKind::Gru {
            segmenter.classifiers = runner.classifiers([join, end], &segmenter)?;
        }
        if kind == TokenizerKind::Best {
            for note in runner.dev.choose(&mut segmenter) {
                observer.note(format!("{STEP}: {note}"));
            }
        } else if has_dev {
            runner.dev.tune(&mut segmenter);
        }
        if let Some(tradeoff) = context.tradeoff {
            let fitted =
                fit_margins(templates.selections.clone(), &segmenter, &mut runner.dev, tradeoff);
            templates = templates.with_selections(fitted);
        }
        // The mean with a network's log-odds needs exact ones.
        if segmenter.gru.is_some() {
            templates =
                templates.with_selections(templates.selections.each_ref().map(Selection::unstaged));
        }
        let folding = prepared.folding;
        Ok(Tokenizer { templates, folding, segmenter, split, rules, lexicon })
    }

    fn prepare(&self, context: &TrainContext) -> Result<Preparation> {
        let (settings, train) = (&self.settings, context.train);
        let detokenizer = settings.detokenize.as_deref().map(Detokenizer::read).transpose()?;
        let selections =
            inherit_selections(self.from.map(|old| &old.templates.selections), STEP, context);
        let mut prepared = Preparation {
            templates: TokenizerTemplates::compile(self.templates.clone(), selections)?,
            // Unicode's lower case of İ is an i with a loose dot, which no word has.
            folding: Folding::learn(train).with('İ', "I"),
            detokenizer: detokenizer
                .or_else(|| (!records_spacing(train)).then(Detokenizer::default)),
            known: self.from.map(|old| old.lexicon.clone()).unwrap_or_default(),
            rules: self.from.map(|old| old.rules.clone()).unwrap_or_default(),
        };
        let treebank = TextCounts::of(&prepared.blank().with(train).text, &prepared.folding);
        treebank.add_reporting_verbs(&mut prepared.known);
        TextCounts::of(context.text, &prepared.folding).add_to(&mut prepared.known);
        if let Some(path) = &settings.abbreviations {
            AbbreviationList::read(path)?.add_to(&mut prepared.known, &prepared.folding);
        }
        Ok(prepared)
    }

    /// The examples of all questions, each read with what the other folds show.
    fn examples(
        &self,
        gold: &mut GoldText,
        prepared: &Preparation,
        filter: &QuestionFilter,
        context: &TrainContext,
    ) -> Result<Examples> {
        let earlier = self.from.map_or([None; 4], |old| {
            let [join, end] = old.segmenter.classifiers.each_ref().map(Option::as_ref);
            [join, end, Some(&old.split), old.segmenter.line.as_ref()]
        });
        let (mut examples, mut random) =
            (Examples::new(earlier.map(Learner::new)), Random::new(context.seed));
        let mut sentences = fold_ranges(context.train.len(), FOLDS);
        for (fold, range) in fold_ranges(gold.boundaries.len(), FOLDS).enumerate() {
            context.observer.advance(STEP, fold, FOLDS)?;
            let lexicon = gold.lexicon(&prepared.known, &range);
            let mut extractor = KeyExtractor::new(&prepared.templates, &lexicon);
            gold.look_up(&lexicon, &range);
            examples.add_boundaries(&gold.window, range.clone(), filter, &mut extractor);
            let rules = prepared.rules.with(&gold.token_counts(&range));
            examples.add_splits(gold, &range, &rules, &mut extractor);

            let (mut text, sentences) = (prepared.blank(), sentences.next().unwrap_or_default());
            write_layouts(&mut text, &context.train[sentences], LAYOUTS, &mut random);
            let mut layouts = GoldText::new(text, &prepared.templates);
            layouts.look_up(&lexicon, &(0..layouts.boundaries.len()));
            examples.add_lines(&layouts.window, &mut extractor);
        }
        Ok(examples)
    }
}
