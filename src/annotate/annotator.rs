//! The annotator, with its entry points for strings, sentences and streams.

use std::io::BufRead;

use super::findings::Findings;
use super::options::thread_count;
use super::pipeline::Pipeline;
use super::record::Record;
use super::schedule::Scheduler;
use super::steps::refuse;
use super::stream::Stream;
use super::{ParseOptions, Summary};
use crate::corpus::{InputFormat, Sentence};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::parser::beam::Scorer;
use crate::progress::{Observer, Silent};

/// `parse_batch` uses one more thread for every this many bytes of text.
const BYTES_PER_THREAD: usize = 2048;
/// The language of a collection of texts is checked on this many words.
const OPENING_WORDS: usize = 600;
/// Sentences that are already in memory are annotated in batches of this many.
const BATCH_SENTENCES: usize = 32;

/// Annotates text and sentences with a model. It can be shared among threads.
pub struct Annotator {
    pub(super) pipeline: Pipeline,
    threads: usize,
}

impl Annotator {
    /// Fails if `options` ask for what the model cannot do.
    pub fn new(model: &Model, options: ParseOptions) -> Result<Self> {
        Self::blend(std::slice::from_ref(model), options)
    }

    /// Lets the parsers of several models vote on each arc; ties go to the earlier model. The first
    /// tokenizer and the first tagger among them serve all.
    pub fn blend(models: &[Model], options: ParseOptions) -> Result<Self> {
        let threads = thread_count(options.threads)?;
        Ok(Self { pipeline: Pipeline::new(models, options)?, threads })
    }

    /// The format to assume for input whose name tells none: raw text if there is a tokenizer, and
    /// CoNLL-U otherwise.
    pub fn default_input(&self) -> InputFormat {
        let has_tokenizer = self.pipeline.steps.tokenizer.is_some();
        if has_tokenizer { InputFormat::Text } else { InputFormat::Conllu }
    }

    /// Annotates raw text, on the calling thread.
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        self.parse_as(text, InputFormat::Text)
    }

    /// Annotates a string in any input format, on the calling thread.
    pub fn parse_as(&self, text: &str, format: InputFormat) -> Result<Vec<Sentence>> {
        self.parse_string(text, format, 1, &Silent)
    }

    /// Annotates each string in its format, on as many threads as the option `threads` allows.
    ///
    /// Each string has its own offsets, sentence numbers and result: a fault in one does not stop the
    /// others.
    pub fn parse_batch(
        &self,
        texts: &[(&str, InputFormat)],
        observer: &dyn Observer,
    ) -> Vec<Result<Vec<Sentence>>> {
        let bytes: usize = texts.iter().map(|(text, _)| text.len()).sum();
        let threads = self.threads.min(1 + bytes / BYTES_PER_THREAD);
        let parse = |(): &mut (), _, &(text, format): &(&str, InputFormat)| {
            // A text that is a large share of the batch gets as large a share of the threads.
            let share = (threads * text.len()).div_ceil(bytes.max(1)).max(1);
            self.parse_string(text, format, share, observer)
        };
        let mut results = Vec::with_capacity(texts.len());
        let keep = |result| {
            results.push(result);
            Ok(())
        };
        let schedule = Scheduler { threads: threads.min(texts.len()), backlog: usize::MAX };
        schedule.run(texts.iter(), || (), parse, keep).expect("keeping a result cannot fail");
        results
    }

    /// Annotates a stream in bounded memory, on as many threads as the option `threads` allows.
    ///
    /// Each sentence goes through `finish` on the thread that annotated it, which is the place to
    /// render it, and then to `sink`, in the order of the input. `name` appears in errors and in
    /// `# newdoc`, and may be empty. Pass the same `summary` for all streams of a run: it numbers
    /// their sentences.
    #[expect(clippy::too_many_arguments, reason = "each is a different thing that a caller has")]
    pub fn stream<T: Send>(
        &self,
        input: impl BufRead + Send,
        name: &str,
        format: InputFormat,
        summary: &mut Summary,
        observer: &dyn Observer,
        finish: impl Fn(Sentence) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let (pipeline, threads) = (&self.pipeline, self.threads);
        let stream = Stream { pipeline, threads, observer, format, finish: &finish };
        stream.run(input, Some(name).filter(|name| !name.is_empty()), summary, &mut sink)
    }

    /// With the option `check_language`, fails if the first of `sentences` are plainly in another
    /// language. Pass the results of the first texts of a collection, each of which may be too short
    /// to be checked alone.
    pub fn check_opening<'a>(
        &self,
        sentences: impl IntoIterator<Item = &'a Sentence>,
    ) -> Result<()> {
        let (mut opening, mut sentences) = (Findings::default(), sentences.into_iter());
        while opening.words < OPENING_WORDS
            && let Some(sentence) = sentences.next()
        {
            opening.words += sentence.words.len();
            opening.language += self.pipeline.language_evidence(sentence);
        }
        self.pipeline.check_language(&opening)
    }

    /// Tags and parses a sentence that is split into words already. On failure it stays as it was.
    pub fn annotate(&self, sentence: &mut Sentence) -> Result<()> {
        *sentence = self.annotate_one(sentence, None)?.sentence;
        Ok(())
    }

    /// Tags a sentence, and parses it with your own [`Scorer`] over the model's scores.
    pub fn annotate_with(&self, sentence: &mut Sentence, scorer: &mut dyn Scorer) -> Result<()> {
        self.pipeline.steps.only_beam().map_err(refuse("a scorer"))?;
        *sentence = self.annotate_one(sentence, Some(scorer))?.sentence;
        Ok(())
    }

    /// The trees of a sentence that is split into words: as many as the option `k_best` asks for.
    pub fn trees(&self, sentence: &Sentence) -> Result<Vec<Sentence>> {
        Ok(self.annotate_one(sentence, None)?.into_trees().collect())
    }

    /// The [`trees`](Self::trees) of a sentence, each with its score in perceptron updates. Only the
    /// scores of one sentence can be compared. The option `k_best` must be set.
    pub fn scored_trees(&self, sentence: &Sentence) -> Result<Vec<(Sentence, f32)>> {
        if self.pipeline.options.k_best.is_none() {
            return Err(Error::option("k_best", "must be set for trees to have scores"));
        }
        let mut record = self.annotate_one(sentence, None)?;
        let scores = std::mem::take(&mut record.scores);
        Ok(record.into_trees().zip(scores).collect())
    }

    fn annotate_one(&self, sentence: &Sentence, scorer: Option<&mut dyn Scorer>) -> Result<Record> {
        Ok(self.annotate_all(std::slice::from_ref(sentence), scorer)?.remove(0))
    }

    /// Annotates sentences that are the whole input, on the calling thread.
    pub(super) fn annotate_all(
        &self,
        sentences: &[Sentence],
        mut scorer: Option<&mut dyn Scorer>,
    ) -> Result<Vec<Record>> {
        let (pipeline, mut lent) = (&self.pipeline, self.pipeline.lend_worker());
        let (mut records, mut findings) = (Vec::new(), Findings::default());
        for sentences in sentences.chunks(BATCH_SENTENCES) {
            let mut batch: Vec<_> = sentences.iter().cloned().map(Record::new).map(Ok).collect();
            pipeline.annotate(&mut batch, scorer.as_deref_mut(), &mut lent.worker, &Silent);
            for record in batch {
                let mut record = record?;
                findings.language += pipeline.language_evidence(&record.sentence);
                findings.add(std::mem::take(&mut record.findings));
                records.push(record);
            }
        }
        pipeline.check_language(&findings)?;
        pipeline.check_tags(&findings).map(|()| records)
    }

    fn parse_string(
        &self,
        text: &str,
        format: InputFormat,
        threads: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        observer.poll()?;
        let (mut sentences, mut summary) = (Vec::new(), Summary::default());
        let mut keep = |sentence| {
            sentences.push(sentence);
            Ok(())
        };
        let stream =
            Stream { pipeline: &self.pipeline, threads, observer, format, finish: &|tree| tree };
        stream.run(text.as_bytes(), None, &mut summary, &mut keep)?;
        summary.warn_of_completed(observer);
        Ok(sentences)
    }
}

impl Model {
    /// Annotates raw text with default options. For many texts, keep an [`Annotator`].
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        Annotator::new(self, ParseOptions::default())?.parse(text)
    }
}
