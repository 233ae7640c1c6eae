//! The vectors of the tiny encoders in `tests/fixtures/encoders`, against those of Python's `transformers`.

use std::path::Path;

use super::EncoderSource;
use super::files::EncoderFiles;
use super::forward::{Transformer, windows};
use crate::corpus::Sentence;
use crate::neural::tensor::Matrix;
use crate::progress::Silent;
use crate::stored::{self, Store};

const FAMILIES: [&str; 3] = ["bert", "roberta", "xlm-roberta"];

fn tiny(family: &str) -> EncoderFiles {
    EncoderFiles::read(&Path::new("tests/fixtures/encoders").join(family)).unwrap()
}

fn encode<S: AsRef<str>>(files: &EncoderFiles, sentences: &[&[S]]) -> Matrix {
    let sentences = Vec::from_iter(sentences.iter().map(|forms| Sentence::from_forms(*forms)));
    let transformer = Transformer::load(files, None, &Silent).unwrap();
    transformer.encode(&Vec::from_iter(&sentences), &Silent).unwrap()
}

/// The largest distance of a word's vector from the one in `vectors.json`, as a share of that one's length.
fn largest_error(files: &EncoderFiles) -> f32 {
    let json = std::fs::read(files.folder.join("vectors.json")).unwrap();
    let cases: Vec<(Vec<String>, Vec<Vec<f32>>)> = serde_json::from_slice(&json).unwrap();
    let found = encode(files, &Vec::from_iter(cases.iter().map(|(forms, _)| &forms[..])));
    let wanted = Vec::from_iter(cases.iter().flat_map(|(_, vectors)| vectors));
    assert_eq!((found.rows, found.columns), (wanted.len(), wanted[0].len()));
    let error = |(row, wanted): (usize, &&Vec<f32>)| {
        let distance: f32 = found.row(row).iter().zip(*wanted).map(|(a, b)| (a - b).powi(2)).sum();
        (distance / wanted.iter().map(|value| value * value).sum::<f32>()).sqrt()
    };
    wanted.iter().enumerate().map(error).max_by(f32::total_cmp).unwrap()
}

#[test]
fn each_family_gives_the_vectors_of_transformers() {
    for family in FAMILIES {
        let error = largest_error(&tiny(family));
        assert!(error < 0.04, "{family}: {error}");
    }
}

#[test]
#[ignore = "it needs a download; see tests/fixtures/encoders/README.md"]
fn a_real_encoder_gives_the_vectors_of_transformers() {
    let folder = std::env::var("ENCODER").unwrap();
    let error = largest_error(&EncoderFiles::read(Path::new(&folder)).unwrap());
    println!("{folder}: {error}");
    assert!(error < 0.1);
}

#[test]
fn windows_fit_their_size_and_give_each_piece_one_vector_with_context() {
    for (size, length) in [6, 7, 30].into_iter().flat_map(|size| (0..99).map(move |it| (size, it)))
    {
        let (sentence, margin) = (5..5 + length, size / 6);
        let all = windows(sentence.clone(), size);
        assert!(all.iter().flat_map(|window| window.core.clone()).eq(sentence.clone()));
        assert_eq!(all.len() <= 1, length <= size);
        for window in all {
            assert!(window.pieces.len() <= size);
            assert!(window.pieces.start <= window.core.start.saturating_sub(margin).max(5));
            assert!(window.pieces.end >= sentence.end.min(window.core.end + margin));
        }
    }
}

#[test]
fn a_sentence_of_many_windows_gets_the_same_vectors_beside_any_others() {
    let long = ["the", "students", "painted", "doors"].repeat(150);
    for files in FAMILIES.map(tiny) {
        let (alone, among) = (encode(&files, &[&long]), encode(&files, &[&["a"], &long, &[]]));
        assert_eq!(alone.data, among.data[among.columns..]);
        assert!((0..alone.rows).all(|row| alone.row(row).iter().any(|value| value.is_normal())));
    }
}

#[test]
fn a_word_without_pieces_gets_zeros_and_moves_no_other_vector() {
    let files = tiny("bert");
    let (with, without) =
        (encode(&files, &[&["a", "\u{200b}", "door"]]), encode(&files, &[&["a", "door"]]));
    assert_eq!(
        [with.row(0), with.row(1), with.row(2)],
        [without.row(0), &[0.0; 32], without.row(1)]
    );
    assert_eq!(encode(&files, &[&["\u{200b}"]]).data, [0.0; 32]);
}

#[test]
fn a_word_that_is_spelled_like_a_mark_stays_text() {
    // This vocabulary has no `<` or `>`, and splits punctuation off.
    assert_eq!(encode(&tiny("bert"), &[&["<s>"]]), encode(&tiny("bert"), &[&["> s <"]]));
}

#[test]
fn faulty_files_are_refused_with_their_name() {
    let change = |from: &'static str, to: &'static str| {
        move |files: &mut EncoderFiles| {
            files.config = String::from_utf8_lossy(&files.config).replace(from, to).into();
        }
    };
    type Damage<'a> = &'a dyn Fn(&mut EncoderFiles);
    let cases: [(Damage, &str); 8] = [
        (&change("\"bert\"", "\"gpt2\""), "config.json: `model_type` is `gpt2`"),
        (&change("\"num_attention_heads\": 2", "\"num_attention_heads\": 0"), "config.json"),
        (&change("\"num_hidden_layers\": 3", "\"num_hidden_layers\": 9"), "layer.3"),
        (&change("\"intermediate_size\": 40", "\"intermediate_size\": 41"), "has the shape"),
        (
            &change("\"vocab_size\": ", "\"vocab_size\": 9, \"was\": "),
            "tokenizer.json: it has more",
        ),
        (&|files| files.weights.truncate(50_000), "model.safetensors: it is cut"),
        (&|files| files.tokenizer.truncate(99), "tokenizer.json"),
        (
            &|files| {
                files.tokenizer =
                    br#"{"normalizer": {"type": "Precompiled", "precompiled_charsmap": null}}"#
                        .into()
            },
            "tokenizer.json",
        ),
    ];
    for (damage, part) in cases {
        let mut files = tiny("bert");
        damage(&mut files);
        let error = Transformer::load(&files, None, &Silent).err().unwrap().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_model_can_name_no_host_and_no_other_path() {
    let commit = &"0a".repeat(20);
    let opens = |name: &str, revision: &str| {
        let (name, revision) = (name.to_owned(), Some(revision.to_owned()));
        EncoderSource::restore(stored::EncoderSource { name, revision, checksum: "0".repeat(64) })
            .is_ok()
    };
    assert!(opens("FacebookAI/xlm-roberta-base", commit) && opens("bert-base_v1.1", commit));
    let names = [
        "",
        "//x.invalid/a",
        "http://x.invalid",
        "@x.invalid/a",
        "../a",
        "a/..",
        "a/b/c",
        "a?b",
        "a#b",
        "a\\b",
        "a%2fb",
        "/a",
    ];
    assert!(names.iter().all(|name| !opens(name, commit)));
    assert!(["main", "../..", ""].iter().all(|revision| !opens("a/b", revision)));
}
