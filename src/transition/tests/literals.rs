//! The names in grammars, queries and templates that a treebank lacks.

use super::{grammar, tree};
use crate::syntax::{Language, Sources};
use crate::template::Literals;
use crate::transition::literals_of_predicates;
use crate::transition::query::Query;

fn warnings(mut literals: Literals) -> Vec<String> {
    let mut sentence = tree(&[2, 0, 2]);
    let word = &mut sentence.words[0];
    (word.form, word.lemma, word.deprel) = ("Owls".into(), "owl".into(), "nsubj:pass".into());
    (word.upos, word.xpos, word.feats) = ("NOUN".into(), "NNS".into(), "Number=Plur".into());
    literals.observe(&sentence);
    literals.warnings()
}

/// Each name that the warnings quote: one that is missing, then the nearest.
fn names(literals: Literals) -> String {
    warnings(literals).concat().split('`').skip(1).step_by(2).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_grammars_names_are_followed_through_variables_lists_and_facts() {
    let cases = [
        ("forbid(left(ojb)).", "ojb obj"),
        ("forbid(shift) :- last(right(ojb)).", "ojb obj"),
        ("x :: [A,B|S], Bs --> [A|S], Bs, arc(A, ojb, B).", "ojb obj"),
        ("oracle(left(L)) :- L = ojb.", "ojb obj"),
        (
            "p(W) :- core(L), has_dependent(W, L). core(obj). core(nsubj:pas).",
            "nsubj:pas nsubj:pass",
        ),
        ("p(L) :- label_type(L, nsubj) ; label_type(L, nsujb).", "nsujb nsubj"),
        ("p(W) :- upos(W, T), member(T, ['NOUN', noun]).", "noun NOUN"),
        ("p(W) :- xpos(W, T), \\+ T \\== 'NN'.", "NN NNS"),
        (
            "p(W) :- feature(W, 'Nmber', 'Plur') ; feature(W, 'Number', 'Pl').",
            "Nmber Number Pl Plur",
        ),
        ("p(W) :- lemma(W, L), deprel(W, D), t(L, D, 1). t(owls, obj, 1).", "owls owl"),
        ("p(W) :- arc(root, root, W), form(W, owls), cased(W, 'Owls'), W - 1 > 2.", ""),
        ("include \"single-subject\".", ""),
    ];
    for (text, expected) in cases {
        let grammar = grammar(&format!("include \"swap\".\n{text}")).unwrap();
        assert_eq!(names(grammar.literals()), expected, "{text}");
    }
}

#[test]
fn a_long_list_of_words_is_reported_only_if_none_occurs() {
    let facts: String = (0..30).map(|n| format!("noun(n{n}). ")).collect();
    let count = |more: &str| {
        let text = format!("include \"swap\". p(W) :- lemma(W, L), noun(L). {facts} {more}");
        warnings(grammar(&text).unwrap().literals()).len()
    };
    assert_eq!([count("noun(owl)."), count("")], [0, 21]);
}

#[test]
fn a_query_is_warned_of_the_predicates_that_it_calls() {
    let rules = "used(W) :- deprel(W, ojb).\nunused(W) :- deprel(W, iobj).";
    let sources = Sources::from_text(Language::Rules, "my.rules", rules).unwrap();
    let expected = [
        "my.rules:1:22: the label `ojb` never occurs in the treebank; the nearest name is `obj`",
        "goal:1:18: the UPOS `noun` never occurs in the treebank; the nearest name is `NOUN`",
    ];
    let query = Query::compile("used(W), upos(W, noun)", sources).unwrap();
    assert_eq!(warnings(query.literals()), expected);
}

#[test]
fn the_templates_of_every_consumer_name_features_tags_and_labels() {
    let cases = [
        (
            "include \"default\"\ns0.feats[f] == s1.feats[*] for f in {Number, Nmber}",
            "Nmber Number",
        ),
        ("bin(between.count(upos[NON]), [1]) + dep.child(ojb).form", "NON NOUN ojb obj"),
        ("dep.prev(NOUN, NUON).form + dep.child(nsubj).form", "NUON NOUN"),
        ("feats: previous(noun).form + tag.feats[number]", "noun NOUN number Number"),
        ("s0.next(1).upos + holds(next(s0))", ""),
    ];
    for (text, expected) in cases {
        let sources = Sources::from_text(Language::Features, "t.feat", text).unwrap();
        assert_eq!(
            names(Literals::of_templates(sources, literals_of_predicates).unwrap()),
            expected,
            "{text}"
        );
    }
}
