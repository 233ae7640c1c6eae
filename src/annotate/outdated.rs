//! Removes what describes a sentence's old tree when that tree is about to be replaced.

use super::ParseOptions;
use super::findings::Warning;
use super::record::Record;
use super::steps::Steps;

/// If no parser runs, only the option `drop_enhanced` removes anything.
pub(super) fn drop_outdated(record: &mut Record, options: &ParseOptions, steps: &Steps) {
    let parses = !steps.parsers.is_empty();
    let Record { sentence, findings, .. } = record;
    let is_replaced = parses && !options.keep_arcs;
    if options.drop_enhanced || is_replaced && !options.keep_enhanced {
        let is_lost = !options.drop_enhanced && steps.graph.is_none() && sentence.has_enhanced();
        findings.warnings.extend(is_lost.then_some(Warning::DroppedEnhanced));
        sentence.drop_enhanced();
    }
    let had_tree = sentence.words.iter().any(|word| word.head.is_some());
    let mut has_new_arc = false;
    for word in sentence.words.iter_mut().filter(|_| had_tree) {
        if is_replaced || parses && word.head.is_none() {
            has_new_arc = true;
            if word.confidence().is_some_and(|value| (0.0..=1.0).contains(&value)) {
                word.set_misc_field("Confidence", None);
            }
        }
    }
    if has_new_arc {
        // A corpus can have a `rank` or a `score` of its own. K-best output has both, as numbers.
        let is_number = |key| sentence.comment(key).is_some_and(|text| text.parse::<f64>().is_ok());
        if is_number("rank") && is_number("score") {
            sentence.remove_comment("rank");
            sentence.remove_comment("score");
        }
        sentence.remove_comment("back_off");
    }
}
