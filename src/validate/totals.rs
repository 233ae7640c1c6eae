//! The counts at the end of a validation.

use std::fmt;

use super::finding::Finding;
use crate::constraints::Severity;
use crate::figures::counted;

/// How much was checked and found. It displays as `2 errors and 1 warning in 60 sentences`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// The number of sentences.
    pub sentences: usize,
    /// The number of findings that are errors.
    pub errors: usize,
    /// The number of findings that are warnings.
    pub warnings: usize,
}

impl Totals {
    /// Whether the files are valid. Warnings do not count against that.
    pub fn is_valid(&self) -> bool {
        self.errors == 0
    }

    pub(super) fn count(&mut self, finding: &Finding) {
        match finding.severity() {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let errors = counted(self.errors, "error", "errors");
        let warnings = counted(self.warnings, "warning", "warnings");
        let sentences = counted(self.sentences, "sentence", "sentences");
        write!(out, "{errors} and {warnings} in {sentences}")
    }
}
