//! Trains the perceptron that ranks candidate lemmas.

use crate::error::Result;
use crate::learn::Epochs;
use crate::linear::{Perceptron, UNIT, WeightTable};
use crate::progress::Observer;
use crate::random::Random;
use crate::tagger::features::single_score;
use crate::tagger::settings::Settings;

const EPOCHS: usize = 6;

/// The features of each candidate lemma of one word, the right one first.
pub(super) type Ranking = Vec<Vec<u64>>;

pub(super) fn train_lemmatizer(
    rankings: &mut [Ranking],
    from: Option<&WeightTable>,
    settings: &Settings,
    random: &mut Random,
    observer: &dyn Observer,
) -> Result<WeightTable> {
    let mut weights = Perceptron::starting_from(from, 1);
    let margin = (settings.margin * UNIT as f32 / 2.0) as i32;
    let learn = |weights: &mut Perceptron, epoch| {
        random.shuffle(rankings);
        for ranking in &*rankings {
            weights.drop_out(settings.dropout / 2.0, random.next());
            rank(weights, ranking, margin);
            weights.tick();
        }
        observer.advance("lemmatizer", epoch, EPOCHS)
    };
    let freeze =
        |weights: &Perceptron| weights.freeze(weights.largest_scale(), settings.prune / 2.0);
    Epochs::new("lemmatizer", EPOCHS, observer).run(&mut weights, learn, freeze, None)
}

fn rank(weights: &mut Perceptron, ranking: &Ranking, margin: i32) {
    let rivals = ranking[1..].iter().map(|keys| (single_score(weights, keys), keys));
    if let Some((best, rival)) = rivals.max_by_key(|&(score, _)| score)
        && single_score(weights, &ranking[0]) <= best + margin
    {
        weights.update(&ranking[0], 0, UNIT);
        weights.update(rival, 0, -UNIT);
    }
}
