//! Checks that a setting lies in its range.

use std::fmt::Display;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use crate::error::{Error, Result};

/// Fails, with a message that names the setting `key`, unless `value` is in `range`. No range holds NaN.
pub(crate) fn check_range<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: impl RangeBounds<T>,
) -> Result<()> {
    let allowed = match (range.start_bound(), range.end_bound()) {
        _ if range.contains(&value) => return Ok(()),
        (Included(low), Included(high)) => format!("from {low} to {high}"),
        (Included(low), Excluded(high)) => format!("at least {low} and below {high}"),
        (Included(low), Unbounded) => format!("at least {low}"),
        (Excluded(low), Included(high) | Excluded(high)) => format!("above {low}, up to {high}"),
        (Excluded(low), Unbounded) => format!("above {low}"),
        (Unbounded, Included(high) | Excluded(high)) => format!("up to {high}"),
        (Unbounded, Unbounded) => return Ok(()),
    };
    Err(Error::Invalid(format!("`{key}` must be {allowed}, not {value}")))
}
