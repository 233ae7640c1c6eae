//! Whole networks, trained on a toy language.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::boundaries::{BoundaryClass, BoundaryNetwork};
use super::dataset::{Dataset, ExampleSource, GoldClasses};
use super::encoder::EncoderShape;
use super::network::NetworkShape;
use super::outputs::ActionExample;
use super::tensor::{Graph, check_gradient, log_softmax};
use super::{
    ActionScorer, ActionShape, Network, NetworkOutput, Passage, Schedule, Settings, Task, Training,
    Worker, best,
};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::{DevScore, TrainContext};
use crate::lexicon::{Clusters, Vectors};
use crate::progress::{Event, Observer, Silent};
use crate::random::Random;
use crate::stored::Store;

const ENDINGS: [&str; 3] = ["ul", "ot", "ás"];
const VERB: u32 = 2;

/// Random stems with endings that give their class. One verb heads the others in any order, and
/// the labels are the classes.
fn treebank(seed: u64, size: usize) -> (Vec<Sentence>, GoldClasses) {
    let mut random = Random::new(seed);
    let sentence = |_| {
        let mut classes: Vec<u32> = (0..=random.below(4)).map(|_| random.below(2) as u32).collect();
        let verb = random.below(classes.len() + 1);
        classes.insert(verb, VERB);
        let form = |&class: &u32| {
            let stem: String = (0..3).map(|_| char::from(b'a' + random.below(9) as u8)).collect();
            stem + ENDINGS[class as usize]
        };
        let mut sentence = Sentence::from_forms(classes.iter().map(form));
        for (word, &class) in sentence.words.iter_mut().zip(&classes) {
            word.head = Some(if class == VERB { 0 } else { verb + 1 });
            word.set_upos(ENDINGS[class as usize]);
        }
        (sentence, classes.into_iter().map(Some).collect())
    };
    (0..size).map(sentence).unzip()
}

/// At each word, move 1 if it is the verb and move 0, labelled with its class, if not.
fn examples(classes: &[Option<u32>]) -> Vec<ActionExample> {
    let example = |(class, position): (&Option<u32>, u32)| ActionExample {
        words: vec![Some(position), position.checked_sub(2)],
        keys: vec![(position % 2).into()],
        legal: vec![0, 1],
        correct: class.iter().map(|&class| u32::from(class == VERB)).collect(),
        label: class.filter(|&class| class != VERB).map(|class| (0, class)),
    };
    classes.iter().zip(1..).map(example).collect()
}

fn shape(encoder: EncoderShape) -> NetworkShape {
    NetworkShape {
        encoder: EncoderShape { embedding: 12, size: 8, tagging: 8, ..encoder },
        tasks: vec![Task { parts: vec![vec![0], vec![0], vec![1]] }],
        arc_labels: Some(3),
        actions: Some(ActionShape::new(2, [0, 0, 1, 1], [2, 2], 8)),
    }
}

fn recurrent() -> NetworkShape {
    let usual = Settings::default().encoder();
    shape(EncoderShape { characters: 4, given_tags: false, treebanks: true, ..usual })
}

fn training<N>(observer: &dyn Observer, epochs: usize) -> Training<'_, N> {
    let usual = Settings::default().schedule(0, 1);
    let schedule = Schedule { epochs, rate: 0.02, shard_size: 20, dropout: 0.1, ..usual };
    Training { schedule, step: "test", observer, dev: None }
}

/// The data for every output layer. The classes are the labels too.
fn dataset<'a>(
    text: &'a [Sentence],
    gold: &'a GoldClasses,
    source: ExampleSource<'a>,
) -> Dataset<'a> {
    let (classes, labels, examples) = (std::slice::from_ref(gold), Some(gold), Some(source));
    Dataset { classes, labels, examples, ..Dataset::of(&TrainContext::of(text)) }
}

fn train(shape: NetworkShape, training: Training<'_, Network>) -> Result<Network> {
    let (mut sentences, mut classes) = treebank(1, 100);
    (sentences[0].words[0].head, classes[1][0]) = (None, None);
    let source = |index: usize, _, _: ActionScorer| Ok(examples(&classes[index]));
    Network::train(shape, &dataset(&sentences, &classes, &source), training)
}

#[test]
fn the_joint_loss_agrees_with_finite_differences() {
    let (sentences, labels) = treebank(2, 2);
    let text = format!("{} 1 -2 3", sentences[0].words[1].form);
    let vectors = Arc::new(Vectors::parse(text.as_bytes(), "", 1, &|_| true, &Silent).unwrap());
    let source = |index: usize, _, _: ActionScorer| {
        let mut examples = examples(&labels[index]);
        examples[0].label = Some((index as u32, 1));
        Ok(examples)
    };
    let mut dataset = dataset(&sentences, &labels, &source);
    dataset.context.vectors = Some(&vectors);
    let network = Network::untrained(recurrent(), &dataset, 1).unwrap();
    check_gradient(&network.layout, |graph| network.loss(graph, &dataset, &[0, 1], 0).unwrap());
}

#[test]
fn every_output_layer_generalises_to_new_words_after_storage() {
    for shape in [recurrent(), shape(Settings::default().plain_encoder())] {
        let trained = train(shape, training(&Silent, 12)).unwrap();
        let network: Network = Store::from_bytes(&Store::to_bytes(&trained).unwrap()).unwrap();
        assert_eq!(network.weights, trained.weights);
        let (sentences, classes) = treebank(2, 20);
        let mut hidden = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let output = network.run_one(sentence, Clusters::none(), &Silent).unwrap();
            let (arcs, actions) =
                (output.arcs.as_ref().unwrap(), output.actions.as_ref().unwrap().scorer());
            for (word, example) in examples(&classes[index]).iter().enumerate() {
                let class = classes[index][word].unwrap() as usize;
                let head = sentence.words[word].head.unwrap();
                assert_eq!(best(output.classes(0, word)), class);
                assert_eq!(arcs.best(word + 1), Some((head, class)));
                actions.state(&example.words, &example.keys, &mut hidden);
                let (mut moves, mut labels) = (Vec::new(), Vec::new());
                actions.moves(&hidden, &mut moves);
                actions.labels(&hidden, 0, &mut labels);
                assert_eq!([best(&moves) as u32], example.correct[..]);
                assert!(example.label.is_none() || best(&labels) == class);
            }
        }
    }
}

/// All the scores of a sentence of so many `words`.
fn all_scores(output: &NetworkOutput, words: usize) -> Vec<f32> {
    let (arcs, actions) =
        (output.arcs.as_ref().unwrap(), output.actions.as_ref().unwrap().scorer());
    let (mut scores, mut hidden) = (Vec::new(), Vec::new());
    for word in 1..=words {
        scores.extend(output.classes(0, word - 1));
        for &(head, score) in arcs.likely_heads(word) {
            scores.extend([head as f32, score]);
            scores.extend(arcs.labels(head, word).0);
        }
        actions.state(&[Some(word as u32), Some(0)], &[], &mut hidden);
        let mut moves = Vec::new();
        actions.moves(&hidden, &mut moves);
        scores.extend(moves);
    }
    scores
}

#[test]
fn the_output_depends_neither_on_the_batch_nor_on_the_cache() {
    let tagged =
        shape(EncoderShape { characters: 4, treebanks: true, ..Settings::default().encoder() });
    let networks = [tagged, recurrent()].map(|shape| train(shape, training(&Silent, 2)).unwrap());
    let mut sentences = treebank(1, 150).0;
    // The same forms come back with each of the other things that the encoder reads.
    let changes: [fn(&mut Sentence); 5] = [
        |sentence| sentence.words[0].upos = "new".into(),
        |sentence| sentence.words[0].xpos = "new".into(),
        |sentence| sentence.words[0].feats = "new".into(),
        |sentence| sentence.words[0].lemma = "new".into(),
        |sentence| sentence.treebank = 1,
    ];
    for change in changes {
        sentences.push(sentences[0].clone());
        change(sentences.last_mut().unwrap());
    }
    let (batch, mut worker) = (Vec::from_iter(&sentences), Worker::default());
    for network in networks.iter().cycle().take(4) {
        let outputs = network.run(&batch, Clusters::none(), &mut worker, &Silent).unwrap();
        for (sentence, output) in sentences.iter().zip(outputs) {
            let alone = network.run_one(sentence, Clusters::none(), &Silent).unwrap();
            let words = sentence.words.len();
            assert_eq!(all_scores(&output, words), all_scores(&alone, words));
        }
    }
}

#[test]
fn bytes_give_nearly_the_scores_of_floats() {
    let network = train(recurrent(), training(&Silent, 4)).unwrap();
    for sentence in &treebank(2, 20).0 {
        let output = network.run_one(sentence, Clusters::none(), &Silent).unwrap();
        let mut graph = Graph::new(&network.weights, &Silent);
        let tensors = network.forward(&mut graph, &[sentence], Clusters::none(), None).unwrap();
        for word in 0..sentence.words.len() {
            let mut exact = graph[tensors.classes[0]].row(word + 1).to_vec();
            log_softmax(&mut exact);
            let errors = exact.iter().zip(output.classes(0, word)).map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f32::max) < 0.15, "{exact:?} {:?}", output.classes(0, word));
        }
    }
}

#[test]
fn the_cache_of_words_is_bounded() {
    let network = train(shape(Settings::default().plain_encoder()), training(&Silent, 1)).unwrap();
    let (mut worker, mut sizes) = (Worker::default(), Vec::new());
    for number in 0..16 {
        let mut sentence = Sentence::from_forms(["ab"]);
        sentence.words[0].lemma = number.to_string().repeat(1 << 20).into();
        network.run(&[&sentence, &sentence], Clusters::none(), &mut worker, &Silent).unwrap();
        sizes.push(worker.cache(&network).len());
    }
    assert!(sizes[..3] == [2, 3, 4] && sizes[15] < 10, "{sizes:?}");
}

#[test]
fn training_does_not_depend_on_the_thread_count() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let network = pool.install(|| train(recurrent(), training(&Silent, 2)));
        Store::to_bytes(&network.unwrap()).unwrap()
    });
    assert!(one == three);
}

#[test]
fn the_best_epoch_on_dev_is_kept() {
    let mut seen = Vec::new();
    let mut score = |network: &Network| {
        seen.push((*network.weights).clone());
        Ok([10.0, 30.0, 20.0][seen.len() - 1])
    };
    let dev = Some(DevScore { metric: "LAS", score: &mut score });
    let network = train(recurrent(), Training { dev, ..training(&Silent, 3) }).unwrap();
    seen[1].round();
    assert!(*network.weights == seen[1]);
}

#[test]
fn a_network_that_goes_on_from_another_starts_with_its_predictions() {
    let old = train(recurrent(), training(&Silent, 2)).unwrap();
    let (sentences, labels) = treebank(3, 30);
    let source = |_, _, _| Ok(Vec::new());
    let dataset = Dataset { from: Some(&old), ..dataset(&sentences, &labels, &source) };
    let new = Network::untrained(recurrent(), &dataset, 2).unwrap();
    assert!(new.size() > old.size());
    let sentence = Sentence::from_forms(["zzul", "zzás"]);
    let run = |network: &Network| network.run_one(&sentence, Clusters::none(), &Silent).unwrap();
    assert_eq!(run(&new).classes(0, 1), run(&old).classes(0, 1));
}

#[test]
fn training_stops_when_cancelled() {
    struct CancelsOnThirdPoll(AtomicUsize);
    impl Observer for CancelsOnThirdPoll {
        fn event(&self, _: Event<'_>) {}
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) == 2
        }
    }
    let result = train(recurrent(), training(&CancelsOnThirdPoll(AtomicUsize::new(0)), 9));
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn data_that_does_not_fit_is_refused() {
    let few_classes =
        NetworkShape { tasks: vec![Task { parts: vec![Vec::new(); 2] }], ..recurrent() };
    let mut few_slots = recurrent();
    few_slots.actions.as_mut().unwrap().slots = 1;
    for shape in [few_classes, few_slots] {
        assert!(matches!(train(shape, training(&Silent, 1)), Err(Error::Invalid(_))));
    }
}

#[test]
fn a_damaged_network_is_refused_or_harmless() {
    let bytes = Store::to_bytes(&train(recurrent(), training(&Silent, 1)).unwrap()).unwrap();
    let sentences = [Sentence::default(), Sentence::from_forms(["", "abcul"])];
    let mut refused = 0;
    for (place, value) in (0..32).flat_map(|place| [0, 1, 127].map(|value| (place, value))) {
        let mut bytes = bytes.clone();
        bytes[place] = value;
        let Ok(network) = Network::from_bytes(&bytes) else {
            refused += 1;
            continue;
        };
        for sentence in &sentences {
            let output = network.run_one(sentence, Clusters::none(), &Silent).unwrap();
            assert_eq!(output.arcs.is_some(), network.shape().arc_labels.is_some());
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn boundaries_are_learnt_from_both_sides() {
    // A full stop ends a token and a sentence only before a capital.
    let passage = |seed, tokens| {
        let (mut random, mut passage) = (Random::new(seed), Passage::new());
        for _ in 0..tokens {
            let (text, marks) =
                [("ab ", ".t."), ("ba. a ", "..t.t."), ("ba. B ", ".ts.t.")][random.below(3)];
            let boundary = |mark| match mark {
                't' => Some(BoundaryClass::Token),
                's' => Some(BoundaryClass::Sentence),
                _ => Some(BoundaryClass::None),
            };
            passage.extend(text.chars().zip(marks.chars().map(boundary)));
        }
        passage
    };
    let passages = [passage(1, 400), Passage::new(), passage(2, 1)];
    let mut trained = BoundaryNetwork::new(8, &passages, 1).unwrap();
    trained.train(&passages, training(&Silent, 15)).unwrap();
    let network: BoundaryNetwork = Store::from_bytes(&Store::to_bytes(&trained).unwrap()).unwrap();
    let (text, correct): (Vec<char>, Vec<_>) = passage(3, 1000).into_iter().unzip();
    let (window, places) = (0..text.len(), Vec::from_iter(0..text.len()));
    let found = network.predict(&text, &[window], &places).into_iter().map(|scores| best(&scores));
    assert!(found.eq(correct.into_iter().map(|boundary| boundary.unwrap() as usize)));
}
