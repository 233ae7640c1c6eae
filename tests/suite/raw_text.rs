//! Raw text as users bring it, through `dyparse parse`.

use std::fs;
use std::sync::LazyLock;

use assert_cmd::assert::Assert;
use dyparse::{Sentence, Word, parse_conllu};
use serde_json::Value;

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};

/// The whole pipeline, for a little English and French with straight apostrophes only.
static MODEL: LazyLock<&str> = LazyLock::new(|| {
    let model = concat!(env!("CARGO_TARGET_TMPDIR"), "/raw-text.dyp");
    let files = [SAMPLE_TRAIN, "tests/fixtures/french.conllu"];
    dyparse(&["train", "--dev", SAMPLE_TEST, "-o", model]).args(files).assert().success();
    model
});

fn run(name: &str, options: &[&str]) -> Assert {
    dyparse(&["parse", "-m", *MODEL, &input(name)]).args(options).assert()
}

fn sentences(run: Assert) -> Vec<Sentence> {
    parse_conllu(stdout(&run.success())).unwrap()
}

fn parse(name: &str, options: &[&str]) -> Vec<Sentence> {
    sentences(run(name, options))
}

fn forms(sentences: &[Sentence]) -> Vec<&str> {
    sentences.iter().flat_map(Sentence::words).map(Word::form).collect()
}

fn analysis(sentence: &Sentence) -> Vec<(&str, &str, Option<usize>, &str)> {
    let words = sentence.words().iter();
    words.map(|word| (word.upos(), word.feats(), word.head(), word.deprel())).collect()
}

fn range(word: &Word) -> Option<&str> {
    word.misc_field("TokenRange")
}

#[test]
fn the_text_is_restored_from_conllu() {
    for name in ["bom-crlf", "nbsp", "emoji-url", "long-sentence", "one-per-line", "offsets"] {
        let name = format!("{name}.txt");
        for format in ["text", "lines"] {
            let conllu = run(&name, &["--input", format]).success();
            let mut convert = dyparse(&["convert", "--output", "text"]);
            let text = convert.write_stdin(stdout(&conllu)).assert().success();
            assert_eq!(stdout(&text), fs::read_to_string(input(&name)).unwrap());
        }
    }
}

#[test]
fn a_bom_and_cr_lf_are_spacing() {
    let sentences = parse("bom-crlf.txt", &["--ranges"]);
    let texts: Vec<_> = sentences.iter().filter_map(|sentence| sentence.comment("text")).collect();
    assert_eq!(texts, ["Le four est chaud.", "Le pain lève encore.", "La boutique ouvre demain."]);
    let opens = |sentence: &Sentence| sentence.comments().iter().any(|line| line == "# newpar");
    assert_eq!(sentences.iter().map(opens).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(sentences[0].comment("newdoc id"), Some(&*input("bom-crlf.txt")));
    let first = &sentences[0].words()[0];
    assert_eq!((first.form(), range(first)), ("Le", Some("2:4")));
}

#[test]
fn no_break_spaces_part_tokens() {
    // The number may be one token or two.
    let wanted = "«|Qui|a|pris|les|12|500|clous|?|»|demande|le|forgeron|:|personne|ne|répond|.";
    assert_eq!(forms(&parse("nbsp.txt", &[])).join("|").replace(' ', "|"), wanted);
}

#[test]
fn decomposed_text_is_composed_and_keeps_its_offsets() {
    let sentences = parse("nfd.txt", &["--ranges"]);
    assert_eq!(forms(&sentences), ["Az", "öreg", "őr", "fűt", "."].repeat(2));
    assert_eq!(analysis(&sentences[0]), analysis(&sentences[1]));
    let ranges = [0, 1].map(|index| range(&sentences[index].words()[1]));
    assert_eq!(ranges, [Some("3:7"), Some("20:25")]);
}

#[test]
fn addresses_and_emoji_are_tokens() {
    let wanted = "The map is at https://example.org/a_b?x=1&y=2#top . \
                  Write to desk@example.org if it fails 👩‍🔧 👍🏽 🇭🇺 :-) #maps";
    assert_eq!(forms(&parse("emoji-url.txt", &[])).join(" "), wanted);
}

#[test]
fn a_long_sentence_is_cut_with_a_warning_unless_it_is_a_line() {
    let text = fs::read_to_string(input("long-sentence.txt")).unwrap();
    let words: Vec<_> = text.split_whitespace().collect();
    let raw = run("long-sentence.txt", &[]);
    assert_mentions(stderr(&raw), &["long-sentence.txt:1:", "1000 words", "cut"]);
    assert_eq!(forms(&sentences(raw)), words);
    let line = parse("long-sentence.txt", &["--input", "lines"]);
    assert_eq!((line.len(), forms(&line)), (1, words));
    assert_eq!(line[0].words().iter().filter(|word| word.head() == Some(0)).count(), 1);
}

#[test]
fn spaces_alone_give_nothing() {
    run("whitespace-only.txt", &[]).success().stdout("");
    dyparse(&["parse", "-m", *MODEL]).write_stdin("").assert().success().stdout("");
}

#[test]
fn other_encodings_are_refused() {
    for format in ["text", "lines"] {
        let refused = run("latin1.txt", &["--input", format]).code(1);
        assert_mentions(stderr(&refused), &["latin1.txt:2:", "byte offset 23", "UTF-8"]);
    }
}

#[test]
fn each_line_is_one_sentence() {
    let sentences = parse("one-per-line.txt", &["--input", "lines"]);
    let lines: Vec<_> = sentences.iter().map(|sentence| sentence.comment("line")).collect();
    assert_eq!(lines, [Some("1"), Some("2"), Some("4")]);
    assert_eq!(sentences[1].text(), "The mill stopped. Nobody knew why.");
}

#[test]
fn offsets_count_code_points_and_words_share_their_token() {
    let text: Vec<_> = fs::read_to_string(input("offsets.txt")).unwrap().chars().collect();
    let (json, mut spans) = (run("offsets.txt", &["--output", "jsonl"]).success(), Vec::new());
    for line in stdout(&json).lines() {
        for word in serde_json::from_str::<Value>(line).unwrap()["words"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|key| word[key].as_u64().unwrap() as usize);
            let (form, written) = (word["form"].as_str().unwrap(), &text[start..end]);
            let token = String::from_iter(written);
            assert!(token == form || token == "au" || token == "du", "{token} is not {form}");
            spans.push(format!("{form} {start}:{end}"));
        }
    }
    assert_mentions(
        &spans.join(","),
        &["Il 4:6", "à 10:12,le 10:12", "de 21:23,le 21:23", "Le 32:34"],
    );
    let conllu = run("offsets.txt", &["--ranges", "--normalized-spaces"]).success();
    assert_mentions(stdout(&conllu), &["\tau\t_\t_\t_\t_\t_\t_\t_\tTokenRange=10:12\n"]);
    assert!(!stdout(&conllu).contains("Spaces"));
}

#[test]
fn curly_apostrophes_are_read_as_straight_and_kept() {
    let sentences = parse("apostrophes.txt", &[]);
    let straight = "L' oiseau qu' elle a vu s' envole aujourd'hui .";
    assert_eq!(forms(&sentences[..1]).join(" "), straight);
    assert_eq!(forms(&sentences[1..]).join(" "), straight.replace('\'', "’"));
    assert_eq!(analysis(&sentences[0]), analysis(&sentences[1]));
}

#[test]
fn a_treebank_without_spacing_learns_it_from_raw_text() {
    let folder = tempfile::tempdir().unwrap();
    let [treebank, text, model] = ["bare.conllu", "raw.txt", "model.dyp"]
        .map(|name| folder.path().join(name).display().to_string());
    let sample = fs::read_to_string(SAMPLE_TRAIN).unwrap().replace("SpaceAfter=No", "_");
    let lines = sample.split_inclusive('\n').filter(|line| !line.starts_with('#'));
    fs::write(&treebank, lines.collect::<String>()).unwrap();
    fs::write(&text, "It rains. We wait, and then we go. Why? Nobody knows.").unwrap();
    let train = || dyparse(&["train", &treebank, "--only", "tokenizer", "-o", &model]);
    assert_mentions(stderr(&train().assert().success()), &["--detokenize"]);
    let taught = train().args(["--detokenize", &text]).assert().success();
    assert!(!stderr(&taught).contains("--detokenize"));
    let mut parse = dyparse(&["parse", "-m", &model, "--output", "horizontal"]);
    parse.write_stdin("Dogs bark. Cats, too.").assert().stdout("Dogs bark .\nCats , too .\n");
}
