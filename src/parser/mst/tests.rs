use std::sync::LazyLock;

use super::{MstSpec, Parser, Settings, Splitter, SplitterSpec, Worker};
use crate::corpus::{Label, Sentence, Word, read_conllu};
use crate::learn::TrainContext;
use crate::neural::{ArcScores, NetworkOutput, NetworkSpec};
use crate::parser::Request;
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
    let spec = MstSpec { templates: features, settings: &Settings::default(), from: None };
    let network =
        NetworkSpec { settings: &Default::default(), tags: None, from: None, transformer: None };
    spec.train(&TrainContext::of(sentences), &network).unwrap().0
}

static PARSER: LazyLock<Parser> = LazyLock::new(|| train(&sample("train"), shipped("mst")));

/// The share of words that get their head and label.
fn accuracy(parser: &Parser, gold: &[Sentence]) -> f64 {
    let (mut worker, mut right, mut total) = (Worker::default(), 0, 0);
    for gold in gold {
        let mut parsed = gold.clone();
        parser.parse(&mut parsed, &Request::plain(), &mut worker).unwrap();
        right += parsed.words.iter().zip(&gold.words).filter(|(a, b)| a == b).count();
        total += gold.words.len();
    }
    right as f64 / total as f64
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
    let (mut worker, mut lost, mut kept, mut total) = (Worker::default(), 0, 0, 0);
    for sentence in sample("test") {
        PARSER.search(&sentence, &Request::plain(), &mut worker).unwrap();
        let arcs = &worker.candidates;
        let gold = sentence.words.iter().zip(1..).map(|(w, dep)| (w.head.unwrap() as u32, dep));
        lost += gold.filter(|arc| !arcs.contains(arc)).count();
        kept += arcs.len();
        total += sentence.words.len().pow(2);
    }
    assert_eq!(lost, 0);
    assert!(kept < total);
}

#[test]
fn any_words_get_one_tree_that_keeps_the_given_arcs() {
    let words = run_together(&sample("test")).words;
    let (mut random, mut worker) = (Random::new(7), Worker::default());
    let narrow = Parser { candidates: 1, ..PARSER.clone() };
    for round in 0..1000 {
        let mut given = Sentence::default();
        let length = 1 + random.below(12);
        given.words.extend((0..length).map(|_| words[random.below(words.len())].clone()));
        for word in &mut given.words {
            word.head = Some(random.below(4 * length)).filter(|&head| head <= length);
            word.deprel = ["_", "_", "_", "obj", "unheard"][random.below(5)].into();
        }
        let (mut parsed, is_tree) = (given.clone(), given.check_tree(true).is_ok());
        let request = Request { keep_arcs: true, ..Request::plain() };
        [&*PARSER, &narrow][round % 2].parse(&mut parsed, &request, &mut worker).unwrap();
        parsed.check_tree(false).unwrap();
        for (before, after) in given.words.iter().zip(&parsed.words) {
            assert!(!is_tree || before.head.is_none() || before.head == after.head);
            if before.deprel == "_" {
                assert_eq!(after.head == Some(0), after.deprel == "root");
            } else {
                assert_eq!(before.deprel, after.deprel);
            }
        }
    }
}

#[test]
fn the_reasons_for_an_arc_add_up_to_its_lead() {
    for sentence in &sample("test")[..4] {
        let mut parsed = sentence.clone();
        PARSER.parse(&mut parsed, &Request::plain(), &mut Worker::default()).unwrap();
        for (index, word) in parsed.words.iter().enumerate() {
            let found = PARSER.explain(sentence, index, &Request::plain()).unwrap();
            let (chosen, rival) = (found.chosen, found.rival.unwrap());
            let head = sentence.name_word(word.head.unwrap());
            assert_eq!(chosen.0, format!("{} of {head}", word.deprel));
            assert_ne!(chosen.0, rival.0);
            let lead: f32 = found
                .contributions
                .iter()
                .map(|contribution| contribution.weights[0] - contribution.weights[1])
                .sum();
            assert!((lead - (chosen.1 - rival.1)).abs() < 0.01);
        }
        assert!(PARSER.explain(sentence, sentence.words.len(), &Request::plain()).is_none());
    }
}

#[test]
fn reasons_spell_their_values() {
    let templates = "dep.form + head.upos + direction + distance\nbetween.count(upos[*])";
    let features = Sources::from_text(Language::Features, "test", templates).unwrap();
    let sentences = sample("train");
    let (parser, sentence) = (train(&sentences, features), &sentences[0]);
    let found = parser.explain(sentence, 0, &Request::plain()).unwrap();
    let head = found.chosen.0.rsplit('/').next().unwrap().parse::<usize>().unwrap();
    let form = sentence.words[0].form().to_lowercase();
    let values = [&form, sentence.words[head - 1].upos(), "left", &format!("-{}", head - 1)];
    assert!(
        found.contributions.iter().any(|contribution| contribution.values == values),
        "{found:?}"
    );
}

#[test]
fn the_heads_that_are_scored_and_kept_for_a_word_are_bounded_and_a_far_given_head_stays() {
    let (mut sentence, mut worker) = (run_together(&sample("train")), Worker::default());
    sentence.words = sentence.words.iter().cycle().take(2500).cloned().collect();
    sentence.words[0].head = Some(2500);
    let request = Request { keep_arcs: true, ..Request::plain() };
    PARSER.parse(&mut sentence, &request, &mut worker).unwrap();
    sentence.check_tree(false).unwrap();
    assert_eq!(sentence.words[0].head, Some(2500));
    assert!(worker.candidates.len() <= 2500 * (Settings::default().candidates + 1));
    // The ranking has held all the scored heads of each word in turn.
    assert!((600..=1200).contains(&worker.ranking.capacity()), "{}", worker.ranking.capacity());
}

#[test]
fn without_weights_the_network_decides_alone() {
    let sentences = sample("train");
    let spec = MstSpec { templates: shipped("mst"), settings: &Settings::default(), from: None };
    let parser = spec.untrained(&TrainContext::of(&sentences)).unwrap();
    for gold in &sentences {
        let label = |name: &str| usize::from(parser.labels.id(name).unwrap());
        let arcs: Vec<_> =
            gold.words.iter().map(|word| (word.head.unwrap(), label(&word.deprel))).collect();
        let mut output = NetworkOutput::default();
        output.arcs = Some(ArcScores::sure_of(&arcs, parser.labels.len()));
        let mut parsed = run_together(std::slice::from_ref(gold));
        let request = Request { network: Some(&output), ..Request::plain() };
        parser.parse(&mut parsed, &request, &mut Worker::default()).unwrap();
        assert_eq!(parsed.words, gold.words);
    }
}

#[test]
fn the_templates_skip_a_word_only_if_the_network_leads_by_enough() {
    // The network gives each word its right head and one and the same label, with a lead of five nats.
    let gold = &sample("train")[0];
    let label = usize::from(PARSER.labels.all().find(|&id| PARSER.labels.is_inner(id)).unwrap());
    let arcs: Vec<_> = gold.words.iter().map(|word| (word.head.unwrap(), label)).collect();
    let mut output = NetworkOutput::default();
    output.arcs = Some(ArcScores::sure_of(&arcs, PARSER.labels.len()));
    let request = Request { network: Some(&output), ..Request::plain() };
    let run = |lead: f32, network_weight: f32| {
        let mut parser = Parser { network_weight, ..PARSER.clone() };
        parser.defer_to_network(lead);
        let (parser, mut parsed) =
            (Parser::from_bytes(&parser.to_bytes().unwrap()).unwrap(), gold.clone());
        parser.parse(&mut parsed, &request, &mut Worker::default()).unwrap();
        let follows =
            |word: &Word| word.head == Some(0) || word.deprel == parser.labels.name(label as Label);
        let reasons = parser.explain(gold, 0, &request).unwrap().contributions;
        (parsed.words.iter().all(follows), reasons.len() == 1)
    };
    assert_eq!(run(4.9, 11.0), (true, true));
    assert_eq!(run(5.1, 11.0), (false, false));
    assert_eq!(run(4.9, 1.0), (false, false));
}

#[test]
fn the_splitter_finds_sentences_and_cuts_only_between_tokens() {
    let (sentences, settings) = (sample("train"), Settings::default());
    let spec = SplitterSpec::new(shipped(Splitter::FEATURES), &settings, None);
    let stored = spec.train(&TrainContext::of(&sentences)).unwrap().to_bytes().unwrap();
    let (splitter, passage) =
        (Splitter::from_bytes(&stored).unwrap(), run_together(&sentences[..12]));
    let found = |end_log_odds: &[_]| {
        splitter.starts(&passage, end_log_odds, &Request::plain(), &mut Worker::default()).unwrap()
    };
    let starts: Vec<_> =
        (1..12).map(|count| run_together(&sentences[..count]).words.len()).collect();
    let mut end_log_odds = vec![Some(0.0); passage.words.len()];
    assert_eq!(found(&end_log_odds), starts);
    end_log_odds[starts[3] - 1] = None;
    assert!(!found(&end_log_odds).contains(&starts[3]));
}
