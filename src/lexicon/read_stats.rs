//! Counts what became of the lines of a lexicon, and tells the user.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::figures::counted;
use crate::progress::Observer;

/// The most tags that a message names.
const MAX_NAMED: usize = 12;

/// The lines of a file that could not be read.
#[derive(Default)]
pub(super) struct FaultyLines {
    pub(super) count: usize,
    first: Option<(usize, String)>,
}

impl FaultyLines {
    pub(super) fn add(&mut self, line: usize, fault: String) {
        self.count += 1;
        self.first.get_or_insert((line, fault));
    }

    /// Warns of the faulty lines. Fails with the first fault unless `valid` lines outnumber them.
    pub(super) fn report(&self, file: &str, valid: usize, observer: &dyn Observer) -> Result<()> {
        let Some((line, fault)) = &self.first else { return Ok(()) };
        if self.count >= valid {
            return Err(Error::input(file, *line, fault));
        }
        let lines = counted(self.count, "faulty line", "faulty lines");
        observer.warn(format!("{file}: skipped {lines}; the first is line {line}: {fault}"));
        Ok(())
    }
}

/// The commonest of some tags, each with its count.
pub(super) fn commonest(counts: &BTreeMap<String, usize>) -> String {
    let mut tags = Vec::from_iter(counts);
    tags.sort_by_key(|&(_, count)| Reverse(count));
    let named = tags.iter().take(MAX_NAMED).map(|(tag, count)| format!("`{tag:.40}` ({count})"));
    let rest = (tags.len() > MAX_NAMED).then(|| format!("and {} more", tags.len() - MAX_NAMED));
    named.chain(rest).collect::<Vec<_>>().join(", ")
}

#[derive(Default)]
pub(super) struct ReadStats {
    /// The lines that gave entries.
    pub(super) kept: usize,
    /// The valid lines that gave none, by their kind.
    pub(super) skipped: BTreeMap<&'static str, usize>,
    pub(super) faulty: FaultyLines,
    /// The tags that have no mapping to UD, each with its number of lines.
    pub(super) unmapped: BTreeMap<String, usize>,
}

impl ReadStats {
    pub(super) fn skip(&mut self, kind: &'static str) {
        *self.skipped.entry(kind).or_default() += 1;
    }

    /// Fails if most lines are faulty, or if none gave an entry.
    pub(super) fn finish(&self, file: &str, format: &str, observer: &dyn Observer) -> Result<()> {
        self.faulty.report(file, self.kept + self.skipped.values().sum::<usize>(), observer)?;
        if !self.unmapped.is_empty() {
            let tags = counted(self.unmapped.len(), "tag is", "tags are");
            observer.warn(format!("{file}: {tags} left unmapped: {}", commonest(&self.unmapped)));
        }
        let describe = |(kind, count)| format!("; skipped {kind} ({count})");
        let skipped: String = self.skipped.iter().map(describe).collect();
        if self.kept == 0 {
            let message = format!("{file}: this lexicon has no word with a UPOS{skipped}");
            return Err(Error::Invalid(message));
        }
        let entries = counted(self.kept, "entry", "entries");
        observer.note(format!("{file}: read {entries} as {format}{skipped}"));
        Ok(())
    }
}
