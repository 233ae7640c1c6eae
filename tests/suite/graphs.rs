//! Grammars that build enhanced dependencies. The graphs of the fixture are model-labelled.

use std::sync::LazyLock;

use dyparse::{Metric, Sentence, evaluate, parse_conllu};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, stdout};
use crate::scratch::{Scratch, parse, refusal, run};

const GRAPHS: &str = "tests/fixtures/graphs.conllu";

static MODEL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let args = [GRAPHS, GRAPHS, GRAPHS, "--dev", GRAPHS, "--grammar", "enhanced"];
    std::fs::read(scratch.parser("enhanced.dyp", &args)).unwrap()
});

fn deps(sentences: &[Sentence]) -> Vec<&str> {
    sentences.iter().flat_map(Sentence::words).map(|word| word.deps()).collect()
}

/// A tiny model may break UD's guidelines, but not its format.
#[track_caller]
fn assert_valid_graphs(file: &str) {
    let report = dyparse(&["check", "--ud", file]).assert();
    let faults = ["egraph", "edeprel", "ehead", "deps", "enhanced"];
    let is_fault = |line: &&str| {
        line.split(": ").nth(2).is_some_and(|id| faults.iter().any(|it| id.contains(it)))
    };
    assert_eq!(stdout(&report).lines().find(is_fault), None);
}

#[test]
fn a_graph_parser_learns_shared_heads_markers_and_empty_nodes() {
    let scratch = Scratch::new();
    let model = scratch.write("enhanced.dyp", &*MODEL);
    let bare = scratch.write("bare.conllu", run(&["convert", "--drop-enhanced", GRAPHS]));
    let parsed = run(&["parse", "-m", &model, "--keep-arcs", &bare]);
    assert_eq!(parsed, std::fs::read_to_string(GRAPHS).unwrap());
    assert!(deps(&parse(&["-m", &model, "--drop-enhanced", GRAPHS])).iter().all(|it| *it == "_"));
}

#[test]
fn graphs_of_unseen_sentences_are_valid_with_any_option() {
    let scratch = Scratch::new();
    let model = scratch.write("enhanced.dyp", &*MODEL);
    for options in [&[][..], &["--k-best", "3"], &["--confidence"], &["--beam", "1"]] {
        let parsed = run(&[&["parse", "-m", &model, SAMPLE_TRAIN], options].concat());
        assert!(!deps(&parse_conllu(&parsed).unwrap()).contains(&"_"), "{options:?}");
        assert_valid_graphs(&scratch.write("parsed.conllu", parsed));
    }
}

#[test]
fn the_gold_graph_does_not_reach_the_parser() {
    let scratch = Scratch::new();
    let model = scratch.write("enhanced.dyp", &*MODEL);
    let odd = std::fs::read_to_string(GRAPHS).unwrap().replace(":nsubj", ":dep");
    let odd = parse(&["-m", &model, &scratch.write("odd.conllu", odd)]);
    assert_eq!(deps(&odd), deps(&parse(&["-m", &model, GRAPHS])));
}

#[test]
fn a_users_own_grammar_of_graphs_runs_in_the_tabulating_beam() {
    let scratch = Scratch::new();
    let rules = "graph.\nstart([root]).\nfinal(_, []).\nfocus(s0, b0).\n\
        shift    :: S, [B|Bs]     --> [B|S], Bs.\n\
        pop      :: [S0|S], Bs    --> S, Bs :- word(S0).\n\
        left(L)  :: [S0|S], [B|Bs] --> S, [B|Bs], arc(B, L, S0) :- word(S0), label(L).\n\
        right(L) :: [S0|S], [B|Bs] --> [B,S0|S], Bs, arc(S0, L, B) :- word(S0), label(L).\n\
        top(L)   :: [root], [B|Bs] --> [B,root], Bs, arc(root, L, B) :- root_label(L).\n";
    let model =
        scratch.parser("own.dyp", &[GRAPHS, "--grammar", &scratch.write("own.rules", rules)]);
    let parsed = scratch.write("parsed.conllu", run(&["parse", "-m", &model, SAMPLE_TEST]));
    assert_valid_graphs(&parsed);
    assert_mentions(&run(&["info", &model]), &["own.rules"]);
}

#[test]
fn any_system_of_trees_can_say_graph() {
    let scratch = Scratch::new();
    for name in ["swap", "arc-eager", "covington"] {
        let rules = scratch.write("graph.rules", format!("include \"{name}\".\ngraph.\n"));
        assert_mentions(
            &run(&["oracle", "--grammar", &rules, GRAPHS]),
            &["lacks nsubj", " of 10 graphs"],
        );
    }
}

#[test]
fn half_annotated_and_very_long_sentences_get_whole_graphs() {
    let scratch = Scratch::new();
    let model = scratch.write("enhanced.dyp", &*MODEL);
    let half = std::fs::read_to_string(GRAPHS)
        .unwrap()
        .replace("\t2:nsubj|4:nsubj", "\t_")
        .replace("4:cc", "4:dep");
    let filled = parse(&["-m", &model, "--keep-arcs", &scratch.write("half.conllu", half)]);
    assert_eq!(deps(&filled)[..3], ["2:nsubj|4:nsubj", "0:root", "4:dep"]);
    let long = crate::common::tagged(&"Birds/NOUN ".repeat(1001));
    let long = parse(&["-m", &model, &scratch.write("long.conllu", long[0].to_string())]);
    assert_eq!(deps(&long).iter().filter(|it| it.contains(':')).count(), 1001);
}

#[test]
fn check_finds_a_repeated_arc_and_training_needs_graphs() {
    let scratch = Scratch::new();
    let rules = "engine(general).\ngraph.\nstart([]).\nfinal([], []).\n\
        link :: [], [W|B] --> [], [W|B], arc(root, root, W).\nnext :: [], [_|B] --> [], B.\n";
    let run = dyparse(&["check", &scratch.write("twice.rules", rules)]).assert().code(1);
    assert_mentions(stdout(&run), &["repeated arc"]);
    let train = ["train", SAMPLE_TEST, "--grammar", "enhanced", "-o", &scratch.path("none.dyp")];
    assert_mentions(&refusal(&train), &["holds no enhanced dependencies"]);
}

/// The counts are those of `udeval -v`.
#[test]
fn elas_compares_whole_labels_and_eulas_their_universal_part() {
    let text = std::fs::read_to_string(GRAPHS).unwrap();
    let changed = text.replace("2:obl:in", "2:obl:on").replace("2:obj|6:nsubj", "2:obj");
    let [gold, system] = [&text, &changed].map(|it| parse_conllu(it).unwrap());
    let scores = evaluate(&gold, &system).unwrap();
    let counts = |metric| Some(scores.score(metric)).map(|it| [it.correct, it.gold, it.system]);
    assert_eq!(
        [counts(Metric::Elas), counts(Metric::Eulas)],
        [Some([65, 67, 66]), Some([66, 67, 66])]
    );
    assert!(!run(&["eval", SAMPLE_TEST, SAMPLE_TEST]).contains("ELAS"));

    let scratch = Scratch::new();
    let malformed = scratch.write("malformed.conllu", text.replace("2:obl:in", "obl"));
    let scored = dyparse(&["eval", GRAPHS, &malformed]).assert().success();
    assert_mentions(
        &String::from_utf8_lossy(&scored.get_output().stderr),
        &["malformed.conllu:", "DEPS must list arcs"],
    );
}

#[test]
fn trace_explain_weights_query_and_drawings_show_the_graph() {
    let scratch = Scratch::new();
    let model = scratch.write("enhanced.dyp", &*MODEL);
    assert_mentions(&run(&["trace", "-m", &model, GRAPHS]), &["The graph, from", "add(shared"]);
    assert_mentions(
        &run(&["explain", "-m", &model, GRAPHS, "--word", "1"]),
        &["2:nsubj|4:nsubj", "shared, nsubj"],
    );
    assert_mentions(&run(&["weights", "--graph", "-m", &model, GRAPHS]), &["basic_deprel"]);
    assert_mentions(&refusal(&["weights", "--graph", GRAPHS]), &["no parser of graphs"]);
    let goal = "enhanced(_H, L, _D), \\+ arc(_H, _, _D), label_type(L, nsubj)";
    assert_eq!(run(&["query", "--count", goal, GRAPHS]), "count\tL\n4\tnsubj\n2\tnsubj:xsubj\n");
    assert_mentions(&run(&["convert", "--output", "svg", GRAPHS]), &[">nsubj:xsubj<"]);
    assert_mentions(&run(&["convert", "--output", "tree", GRAPHS]), &["+ 5 nsubj:xsubj"]);
}
