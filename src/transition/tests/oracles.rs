//! Oracles, declared and derived.

use std::iter::zip;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::{System, random_tree, shipped, system, tabulating_names, tree, with_random_words};
use crate::corpus::Sentence;
use crate::corpus::tree::is_tree;
use crate::progress::Silent;
use crate::random::Random;
use crate::transition::machine::Action;
use crate::transition::oracle::{Failure, Oracle};

impl System {
    pub(super) fn oracle(&self) -> Oracle<'_> {
        Oracle::new(&self.grammar, &self.machine, &self.labels)
    }

    /// The sentence with the tree that `actions` build. Each action must be allowed. This runs on a
    /// whole configuration, which invariant 2 ties to the solver, and not on the search's own states.
    pub(super) fn replay(&self, sentence: &Sentence, actions: &[Action]) -> Sentence {
        let runner = self.runner(sentence);
        let mut current = runner.start();
        for &action in actions {
            assert!(!runner.is_final(&current) && runner.actions(&current).contains(&action));
            runner.apply(&mut current, action);
        }
        assert!(runner.is_final(&current));
        let mut result = sentence.clone();
        for (word, at) in result.words.iter_mut().zip(1..) {
            word.head = Some(current.heads()[at] as usize);
            word.deprel = self.labels.name(current.labels()[at]).into();
        }
        result
    }
}

pub(super) fn all_trees(words: u32) -> impl Iterator<Item = Sentence> {
    let base = words as usize + 1;
    let heads =
        move |code: usize| (0..words).map(|at| code / base.pow(at) % base).collect::<Vec<_>>();
    (0..base.pow(words)).map(heads).filter(|heads| is_tree(heads)).map(|heads| tree(&heads))
}

/// Whether no two arcs cross. The oracle decides this in another way.
pub(super) fn is_projective(tree: &Sentence) -> bool {
    let arcs = tree.words.iter().map(|word| word.head.unwrap()).zip(1..);
    let spans: Vec<_> = arcs.map(|(head, at)| (head.min(at), head.max(at))).collect();
    !spans.iter().any(|a| spans.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1))
}

#[test]
fn invariant_3_replaying_the_oracle_rebuilds_the_gold_tree() {
    let mut random = Random::new(3);
    let mut trees: Vec<_> = all_trees(6).map(|tree| with_random_words(tree, &mut random)).collect();
    trees.extend((0..150).map(|case| random_tree(1 + case % 10, &mut random)));
    for name in tabulating_names() {
        // Of the 6^5 trees on six words, 728 are projective. The other counts come from listing all
        // the derivations of each system.
        let expected = match name {
            _ if name.starts_with("arc-") => 728,
            "link2" => 4819,
            "attardi" => 6176,
            "dyalog" => 7729,
            "swap" | "swap-eager" | "swap-lazy" | "single-subject" | "joint-tags" => 7776,
            _ => panic!("add the number of trees that {name} derives"),
        };
        let system = shipped(name);
        let oracle = system.oracle();
        let is_derived = |gold: &Sentence| {
            let lifted = oracle.derive_lifting(gold).unwrap();
            let (actions, arcs) = (lifted.actions, lifted.arcs);
            let built = system.replay(gold, &actions);
            built.check_tree(false).unwrap();
            assert!(zip(&gold.words, &built.words).all(|(a, b)| a.deprel == b.deprel), "{name}");
            let wrong_heads = zip(&gold.words, &built.words).filter(|(a, b)| a.head != b.head);
            assert_eq!((wrong_heads.count(), lifted.gave_up), (arcs, false), "{name}");
            assert_eq!(oracle.derive(gold).ok(), (arcs == 0).then_some(actions), "{name}");
            assert!(arcs == 0 || (expected < 7776 && !is_projective(gold)), "{name} lifted arcs");
            arcs == 0
        };
        let derived: Vec<_> = trees.par_iter().map(is_derived).collect();
        let count = derived[..7776].iter().filter(|&&is_derived| is_derived).count();
        assert_eq!(count, expected, "{name}: the trees on six words that were derived");
    }
}

#[test]
fn the_lazy_oracle_swaps_a_finished_phrase_where_the_eager_one_swaps_its_words() {
    let gold = [tree(&[2, 3, 0, 3, 2, 7, 5, 4, 3])];
    let swaps = |name| shipped(name).grammar.coverage(&gold).unwrap().transitions[4].1;
    assert_eq!([swaps("swap-eager"), swaps("swap-lazy")], [6, 2]);
    assert!(swaps("swap") <= 2);
}

#[test]
fn a_wider_search_carries_a_word_up_the_stack_before_it_is_buried() {
    let heads = [0, 1, 2, 3, 4, 5, 6, 7, 2, 9, 10, 10, 12, 13, 5, 1, 16, 17, 4, 16, 20, 1, 22, 23];
    let (system, gold) = (shipped("dyalog"), tree(&heads));
    assert_eq!(system.replay(&gold, &system.oracle().derive(&gold).unwrap()), gold);
}

#[test]
fn a_constraint_can_rule_a_tree_out() {
    let mut gold = tree(&[3, 3, 0]);
    (gold.words[0].deprel, gold.words[1].deprel) = ("nsubj".into(), "nsubj:pass".into());
    gold.comments.push("# sent_id = two".to_owned());
    let system = shipped("single-subject");
    assert!(matches!(system.oracle().derive_lifting(&gold), Err(Failure::NotDerivable)));
    let report = system.grammar.coverage(&[gold]).unwrap().to_string();
    assert!(report.contains("0 of 1 trees") && report.contains("sent_id two: not derivable"));
}

#[test]
fn an_arc_without_a_label_gets_the_most_frequent() {
    let mut gold = tree(&[2, 0]);
    gold.words.iter_mut().for_each(|word| word.deprel = "_".into());
    for system in [shipped("swap"), shipped("swap-lazy")] {
        let actions = system.oracle().derive(&gold).unwrap();
        assert_eq!(system.replay(&gold, &actions), tree(&[2, 0]));
    }
}

#[test]
fn a_faulty_oracle_is_reported() {
    let derive = |text: &str| system(text).unwrap().oracle().derive(&tree(&[2, 0])).unwrap_err();
    let unbound = derive("include \"swap\".\noracle(shift) :- X > 1.");
    let Failure::Error(error) = unbound else { panic!("{unbound:?}") };
    assert!(error.to_string().contains("test.rules:2:"));
    assert!(matches!(derive("include \"swap\". oracle(shift)."), Failure::NotDerivable));
    let circles = "include \"swap\". back :: [A|S], B --> S, [A|B]. oracle(shift). oracle(back).";
    assert!(matches!(derive(circles), Failure::Endless));
}

#[test]
fn very_long_sentences_are_derived_or_lifted() {
    let chain: Vec<_> = (0..3000).collect();
    let star: Vec<_> = (0..3000).map(|at| usize::from(at > 0)).collect();
    let tangle = random_tree(3000, &mut Random::new(4));
    for system in ["swap", "arc-eager", "swap-lazy"].map(shipped) {
        assert!(system.oracle().derive(&tree(&chain)).is_ok());
        assert!(system.oracle().derive(&tree(&star)).is_ok());
    }
    let system = shipped("swap");
    let actions = system.oracle().derive_lifting(&tangle).unwrap().actions;
    system.replay(&tangle, &actions).check_tree(false).unwrap();
}

#[test]
fn a_partial_tree_is_derived_exactly_if_some_whole_tree_with_its_arcs_is() {
    let no_right_chains = "include \"arc-standard\".
        forbid(right(_)) :- cell(s0, W), right_count(W, N), N > 0.";
    let systems = ["arc-standard", "arc-eager", "link2", "swap-lazy"].map(shipped);
    let (trees, mut random) = (Vec::from_iter(all_trees(5)), Random::new(5));
    for system in systems.into_iter().chain([system(no_right_chains).unwrap()]) {
        let oracle = system.oracle();
        let derived: Vec<_> = trees.iter().filter(|tree| oracle.derive(tree).is_ok()).collect();
        for mut partial in trees.iter().cloned() {
            for _ in 0..=random.below(3) {
                let word = &mut partial.words[random.below(5)];
                (word.head, word.deprel) = (None, "_".into());
            }
            let completes = |whole: &Sentence| {
                let mut pairs = partial.words.iter().zip(&whole.words);
                pairs.all(|(given, word)| given.head.is_none() || given.head == word.head)
            };
            match oracle.derive(&partial) {
                Ok(actions) => {
                    let built = system.replay(&partial, &actions);
                    assert!(built.check_tree(false).is_ok() && completes(&built));
                }
                Err(Failure::NotDerivable) => assert!(!derived.iter().copied().any(completes)),
                Err(failure) => panic!("{failure:?}"),
            }
        }
    }
}

#[test]
fn training_says_why_trees_were_not_derived() {
    let reason = |text: &str, gold: Sentence| {
        system(text).unwrap().oracle().derive_treebank(&[gold], &Silent).unwrap_err().to_string()
    };
    let no_left_arcs = "include \"arc-standard\". forbid(left(_)).";
    assert!(reason(no_left_arcs, tree(&[2, 0])).contains("cannot derive 1 of 1 trees"));
    let declared = reason("include \"swap\". oracle(shift).", tree(&[2, 0]));
    assert!(declared.contains("`oracle` clauses of test.rules lead to no derivation"));
    // No derivation ends, and there are too many orders of the words to try them all.
    let star: Vec<_> = (0..30).map(|at| usize::from(at > 0)).collect();
    let too_many = reason("include \"swap\". forbid(left(_)). forbid(right(_)).", tree(&star));
    assert!(too_many.contains("gave up on 1 of 1") && !too_many.contains("cannot"), "{too_many}");
}
