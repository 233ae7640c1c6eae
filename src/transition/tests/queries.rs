//! Corpus queries, and through them the built-ins over a gold tree.

use super::tree;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::syntax::{Language, Sources};
use crate::transition::query::Query;

/// *Who did Kim see*, with the auxiliary as the root, so that 4 -> 1 crosses it.
fn sentence() -> Sentence {
    let mut sentence = tree(&[4, 0, 2, 2]);
    let columns = [("Who", "obj"), ("did", "root"), ("Kim", "nsubj:pass"), ("see", "xcomp")];
    for (word, (form, label)) in sentence.words.iter_mut().zip(columns) {
        (word.form, word.deprel) = (form.into(), label.into());
    }
    sentence.words[1].feats = "Person=3|Tense=Past".into();
    sentence
}

fn ask(program: &str, goal: &str, sentence: &Sentence) -> Result<String> {
    let query = Query::compile(goal, Sources::from_text(Language::Rules, "my.rules", program)?)?;
    let answers = query.answers(sentence)?.into_iter().map(|answer| {
        let pairs =
            query.variables().iter().zip(answer).map(|(name, value)| format!("{name}={value}"));
        format!("{{{}}}", pairs.collect::<Vec<_>>().join(" "))
    });
    Ok(answers.collect())
}

#[test]
fn built_ins_describe_the_tree() {
    let cases = [
        ("arc(H, obj, D), form(D, F), cased(D, C)", "{H=4 D=1 F=who C=Who}"),
        ("gold(root, L, D).", "{L=root D=2}"),
        ("arc(2, L, D), label_type(L, nsubj)", "{L=nsubj:pass D=3}"),
        ("feature(W, 'Person', 3), feature(W, 'Tense', T)", "{W=2 T=Past}"),
        ("word(W), \\+ head(D, W), deprel(W, _L)", "{W=1}{W=3}"),
        ("findall(D, dominates(4, D), Ds), words(N)", "{Ds=[4,1] N=4}"),
        ("dominates(H, 1)", "{H=root}{H=1}{H=2}{H=4}"),
        ("projective_order(1, N)", "{N=3}"),
        ("left_count(4, L), right_count(2, R), count(has_dependent(2, _), N)", "{L=1 R=2 N=2}"),
        ("attached(1)", "{}"),
        ("arc(_H, _, _), word(_H), form(_H, F)", "{F=did}{F=did}{F=see}"),
        ("attached(root) ; word(9) ; word(0) ; in_stack(_) ; last(_)", ""),
    ];
    for (goal, expected) in cases {
        assert_eq!(ask("", goal, &sentence()).unwrap(), expected, "{goal}");
    }
}

#[test]
fn a_goal_can_call_the_users_predicates_and_a_grammars() {
    let program = "above(H, D) :- above(H, M), arc(M, _, D). above(H, D) :- arc(H, _, D).
        crossing(H, D) :- arc(H, _, D), word(W), min(H, D) < W, W < max(H, D), \\+ above(H, W).";
    assert_eq!(ask(program, "crossing(H, D)", &sentence()).unwrap(), "{H=4 D=1}");
    let unblocked = ask("include \"swap-lazy\".", "word(W), \\+ blocked(W)", &sentence());
    assert_eq!(unblocked.unwrap(), "{W=3}");
}

#[test]
fn partial_trees_can_be_searched_and_mistakes_name_their_place() {
    let mut sentence = sentence();
    sentence.words[3].head = None;
    assert_eq!(ask("", "word(W), \\+ attached(W)", &sentence).unwrap(), "{W=4}");
    let error = ask("", "form(_, F), F > 1", &sentence).unwrap_err().to_string();
    assert!(error.contains("this is `who`") && error.contains("goal:1:13"), "{error}");
    assert!(ask("", "upso(W, T)", &sentence).unwrap_err().to_string().contains("`upos/2`"));
    sentence.words[3].head = Some(9);
    assert!(ask("", "true", &sentence).unwrap_err().to_string().contains("HEAD 9"));
}
