use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use super::checker::Checker;
use super::prior::LabelPrior;
use super::{Compliance, Constraints, Enforced, Severity};
use crate::annotate::{Annotator, ParseOptions};
use crate::config::{Config, Program};
use crate::corpus::{OutputFormat, Sentence, Word};
use crate::model::Model;
use crate::progress::Silent;
use crate::random::Random;
use crate::syntax::Diagnostic;
use crate::train::Trainer;
use crate::transition::Grammar;

static UD: LazyLock<Constraints> =
    LazyLock::new(|| Constraints::load(&Program::named("ud")).unwrap());

const LABELS: &str = "nsubj nsubj:outer csubj obj obl nmod acl advmod aux cop case mark cc det clf expl \
    nummod punct punct punct conj fixed flat flat:foreign appos goeswith orphan";
const TAGS: &str = "NOUN PROPN PRON VERB AUX ADV ADP DET PART NUM PUNCT PUNCT X";
const FEATS: &str = "_ _ _ ExtPos=ADV Polarity=Neg Poss=Yes Typo=Yes Foreign=Yes VerbForm=Fin";

fn load(text: &str) -> crate::error::Result<Constraints> {
    Constraints::load(&Program::text(text))
}

/// A tree of words that are written `UPOS/HEAD/DEPREL`, and may go on with `/FEATS/MISC`.
fn tree(words: &str) -> Sentence {
    let word = |text: &str| {
        let (mut word, columns) = (Word::new("w"), Vec::from_iter(text.split('/')));
        let column = |index: usize| (*columns.get(index).unwrap_or(&"_")).into();
        (word.upos, word.deprel, word.feats, word.misc) =
            (column(0), column(2), column(3), column(4));
        word.head = columns[1].parse().ok();
        word
    };
    Sentence { words: words.split(' ').map(word).collect(), ..Sentence::default() }
}

/// Any tree, with any labels and tags. Only its root word has the label `root`.
fn random_tree(length: usize, random: &mut Random) -> Sentence {
    let mut order = Vec::from_iter(1..=length);
    random.shuffle(&mut order);
    let mut sentence = Sentence::from_forms((0..length).map(|_| format!("w{}", random.below(12))));
    for (rank, &id) in order.iter().enumerate() {
        let word = &mut sentence.words[id - 1];
        word.head = Some(if rank == 0 { 0 } else { order[random.below(rank)] });
        let mut pick = |values: &'static str| {
            let values = Vec::from_iter(values.split(' '));
            values[random.below(values.len())].into()
        };
        (word.upos, word.feats, word.lemma) = (pick(TAGS), pick(FEATS), pick("_ w"));
        word.misc = pick("_ _ _ SpaceAfter=No Subject=Outer");
        word.deprel = pick(if rank == 0 { "root" } else { LABELS });
    }
    sentence
}

fn errors(constraints: &Constraints, sentence: &Sentence) -> Vec<String> {
    let all = constraints.violations(sentence).unwrap().into_iter();
    let errors = all.filter(|violation| violation.severity() == Severity::Error);
    errors.map(|violation| format!("{} {}", violation.name(), violation.word())).collect()
}

#[test]
fn the_ud_file_has_the_validators_rules_and_exceptions() {
    for (words, expected) in [
        ("NOUN/3/nsubj NOUN/3/csubj:pass VERB/0/root", "too-many-subjects 2"),
        ("NOUN/3/nsubj:outer NOUN/3/nsubj VERB/0/root", ""),
        ("NOUN/3/nsubj/_/Subject=Outer NOUN/3/nsubj VERB/0/root", ""),
        ("NOUN/2/obj VERB/0/root NOUN/2/obj NOUN/2/iobj", "too-many-objects 3"),
        ("NOUN/2/conj NOUN/0/root", "right-to-left-conj 1"),
        ("NOUN/0/dep NOUN/1/root", "0-is-not-root 1, root-is-not-0 2"),
        ("ADP/3/advmod NOUN/1/fixed VERB/0/root", "rel-upos-advmod 1"),
        ("ADP/3/advmod/ExtPos=ADV NOUN/1/fixed VERB/0/root", ""),
        ("_/2/det Ncms/0/root Z/2/punct", ""),
        ("PUNCT/0/root PUNCT/1/dep SYM/1/punct", "upos-rel-punct 2, rel-upos-punct 3"),
        ("PROPN/0/root ADP/1/fixed", "rel-upos-fixed 1"),
        ("AUX/3/aux PART/1/advmod VERB/0/root", "leaf-aux 2"),
        ("AUX/3/aux PART/1/advmod/Polarity=Neg VERB/0/root", ""),
        ("DET/3/det NOUN/1/nmod NOUN/0/root", "leaf-det 2"),
        ("DET/3/det/Poss=Yes NOUN/1/nmod NOUN/0/root", ""),
        ("VERB/0/root NOUN/1/obj NOUN/2/obl", "obl-should-be-nmod 3"),
        ("VERB/0/root NOUN/1/obj NOUN/2/obl AUX/2/cop", ""),
        ("NOUN/2/nsubj VERB/0/root PUNCT/1/punct", "punct-is-nonproj 3"),
        ("VERB/0/root NOUN/1/obj PUNCT/1/punct NOUN/2/nmod", "punct-causes-nonproj 3"),
        ("VERB/0/root NOUN/1/obj ADV/1/advmod PUNCT/3/punct NOUN/2/nmod", ""),
        ("NOUN/0/root/Typo=Yes X/1/goeswith X/1/goeswith", ""),
        ("NOUN/0/root/Typo=Yes ADJ/1/amod X/1/goeswith", "goeswith-gap 3"),
        ("NOUN/0/root/_/SpaceAfter=No X/1/goeswith", "goeswith-missing-typo 1, goeswith-nospace 2"),
    ] {
        assert_eq!(errors(&UD, &tree(words)).join(", "), expected, "{words}");
    }
    let orphan = UD.violations(&tree("VERB/0/root NOUN/1/obj NOUN/2/orphan")).unwrap();
    assert_eq!(orphan[0].to_string(), "warning `orphan-parent` at word 3");
    assert!(UD.violations(&tree("NOUN/2/dep NOUN/1/dep")).is_err());
}

#[test]
fn compiled_constraints_agree_with_the_solver() {
    let text = "include \"ud\".
        error(arcs, [D, H]) :- arc(H, L, D), has_dependent(D, L), \\+ arc(root, _, H).
        error(top, [W]) :- arc(root, _, H), head(W, H), W == 2, attached(W).
        error(numbers, [W, V]) :- upos(W, T), V is W + abs(1 - 3), upos(V, T), V mod 2 =:= 0.
        error(zero, [W]) :- head(W, H), N is H * 1, (N = H -> fail ; form(W, w3)).
        error(facts, [W]) :- form(W, F), class(F, C), deprel(W, L), forall(bans(C, B), L \\== B).
        error(above, [W, H]) :- lemma(W, w), head(W, H), dominates(H, 1), cased(H, w2).
        error(gap, [W, V]) :- deprel(V, obj), word(H), strictly_between(V, H, W), \\+ dominates(H, W).
        class(w1, a). class(w2, a). class(w3, b). bans(a, obj). bans(a, punct). bans(b, det).";
    let planned = load(text).unwrap();
    assert!(planned.compiled.list.iter().all(|constraint| constraint.plan.is_ok()), "{planned}");
    let mut solved = planned.clone();
    for constraint in &mut solved.compiled.list {
        constraint.plan = Err(Diagnostic::new(constraint.span, "the solver is wanted"));
    }
    solved.all = Checker::new(&solved.compiled.list, |_| true);
    let (mut random, mut seen) = (Random::new(1), BTreeSet::new());
    for round in 0..1000 {
        let mut sentence = random_tree(1 + random.below(9), &mut random);
        if round % 10 == 0 {
            let first = &mut sentence.words[0];
            first.set_deprel(if first.head == Some(0) { "dep" } else { "root" });
        }
        let violations = planned.violations(&sentence).unwrap();
        assert_eq!(violations, solved.violations(&sentence).unwrap(), "{sentence:?}");
        seen.extend(violations.iter().map(|violation| violation.name().to_owned()));
    }
    assert_eq!(
        seen,
        planned.compiled.list.iter().map(|constraint| constraint.name.clone()).collect()
    );
}

#[test]
fn the_search_for_crossing_arcs_gets_its_quick_test() {
    for name in ["punct-is-nonproj", "punct-causes-nonproj"] {
        let constraint = UD.compiled.list.iter().find(|other| other.name == name).unwrap();
        assert!(format!("{:?}", constraint.plan).contains("MayHaveGap"), "{name}");
    }
}

#[test]
fn mistakes_in_a_file_are_refused_with_their_place() {
    for (text, expected) in [
        ("error(a, W) :- word(W).", "expected a list"),
        ("error(a) :- word(_).", "a name and a list"),
        ("error(one-subject, [W]) :- word(W).", "needs quotes"),
        ("error(a, [V]) :- word(W), W > 1.", "a variable that the goals bind"),
        ("error(a, [V]) :- word(W), \\+ head(V, W).", "do not bind each variable"),
        ("error(a, [W]) :- V > 1, head(W, V).", "an earlier goal"),
        ("error(a, [W]) :- cell(s0, W).", "cannot call `cell`"),
        ("error(a, [W]) :- upos(W, NOUN).", "in quotes"),
        ("error(a, [W]) :- word(W). warning(a, [W]) :- word(W).", "both an error and a warning"),
        ("eror(a, [W]) :- word(W).", "states no constraint"),
        ("include \"ud\". ignore('leaf-dett').", "`leaf-det`"),
        ("shift :: S, [B|Bs] --> [B|S], Bs.", "belongs in a grammar"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("<string>:1"), "{text}\n{message}");
    }
    let fewer = load("include \"ud\". ignore('rel-upos-det').").unwrap();
    assert!(errors(&fewer, &tree("NOUN/2/det NOUN/0/root")).is_empty());
    let failing = load("error(a, [W]) :- head(W, H), W // H > 9.").unwrap();
    assert!(failing.violations(&tree("NOUN/0/root")).is_err());
}

#[test]
fn a_constraint_is_left_out_for_a_habit_and_not_for_a_slip() {
    let verdict = |counts: [usize; 3]| {
        let trees =
            ["NOUN/2/conj NOUN/0/root", "NOUN/0/root NOUN/1/conj", "VERB/0/root NOUN/1/obj"];
        let mut compliance = Compliance::new(&UD);
        for (words, count) in trees.into_iter().zip(counts) {
            (0..count).for_each(|_| compliance.observe(&tree(words)).unwrap());
        }
        compliance.to_string().contains("left out")
    };
    assert!(!verdict([2, 0, 10]) && !verdict([4, 100, 900]));
    assert!(verdict([3, 100, 0]) && verdict([4, 10, 2000]));
}

/// A model that has learned from random trees, so that its weights are arbitrary, and that has to keep
/// `constraints` all the same.
fn arbitrary_model(settings: &[&str], constraints: &Constraints, random: &mut Random) -> Model {
    let train = Vec::from_iter((0..40).map(|_| random_tree(2 + random.below(5), random)));
    let mut config = Config::default();
    for setting in
        ["epochs=1", "constraints=none", "only=['tagger', 'parser']"].iter().chain(settings)
    {
        config.assign(setting).unwrap();
    }
    let trainer = Trainer::new(config, train.clone()).dev(train[..3].to_vec()).threads(1);
    let mut parts = Arc::unwrap_or_clone(trainer.train(&Silent).unwrap().0);
    let enforced = Enforced::new(constraints.clone(), Vec::new(), LabelPrior::count(&train));
    parts.constraints = Some(enforced.into());
    Model::from_bytes(&Model(parts.into()).to_bytes().unwrap()).unwrap()
}

/// Parses random words, with given and with predicted tags. Some tree always keeps `constraints`.
fn assert_output_is_valid(
    models: &[Model],
    k_best: Option<usize>,
    constraints: &Constraints,
    random: &mut Random,
) {
    let mut broken = 0;
    for round in 0..40 {
        let options = ParseOptions { retag: round % 2 == 0, k_best, ..ParseOptions::default() };
        let given = random_tree(1 + random.below(14), random);
        let parse = |no_constraints| {
            let options = ParseOptions { no_constraints, ..options.clone() };
            Annotator::blend(models, options).unwrap().trees(&given).unwrap()
        };
        let (free, trees) = (parse(true), parse(false));
        for tree in &trees {
            assert_eq!(
                errors(constraints, tree),
                [""; 0],
                "{}",
                OutputFormat::Conllu.render(tree).as_str()
            );
            let mut tagged = tree.clone();
            tagged.copy_tags(if options.retag { &trees[0] } else { &given });
            assert_eq!(tagged.words, tree.words);
        }
        if errors(constraints, &free[0]).is_empty() {
            assert_eq!(free[0].words, trees[0].words);
        } else {
            broken += 1;
        }
    }
    assert!(broken >= 5, "only {broken} trees needed a repair");
}

#[test]
fn invariant_6_any_weights_give_valid_trees_with_every_grammar() {
    let random = &mut Random::new(2);
    let builds_trees =
        |name: &&str| !Grammar::load(&crate::Program::named(*name)).unwrap().is_graph();
    for name in Grammar::shipped().filter(builds_trees) {
        let model = arbitrary_model(&[&format!("grammar={name}")], &UD, random);
        assert_output_is_valid(&[model], None, &UD, random);
    }
}

#[test]
fn invariant_6_any_weights_give_valid_trees_with_mst_blends_and_k_best() {
    let random = &mut Random::new(3);
    let models =
        ["backend=mst", "backend=beam"].map(|setting| arbitrary_model(&[setting], &UD, random));
    assert_output_is_valid(&models[..1], None, &UD, random);
    assert_output_is_valid(&models, None, &UD, random);
    assert_output_is_valid(&models[1..], Some(4), &UD, random);
}

#[test]
fn invariant_6_any_weights_give_valid_trees_with_networks() {
    let random = &mut Random::new(4);
    for backend in ["backend=mst", "features=charjoin"] {
        let model = arbitrary_model(&["preset=accurate", backend], &UD, random);
        assert!(model.0.neural_tagger.is_some());
        assert_output_is_valid(&[model], None, &UD, random);
    }
}

#[test]
fn a_constraint_that_only_the_solver_can_run_is_enforced_too() {
    let text = "error(nested, [W]) :- deprel(W, punct), beneath(W, H), deprel(H, punct).
        error(crowded, [W]) :- deprel(W, L), L \\= root, count((deprel(V, L), V < W), N), N > 0.
        beneath(W, H) :- head(W, H) ; beneath(W, M), head(M, H).";
    let (constraints, random) = (load(text).unwrap(), &mut Random::new(5));
    assert_eq!(constraints.to_string().matches("left to the solver").count(), 2);
    let model = arbitrary_model(&[], &constraints, random);
    assert_output_is_valid(&[model], None, &constraints, random);
}

#[test]
fn given_values_win_and_there_is_always_a_tree() {
    let random = &mut Random::new(6);
    let impossible = load("error(never, [W]) :- word(W).").unwrap();
    for (backend, constraints) in
        [("backend=mst", &*UD), ("backend=beam", &UD), ("backend=beam", &impossible)]
    {
        let model = arbitrary_model(&[backend], constraints, random);
        let annotator =
            Annotator::new(&model, ParseOptions { keep_arcs: true, ..Default::default() }).unwrap();
        for _ in 0..60 {
            let mut given = random_tree(1 + random.below(8), random);
            for Word { lemma, upos, feats, head, deprel, .. } in &mut given.words {
                head.take_if(|_| random.below(2) == 0);
                [lemma, upos, feats, deprel]
                    .into_iter()
                    .filter(|_| random.below(2) == 0)
                    .for_each(|column| *column = "_".into());
            }
            let parsed = &annotator.trees(&given).unwrap()[0];
            parsed.check_tree(false).unwrap();
            for (given, parsed) in given.words.iter().zip(&parsed.words) {
                let columns = |word: &Word| {
                    [&word.lemma, &word.upos, &word.feats, &word.deprel].map(Clone::clone)
                };
                assert!(
                    columns(given)
                        .iter()
                        .zip(columns(parsed))
                        .all(|(old, new)| old == "_" || *old == new)
                );
                assert!(given.head.is_none() || given.head == parsed.head);
            }
        }
    }
}

#[test]
fn a_long_sentence_is_mended_within_the_limit_on_work() {
    let random = &mut Random::new(7);
    let model = arbitrary_model(&["grammar=arc-standard"], &UD, random);
    let annotator = Annotator::new(&model, ParseOptions::default()).unwrap();
    let parsed = &annotator.trees(&random_tree(400, random)).unwrap()[0];
    assert_eq!(errors(&UD, parsed), [""; 0]);
}
