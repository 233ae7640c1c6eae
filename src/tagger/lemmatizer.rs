//! Chooses the lemma of a form with a given tag.
//!
//! A pair seen in training gets its commonest lemma. For any other, the rules of the form's other
//! tags, of the guesser and of the lexicon propose lemmas, and a perceptron ranks them by evidence
//! such as whether the lemma is known (after Müller et al. 2015).

use super::Settings;
use super::candidates::{Candidate, odds};
use super::context::Context;
use super::dictionary::Style;
use super::profile::{Knowledge, Profile};
use super::rules::{Casing, Rule, RuleId, Spelling};
use super::tags::TagId;
use super::trained::Scheme;
use super::vocabulary::CLUES;
use crate::error::Result;
use crate::learn::Epochs;
use crate::linear::{Perceptron, Table, UNIT, Weights};
use crate::progress::Observer;
use crate::random::Random;
use crate::template::Keys;

/// The most lemmas that the guesser proposes, apart from known ones.
const GUESSES: usize = 6;
const EPOCHS: usize = 6;

pub(super) struct Proposal {
    pub(super) text: String,
    /// The values of [`CLUES`].
    pub(super) clues: [u32; CLUES.len()],
}

/// A rule that the guesser proposes.
struct Guessed {
    rule: RuleId,
    probability: f32,
    /// The longest suffix with this rule and the very tag, plus 1.
    depth: usize,
}

impl Knowledge<'_> {
    /// The lemmas that `form` may have with `tag`: at least one.
    pub(super) fn proposals(&self, form: &Spelling, tag: TagId) -> Vec<Proposal> {
        let (anatomy, rules) = (&self.scheme.anatomy, &self.scheme.inventory.rules);
        let (parts, entries) = (anatomy.of(tag), self.dictionary.entries(&form.lower));
        let sure = |text| vec![Proposal { text, clues: Default::default() }];
        let style = Style::of(form);
        let mut same =
            entries.iter().filter(|entry| entry.analysis.tag == tag && entry.style == style);
        if let Some(text) = same.find_map(|entry| rules.get(entry.analysis.rule?).apply(form)) {
            return sure(text);
        }

        const SEEN: usize = 4;
        const LISTED: usize = 5;
        const ODDS: usize = 6;
        let mut proposals: Vec<Proposal> = Vec::new();
        let mut propose = |rule: &Rule, column: usize, values: &[u32], only_known: bool| {
            let Some(text) = rule.apply(form) else { return };
            let place = proposals.iter().position(|proposal| proposal.text == text);
            let place = place.or_else(|| {
                let lower = text.to_lowercase();
                let kin = self.dictionary.paradigm(&lower).iter();
                let known = kin.map(|&tag| 1 + u32::from(anatomy.of(tag).upos == parts.upos)).max();
                let is_form = lower != form.lower && self.upos(&lower).is_some();
                let (casing, edit) = rule.symbols();
                let clues = [edit, casing, known.unwrap_or(0), is_form.into(), 0, 0, 0, 0, 0];
                (known.is_some() || !only_known).then(|| {
                    proposals.push(Proposal { text, clues });
                    proposals.len() - 1
                })
            });
            let Some(place) = place else { return };
            let clues = &mut proposals[place].clues[column..column + values.len()];
            if clues[0] == 0 || (column != ODDS && clues[0] < values[0]) {
                clues.copy_from_slice(values);
            }
        };
        for (rank, guessed) in self.guessed_rules(form, tag).into_iter().enumerate() {
            let values =
                [1 + u32::from(odds(guessed.probability)), 1 + rank as u32, guessed.depth as u32];
            propose(rules.get(guessed.rule), ODDS, &values, rank >= GUESSES);
        }
        for casing in [Casing::Lower, Casing::Kept] {
            propose(&Rule::copy(casing), SEEN, &[0], false);
        }
        for entry in entries {
            let Some(rule) = entry.analysis.rule else { continue };
            let same_upos = anatomy.of(entry.analysis.tag).upos == parts.upos;
            let closeness = 1 + u32::from(same_upos) + u32::from(entry.analysis.tag == tag);
            propose(rules.get(rule), SEEN, &[closeness], false);
        }
        for reading in self.readings(form).into_iter().filter(|reading| !reading.lemma.is_empty()) {
            let closeness = 1
                + u32::from(reading.upos == parts.symbols.0)
                + u32::from((reading.upos, reading.feats) == parts.symbols);
            propose(&Rule::between(form, &reading.lemma), LISTED, &[closeness], false);
        }
        if proposals.is_empty() { sure(form.unchanged()) } else { proposals }
    }

    /// The rules of words that end like `form` and have the UPOS of `tag`, likeliest first.
    fn guessed_rules(&self, form: &Spelling, tag: TagId) -> Vec<Guessed> {
        let (anatomy, rules) = (&self.scheme.anatomy, &self.scheme.inventory.rules);
        let (mut guessed, upos) = (Vec::<Guessed>::new(), anatomy.of(tag).upos);
        self.dictionary.guesser.guess(form, 0.0, |guess| {
            let Some(rule) = guess.analysis.rule else { return };
            if anatomy.of(guess.analysis.tag).upos != upos
                || rules.get(rule).pieces(&form.lower).is_none()
            {
                return;
            }
            let place = guessed.iter().position(|other| other.rule == rule).unwrap_or_else(|| {
                guessed.push(Guessed { rule, probability: 0.0, depth: 0 });
                guessed.len() - 1
            });
            let same = guess.analysis.tag == tag;
            guessed[place].probability += guess.share * if same { 1.0 } else { 0.02 };
            guessed[place].depth = guessed[place].depth.max(usize::from(same) * (guess.depth + 1));
        });
        let total: f32 = guessed.iter().map(|rule| rule.probability).sum();
        guessed.iter_mut().for_each(|rule| rule.probability /= total.max(f32::MIN_POSITIVE));
        guessed.sort_by(|one, other| other.probability.total_cmp(&one.probability));
        guessed
    }
}

/// The features of one proposal.
pub(super) fn keys<'k>(
    scheme: &Scheme,
    word: &Profile,
    tag: TagId,
    proposal: &Proposal,
    space: &'k mut Keys,
) -> &'k [u64] {
    let (words, candidate) = ([word], Candidate::bare(tag));
    let context = Context::new(scheme, &words, &[], &[]).about(&candidate);
    scheme.templates.lemma.keys(&Context { lemma: Some(proposal), ..context }, space)
}

/// The sum of the weights of `keys` in a model with one class.
#[inline]
pub(super) fn score(weights: &impl Weights, keys: &[u64]) -> i32 {
    let mut scores = [0; 8];
    weights.add(keys, &mut scores);
    scores[0]
}

/// The features of each proposal for one word, the right one first.
pub(super) type Ranking = Vec<Vec<u64>>;

pub(super) fn learn(
    rankings: &mut [Ranking],
    from: Option<&Table>,
    settings: &Settings,
    random: &mut Random,
    observer: &dyn Observer,
) -> Result<Table> {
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
    let freeze = |weights: &Perceptron| weights.freeze(weights.finest_unit(), settings.prune / 2.0);
    Epochs::new("lemmatizer", EPOCHS, observer).run(&mut weights, learn, freeze, None)
}

fn rank(weights: &mut Perceptron, ranking: &Ranking, margin: i32) {
    let rivals = ranking[1..].iter().map(|keys| (score(weights, keys), keys));
    if let Some((best, rival)) = rivals.max_by_key(|&(score, _)| score)
        && score(weights, &ranking[0]) <= best + margin
    {
        weights.update(&ranking[0], 0, UNIT);
        weights.update(rival, 0, -UNIT);
    }
}
