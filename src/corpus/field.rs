//! Keeps a value inside one field of a tab-separated line, whatever a caller has put in it.

/// The characters that end a field or a line.
pub(crate) const DELIMITERS: [char; 3] = ['\t', '\n', '\r'];

/// Appends a value with a space for each delimiter in it, or `_` if it is empty.
pub(super) fn write_field(value: &str, out: &mut String) {
    if value.is_empty() {
        out.push('_');
    } else if value.bytes().any(|byte| byte <= b'\r') {
        out.push_str(&value.replace(DELIMITERS, " "));
    } else {
        out.push_str(value);
    }
}
