//! Scoring in batches, with caches and in stages, against the plain sum over each state's keys.

use super::{Decision, Lead, MarginFitter, Perceptron, Scoring, Stages, UNIT, Weights, lanes};
use crate::corpus::Sentence;
use crate::random::Random;
use crate::template::{
    Attribute, Columns, Keys, LaterStage, Plan, Selection, Valuation, WordSource, plan_of_pair,
};

type Atom = (u32, usize);

const TEMPLATES: &str = "bias\n{a, b}.{upos, feats, feats[Case], feats[*]}\na.upos + b.{upos, feats[*]}\n\
    a.feats[*] + b.feats[*]\na.{form, suffix(1), prefix(1), shape, length} + b.upos\n\
    a.form + b.form + a.upos + b.upos + a.feats + b.feats\na.upos == b.upos + bin(a.length, [2, 3])";

struct Pair {
    columns: Columns,
    offset: u64,
    classes: usize,
}

impl Valuation<Atom> for Pair {
    fn value(&self, atom: &Atom) -> u32 {
        self.columns.value(atom)
    }

    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        self.columns.values(atom, each);
    }

    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        self.columns.rows()
    }
}

impl Decision<Atom> for Pair {
    fn key_offset(&self) -> u64 {
        self.offset
    }

    fn may_skip(&self) -> bool {
        self.offset == 0
    }

    fn lead(&self, scores: &[i32]) -> Lead {
        Lead::of(scores[..self.classes].iter().copied().enumerate(), 0)
    }
}

struct Setting {
    plan: Plan<Atom>,
    attributes: Vec<Attribute>,
    pairs: Vec<Pair>,
    weights: Perceptron,
}

impl Setting {
    /// Random pairs of words, and weights from random updates for their features.
    fn new(classes: usize, count: usize, random: &mut Random) -> Self {
        let (plan, attributes) = plan_of_pair(TEMPLATES);
        let pair = |_| {
            let mut sentence = Sentence::from_forms([0; 2].map(|_| random.below(120).to_string()));
            for word in &mut sentence.words {
                word.set_upos(["N", "V", "A"][random.below(3)]);
                word.set_feats(["_", "Case=Nom", "Case=Acc|Number=Sing"][random.below(3)]);
            }
            let mut columns = Columns::default();
            columns.fill(&attributes, &sentence);
            Pair { columns, offset: random.below(2) as u64, classes }
        };
        let pairs = (0..count).map(pair).collect();
        let mut setting = Self { plan, attributes, pairs, weights: Perceptron::new(classes) };
        (0..count).for_each(|index| setting.update(index, random));
        setting
    }

    fn keys(&self, pair: &Pair) -> Vec<u64> {
        let all = self.plan.extractor(0..self.plan.templates.len());
        all.keys(pair, &mut Keys::default())
            .iter()
            .map(|key| key.wrapping_add(pair.offset))
            .collect()
    }

    fn update(&mut self, index: usize, random: &mut Random) {
        let (keys, class) = (self.keys(&self.pairs[index]), random.below(self.weights.width()));
        self.weights.update(&keys, class, (random.below(5) as i32 - 2) * UNIT);
    }

    fn plain_scores(&self, weights: &impl Weights) -> Vec<i32> {
        let row = |pair: &Pair| {
            let mut scores = vec![0; lanes(weights.width())];
            weights.add(&self.keys(pair), &mut scores);
            scores
        };
        self.pairs.iter().flat_map(row).collect()
    }

    /// The scores of all pairs, which are given to the stages `size` at a time.
    fn scores(
        &self,
        selection: &Selection,
        weights: &impl Weights,
        size: usize,
        scoring: &mut Scoring,
    ) -> Vec<i32> {
        let source = |&(address, column): &Atom| {
            Some(WordSource {
                address,
                column: column as u16,
                detail: self.attributes[column].detail(),
            })
        };
        let stages = Stages::new(&self.plan, &self.plan.serving(0), selection, source);
        let mut scores = vec![0; self.pairs.len() * lanes(weights.width())];
        for (pairs, scores) in
            self.pairs.chunks(size).zip(scores.chunks_mut(size * lanes(weights.width())))
        {
            stages.add(weights, pairs, scores, scoring);
        }
        scores
    }
}

#[test]
fn batches_and_caches_change_no_score_even_when_the_weights_change() {
    // One cache serves weights of every width.
    let (random, scoring, all) =
        (&mut Random::new(1), &mut Scoring::default(), &Selection::default());
    for classes in [3, 13, 40, 100] {
        let mut setting = Setting::new(classes, 150, random);
        for size in [1, 2, 5, 32, 150] {
            assert_eq!(
                setting.scores(all, &setting.weights, size, scoring),
                setting.plain_scores(&setting.weights)
            );
            setting.weights.tick();
            let table = setting.weights.freeze(3.0, 0.0);
            assert_eq!(setting.scores(all, &table, size, scoring), setting.plain_scores(&table));
            setting.update(size - 1, random);
        }
    }
    let work = scoring.take_work();
    assert!(0 < work.hits && work.hits < work.lookups && work.skipped == 0);
}

#[test]
fn fitted_margins_skip_stages_and_change_only_the_allowed_share_of_winners() {
    let setting = Setting::new(4, 3000, &mut Random::new(2));
    let templates =
        setting.plan.templates[12..].iter().map(|template| template.text.clone()).collect();
    let later = vec![LaterStage { templates, margin: f32::INFINITY }];
    let (mut selection, weights) = (Selection { dropped: Vec::new(), later }, &setting.weights);
    let mut scoring = Scoring::default();
    scoring.fitter = Some(MarginFitter::default());
    let exact = setting.scores(&selection, weights, 7, &mut scoring);
    assert_eq!(exact, setting.plain_scores(weights));
    scoring.fitter.take().unwrap().set_margins(&mut selection, 0.01, weights.unit());

    let staged = setting.scores(&selection, weights, 7, &mut scoring);
    assert_eq!(staged, setting.scores(&selection, weights, 1, &mut scoring));
    let (mut skipping, mut skipped, mut changed) = (0, 0, 0);
    for (pair, (exact, staged)) in setting.pairs.iter().zip(exact.chunks(8).zip(staged.chunks(8))) {
        assert!(pair.may_skip() || exact == staged);
        skipping += usize::from(pair.may_skip());
        skipped += usize::from(exact != staged);
        changed += usize::from(pair.lead(exact).winner != pair.lead(staged).winner);
    }
    assert!(
        (1..=skipping / 100).contains(&changed) && skipped > 10 * changed,
        "{changed} {skipped}"
    );
}
