//! Recognises the private data that a model must not store: contact details and folder names.

/// Local phone numbers have as few digits as this.
const MIN_PHONE_DIGITS: usize = 6;

/// Whether `text` holds an e-mail address or a phone number, or something that looks like one.
///
/// Long numbers and some dates count too. Leaving them out costs little accuracy, because a model
/// handles such words by their shape.
pub(crate) fn is_contact(text: &str) -> bool {
    is_email_address(text) || is_phone_number(text)
}

/// Whether `text` has an at sign before a name. Treebanks often split an address at a space, so the
/// part before the sign may be missing. A single letter after it, as in *amig@s*, is not a name.
pub(crate) fn is_email_address(text: &str) -> bool {
    let mut names = text.split(['@', '＠']).skip(1);
    names.any(|name| name.chars().filter(|c| c.is_alphanumeric()).nth(1).is_some())
}

fn is_phone_number(text: &str) -> bool {
    let mut numbers = text.split(|c| !is_in_number(c));
    numbers.any(|number| digits(number) >= MIN_PHONE_DIGITS)
}

/// Whether a character can be part of a phone number. People group the digits with all kinds of
/// marks, and in Japanese with a letter that looks like a dash. Commas and colons belong to amounts
/// and times.
fn is_in_number(c: char) -> bool {
    c.is_numeric() || c == 'ー' || !c.is_alphabetic() && !matches!(c, ',' | ':')
}

fn digits(text: &str) -> usize {
    text.matches(char::is_numeric).count()
}

/// Prose without its e-mail addresses and whole phone numbers. Years and page ranges stay.
pub(crate) fn without_contacts(prose: &str) -> String {
    const WHOLE_NUMBER_DIGITS: usize = 9;
    let redact_address = |word: &str| match is_email_address(word) {
        true => word.replace(word.trim_end(), "(address)"),
        false => word.to_owned(),
    };
    let prose: String = prose.split_inclusive(char::is_whitespace).map(redact_address).collect();
    let redact_number = |run: &str| match digits(run) >= WHOLE_NUMBER_DIGITS {
        true => run.replace(char::is_numeric, "x"),
        false => run.to_owned(),
    };
    prose.split_inclusive(|c| !is_in_number(c)).map(redact_number).collect()
}

/// The last part of a path that was written on any platform.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::is_contact;

    #[test]
    fn addresses_and_phone_numbers_are_told_from_words() {
        let contacts =
            ["ann@example.org", "Lee@ECT", "(555) 010-0199", "tel:+33.1.99.00", "٠١٢٣٤٥٦"];
        assert_eq!(contacts.map(is_contact), [true; 5]);
        let unusual_separators = ["090ー1234ー5678", "555−010−0199", "06·12·34·56·78"];
        assert_eq!(unusual_separators.map(is_contact), [true; 3]);
        let words = ["@", "amig@s", "1,000,000", "2017", "B-52", "3.14"];
        assert_eq!(words.map(is_contact), [false; 6]);
    }
}
