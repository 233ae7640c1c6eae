//! The speed of each step, with the built-in model and the sample treebank.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use dyparse::{
    Annotator, Config, InputFormat, Model, OutputFormat, ParseOptions, Sentence, Silent, Step,
    Trainer,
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
    let parser = annotator(&[Step::Parser], |_| {});
    group.bench_function("read and parse in batches", |b| {
        b.iter(|| parser.parse_as(black_box(SAMPLE), InputFormat::Conllu).unwrap())
    });
    for width in [1, 8, 64] {
        let annotator = annotator(&[Step::Parser], |options| options.beam = Some(width));
        group.bench_function(BenchmarkId::new("parse with beam", width), |b| {
            b.iter(|| {
                sentences.iter_mut().for_each(|sentence| annotator.annotate(sentence).unwrap())
            });
        });
    }
}

/// Documents should be read nearly as fast as the same text without markup.
fn documents(criterion: &mut Criterion) {
    let (sentences, words) = sample();
    let each = |wrap: fn(String) -> String| {
        String::from_iter(sentences.iter().map(Sentence::text).map(wrap))
    };
    let marked = each(|text| format!("<p>{}</p>\n", text.replace('&', "&amp;")));
    let inputs = [
        (InputFormat::Text, each(|text| text + "\n\n")),
        (InputFormat::Markdown, each(|text| text + "\n\n")),
        (InputFormat::Jsonl, each(|text| format!("{{\"text\": {text:?}}}\n"))),
        (
            InputFormat::Csv,
            "text\n".to_owned() + &each(|text| format!("\"{}\"\n", text.replace('"', "\"\""))),
        ),
        (InputFormat::Xml, format!("<text>{marked}</text>")),
        (InputFormat::Html, marked),
    ];
    let annotator = annotator(&[Step::Tokenizer, Step::Tagger, Step::Parser], |_| {});
    let mut group = criterion.benchmark_group("documents");
    group.throughput(words);
    for (format, input) in inputs {
        group.bench_function(format.to_string(), |b| {
            b.iter(|| annotator.parse_as(black_box(&input), format).unwrap())
        });
    }
}

/// A parser that is trained on the sample for one epoch.
fn parser(settings: &str) -> Model {
    let config = Config::from_toml(&format!("only = ['parser']\nepochs = 1\n{settings}")).unwrap();
    Trainer::new(config, sample().0).train(&Silent).unwrap()
}

/// K-best trees and confidence, also with a grammar and templates under which most items merge.
fn forests(criterion: &mut Criterion) {
    let (sentences, words) = sample();
    let merging = parser("grammar = 'attardi'\nfeatures = 'minimal'");
    let mut group = criterion.benchmark_group("forests");
    group.sample_size(10).throughput(words);
    for (model_name, model) in [("english", Model::english().unwrap()), ("attardi", merging)] {
        for (name, k_best, confidence) in [
            ("one tree", None, false),
            ("confidence", None, true),
            ("10 best", Some(10), false),
            ("100 best", Some(100), false),
            ("100 best with confidence", Some(100), true),
        ] {
            let mut options = ParseOptions::default();
            (options.k_best, options.confidence) = (k_best, confidence);
            let annotator = Annotator::new(&model, options).unwrap();
            group.bench_function(BenchmarkId::new(name, model_name), |b| {
                b.iter(|| {
                    sentences.iter().map(|it| annotator.trees(it).unwrap().len()).sum::<usize>()
                });
            });
        }
    }
}

/// The systems of the general engine beside the default one, and a feature with 30,000 facts behind it.
fn grammars(criterion: &mut Criterion) {
    let (sentences, words) = sample();
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("takes.tsv", &(0..30_000).map(|n| format!("v{n}\tobj\n")).collect::<String>());
    write("takes.rules", "facts(t/2, \"takes.tsv\"). takes(W, L) :- lemma(W, V), t(V, L).");
    write(
        "takes.feat",
        "include \"default\"\ninclude \"takes.rules\"\nvalue(takes(l0))[*] + r0.upos",
    );
    let facts = format!("all_templates = true\nfeatures = {:?}", folder.path().join("takes.feat"));
    let names = ["swap", "covington", "two-planar", "easy-first", "arc-swift", "spine"];
    let systems = names.map(|name| (name, format!("grammar = '{name}'")));
    let features = [("all templates", "all_templates = true".to_owned()), ("with facts", facts)];
    let mut group = criterion.benchmark_group("grammars");
    group.sample_size(10).throughput(words);
    for (name, settings) in systems.into_iter().chain(features) {
        let annotator = Annotator::new(&parser(&settings), ParseOptions::default()).unwrap();
        group.bench_function(name, |b| {
            b.iter(|| sentences.iter().map(|it| annotator.trees(it).unwrap().len()).sum::<usize>())
        });
    }
}

/// Words a second should hardly depend on the length of a sentence.
fn lengths(criterion: &mut Criterion) {
    let sentences = sample().0;
    let forms = sentences.iter().flat_map(Sentence::words).map(|word| word.form()).cycle();
    let (english, mst) = (Model::english().unwrap(), parser("backend = 'mst'"));
    let biaffine = parser("backend = 'mst'\nfeatures = 'mst-mixed'");
    let tagger = annotator(&[Step::Tagger], |_| {});
    let mut group = criterion.benchmark_group("sentence length");
    group.sample_size(10);
    for (name, models, keep_arcs) in [
        ("beam", vec![english.clone()], false),
        ("beam keeping arcs", vec![english.clone()], true),
        ("mst", vec![mst.clone()], false),
        ("mst with a network", vec![biaffine], false),
        ("blend", vec![english, mst], false),
    ] {
        let mut options = ParseOptions::default();
        options.keep_arcs = keep_arcs;
        let annotator = Annotator::blend(&models, options).unwrap();
        for length in [20, 1000, 10_000] {
            let mut sentence = Sentence::from_forms(forms.clone().take(length));
            tagger.annotate(&mut sentence).unwrap();
            group.throughput(Throughput::Elements(length as u64));
            group.bench_function(BenchmarkId::new(name, length), |b| {
                b.iter(|| annotator.trees(&sentence).unwrap())
            });
        }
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

criterion_group!(benches, steps, documents, forests, grammars, lengths, models);
criterion_main!(benches);
