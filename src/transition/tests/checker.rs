//! The checker, on sound grammars and on each kind of mistake.

use super::{grammar, shipped, shipped_names};
use crate::transition::report::{Problem, Report};

fn check(text: &str) -> Report {
    grammar(text).unwrap().check().unwrap()
}

fn problems(report: &Report) -> Vec<Problem> {
    report.findings.iter().map(|finding| finding.problem).collect()
}

/// A shipped grammar with one part rewritten.
fn edited(name: &str, old: &str, new: &str) -> Report {
    let files = crate::syntax::Language::Rules.shipped();
    let text = files.iter().find(|(own, _)| *own == name).unwrap().1;
    assert!(text.contains(old));
    check(&text.replace(old, new))
}

#[test]
fn shipped_grammars_are_sound_and_short() {
    for name in shipped_names() {
        let grammar = shipped(name).grammar;
        let report = grammar.check().unwrap();
        assert!(report.findings.is_empty() && report.unused_rules.is_empty(), "{name}: {report}");
        assert_eq!(report.exhaustive, 6, "{name}");
        let lines = grammar.sources().files().flat_map(|(_, text)| text.lines());
        assert!(lines.filter(|line| !line.is_empty() && !line.starts_with('%')).count() <= 30);
    }
}

#[test]
fn arc_eager_without_unshift_has_a_dead_end() {
    let report = edited("arc-eager", "unshift  ::", "%");
    let expected = "dead end, in a sentence of 1 word:\n    start  [root], [1], reading\n    \
                    shift  [1,root], [], reading\n  no rule applies";
    assert!(report.to_string().contains(expected), "{report}");
}

#[test]
fn swapping_back_and_forth_never_ends() {
    let report = edited("swap", ", S1 < S0", "");
    assert_eq!(problems(&report), [Problem::Endless]);
    let steps = &report.findings[0].steps;
    assert!(steps[..steps.len() - 1].iter().any(|step| step.1 == steps[steps.len() - 1].1));
    assert_eq!(problems(&check("include \"swap\". idle :: S, B --> S, B.")), [Problem::Endless]);
}

#[test]
fn a_left_arc_onto_an_attached_word_gives_two_heads() {
    let report = edited("arc-eager", "headless(S0), label(L)", "word(S0), label(L)");
    assert_eq!(problems(&report), [Problem::TwoHeads]);
    assert_eq!(report.findings[0].words.len(), 3);
}

#[test]
fn lost_words_second_roots_and_cycles_are_no_trees() {
    let lost = check("include \"arc-standard\". drop :: [A|S], B --> S, B :- word(A).");
    assert!(lost.findings.iter().any(|own| own.problem == Problem::NoTree && own.heads == "_"));
    let roots =
        edited("arc-standard", "[S0,root], [] --> [root], []", "[S0,root], B --> [root], B");
    assert_eq!((problems(&roots), &*roots.findings[0].heads), (vec![Problem::NoTree], "root root"));
    let cycle = "include \"arc-eager\".
        back :: [A,B|S], Bs --> [A,B|S], Bs, arc(A, dep, B) :- headless(B), head(A, B).";
    assert!(problems(&check(cycle)).contains(&Problem::NoTree));
}

#[test]
fn a_counter_example_has_the_tags_and_labels_that_it_takes() {
    let tags = check("include \"swap\". forbid(top(_)) :- cell(s0, W), upos(W, 'DET').");
    assert_eq!(
        (problems(&tags), &*tags.findings[0].words[0]),
        (vec![Problem::DeadEnd], "upos DET")
    );
    let labels = check("include \"swap\". forbid(top(_)) :- cell(s0, W), has_dependent(W, cop).");
    assert!(labels.to_string().contains("left(cop)"), "{labels}");
}

#[test]
fn rules_that_never_apply_are_named() {
    let report = check("include \"arc-standard\". back :: [A,B|S], Bs --> [B|S], [A|Bs] :- A < B.");
    assert_eq!((problems(&report), report.unused_rules), (vec![], vec!["back".to_owned()]));
}

#[test]
fn each_stage_can_be_printed() {
    let grammar = shipped("single-subject").grammar;
    let expected = [
        ("clauses", "stack([S0,S1|S]), buffer(Bs), word(S1), S1 < S0, \\+ forbid(swap)."),
        ("predicates", "subject/1 depends on the labels alone"),
        ("guards", "\\+ (exists(s0), (s0.has_dependent("),
        ("machine", "swap: pop 2, push s0, unread s1"),
    ];
    for (stage, part) in expected {
        let text = grammar.emit(stage.parse().unwrap()).unwrap();
        assert!(text.contains(part), "{stage}\n{text}");
    }
}
