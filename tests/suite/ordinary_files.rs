//! Files as editors, spreadsheets, archivers and other parsers save them.

use std::fs;
use std::io::{BufReader, Read};

use dyparse::io::decode_text;
use dyparse::{Annotator, Config, InputFormat, Model, ParseOptions, Silent, Summary, parse_conllu};

use crate::common::{SAMPLE_TEST, assert_mentions, dyparse, input, stderr, stdout};
use crate::scratch::{Scratch, assert_tree, parse, refusal, run};

fn sample() -> String {
    fs::read_to_string(SAMPLE_TEST).unwrap()
}

fn convert(text: impl Into<Vec<u8>>, options: &[&str]) -> String {
    stdout(&dyparse(&["convert"]).args(options).write_stdin(text).assert().success()).to_owned()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A pipe that gives one byte at a time.
struct Slow<'a>(&'a [u8]);

impl Read for Slow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

#[test]
fn every_reader_takes_utf16() {
    assert_eq!(parse(&[&input("utf16.txt")])[0].words()[1].form(), "café");
    assert_eq!(convert(utf16(&sample()), &["--encoding", "latin1"]), sample());
    assert_eq!(convert(utf16(""), &[]), "");
    let scratch = Scratch::new();
    let config = scratch.write("c.toml", utf16("seed = 7\r\n"));
    assert_mentions(&Config::read(config).unwrap().to_toml().unwrap(), &["seed = 7"]);
    for (name, source) in
        [("g.rules", "grammars/arc-eager.rules"), ("f.feat", "features/minimal.feat")]
    {
        let text = fs::read_to_string(source).unwrap();
        let clean = run(&["check", &scratch.write(name, &text)]);
        assert_eq!(run(&["check", &scratch.write(name, utf16(&text))]), clean);
    }
}

#[test]
fn another_encoding_is_read_when_it_is_named() {
    let path = input("latin1.txt");
    let convert = ["convert", &path, "--input", "horizontal", "--output", "horizontal"];
    let named = |name| [&convert[..], &["--encoding", name]].concat();
    assert_mentions(&refusal(&["parse", &path]), &["latin1.txt:2", "offset 23", "--encoding"]);
    assert_eq!(run(&named("latin-1")), "Le mur est haut.\nLe café est prêt.\n");
    assert_mentions(&refusal(&named("euc-kr")), &["latin1.txt:2", "invalid EUC-KR"]);
}

#[test]
fn compressed_files_are_written_and_read_from_any_pipe() {
    let scratch = Scratch::new();
    for (ending, start) in [("gz", &b"\x1f\x8b"[..]), ("bz2", b"BZh"), ("xz", b"\xfd7zXZ")] {
        let path = scratch.path(&format!("out.conllu.{ending}"));
        run(&["convert", SAMPLE_TEST, "-o", &path]);
        let packed = fs::read(&path).unwrap();
        assert!(packed.starts_with(start));
        let padding = vec![0; if ending == "bz2" { 0 } else { 512 }];
        let joined = [&packed[..], &packed, &padding].concat();
        let text = std::io::read_to_string(decode_text(Slow(&joined), "in", None).unwrap());
        assert_eq!(text.unwrap(), sample().repeat(2), "{ending}");
        dyparse(&["convert"]).write_stdin(&packed[..packed.len() - 6]).assert().code(1);
    }
    let zstd = scratch.write("in.conllu.zst", b"\x28\xb5\x2f\xfd\0\0");
    assert_mentions(&refusal(&["convert", &zstd]), &["Zstandard"]);
    assert_mentions(&refusal(&["convert", "models/english.dyp"]), &["is a model"]);
}

#[test]
fn conllu_is_recognised_whatever_its_name_and_speed() {
    let piped = dyparse(&["parse"]).write_stdin(sample()).assert().success();
    assert_eq!(stdout(&piped), run(&["parse", SAMPLE_TEST]));
    let annotator = Annotator::new(&Model::english().unwrap(), ParseOptions::default()).unwrap();
    for name in ["mwt.conllu", "spreadsheet.conllu", "plus-columns.cupt", "six-columns.conll"] {
        let (bytes, summary) = (fs::read(input(name)).unwrap(), &mut Summary::default());
        let slow = BufReader::new(Slow(&bytes));
        let result = annotator.stream(slow, name, InputFormat::Text, summary, &Silent, drop, Ok);
        assert_mentions(&result.unwrap_err().to_string(), &["looks like CoNLL-U"]);
    }
}

#[test]
fn a_spreadsheet_gives_the_clean_file() {
    let clean = "# text = \"Hi\", \"x\"\n1\t\"\t_\t_\t_\t_\t_\t_\t_\t_\n2\t,\t_\t_\t_\tA=b,c\t_\t_\t_\t_\n\
                 3\t\"x\"\t_\t_\t_\t_\t_\t_\t_\t_\n\n";
    assert_eq!(convert(clean, &[]), clean);
    for style in [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always] {
        let mut writer = csv::WriterBuilder::new();
        writer.delimiter(b'\t').quote_style(style).terminator(csv::Terminator::CRLF);
        let mut writer = writer.from_writer(Vec::new());
        for line in clean.repeat(2).lines() {
            writer.write_record(line.split('\t').chain([""; 10]).take(10)).unwrap();
        }
        assert_eq!(convert(writer.into_inner().unwrap(), &[]), clean.repeat(2));
    }
    let saved = fs::read_to_string(input("spreadsheet.conllu")).unwrap();
    let headless = saved.split_once('\n').unwrap().1;
    for text in [&saved, headless, headless.trim_end()] {
        assert_eq!(parse_conllu(text).unwrap()[0].text(), "Well, she took the late ferry.");
    }
}

#[test]
fn conllu_plus_keeps_its_extra_columns() {
    let path = input("plus-columns.cupt");
    let text = fs::read_to_string(&path).unwrap();
    let (declaration, body) = text.split_once('\n').unwrap();
    assert_eq!(run(&["convert", &path, &path]), text.clone() + body);
    assert_eq!(parse_conllu(&text).unwrap()[0].to_string(), text);
    assert_mentions(&run(&["convert", &path, "--output", "jsonl"]), &[r#"{"PARSEME:MWE":"*"}"#]);
    assert_mentions(&refusal(&["convert", &path, SAMPLE_TEST]), &["different extra columns"]);

    let few = "# global.columns = ID PARSEME:MWE FORM\n1\t1:VID\tGive\n2\t1\tup\n\n";
    let parsed = dyparse(&["parse"]).write_stdin(few).assert().success();
    let lines: Vec<_> = stdout(&parsed).lines().collect();
    assert_eq!(lines[0], declaration);
    assert!(lines[3].starts_with("1\tGive\t") && lines[3].ends_with("\t1:VID"), "{lines:?}");
    assert_tree(&parse_conllu(stdout(&parsed)).unwrap()[0]);
}

#[test]
fn a_declaration_of_columns_holds_for_the_input_and_not_for_the_output() {
    let converted = |input: &[u8]| {
        let reader =
            dyparse::Reader::new(input, "input", dyparse::InputFormat::Conllu, &dyparse::Silent);
        let sentences = Vec::from_iter(reader.unwrap().flatten());
        let written = dyparse::OutputFormat::Conllu.document(&sentences).unwrap();
        let again = parse_conllu(&written).unwrap();
        Vec::from_iter(
            again.iter().map(|it| [it.text().to_string(), it.words()[0].lemma().to_owned()]),
        )
    };
    let body = b"\n1\tbe\tis\t*\n\n1\tgo\twent\t*\n\n";
    let latin1 = [b"# global.columns = ID LEMMA FORM S\xc9M", &body[..]].concat();
    assert_eq!(converted(&latin1), [["went", "go"]]);
    let marked = ["\u{feff}\u{feff}# global.columns = ID LEMMA FORM SEM".as_bytes(), body].concat();
    assert_eq!(converted(&marked), [["is", "be"], ["went", "go"]]);
    let twice = [b"# global.columns = ID FORM\nbad\n\n", &marked[..]].concat();
    assert_eq!(converted(&twice), converted(&marked));
    let quoted = [b"\"# global.columns = ID LEMMA FORM SEM\"\t\"\"\t\"\"", &body[..]].concat();
    assert_eq!(converted(&quoted), converted(&marked));
    let long = format!(
        "# newdoc id = {}\n\n# global.columns = ID FORM\n\n1\ta\n\n1\tb\n\n",
        "x".repeat(5 << 20)
    );
    assert_eq!(converted(long.as_bytes()).last().unwrap()[0], "b");
}

#[test]
fn short_conll_x_is_read_but_not_a_line_that_lost_columns() {
    let six = run(&["convert", &input("six-columns.conll")]);
    assert!(six.starts_with("1\tHunden\t_\tN\tNN\t_\t_\t_\t_\t_\n"));
    assert_eq!(
        convert("1\ta\t_\tN\tN\t_\t0\tROOT\n\n", &[]),
        "1\ta\t_\tN\tN\t_\t0\tROOT\t_\t_\n\n"
    );
    let cut = parse_conllu(&(six + "1\tKatten\t_\tN\tNN\t_")).unwrap_err();
    assert_mentions(&cut.to_string(), &[":4: 6 columns found, 10 expected"]);
}

#[test]
fn a_file_that_ends_before_its_text_is_refused() {
    let (path, scratch) = (input("cut-short.conllu"), Scratch::new());
    for args in [&["parse", &path][..], &["train", &path, "-o", &scratch.path("m.dyp")]] {
        assert_mentions(&refusal(args), &["cut-short.conllu:6", "file ends before its text"]);
    }
    let cut = fs::read_to_string(&path).unwrap();
    assert!(parse_conllu(&cut.replace("\tWell\t", "\twell\t")).is_err());
    let ended = scratch.write("ended.conllu", cut + "\n" + &sample());
    assert_mentions(
        &crate::scratch::remarks(&["convert", &ended]),
        &["sentence ends before its text"],
    );
    assert!(parse_conllu(&(sample() + "# sent_id = last\n# text = We")).is_err());
}

#[test]
fn several_roots_are_scored_and_trained_on_request() {
    let (path, scratch) = (input("two-roots.conll"), Scratch::new());
    let model = scratch.path("m.dyp");
    for args in [&["eval", &path, &path][..], &["train", &path, "--only", "parser", "-o", &model]] {
        assert_mentions(&refusal(args), &["two-roots.conll:2", "--multiple-roots-okay"]);
        let run = dyparse(args).arg("--multiple-roots-okay").assert().success();
        assert!(
            args[0] == "train" || stdout(&run).contains("LAS        |    100.00"),
            "{}",
            stderr(&run)
        );
    }
    let joined = fs::read_to_string(&path).unwrap().replace("IP\t_\t0\tROOT", "IP\t_\t1\tdep");
    let from_joined = scratch.parser("joined.dyp", &[&scratch.write("two-roots.conll", joined)]);
    assert!(fs::read(model).unwrap() == fs::read(from_joined).unwrap());
    refusal(&["eval", &input("cycle.conllu"), &input("cycle.conllu"), "--multiple-roots-okay"]);
}

#[test]
fn paragraphs_and_empty_spaces_are_restored() {
    let to_text = ["--input", "horizontal", "--output", "text"];
    assert_eq!(convert("\na b\nc\n\r\n\nd\n", &to_text), "a b c\n\nd ");
    let word = |id, form, misc| format!("{id}\t{form}{}\t{misc}\n", "\t_".repeat(7));
    let text = [word(1, "a", "_"), word(2, "b", "NewPar=Yes"), "\n".into()].concat()
        + &word(1, "c", "NewPar=Yes|SpacesAfter=_");
    assert_eq!(convert(text, &["--output", "text"]), "a\n\nb\n\nc");
}

#[test]
fn hidden_files_in_a_model_folder_are_passed_over() {
    let scratch = Scratch::new();
    let [_, model] = ["._fr.dyp", "fr.dyp"].map(|name| scratch.write(name, ""));
    assert_eq!(Model::list(scratch.path("")).unwrap(), [std::path::PathBuf::from(model)]);
}

#[test]
fn a_padded_blank_line_takes_no_quotation_marks_from_a_token() {
    let word = |form: &str| format!("1\t{form}\t_\t_\t_\t_\t_\t_\t_\t_\n{}\n", "\t".repeat(9));
    let sentences = parse_conllu(&["\"x\"", "\"\"", "\",\""].map(word).concat()).unwrap();
    assert!(sentences.iter().map(|own| own.words()[0].form()).eq(["\"x\"", "\"\"", ","]));
}

#[test]
fn damaged_utf16_is_refused() {
    let scratch = Scratch::new();
    let file = scratch.write("a.txt", b"\xff\xfeH\0i\0 \0\0\xd8x\0.\0");
    assert_mentions(&refusal(&["convert", "--input", "horizontal", &file]), &["a.txt:1"]);
}
