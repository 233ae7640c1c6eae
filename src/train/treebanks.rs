//! The sentences of a training, and how they are prepared before any step sees them.

use super::mask::mask_contacts;
use super::{data, sampling, scheme};
use crate::config::Config;
use crate::corpus::{ReadOptions, Sentence, open_input};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::random::Random;

#[derive(Clone, Default)]
pub(crate) struct Treebanks {
    pub(crate) train: Vec<Sentence>,
    pub(crate) dev: Option<Vec<Sentence>>,
    /// Further treebanks, from which the parser learns too.
    pub(crate) others: Vec<Vec<Sentence>>,
}

impl Treebanks {
    /// Refuses or removes the sentences that are no trees, and takes the sample that `config` asks for.
    pub(super) fn select(&mut self, config: &Config, observer: &dyn Observer) -> Result<()> {
        for sentences in [&mut self.train].into_iter().chain(&mut self.dev).chain(&mut self.others)
        {
            data::keep_trees(sentences, config.skip_invalid, observer)?;
        }
        if let Some(most) = config.sample {
            sampling::sample_files(&mut self.train, most, config.seed);
        }
        Ok(())
    }

    /// Returns the sentences drawn from the other treebanks for the parser. It masks e-mail addresses and
    /// phone numbers in the drawn sentences and in the training sentences.
    pub(super) fn prepare(&mut self, config: &Config, observer: &dyn Observer) -> Vec<Sentence> {
        let others = std::mem::take(&mut self.others);
        let mut drawn = sampling::draw(&self.train, others, config.ratio, config.seed, observer);
        let mut random = Random::new(config.seed);
        mask_contacts(&mut self.train, &mut random);
        mask_contacts(&mut drawn, &mut random);
        if data::lacks_forms(&self.train) {
            // If no word has a form, templates leave forms out, and so ignore those of real text.
            self.train.iter_mut().flat_map(Sentence::words_mut).for_each(|word| word.set_form("_"));
        }
        drawn
    }

    /// The sentences of the files in the setting `model_labelled`, with contact details masked.
    pub(super) fn read_model_labelled(
        &self,
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let mut labelled = Vec::new();
        let options = ReadOptions { skip_errors: config.skip_invalid, ..ReadOptions::default() };
        for path in &config.model_labelled {
            let name = path.display().to_string();
            let mut sentences = options.read_stream(open_input(path)?, &name, observer)?;
            data::keep_trees(&mut sentences, config.skip_invalid, observer)?;
            if sentences.is_empty() {
                return Err(Error::Invalid(format!("{name} holds no sentence")));
            }
            scheme::check_labelled(&self.train, &sentences, &name)?;
            labelled.extend(sentences);
        }
        for sentence in &mut labelled {
            // Only the tokenizer reads comments, and it learns from the treebank alone.
            (sentence.is_model_labelled, sentence.comments) = (true, Vec::new());
        }
        mask_contacts(&mut labelled, &mut Random::new(!config.seed));
        Ok(labelled)
    }
}
