//! A page of arc diagrams that needs no other file and runs no script.

use super::bidi::runs_right_to_left;
use super::text::escape;
use crate::corpus::Sentence;

const STYLE: &str = "\
body { margin: 1.5rem; background: #f1f5f9; color: #0f172a; font: 16px/1.5 system-ui, sans-serif }
figure { margin: 0 0 1rem; padding: 1rem; background: #fff; border: 1px solid #e2e8f0; border-radius: 8px }
figure small { display: block; color: #64748b }
figure div { overflow-x: auto }
svg { display: block }
";

/// The start of a page, up to its body. `style` adds to the rules that all pages have.
pub(super) fn start(title: &str, style: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>
{STYLE}{style}</style>
</head>
<body>
"#,
        escape(title)
    )
}

pub(crate) fn header() -> String {
    start("Dependency trees", "body:not(:has(.confidence)) > p { display: none }\n")
        + "<p>A percentage is the parser's confidence that the word's head is right: amber below 80%, \
           red below 50%.</p>\n"
}

pub(crate) const FOOTER: &str = "</body>\n</html>\n";

/// The value of HTML's `dir` attribute for a sentence.
pub(crate) fn direction(sentence: &Sentence) -> &'static str {
    if runs_right_to_left(sentence) { "rtl" } else { "ltr" }
}

pub(crate) fn figure(sentence: &Sentence) -> String {
    let id = escape(sentence.comment("sent_id").unwrap_or_default());
    format!(
        "<figure dir=\"{}\">\n<figcaption><small>{id}</small>{}</figcaption>\n\
         <div>{}</div>\n</figure>\n",
        direction(sentence),
        escape(&sentence.text()),
        sentence.to_svg()
    )
}
