//! The addresses (such as `w(-1)`) and attributes that the tagger's and lemmatizer's templates can read.

use crate::error::Result;
use crate::hash;
use crate::syntax::{Ast, Diagnostic, Sources, Span};
use crate::tagger::candidates::TAG_ATTRIBUTES;
use crate::tagger::form_info::{FORM_COLUMNS, FormColumn};
use crate::tagger::token_values::TokenColumn;
use crate::template::{
    Attribute, Constants, Neighbour, PathSegment, PredicatePath, Question, Resolved, Vocabulary,
};
use crate::transition::{Definitions, PredicateCall};

const MAX_TOKEN_COLUMNS: usize = 200;

/// The marks, as in `upos:`, that restrict a template to the first pass, the second or the lemmatizer.
pub(super) const MARKS: [&str; 3] = ["upos", "feats", "lemma"];

/// The attributes of `lemma`, in the order in which a candidate lemma holds their values.
pub(crate) const LEMMA_ATTRIBUTES: [&str; 14] = [
    "edit", "casing", "known", "is_form", "seen", "listed", "odds", "rank", "depth", "changed",
    "in_text", "headword", "rival", "support",
];
/// The index of the first of the attributes that say whether a lemma is a real word.
pub(super) const FIRST_ATTESTATION: usize = 9;

/// What a tagger has besides its treebank. The attributes that read anything else are constants.
#[derive(Clone, Copy)]
pub(crate) struct Resources {
    pub(crate) has_lexicon: bool,
    pub(crate) has_text: bool,
}

/// A word, relative to the one that is being tagged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Address {
    Offset(isize),
    /// The nearest word to the left (-1) or right (1) whose UPOS has one of these hashes.
    Nearest(isize, Vec<u32>),
}

/// Which tag a template reads.
#[derive(Clone, Debug)]
pub(crate) enum TagSource {
    Chosen(Address),
    Draft(Address),
    Likely(Address),
    Candidate,
}

/// One value that a template reads.
#[derive(Clone, Debug)]
pub(crate) enum Atom {
    /// An index into the word's `FormInfo::values`.
    Word(Address, usize),
    /// The members of the set in such a column.
    Members(Address, usize),
    /// The first member of such a column, or of a [`TokenColumn`].
    Member(Address, usize),
    Exists(Address),
    /// The word's ID.
    Id(Address),
    Distance(Address, Address),
    Tag(TagSource, usize),
    TagEvidence(usize),
    Novel,
    LemmaEvidence(usize),
    LemmaSuffix(usize),
    Position,
}

pub(super) struct TaggerVocabulary<'a> {
    pub(super) of_words: Vec<Attribute>,
    /// The first is the UPOS.
    pub(super) of_tags: Vec<Attribute>,
    pub(super) of_tokens: Vec<TokenColumn>,
    /// The predicates that the template file includes.
    included: Option<Definitions>,
    pub(super) word_constants: Constants<'a>,
    tag_constants: Constants<'a>,
    resources: Resources,
}

type Resolution = Result<Resolved<Atom>, Diagnostic>;

impl Vocabulary for TaggerVocabulary<'_> {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &MARKS
    }

    fn define(&mut self, clauses: &[Ast], sources: &Sources) -> Result<(), Diagnostic> {
        Definitions::included(clauses, sources).map(|included| self.included = Some(included))
    }

    fn constant(&self, atom: &Atom, text: &str) -> Option<u32> {
        match *atom {
            Atom::Word(_, column) => {
                self.of_words[column.checked_sub(FORM_COLUMNS)?].constant(text)
            }
            Atom::Tag(_, column) => self.of_tags[column].constant(text),
            Atom::Member(_, column) => match &self.of_tokens[column - FORM_COLUMNS] {
                TokenColumn::Misc(attribute) => attribute.constant(text),
                TokenColumn::Predicate(..) => text.parse().ok().or(Some(hash::symbol(text))),
            },
            Atom::Exists(_) => text.parse().ok(),
            _ => None,
        }
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Resolution {
        if let Some(predicate) = PredicatePath::parse(path)? {
            return self.predicate(&predicate);
        } else if let Some((at, rest)) = word_address(path)? {
            return self.word(at, &path[0], rest);
        }
        let (address, rest) = (&path[0], &path[1..]);
        match address.name.as_str() {
            "distance" => match address.two_words()?.filter(|_| rest.is_empty()) {
                Some([from, to]) => {
                    Ok(Resolved::Number(Atom::Distance(whole_address(from)?, whole_address(to)?)))
                }
                None => Err(address.error("takes two words")),
            },
            "tag" => self.candidate(only(address, rest)?),
            "lemma" => self.lemma(only(address, rest)?),
            "position" if rest.is_empty() => {
                address.bare().map(|()| Resolved::Number(Atom::Position))
            }
            "position" => Err(address.error("has no attributes")),
            name => {
                let known = [
                    "w", "previous", "next", "tag", "lemma", "position", "distance", "holds",
                    "value",
                ];
                Err(Diagnostic::unknown(address.span, "address", name, known))
            }
        }
    }
}

/// The single attribute after `owner`, which takes no arguments.
fn only<'s>(owner: &PathSegment, rest: &'s [PathSegment]) -> Result<&'s PathSegment, Diagnostic> {
    owner.bare()?;
    match rest {
        [step] => Ok(step),
        _ => Err(owner.error("needs one attribute")),
    }
}

/// The word that `path` starts with, if it starts with one, and the rest of the path.
fn word_address(path: &[PathSegment]) -> Result<Option<(Address, &[PathSegment])>, Diagnostic> {
    let (mut offset, mut rest) = match Neighbour::parse(&path[0])? {
        Some(Neighbour::Nearest(direction, tags)) => {
            return Ok(Some((Address::Nearest(direction as isize, tags), &path[1..])));
        }
        Some(Neighbour::Offset(offset)) => (offset, &path[1..]),
        None if path[0].name == "w" => (path[0].number(-9..=9)?, &path[1..]),
        None => return Ok(None),
    };
    while let [step, later @ ..] = rest
        && let Some(neighbour) = Neighbour::parse(step)?
    {
        match neighbour {
            Neighbour::Offset(by) if (offset + by).abs() <= 9 => {
                (offset, rest) = (offset + by, later)
            }
            Neighbour::Offset(_) => return Err(step.error("leads more than 9 words away")),
            Neighbour::Nearest(direction, tags) if offset == 0 => {
                return Ok(Some((Address::Nearest(direction as isize, tags), later)));
            }
            Neighbour::Nearest(..) => return Err(step.error("seeks a tag only from `w(0)`")),
        }
    }
    Ok(Some((Address::Offset(offset as isize), rest)))
}

fn whole_address(path: &[PathSegment]) -> Result<Address, Diagnostic> {
    match word_address(path)? {
        Some((address, [])) => Ok(address),
        _ => Err(Diagnostic::new(path[0].span, "expected a word, such as `w(-1)`")),
    }
}

/// A set as one value, or with `[*]` each of its members.
fn set(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    if step.arguments.is_empty() && step.index.as_deref() == Some("*") {
        return Ok(Resolved::Many(Atom::Members(at, column as usize)));
    }
    single(at, column, step)
}

fn single(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    step.bare().map(|()| Resolved::Symbol(Atom::Word(at, column as usize)))
}

fn count(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    step.bare().map(|()| Resolved::Number(Atom::Word(at, column as usize)))
}

impl<'a> TaggerVocabulary<'a> {
    pub(super) fn new(words: Constants<'a>, tags: Constants<'a>, resources: Resources) -> Self {
        let (of_words, of_tags) = (Vec::new(), vec![Attribute::Upos]);
        let (of_tokens, included) = Default::default();
        Self {
            of_words,
            of_tags,
            of_tokens,
            included,
            word_constants: words,
            tag_constants: tags,
            resources,
        }
    }

    fn word(&mut self, at: Address, address: &PathSegment, rest: &[PathSegment]) -> Resolution {
        // The names that an error suggests, besides the attributes of spelling.
        const NAMES: &str = "front rest back pieces seen seen_tags frequency guess related class \
                             draft likely lexicon text exists position";
        let Some((step, rest)) = rest.split_first() else {
            return Err(address.error("needs an attribute"));
        };
        let is_left = matches!(at, Address::Offset(..0) | Address::Nearest(..0, _));
        match step.name.as_str() {
            "likely" => self.tag(TagSource::Likely(at), only(step, rest)?, &[]),
            "lexicon" => self.lexicon(at, only(step, rest)?),
            "text" => self.text(at, only(step, rest)?),
            _ if !rest.is_empty() => Err(step.error("has no attributes")),
            "exists" => step.bare().map(|()| Resolved::Symbol(Atom::Exists(at))),
            "position" => step.bare().map(|()| Resolved::Number(Atom::Id(at))),
            "misc" => match Attribute::parse(step, &[])? {
                attribute if self.word_constants.contains(&attribute) => Ok(Resolved::Constant),
                attribute => {
                    let column = self.token_column(TokenColumn::Misc(attribute), step.span)?;
                    Ok(Resolved::Symbol(Atom::Member(at, column)))
                }
            },
            "seen" => set(at, FormColumn::Seen, step),
            "seen_tags" => set(at, FormColumn::SeenTags, step),
            "related" => set(at, FormColumn::Related, step),
            "pieces" => set(at, FormColumn::Pieces, step),
            "front" => single(at, FormColumn::Front, step),
            "rest" => single(at, FormColumn::Rest, step),
            "back" => single(at, FormColumn::Back, step),
            "guess" => single(at, FormColumn::Guess, step),
            "class" => single(at, FormColumn::Class, step),
            "frequency" => count(at, FormColumn::Frequency, step),
            "draft" => step.bare().map(|()| Resolved::Symbol(Atom::Tag(TagSource::Draft(at), 0))),
            "lemma" => Err(step.error("is not known yet: lemmas are chosen after all tags")),
            "upos" | "xpos" | "feats" if is_left => self.tag(TagSource::Chosen(at), step, &[]),
            "upos" | "xpos" | "feats" => Err(step
                .error("is known only for words to the left; gold tags would leak into training")
                .help("read `class`, `likely.upos` or, under `feats:`, `draft`")),
            _ => {
                let attribute = Attribute::parse(step, &Vec::from_iter(NAMES.split(' ')))?;
                let atom = |column| Atom::Word(at, FORM_COLUMNS + column);
                Ok(attribute.resolve(&mut self.of_words, &mut self.word_constants, atom))
            }
        }
    }

    /// The number of `column` among the members of a word.
    fn token_column(&mut self, column: TokenColumn, span: Span) -> Result<usize, Diagnostic> {
        let is_same = |other: &TokenColumn| match (other, &column) {
            (TokenColumn::Misc(one), TokenColumn::Misc(other)) => one == other,
            (TokenColumn::Predicate(one, at), TokenColumn::Predicate(other, words)) => {
                (one.identity, at) == (other.identity, words)
            }
            _ => false,
        };
        let index = self.of_tokens.iter().position(is_same).unwrap_or(self.of_tokens.len());
        if index == MAX_TOKEN_COLUMNS {
            let message = format!("more than {MAX_TOKEN_COLUMNS} predicates and keys of MISC");
            return Err(Diagnostic::new(span, message));
        }
        self.of_tokens.extend((index == self.of_tokens.len()).then_some(column));
        Ok(FORM_COLUMNS + index)
    }

    /// A predicate is a column of its first word.
    fn predicate(&mut self, path: &PredicatePath) -> Resolution {
        let call = PredicateCall::of_template(path, &self.included)?;
        if let Some(builtin) = call.builtin_beyond_forms() {
            let message = format!(
                "`{}` calls `{builtin}`, but the tagger's predicates read only forms and MISC",
                call.name()
            );
            return Err(
                Diagnostic::new(path.span, message).help("gold tags would leak into training")
            );
        }
        let offsets = path.words.iter().map(|&word| match whole_address(word)? {
            Address::Offset(offset) => Ok(offset),
            Address::Nearest(..) => {
                Err(word[0].error("seeks a tag, but a predicate takes words such as `w(-1)`"))
            }
        });
        let offsets: Vec<_> = offsets.collect::<Result<_, _>>()?;
        let first = offsets.first().copied().unwrap_or(0);
        let relative = offsets.iter().map(|offset| (offset - first) as i32).collect();
        let column = self.token_column(TokenColumn::Predicate(call, relative), path.span)?;
        let atom = if path.question == Question::EachValue { Atom::Members } else { Atom::Member };
        Ok(path.question.resolved(atom(Address::Offset(first), column)))
    }

    fn tag(&mut self, owner: TagSource, step: &PathSegment, others: &[&str]) -> Resolution {
        const COLUMNS: [&str; 3] = ["upos", "xpos", "feats"];
        if !COLUMNS.contains(&step.name.as_str()) {
            let known = COLUMNS.iter().chain(others).copied();
            return Err(Diagnostic::unknown(step.span, "attribute", &step.name, known));
        }
        let atom = |column| Atom::Tag(owner, column);
        Ok(Attribute::parse(step, &[])?.resolve(&mut self.of_tags, &mut self.tag_constants, atom))
    }

    fn lexicon(&self, at: Address, step: &PathSegment) -> Resolution {
        const NAMES: [&str; 5] = ["upos", "feats", "tag", "best", "count"];
        let resolved = match step.name.as_str() {
            "upos" => set(at, FormColumn::LexiconUpos, step),
            "feats" => set(at, FormColumn::LexiconFeats, step),
            "tag" => set(at, FormColumn::LexiconTag, step),
            "best" => single(at, FormColumn::LexiconBest, step),
            "count" => count(at, FormColumn::LexiconCount, step),
            name => Err(Diagnostic::unknown(step.span, "attribute", name, NAMES)),
        }?;
        Ok(if self.resources.has_lexicon { resolved } else { Resolved::Constant })
    }

    fn text(&self, at: Address, step: &PathSegment) -> Resolution {
        let resolved = match step.name.as_str() {
            "frequency" => count(at, FormColumn::TextFrequency, step),
            "case" => single(at, FormColumn::TextCase, step),
            name => Err(Diagnostic::unknown(step.span, "attribute", name, ["frequency", "case"])),
        }?;
        Ok(if self.resources.has_text { resolved } else { Resolved::Constant })
    }

    fn candidate(&mut self, step: &PathSegment) -> Resolution {
        match TAG_ATTRIBUTES.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::TagEvidence(column)),
            None if step.name != "novel" => {
                self.tag(TagSource::Candidate, step, &[&TAG_ATTRIBUTES[..], &["novel"]].concat())
            }
            None if step.index.as_deref() == Some("*") => Ok(Resolved::Many(Atom::Novel)),
            None => Err(step.error("is a list: write `novel[*]`")),
        }
    }

    fn lemma(&self, step: &PathSegment) -> Resolution {
        match LEMMA_ATTRIBUTES.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::LemmaEvidence(column)),
            None if step.name == "suffix" => {
                Ok(Resolved::Symbol(Atom::LemmaSuffix(step.number(1..=20)? as usize)))
            }
            None => {
                let known = LEMMA_ATTRIBUTES.into_iter().chain(["suffix"]);
                Err(Diagnostic::unknown(step.span, "attribute", &step.name, known))
            }
        }
    }

    fn number(&self, step: &PathSegment, atom: Atom) -> Resolution {
        step.bare()?;
        Ok(match step.name.as_str() {
            "listed" | "headword" if !self.resources.has_lexicon => Resolved::Constant,
            "in_text" if !self.resources.has_text => Resolved::Constant,
            "edit" | "casing" => Resolved::Symbol(atom),
            _ => Resolved::Number(atom),
        })
    }
}
