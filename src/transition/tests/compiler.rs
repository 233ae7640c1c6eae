//! The compiled rules against the solver, and what the compiler refuses.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::solver::solve;
use super::{System, random_tree, shipped, system, tabulating_names};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{NO_LABEL, Sentence};
use crate::logic::{Arena, Solver, Term};
use crate::random::Random;
use crate::template::Question;
use crate::transition::machine::{Action, CellFact, Slot, TransitionRule, View};
use crate::transition::{Configuration, Guard, PredicateCall, WordFacts, solver_actions};

/// Bodies for `forbid`, which between them use all that a guard can.
const GUARDS: [&str; 24] = [
    "forbid(left(det)) :- cell(s0, H), \\+ upos(H, 'NOUN').",
    "forbid(right(_)) :- stack([A,B|_]), feature(A, 'Number', N), feature(B, 'Number', N).",
    "forbid(shift) :- buffer([B,_|_]), form(B, F), member(F, ['l\\'', 3]).",
    "forbid(left(_)) :- cell(s0, A), cell(s1, B), form(A, F), lemma(B, F).",
    "forbid(right(2)) :- cell(s0, A), feature(A, 'Person', 3), cased(A, 'Chat').",
    "forbid(right(L)) :- cell(s0, A), deprel(A, L).",
    "forbid(right(_)) :- cell(s0, A), head(A, H), (upos(H, 'VERB') -> true ; H == root).",
    "forbid(left(_)) :- cell(s0, A), cell(b0, B), D is abs(A - B) * 3 // 2 mod 4, D >= 1.",
    "forbid(right(_)) :- cell(s0, A), left_count(A, N), right_count(A, M), N + M =:= 1.",
    "forbid(right(_)) :- cell(s1, A), cell(s0, B), N is B - 1, A = N.",
    "forbid(right(L)) :- last(left(L)) ; last(left(M)), label_type(M, nsubj).",
    "forbid(left(L)) :- cell(s0, A), has_dependent(A, M), M \\= L.",
    "forbid(left(L)) :- core(L), stack(S), S \\= [_,_].
     core(L) :- core(M), kin(M, L). core(obj). kin(obj, det). kin(det, obj).",
    "forbid(right(_)) :- cell(s0, A), deprel(A, L), in(L, [det, obj]).
     in(X, [X|_]). in(X, [_|Xs]) :- in(X, Xs).",
    "forbid(left(_)) :- count(label(_), N), cell(s0, A), between(2, N, A), A \\== 3.",
    "forbid(left(_)) :- near(A), near(B), A < B, forall(member(W, [A,B]), upos(W, 'DET')).
     near(W) :- cell(s0, W). near(W) :- cell(b0, W).",
    "forbid(right(_)) :- cell(s0, A), cell(s1, B), deprel(A, L), deprel(B, L), head(A, B).",
    "forbid(left(_)) :- cell(s0, A), after_verb(A).
     after_verb(W) :- word(W), V is W - 1, word(V), (upos(V, 'VERB') ; upos(V, 'DET'), after_verb(V)).",
    "forbid(left(_)) :- stack([_,A|_]), \\+ word(A), buffer([_]).",
    "forbid(left(_)) :- cell(s0, A), form(A, F), member(F, [a, chat, b, 3, c]).",
    "forbid(left(L)) :- cell(s0, A), cell(b0, B), upos(A, T), form(B, F), t(T, F, L).
     t('NOUN', chat, obj). t('NOUN', 3, obj). t('NOUN', a, obj). t('NOUN', b, obj). t('DET', 3, det).
     t('VERB', chat, obj). t('X', 3, obj). t('DET', chat, obj). t('NOUN', 3, 2).",
    "forbid(right(_)) :- cell(s0, A), cell(s1, B), form(A, F), upos(B, T), k(F, K), k(T, K).
     k(chat, 1). k(3, 2). k(a, 1). k(b, 1). k(c, 1). k('DET', 1). k('NOUN', 2). k(chat, 2).",
    "forbid(right(L)) :- cell(s0, A), form(A, F), m(L, F, A).
     m(obj, chat, 2). m(_, 3, W) :- W > 3. m(det, _, 1). m(obj, a, _). m(obj, b, _). m(2, chat, _).
     m(obj, chat, W) :- upos(W, 'DET'). m(nsubj, _, _).",
    "forbid(right(_)) :- cell(s0, A), deprel(A, L), \\+ c(L). c(obj). c(det). c(2). c(root).",
];

/// What the random derivations of [`compare_with_solver`] met.
#[derive(Default)]
struct Exercised {
    rules: BTreeSet<u8>,
    a_final_configuration: bool,
    /// Whether a `forbid` clause ever ruled an action out.
    a_constraint: bool,
}

/// Follows random derivations, and compares the allowed actions in each configuration.
fn compare_with_solver(name: &str, system: &System, derivations: usize) -> Exercised {
    let (System { grammar, labels, .. }, mut random) = (system, Random::new(1));
    let (unconstrained, mut met) = (grammar.without_constraints(), Exercised::default());
    for case in 0..derivations {
        let (sentence, mut taken) = (&random_tree(1 + case % 9, &mut random), Vec::new());
        let runner = system.runner(sentence);
        loop {
            let current = runner.after(&taken);
            let actions = runner.actions(&current);
            let (expected, is_final) = solve(grammar, labels, sentence, &taken);
            assert_eq!(actions, expected, "{name}: the compiled rules differ at {current}");
            assert_eq!(runner.is_final(&current), is_final, "{name} at {current}");
            met.rules.extend(actions.iter().map(|action| action.rule));
            met.a_final_configuration |= is_final;
            if let Some(free) = unconstrained.as_ref().filter(|_| !met.a_constraint) {
                met.a_constraint = solver_actions(free, labels, sentence, &taken) != actions;
            }
            if is_final || actions.is_empty() {
                break;
            }
            // A rule is drawn first, or the rules with many labels would crowd out the others.
            let rules: Vec<_> = actions.chunk_by(|one, other| one.rule == other.rule).collect();
            let actions = rules[random.below(rules.len())];
            taken.push(actions[random.below(actions.len())]);
        }
    }
    met
}

#[test]
fn invariant_2_the_compiled_rules_and_the_solver_allow_the_same_transitions() {
    for name in tabulating_names() {
        let system = shipped(name);
        let met = compare_with_solver(name, &system, 150);
        // These sentences have no candidates.
        let rules = system.machine.rules.iter().filter(|rule| !rule.overrules_tagger());
        assert_eq!(met.rules.len(), rules.count(), "{name}: a rule never applied");
        assert!(met.a_final_configuration, "{name}");
        assert_eq!(met.a_constraint, system.grammar.without_constraints().is_some(), "{name}");
    }
}

#[test]
fn invariant_2_holds_for_every_kind_of_guard() {
    for guard in GUARDS {
        let over = |base| system(&format!("include \"{base}\". {guard}")).unwrap();
        let met = ["swap", "arc-eager"].map(|base| compare_with_solver(guard, &over(base), 150));
        assert!(met.iter().any(|met| met.a_constraint), "this forbade nothing: {guard}");
    }
}

#[test]
fn guards_look_beneath_the_root_only_if_it_can_rise() {
    let looks =
        |system: &System| system.machine.reads().contains(&(Slot::Stack(2), CellFact::Word));
    assert!(!["arc-standard", "arc-hybrid", "swap"].map(shipped).iter().any(looks));
    for rule in [
        "[A,B|S], Bs --> [B,A|S], Bs",
        "[A,B|S], Bs --> [A|S], [B|Bs]",
        "[A|S], [B|Bs] --> S, [B,A|Bs]",
    ] {
        let text = format!(
            "include \"arc-standard\". raise :: {rule} :- \\+ last(raise), stack([W|_]), buffer([V|_]), W < V."
        );
        let system = system(&text).unwrap();
        assert!(looks(&system), "{rule}");
        compare_with_solver(rule, &system, 60);
    }
}

#[test]
fn rules_move_only_the_cells_they_change() {
    let [s0, s1, b0] = [Slot::Stack(0), Slot::Stack(1), Slot::Buffer(0)];
    let machine = shipped("arc-eager").machine;
    let shape = |index: usize| {
        let TransitionRule { name, pop, take, push, put_back, padding, .. } = &machine.rules[index];
        (name.as_str(), *pop, *take, push.clone(), put_back.clone(), *padding)
    };
    assert_eq!(shape(0), ("shift", 0, 1, vec![b0], vec![], false));
    assert_eq!(shape(1), ("left", 2, 1, vec![s1], vec![b0], false));
    assert_eq!(shape(4), ("unshift", 2, 0, vec![s1], vec![s0], false));
    assert_eq!(shape(6), ("noop", 0, 0, vec![], vec![], true));
    assert_eq!((machine.focus, machine.reads_last()), ((s0, b0), false));
    assert!(machine.reads().contains(&(s0, CellFact::Head)));
}

#[test]
fn labels_with_the_same_guard_share_a_choice() {
    let System { machine, labels, .. } = shipped("single-subject");
    let sizes: Vec<_> = machine.rules[1].choices.iter().map(|choice| choice.labels.len()).collect();
    assert_eq!(sizes, [3, 2]);
    let action = Action::new(1, labels.id("nsubj:pass").unwrap());
    assert_eq!(machine.describe(action, &[], &labels), "left(nsubj:pass)");
}

/// Compiles the predicate `name` of the first two words of the buffer.
fn guard_of_two_words(System { grammar, labels, machine }: &mut System, name: &str) -> Guard {
    let predicate = grammar.definitions.program.find(name, 2).unwrap();
    let call = PredicateCall::new(&grammar.definitions, predicate, vec![None; 2], Question::Holds);
    machine.predicate(grammar, labels, &call, &[Slot::Buffer(0), Slot::Buffer(1)]).unwrap()
}

#[test]
fn a_predicate_becomes_a_feature() {
    let mut system = system("include \"swap\". alike(A, B) :- upos(A, T), upos(B, T).").unwrap();
    let (guard, machine) = (guard_of_two_words(&mut system, "alike"), &system.machine);
    let sentence = random_tree(30, &mut Random::new(2));
    let (mut current, runner) = (Configuration::start(machine, 30), system.runner(&sentence));
    for (index, word) in sentence.words.iter().enumerate() {
        let alike = sentence.words.get(index + 1).is_some_and(|next| next.upos == word.upos);
        assert_eq!(machine.allows(guard, &current.view(&runner)), alike);
        current.apply(machine, Action::new(0, NO_LABEL));
    }
    assert_eq!(current.word(Slot::Buffer(0)), NO_WORD);
}

#[test]
fn mistakes_are_shown_on_their_line() {
    let cases = [
        ("x :: [A|S], B --> [A,A|S], B.", "into two cells"),
        ("x :: [A|S], B --> [C|S], B.", "no such cell"),
        ("x :: [A|S], B --> [A], B.", "must keep the cells"),
        ("x :: [A|S], B --> S.", "does not fit a transition"),
        ("x :: [A,C|S], B --> [A|S], B, arc(A, L, C).", "a variable of the rule's name"),
        ("x(A) :: [A|S], B --> S, B.", "constants, the label"),
        ("x :: [A|S], B --> S, B, done.", "names the first"),
        ("x :: [A|S], B --> S, B :- wrod(A).", "`word/1`"),
        ("x :: [A|S], B --> S, B :- gold(_, _, A).", "cannot read the gold tree"),
        ("x :: [A|S], B --> S, B :- length(B, 2).", "all of the stack or buffer"),
        ("x :: [A|S], B --> S, B :- up(A). up(W) :- head(W, H), up(H).", "it is recursive"),
        ("x :: [A|S], B --> S, B :- head(A, H), attached(H).", "variable of a cell"),
        ("x :: [A|S], B --> S, B :- has(A, B). has(X, [_|R]) :- has(X, R).", "reads too deep"),
        ("x :: [A|S], B --> S, B :- p(A). p(X) :- p(X).", "the limit is 300"),
        ("x :: [A|S], B --> S, B :- count(has_dependent(A, _), 2).", "cannot count"),
        ("x :: [A|S], B --> S, B :- 4 // A > 1.", "divide by zero"),
        ("x :: [A|S], B --> S, B :- A < C.", "no value yet"),
        ("x :: [A|S], B --> S, B :- form(A, 'The').", "gives this as the"),
        ("forbid(lefft(_)).", "`left(_)`"),
        ("focus(s0, b0).", "declared twice"),
        ("word(x).", "is built in"),
        ("include \"swp\".", "`swap`"),
    ];
    for (text, expected) in cases {
        let result = system(&format!("include \"arc-standard\".\n{text}"));
        let error = result.err().unwrap_or_else(|| panic!("accepted: {text}")).to_string();
        assert!(error.contains(expected) && error.contains("test.rules:2:"), "{text}\n{error}");
    }
}

#[test]
fn the_work_of_a_guard_does_not_grow_with_its_facts() {
    struct Counting<'c, V>(V, &'c Cell<usize>);
    impl<V: View> WordFacts for Counting<'_, V> {
        fn attribute(&self, word: u32, attribute: usize) -> u32 {
            self.1.set(self.1.get() + 1);
            self.0.attribute(word, attribute)
        }
        fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool {
            self.0.holds(call, words)
        }
    }
    impl<V: View> View for Counting<'_, V> {
        fn fact(&self, slot: Slot, fact: CellFact) -> u32 {
            self.0.fact(slot, fact)
        }
        fn mode(&self) -> u8 {
            self.0.mode()
        }
        fn last(&self) -> Option<Action> {
            self.0.last()
        }
    }
    let facts: String = (0..6000).map(|n| format!("t(w{n}, w{}).\n", n % 3)).collect();
    let bodies = [
        ("form(A, F), form(B, G), t(F, G)", [true, false]),
        ("t(F, G), form(A, F), form(B, G)", [true, false]),
        ("form(A, F), form(B, G), t(F, K), t(G, K)", [true, false]),
        ("form(A, F), t(F, _)", [true, true]),
    ];
    for (body, expected) in bodies {
        let mut system = system(&format!("include \"swap\". p(A, B) :- {body}. {facts}")).unwrap();
        let (guard, machine) = (guard_of_two_words(&mut system, "p"), &system.machine);
        for (second, holds) in ["w2", "w1"].into_iter().zip(expected) {
            let runner = system.runner(&Sentence::from_forms(["w5999", second]));
            let (start, reads) = (Configuration::start(machine, 2), Cell::new(0));
            let view = Counting(start.view(&runner), &reads);
            assert_eq!(machine.allows(guard, &view), holds, "{body}");
            assert!(reads.get() <= 6, "{body}: {reads:?}");
        }
    }
}

#[test]
fn the_solver_finds_a_fact_by_any_argument_without_trying_the_others() {
    let facts: String = (0..2000).map(|n| format!("t({n}, {}).\n", n + 1)).collect();
    let System { grammar, labels, .. } = system(&format!("include \"swap\". {facts}")).unwrap();
    let (program, arena) = (&grammar.definitions.program, Arena::default());
    let mut solver = Solver::new(program, &arena, 200);
    let (key, free) = (Term::Integer(1500), Term::Variable(0));
    for call in [[key, free], [free, key]] {
        assert_eq!(solver.solve(&labels, program.find("t", 2).unwrap(), &call).unwrap().len(), 1);
    }
}
