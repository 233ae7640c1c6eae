//! The tests of the FEATS column.

use hashbrown::HashSet;

use super::finding::{Findings, quote};
use super::row::{Row, consists_of, entries};

/// Says whether all features can be read, even if their order is wrong.
pub(super) fn check(row: &Row, found: &mut Findings) -> bool {
    let features = entries(row.feats());
    if let Some(reason) = disorder(features.clone()) {
        found.error(row.line, "unsorted-features", reason);
    }
    let (mut names, mut are_readable) = (HashSet::new(), true);
    for feature in features {
        let parts = feature
            .split_once('=')
            .filter(|(name, values)| is_name(name) && values.split(',').all(is_value));
        if let Some((_, values)) = parts {
            check_values(row.line, values, found);
        } else {
            let reason = format!(
                "a feature looks like `Case=Nom` or `Number[psor]=Dual,Plur`, not {}",
                quote(feature)
            );
            found.error(row.line, "invalid-feature", reason);
            are_readable = false;
        }
        let name = parts.map_or(feature, |(name, _)| name);
        if !names.insert(name) {
            let reason =
                format!("FEATS has {} twice; several values are joined by commas", quote(name));
            found.error(row.line, "repeated-feature", reason);
        }
    }
    are_readable
}

fn check_values(line: usize, values: &str, found: &mut Findings) {
    if !values.contains(',') {
        return;
    }
    let mut seen = HashSet::new();
    if let Some(value) = values.split(',').find(|&value| !seen.insert(value)) {
        found.error(
            line,
            "repeated-feature-value",
            format!("a feature has the value {} twice", quote(value)),
        );
    }
    if let Some(reason) = disorder(values.split(',')) {
        found.error(line, "unsorted-feature-values", reason);
    }
}

/// Describes the first two neighbours that are not in alphabetical order, in which case does not count.
fn disorder<'a>(items: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let lower = |item: &'a str| item.chars().flat_map(char::to_lowercase);
    let (one, next) =
        items.clone().zip(items.skip(1)).find(|&(one, next)| lower(next).lt(lower(one)))?;
    Some(format!("in alphabetical order, {} comes before {}", quote(next), quote(one)))
}

/// Whether `text` is like `Number`, or like `Number[psor]` with its layer.
fn is_name(text: &str) -> bool {
    let is_layer = |layer| consists_of(layer, |c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let name = match text.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((name, layer)) if is_layer(layer) => name,
        _ => text,
    };
    is_value(name) && name.starts_with(|c: char| c.is_ascii_uppercase())
}

fn is_value(text: &str) -> bool {
    consists_of(text, |c| c.is_ascii_alphanumeric())
        && !text.starts_with(|c: char| c.is_ascii_lowercase())
}
