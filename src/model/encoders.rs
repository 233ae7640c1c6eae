//! Loads the pretrained encoders that models name.

use std::path::PathBuf;

use super::Model;
use crate::config::Step;
use crate::error::{Error, Result};
use crate::neural::{EncoderInput, load_encoders};
use crate::progress::Observer;

impl Model {
    /// The pretrained encoders that it reads, each as `NAME@COMMIT` or as the name of a folder.
    pub fn encoders(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.encoder_inputs().map(|it| it.source.to_string()));
        names.dedup();
        names
    }

    fn encoder_inputs(&self) -> impl Iterator<Item = &EncoderInput> {
        [Step::Tagger, Step::Parser]
            .into_iter()
            .filter_map(|it| self.0.network(it)?.encoder_input())
    }

    /// Loads the pretrained encoders that `models` read. Models with the same encoder share one copy.
    ///
    /// Each of `folders` must have the checksum of one of the encoders. The others are taken from the user's
    /// cache, or downloaded. An [`Annotator`](crate::Annotator) does that by itself, so this
    /// is needed only to give folders, or to show progress.
    pub fn load_encoders<'a>(
        models: impl IntoIterator<Item = &'a Self>,
        folders: &[PathBuf],
        observer: &dyn Observer,
    ) -> Result<()> {
        let inputs = Vec::from_iter(models.into_iter().flat_map(Self::encoder_inputs));
        if inputs.is_empty() && !folders.is_empty() {
            return Err(Error::option("encoder", "needs a model that was trained with an encoder"));
        }
        load_encoders(&inputs, folders, observer)
    }
}
