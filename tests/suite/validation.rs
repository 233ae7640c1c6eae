//! `dyparse check --ud` and the library behind it. `.ci/validation.py` compares them with the official
//! validator.

use std::io::Write;

use dyparse::validate::{Finding, Validator};
use dyparse::{Constraints, Program, Severity};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{SAMPLE_TRAIN, assert_mentions, dyparse, stderr, stdout};
use crate::scratch::{Scratch, refusal, run};

const BASIC: &str = "# sent_id = a
# text = The owls hunt.
1\tThe\tthe\tDET\t_\tPronType=Art\t2\tdet\t_\t_
2\towls\towl\tNOUN\t_\tNumber=Plur\t3\tnsubj\t_\t_
3\thunt\thunt\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\t_\t_\t3\tpunct\t_\t_

";
const ENHANCED: &str = "# sent_id = b
# text = Owls cannot
1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t2:nsubj|3.1:nsubj\t_
2-3\tcannot\t_\t_\t_\t_\t_\t_\t_\t_
2\tcan\tcan\tAUX\t_\t_\t0\troot\t0:root\t_
3\tnot\tnot\tPART\t_\t_\t2\tadvmod\t2:advmod\t_
3.1\tsing\t_\tVERB\t_\t_\t_\t_\t2:xcomp\t_

";

fn findings(files: &[&[u8]]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut validator = Validator::new(|finding| {
        findings.push(finding);
        Ok(())
    })
    .unwrap();
    for (number, file) in files.iter().enumerate() {
        validator.check(*file, &format!("file{number}")).unwrap();
    }
    let totals = validator.finish().unwrap();
    assert_eq!(totals.errors + totals.warnings, findings.len());
    findings
}

/// The findings as `line test`, with commas between them.
fn tests(file: impl AsRef<[u8]>) -> String {
    let findings = findings(&[file.as_ref()]);
    Vec::from_iter(findings.iter().map(|it| format!("{} {}", it.line(), it.test()))).join(", ")
}

/// Each case is a piece of the `valid` file, what replaces it, and the [`tests`] that then fail.
#[track_caller]
fn assert_faults(valid: &str, cases: &[(&str, &str, &str)]) {
    assert_eq!(tests(valid), "");
    for (from, to, expected) in cases {
        assert_eq!(tests(valid.replacen(from, to, 1)), *expected, "{from:?} became {to:?}");
    }
}

/// A sentence whose words start in line 3, and are written `UPOS/HEAD/DEPREL` or `UPOS/HEAD/DEPREL/FEATS`.
fn tree(words: &str) -> String {
    let row = |(word, id): (&str, usize)| {
        let cells = Vec::from_iter(word.split('/').chain(["_"]));
        format!("{id}\tw\t_\t{}\t_\t{}\t{}\t{}\t_\t_\n", cells[0], cells[3], cells[1], cells[2])
    };
    let text = " w".repeat(words.split(' ').count());
    format!(
        "# sent_id = t\n# text ={text}\n{}\n",
        String::from_iter(words.split(' ').zip(1..).map(row))
    )
}

#[test]
fn what_the_reader_forgives_is_reported() {
    assert_eq!(tests(BASIC.replace('\n', "\r\n")), "7 non-unix-newline");
    assert_eq!(tests([b"# \xff\n", BASIC.as_bytes()].concat()), "1 invalid-utf");
    let utf16 =
        Vec::from_iter(format!("\u{feff}{BASIC}").encode_utf16().flat_map(u16::to_le_bytes));
    assert!(tests(utf16).starts_with("1 invalid-utf"));
    assert_faults(
        BASIC,
        &[
            ("# sent", "\u{feff}# sent", "1 invalid-line, 2 misplaced-comment"),
            ("\n\n", "\n", "6 missing-empty-line"),
            ("\n\n", "\n\n\n", "8 empty-sentence"),
            ("\n\n", "\n \n", "7 pseudo-empty-line"),
            ("\towl\t", "\to\u{301}wl\t", "4 unicode-normalization"),
            ("\towl\t", "\t", "4 number-of-columns"),
            ("\towl\t", "\t\t", "4 empty-column"),
            ("\towl\t", "\to  wl \t", "4 trailing-whitespace, 4 repeated-whitespace"),
        ],
    );
}

#[test]
fn ids_and_heads_must_form_a_tree() {
    assert_faults(
        BASIC,
        &[
            ("4\t.", "04\t.", "6 invalid-word-id"),
            ("2\towls", "1\towls", "3 word-id-sequence"),
            ("2\tdet", "9\tdet", "3 unknown-head"),
            ("2\tdet", "1\tdet", "3 head-self-loop"),
            ("3\tnsubj", "0\troot", "3 multiple-roots"),
            ("3\tnsubj", "1\tnsubj", "3 non-tree"),
        ],
    );
    assert_faults(
        ENHANCED,
        &[
            ("2-3", "1-2", "4 misplaced-word-interval"),
            ("2-3", "2-99999999999999999999999", "4 word-interval-out"),
            (
                "2\tcan\t",
                "3-3\tx\t_\t_\t_\t_\t_\t_\t_\t_\n2\tcan\t",
                "5 overlapping-word-intervals",
            ),
            ("3.1\tsing", "3.2\tsing", "7 misplaced-empty-node"),
        ],
    );
}

#[test]
fn columns_and_comments_are_checked() {
    assert_faults(
        BASIC,
        &[
            ("NOUN", "N", "4 unknown-upos"),
            ("nsubj", "dobj", "4 unknown-udeprel"),
            ("Number=Plur", "Number=Plur|NumType=Card|Poss[psor]=A,B", ""),
            ("Number=Plur", "Number=Plur|Case=Nom", "4 unsorted-features"),
            ("Number=Plur", "Number=plur", "4 invalid-feature"),
            ("SpaceAfter=No", "SpaceAfter=No|Lang=a|Lang=b", "5 repeated-misc"),
            ("SpaceAfter=No", "spaceafter=No", "5 misc-attr-typo, 5 missing-spaceafter"),
            ("= a", "= a b", "3 invalid-sent-id, 3 missing-sent-id"),
            ("= a", "= a\n# parallel_id = pud/n-1/alt1part2", "4 parallel-id-part"),
            ("hunt.", "hunt .", "3 text-extra-chars, 6 text-form-mismatch"),
        ],
    );
}

#[test]
fn the_enhanced_graph_is_checked() {
    assert_faults(
        ENHANCED,
        &[
            ("2:nsubj|3.1:nsubj", "3.1:nsubj|2:nsubj", "3 unsorted-deps"),
            ("3.1:nsubj", "3.2:nsubj", "3 unknown-ehead"),
            ("2:xcomp", "2:obl:arg:für:acc", ""),
            ("2:xcomp", "2:obl:Für", "7 invalid-edeprel"),
            ("2:xcomp", "_", "7 unconnected-egraph"),
            ("2:xcomp", "0:xcomp", "7 enhanced-0-is-not-root"),
            ("2:advmod", "2:orphan", "7 empty-node-after-eorphan"),
            ("cannot\t_", "cannot\tcan", "4 mwt-nonempty-field"),
        ],
    );
    assert_eq!(tests([BASIC, ENHANCED].concat()), "10 edeps-only-sometimes");
    assert_eq!(
        tests(tree("X/0/root").replace("root\t_", "root\t0:root")),
        "3 edeps-identical-to-basic-trees"
    );
}

#[test]
fn the_constraints_are_reported_as_the_validator_reports_them() {
    for (words, expected) in [
        ("NOUN/3/nsubj NOUN/3/nsubj VERB/0/root NOUN/3/csubj", "5 too-many-subjects"),
        ("NOUN/2/obj AUX/3/aux VERB/0/root", "3 leaf-aux-cop"),
        ("NOUN/0/root/Typo=Yes ADJ/1/amod X/1/goeswith", "3 goeswith-gap"),
        ("ADV/2/advmod/ExtPos=Foo VERB/0/root", "3 rel-upos-advmod"),
        ("NOUN/2/advmod/ExtPos=ADJ,ADV VERB/0/root", ""),
        ("NUM/2/nummod/ExtPos=NUM,X NOUN/0/root", "3 rel-upos-nummod"),
        ("SYM/2/dep/ExtPos=PUNCT VERB/0/root", "3 upos-rel-punct"),
    ] {
        assert_eq!(tests(tree(words)), expected, "{words}");
    }
}

#[test]
fn the_files_are_one_treebank() {
    let twice = findings(&[BASIC.as_bytes(); 2]);
    assert_mentions(&twice[0].to_string(), &["file1:3: error: non-unique-sent-id: ", "file0:3"]);
    // A word needs a feature only if the treebank has any, which a later file may show.
    let bare = tree("NOUN/0/root X/1/goeswith");
    assert_eq!(tests(&bare), "");
    let late = &findings(&[bare.as_bytes(), BASIC.as_bytes()])[0];
    assert_eq!((late.file(), late.line(), late.test()), ("file0", 3, "goeswith-missing-typo"));
}

#[test]
fn a_long_sentence_is_checked_within_the_limit_on_work() {
    let flat = |word: &str, count| format!("VERB/0/root{}", format!(" {word}").repeat(count));
    assert_eq!(tests(tree(&flat("NOUN/1/dep", 20_000))), "");
    let crossing = flat("NOUN/1/dep", 200) + " PUNCT/1/punct NOUN/201/dep";
    assert_eq!(tests(tree(&crossing)), "204 punct-causes-nonproj");
    assert_eq!(tests(tree(&flat("NOUN/1/nsubj", 1500))), "3 too-much-work");
}

#[test]
fn findings_come_before_the_input_ends() {
    let endless = std::io::Read::chain(&b"x\n\n"[..], std::io::repeat(b'#'));
    let mut validator = Validator::new(|_| Err(dyparse::Error::Cancelled)).unwrap();
    assert!(matches!(validator.check(endless, "-"), Err(dyparse::Error::Cancelled)));
    let error = validator.check(std::io::repeat(b'#'), "-").unwrap_err();
    assert_mentions(&error.to_string(), &["-:1: no blank line"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_damage_gives_findings_of_one_line_each(
        edits in prop::collection::vec(
            (0..1usize << 16, prop::sample::select(b"\t\n\r\x1b\xff0129.-:|_#= ".to_vec())),
            200,
        )
    ) {
        let mut file = [BASIC, ENHANCED].concat().repeat(50).into_bytes();
        for (at, byte) in edits {
            let at = at % file.len();
            file[at] = byte;
        }
        let findings = findings(&[&file]);
        prop_assert!(findings.iter().any(|it| it.severity() == Severity::Error));
        prop_assert!(findings.iter().all(|it| !it.to_string().contains(char::is_control)));
    }
}

#[test]
fn the_command_fails_for_errors_and_not_for_warnings() {
    assert_mentions(&run(&["check", "--ud", SAMPLE_TRAIN]), &[": warning: ", "valid UD: 0 errors"]);
    let failed =
        dyparse(&["check", "--ud", "-"]).write_stdin(BASIC.replace("DET", "ADJ")).assert().code(1);
    let expected =
        "<stdin>:3: error: rel-upos-det: `det` needs the tag DET or PRON (word 1 `The`)\n";
    assert_eq!(stdout(&failed), expected);
    assert_mentions(stderr(&failed), &["1 error and 0 warnings in 1 sentence"]);
    assert_mentions(&refusal(&["check", "--ud", "missing.conllu"]), &["missing.conllu"]);
    dyparse(&["check", "--ud", "--encoding=latin1", SAMPLE_TRAIN]).assert().code(2);

    let (scratch, mut packed) =
        (Scratch::new(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    packed.write_all(BASIC.as_bytes()).unwrap();
    let packed = scratch.write("a.conllu.gz", packed.finish().unwrap());
    assert_mentions(&run(&["check", "--ud", &packed]), &["in 1 sentence"]);
}

#[test]
fn every_constraint_of_ud_has_a_reason() {
    let rules = include_str!("../../constraints/ud.rules");
    let names = rules
        .lines()
        .filter_map(|line| line.strip_prefix("error('").or(line.strip_prefix("warning('")));
    let names = Vec::from_iter(names.map(|rest| rest.split('\'').next().unwrap()));
    assert!(names.len() > 40);
    for name in names {
        assert!(rules.contains(&format!("\nreason('{name}',")), "{name}");
    }
}

#[test]
fn a_file_of_constraints_may_give_reasons() {
    let load = |rest: &str| {
        Constraints::load(&Program::text(format!("error(a, [W]) :- head(W, root). {rest}")))
    };
    let sentence = &dyparse::parse_conllu(BASIC).unwrap()[0];
    let reason =
        |rest| load(rest).unwrap().violations(sentence).unwrap()[0].reason().map(str::to_owned);
    assert_eq!(reason(""), None);
    assert_eq!(reason("reason(a, \"First\"). reason(a, \"It's last\").").unwrap(), "It's last");
    assert_eq!(reason("reason(W, H) :- head(W, H). error(b, [W]) :- reason(W, 9)."), None);
    assert_mentions(&load("reason(b, x).").unwrap_err().to_string(), &["constraint `b`"]);
    assert_mentions(&load("reason(a, [x]).").unwrap_err().to_string(), &["a name and a text"]);

    let scratch = Scratch::new();
    let treebank = scratch.write("a.conllu", BASIC.replace("DET", "ADJ"));
    assert_mentions(&run(&["check", "ud", &treebank]), &["a.conllu:3: `det` needs the tag"]);
}
