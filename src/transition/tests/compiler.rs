//! The compiled rules against the solver, and what the compiler refuses.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::{System, random_tree, shipped, shipped_names, system};
use crate::corpus::Sentence;
use crate::logic::{Arena, NIL, Solver, Term};
use crate::random::Random;
use crate::template::Columns;
use crate::transition::builtin::{Situation, word};
use crate::transition::tree::Tree;
use crate::transition::{Action, Configuration, Fact, NO_LABEL, NONE, Slot, View};

/// Bodies for `forbid`, which between them use all that a guard can.
const GUARDS: [&str; 23] = [
    "forbid(left(det)) :- cell(s0, H), \\+ upos(H, 'NOUN').",
    "forbid(right(_)) :- stack([A,B|_]), feature(A, 'Number', N), feature(B, 'Number', N).",
    "forbid(shift) :- buffer([B,_|_]), form(B, F), member(F, ['l\\'', 3]).",
    "forbid(left(_)) :- cell(s0, A), cell(s1, B), form(A, F), lemma(B, F).",
    "forbid(right(2)) :- cell(s0, A), feature(A, 'Person', 3), cased(A, 'Chat').",
    "forbid(right(L)) :- cell(s0, A), deprel(A, L).",
    "forbid(left(_)) :- cell(s0, A), head(A, H), (upos(H, 'VERB') -> true ; H == root).",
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

/// Walks at random, and compares the actions and their results at every step.
fn agree(System { grammar, labels, machine }: &System, sentence: &Sentence, random: &mut Random) {
    let (definition, arena, tree) =
        (&grammar.definition, Arena::default(), Tree::of(sentence, labels));
    let mut solver = Solver::new(&definition.program, &arena, usize::MAX);
    let (mut config, mut columns) =
        (Configuration::start(machine, sentence.words.len()), Columns::default());
    columns.fill(machine.attributes(), sentence);
    loop {
        solver.forget_configuration();
        let now =
            Situation { labels, sentence, tree: &tree, config: &config, machine: Some(machine) };
        let finished = !solver.solve(&now, definition.finished, &[]).unwrap().is_empty();
        assert_eq!(machine.is_final(&config.view(&columns)), finished, "at {config}");
        let mut allowed = BTreeSet::new();
        for (rule, index) in
            machine.rules.iter().zip(0..).filter(|(rule, _)| rule.padding || !finished)
        {
            for label in if rule.arc.is_some() { labels.all().collect() } else { vec![NO_LABEL] } {
                let name =
                    rule.arc.map_or(NIL, |_| solver.unifier.heap.constant(labels.name(label)));
                let goal = [&[name][..], &[0, 1, 2, 3].map(Term::Variable)].concat();
                let answers = solver.solve(&now, definition.predicates[usize::from(index)], &goal);
                let Some(&answer) = answers.unwrap().first() else { continue };
                let (mut next, heap) = (config.clone(), &mut solver.unifier.heap);
                next.apply(machine, Action { rule: index, label });
                let [_, stack, buffer, mode, arc] = *answer.arguments() else { unreachable!() };
                assert_eq!(
                    format!("{}, {}", heap.show(stack), heap.show(buffer)),
                    next.to_string()
                );
                let mode =
                    heap.text(mode).map(|mode| machine.modes.iter().position(|own| *own == mode));
                assert_eq!(
                    mode.flatten().unwrap_or(config.mode().into()),
                    usize::from(next.mode())
                );
                let new = (0..).zip(next.heads()).filter(|&(at, &head)| head != config.heads()[at]);
                let new = new.flat_map(|(at, &head)| [word(head), name, word(at as u32)]);
                assert_eq!(new.collect::<Vec<_>>(), arc.arguments());
                allowed.insert((index, label));
            }
        }
        let actions = config.actions(machine, &columns);
        assert_eq!(actions.len(), allowed.len(), "at {config}");
        assert!(actions.iter().all(|own| allowed.contains(&(own.rule, own.label))), "at {config}");
        if finished || actions.is_empty() {
            return;
        }
        // A rule first, or those with many labels would crowd out the others.
        let rules: Vec<_> = actions.chunk_by(|one, other| one.rule == other.rule).collect();
        let actions = rules[random.below(rules.len())];
        config.apply(machine, actions[random.below(actions.len())]);
    }
}

fn agree_often(system: &System, walks: usize) {
    let mut random = Random::new(1);
    for walk in 0..walks {
        agree(system, &random_tree(1 + walk % 9, &mut random), &mut random);
    }
}

#[test]
fn the_compiled_rules_of_shipped_grammars_agree_with_the_solver() {
    shipped_names().for_each(|name| agree_often(&shipped(name), 150));
}

#[test]
fn every_kind_of_guard_agrees_with_the_solver() {
    for guard in GUARDS {
        for base in ["swap", "arc-eager"] {
            println!("{base}: {guard}");
            agree_often(&system(&format!("include \"{base}\". {guard}")).unwrap(), 60);
        }
    }
}

#[test]
fn guards_look_beneath_the_root_only_if_it_can_rise() {
    let looks = |system: &System| system.machine.reads().contains(&(Slot::Stack(2), Fact::Word));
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
        agree_often(&system, 60);
    }
}

#[test]
fn rules_move_only_the_cells_they_change() {
    let [s0, s1, b0] = [Slot::Stack(0), Slot::Stack(1), Slot::Buffer(0)];
    let machine = shipped("arc-eager").machine;
    let shape = |index: usize| {
        let rule = &machine.rules[index];
        (
            rule.name.as_str(),
            rule.pop,
            rule.take,
            rule.push.clone(),
            rule.unread.clone(),
            rule.padding,
        )
    };
    assert_eq!(shape(0), ("shift", 0, 1, vec![b0], vec![], false));
    assert_eq!(shape(1), ("left", 2, 1, vec![s1], vec![b0], false));
    assert_eq!(shape(4), ("unshift", 2, 0, vec![s1], vec![s0], false));
    assert_eq!(shape(6), ("noop", 0, 0, vec![], vec![], true));
    assert_eq!((machine.focus, machine.reads_last()), ((s0, b0), false));
    assert!(machine.reads().contains(&(s0, Fact::Head)));
}

#[test]
fn labels_with_the_same_guard_share_a_choice() {
    let System { machine, labels, .. } = shipped("single-subject");
    let sizes: Vec<_> = machine.rules[1].choices.iter().map(|choice| choice.labels.len()).collect();
    assert_eq!(sizes, [3, 2]);
    let action = Action { rule: 1, label: labels.id("nsubj:pass").unwrap() };
    assert_eq!(machine.describe(action, &labels), "left(nsubj:pass)");
}

#[test]
fn a_predicate_becomes_a_feature() {
    let System { grammar, labels, mut machine } =
        system("include \"swap\". alike(A, B) :- upos(A, T), upos(B, T).").unwrap();
    let cells = [Slot::Buffer(0), Slot::Buffer(1)];
    let guard = machine.predicate(&grammar, &labels, "alike", &cells).unwrap();
    let error = machine.predicate(&grammar, &labels, "alik", &cells).unwrap_err();
    assert!(error.contains("`alike/2`"), "{error}");
    let sentence = random_tree(30, &mut Random::new(2));
    let (mut config, mut columns) = (Configuration::start(&machine, 30), Columns::default());
    columns.fill(machine.attributes(), &sentence);
    for (index, word) in sentence.words.iter().enumerate() {
        let alike = sentence.words.get(index + 1).is_some_and(|next| next.upos == word.upos);
        assert_eq!(machine.allows(guard, &config.view(&columns)), alike);
        config.apply(&machine, Action { rule: 0, label: NO_LABEL });
    }
    assert_eq!(config.word(Slot::Buffer(0)), NONE);
}

#[test]
fn mistakes_are_shown_on_their_line() {
    let cases = [
        ("x :: [A|S], B --> [A,A|S], B.", "into two cells"),
        ("x :: [A|S], B --> [C|S], B.", "no such cell"),
        ("x :: [A|S], B --> [A], B.", "must keep the cells"),
        ("x :: [A|S], B --> S.", "does not fit a transition"),
        ("x :: [A,C|S], B --> [A|S], B, arc(A, L, C).", "a variable of the rule's name"),
        ("x(A) :: [A|S], B --> S, B.", "constants and the label"),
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
    impl<V: View> View for Counting<'_, V> {
        fn fact(&self, slot: Slot, fact: Fact) -> u32 {
            self.0.fact(slot, fact)
        }
        fn attribute(&self, word: u32, attribute: usize) -> u32 {
            self.1.set(self.1.get() + 1);
            self.0.attribute(word, attribute)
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
        let System { grammar, labels, mut machine } =
            system(&format!("include \"swap\". p(A, B) :- {body}. {facts}")).unwrap();
        let cells = [Slot::Buffer(0), Slot::Buffer(1)];
        let guard = machine.predicate(&grammar, &labels, "p", &cells).unwrap();
        for (second, holds) in ["w2", "w1"].into_iter().zip(expected) {
            let (config, mut columns, reads) =
                (Configuration::start(&machine, 2), Columns::default(), Cell::new(0));
            columns.fill(machine.attributes(), &Sentence::from_forms(["w5999", second]));
            assert_eq!(
                machine.allows(guard, &Counting(config.view(&columns), &reads)),
                holds,
                "{body}"
            );
            assert!(reads.get() <= 6, "{body}: {reads:?}");
        }
    }
}

#[test]
fn the_solver_finds_a_fact_by_any_argument_without_trying_the_others() {
    let facts: String = (0..2000).map(|n| format!("t({n}, {}).\n", n + 1)).collect();
    let System { grammar, labels, .. } = system(&format!("include \"swap\". {facts}")).unwrap();
    let (program, arena) = (&grammar.definition.program, Arena::default());
    let mut solver = Solver::new(program, &arena, 200);
    for call in [[Term::Integer(1500), Term::Variable(0)], [Term::Variable(0), Term::Integer(1500)]]
    {
        assert_eq!(solver.solve(&labels, program.find("t", 2).unwrap(), &call).unwrap().len(), 1);
    }
}
