//! Lets the templates of the moves tell kinds of arcs apart, at no further look-up.
//!
//! What speaks for a subject is not what speaks for a determiner, and one weight for a rule cannot say both.
//! So the labels of a rule fall into a few groups, each with a class of its own among the weights of the
//! moves. A move scores as its rule plus the best of its groups.
//!
//! A rule that overrules the tagger scores as the one that takes the tagger's choice, plus a class of its own.

use std::ops::Range;

use crate::transition::{Action, TransitionRule};

/// The classes of a row of weights that is read in one piece. Groups take those that the rules leave over.
const CLASSES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct LabelGroups {
    /// By rule, the group of each label. It is empty for a rule without groups.
    pub(crate) groups: Vec<Vec<u8>>,
    /// By rule, the classes of its groups. They follow the classes of the rules.
    classes: Vec<Range<usize>>,
    /// By rule, the rule of the same transition that takes the tagger's first candidate. That is mostly the rule itself.
    firsts: Vec<usize>,
}

impl LabelGroups {
    /// `None` unless there is at most one entry for each of the `rules`.
    pub(crate) fn new(mut groups: Vec<Vec<u8>>, rules: &[TransitionRule]) -> Option<Self> {
        (groups.len() <= rules.len()).then(|| groups.resize(rules.len(), Vec::new()))?;
        let firsts = rules
            .iter()
            .enumerate()
            .map(|(index, rule)| index - usize::from(rule.rank.unwrap_or(0)));
        let mut end = rules.len();
        let classes = groups.iter().map(|groups| {
            let start = end;
            end += groups.iter().max().map_or(0, |&last| usize::from(last) + 1);
            start..end
        });
        Some(Self { classes: classes.collect(), groups, firsts: firsts.collect() })
    }

    /// Shares the spare classes among the rules by how often they are `taken`, and deals each rule's labels
    /// into groups of about equal frequency, so that the commonest labels get groups of their own.
    pub(crate) fn learn(
        taken: impl Iterator<Item = Action>,
        all_rules: &[TransitionRule],
        labels: usize,
    ) -> Self {
        let rules = all_rules.len();
        let mut counts = vec![vec![0usize; labels]; rules];
        for Action { rule, label, .. } in taken.filter(|action| usize::from(action.label) < labels)
        {
            let first = rule - all_rules[usize::from(rule)].rank.unwrap_or(0);
            counts[usize::from(first)][usize::from(label)] += 1;
        }
        let mut sizes = vec![0; rules];
        for _ in rules..CLASSES {
            let has_label = |&rule: &usize| {
                counts[rule].iter().filter(|&&it| it > 0).count() > sizes[rule].max(1)
            };
            let share = |&rule: &usize| counts[rule].iter().sum::<usize>() / (sizes[rule] + 1);
            if let Some(rule) = (0..rules).filter(has_label).max_by_key(share) {
                sizes[rule] += 1;
            }
        }
        let groups = counts.iter().zip(sizes).map(|(counts, size)| deal(counts, size));
        Self::new(groups.collect(), all_rules).unwrap_or_default()
    }

    /// The number of classes of the moves: the rules and then their groups.
    pub(crate) fn class_count(&self) -> usize {
        self.classes.last().map_or(0, |last| last.end)
    }

    /// The class of the group of the label of `action`. A label that is newer than the groups is in the first.
    pub(crate) fn class_of(&self, Action { rule, label, .. }: Action) -> Option<usize> {
        let rule = self.firsts[usize::from(rule)];
        let group = self.groups[rule].get(usize::from(label));
        self.classes[rule].clone().nth(group.map_or(0, |&group| group.into()))
    }

    /// The class of the best group of `rule`, given the score of each class.
    pub(crate) fn best_class(&self, rule: usize, scores: &[i32]) -> Option<usize> {
        self.classes[self.firsts[rule]].clone().max_by_key(|&class| scores[class])
    }

    /// The classes that a move of `rule` scores as, beside that of a group.
    pub(crate) fn rule_classes(&self, rule: usize) -> impl Iterator<Item = usize> {
        [rule].into_iter().chain(Some(self.firsts[rule]).filter(|&first| first != rule))
    }

    /// The score of a move, given the score of each class.
    #[inline(always)]
    pub(crate) fn move_score(&self, rule: usize, scores: &[i32]) -> i32 {
        let first = self.firsts[rule];
        let own = scores[first] + if first == rule { 0 } else { scores[rule] };
        own + scores[self.classes[first].clone()].iter().copied().max().unwrap_or(0)
    }
}

/// The group of each label, among `size` groups. It is empty if there would be only one.
fn deal(counts: &[usize], size: usize) -> Vec<u8> {
    if size < 2 {
        return Vec::new();
    }
    let mut order = Vec::from_iter(0..counts.len());
    order.sort_by_key(|&label| std::cmp::Reverse(counts[label]));
    let (mut loads, mut groups) = (vec![0; size], vec![0; counts.len()]);
    for label in order {
        let lightest = (0..size).min_by_key(|&group| loads[group]).unwrap_or(0);
        (groups[label], loads[lightest]) = (lightest as u8, loads[lightest] + counts[label]);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::NO_LABEL;

    #[test]
    fn common_labels_get_groups_of_their_own_and_a_rule_with_one_label_gets_none() {
        let actions =
            [(0, NO_LABEL, 99), (1, 0, 50), (1, 1, 30), (1, 2, 10), (1, 3, 9), (2, 4, 70)];
        let taken = actions
            .into_iter()
            .flat_map(|(rule, label, count)| vec![Action::new(rule, label); count]);
        // Thirteen rules leave three classes over.
        let groups = LabelGroups::learn(taken, &vec![TransitionRule::default(); 13], 5);
        assert_eq!(groups.groups[..3], [vec![], vec![0, 1, 2, 2, 2], vec![]]);
        assert_eq!(groups.class_of(Action::new(1, 3)), Some(15));
        let scores = Vec::from_iter(0..16);
        assert_eq!([0, 1, 2].map(|rule| groups.move_score(rule, &scores)), [0, 1 + 15, 2]);
    }
}
