//! A pretrained encoder as the input of a network: its vectors, standardised and rounded to bytes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use compact_str::CompactString;
use hashbrown::HashMap;
use once_cell::race::OnceBox;
use rayon::iter::ParallelIterator;
use rayon::slice::ParallelSlice;

use super::checkpoint::MAX_LAYERS;
use super::files::EncoderFiles;
use super::forward::Transformer;
use super::source::EncoderSource;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::neural::tensor::{MAX_SIZE, Matrix};
use crate::progress::Observer;
use crate::stored::{self, Store, require};

/// A byte counts in these parts of a standard deviation.
const STEPS_PER_DEVIATION: f32 = 24.0;
/// The mean and the deviation of each coordinate are measured on about this many words.
const SAMPLE_WORDS: usize = 3000;
/// A thread encodes this many sentences of a treebank at a time.
const SENTENCES_PER_JOB: usize = 32;

#[derive(Clone)]
pub(crate) struct EncoderInput {
    pub(crate) source: EncoderSource,
    layers: usize,
    means: Vec<f32>,
    deviations: Vec<f32>,
    /// It is empty until [`load_encoders`] has found the files. All copies of a network share it.
    transformer: Arc<OnceBox<Arc<Transformer>>>,
    /// The training owns this, so it is gone when the training is over.
    treebank: Weak<EncodedTreebank>,
}

/// The bytes of each sentence of a training, under the sentence's forms.
pub(crate) struct EncodedTreebank(HashMap<Vec<CompactString>, Arc<[i8]>>);

fn forms(sentence: &Sentence) -> Vec<CompactString> {
    sentence.words.iter().map(|word| word.form.clone()).collect()
}

impl EncoderInput {
    /// Opens the encoder that `setting` names, and measures its vectors on `train`. If that is the encoder
    /// of an `earlier` network, whose weights rest on its measures, those stay.
    pub(crate) fn open(
        setting: &Path,
        layers: Option<usize>,
        earlier: Option<&Self>,
        train: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (source, files) = EncoderSource::open(setting, observer)?;
        let transformer = Arc::new(Transformer::load(&files, layers, observer)?);
        drop(files);
        let (layers, width) = (transformer.layers(), transformer.width());
        if let Some(earlier) = earlier.filter(|it| it.key() == (&source.checksum, layers)) {
            return earlier.attach(transformer).map(|()| earlier.clone());
        }
        let step = crate::corpus::count_words(train).div_ceil(SAMPLE_WORDS).max(1);
        let sample = transformer.encode(&Vec::from_iter(train.iter().step_by(step)), observer)?;
        let (columns, count) = (sample.transposed(), sample.rows.max(1) as f32);
        let means =
            Vec::from_iter((0..width).map(|at| columns.row(at).iter().sum::<f32>() / count));
        let deviation = |(at, mean): (usize, &f32)| {
            let squares = columns.row(at).iter().map(|value| (value - mean).powi(2));
            (squares.sum::<f32>() / count).sqrt().max(1e-3)
        };
        let deviations = means.iter().enumerate().map(deviation).collect();
        let (loaded, treebank) = Default::default();
        let input = Self { source, layers, means, deviations, transformer: loaded, treebank };
        input.attach(transformer).map(|()| input)
    }

    /// What decides its vectors: the checksum of the files, and the number of layers that run.
    fn key(&self) -> (&str, usize) {
        (&self.source.checksum, self.layers)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    fn attach(&self, transformer: Arc<Transformer>) -> Result<()> {
        require(
            transformer.width() == self.width(),
            "the model and its encoder do not fit together",
        )?;
        self.transformer.get_or_init(|| transformer.into());
        Ok(())
    }

    pub(in crate::neural) fn width(&self) -> usize {
        self.means.len()
    }

    /// Encodes `sentences` on the current rayon pool. While the result lives, this input and its later
    /// copies look them up instead of encoding them again.
    pub(crate) fn encode_treebank<'a>(
        &mut self,
        sentences: impl Iterator<Item = &'a Sentence>,
        observer: &dyn Observer,
    ) -> Result<Arc<EncodedTreebank>> {
        let (sentences, done) = (Vec::from_iter(sentences), AtomicUsize::new(0));
        observer.note(format!("encoding {} sentences with {}", sentences.len(), self.source));
        let encode = |job: &[&Sentence]| {
            let bytes = self.encode(job, observer)?;
            let done = done.fetch_add(job.len(), Ordering::Relaxed) + job.len();
            observer.advance("encoder", done, sentences.len()).map(|()| bytes)
        };
        let jobs: Vec<_> =
            sentences.par_chunks(SENTENCES_PER_JOB).map(encode).collect::<Result<_>>()?;
        let entries = sentences.iter().copied().map(forms).zip(jobs.into_iter().flatten());
        let treebank = Arc::new(EncodedTreebank(entries.collect()));
        self.treebank = Arc::downgrade(&treebank);
        Ok(treebank)
    }

    /// For each of `sentences`, the bytes of its words, one word after another.
    fn encode(&self, sentences: &[&Sentence], observer: &dyn Observer) -> Result<Vec<Arc<[i8]>>> {
        let missing = || Error::Invalid(format!("the encoder {} is not loaded", self.source));
        let vectors = self.transformer.get().ok_or_else(missing)?.encode(sentences, observer)?;
        let mut rows = vectors.data.chunks_exact(self.width());
        let round = |sentence: &&Sentence| {
            let mut bytes = Vec::with_capacity(sentence.words.len() * self.width());
            for row in rows.by_ref().take(sentence.words.len()) {
                let measures = self.means.iter().zip(&self.deviations);
                bytes.extend(row.iter().zip(measures).map(|(value, (mean, deviation))| {
                    ((value - mean) / deviation * STEPS_PER_DEVIATION).round() as i8
                }));
            }
            bytes.into()
        };
        Ok(sentences.iter().map(round).collect())
    }

    /// For each sentence of `batch`, a row of zeros for its root and then the vector of each word.
    pub(in crate::neural) fn vectors(
        &self,
        batch: &[&Sentence],
        observer: &dyn Observer,
    ) -> Result<Matrix> {
        let look_up = |treebank: Arc<EncodedTreebank>| {
            batch.iter().map(|sentence| treebank.0.get(&forms(sentence)).cloned()).collect()
        };
        let known: Option<Vec<_>> = self.treebank.upgrade().and_then(look_up);
        let rows = batch.iter().map(|sentence| sentence.words.len() + 1).sum::<usize>();
        let mut data = Vec::with_capacity(rows * self.width());
        for bytes in known.map_or_else(|| self.encode(batch, observer), Ok)? {
            data.resize(data.len() + self.width(), 0.0);
            data.extend(bytes.iter().map(|&byte| f32::from(byte) * STEPS_PER_DEVIATION.recip()));
        }
        Ok(Matrix { rows, columns: self.width(), data })
    }
}

/// Loads the transformer of each of `inputs` that lacks one: from one of `folders`, or else from the Hub.
pub(crate) fn load_encoders(
    inputs: &[&EncoderInput],
    folders: &[PathBuf],
    observer: &dyn Observer,
) -> Result<()> {
    let unloaded = || inputs.iter().filter(|input| input.transformer.get().is_none());
    // All inputs that have the same encoder share one copy of it.
    let load = |files: EncoderFiles| {
        while let Some(first) = unloaded().find(|it| it.source.checksum == files.checksum) {
            let transformer = Arc::new(Transformer::load(&files, Some(first.layers), observer)?);
            let mut same = unloaded().filter(|other| other.is_same(first));
            same.try_for_each(|input| input.attach(transformer.clone()))?;
        }
        Ok::<_, Error>(())
    };
    for folder in folders {
        let Some(wanted) = unloaded().next() else { break };
        let files = EncoderFiles::read(folder)?;
        if inputs.iter().all(|input| input.source.checksum != files.checksum) {
            return Err(wanted.source.mismatch(folder, "give the folder with its own files"));
        }
        load(files)?;
    }
    while let Some(input) = unloaded().next() {
        load(input.source.fetch(observer)?)?;
    }
    Ok(())
}

impl fmt::Debug for EncoderInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EncoderInput").field(&self.source).finish()
    }
}

impl Store for EncoderInput {
    type Stored = stored::EncoderInput;

    fn store(&self) -> Self::Stored {
        let Self { source, layers, means, deviations, .. } = self.clone();
        Self::Stored { source: source.store(), layers, means, deviations }
    }

    fn restore(Self::Stored { source, layers, means, deviations }: Self::Stored) -> Result<Self> {
        let is_valid = (1..=MAX_LAYERS).contains(&layers)
            && (1..=MAX_SIZE).contains(&means.len())
            && means.len() == deviations.len()
            && means.iter().all(|mean| mean.is_finite())
            && deviations.iter().all(|deviation| deviation.is_normal());
        require(is_valid, "the measures of an encoder are out of range")?;
        let (source, (transformer, treebank)) = (Store::restore(source)?, Default::default());
        Ok(Self { source, layers, means, deviations, transformer, treebank })
    }
}
