//! The pretrained encoder of a training.

use super::TrainingPlan;
use crate::config::Step;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::neural::{EncoderInput, load_encoders};
use crate::progress::Observer;

const UNREAD: &str = "only a network reads an encoder, and these settings train none; take the \
    preset `accurate`, or distil a `fast` model from one that has it";

impl TrainingPlan<'_> {
    /// Fails if an encoder is named, and no network would read it.
    pub(super) fn check_encoder(&self) -> Result<()> {
        if self.config.encoder.is_some() && !self.has_network() && self.earlier_encoder().is_none()
        {
            return Err(Error::Invalid(UNREAD.to_owned()));
        }
        Ok(())
    }

    fn earlier_encoder(&self) -> Option<&EncoderInput> {
        let input = |step| self.from?.network(step)?.encoder_input();
        input(Step::Parser).or_else(|| input(Step::Tagger))
    }

    /// The encoder that the settings name, or else that of the model to start from. It is loaded, and
    /// its vectors are measured on `train`.
    pub(super) fn open_encoder(
        &self,
        train: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<Option<EncoderInput>> {
        let (earlier, layers) = (self.earlier_encoder(), self.config.neural.encoder_layers);
        match &self.config.encoder {
            Some(setting) => {
                let input = EncoderInput::open(setting, layers, earlier, train, observer)?;
                if !self.has_network() && !earlier.is_some_and(|it| it.is_same(&input)) {
                    return Err(Error::Invalid(UNREAD.to_owned()));
                }
                Ok(Some(input))
            }
            None if !self.has_network() => Ok(None),
            None => load_encoders(earlier.as_slice(), &[], observer).map(|()| earlier.cloned()),
        }
    }
}
