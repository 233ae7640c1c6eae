//! Recognises the search for a non-projective arc, and puts a quick test before it. The search runs for
//! every arc, and nearly always finds nothing.

use crate::constraints::plan::{Number, Plan, Test, Values, Variable};
use crate::logic::Operator;

/// `plan`, under a [`Test::MayHaveGap`] if it can only go on from a word in a gap.
pub(super) fn with_gap_test(plan: Plan) -> Plan {
    match gap_ends(&plan) {
        Some([head, other]) => Plan::If(Test::MayHaveGap(head, other), plan.into()),
        None => plan,
    }
}

/// The variables `H` and `D`, if `plan` starts with these goals, with `H` and `D` in either order:
///
/// `First is min(H, D) + 1, Last is max(H, D) - 1, between(First, Last, W), \+ dominates(H, W)`
fn gap_ends(plan: &Plan) -> Option<[Variable; 2]> {
    let Plan::For(first, Values::One(from), plan) = plan else { return None };
    let Plan::For(last, Values::One(to), plan) = &**plan else { return None };
    let Plan::For(word, range, plan) = &**plan else { return None };
    let Plan::If(Test::Fails(goal), _) = &**plan else { return None };
    let ends @ [one, two] = operands(from, Operator::Min, Operator::Add)?;
    if operands(to, Operator::Max, Operator::Subtract)? != ends
        || *range != Values::Between(Number::Variable(*first), Number::Variable(*last))
    {
        return None;
    }
    let dominates = |head| {
        let test = Plan::guarded(Test::Dominates(head, *word), Plan::Succeed);
        Plan::guarded(Test::is_word(*word), test)
    };
    [[one, two], [two, one]].into_iter().find(|&[head, _]| **goal == dominates(head))
}

/// The variables `A` and `B`, if `number` is `outer(inner(A, B), 1)`.
fn operands(number: &Number, inner: Operator, outer: Operator) -> Option<[Variable; 2]> {
    let Number::Apply(above, operands) = number else { return None };
    let [Number::Apply(below, operands), Number::Constant(1)] = &**operands else { return None };
    let [Number::Variable(one), Number::Variable(two)] = **operands else { return None };
    ((*below, *above) == (inner, outer)).then_some([one, two])
}
