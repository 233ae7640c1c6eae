//! Takes e-mail addresses and phone numbers out of training data, before any step sees them.
//!
//! A model file never holds such a form as text. But its features are hashes, from which brute force can
//! recover a phone number. So the steps learn from random forms of the same shape.

use crate::corpus::{Multiword, Sentence, Word};
use crate::privacy::{is_contact, is_email_address};
use crate::random::Random;

/// Replaces the contact details in `sentences`, and removes the lemmas that could spell one.
pub(super) fn mask_contacts(sentences: &mut [Sentence], random: &mut Random) {
    for sentence in sentences {
        sentence.drop_lemmas_of_split_words();
        for index in 0..sentence.words.len() {
            let word = &mut sentence.words[index];
            if is_contact(&word.form) {
                let (form, masked) = (word.form.clone(), mask_word(word, random));
                // The tokenizer learns spacing by finding the forms in the text.
                for line in &mut sentence.comments {
                    *line = line.replacen(&*form, &masked, 1);
                }
                let has_word = |token: &&mut Multiword| token.words.contains(&index);
                for token in sentence.multiwords.iter_mut().filter(has_word) {
                    token.token.form = token.token.form.replace(&*form, &masked).into();
                }
            } else if is_contact(&word.lemma) {
                word.set_lemma("_");
            }
        }
    }
}

/// Replaces the digits of the word's form, and the letters before an at sign. It returns the new form.
fn mask_word(word: &mut Word, random: &mut Random) -> String {
    let name_end = word.form.rfind(['@', '＠']).filter(|_| is_email_address(&word.form));
    let first_digit = word.form.chars().find(|c| c.is_numeric());
    let mut draw = |first: u8, count| char::from(first + random.below(count) as u8);
    let masked = word.form.char_indices().map(|(offset, c)| match c {
        '0'..='9' => draw(b'0', 10),
        _ if c.is_numeric() => first_digit.unwrap_or(c),
        _ if !c.is_alphabetic() || name_end.is_none_or(|end| offset > end) => c,
        _ => draw(if c.is_uppercase() { b'A' } else { b'a' }, 26),
    });
    let masked: String = masked.collect();
    if word.lemma == word.form {
        word.set_lemma(&masked);
    } else if word.lemma == word.form.to_lowercase() {
        word.set_lemma(&masked.to_lowercase());
    } else {
        word.set_lemma("_");
    }
    word.set_form(&masked);
    masked
}
