//! The selection of templates, on decisions whose causes are known.

use super::{Selector, Tradeoff};
use crate::progress::Silent;
use crate::random::Random;
use crate::template::{Selection, plan_of_pair};

/// Selects among six templates, by `count` yes-or-no decisions. The first template nearly decides each one, and
/// the second repeats it. The third decides the rest, and the last three are noise.
fn select(count: usize) -> (Vec<String>, Selection) {
    let plan = plan_of_pair("a.suffix({1, 2, 3, 4, 5, 6})").0;
    let names = Vec::from_iter(plan.templates.iter().map(|template| template.text.clone()));
    let (templates, stage_starts) = (&[0, 1, 2, 3, 4, 5], &[0.5]);
    let selector =
        Selector { names: ["test"; 2], plan: &plan, templates, cached: &[], stage_starts };
    let selection = selector.select(Tradeoff::USUAL, &Silent, |probe| {
        let mut random = Random::new(1);
        for _ in 0..count {
            let [strong, weak, noise @ ..] = [10, 2, 5, 50, 5000].map(|bound| random.below(bound));
            let answer = if strong < 8 { strong % 2 } else { weak };
            let values = [strong, strong, weak].into_iter().chain(noise).enumerate();
            let features =
                values.map(|(template, value)| (template, (10_000 * template + value) as u64));
            probe.observe(features, &[&[0], &[1]], answer);
        }
        Ok(())
    });
    (names, selection.unwrap())
}

#[test]
fn noise_and_repetition_are_dropped_and_the_strongest_template_is_scored_first() {
    let (names, Selection { dropped, later }) = select(30_000);
    assert!(dropped.len() == 4 && dropped[1..] == names[3..], "{dropped:?}");
    assert!(names[..2].contains(&dropped[0]), "{dropped:?}");
    assert_eq!(later[0].templates, names[2..3]);
}

#[test]
fn few_decisions_are_no_reason_to_drop_or_skip_anything() {
    assert_eq!(select(3000).1, Selection::default());
}
