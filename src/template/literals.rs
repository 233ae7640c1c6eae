//! Looks in a treebank for the labels, tags, features and words that a program names. A misspelt
//! name is not an error in rules or templates, but it never matches, so it deserves a warning.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::expand::expand;
use super::value::ValueExpr;
use crate::corpus::ud::label_type;
use crate::corpus::{Sentence, Word, normalize};
use crate::error::Result;
use crate::progress::Observer;
use crate::syntax::{Ast, Sources, Span, nearest};

/// A list of more words than this is a lexicon, and a treebank may well lack some of them.
const MAX_LISTED_WORDS: usize = 20;
const MAX_WARNINGS: usize = 20;

/// A kind of value that a treebank holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Domain {
    Label,
    /// A label without its subtype.
    LabelType,
    Upos,
    Xpos,
    /// The whole FEATS column.
    Feats,
    FeatureName,
    /// A value of the feature with this name, or of any feature if there is no name.
    FeatureValue(Option<String>),
    Form,
    Cased,
    Lemma,
}

impl Domain {
    /// `text` as programs see it: with plain quotes, and forms and lemmas in lower case.
    pub(crate) fn spelling<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self {
            Self::Label | Self::LabelType | Self::FeatureName => text.into(),
            Self::Form | Self::Lemma => normalize(text).to_lowercase().into(),
            _ => normalize(text),
        }
    }

    /// Calls `found` with the spelling of each value of `word`.
    pub(crate) fn each_value(&self, word: &Word, mut found: impl FnMut(&str)) {
        let features = || word.features();
        let mut spell = |text: &str| found(&self.spelling(text));
        match self {
            Self::Label => spell(&word.deprel),
            Self::LabelType => spell(label_type(&word.deprel)),
            Self::Upos => spell(&word.upos),
            Self::Xpos => spell(&word.xpos),
            Self::Feats => spell(&word.feats),
            Self::FeatureName => features().for_each(|(name, _)| spell(name)),
            Self::FeatureValue(wanted) => features()
                .filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
                .for_each(|(_, value)| spell(value)),
            Self::Form | Self::Cased => spell(&word.form),
            Self::Lemma => spell(&word.lemma),
        }
    }

    fn name(&self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Label => "label",
            Self::LabelType => "label type",
            Self::Upos => "UPOS",
            Self::Xpos => "XPOS",
            Self::Feats => "FEATS column",
            Self::FeatureName => "feature",
            Self::FeatureValue(Some(feature)) => return format!("{feature} value").into(),
            Self::FeatureValue(None) => "feature value",
            Self::Form | Self::Cased => "form",
            Self::Lemma => "lemma",
        })
    }
}

/// A constant of a program that is compared with the values of a treebank.
#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub(crate) text: String,
    pub(crate) span: Span,
    /// The literal may occur in any of these domains, of which there is at least one.
    pub(crate) domains: Arc<[Domain]>,
    /// The literals of one list, or of one column of a table of facts, share this number.
    pub(crate) list: usize,
}

impl Literal {
    pub(crate) fn may_be_a_label(&self) -> bool {
        self.domains.iter().any(|domain| matches!(domain, Domain::Label | Domain::LabelType))
    }

    /// How the literal would have to be written to match any word, if it is written otherwise.
    fn spelling(&self) -> Option<Cow<'_, str>> {
        let mut spellings = self.domains.iter().map(|domain| domain.spelling(&self.text));
        spellings.clone().all(|seen| seen != self.text).then(|| spellings.next())?
    }

    fn is_a_word(&self) -> bool {
        let word_domains = [Domain::Form, Domain::Cased, Domain::Lemma];
        self.domains.iter().all(|domain| word_domains.contains(domain))
    }
}

/// The labels, tags, features and words that a grammar, a template file or a query names, and
/// which of them a treebank has. Names in shipped files are left out, as they suit any treebank.
///
/// ```
/// use dyparse::{Query, Silent};
///
/// let mut literals = Query::new("upos(W, propn)", None)?.literals();
/// for sentence in dyparse::read_conllu("data/sample-train.conllu", &Silent)? {
///     literals.observe(&sentence);
/// }
/// assert!(literals.warnings()[0].contains("the nearest name is `PROPN`"));
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Literals {
    sources: Sources,
    literals: Vec<Literal>,
    /// The values met so far in each domain that some literal has.
    seen: BTreeMap<Domain, HashSet<String>>,
    has_observed: bool,
}

impl Literals {
    pub(crate) fn new(sources: &Sources, mut literals: Vec<Literal>) -> Self {
        let shipped = sources.which_are_shipped();
        literals.retain(|literal| !shipped[literal.span.file]);
        let mut lists = HashSet::new();
        let one_per_list = literals.iter().filter(|literal| lists.insert(literal.list));
        let domains = one_per_list.flat_map(|literal| &*literal.domains);
        let seen = domains.map(|domain| (domain.clone(), HashSet::new())).collect();
        Self { sources: sources.clone(), literals, seen, has_observed: false }
    }

    /// The literals of a template file, whatever its consumer. `of_clauses` finds those of the clauses that it includes.
    pub(crate) fn of_templates(
        mut sources: Sources,
        of_clauses: impl FnOnce(&[Ast]) -> Vec<Literal>,
    ) -> Result<Self> {
        let (templates, clauses) = expand(&mut sources)?;
        let mut found = of_clauses(&clauses);
        for template in templates {
            template.parts.iter().for_each(|value| collect(value, &mut found));
        }
        Ok(Self::new(&sources, found))
    }

    /// Records the values in one sentence of the treebank.
    pub fn observe(&mut self, sentence: &Sentence) {
        self.has_observed = true;
        for (domain, seen) in &mut self.seen {
            for word in &sentence.words {
                domain.each_value(word, |value| {
                    seen.get_or_insert_with(value, str::to_owned);
                });
            }
        }
    }

    /// A line for each name that never occurred, with its place and the nearest name that did. A
    /// long list of words gets one only if none of them occurred.
    pub fn warnings(&self) -> Vec<String> {
        let occurs = |Literal { domains, text, .. }: &Literal| {
            domains.iter().any(|domain| self.seen[domain].contains(text))
        };
        let mut word_lists: HashMap<usize, (usize, bool)> = HashMap::new();
        for literal in self.literals.iter().filter(|literal| literal.is_a_word()) {
            let (length, any_occurs) = word_lists.entry(literal.list).or_default();
            (*length, *any_occurs) = (*length + 1, *any_occurs || occurs(literal));
        }
        // What remains are the long lists with some word that occurs. Their missing words get no warning.
        word_lists.retain(|_, &mut (length, any_occurs)| length > MAX_LISTED_WORDS && any_occurs);
        let mut reported = HashSet::new();
        let mut missing = self.literals.iter().filter(|literal| {
            self.has_observed
                && (!word_lists.contains_key(&literal.list) || literal.spelling().is_some())
                && !occurs(literal)
                && !self.is_value_of_missing_feature(literal)
                && reported.insert((literal.domains[0].name(), &literal.text))
        });
        let first = missing.by_ref().take(MAX_WARNINGS);
        let mut lines: Vec<_> = first.map(|literal| self.warning(literal)).collect();
        if let more @ 1.. = missing.count() {
            let file = self.sources.name(0);
            lines.push(format!("{file}: {more} more names never occur in the treebank"));
        }
        lines
    }

    /// The forms and lemmas that it names.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.literals.iter().filter(|literal| literal.is_a_word()).map(|literal| &*literal.text)
    }

    /// Observes a whole treebank, and gives the warnings to `observer`.
    pub(crate) fn warn<'s>(
        mut self,
        treebank: impl IntoIterator<Item = &'s Sentence>,
        observer: &dyn Observer,
    ) {
        treebank.into_iter().for_each(|sentence| self.observe(sentence));
        self.warnings().iter().for_each(|warning| observer.warn(warning));
    }

    /// If a feature never occurs, its name gets a warning, and its values need none.
    fn is_value_of_missing_feature(&self, literal: &Literal) -> bool {
        let [domain @ Domain::FeatureValue(Some(_))] = &*literal.domains else { return false };
        self.seen[domain].is_empty()
    }

    fn warning(&self, literal @ Literal { text, span, domains, .. }: &Literal) -> String {
        let (place, kind) = (span.locate(&self.sources), domains[0].name());
        if let Some(seen) = literal.spelling() {
            return format!("{place}: the {kind} `{text}` never occurs: rules see it as `{seen}`");
        }
        let known = domains.iter().flat_map(|domain| &self.seen[domain]).map(String::as_str);
        let suggestion = nearest(text, known.filter(|&name| name != "_"))
            .map_or(String::new(), |name| format!("; the nearest name is `{name}`"));
        format!("{place}: the {kind} `{text}` never occurs in the treebank{suggestion}")
    }
}

fn add(found: &mut Vec<Literal>, domain: Domain, text: &str, span: Span) {
    // The lists of clauses are numbered from 0, so these are numbered from the other end.
    let (text, domains, list) = (text.to_owned(), [domain].into(), usize::MAX - found.len());
    found.push(Literal { text, span, domains, list });
}

/// The domain of the constants that `value` can be equal to, if it reads a column of a word.
fn compared_domain(value: &ValueExpr) -> Option<Domain> {
    let [_, .., last] = value.path().ok()? else { return None };
    Some(match (last.name.as_str(), &last.index) {
        ("feats", Some(name)) => Domain::FeatureValue(Some(name.clone())),
        ("feats", None) => Domain::Feats,
        ("upos" | "draft", _) => Domain::Upos,
        ("xpos", _) => Domain::Xpos,
        ("form", _) => Domain::Form,
        ("cased", _) => Domain::Cased,
        ("lemma", _) => Domain::Lemma,
        ("deprel", _) => Domain::Label,
        _ => return None,
    })
}

/// Appends the literals of one value of a template: `feats[Case]`, `upos[VERB]`, `child(case)`, and
/// the tags of `next(NOUN)`, `prev(NOUN)` and `previous(NOUN)`.
fn collect(value: &ValueExpr, found: &mut Vec<Literal>) {
    let segments = match value {
        ValueExpr::Path(segments) => &segments[..],
        ValueExpr::Equal(sides) => {
            for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                let text = side.constant().or(side.bare_name().map(str::to_owned));
                if let Some((text, domain)) = text.zip(compared_domain(other)) {
                    add(found, domain.clone(), &domain.spelling(&text), side.span());
                }
                collect(side, found);
            }
            return;
        }
        ValueExpr::Number(..) | ValueExpr::List(..) | ValueExpr::Text(..) => &[],
    };
    // The argument of `holds` and `value` is a predicate, which may have any name.
    for segment in segments.iter().filter(|it| !["holds", "value"].contains(&it.name.as_str())) {
        match (segment.name.as_str(), segment.index.as_deref().filter(|&index| index != "*")) {
            ("feats", Some(name)) => add(found, Domain::FeatureName, name, segment.index_span),
            ("upos", Some(tag)) => add(found, Domain::Upos, tag, segment.index_span),
            _ => {}
        }
        for argument in &segment.arguments {
            match (segment.name.as_str(), argument.path()) {
                ("next" | "prev" | "previous", Ok([tag])) => {
                    add(found, Domain::Upos, &tag.name, tag.span)
                }
                ("child", Ok([label])) => add(found, Domain::LabelType, &label.name, label.span),
                _ => collect(argument, found),
            }
        }
    }
}
