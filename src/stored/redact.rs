//! Removes folder names and contact details from the source files that a model stores.

use super::SourceFile;
use crate::privacy::{file_name, without_contacts};

/// The file without folders in its name or in its includes, and without contact details in
/// its comments. It compiles to the same program.
pub(crate) fn redact(file: SourceFile) -> SourceFile {
    let SourceFile { name, mut text, mut includes } = file;
    for position in 0..includes.len() {
        let (written, index) = includes[position].clone();
        if file_name(&written) != written {
            let mut short = file_name(&written).to_owned();
            while includes.iter().any(|other| other.0 == short && other.1 != index) {
                short.insert(0, '_');
            }
            text = text.replace(&format!("\"{written}\""), &format!("\"{short}\""));
            includes[position].0 = short;
        }
    }
    let text = if is_table(&name) { redact_table(&text) } else { redact_comments(&text) };
    SourceFile { name: file_name(&name).to_owned(), text, includes }
}

/// Whether a source file of this name is a table of facts, whose comments differ from a program's.
pub(crate) fn is_table(name: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(".tsv")
}

/// Whether the first cell is `#` or `%`, a space and more text. The sign alone is a word of some treebanks.
pub(crate) fn is_table_comment(line: &str) -> bool {
    let first = line.split('\t').next().unwrap_or_default().trim_end();
    first.starts_with("# ") || first.starts_with("% ")
}

fn redact_table(text: &str) -> String {
    let redact = |line| if is_table_comment(line) { without_contacts(line) } else { line.into() };
    text.split_inclusive('\n').map(redact).collect()
}

/// The text of a program without the contact details in its comments.
pub(crate) fn redact_comments(text: &str) -> String {
    let (mut redacted, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['%', '/', '"', '\'']) {
        let (code, marked) = rest.split_at(start);
        let (opening, ends): (_, &[&str]) = match marked.as_bytes() {
            [b'%', ..] => (1, &["\n"]),
            [b'/', b'*', ..] => (2, &["*/"]),
            [b'"', ..] => (1, &["\"", "\n"]),
            [b'\'', ..] => (1, &["'", "\n"]),
            _ => (1, &[""]),
        };
        let (mark, inside) = marked.split_at(opening);
        let found = inside.char_indices().find_map(|(position, _)| {
            ends.iter()
                .find(|end| inside[position..].starts_with(**end))
                .map(|&end| (position, end))
        });
        let (length, end) = found.unwrap_or((inside.len(), ""));
        let body = &inside[..length];
        let body =
            if matches!(mark, "%" | "/*") { without_contacts(body) } else { body.to_owned() };
        redacted.extend([code, mark, &body, end]);
        rest = &inside[length + end.len()..];
    }
    redacted + rest
}

#[cfg(test)]
mod tests {
    use super::redact_comments;

    #[test]
    fn contact_details_go_from_comments_and_nothing_else_changes() {
        let program = "a('% x@y.org', 6/2). % Ann (ann@lab.example), +1 555 010 0199\n/* bo@lab.example\n2013, 135-144*/ b.";
        let wanted = "a('% x@y.org', 6/2). % Ann (address) +x xxx xxx xxxx\n/* (address)\n2013, 135-144*/ b.";
        assert_eq!(redact_comments(program), wanted);
    }
}
