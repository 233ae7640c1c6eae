//! Input and settings that would take too much time or memory, and faults in a long run.

use dyparse::{Config, Grammar, Program, Templates, parse_conllu};

use crate::common::{SAMPLE_TEST, assert_mentions};
use crate::scratch::{Scratch, parse, refusal, run};

#[test]
fn raw_text_goes_on_after_a_skipped_fault() {
    let scratch = Scratch::new();
    let text = scratch.write("latin1.txt", b"Owls hunt.\n\nThe caf\xe9 is shut.\n\nBats fly.\n");
    let sentences = parse(&[&text, "--on-error", "skip"]);
    let texts: Vec<_> = sentences.iter().filter_map(|sentence| sentence.comment("text")).collect();
    assert_eq!(texts, ["Owls hunt.", "Bats fly."]);
    assert_eq!(sentences[1].words()[0].form(), "Bats");
    assert_mentions(&refusal(&["parse", &text]), &["latin1.txt:3", "UTF-8"]);
}

#[test]
fn a_word_has_a_bounded_number_of_features() {
    let read = |count| {
        let feats = vec!["A=B"; count].join("|");
        parse_conllu(&format!("1\ta\t_\tX\t_\t{feats}\t0\troot\t_\t_\n\n"))
    };
    assert!(read(64).is_ok());
    assert_mentions(&read(65).unwrap_err().to_string(), &[":1:", "64 features"]);
}

#[test]
fn the_predicates_of_templates_share_one_limit_on_work() {
    let rules = "include \"arc-standard\".
        n(0).  n(Y) :- n(X), X < 100000, Y is X + 1.
        slow(W, _, _) :- attached(W), n(X), X < 0.";
    let grammar = Grammar::load(&Program::text(rules)).unwrap();
    let compile = |text: &str| Templates::load(&Program::text(text)).unwrap().signature(&grammar);
    assert!(compile("holds(slow(s0, s1, b0))").is_ok());
    let calls: Vec<_> =
        (0..27).map(|n| format!("holds(slow(s{}, b{}, b{}))", n / 9, n / 3 % 3, n % 3)).collect();
    let error = compile(&calls.join("\n")).err().unwrap();
    assert_mentions(&error.to_string(), &["too much work"]);
}

#[test]
fn long_names_are_not_compared_for_a_suggestion() {
    let [known, unknown] = ["a", "b"].map(|letter| letter.repeat(1000));
    let rules = format!("include \"arc-standard\".\n{known}.\nforbid(shift) :- {unknown}.");
    let error = Grammar::load(&Program::text(rules)).unwrap_err().to_string();
    assert!(error.contains("unknown") && !error.contains("nearest"), "{error}");
}

#[test]
fn extreme_settings_are_refused() {
    let scratch = Scratch::new();
    let model = scratch.path("model.dyp");
    let train = |args: &[&str]| refusal(&[&["train", SAMPLE_TEST, "-o", &model], args].concat());
    let network = ["--only=parser", "--backend=mst", "--features=biaffine"];
    let sizes = ["--set=neural.size=3000", "--set=neural.layers=8"];
    assert_mentions(&train(&[&network[..], &sizes].concat()), &["number of weights"]);
    assert_mentions(&train(&["--epochs=0"]), &["`epochs` must be at least 1"]);
    let unnamed = scratch.write("unnamed.toml", "features = ''");
    assert_mentions(&train(&["--config", &unnamed]), &["neither a file nor a shipped name"]);
    let error = Config::read(scratch.write("long.toml", " ".repeat(17 << 20))).unwrap_err();
    assert_mentions(&error.to_string(), &["long.toml", "limit"]);
}

#[test]
fn check_knows_an_ending_in_capitals() {
    let scratch = Scratch::new();
    let file = scratch.write("OWN.FEAT", "s0.upos");
    assert_mentions(&run(&["check", &file]), &["distinct templates: 1"]);
}
