//! How training mixes model-labelled sentences with those of the treebank.
//!
//! There may be a hundred times as many of them. So each epoch has the whole treebank and only a share of
//! them, and the last epoch has hardly any, so that training ends on the treebank.

use super::context::TrainContext;
use crate::hash;

/// The last epoch takes this part of the usual share.
const LAST_EPOCH: f64 = 0.2;

impl TrainContext<'_> {
    /// Whether the training sentence at `index` is learned in `epoch`, which is counted from 1 to `epochs`.
    pub(crate) fn is_in_epoch(&self, index: usize, epoch: usize, epochs: usize) -> bool {
        if !self.train[index].is_model_labelled {
            return true;
        }
        let share = (self.model_labelled_passes / epochs as f64).min(1.0);
        let part = if epoch == epochs && epochs > 1 { LAST_EPOCH } else { 1.0 };
        // The epochs take their shares in turn, so every sentence comes up equally often.
        let place = (hash::mix(index as u64 + 1) >> 11) as f64 / (1u64 << 53) as f64;
        (place - share * (epoch - 1) as f64).rem_euclid(1.0) < part * share
    }

    /// The context without the model-labelled sentences, which come last.
    pub(crate) fn without_model_labelled(&self) -> Self {
        let end = self.train.partition_point(|sentence| !sentence.is_model_labelled);
        Self { train: &self.train[..end], ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::TrainContext;
    use crate::corpus::Sentence;

    #[test]
    fn each_epoch_has_the_treebank_and_its_turn_of_the_model_labelled_sentences() {
        let sentence = |index| Sentence { is_model_labelled: index >= 10, ..Sentence::default() };
        let train = Vec::from_iter((0..1010).map(sentence));
        let context = TrainContext { model_labelled_passes: 2.25, ..TrainContext::of(&train) };
        let times = |index| (1..=8).filter(|&epoch| context.is_in_epoch(index, epoch, 9)).count();
        assert!((0..1010).all(|index| times(index) == if index < 10 { 8 } else { 2 }));
        let last = (10..1010).filter(|&index| context.is_in_epoch(index, 9, 9)).count();
        assert!((30..70).contains(&last), "{last}");
        assert_eq!(context.without_model_labelled().train.len(), 10);
    }
}
