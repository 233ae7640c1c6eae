//! Trains the perceptron that ranks candidate lemmas.
//!
//! With the right tags alone, it would learn that a plural noun always loses an ending, and would make up a
//! singular for every name that the tagger takes for a plural. So it also learns from the tagger's mistakes.

use hashbrown::HashSet;

use super::examples::{Examples, GoldWord};
use crate::error::Result;
use crate::learn::{Epochs, TrainContext};
use crate::linear::{Perceptron, UNIT, WeightTable};
use crate::progress::Observer;
use crate::random::Random;
use crate::tagger::dictionary::Lookup;
use crate::tagger::features::{FeatureSpace, single_score};
use crate::tagger::inventory::{Spelling, TagId};
use crate::tagger::lemmatizer::LemmaCandidate;
use crate::tagger::settings::Settings;
use crate::template::Keys;

const EPOCHS: usize = 6;

/// The features of each candidate lemma of one word, the right one first.
pub(super) type Ranking = Vec<Vec<u64>>;

/// A ranking for each distinct form of each fold: with its right tag, and with the tag in `predicted`.
pub(super) fn rankings(
    space: &FeatureSpace,
    context: &TrainContext,
    examples: &Examples,
    answers: &[Vec<GoldWord>],
    predicted: &[Vec<TagId>],
) -> Result<Vec<Ranking>> {
    let (mut rankings, mut ranked, mut keys) = (Vec::new(), HashSet::new(), Keys::default());
    for fold in &examples.folds {
        context.observer.poll()?;
        let lookup = fold.lookup(&space.inventory, context);
        let words = fold.sentences.clone().flat_map(|index| {
            let words = context.train[index].words.iter().zip(&examples.sentences[index]);
            words.zip(answers[index].iter().zip(&predicted[index]))
        });
        for ((word, &(id, _)), (answer, &chosen)) in words {
            let Some((gold, rule)) = answer.gold.zip(answer.rule) else { continue };
            for tag in [gold.tag, chosen].into_iter().filter(|&tag| ranked.insert((id, tag, rule)))
            {
                let form = Spelling::new(&word.form);
                let Some(lemma) = space.inventory.rules.get(rule).apply(&form) else { continue };
                let features = |lemma: &LemmaCandidate| {
                    lemma.keys(space, &examples.infos[id], tag, &mut keys).to_vec()
                };
                let lemmas = lemma_choice(space, &lookup, &form, tag, &lemma, tag != gold.tag);
                rankings.extend(lemmas.map(|lemmas| lemmas.iter().map(features).collect()));
            }
        }
    }
    Ok(rankings)
}

/// The candidate lemmas of a form with the best one first, if it is among several. The best one is the
/// right `lemma`. Where a wrong tag rules that out, it is the form itself.
fn lemma_choice(
    space: &FeatureSpace,
    lookup: &Lookup,
    form: &Spelling,
    tag: TagId,
    lemma: &str,
    is_wrong_tag: bool,
) -> Option<Vec<LemmaCandidate>> {
    let mut lemmas = lookup.lemma_candidates(form, tag, space.templates.reads_attestation);
    let find = |text: &str| lemmas.iter().position(|candidate| candidate.text == text);
    let unchanged = if lemma.starts_with(char::is_uppercase) { &*form.cased } else { &form.lower };
    let best = find(lemma).or_else(|| find(unchanged).filter(|_| is_wrong_tag))?;
    lemmas.swap(0, best);
    (lemmas.len() > 1).then_some(lemmas)
}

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
