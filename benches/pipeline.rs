//! The speed of each step, with the built-in model and the sample treebank.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use dyparse::{
    Annotator, Config, Model, OutputFormat, ParseOptions, Sentence, Silent, Step, Trainer,
};

const SAMPLE: &str = include_str!("../data/sample-train.conllu");

fn sample() -> (Vec<Sentence>, Throughput) {
    let sentences = dyparse::parse_conllu(SAMPLE).unwrap();
    let words = sentences.iter().map(|sentence| sentence.words().len() as u64).sum();
    (sentences, Throughput::Elements(words))
}

fn annotator(steps: &[Step], change: impl FnOnce(&mut ParseOptions)) -> Annotator {
    let mut options = ParseOptions::default();
    options.only = Some(steps.to_vec());
    change(&mut options);
    Annotator::new(&Model::english().unwrap(), options).unwrap()
}

fn steps(criterion: &mut Criterion) {
    let (mut sentences, words) = sample();
    let text = sentences.iter().map(Sentence::text).collect::<Vec<_>>().join(" ");
    let mut group = criterion.benchmark_group("steps");
    group.throughput(words);
    group.bench_function("read", |b| b.iter(|| dyparse::parse_conllu(black_box(SAMPLE))));
    group.bench_function("write", |b| {
        b.iter(|| sentences.iter().map(|s| OutputFormat::Conllu.render(s)).collect::<Vec<_>>());
    });
    let all = [Step::Tokenizer, Step::Tagger, Step::Parser];
    for (name, count) in [("tokenize", 1), ("tokenize and tag", 2), ("text to trees", 3)] {
        let annotator = annotator(&all[..count], |_| {});
        group.bench_function(name, |b| b.iter(|| annotator.parse(black_box(&text)).unwrap()));
    }
    for width in [1, 8, 64] {
        let annotator = annotator(&[Step::Parser], |options| options.beam = Some(width));
        group.bench_function(BenchmarkId::new("parse with beam", width), |b| {
            b.iter(|| {
                sentences.iter_mut().for_each(|sentence| annotator.annotate(sentence).unwrap())
            });
        });
    }
}

fn lengths(criterion: &mut Criterion) {
    let (words, annotator) = (sample().0, annotator(&[Step::Tagger, Step::Parser], |_| {}));
    let forms = words.iter().flat_map(Sentence::words).map(|word| word.form()).cycle();
    let mut group = criterion.benchmark_group("sentence length");
    for length in [20, 300, 3000] {
        let mut sentence = Sentence::from_forms(forms.clone().take(length));
        group.throughput(Throughput::Elements(length as u64));
        group.bench_function(length.to_string(), |b| {
            b.iter(|| annotator.annotate(&mut sentence).unwrap())
        });
    }
}

fn models(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("models");
    group.sample_size(10).bench_function("load", |b| b.iter(|| Model::english().unwrap()));
    for backend in ["beam", "mst"] {
        let config =
            Config::from_toml(&format!("only = ['parser']\nbackend = '{backend}'")).unwrap();
        let trainer = Trainer::new(config, sample().0).threads(1);
        group.bench_function(format!("train {backend}"), |b| {
            b.iter(|| trainer.clone().train(&Silent).unwrap())
        });
    }
}

criterion_group!(benches, steps, lengths, models);
criterion_main!(benches);
