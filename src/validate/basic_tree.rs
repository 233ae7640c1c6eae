//! The tests of level 3 on the basic tree, which are the constraints of `ud.rules`. Those are written to
//! repair a parser's output, so this module makes up for where they differ from the validator: in the tags
//! that they pass over, in a few names, and in the word that they blame.

use hashbrown::HashSet;

use super::finding::{Finding, Findings, quote};
use super::row::{Row, entries, number};
use crate::config::Program;
use crate::constraints::{Constraints, Violation};
use crate::corpus::ud::{UPOS, label_type};
use crate::corpus::{Sentence, Word};
use crate::error::Result;

/// The steps that the constraints may take for each word, and for one sentence. Some compare all pairs of
/// words, so only a limit keeps the time linear.
const STEPS_PER_WORD: usize = 20_000;
const MAX_STEPS: usize = 50_000_000;

/// The tests that hold only in a treebank with features.
const NEED_FEATURES: [&str; 2] = ["goeswith-missing-typo", "pron-det-without-prontype"];
/// The tests that are reported at the head of the last word that their constraint lists.
const AT_THE_HEAD: [&str; 6] = [
    "too-many-subjects",
    "too-many-objects",
    "fixed-gap",
    "goeswith-gap",
    "goeswith-nospace",
    "goeswith-missing-typo",
];

/// A universal tag that no constraint asks for or forbids by name. The constraints pass over a tag that is not
/// universal, and the validator judges it as it would this one.
const UNNAMED_TAG: &str = "SCONJ";
/// The relations for which the validator reads only the start of `ExtPos`, so that `ADJ,ADV` counts as `ADJ`.
const READ_START_OF_TAG: [&str; 7] = ["advmod", "aux", "case", "cc", "cop", "det", "mark"];

pub(super) struct BasicTree {
    constraints: Constraints,
    has_features: bool,
    /// The findings that count only if a later word has features.
    postponed: Vec<Finding>,
}

impl BasicTree {
    pub(super) fn new() -> Result<Self> {
        // Loading by name could find a file of the user's in place of the shipped one.
        let constraints =
            Constraints::load(&Program::text(include_str!("../../constraints/ud.rules")))?;
        Ok(Self { constraints, has_features: false, postponed: Vec::new() })
    }

    pub(super) fn observe(&mut self, node: &Row) {
        self.has_features |= node.feats() != "_";
    }

    /// The findings of earlier sentences that have come to count.
    pub(super) fn take_due(&mut self) -> Vec<Finding> {
        if self.has_features { std::mem::take(&mut self.postponed) } else { Vec::new() }
    }

    /// The heads of `words` must form a tree.
    pub(super) fn check(&mut self, words: &[&Row], found: &mut Findings) {
        words.iter().for_each(|word| check_external_punctuation(word, found));
        let sentence = Sentence {
            words: words.iter().map(|row| to_word(row)).collect(),
            ..Sentence::default()
        };
        let steps = words.len().saturating_mul(STEPS_PER_WORD).min(MAX_STEPS);
        let Ok(violations) = self.constraints.violations_within(&sentence, steps) else {
            let reason = format!(
                "the tests of the tree need more than their limit of {steps} steps; split the sentence"
            );
            return found.error(words[0].line, "too-much-work", reason);
        };
        let mut reported = HashSet::new();
        for violation in &violations {
            let test = test_name(violation);
            let Some(word) =
                blamed_word(violation, words).filter(|word| reported.insert((word.line, test)))
            else {
                continue;
            };
            let finding = found.place(word.line).finding(
                violation.severity(),
                test,
                describe(violation, words),
            );
            if !self.has_features && NEED_FEATURES.contains(&test) {
                self.postponed.push(finding);
            } else {
                found.push(finding);
            }
        }
    }
}

/// The word as the constraints have to see it to judge like the validator.
fn to_word(row: &Row) -> Word {
    let mut word = Word::new(row.form());
    word.set_head(number(row.head()));
    word.set_deprel(row.deprel());
    // The constraints ask only whether there is a lemma, and would not see invisible characters beside a `_`.
    word.set_lemma(if row.lemma() == "_" { "_" } else { "lemma" });
    word.set_upos(if UPOS.contains(&row.upos()) { row.upos() } else { UNNAMED_TAG });
    // Of two entries with one name, the validator reads the last and a `Word` the first.
    word.set_misc(&Vec::from_iter(row.misc().rsplit('|')).join("|"));
    let features = row.feats().rsplit('|').map(|feature| match feature.strip_prefix("ExtPos=") {
        Some(tag) => format!("ExtPos={}", universal_tag(tag, label_type(row.deprel()))),
        None => feature.to_owned(),
    });
    word.set_feats(&Vec::from_iter(features).join("|"));
    word
}

/// The universal tag that a value of `ExtPos` counts as, in a word with this `relation`.
fn universal_tag(value: &str, relation: &str) -> &'static str {
    let reads_start = READ_START_OF_TAG.contains(&relation);
    let fits =
        |&tag: &&str| value == tag || reads_start && tag != "PUNCT" && value.starts_with(tag);
    UPOS.into_iter().find(fits).unwrap_or(UNNAMED_TAG)
}

/// The constraint `upos-rel-punct` looks only at words whose own tag is `PUNCT`.
fn check_external_punctuation(word: &Row, found: &mut Findings) {
    let external = entries(word.feats()).rev().find_map(|feature| feature.strip_prefix("ExtPos="));
    if external == Some("PUNCT")
        && word.upos() != "PUNCT"
        && !matches!(label_type(word.deprel()), "punct" | "root")
    {
        found.error(
            word.line,
            "upos-rel-punct",
            "a word with `ExtPos=PUNCT` must have the relation `punct`",
        );
    }
}

fn test_name(violation: &Violation) -> &str {
    match violation.name() {
        "leaf-aux" | "leaf-cop" => "leaf-aux-cop",
        "leaf-mark" | "leaf-case" => "leaf-mark-case",
        name => name,
    }
}

/// The word at which the validator reports a violation. It reports none at the root.
fn blamed_word<'a>(violation: &Violation, words: &[&'a Row<'a>]) -> Option<&'a Row<'a>> {
    let id = if AT_THE_HEAD.contains(&violation.name()) {
        number(words[violation.words().last()? - 1].head())?
    } else {
        violation.word()
    };
    Some(words[id.checked_sub(1)?])
}

/// The constraint's reason, and the words that it lists.
fn describe(violation: &Violation, words: &[&Row]) -> String {
    let mut ids = violation.words().to_vec();
    ids.sort_unstable();
    let listed = ids.iter().map(|&id| format!("word {id} {}", quote(words[id - 1].form())));
    format!(
        "{} ({})",
        violation.reason().unwrap_or(violation.name()),
        Vec::from_iter(listed).join(", ")
    )
}
