//! What annotation notices about its input, summed over sentences.
//!
//! One sentence with unknown tags or foreign words is no fault. Input that consists of them would
//! give wrong trees throughout, and is refused.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::language::LanguageEvidence;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::model::{Model, Tagset};
use crate::template::Attribute;

/// The most unknown tags that a message names.
const MAX_EXAMPLES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    /// The file of the first sentence.
    file: Arc<str>,
    pub(super) words: usize,
    /// The number of words with a missing or unknown tag, for which no tagger could give another.
    untagged: usize,
    /// The first of those words.
    first_untagged: Option<Untagged>,
    unknown_tags: BTreeSet<String>,
    pub(super) warnings: BTreeSet<Warning>,
    pub(super) language: LanguageEvidence,
}

/// The sentence of a word without a usable tag, and the column that was unusable.
#[derive(Clone, Debug)]
struct Untagged {
    file: Arc<str>,
    line: usize,
    column: Attribute,
}

/// Something that the user is told once, however many sentences it applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Warning {
    #[strum(to_string = "DEPS and empty nodes were dropped with the old trees; the option \
                         `keep_enhanced` (`--keep-enhanced`) keeps them")]
    DroppedEnhanced,
    #[strum(to_string = "where tags were missing or unknown to the parser, it read those of the \
                         model's tagger; the columns stay as given")]
    ReplacedTags,
    #[strum(to_string = "some tags or lemmas are missing or unknown to the parser, and the model \
                         has no tagger to give it others")]
    LackedTags,
    #[strum(
        to_string = "some trees may break the model's constraints, because a constraint failed or \
                         took too much work on them"
    )]
    GaveUpRepair,
}

impl Findings {
    /// The findings of a sentence before it is analysed.
    pub(super) fn of(sentence: &Sentence) -> Self {
        Self { file: sentence.file.clone(), words: sentence.words.len(), ..Self::default() }
    }

    /// Records that a parser does not know the `column` of the words at `indices`.
    pub(super) fn note_untagged(
        &mut self,
        sentence: &Sentence,
        column: Attribute,
        indices: &[usize],
    ) {
        self.warnings.insert(Warning::LackedTags);
        if indices.len() > self.untagged {
            self.untagged = indices.len();
            let words = indices.iter().map(|&index| &sentence.words[index]);
            let tags =
                words.map(|word| if column == Attribute::Upos { word.upos() } else { word.xpos() });
            self.note_tags(tags.map(str::to_owned));
            let (file, line) = (sentence.file.clone(), sentence.line);
            self.first_untagged = Some(Untagged { file, line, column });
        }
    }

    fn note_tags(&mut self, tags: impl IntoIterator<Item = String>) {
        for tag in tags {
            if self.unknown_tags.len() < MAX_EXAMPLES {
                self.unknown_tags.insert(tag);
            }
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        if self.words == 0 {
            self.file = other.file;
        }
        self.words += other.words;
        self.untagged += other.untagged;
        self.first_untagged = self.first_untagged.take().or(other.first_untagged);
        self.note_tags(other.unknown_tags);
        self.warnings.extend(other.warnings);
        self.language += other.language;
    }

    /// Fails if the parser had no usable tag for most of the words. `tagset` has the tags that it knows.
    pub(super) fn check_tags(&self, tagset: Option<&Tagset>) -> Result<()> {
        let Findings { words, untagged, first_untagged, unknown_tags, .. } = self;
        let first = first_untagged.as_ref().filter(|_| 2 * untagged > *words);
        let Some(Untagged { file, line, column }) = first else { return Ok(()) };
        let name = if *column == Attribute::Upos { "UPOS" } else { "XPOS" };
        let found = Vec::from_iter(unknown_tags.iter().map(String::as_str)).join(", ");
        let known =
            tagset.map(|tagset| format!("; it knows {}", tagset.examples(column).join(", ")));
        let message = format!(
            "{untagged} of {words} words have missing or unknown tags ({name}: {found}), and the \
             model has no tagger to give the parser others{}",
            known.unwrap_or_default()
        );
        Err(if file.is_empty() {
            Error::Invalid(message)
        } else {
            Error::input(file, *line, message)
        })
    }

    /// Fails if the text is plainly not in the language of the model, whose code is `model_language`.
    pub(super) fn check_language(&self, model_language: Option<&str>) -> Result<()> {
        if !self.language.is_foreign() {
            return Ok(());
        }
        let name = if self.file.is_empty() { "the text" } else { &self.file };
        let language =
            if model_language == Some("en") { "English" } else { "the model's language" };
        Err(Error::Language(format!(
            "{name} does not look like {language}, and no model was named; name a model for its \
             language, or the model `{}` to go on with the built-in one",
            Model::ENGLISH
        )))
    }
}
