//! A sentence as one line of JSON, for the `jsonl` format and for the server's page.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::conllu_output;
use crate::corpus::comments::Place;
use crate::corpus::draw::text::visible;
use crate::corpus::draw::{page, svg};
use crate::corpus::{Sentence, Word};

#[derive(Serialize)]
struct SentenceRecord<'a> {
    sent_id: Option<&'a str>,
    text: &'a str,
    comments: &'a [String],
    words: Vec<WordRecord<'a>>,
    multiwords: Vec<MultiwordRecord<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    empty_nodes: Vec<&'a str>,
}

#[derive(Serialize)]
struct WordRecord<'a> {
    id: usize,
    form: &'a str,
    lemma: Option<&'a str>,
    upos: Option<&'a str>,
    xpos: Option<&'a str>,
    feats: Option<&'a str>,
    head: Option<usize>,
    deprel: Option<&'a str>,
    deps: Option<&'a str>,
    misc: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<&'a str, Option<&'a str>>,
    #[serde(flatten)]
    span: Option<std::ops::Range<usize>>,
}

#[derive(Serialize)]
struct MultiwordRecord<'a> {
    first: usize,
    last: usize,
    form: &'a str,
    feats: Option<&'a str>,
    misc: Option<&'a str>,
}

fn given(column: &str) -> Option<&str> {
    (column != "_").then_some(column)
}

fn word_record<'a>(id: usize, word: &'a Word, sentence: &'a Sentence) -> WordRecord<'a> {
    let names = sentence.extra_columns.iter().flat_map(|names| names.split(' '));
    let values = word.extra.iter().flat_map(|values| values.split('\t'));
    WordRecord {
        id,
        form: &word.form,
        lemma: if word.form == "_" { Some(&word.lemma) } else { given(&word.lemma) },
        upos: given(&word.upos),
        xpos: given(&word.xpos),
        feats: given(&word.feats),
        head: word.head,
        deprel: given(&word.deprel),
        deps: given(&word.deps),
        misc: given(&word.misc),
        columns: names.zip(values.map(given)).collect(),
        span: word.span(),
    }
}

/// The start of a sentence's object, which says where the sentence stands.
pub(super) fn opening(Place { document, paragraph }: &Place) -> String {
    let mut opening = "{".to_owned();
    for (key, id) in [("doc_id", &document.id), ("par_id", paragraph)] {
        opening.extend(id.as_deref().map(|id| format!("\"{key}\":{},", Value::from(id))));
    }
    if !document.fields.is_empty() {
        opening += &format!("\"fields\":{},", Value::from_iter(document.fields.iter().cloned()));
    }
    opening
}

/// The rest of the object, and the end of its line.
pub(super) fn members(sentence: &Sentence) -> String {
    let multiwords = sentence.multiwords.iter().map(|multiword| MultiwordRecord {
        first: multiword.words.start + 1,
        last: multiword.words.end,
        form: multiword.form(),
        feats: given(&multiword.token.feats),
        misc: given(&multiword.token.misc),
    });
    let words = (1..).zip(&sentence.words).map(|(id, word)| word_record(id, word, sentence));
    let record = SentenceRecord {
        sent_id: sentence.comment("sent_id"),
        text: &sentence.text(),
        comments: &sentence.comments,
        words: words.collect(),
        multiwords: multiwords.collect(),
        empty_nodes: sentence.empty_nodes.iter().map(|node| node.line.as_str()).collect(),
    };
    let object =
        serde_json::to_string(&record).expect("strings and integers are always valid JSON");
    [&object[1..], "\n"].concat()
}

impl Sentence {
    /// One line of JSON with all that the page needs to show the sentence and to download it.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) fn to_page_record(&self) -> String {
        let svg::Picture { shapes, width, height } = svg::draw(self);
        let record = serde_json::json!({
            "id": visible(self.comment("sent_id").unwrap_or_default()),
            "text": visible(&self.text()),
            "direction": page::direction(self),
            "conllu": conllu_output::text(self),
            "shapes": shapes,
            "width": width,
            "height": height,
        });
        format!("{record}\n")
    }
}
