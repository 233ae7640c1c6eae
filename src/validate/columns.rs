//! The tests of tags and labels, and of the columns that multiword tokens and empty nodes leave unfilled.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::finding::{Findings, quote};
use super::row::{Id, Row, consists_of};
use crate::corpus::ud::label_type;
use crate::corpus::ud::{RELATIONS, UPOS};

/// `follows_deps` says whether an earlier node of the treebank has DEPS.
pub(super) fn check(row: &Row, follows_deps: bool, found: &mut Findings) {
    check_unfilled(row, found);
    if row.is_node() {
        check_tags(row, found);
        check_order_of_edges(row, found);
        row.edges().for_each(|(_, label)| check_enhanced_label(row.line, label, found));
    }
    if row.is_word() {
        check_label(row.line, row.deprel(), follows_deps, found);
    }
}

fn check_unfilled(row: &Row, found: &mut Findings) {
    for (name, value) in row.named_columns().filter(|(_, value)| *value != "_") {
        let (test, owner) = match (row.kind, name, value) {
            (_, "ID" | "FORM" | "MISC", _) | (_, "FEATS", "Typo=Yes") => continue,
            (Id::Range(..), ..) => ("mwt-nonempty-field", "a multiword token"),
            (Id::Empty(..), "HEAD" | "DEPREL", _) => ("empty-node-nonempty-field", "an empty node"),
            _ => continue,
        };
        found.error(row.line, test, format!("{name} of {owner} must be `_`, not {}", quote(value)));
    }
}

fn check_tags(row: &Row, found: &mut Findings) {
    let is_left_open = row.is_empty_node() && row.upos() == "_";
    if !is_left_open && !UPOS.contains(&row.upos()) {
        found.error(
            row.line,
            "unknown-upos",
            format!("{} is none of the 17 universal tags", quote(row.upos())),
        );
    }
    if row.xpos().is_empty() {
        found.error(row.line, "empty-string-in-xpos", "a word without an XPOS has `_` there");
    }
}

fn check_label(line: usize, label: &str, follows_deps: bool, found: &mut Findings) {
    if !label.splitn(2, ':').all(is_plain) {
        let reason = format!(
            "DEPREL looks like `obl` or `obl:agent`, in the letters a to z, and not like {}",
            quote(label)
        );
        found.error(line, "invalid-deprel", reason);
    } else if label_type(label) == "ref" && follows_deps {
        // The validator lets this pass once it has read any DEPS, so it must not change the exit status.
        found.warning(
            line,
            "unknown-udeprel",
            "`ref` belongs in DEPS, and is no relation of the basic tree",
        );
    } else if !RELATIONS.contains(&label_type(label)) {
        found.error(
            line,
            "unknown-udeprel",
            format!("{} is none of the 37 universal relations", quote(label_type(label))),
        );
    }
}

fn check_enhanced_label(line: usize, label: &str, found: &mut Findings) {
    let name = label_type(label);
    // A subtype, a case marker and a morphological case may follow the relation, in this order.
    let is_well_formed = match Vec::from_iter(label.split(':').skip(1))[..] {
        [] => true,
        [marker] => is_case_marker(marker),
        [one, two] => is_plain(one) && is_case_marker(two) || is_case_marker(one) && is_plain(two),
        [subtype, marker, case] => is_plain(subtype) && is_case_marker(marker) && is_plain(case),
        _ => false,
    };
    if !is_plain(name) || !is_well_formed {
        let reason = format!(
            "a label in DEPS looks like `obl`, `obl:out_of` or `obl:arg:für:acc`, not {}",
            quote(label)
        );
        found.error(line, "invalid-edeprel", reason);
    } else if name != "ref" && !RELATIONS.contains(&name) {
        found.error(
            line,
            "unknown-eudeprel",
            format!("{} in DEPS is neither a universal relation nor `ref`", quote(name)),
        );
    }
}

fn is_plain(part: &str) -> bool {
    consists_of(part, |c| c.is_ascii_lowercase())
}

/// Whether `part` is words of any script, without capitals and with `_` between them.
fn is_case_marker(part: &str) -> bool {
    use GeneralCategory::{LowercaseLetter, ModifierLetter, OtherLetter};
    let is_letter = |c: char| {
        matches!(c.general_category(), LowercaseLetter | ModifierLetter | OtherLetter)
            || c.general_category_group() == GeneralCategoryGroup::Mark
    };
    part.split('_').all(|word| consists_of(word, is_letter))
}

fn check_order_of_edges(row: &Row, found: &mut Findings) {
    let position = |head| match Id::parse(head) {
        Id::Word(word) => (word, 0),
        Id::Empty(word, rank) => (word, rank),
        _ => (0, 0),
    };
    if row.edges().any(|(head, _)| head == row.id()) {
        found.error(
            row.line,
            "deps-self-loop",
            format!("node {} is its own head in DEPS", row.id()),
        );
    }
    if !row.edges().is_sorted_by_key(|(head, _)| position(head)) {
        return found.error(
            row.line,
            "unsorted-deps",
            "the entries of DEPS must be in the order of their heads",
        );
    }
    for ((head, label), (next_head, next)) in row.edges().zip(row.edges().skip(1)) {
        if head == next_head && next < label {
            let reason = format!(
                "{} must come before {} in DEPS, as they have the same head",
                quote(next),
                quote(label)
            );
            found.error(row.line, "unsorted-deps-2", reason);
        } else if head == next_head && next == label {
            found.error(
                row.line,
                "repeated-deps",
                format!("DEPS has {} from head {head} twice", quote(label)),
            );
        }
    }
}
