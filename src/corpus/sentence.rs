//! A sentence with everything that CoNLL-U can say about it.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;

use crate::error::Error;

/// A column without a value.
pub(crate) const BLANK: CompactString = CompactString::const_new("_");

/// A syntactic word. A column without a value reads `_`, as in CoNLL-U.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub(crate) form: CompactString,
    pub(crate) lemma: CompactString,
    pub(crate) upos: CompactString,
    pub(crate) xpos: CompactString,
    pub(crate) feats: CompactString,
    /// The ID of the head: 0 for the root, 1 for the first word.
    pub(crate) head: Option<usize>,
    pub(crate) deprel: CompactString,
    pub(crate) deps: CompactString,
    pub(crate) misc: CompactString,
    /// The values of the sentence's extra columns, with tabs between them.
    pub(crate) extra: Option<Box<str>>,
    /// The range, in code points, of this word's token in the raw text that it came from.
    pub(crate) span: Option<Range<usize>>,
    /// The same stretch of the raw text, in bytes of UTF-8.
    pub(crate) byte_span: Option<Range<usize>>,
    /// Whether the hyphen in its form only broke it over two lines of the raw text.
    pub(crate) is_broken: bool,
    /// The tags among which a parser may choose. They are dropped once it has.
    pub(crate) candidates: Option<Arc<Candidates>>,
}

/// A tag that the tagger has considered for a word, with the lemma that goes with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub(crate) lemma: CompactString,
    pub(crate) upos: CompactString,
    pub(crate) xpos: CompactString,
    pub(crate) feats: CompactString,
    /// The perceptron updates by which it trails the tagger's own choice.
    pub(crate) cost: u32,
    /// In training, how far it is from the gold tag.
    pub(crate) error: u32,
}

/// The candidates of a word that has several, and the rank of the one that its columns hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidates {
    pub(super) list: Vec<Candidate>,
    pub(super) chosen: u8,
}

macro_rules! columns {
    ($($name:ident $setter:ident $column:literal,)*) => {$(
        #[doc = concat!("The ", $column, " column.")]
        pub fn $name(&self) -> &str {
            &self.$name
        }

        #[doc = concat!("Replaces the ", $column, " column.")]
        pub fn $setter(&mut self, value: &str) {
            self.$name = value.into();
        }
    )*};
}

impl Word {
    /// A word with a form and nothing else.
    pub fn new(form: &str) -> Self {
        Self {
            form: form.into(),
            lemma: BLANK,
            upos: BLANK,
            xpos: BLANK,
            feats: BLANK,
            head: None,
            deprel: BLANK,
            deps: BLANK,
            misc: BLANK,
            extra: None,
            span: None,
            byte_span: None,
            is_broken: false,
            candidates: None,
        }
    }

    columns! {
        form set_form "FORM",
        lemma set_lemma "LEMMA",
        upos set_upos "UPOS",
        xpos set_xpos "XPOS",
        feats set_feats "FEATS",
        deprel set_deprel "DEPREL",
        deps set_deps "DEPS",
        misc set_misc "MISC",
    }

    /// The ID of the head: 0 for the root, 1 for the first word.
    pub fn head(&self) -> Option<usize> {
        self.head
    }

    /// Replaces the HEAD column.
    pub fn set_head(&mut self, head: Option<usize>) {
        self.head = head;
    }

    /// Where this word's token stands in the raw text, in code points. The words of a multiword
    /// token share its span.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// Where this word's token stands in the raw text, in bytes of UTF-8. If the text was given as a
    /// `&str`, `&text[span]` is the token as it was written. A stream is counted as it was decoded.
    pub fn byte_span(&self) -> Option<Range<usize>> {
        self.byte_span.clone()
    }

    /// The probability that the head is right, if the parser was asked for it. It is `Confidence`
    /// in MISC.
    pub fn confidence(&self) -> Option<f32> {
        self.misc_field("Confidence")?.parse().ok()
    }

    pub(crate) fn set_confidence(&mut self, probability: f32) {
        self.set_misc_field("Confidence", Some(&format!("{probability:.3}")));
    }

    /// Replaces the place of this word's token in the raw text, in code points. The word then has no
    /// [`byte_span`](Self::byte_span).
    pub fn set_span(&mut self, span: Option<Range<usize>>) {
        (self.span, self.byte_span) = (span, None);
    }

    /// The name and the value of each morphological feature.
    pub(crate) fn features(&self) -> impl Iterator<Item = (&str, &str)> {
        self.feats.split('|').filter_map(|pair| pair.split_once('='))
    }

    /// The value of one morphological feature.
    pub fn feature(&self, name: &str) -> Option<&str> {
        // FEATS is so short that a plain loop is quicker than setting up a string search.
        let bar = |text: &str| text.bytes().position(|byte| byte == b'|');
        let mut rest = self.feats.as_str();
        loop {
            if rest.as_bytes().get(name.len()) == Some(&b'=') && rest.starts_with(name) {
                let value = &rest[name.len() + 1..];
                return Some(&value[..bar(value).unwrap_or(value.len())]);
            }
            rest = &rest[bar(rest)? + 1..];
        }
    }
}

/// A token that stands for several words, such as French *du* for *de le*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multiword {
    /// Indices into the sentence's words.
    pub(crate) words: Range<usize>,
    /// The columns of the range line.
    pub(crate) token: Word,
}

impl Multiword {
    /// The indices, into [`Sentence::words`], of the words that the token stands for.
    pub fn words(&self) -> Range<usize> {
        self.words.clone()
    }

    /// The token as written.
    pub fn form(&self) -> &str {
        &self.token.form
    }
}

/// A node of the enhanced graph that is no word. It is carried along as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EmptyNode {
    /// The number of words before it.
    pub(crate) after: usize,
    /// Its ten standard columns.
    pub(crate) line: String,
    /// The values of the sentence's extra columns, with tabs between them.
    pub(crate) extra: Option<Box<str>>,
}

/// A sentence: its comments, words and multiword tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence {
    /// Whole lines, each with its `#`.
    pub(crate) comments: Vec<String>,
    pub(crate) words: Vec<Word>,
    pub(crate) multiwords: Vec<Multiword>,
    pub(crate) empty_nodes: Vec<EmptyNode>,
    /// The names of the columns that CoNLL-U Plus adds to the ten, with spaces between them.
    pub(crate) extra_columns: Option<Arc<str>>,
    /// Whether the sentence was read with the option that allows several roots.
    pub(crate) multiple_roots_okay: bool,
    /// The file that it was read from.
    pub(crate) file: Arc<str>,
    /// Its first line in that file, counted from 1.
    pub(crate) line: usize,
    /// Which of a training's treebanks the sentence belongs to; 0 is the main one.
    pub(crate) treebank: u32,
    /// Whether a teacher annotated it, for a student to learn from.
    pub(crate) is_model_labelled: bool,
}

/// The number of words in all of `sentences`.
pub(crate) fn count_words(sentences: &[Sentence]) -> usize {
    sentences.iter().map(|sentence| sentence.words.len()).sum()
}

impl Sentence {
    /// A sentence of words that have forms and nothing else.
    pub fn from_forms<S: AsRef<str>>(forms: impl IntoIterator<Item = S>) -> Self {
        let words = forms.into_iter().map(|form| Word::new(form.as_ref())).collect();
        Self { words, ..Self::default() }
    }

    /// The syntactic words, without range lines and empty nodes.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The syntactic words, to be changed.
    pub fn words_mut(&mut self) -> &mut [Word] {
        &mut self.words
    }

    /// The multiword tokens, in order.
    pub fn multiwords(&self) -> &[Multiword] {
        &self.multiwords
    }

    /// The comment lines, each with its `#`.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The value of the first comment of the form `# key = value`.
    pub fn comment(&self, key: &str) -> Option<&str> {
        self.comments.iter().find_map(|line| comment_value(line, key))
    }

    /// The name of the file that it was read from, and its first line there.
    pub fn origin(&self) -> (&str, usize) {
        (&self.file, self.line)
    }

    /// Replaces the comment `# key = ...` where it stands, or adds it at the end.
    pub(crate) fn put_comment(&mut self, key: &str, value: &str) {
        let line = format!("# {key} = {value}");
        match self.comments.iter_mut().find(|line| comment_value(line, key).is_some()) {
            Some(earlier) => *earlier = line,
            None => self.comments.push(line),
        }
    }

    /// Whether some word has features. If none has, FEATS is likelier not annotated than empty.
    pub(crate) fn has_features(&self) -> bool {
        self.words.iter().any(|word| word.feats != "_")
    }

    /// Takes LEMMA, UPOS, XPOS and FEATS from `other`, which has the same words.
    pub(crate) fn copy_tags(&mut self, other: &Self) {
        for (word, Word { lemma, upos, xpos, feats, .. }) in self.words.iter_mut().zip(&other.words)
        {
            [word.lemma, word.upos, word.xpos, word.feats] =
                [lemma, upos, xpos, feats].map(Clone::clone);
        }
    }

    /// The word with this ID, for a message: `cat/2`, or `root`.
    pub(crate) fn name_word(&self, id: usize) -> String {
        let word = self.words.get(id.wrapping_sub(1));
        word.map_or("root".to_owned(), |word| format!("{}/{id}", word.form))
    }

    /// The line of the word at `index` (from 0) in the file that the sentence was read from.
    pub(crate) fn line_of(&self, index: usize) -> usize {
        let ranges = self.multiwords.iter().filter(|token| token.words.start <= index).count();
        let empty = self.empty_nodes.iter().filter(|node| node.after <= index).count();
        self.line + self.comments.len() + ranges + empty + index
    }

    /// An error about the word at `index` (from 0), with its file, line and `sent_id`.
    pub(crate) fn error(&self, index: usize, message: impl std::fmt::Display) -> Error {
        let line = self.line_of(index);
        match self.comment("sent_id") {
            Some(id) => Error::input(&self.file, line, format!("sent_id {id}: {message}")),
            None => Error::input(&self.file, line, message.to_string()),
        }
    }
}

/// The value in `line`, if that is a comment of the form `# key = value`.
fn comment_value<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.strip_prefix('#')?.split_once('=')?;
    (name.trim() == key).then(|| value.trim())
}
