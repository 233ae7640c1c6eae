//! The checker, on sound grammars and on each kind of mistake.

use super::{grammar, shipped, shipped_names};
use crate::transition::check::{Problem, Report};

fn check(text: &str) -> Report {
    grammar(text).unwrap().check().unwrap()
}

fn problems(report: &Report) -> Vec<Problem> {
    report.findings.iter().map(|finding| finding.problem).collect()
}

/// A shipped grammar with one part rewritten.
fn edited(name: &str, old: &str, new: &str) -> Report {
    let files = crate::syntax::Language::Rules.shipped();
    let text = files.iter().find(|file| file.0 == name).unwrap().1;
    assert!(text.contains(old));
    check(&text.replace(old, new))
}

#[test]
fn shipped_grammars_are_sound_and_short() {
    for name in shipped_names() {
        let grammar = shipped(name).grammar;
        let report = grammar.check().unwrap();
        assert!(report.findings.is_empty() && report.unused_rules.is_empty(), "{name}: {report}");
        // A grammar of graphs is run on a sample of basic trees.
        let least = if grammar.is_general() { 3 } else { 6 };
        assert!(report.exhaustive >= least || grammar.is_graph(), "{name}");
        assert_eq!(report.costs_compared > 0, name.ends_with("-dynamic"), "{name}");
        let needs_full_check = report.costs_compared > 0 || grammar.is_general();
        assert!(needs_full_check || grammar.quick_check().unwrap().is_none(), "{name}");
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
    let (last, earlier) = report.findings[0].derivation.split_last().unwrap();
    assert!(earlier.iter().any(|(_, configuration)| *configuration == last.1));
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
    assert!(lost.findings.iter().any(|finding| finding.explanation.ends_with("one root: _")));
    let roots =
        edited("arc-standard", "[S0,root], [] --> [root], []", "[S0,root], B --> [root], B");
    assert_eq!(problems(&roots), [Problem::NoTree]);
    assert!(roots.findings[0].explanation.ends_with(": root root"));
    let cycle = "include \"arc-eager\".
        back :: [A,B|S], Bs --> [A,B|S], Bs, arc(A, dep, B) :- headless(B), head(A, B).";
    assert!(problems(&check(cycle)).contains(&Problem::Cycle));
}

#[test]
fn a_counter_example_has_the_tags_and_labels_that_it_takes() {
    let tags = check("include \"swap\". forbid(top(_)) :- cell(s0, W), upos(W, 'DET').");
    assert_eq!(problems(&tags), [Problem::DeadEnd]);
    assert_eq!(tags.findings[0].words[0], "upos DET");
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

#[test]
fn training_refuses_two_heads_cycles_and_endless_derivations_with_the_report() {
    let keeps = "[A,B|S], Bs --> [A,B|S], Bs, arc(A, dep, B) :- word(B)";
    let deep = "[A,B,C,D,E,F,G|S], Bs --> [A,B,C,D,E,F,G|S], Bs, arc(A, dep, G) :- word(G)";
    let cases = [
        (format!("again :: {keeps}."), "two heads"),
        (format!("again :: {keeps}, upos(A, 'X'), has_dependent(B, cop)."), "two heads"),
        (format!("again :: {deep}."), "two heads, in a sentence of 7 words"),
        (format!("up :: {keeps}, \\+ attached(B)."), "cycle"),
        ("turn :: [A,B|S], Bs --> [B,A|S], Bs :- word(B), form(A, x).".into(), "endless"),
    ];
    for (rule, problem) in cases {
        let grammar = grammar(&format!("include \"arc-standard\". {rule}")).unwrap();
        let refusal = grammar.check_for_training().unwrap_err().to_string();
        assert!(refusal.contains(problem) && refusal.contains("    start "), "{rule}\n{refusal}");
    }
}

#[test]
fn training_allows_dead_ends_lost_words_and_loops_that_tags_rule_out() {
    let cases = [
        "forbid(top(_)) :- cell(s0, W), upos(W, 'DET').",
        "drop :: [A|S], B --> S, B :- word(A).",
        "turn :: [A,B|S], Bs --> [B,A|S], Bs :- upos(A, 'X'), word(B), \\+ upos(B, 'X').",
    ];
    for (rule, is_quick) in cases.into_iter().zip([true, true, false]) {
        let grammar = grammar(&format!("include \"arc-standard\". {rule}")).unwrap();
        assert_eq!(grammar.quick_check().unwrap().is_none(), is_quick, "{rule}");
        grammar.check_for_training().unwrap();
    }
}

#[test]
fn wrong_costs_get_a_counter_example_and_are_refused() {
    let text = "include \"arc-hybrid\". cost(shift, 0). cost(left(_), 5). cost(right(_), 5).";
    let refusal = grammar(text).unwrap().check_for_training().unwrap_err().to_string();
    let parts =
        ["wrong costs, in a sentence of 2 words", "the gold tree is arc(", "5 by the oracle"];
    assert!(parts.iter().all(|part| refusal.contains(part)), "{refusal}");
    let unanswered = check("include \"arc-hybrid\". cost(shift, 0).").to_string();
    assert!(unanswered.contains("neither `cost` nor `loss`"), "{unanswered}");
}

#[test]
fn no_clause_of_a_shipped_dynamic_oracle_can_be_left_out_unnoticed() {
    let files = crate::syntax::Language::Rules.shipped().iter();
    for (name, text) in files.filter(|(name, _)| name.ends_with("-dynamic")) {
        let is_clause =
            |line: &&str| ["loses(", "join(", "finish(["].iter().any(|head| line.starts_with(head));
        for line in text.lines().filter(is_clause) {
            assert_eq!(problems(&edited(name, line, "")), [Problem::WrongCosts], "{name}: {line}");
        }
    }
    let too_coarse = edited("arc-standard-dynamic", " ; dominates(W, S0)", "");
    assert_eq!(problems(&too_coarse), [Problem::WrongCosts]);
}

#[test]
fn a_constraint_can_be_laid_over_a_dynamic_oracle() {
    let text = "include \"arc-hybrid-dynamic\". forbid(left(_)) :- cell(b0, H), left_count(H, 1).";
    assert!(check(text).costs_compared > 0);
}

#[test]
fn a_faulty_rule_that_no_sampled_words_trigger_is_refused_for_training() {
    let rare = String::from_iter((0..300).map(|number| format!("rare(w{number}). ")));
    let text = format!(
        "include \"arc-standard\".
        again(L) :: [A,B|S], Bs --> [A,B|S], Bs, arc(A, L, B) :- word(B), label(L),
            upos(A, 'VERB'), upos(B, 'PRON'), lemma(A, be), lemma(B, it).
        forbid(shift) :- cell(b0, W), lemma(W, X), rare(X), cell(s0, Y), lemma(Y, X). {rare}"
    );
    let error = grammar(&text).unwrap().check_for_training().unwrap_err();
    assert!(error.to_string().contains("again"), "{error}");
}
