//! What the tests report, and how a report quotes the file.

use std::fmt;
use std::sync::Arc;

use crate::constraints::Severity;
use crate::corpus::is_invisible;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Place {
    file: Arc<str>,
    line: usize,
}

impl Place {
    pub(super) fn error(self, test: &str, reason: impl Into<String>) -> Finding {
        self.finding(Severity::Error, test, reason.into())
    }

    pub(super) fn finding(self, severity: Severity, test: &str, reason: String) -> Finding {
        Finding { place: self, severity, test: test.to_owned(), reason }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// A test that fails at one line. It displays as `file:line: severity: test: reason`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    place: Place,
    severity: Severity,
    test: String,
    reason: String,
}

impl Finding {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.place.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }

    /// Whether it makes the file invalid, or is only a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The official validator's name for the test, such as `rel-upos-det`.
    pub fn test(&self) -> &str {
        &self.test
    }

    /// What is wrong, in words.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}: {}: {}", self.place, self.severity, self.test, self.reason)
    }
}

/// The findings in one file that have not been handed on yet.
pub(super) struct Findings {
    file: Arc<str>,
    list: Vec<Finding>,
}

impl Findings {
    pub(super) fn new(file: &str) -> Self {
        Self { file: file.into(), list: Vec::new() }
    }

    pub(super) fn place(&self, line: usize) -> Place {
        Place { file: self.file.clone(), line }
    }

    pub(super) fn push(&mut self, finding: Finding) {
        self.list.push(finding);
    }

    pub(super) fn error(&mut self, line: usize, test: &str, reason: impl Into<String>) {
        self.push(self.place(line).error(test, reason));
    }

    pub(super) fn warning(&mut self, line: usize, test: &str, reason: impl Into<String>) {
        self.push(self.place(line).finding(Severity::Warning, test, reason.into()));
    }

    /// Runs `tests`, and says whether they found nothing.
    pub(super) fn passes(&mut self, tests: impl FnOnce(&mut Self)) -> bool {
        let before = self.list.len();
        tests(self);
        self.list.len() == before
    }

    /// Takes all findings out, in the order of their lines.
    pub(super) fn take(&mut self) -> Vec<Finding> {
        self.list.sort_by_key(Finding::line);
        std::mem::take(&mut self.list)
    }
}

/// A piece of the file for a reason. It is cut short, and characters that cannot be seen are escaped.
pub(super) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let (mut quoted, mut chars) = (String::from("`"), text.chars());
    for c in chars.by_ref().take(MAX_CHARS) {
        if c.is_control() || is_invisible(c) || c.is_whitespace() && c != ' ' {
            quoted.extend(c.escape_unicode());
        } else {
            quoted.push(c);
        }
    }
    quoted + if chars.next().is_some() { "...`" } else { "`" }
}

/// The first few of some IDs, for a reason.
pub(super) fn list_ids(ids: &[&str]) -> String {
    const MAX_IDS: usize = 8;
    match ids.len().checked_sub(MAX_IDS) {
        None | Some(0) => ids.join(", "),
        Some(rest) => format!("{} and {rest} more", ids[..MAX_IDS].join(", ")),
    }
}
