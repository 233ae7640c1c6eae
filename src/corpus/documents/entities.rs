//! The entities that a document declares, and those that HTML names.

use std::collections::HashMap;

use html5gum::{Token, Tokenizer};

/// The text of a reference such as `&eacute;` or `&#233;` in HTML. An unknown one stands for itself.
pub(super) fn decode_html(reference: &str) -> String {
    let strings = Tokenizer::new(reference).flatten().filter_map(|token| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    strings.collect()
}

/// The general entities of a document type declaration. One that names an outside file has no value.
pub(super) fn declared_in(doctype: &str) -> HashMap<String, Option<String>> {
    let (mut entities, mut rest) = (HashMap::new(), doctype);
    // Comments and quoted literals may hold what looks like a declaration.
    while let Some(at) = rest.find(['<', '"', '\'']) {
        rest = &rest[at..];
        let closer = if rest.starts_with("<!--") {
            "-->"
        } else if rest.starts_with("<?") {
            "?>"
        } else if rest.starts_with('<') {
            if let Some((name, value)) = rest.strip_prefix("<!ENTITY").and_then(declaration) {
                // The first declaration of a name holds.
                entities.entry(name.to_owned()).or_insert(value.map(str::to_owned));
            }
            ""
        } else {
            &rest[..1]
        };
        rest = rest[1..].split_once(closer).map_or("", |(_, after)| after);
    }
    entities
}

/// The name and the value at the start of `text`, unless it declares a parameter entity.
fn declaration(text: &str) -> Option<(&str, Option<&str>)> {
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c: char| c.is_whitespace() || c == '<')?);
    let rest = rest.trim_start();
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
    let value = quote.and_then(|quote| Some(rest[1..].split_once(quote)?.0));
    (name != "%").then_some((name, value))
}
