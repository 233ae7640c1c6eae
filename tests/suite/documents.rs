//! Text out of records and markup, and tables of words.

use std::sync::LazyLock;

use dyparse::InputFormat::{self, Csv, Html, Jsonl, Markdown, Tsv, Xml};
use dyparse::{Annotator, Model, OutputFormat, ParseOptions, Sentence, Step, parse_conllu};

use crate::common::{assert_mentions, dyparse, input, stderr, stdout};
use crate::scratch::{Scratch, refusal};

static ENGLISH: LazyLock<Model> = LazyLock::new(|| Model::english().unwrap());

fn read_with(
    source: &str,
    format: InputFormat,
    set: impl Fn(&mut ParseOptions),
) -> dyparse::Result<Vec<Sentence>> {
    let mut options = ParseOptions::default();
    options.only = Some(vec![Step::Tokenizer]);
    set(&mut options);
    Annotator::new(&ENGLISH, options)?.parse_as(source, format)
}

#[track_caller]
fn read(source: &str, format: InputFormat) -> Vec<Sentence> {
    read_with(source, format, |_| {}).unwrap()
}

#[track_caller]
fn texts(source: &str, format: InputFormat) -> Vec<String> {
    read(source, format).iter().map(Sentence::text).collect()
}

#[track_caller]
fn error(source: &str, format: InputFormat) -> String {
    read_with(source, format, |_| {}).unwrap_err().to_string()
}

#[track_caller]
fn ids_with_skipping(source: &str, format: InputFormat) -> Vec<String> {
    let sentences = read_with(source, format, |options| options.skip_errors = true).unwrap();
    sentences.iter().filter_map(|it| it.comment("newdoc id")).map(String::from).collect()
}

/// Each word as the source has it, by its offsets in code points, which must agree with those in bytes.
#[track_caller]
fn written(source: &str, format: InputFormat) -> Vec<String> {
    let words = read(source, format).into_iter().flat_map(|it| it.words().to_vec());
    Vec::from_iter(words.map(|word| {
        let span = word.span().unwrap();
        let text: String = source.chars().skip(span.start).take(span.len()).collect();
        assert_eq!(text, source[word.byte_span().unwrap()]);
        text
    }))
}

#[test]
fn a_table_reads_alike_however_a_spreadsheet_saved_it() {
    let clean = "id,text\na1,\"Well, she said \"\"no\"\".\"\na2,Nobody came\n";
    let expected = OutputFormat::Conllu.document(&read(clean, Csv)).unwrap();
    assert_mentions(
        &expected,
        &["# newdoc id = a1", "# text = Well, she said \"no\".", "# newdoc id = a2"],
    );
    let semicolons = "ID;Text\r\na1;\"Well, she said \"\"no\"\".\"\r\n;\r\na2;Nobody came";
    let variants = [
        (format!("\u{feff}{}", clean.replace('\n', "\r\n")), Csv),
        (clean.replace('\n', "\r"), Csv),
        (format!("\n{},,\n", clean.replace('\n', ",,\n\n")), Csv),
        (semicolons.to_owned(), Csv),
        (format!("sep=;\r\n{semicolons}"), Csv),
        (semicolons.replace(';', "\t"), Tsv),
        ("TEXT\t id\nWell, she said \"no\".\ta1\nNobody came\ta2\n".to_owned(), Tsv),
        ("{\"Id\":\"a1\",\"TEXT\":\"Well, she said \\\"no\\\".\"}\r\n\r\n{\"text\":\"Nobody came\",\"id\":\"a2\"}".to_owned(), Jsonl),
    ];
    for (source, format) in variants {
        assert_eq!(
            OutputFormat::Conllu.document(&read(&source, format)).unwrap(),
            expected,
            "{source:?}"
        );
    }
    assert_eq!(texts("text\nWell, no; yes.\n", Csv), ["Well, no; yes."]);
    assert_eq!(texts("id\ttext\n1\t\"Go,\" she said.\n", Tsv), ["\"Go,\" she said."]);
}

#[test]
fn a_bad_record_is_named_by_its_line_and_only_it_is_skipped() {
    let tables = ["b,\"never closed", "b,\"Go,\" she said", "b,one, two", "b"];
    let tables = tables.map(|bad| {
        (format!("id,text\na,\"Two\nlines.\"\n{bad}\nc,Fine.\nd,\"Yes, fine.\"\n"), Csv)
    });
    let lines = [
        r#"{"text": "cut"#,
        "[1]",
        r#"{"body": "x"}"#,
        r#"{"text": null}"#,
        r#"{"text": "\ud800"}"#,
    ];
    let record = |id| format!("{{\"id\": \"{id}\", \"text\": \"Fine.\"}}\n");
    let lines = lines
        .map(|bad| (format!("{}\n\n{bad}\n{}{}", record("a"), record("c"), record("d")), Jsonl));
    let swallowing = ("id\ttext\na\tFine.\n\nb\t\"Open\nc\tFine.\nd\tShut\"\n".to_owned(), Tsv);
    for (source, format) in tables.into_iter().chain(lines).chain([swallowing]) {
        assert_mentions(&error(&source, format), &["<string>:4: "]);
        assert_eq!(ids_with_skipping(&source, format), ["a", "c", "d"], "{source}");
    }
}

#[test]
fn what_makes_the_rest_of_a_file_unreadable_is_not_skipped() {
    let cases = [
        ("id,body\n1,Fine.\n", Csv, ":1: "),
        ("<a><p>Fine.</p>\n<p>Bad.</b></a>", Xml, ":2: "),
        ("<a>\n<p>Cut", Xml, ":2: "),
    ];
    for (source, format, line) in cases {
        let error = read_with(source, format, |options| options.skip_errors = true).unwrap_err();
        assert_mentions(&error.to_string(), &[line]);
    }
}

#[test]
fn fields_are_carried_through_conllu_into_tables_without_change() {
    let source = "{\"key\": 12345678901234567890123, \"body\": \"Hi.\", \"Who\": \" a\\nb\", \"form\": [1]}\n{\"key\": \"\\\"k\\\"\", \"body\": \"Go.\"}";
    let sentences = read_with(source, Jsonl, |options| {
        (options.fields.text, options.fields.id) = (Some("body".into()), Some("key".into()));
        options.fields.keep = vec!["who".into(), "form".into()];
        options.ranges = true;
    })
    .unwrap();
    let table = OutputFormat::Csv.document(&sentences).unwrap();
    let reread = parse_conllu(&OutputFormat::Conllu.document(&sentences).unwrap()).unwrap();
    assert_eq!(OutputFormat::Csv.document(&reread).unwrap(), table);
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    assert!(reader.headers().unwrap().iter().skip(14).eq(["start", "end", "who", "field_form"]));
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let cells = |row: usize| [0, 4, 14, 15, 16, 17].map(|column| &rows[row][column]);
    assert_eq!(cells(1), ["12345678901234567890123", ".", "2", "3", " a\nb", "[1]"]);
    assert_eq!(cells(2), ["\"k\"", "Go", "0", "2", "", ""]);
    assert_mentions(
        &OutputFormat::Jsonl.document(&sentences).unwrap(),
        &[r#""fields":{"form":"[1]","who":" a\nb"}"#],
    );
}

#[test]
fn no_cell_runs_as_a_formula_and_no_two_forms_share_a_cell() {
    let kept = ["-", "+", "=", "@", "--", "-5", "+3.5", "-1,000", "'s", "'"];
    let escaped = ["=A1", "+1+1", "-x", "@ann", "'=A1", "''-", "'-5"];
    let table =
        OutputFormat::Csv.document(&[Sentence::from_forms(kept.iter().chain(&escaped))]).unwrap();
    let forms = csv::Reader::from_reader(table.as_bytes())
        .into_records()
        .map(|row| row.unwrap()[4].to_owned());
    let expected = kept.map(String::from).into_iter().chain(escaped.map(|form| format!("'{form}")));
    assert_eq!(Vec::from_iter(forms), Vec::from_iter(expected));
}

#[test]
fn only_the_text_of_a_page_is_read() {
    let page = "\u{feff}<!DOCTYPE html><head><title>No <b></title><style>p{}</style>\r\n<script>if (a<b) s='</p>'</script>\
        <body><h1 id=top>A Tïtle</h1><!-- no --><p>It was <i>un</i>usual,\r\n\r\n  R&amp;D said<script>x</script> in caf&eacute;s\
        <p hidden>No<p>So 1 < 2<pre>no code</pre><ul><li>one<li><span id=s>two</span></ul><a href='cut";
    assert_eq!(
        texts(page, Html),
        ["A Tïtle", "It was unusual, R&D said in cafés", "So 1 < 2", "one", "two"]
    );
    assert_eq!(
        written(page, Html).join(" "),
        "A Tïtle It was un</i>usual , R&amp;D said in caf&eacute;s So 1 < 2 one two"
    );
    let sentences = read(page, Html);
    assert_eq!(sentences[0].comment("newpar id"), Some("top"));
    assert_eq!(sentences[4].words()[0].misc_field("ElementId"), Some("s"));
}

#[test]
fn tei_gives_the_edited_text_with_its_notes_after_it() {
    let tei = r#"<?xml version="1.0"?><!DOCTYPE TEI [<!-- <!ENTITY who "no"> --><!ENTITY who "<hi>Zoë</hi> &amp; Al">]>
        <TEI xml:id="t"><teiHeader><title>No</title></teiHeader><text><body><div xml:id="d"><head>The Ferry</head>
        <p xml:id="p1">It was <choice>
          <sic>vrey</sic> <corr>very</corr></choice><note>A note.</note> la-<lb break="no"/>
          te for &who;<pb/>at the <placeName>caf&eacute;</placeName></p><p><![CDATA[So 1 < 2]]></p></div></body></text></TEI>"#;
    let tei = &tei.replace("la-", "la");
    assert_eq!(
        texts(tei, Xml),
        ["The Ferry", "It was very late for Zoë & Al at the café", "A note.", "So 1 < 2"]
    );
    assert_eq!(
        written(tei, Xml)[7..],
        [
            "&who;",
            "&who;",
            "&who;",
            "at",
            "the",
            "caf&eacute;",
            "A",
            "note",
            ".",
            "So",
            "1",
            "<",
            "2"
        ]
    );
    let sentences = read(tei, Xml);
    assert_eq!(sentences[0].comment("newdoc id"), Some("t"));
    assert_eq!(
        [sentences[1].comment("newpar id"), sentences[1].comment("within")],
        [Some("p1"), Some("d")]
    );
}

#[test]
fn an_unknown_element_is_inline_only_beside_text() {
    let xml = "<all><rec id='r'><who>Ann Lee</who><says><x>Th</x><y>e</y> end came</says></rec><rec>Fine</rec></all>";
    assert_eq!(texts(xml, Xml), ["Ann Lee", "The end came", "Fine"]);
}

#[test]
fn elements_that_touch_do_not_join_their_words() {
    let tei = |text: &str| format!("<TEI><text><body>{text}</body></text></TEI>");
    let cases: [(String, InputFormat, &[&str]); 8] = [
        ("<note><to>Ann</to><body>Come soon</body></note>".into(), Xml, &["Ann", "Come soon"]),
        (
            "<all>stray\n<r>One</r>\n<r>Two</r>\n<r>Three</r></all>".into(),
            Xml,
            &["stray One", "Two", "Three"],
        ),
        (tei("<s><w>Yes</w><pc>,</pc><w>it</w><w>is</w></s>"), Xml, &["Yes, it is"]),
        (tei("<u>so<pause/>we<note>Aside</note>went</u>"), Xml, &["so we went", "Aside"]),
        (tei("<sp><l>Go now</l><stage>She leaves</stage></sp>"), Xml, &["Go now", "She leaves"]),
        (
            tei(
                "<p>the <choice><unclear>cat</unclear><unclear>cot</unclear></choice>s <app><rdg>ran</rdg><rdg>run</rdg></app></p>",
            ),
            Xml,
            &["the cats ran"],
        ),
        (
            "<a href=a>Home</a><a href=b>page</a>s and<img src=c>more <button>here</button>".into(),
            Html,
            &["Home pages and more here"],
        ),
        ("<p>One<svg><path d=x><p>Two".into(), Html, &["One", "Two"]),
    ];
    for (source, format, expected) in cases {
        assert_eq!(texts(&source, format), expected);
    }
    assert_eq!(texts(&("<font><a name=n>".repeat(3000) + "Deep"), Html), ["Deep"]);
}

#[test]
fn markdown_loses_no_prose_that_looks_like_markup() {
    let cases: [(&str, &[&str]); 4] = [
        ("# Get users {id}\n# Notes {-}", &["Get users {id}", "Notes"]),
        ("---\nIt was late\n\n---\n\nWe left", &["It was late", "We left"]),
        ("<video>\n\nThe <title> names it\n\nFine", &["The names it", "Fine"]),
        ("<div hidden>\n\nNo\n\n</div>\n\nFine", &["Fine"]),
    ];
    for (source, expected) in cases {
        assert_eq!(texts(source, Markdown), expected);
    }
}

#[test]
fn a_faulty_byte_in_markup_costs_only_its_block() {
    let scratch = Scratch::new();
    let sources: [(_, &[u8]); 2] =
        [("a.html", b"<p>One\n\n<p>Caf\xe9<p>Two"), ("a.md", b"One\n\nCaf\xe9\n\nTwo")];
    for (name, source) in sources {
        let file = scratch.write(name, source);
        assert_mentions(&refusal(&["parse", &file]), &[":3: invalid UTF-8"]);
        let run = dyparse(&["parse", "--only", "tokenizer", "--on-error", "skip", &file])
            .assert()
            .success();
        let texts = stdout(&run).lines().filter_map(|line| line.strip_prefix("# text = "));
        assert_eq!(Vec::from_iter(texts), ["One", "Two"]);
    }
}

#[test]
fn the_lines_of_a_quoted_cell_are_never_taken_for_rows() {
    let faulty = "id,text\na,Fine.\nb,\"She said \"no\"\nand so, we\nleft, at last\"\nc,Fine.\nid,text\nd,Fine.\n";
    assert_eq!(ids_with_skipping(faulty, Csv), ["a", "c", "d"]);
    assert_eq!(ids_with_skipping("id\ttext\na\t\"One\ttwo\nthree\"\n", Tsv), ["a"]);
    assert_mentions(&error("id\ttext\na\t\"Say \\\"no\\\"\"\n", Tsv), &[":2: ", "backslash"]);
}

#[test]
fn entities_expand_within_a_limit_and_never_from_outside() {
    let levels =
        (1..12).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)));
    let laughs = format!("<!DOCTYPE a [<!ENTITY e0 ''>{}]><a>&e11;</a>", String::from_iter(levels));
    assert_mentions(&error(&laughs, Xml), &[":1: ", "limit"]);
    assert_mentions(&error("<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", Xml), &["limit of 16"]);
    let outside =
        "<!DOCTYPE a [<!ENTITY e SYSTEM 'Cargo.toml'>]>\n<a><p>See &e;</p><p>Fine.</p></a>";
    assert_mentions(&error(outside, Xml), &[":2: ", "outside entity"]);
    assert_eq!(read_with(outside, Xml, |options| options.skip_errors = true).unwrap().len(), 1);
    assert_mentions(&error("<a>&notice;</a>", Xml), &["does not declare"]);
    assert_mentions(&error(&"<a>".repeat(3000), Xml), &["limit of 2048"]);
}

#[test]
fn markdown_is_read_without_its_code_and_its_marks() {
    let markdown = "---\ntitle: No\n---\n# The Plän {#plan}\n\nIt *un*does [a link](http://a.b) &amp; `ls`\nhere<!-- no -->![no](a.png)\n\n\
        ```\nno code\n```\n\n    no code\n\n- one\n- two\n\n> <p>In\n> HTML</p>\n\n| left | right |\n|---|---|\n";
    assert_eq!(
        texts(markdown, Markdown),
        ["The Plän", "It undoes a link & ls here", "one", "two", "In HTML", "left", "right"]
    );
    assert_eq!(
        written(markdown, Markdown).join(" "),
        "The Plän It un*does a link &amp; ls here one two In HTML left right"
    );
    assert_eq!(read(markdown, Markdown)[0].comment("newpar id"), Some("plan"));
}

#[test]
fn a_long_markdown_file_is_not_cut_inside_a_block() {
    let code = format!("```\n{}```\n\n", "no code\n\n".repeat(90_000));
    let markdown = format!("One\n\n{code}Twö [link][r]\n\n{code}{code}Three\n\n[r]: http://a.b\n");
    assert_eq!(written(&markdown, Markdown), ["One", "Twö", "link", "Three"]);
}

#[test]
fn the_ending_of_a_name_chooses_the_format_of_input_and_output() {
    let (scratch, [csv, jsonl, tei]) =
        (Scratch::new(), ["rows.csv", "rows.jsonl", "tei.xml"].map(input));
    let (table, parquet) = (scratch.path("words.tsv"), scratch.path("words.parquet"));
    dyparse(&["parse", "--only", "tokenizer", &csv, &jsonl, &tei, "-o", &table]).assert().success();
    let table = std::fs::read_to_string(table).unwrap();
    assert_mentions(
        &table,
        &[
            "doc_id\tpar_id\tsent_id\tid\tform\t",
            "a3\t\t3\t1\tShe\t",
            "tei.xml\tp2\t11\t1\tNobody\t",
        ],
    );
    dyparse(&["convert", crate::common::SAMPLE_TEST, "-o", &parquet]).assert().success();
    let bytes = std::fs::read(parquet).unwrap();
    assert!(bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1"));

    let own = scratch.write("own.csv", b"id,text\n1,Caf\xe9.\n2,Fine.\n");
    assert_mentions(&refusal(&["parse", "--in-place", &own]), &["does not replace it"]);
    assert_mentions(
        &refusal(&["parse", "--text-field", "body", &own]),
        &["own.csv:1: ", "`body`", "`text`"],
    );
    let skipping =
        dyparse(&["parse", "--only", "tokenizer", "--on-error", "skip", &own]).assert().success();
    assert_mentions(stderr(&skipping), &["own.csv:2: invalid UTF-8"]);
    assert_mentions(stdout(&skipping), &["# newdoc id = 2"]);
}
