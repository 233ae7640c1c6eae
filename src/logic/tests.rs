//! The front end and the solver, on small programs.

use super::program::LogicProgram;
use super::{Arena, BuiltinCall, Fault, Solver, Term, World};
use crate::random::Random;
use crate::syntax::{Language, Sources, read_clauses};

struct NoBuiltins;

impl World for NoBuiltins {
    fn call(&self, _: usize, _: BuiltinCall) -> Result<(), Fault> {
        unreachable!("there are no built-ins")
    }
}

/// The answers to `main/1`, or the error.
fn run(text: &str) -> String {
    let mut sources = Sources::from_text(Language::Rules, "test.rules", text).unwrap();
    let answers = read_clauses(&mut sources).and_then(|clauses| {
        let (program, arena) = (LogicProgram::new(&clauses, &[])?, Arena::default());
        let Some(main) = program.find("main", 1) else { return Ok(String::new()) };
        let mut solver = Solver::new(&program, &arena, 20_000_000);
        let answers = solver.solve(&NoBuiltins, main, &[Term::Variable(0)]);
        let show = |answer: Term| solver.unifier.heap.show(answer.arguments()[0]);
        Ok(Vec::from_iter(answers.map_err(Fault::diagnostic)?.into_iter().map(show)).join(" "))
    });
    answers.unwrap_or_else(|diagnostic| diagnostic.render(&sources).to_string())
}

#[test]
fn goals_mean_what_they_do_in_prolog() {
    let cases = [
        ("X is 2 + 3 * 4 - -1 - 7 // 2", "12"),
        ("X is max(abs(-3), -7 mod 5) + min(root, 1)", "3"),
        ("member(X, [b, a, b, 'It''s', \"3\", nsubj:pass, été])", "b a 'It\\'s' 3 nsubj:pass été"),
        ("append(X, [_], [1, 2, 3])", "[1,2]"),
        ("append([1], Y, X), length([a, b], Y)", "[1|2]"),
        ("reverse([1, 2, 3], X) ; reverse(X, [a, b]) ; last([a, b], X)", "[3,2,1] [b,a] b"),
        ("select(a, [a, b, a], X) ; select(c, X, [d])", "[b,a] [a,b] [c,d] [d,c]"),
        ("nth0(1, [a, b], X) ; nth1(X, [a, b, a], a) ; nextto(c, X, [c, d, c, e])", "b 1 3 d e"),
        ("sort([b, 10, a, 9, b], X)", "[9,10,a,b]"),
        (
            "between(1, 4, N), (N > 3 -> X = big ; N > 1 -> X = mid(N) ; X = low)",
            "low mid(2) mid(3) big",
        ),
        ("f(A, A, B) = f(1, C, g(C)), X = B", "g(1)"),
        ("A \\== B, A = B, A == B, f(A) \\= g(A), X = yes", "yes"),
        ("count(member(_, [a, b, a]), X)", "2"),
        ("sum(N, member(_-N, [a-1, b-1]), X)", "2"),
        ("min(N * N, between(-3, -2, N), X) ; max(N, fail, X)", "4"),
        ("findall(N, (between(1, 4, N), forall(between(2, N, D), D < 4)), X)", "[1,2,3]"),
    ];
    for (body, expected) in cases {
        assert_eq!(run(&format!("main(X) :- {body}.")), expected, "{body}");
    }
}

#[test]
fn answers_may_hold_variables() {
    let program =
        "same(X, X). pair(P) :- same(A, B), P = [A, B]. main(Y) :- pair([1, Y]) ; pair([Y, 2]).";
    assert_eq!(run(program), "1 2");
}

#[test]
fn recursion_and_minima_agree_with_floyd_and_warshall() {
    let mut random = Random::new(5);
    for _ in 0..60 {
        let (mut costs, mut edges) = ([[None; 7]; 7], String::new());
        for _ in 0..1 + random.below(14) {
            let (from, to, cost) = (random.below(7), random.below(7), random.below(9));
            costs[from][to] = costs[from][to].into_iter().chain([cost]).min();
            edges += &format!("edge({from}, {to}, {cost}). ");
        }
        for (via, from, to) in (0..343).map(|code| (code / 49, code / 7 % 7, code % 7)) {
            let detour = costs[from][via].zip(costs[via][to]).map(|(first, second)| first + second);
            costs[from][to] = costs[from][to].into_iter().chain(detour).min();
        }
        let show = |cost: &Option<usize>| cost.map_or("no".to_owned(), |cost| cost.to_string());
        let expected: Vec<_> = costs.as_flattened().iter().map(show).collect();
        let joins = [("path", "edge"), ("edge", "path"), ("path", "path"), ("other", "edge")];
        for (first, second) in joins {
            let program = format!(
                ":- table path(_, _, min), other(_, _, min). {edges}
                path(A, B, C) :- {first}(A, M, X), {second}(M, B, Y), C is X + Y.
                path(A, B, C) :- edge(A, B, C).
                other(A, B, C) :- path(A, B, C).
                main(L) :- findall(C, (between(0, 6, A), between(0, 6, B),
                                       (path(A, B, C) -> true ; C = no)), L)."
            );
            assert_eq!(run(&program), format!("[{}]", expected.join(",")), "{program}");
        }
    }
}

#[test]
fn deep_recursion_needs_no_stack() {
    let program = "down(0, []). down(N, [N|L]) :- N > 0, M is N - 1, down(M, L).
        main(X) :- down(50000, L), length(L, X).";
    assert_eq!(run(program), "50000");
}

#[test]
fn mistakes_and_limits_end_in_a_message() {
    let chain: String = (0..2000).map(|at| format!("p{at} :- p{}. ", at + 1)).collect();
    let cases = [
        ("main(X) :- main(Y), X is Y + 1. main(0).", "the limit is 20000000 steps"),
        ("main(s(X)) :- main(X). main(0).", "the limit is 200 levels"),
        ("main(X) :- X = f(X, X).", "contains itself"),
        ("main(X) :- X = [a|X].", "too many terms"),
        ("main(1) :- X = [a|X], Y = [a,a|Y], X = Y.", "too much work"),
        ("main(X) :- between(0, 9000000000000000000, X).", "too much work"),
        (&format!("main(1) :- p0. {chain} p2000."), "too many goals are open"),
        (&format!("main({}).", "[".repeat(100_000)), "the limit is 64 levels"),
        (&format!("main(X) :- X is 1{}.", "+1".repeat(100_000)), "the limit is 64 levels"),
        ("main(X) :- X is 1 // 0.", "no integer value"),
        ("main(X) :- X is 4 / 2.", "//"),
        ("main(1) :- \\+ other. other :- main(_).", "`main/1` depends on itself"),
        ("main(X) :- lenght([], X).", "`length/2`"),
        ("main(1) main(2).", "the `.` that ends the clause"),
        ("main(1", "expected `,` or `)`"),
        ("main('a).", "not closed"),
        ("main(1) :- 1 <= 2.", "`=<`"),
        ("main(1) :- !.", "no cut"),
        (":- dynamic(main).", "the directives are"),
    ];
    for (program, expected) in cases {
        let error = run(program);
        assert!(error.contains(expected) && error.contains("test.rules:1:"), "{expected}: {error}");
    }
}

#[test]
fn no_text_makes_the_front_end_panic() {
    let parts: Vec<_> =
        "main main( ( ) [ ] | , ; . :- :: --> -> \\+ - = is X _ 1 a 'é' ' % /* table count( min"
            .split(' ')
            .collect();
    let mut random = Random::new(6);
    let refused = (0..5000).filter(|_| {
        let text: Vec<_> = (0..random.below(9)).map(|_| parts[random.below(parts.len())]).collect();
        run(&format!("main(X) :- {}.", text.join(" "))).contains("test.rules:1:")
    });
    assert!((4000..5000).contains(&refused.count()));
}
