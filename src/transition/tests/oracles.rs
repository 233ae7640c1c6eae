//! Oracles, declared and derived.

use super::{System, random_tree, shipped, shipped_names, system, tree};
use crate::corpus::Sentence;
use crate::corpus::tree::is_tree;
use crate::progress::Silent;
use crate::random::Random;
use crate::template::Columns;
use crate::transition::oracle::Lifted;
use crate::transition::tree::Tree;
use crate::transition::{Action, Configuration, Failure, Oracle};

impl System {
    pub(super) fn oracle(&self) -> Oracle<'_> {
        Oracle::new(&self.grammar, &self.machine, &self.labels)
    }

    /// The sentence with the tree that `actions` build. Each must be allowed.
    fn replay(&self, sentence: &Sentence, actions: &[Action]) -> Sentence {
        let (machine, mut columns) = (&self.machine, Columns::default());
        let mut config = Configuration::start(machine, sentence.words.len());
        columns.fill(machine.attributes(), sentence);
        for &action in actions {
            assert!(!machine.is_final(&config.view(&columns)));
            assert!(config.actions(machine, &columns).contains(&action));
            config.apply(machine, action);
        }
        assert!(machine.is_final(&config.view(&columns)));
        let mut result = sentence.clone();
        for (word, at) in result.words.iter_mut().zip(1..) {
            word.head = Some(config.heads()[at] as usize);
            word.deprel = self.labels.name(config.labels()[at]).into();
        }
        result
    }
}

fn all_trees(words: u32) -> impl Iterator<Item = Sentence> {
    let base = words as usize + 1;
    let heads =
        move |code: usize| (0..words).map(|at| code / base.pow(at) % base).collect::<Vec<_>>();
    (0..base.pow(words)).map(heads).filter(|heads| is_tree(heads)).map(|heads| tree(&heads))
}

#[test]
fn replaying_the_oracle_rebuilds_the_gold_tree() {
    for name in shipped_names() {
        let (system, mut random) = (shipped(name), Random::new(3));
        let oracle = system.oracle();
        for case in 0..150 {
            let gold = random_tree(1 + case % 10, &mut random);
            let Lifted { actions, arcs: lifted, .. } = oracle.derive_lifting(&gold).unwrap();
            let built = system.replay(&gold, &actions);
            built.check_tree(false).unwrap();
            let wrong = gold.words.iter().zip(&built.words).filter(|(gold, built)| gold != built);
            assert_eq!(wrong.count(), lifted, "{name}");
            assert_eq!(oracle.derive(&gold).is_ok(), lifted == 0, "{name}");
            let must_derive =
                name.starts_with("swap") || Tree::of(&gold, &system.labels).is_projective();
            assert!(lifted == 0 || !must_derive, "{name}");
        }
    }
}

#[test]
fn each_system_derives_as_many_trees_on_six_words_as_it_should() {
    // There are 728 projective trees with one root, and 6^5 trees in all.
    let projective = [("arc-standard", 728), ("arc-eager", 728), ("arc-hybrid", 728)];
    let others = [("dyalog", 7729), ("swap", 7776), ("swap-eager", 7776), ("swap-lazy", 7776)];
    let trees: Vec<_> = all_trees(6).collect();
    for (name, expected) in projective.into_iter().chain(others) {
        let coverage = shipped(name).oracle().coverage(&trees, &Silent).unwrap();
        assert_eq!(coverage.sentences - coverage.misses.len(), expected, "{name}");
        assert!(coverage.misses.iter().all(|miss| !miss.gave_up), "{name}");
    }
}

#[test]
fn the_lazy_oracle_swaps_a_finished_phrase_where_the_eager_one_swaps_its_words() {
    let gold = [tree(&[2, 3, 0, 3, 2, 7, 5, 4, 3])];
    let swaps = |name| shipped(name).oracle().coverage(&gold, &Silent).unwrap().transitions[4].1;
    assert_eq!([swaps("swap-eager"), swaps("swap-lazy")], [6, 2]);
    assert!(swaps("swap") <= 2);
}

#[test]
fn a_wider_search_carries_a_word_up_the_stack_before_it_is_buried() {
    let (system, gold) = (
        shipped("dyalog"),
        tree(&[0, 1, 2, 3, 4, 5, 6, 7, 2, 9, 10, 10, 12, 13, 5, 1, 16, 17, 4, 16, 20, 1, 22, 23]),
    );
    assert_eq!(system.replay(&gold, &system.oracle().derive(&gold).unwrap().actions), gold);
}

#[test]
fn a_constraint_can_rule_a_tree_out() {
    let mut gold = tree(&[3, 3, 0]);
    (gold.words[0].deprel, gold.words[1].deprel) = ("nsubj".into(), "nsubj:pass".into());
    gold.comments.push("# sent_id = two".to_owned());
    let system = shipped("single-subject");
    assert!(matches!(system.oracle().derive_lifting(&gold), Err(Failure::NotDerivable)));
    let report = system.oracle().coverage(&[gold], &Silent).unwrap().to_string();
    assert!(report.contains("0 of 1 trees") && report.contains("sent_id two: not derivable"));
}

#[test]
fn an_arc_without_a_label_gets_the_most_frequent() {
    let mut gold = tree(&[2, 0]);
    gold.words.iter_mut().for_each(|word| word.deprel = "_".into());
    for system in [shipped("swap"), shipped("swap-lazy")] {
        let actions = system.oracle().derive(&gold).unwrap().actions;
        assert_eq!(system.replay(&gold, &actions), tree(&[2, 0]));
    }
}

#[test]
fn a_faulty_oracle_is_reported() {
    let derive = |text: &str| system(text).unwrap().oracle().derive(&tree(&[2, 0])).unwrap_err();
    let unbound = derive("include \"swap\".\noracle(shift) :- X > 1.");
    assert!(
        matches!(unbound, Failure::Error(error) if error.to_string().contains("test.rules:2:"))
    );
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
                Ok(derivation) => {
                    let built = system.replay(&partial, &derivation.actions);
                    assert!(built.check_tree(false).is_ok() && completes(&built));
                }
                Err(Failure::NotDerivable) => assert!(!derived.iter().any(|it| completes(it))),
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
