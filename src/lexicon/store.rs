//! Converts a lexicon to and from the types of a model file.

use super::forms::{FormEntry, Forms};
use super::morphology::Lexicon;
use crate::error::Result;
use crate::privacy::is_contact;
use crate::stored::{self, Store, format1};

/// Serialises `forms` without e-mail addresses and phone numbers, which a model of format 1 may hold.
fn encode(forms: &Forms) -> Vec<u8> {
    let lists = forms.iter().filter(|(form, _)| !is_contact(form)).map(|(form, mut entries)| {
        entries.retain(|entry| !is_contact(&entry.lemma));
        (form, entries)
    });
    Forms::from_iter(lists).into_bytes()
}

impl Store for Lexicon {
    type Stored = stored::Lexicon;

    fn store(&self) -> Self::Stored {
        stored::Lexicon {
            categories: self.categories.clone(),
            forms: encode(&self.forms),
            borrowed: encode(&self.borrowed),
            sentences: self.sentences.clone(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::Lexicon { categories, forms, borrowed, sentences } = stored;
        let forms = Forms::from_bytes(forms, categories.len())?;
        let borrowed = Forms::from_bytes(borrowed, categories.len())?;
        Ok(Self { categories, forms, borrowed, sentences })
    }
}

impl From<format1::Lexicon> for stored::Lexicon {
    fn from(old: format1::Lexicon) -> Self {
        let entry = |format1::LexiconEntry { lemma, category, count }| FormEntry {
            lemma: lemma.into(),
            category,
            count,
        };
        let [forms, borrowed] = [old.forms, old.borrowed].map(|lists| {
            let lists =
                lists.into_iter().map(|(form, list)| (form, list.into_iter().map(entry).collect()));
            Forms::from_iter(lists).into_bytes()
        });
        Self { categories: old.categories, forms, borrowed, sentences: old.sentences }
    }
}
