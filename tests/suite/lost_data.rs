//! No command destroys an input, a model or a treebank, or drops more than a faulty sentence.

use std::fs::{self, File};
use std::process::Command;

use dyparse::{Config, Model, Sentence, parse_conllu};

use crate::common::{SAMPLE_TEST, assert_mentions, dyparse, input, stderr, stdout};
use crate::scratch::{Scratch, parse, refusal, remarks, run};

const QUICK: [&str; 4] = ["--only", "parser", "--epochs", "1"];

fn sample() -> String {
    fs::read_to_string(SAMPLE_TEST).unwrap()
}

fn binary(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dyparse"));
    command.args(args);
    command
}

fn tiny_model(scratch: &Scratch, name: &str) -> String {
    scratch.parser(name, &[SAMPLE_TEST, "--epochs", "1"])
}

/// Checks that a command fails with `reason` and leaves `file` as it was.
#[track_caller]
fn assert_spares(file: &str, args: &[&str], reason: &str) {
    let before = fs::read(file).unwrap();
    assert_mentions(&refusal(args), &[reason]);
    assert_eq!(fs::read(file).unwrap(), before, "{args:?}");
}

fn texts(sentences: &[Sentence]) -> Vec<String> {
    sentences.iter().map(Sentence::text).collect()
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::new();
    let (gold, model) = (scratch.write("gold.conllu", sample()), tiny_model(&scratch, "en.dyp"));
    let (link, config) = (scratch.path("link.conllu"), scratch.write("c.toml", "epochs = 1\n"));
    fs::hard_link(&gold, &link).unwrap();
    let (folder, tuned) = (scratch.path(""), scratch.path("c"));
    for (file, args) in [
        (&gold, &["parse", &gold, "-o", &gold][..]),
        (&gold, &["convert", SAMPLE_TEST, &gold, "-o", &link]),
        (&gold, &["convert", SAMPLE_TEST, "--tags-from", &gold, "-o", &gold]),
        (&gold, &["convert", SAMPLE_TEST, "--tags-from", &gold, "-o", &gold, "--in-place"]),
        (&model, &["parse", &gold, "-m", &folder, "--lang", "en", "-o", &model]),
        (&model, &["train", &gold, "--from", &model, "-o", &model]),
        (&model, &["tune", &gold, "--from", &model, "-o", &model]),
        (&config, &["tune", &gold, "--config", &config, "-o", &tuned]),
    ] {
        assert_spares(file, args, "cannot be the output");
    }
    let table = scratch.write("words.tsv", "cat\tcat\tNOUN\t_\n");
    assert_spares(&table, &["lexicon", &table, "-o", &table], "cannot be the output");
    assert_spares(&gold, &["lexicon", &gold, "-o", &gold], &gold);
}

#[test]
fn redirected_streams_are_guarded() {
    let scratch = Scratch::new();
    let gold = scratch.write("gold.conllu", sample());
    let included = scratch.write("words.rules", "noun(W) :- upos(W, 'NOUN').\n");
    let rules = scratch.write("main.rules", "include \"words.rules\".\n");
    for (file, args) in [
        (&gold, &["convert", SAMPLE_TEST, &gold][..]),
        (&gold, &["eval", SAMPLE_TEST, &gold]),
        (&included, &["query", "noun(W)", SAMPLE_TEST, "--rules", &rules]),
    ] {
        let before = fs::read(file).unwrap();
        let appending = File::options().append(true).open(file).unwrap();
        let run = binary(args).stdout(appending).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&run.stderr), &["standard output is the same"]);
        assert_eq!(fs::read(file).unwrap(), before);
    }
    let run = binary(&["convert", "-o", &gold]).stdin(File::open(&gold).unwrap()).output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&run.stderr), &["--in-place"]);
}

#[test]
fn in_place_replaces_each_file_but_never_after_a_skip() {
    let scratch = Scratch::new();
    let enhanced = fs::read_to_string(input("empty-nodes.conllu")).unwrap();
    let (one, other) = (scratch.write("a.conllu", &enhanced), scratch.write("b.conllu", sample()));
    let basic = run(&["convert", "--drop-enhanced", &one]);
    run(&["convert", "--drop-enhanced", "--in-place", &one, &other]);
    assert_eq!([&one, &other].map(|file| fs::read_to_string(file).unwrap()), [basic, sample()]);

    let faulty = scratch.write("faulty.conllu", sample() + "bad\n\n");
    let returns = scratch.write("returns.conllu", sample().replace('\n', "\r"));
    for command in ["convert", "parse"] {
        let args = |file| [command, file, "-o", file, "--in-place", "--on-error", "skip"];
        assert_spares(&faulty, &args(&faulty), "left as it was");
        assert_spares(&returns, &args(&returns), "no sentence could be read");
    }

    let model = tiny_model(&scratch, "m.dyp");
    let before = fs::read(&model).unwrap();
    run(&[&["train", SAMPLE_TEST, "--from", &model, "--in-place"][..], &QUICK].concat());
    assert_ne!(fs::read(&model).unwrap(), before);
}

#[test]
fn models_settings_and_text_replace_only_their_like() {
    let scratch = Scratch::new();
    let (gold, packed) = (scratch.write("gold.conllu", sample()), tiny_model(&scratch, "m.gz"));
    let rules = scratch.write("g.rules", "include \"arc-eager\".\n");
    assert_spares(&packed, &["convert", SAMPLE_TEST, "-o", &packed], "is a model");
    assert_spares(&gold, &["train", SAMPLE_TEST, "-o", &gold], "is not a model");
    assert_spares(&rules, &["train", &gold, "--grammar", &rules, "-o", &rules], "is not a model");

    if cfg!(target_os = "linux") {
        let appending = File::options().append(true).open(&packed).unwrap();
        let run = binary(&["convert", SAMPLE_TEST]).stdout(appending).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&run.stderr), &["is a model"]);
    }

    let (model, empty) = (Model::load(&packed).unwrap(), scratch.write("empty", ""));
    assert!(model.save(&gold).is_err() && Config::default().save(&gold).is_err());
    assert!(Config::default().save(&packed).is_err());
    assert_eq!(fs::read_to_string(&gold).unwrap(), sample());
    for path in [&empty, &empty, &packed] {
        model.save(path).unwrap();
        assert_eq!(Model::load(path).unwrap().to_bytes().unwrap(), model.to_bytes().unwrap());
    }
    let config = scratch.write("c.toml", "epochs = 2\n");
    Config::read(&config).unwrap().save(&config).unwrap();
}

#[test]
fn a_model_can_go_to_standard_output() {
    let run = dyparse(&["train", SAMPLE_TEST, "-o", "-"]).args(QUICK).assert().success();
    Model::from_bytes(&run.get_output().stdout).unwrap();
}

#[test]
fn a_missing_input_is_found_before_any_work() {
    for args in [&["convert"][..], &["parse"], &["query", "word(W)"]] {
        for last in ["missing.conllu", "data"] {
            dyparse(args).args([SAMPLE_TEST, last]).assert().code(1).stdout("");
        }
    }
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let scratch = Scratch::new();
    for name in ["out.conllu.zst", "out.xlsx", "out.JSON.gz", "{}.conllu", "new.dyp"] {
        assert_mentions(&refusal(&["convert", SAMPLE_TEST, "-o", &scratch.path(name)]), &[name]);
    }
    refusal(&["lexicon", SAMPLE_TEST, "-o", &scratch.path("words.csv")]);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0);
    run(&["convert", SAMPLE_TEST, "--output", "jsonl", "-o", &scratch.path("out.json")]);
}

#[cfg(unix)]
#[test]
fn root_keeps_the_owner_and_others_fail_early_in_a_sticky_folder() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    let scratch = Scratch::new();
    let path = scratch.write("out.conllu", "earlier");
    // Only root can set these files up.
    if chown(&path, Some(1234), Some(1234)).is_err() {
        return;
    }
    run(&["convert", SAMPLE_TEST, "-o", &path]);
    let metadata = fs::metadata(&path).unwrap();
    assert_eq!((metadata.uid(), metadata.gid()), (1234, 1234));

    fs::set_permissions(&path, fs::Permissions::from_mode(0o666)).unwrap();
    fs::set_permissions(scratch.path(""), fs::Permissions::from_mode(0o1777)).unwrap();
    // Another user may not be able to reach the program.
    if let Ok(run) = binary(&["convert", "missing", "-o", &path]).uid(4321).gid(4321).output() {
        assert_mentions(&String::from_utf8_lossy(&run.stderr), &["sticky folder"]);
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failed_check() {
    let (_, writer) = std::io::pipe().unwrap();
    let args = ["check", SAMPLE_TEST, &input("cycle.conllu")];
    assert_eq!(binary(&args).stdout(writer).output().unwrap().status.code(), Some(1));
}

#[test]
fn a_faulty_byte_or_token_costs_only_its_sentence() {
    let scratch = Scratch::new();
    let text = [
        &b"The caf\xe9 is \x93shut\x94 today. The owls hunt at night. It costs \xa3 5 now. "[..],
        b"The bats fly south. The code is ",
        &[b'a'; 40_000],
        b" today. The cats sleep all day.",
    ];
    let path = scratch.write("windows.txt", text.concat());
    let run = dyparse(&["parse", &path, "--on-error", "skip", "--ranges"]).assert().success();
    let sentences = parse_conllu(stdout(&run)).unwrap();
    let kept = ["The owls hunt at night.", "The bats fly south.", "The cats sleep all day."];
    assert_eq!(texts(&sentences), kept);
    assert_eq!(sentences[0].comment("newdoc id"), Some(&*path));
    assert_eq!(sentences[0].words()[0].misc_field("TokenRange"), Some("26:29"));
    assert_mentions(stderr(&run), &["byte offset 7", "sentences skipped: 3"]);
}

#[test]
fn the_start_of_a_document_outlives_a_skipped_sentence() {
    let scratch = Scratch::new();
    let word = |head| format!("1\tHi\t_\t_\t_\t_\t{head}\troot\t_\t_\n\n");
    let path = |first: &str| {
        let text = format!("# newdoc id = d\n# newpar id = p1\n{first}# newpar id = p2\n");
        scratch.write("in.conllu", text + &word(0))
    };
    let wanted = ["# newdoc id = d", "# newpar id = p2"];
    let converted = run(&["convert", &path("bad\n\n"), "--on-error", "skip"]);
    assert_eq!(parse_conllu(&converted).unwrap()[0].comments(), wanted);
    let parsed = parse(&[&path(&word(7)), "--on-error", "skip", "--keep-arcs"]);
    assert_eq!(parsed[0].comments()[..2], wanted);
}

#[test]
fn training_skips_faulty_lines_on_request() {
    let scratch = Scratch::new();
    let (path, model) = (scratch.write("t.conllu", sample() + "bad\n\n"), scratch.path("m.dyp"));
    let args = [&["train", &path, "-o", &model][..], &QUICK].concat();
    assert_mentions(&refusal(&args), &["1 column found"]);
    assert_mentions(&remarks(&[&args[..], &["--on-error", "skip"]].concat()), &["skipped: 1"]);
}

#[test]
fn a_query_quotes_its_cells_and_writes_no_formula() {
    let forms = ["\"", "=1+1", "@SUM(A1)", "-2+3", "-", "--", "=", "-1,000.5", "+7", "a\"b"];
    let query = dyparse(&["query", "word(W), cased(W, F)"])
        .write_stdin(Sentence::from_forms(forms).to_string())
        .assert()
        .success();
    let mut rows =
        csv::ReaderBuilder::new().delimiter(b'\t').from_reader(stdout(&query).as_bytes());
    let cells: Vec<_> = rows.records().map(|row| row.unwrap()[3].to_owned()).collect();
    let wanted = ["\"", "'=1+1", "'@SUM(A1)", "'-2+3", "-", "--", "=", "-1,000.5", "+7", "a\"b"];
    assert_eq!(cells, wanted);
}

#[test]
fn comments_without_a_sentence_are_not_lost_in_place() {
    let scratch = Scratch::new();
    let noted = std::fs::read_to_string(SAMPLE_TEST).unwrap() + "# Licence: CC0\n";
    let file = scratch.write("noted.conllu", &noted);
    assert_mentions(&refusal(&["convert", &file, "--in-place"]), &["would be lost"]);
    let notes = scratch.write("notes.md", "# Notes\n");
    assert_mentions(&refusal(&["convert", &notes, "-o", &file]), &["no sentence"]);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), noted);
}
