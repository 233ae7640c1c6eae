//! Reads lexicons and treebanks into one lexicon, and refuses those that would harm a tagger.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashMap;

use super::builder::LexiconBuilder;
use super::formats::{
    self, Conversion, Detected, Lines, NOT_WORDS, Omission, RawEntry, SAMPLE_LINES, TagSpelling,
};
use super::jackknifed::sentence_hash;
use super::morphology::Lexicon;
use super::read_stats::{ReadStats, commonest};
use super::suitability::SuitabilityCheck;
use crate::corpus::{InputFormat, Reader, Sentence};
use crate::error::{Error, Result};
use crate::privacy::is_contact;
use crate::progress::Observer;

/// The conversion of one distinct string of tags, and the number of lines that have that string.
struct ConvertedTags {
    /// The builder's index of each reading, with its UPOS.
    categories: Vec<(u32, String)>,
    conversion: Conversion,
    lines: usize,
}

/// Adds the entries of one file to a lexicon.
struct FileReader<'a> {
    file: String,
    builder: &'a mut LexiconBuilder,
    spelling: &'a TagSpelling<'a>,
    /// A check against each treebank, the main one first.
    checks: Vec<SuitabilityCheck<'a>>,
    tags: HashMap<String, ConvertedTags>,
    stats: ReadStats,
    observer: &'a dyn Observer,
}

impl FileReader<'_> {
    fn add(&mut self, entry: &RawEntry, convert: impl FnOnce(&str) -> Conversion) -> Result<()> {
        let tags = self.tags.entry_ref(&*entry.tags).or_insert_with(|| {
            let conversion = convert(&entry.tags);
            let readings = conversion.categories.iter().filter(|_| !conversion.is_skipped);
            let categories = readings.map(|[upos, feats]| {
                let [upos, feats] = self.spelling.respell([upos, feats]);
                (self.builder.category(&upos, &feats), upos)
            });
            ConvertedTags { categories: categories.collect(), conversion, lines: 0 }
        });
        tags.lines += 1;
        if tags.conversion.is_skipped || entry.form.trim().is_empty() {
            self.stats.skip(NOT_WORDS);
        } else if tags.categories.is_empty() {
            self.stats.skip("words without a known part of speech");
        } else if is_contact(&entry.form) || is_contact(&entry.lemma) {
            self.stats.skip("e-mail addresses and phone numbers");
        } else {
            self.stats.kept += 1;
            for (category, upos) in &tags.categories {
                self.builder.add(&entry.form, &entry.lemma, *category, 1);
                self.checks.iter_mut().for_each(|check| check.add(&entry.form, &entry.lemma, upos));
            }
        }
        if self.observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn read_treebank(&mut self, path: &Path) -> Result<()> {
        for sentence in Reader::open(path, InputFormat::Conllu, self.observer)? {
            let mut sentence = sentence?;
            self.builder.sentences.push(sentence_hash(&sentence));
            sentence.drop_lemmas_of_split_words();
            for word in &sentence.words {
                let tags = format!("{}\t{}", word.upos, word.feats).into();
                let entry = RawEntry { form: word.form().into(), lemma: word.lemma().into(), tags };
                self.add(&entry, |_| {
                    let category = [word.upos(), word.feats()].map(str::to_owned);
                    let categories = Vec::from_iter((word.upos != "_").then_some(category));
                    Conversion { categories, ..Conversion::default() }
                })?;
            }
        }
        self.finish("CoNLL-U")
    }

    fn read_lines(&mut self, path: &Path) -> Result<()> {
        let mut lines = Lines::open(path)?;
        let mut sample = lines.by_ref().take(SAMPLE_LINES).collect::<Result<Vec<_>>>()?;
        let Detected { format, name, names_columns, is_strict } =
            formats::detect(&mut sample, self.spelling, &self.file)?;
        for line in sample.into_iter().map(Ok).chain(lines) {
            let line = line?;
            match format.parse(&line) {
                Ok(entry) => self.add(&entry, |tags| format.convert(tags))?,
                Err(Omission::Skipped(kind)) => self.stats.skip(kind),
                Err(Omission::Faulty(fault)) if is_strict => {
                    return Err(Error::input(&self.file, line.number, fault));
                }
                Err(Omission::Faulty(fault)) => self.stats.faulty.add(line.number, fault),
            }
        }
        if !names_columns && self.checks[0].is_swapped() {
            let fault = format!("read as {name}, it has its forms and lemmas swapped");
            let hint = "add a header that names the columns FORM, LEMMA and UPOS in their order";
            return Err(self.refuse(&format!("{fault}; {hint}")));
        }
        self.finish(name)
    }

    fn refuse(&self, fault: &str) -> Error {
        Error::Invalid(format!("{}: {fault}", self.file))
    }

    /// Checks the tags and the language, and reports what was read.
    fn finish(&mut self, format: &str) -> Result<()> {
        let (mut unknown, mut readings) = (BTreeMap::<String, usize>::new(), 0);
        for tags in self.tags.values() {
            for tag in &tags.conversion.unmapped {
                *self.stats.unmapped.entry(tag.clone()).or_default() += tags.lines;
            }
            for (_, upos) in &tags.categories {
                readings += tags.lines;
                if !self.spelling.is_upos(upos) {
                    *unknown.entry(upos.clone()).or_default() += tags.lines;
                }
            }
        }
        if self.spelling.has_tags() && 2 * unknown.values().sum::<usize>() > readings {
            return Err(self.refuse(&format!(
                "most of its tags are no UPOS of the treebank: {}; a table has the columns FORM, LEMMA, UPOS and FEATS, unless a header names them",
                commonest(&unknown)
            )));
        }
        let evidence: Option<Vec<_>> =
            self.checks.iter().map(SuitabilityCheck::evidence_of_other_language).collect();
        if let Some(evidence) = evidence {
            let fault = format!("this lexicon is not of the treebank's language: {}", evidence[0]);
            return Err(self.refuse(&fault));
        }
        self.stats.unmapped.extend(unknown);
        self.stats.finish(&self.file, format, self.observer)
    }
}

impl Lexicon {
    /// Reads and merges files. A file is CoNLL-U if its name says so; the format of any other is
    /// told from its content.
    pub(crate) fn read(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        Self::read_for(paths, &[], &[], observer)
    }

    /// Reads files for a tagger that learns from `treebank`. Each must have the tag set of that
    /// treebank, and be of its language or of that of one of the `others`.
    pub(crate) fn read_for(
        paths: &[impl AsRef<Path>],
        treebank: &[Sentence],
        others: &[Vec<Sentence>],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (mut builder, spelling) = (LexiconBuilder::default(), TagSpelling::new(treebank));
        for path in paths.iter().map(AsRef::as_ref) {
            let treebanks = [treebank].into_iter().chain(others.iter().map(Vec::as_slice));
            let mut reader = FileReader {
                file: path.display().to_string(),
                builder: &mut builder,
                spelling: &spelling,
                checks: treebanks.map(SuitabilityCheck::new).collect(),
                tags: HashMap::new(),
                stats: ReadStats::default(),
                observer,
            };
            match InputFormat::guess(path) {
                InputFormat::Conllu => reader.read_treebank(path)?,
                _ => reader.read_lines(path)?,
            }
        }
        let lexicon = builder.finish();
        observer.note(format!("the lexicon has {} forms", lexicon.forms.len()));
        Ok(lexicon)
    }
}
