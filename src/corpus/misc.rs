//! The `key=value` fields of the MISC column, and UDPipe's escapes for the fields `SpacesBefore`,
//! `SpacesInToken` and `SpacesAfter`, from which the original text can be restored.

use compact_str::format_compact;

use super::sentence::{BLANK, Word};

const ESCAPES: [(char, char); 6] =
    [(' ', 's'), ('\t', 't'), ('\r', 'r'), ('\n', 'n'), ('|', 'p'), ('\\', '\\')];

/// `text` as the value of a `Spaces*` field. Other spaces, controls, the byte order mark and
/// accents become `\uXXXX`: a column may neither hold a line break nor end in a space, and an
/// accent after an escape would take it out of NFC.
pub(crate) fn escape_spaces(text: &str) -> String {
    let mut escaped = String::with_capacity(2 * text.len());
    for c in text.chars() {
        let is_accent_or_bom = matches!(c, '\u{300}'..='\u{36f}' | '\u{feff}');
        match ESCAPES.iter().find(|escape| escape.0 == c) {
            Some(&(_, letter)) => escaped.extend(['\\', letter]),
            None if c.is_whitespace() || c.is_control() || is_accent_or_bom => {
                escaped.push_str(&format!("\\u{:04X}", u32::from(c)));
            }
            None => escaped.push(c),
        }
    }
    escaped
}

/// The text that a `Spaces*` value stands for. An unknown escape stands for itself.
pub(super) fn unescape_spaces(mut value: &str) -> String {
    let escape = |rest: &str| match rest.chars().next()? {
        'u' => Some((char::from_u32(u32::from_str_radix(rest.get(1..5)?, 16).ok()?)?, 5)),
        letter => ESCAPES.iter().find(|escape| escape.1 == letter).map(|escape| (escape.0, 1)),
    };
    let mut text = String::with_capacity(value.len());
    while let Some((before, rest)) = value.split_once('\\') {
        let (c, len) = escape(rest).unwrap_or(('\\', 0));
        text.push_str(before);
        text.push(c);
        value = &rest[len..];
    }
    text + value
}

impl Word {
    /// The value of the first `key=value` field of MISC.
    pub fn misc_field(&self, key: &str) -> Option<&str> {
        self.misc.split('|').find_map(|field| value_of(field, key))
    }

    /// Replaces a field of MISC where it stands, or adds it at the end. `None` removes it.
    pub(crate) fn set_misc_field(&mut self, key: &str, value: Option<&str>) {
        let new = value.map(|value| format_compact!("{key}={value}"));
        if self.misc == "_" {
            self.misc = new.unwrap_or(BLANK);
            return;
        }
        let mut new = new.as_deref();
        let replace = |field| if value_of(field, key).is_some() { new.take() } else { Some(field) };
        let mut fields: Vec<&str> = self.misc.split('|').filter_map(replace).collect();
        fields.extend(new);
        self.misc = if fields.is_empty() { BLANK } else { fields.join("|").into() };
    }
}

fn value_of<'a>(field: &'a str, key: &str) -> Option<&'a str> {
    field.strip_prefix(key)?.strip_prefix('=')
}

#[cfg(test)]
mod tests {
    use super::{Word, escape_spaces, unescape_spaces};

    #[test]
    fn escapes_round_trip() {
        let text = " \t\r\n|\\s\u{a0}\u{2028}\0é";
        assert_eq!(escape_spaces(text), r"\s\t\r\n\p\\s\u00A0\u2028\u0000é");
        assert_eq!(unescape_spaces(&escape_spaces(text)), text);
        assert_eq!(unescape_spaces(r"\é\u12é\uD800\"), r"\é\u12é\uD800\");
    }

    #[test]
    fn a_field_is_replaced_in_place() {
        let mut word = Word::new("a");
        word.set_misc("Z=1|bare|A=x=y");
        word.set_misc_field("Z", Some("2"));
        word.set_misc_field("B", Some("3"));
        assert_eq!((word.misc(), word.misc_field("A")), ("Z=2|bare|A=x=y|B=3", Some("x=y")));
        word.set_misc("Z=1");
        word.set_misc_field("Z", None);
        assert_eq!(word.misc(), "_");
    }
}
