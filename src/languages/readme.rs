//! Reads the licence and the contributors from the metadata in a treebank's README.

use crate::corpus::printable;
use crate::privacy::{is_email_address, without_contacts};

#[derive(Default)]
pub(super) struct Metadata {
    pub(super) licence: Option<String>,
    /// Each as `Surname, Given name`.
    pub(super) contributors: Vec<String>,
}

impl Metadata {
    pub(super) fn of_readme(text: &str) -> Self {
        let is_heading = |line: &str| line.to_lowercase().contains("readable metadata");
        // The prose above the metadata may quote the licences of the treebank's sources.
        let start = text.lines().position(is_heading).unwrap_or(0);
        let field = |name: &str| {
            let mut fields = text.lines().skip(start).filter_map(|line| line.split_once(':'));
            let (_, value) = fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
            Some(value.trim()).filter(|value| !value.is_empty())
        };
        let mut contributors = Vec::new();
        for name in field("Contributors").unwrap_or_default().split(';').map(name_alone) {
            if !name.is_empty() && !contributors.contains(&name) {
                contributors.push(name);
            }
        }
        let licence = field("License").map(|licence| printable(&without_contacts(licence)));
        Self { licence, contributors }
    }
}

/// A contributor without e-mail address and phone number. No name has a digit.
fn name_alone(entry: &str) -> String {
    let is_name = |word: &&str| {
        word.contains(char::is_alphabetic)
            && !word.contains(char::is_numeric)
            && !is_email_address(word)
    };
    let words = Vec::from_iter(entry.split_whitespace().filter(is_name));
    printable(words.join(" ").trim_end_matches(','))
}
