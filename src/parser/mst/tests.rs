use std::cell::Cell;
use std::sync::LazyLock;

use super::{Advice, Advised, Parser, Settings, Splitter, Worker};
use crate::corpus::{Label, Sentence, read_conllu};
use crate::progress::Silent;
use crate::random::Random;
use crate::stored::Store;
use crate::syntax::{Language, Sources};

fn sample(part: &str) -> Vec<Sentence> {
    read_conllu(format!("data/sample-{part}.conllu"), &Silent).unwrap()
}

fn shipped(name: &str) -> Sources {
    Sources::open(Language::Features, name).unwrap()
}

fn train(sentences: &[Sentence], features: Sources) -> Parser {
    Parser::train(sentences, &[], features, &Settings::default(), 1, None, &Silent).unwrap()
}

static PARSER: LazyLock<Parser> = LazyLock::new(|| train(&sample("train"), shipped("mst")));

/// The share of words that get their head and label.
fn accuracy(parser: &Parser, gold: &[Sentence]) -> f64 {
    let (mut worker, mut right, mut all) = (Worker::default(), 0, 0);
    for gold in gold {
        let mut parsed = gold.clone();
        parser.parse_advised(&mut parsed, false, None, &mut worker, &Silent).unwrap();
        right += parsed.words.iter().zip(&gold.words).filter(|(a, b)| a == b).count();
        all += gold.words.len();
    }
    right as f64 / all as f64
}

/// The words of `sentences` in one sentence without arcs.
fn run_together(sentences: &[Sentence]) -> Sentence {
    let mut words: Vec<_> = sentences.iter().flat_map(|s| s.words.clone()).collect();
    words.iter_mut().for_each(|word| (word.head, word.deprel) = (None, "_".into()));
    Sentence { words, ..Sentence::default() }
}

#[test]
fn it_learns_and_survives_being_stored() {
    let stored = Parser::from_bytes(&PARSER.to_bytes().unwrap()).unwrap();
    assert!(accuracy(&stored, &sample("train")) > 0.98);
    assert!(accuracy(&stored, &sample("test")) > 0.75);
    assert_eq!(accuracy(&stored, &sample("test")), accuracy(&PARSER, &sample("test")));
}

#[test]
fn it_learns_from_partial_trees() {
    let (mut partial, mut random) = (sample("train"), Random::new(3));
    for word in partial.iter_mut().flat_map(|sentence| &mut sentence.words) {
        match random.below(5) {
            0 => (word.head, word.deprel) = (None, "_".into()),
            1 => word.deprel = "_".into(),
            _ => {}
        }
    }
    assert!(accuracy(&train(&partial, shipped("mst")), &sample("train")) > 0.85);
}

#[test]
fn the_pruner_keeps_the_gold_arcs_of_unseen_sentences() {
    let (mut worker, mut lost, mut kept, mut all) = (Worker::default(), 0, 0, 0);
    for sentence in sample("test") {
        PARSER.search(&sentence, false, None, &mut worker, &Silent).unwrap();
        let arcs = &worker.candidates.arcs;
        let gold = sentence.words.iter().zip(1..).map(|(w, dep)| (w.head.unwrap() as u32, dep));
        lost += gold.filter(|arc| !arcs.contains(arc)).count();
        kept += arcs.len();
        all += sentence.words.len().pow(2);
    }
    assert_eq!(lost, 0);
    assert!(kept < all);
}

#[test]
fn any_words_get_one_tree_that_keeps_the_given_arcs() {
    let words = run_together(&sample("test")).words;
    let (mut random, mut worker) = (Random::new(7), Worker::default());
    let mut narrow = PARSER.clone();
    narrow.cut.candidates = 1;
    for round in 0..1000 {
        let mut given = Sentence::default();
        let length = 1 + random.below(12);
        given.words.extend((0..length).map(|_| words[random.below(words.len())].clone()));
        for word in &mut given.words {
            word.head = Some(random.below(4 * length)).filter(|&head| head <= length);
            word.deprel = ["_", "_", "_", "obj", "unheard"][random.below(5)].into();
        }
        let (mut parsed, sound) = (given.clone(), given.check_tree(true).is_ok());
        [&*PARSER, &narrow][round % 2]
            .parse_advised(&mut parsed, true, None, &mut worker, &Silent)
            .unwrap();
        parsed.check_tree(false).unwrap();
        for (before, after) in given.words.iter().zip(&parsed.words) {
            assert!(!sound || before.head.is_none() || before.head == after.head);
            if before.deprel == "_" {
                assert_eq!(after.head == Some(0), after.deprel == "root");
            } else {
                assert_eq!(before.deprel, after.deprel);
            }
        }
    }
}

#[test]
fn a_long_sentence_keeps_a_bounded_number_of_arcs_for_each_word() {
    let (mut sentence, mut worker) = (run_together(&sample("train")), Worker::default());
    sentence.words = sentence.words.iter().cycle().take(3000).cloned().collect();
    PARSER.parse_advised(&mut sentence, false, None, &mut worker, &Silent).unwrap();
    sentence.check_tree(false).unwrap();
    assert!(worker.candidates.arcs.len() <= 3000 * (Settings::default().candidates + 1));
}

#[test]
fn the_reasons_for_an_arc_add_up_to_its_lead() {
    for sentence in &sample("test")[..4] {
        let mut parsed = sentence.clone();
        PARSER.parse_advised(&mut parsed, false, None, &mut Worker::default(), &Silent).unwrap();
        for (index, word) in parsed.words.iter().enumerate() {
            let found = PARSER.explain(sentence, index, false, None).unwrap();
            let (chosen, rival) = (found.chosen, found.rival.unwrap());
            let head = sentence.name_word(word.head.unwrap());
            assert_eq!(chosen.0, format!("{} of {head}", word.deprel));
            assert_ne!(chosen.0, rival.0);
            let lead: f32 = found.reasons.iter().map(|it| it.weights[0] - it.weights[1]).sum();
            assert!((lead - (chosen.1 - rival.1)).abs() < 0.01);
        }
        assert!(PARSER.explain(sentence, sentence.words.len(), false, None).is_none());
    }
}

#[test]
fn reasons_spell_their_values() {
    let templates = "dep.form + head.upos + direction + distance\nbetween.count(upos[*])";
    let features = Sources::from_text(Language::Features, "test", templates).unwrap();
    let sentences = sample("train");
    let (parser, sentence) = (train(&sentences, features), &sentences[0]);
    let found = parser.explain(sentence, 0, false, None).unwrap();
    let head = found.chosen.0.rsplit('/').next().unwrap().parse::<usize>().unwrap();
    let form = sentence.words[0].form().to_lowercase();
    let values = [&form, sentence.words[head - 1].upos(), "left", &format!("-{}", head - 1)];
    assert!(found.reasons.iter().any(|reason| reason.values == values), "{found:?}");
}

/// Knows the tree.
struct Gold<'a>(&'a Sentence);

impl Advice for Gold<'_> {
    fn arc(&self, head: usize, dep: usize) -> f32 {
        if self.0.words[dep - 1].head == Some(head) { 0.0 } else { -5.0 }
    }

    fn label(&self, _: usize, dep: usize, label: Label) -> f32 {
        if self.0.words[dep - 1].deprel == PARSER.labels.name(label) { 0.0 } else { -5.0 }
    }
}

/// Has no opinion, and counts the arcs that it is asked about.
#[derive(Default)]
struct Counting(Cell<usize>);

impl Advice for Counting {
    fn arc(&self, _: usize, _: usize) -> f32 {
        self.0.set(self.0.get() + 1);
        0.0
    }

    fn label(&self, _: usize, _: usize, _: Label) -> f32 {
        0.0
    }
}

#[test]
fn the_arcs_that_are_scored_grow_linearly_and_a_far_given_head_stays() {
    let words = run_together(&sample("train")).words;
    let [short, long] = [700, 1400].map(|length| {
        let (mut sentence, advice) = (Sentence::default(), Counting::default());
        sentence.words.extend(words.iter().cycle().take(length).cloned());
        sentence.words.iter_mut().for_each(|word| (word.head, word.deprel) = (None, "_".into()));
        sentence.words[0].head = Some(length);
        PARSER
            .parse_advised(&mut sentence, true, Some(&advice), &mut Worker::default(), &Silent)
            .unwrap();
        sentence.check_tree(false).unwrap();
        assert_eq!(sentence.words[0].head, Some(length));
        advice.0.get()
    });
    assert!(long < short * 21 / 10, "{short} {long}");
}

#[test]
fn without_training_advice_decides_alone() {
    let (sentences, settings) = (sample("train"), Settings { epochs: 0, ..Settings::default() });
    let [train, dev] = [&sentences[..], &[]].map(|sentences| Advised { sentences, advice: &[] });
    let parser = Parser::train_advised(train, dev, shipped("mst"), &settings, 1, None, &Silent);
    let (parser, mut worker) = (parser.unwrap(), Worker::default());
    for gold in &sentences {
        let mut parsed = gold.clone();
        parser.parse_advised(&mut parsed, false, Some(&Gold(gold)), &mut worker, &Silent).unwrap();
        assert_eq!(&parsed, gold);
    }
}

#[test]
fn the_splitter_finds_sentences_and_cuts_only_between_tokens() {
    let (sentences, settings) = (sample("train"), Settings::default());
    let features = shipped(Splitter::FEATURES);
    let splitter = Splitter::train([&sentences, &[]], features, &settings, 1, None, &Silent);
    let stored = splitter.unwrap().to_bytes().unwrap();
    let splitter = Splitter::from_bytes(&stored).unwrap();
    let (mut passage, mut worker) = (run_together(&sentences[..12]), Worker::default());
    passage.words.iter_mut().for_each(|word| word.margin = Some(0.0.into()));
    let starts: Vec<_> =
        (1..12).map(|count| run_together(&sentences[..count]).words.len()).collect();
    assert_eq!(splitter.starts(&passage, &mut worker, &Silent).unwrap(), starts);
    passage.words[starts[3] - 1].margin = None;
    assert!(!splitter.starts(&passage, &mut worker, &Silent).unwrap().contains(&starts[3]));
}
