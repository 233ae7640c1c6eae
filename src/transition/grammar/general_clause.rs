//! Turns a transition of the general engine into two Horn clauses: one finds its instances, and the
//! other what an instance leads to.

use super::transition_clause::TransitionClause;
use crate::syntax::{Ast, AstKind, Diagnostic, Span};
use crate::transition::machine::{
    NamePart, Place, RuleFocus, RuleLabels, RuleName, TransitionRule,
};

/// A transition, but for the indices of its two predicates.
pub(super) struct GeneralClauses {
    pub(super) rule: TransitionRule,
    pub(super) clauses: [Ast; 2],
    /// The number of arguments of each of the two, and the index of the label in the second.
    pub(super) arities: [usize; 2],
    pub(super) focus: RuleFocus,
    pub(super) labels: RuleLabels,
    /// The ends of its arc from left to right, if both are cells of its left side.
    pub(super) cells: Option<[Place; 2]>,
}

fn mentions(node: &Ast, variable: &str) -> bool {
    node.subterms().iter().any(|inner| inner.named_variable() == Some(variable))
}

fn nil(span: Span) -> Ast {
    Ast::new(span, AstKind::List(Vec::new(), None))
}

fn horn_clause(span: Span, name: &str, arguments: Vec<Ast>, goals: &[Ast]) -> Ast {
    let head = Ast::compound(span, name, arguments);
    match goals {
        [] => head,
        _ => Ast::compound(span, ":-", vec![head, Ast::compound(span, ",", goals.to_vec())]),
    }
}

/// The patterns of a left side or a `final` clause, with a variable for the mode if it has none.
fn with_mode(span: Span, patterns: &[Ast], lists: usize) -> Result<Vec<Ast>, Diagnostic> {
    patterns[..lists].iter().try_for_each(check_list)?;
    let any = Ast::new(span, AstKind::Variable("_Mode'".to_owned()));
    Ok(patterns.iter().cloned().chain([any]).take(lists + 1).collect())
}

fn check_list(pattern: &Ast) -> Result<(), Diagnostic> {
    match pattern.kind {
        AstKind::List(..) | AstKind::Variable(_) => Ok(()),
        _ => Err(pattern.error("expected a variable, or a list such as `[S0,S1|S]`")),
    }
}

/// `$final(Lists..., Mode)`.
pub(super) fn final_clause(
    head: &Ast,
    (state, lists): (&[Ast], usize),
    body: Option<&Ast>,
) -> Result<Ast, Diagnostic> {
    let goals = body.map_or(&[][..], Ast::conjuncts);
    Ok(horn_clause(head.span, "$final", with_mode(head.span, state, lists)?, goals))
}

impl TransitionClause<'_> {
    /// `index` is the number of the rule, and `forbidden` are the actions of all `forbid` clauses.
    pub(super) fn general_clauses(
        &self,
        index: usize,
        modes: &[String],
        forbidden: &[&Ast],
    ) -> Result<GeneralClauses, Diagnostic> {
        let (span, name) = (self.name.span, self.name()?);
        self.after.iter().try_for_each(check_list)?;
        let words = match (self.arc(), self.focus.and_then(Ast::as_compound)) {
            (Some([head, _, dependent]), _) => vec![head, dependent],
            (None, Some((_, words))) => words.iter().collect(),
            (None, None) => Vec::new(),
        };
        let chosen = Vec::from_iter(
            self.parameters()
                .into_iter()
                .chain(words)
                .chain(self.tag.map(|[word, _]| word))
                .cloned(),
        );
        self.check_variables(&chosen)?;
        let (labels, goals) = self.guard(&name, forbidden);
        let mut arguments = with_mode(span, self.before, self.after.len())?;
        arguments.extend_from_slice(&chosen);
        let first_goals =
            &goals[..self.goals_to_choose(&chosen, &goals).max(self.tag.is_some().into())];
        let instance =
            horn_clause(span, &format!("$instance{index}"), arguments.clone(), first_goals);
        let label = self.arc().filter(|_| matches!(labels, RuleLabels::Guarded));
        let arity = arguments.len();
        arguments.push(label.map_or(nil(span), |[_, label, _]| label.clone()));
        arguments.extend_from_slice(self.after);
        let arities = [arity, arguments.len()];
        let clauses = [instance, horn_clause(span, &format!("$rule{index}"), arguments, &goals)];

        let (mode, has_effect) = (self.new_mode(modes), self.arc.is_some() || self.tag.is_some());
        let is_kept = |(old, new): (&Ast, &Ast)| old.to_string() == new.to_string();
        let padding =
            !has_effect && mode.is_none() && self.before.iter().zip(self.after).all(is_kept);
        let rule = TransitionRule { mode, padding, ..self.bare_rule()? };
        let (focus, cells) = self.focus_and_cells();
        Ok(GeneralClauses { rule, clauses, arities, focus, labels, cells })
    }

    /// Refuses a variable of the right side or among the `chosen` that nothing can give a value.
    fn check_variables(&self, chosen: &[Ast]) -> Result<(), Diagnostic> {
        let goals = self.goals();
        let has_value = |name: &str| self.before.iter().chain(&goals).any(|it| mentions(it, name));
        let nodes = self.after.iter().chain(chosen).flat_map(Ast::subterms);
        match nodes
            .filter(|node| node.is_variable())
            .find(|it| !it.named_variable().is_some_and(has_value))
        {
            Some(node) => Err(node.error(format!(
                "in the rule `{}`, neither the left side nor the guard gives `{node}` a value",
                self.functor()
            ))),
            None => Ok(()),
        }
    }

    /// The goals that the solver runs. Where they say no more of the label than `label(L)` does, that is
    /// taken out of them, so that they run once and not for each label.
    fn guard(&self, name: &RuleName, forbidden: &[&Ast]) -> (RuleLabels, Vec<Ast>) {
        let (span, mut goals) = (self.name.span, self.goals());
        let forbidden = Vec::from_iter(forbidden.iter().filter(|action| name.fits(action)));
        let names_label = |action: &&&Ast| {
            let written = action.as_compound().map_or(&[][..], |(_, arguments)| arguments);
            let is_label = |(part, node): (&NamePart, &Ast)| {
                *part == NamePart::Label && node.to_string() != "_"
            };
            action.named_variable().is_some() || name.arguments.iter().zip(written).any(is_label)
        };
        if !forbidden.is_empty() {
            let mut action = self.name.clone();
            if let AstKind::Compound(_, nodes) = &mut action.kind
                && !forbidden.iter().any(names_label)
            {
                let labels =
                    nodes.iter_mut().zip(&name.arguments).filter(|it| *it.1 == NamePart::Label);
                labels.for_each(|(node, _)| *node = nil(span));
            }
            goals.push(Ast::compound(
                span,
                "\\+",
                vec![Ast::compound(span, "forbid", vec![action])],
            ));
        }
        let Some([_, label, _]) = self.arc() else { return (RuleLabels::None, goals) };
        let Some(variable) = label.named_variable() else {
            return (RuleLabels::Constant(label.constant().unwrap_or_default()), goals);
        };
        let is = |goal: &Ast, wanted: &str| matches!(goal.as_compound(), Some((name, [only])) if name == wanted && only.named_variable() == Some(variable));
        let is_plain = |goal: &Ast| is(goal, "label") || is(goal, "root_label");
        if goals.iter().all(|goal| is_plain(goal) || !mentions(goal, variable)) {
            let [is_inner, is_root] =
                ["label", "root_label"].map(|it| goals.iter().any(|goal| is(goal, it)));
            goals.retain(|goal| !is_plain(goal));
            return (RuleLabels::Treebank { is_inner, is_root }, goals);
        }
        let mut goals = self.with_label_goals_last(goals, variable);
        if let Some(first) = goals.iter().position(|goal| mentions(goal, variable))
            && !is_plain(&goals[first])
            && !matches!(goals[first].as_compound(), Some(("basic", [_, _, _])))
        {
            // As in the tabulating beam, the guard is asked with each label in turn.
            let any = Ast::new(span, AstKind::Variable("_Type'".to_owned()));
            goals.insert(first, Ast::compound(span, "label_type", vec![label.clone(), any]));
        }
        (RuleLabels::Guarded, goals)
    }

    /// `goals`, with those about the `label` moved to the end if they give no other variable its value. The
    /// others then run once, and not for each label.
    fn with_label_goals_last(&self, goals: Vec<Ast>, label: &str) -> Vec<Ast> {
        let only_tests = |(index, goal): (usize, &Ast)| {
            let earlier = || {
                self.before.iter().chain(goals[..index].iter().filter(|it| !mentions(it, label)))
            };
            let mut names = goal.subterms().into_iter().filter_map(Ast::named_variable);
            !mentions(goal, label)
                || names.all(|name| name == label || earlier().any(|it| mentions(it, name)))
        };
        if !goals.iter().enumerate().all(only_tests) {
            return goals;
        }
        let (last, first): (Vec<_>, _) = goals.into_iter().partition(|goal| mentions(goal, label));
        [first, last].concat()
    }

    /// How many of the first `goals` it takes to meet each variable among the `chosen`.
    fn goals_to_choose(&self, chosen: &[Ast], goals: &[Ast]) -> usize {
        let open = chosen.iter().filter_map(Ast::named_variable);
        let open = open.filter(|name| !self.before.iter().any(|pattern| mentions(pattern, name)));
        let first = |name| goals.iter().position(|goal| mentions(goal, name));
        open.map(|name| first(name).map_or(goals.len(), |index| index + 1)).max().unwrap_or(0)
    }

    fn focus_and_cells(&self) -> (RuleFocus, Option<[Place; 2]>) {
        let Some([head, _, dependent]) = self.arc() else {
            let given = RuleFocus::Given { is_reversed: false };
            return (self.focus.map_or(RuleFocus::OfGrammar, |_| given), None);
        };
        match (self.place_of(head), self.place_of(dependent)) {
            (Some(head), Some(dependent)) => {
                let is_reversed = head.rank() > dependent.rank();
                let cells = if is_reversed { [dependent, head] } else { [head, dependent] };
                (RuleFocus::Given { is_reversed }, Some(cells))
            }
            _ => (RuleFocus::Computed, None),
        }
    }

    /// The cell of the left side that is written as `word` is.
    fn place_of(&self, word: &Ast) -> Option<Place> {
        let lists = &self.before[..self.after.len()];
        lists.iter().zip(0..).find_map(|(pattern, list)| {
            let AstKind::List(items, _) = &pattern.kind else { return None };
            let depth = items.iter().position(|item| item.to_string() == word.to_string())?;
            let stack = (usize::from(list) + 1 < lists.len()).then_some(list);
            Some(Place { stack, depth: depth.try_into().ok()? })
        })
    }
}
