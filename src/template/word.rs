//! The attributes of a word that every consumer of templates offers.

use std::borrow::Cow;
use std::cell::OnceCell;

use unicode_normalization::UnicodeNormalization;

use super::{PathSegment, Resolved};
use crate::corpus::{self, Sentence, Word, normalize};
use crate::hash;
use crate::lexicon::Clusters;
use crate::stored::{self, Store};
use crate::syntax::Diagnostic;

/// The value of a missing word's attributes, and of a morphological feature that a word lacks. Its bits
/// are those of `i32::MIN`, which no count or distance reaches.
pub(crate) const ABSENT: u32 = 1 << 31;
/// Every attribute of the root.
pub(super) const ROOT: u32 = ABSENT + 1;

/// A property of a word. Templates name it in snake case, as in `s0.all_caps`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Attribute {
    /// The form in lower case. So are the lemma and the affixes, whose lengths count characters.
    Form,
    /// The form in its own case.
    Cased,
    Lemma,
    Upos,
    Xpos,
    Feats,
    /// `feats[Case]`: the value of one morphological feature.
    #[strum(disabled)]
    Feature(String),
    /// `feats[*]`: each feature with its value.
    #[strum(disabled)]
    EachFeature,
    Prefix(u8),
    Suffix(u8),
    /// The last code points of the form in NFD, which splits a Korean syllable into its jamo.
    Ending(u8),
    Shape,
    Length,
    Capitalized,
    AllCaps,
    HasDigit,
    HasHyphen,
    IsPunct,
    /// At most this many leading bits of the word's path in the cluster hierarchy.
    Cluster(u8),
    Treebank,
    /// `misc[Key]`: the value of one entry of MISC.
    #[strum(disabled)]
    Misc(String),
    /// The UPOS of the tagger's candidate of this rank, what it changes of the first, and by how many updates it trails that.
    /// Only the beam has these and the attributes below.
    #[strum(disabled)]
    Candidate(u8),
    #[strum(disabled)]
    Contrast(u8),
    #[strum(disabled)]
    Cost(u8),
    /// The rank of the candidate that the word has, from 1.
    #[strum(disabled)]
    Rank,
    /// The label and the head in the basic tree, which a parser of graphs is given.
    #[strum(disabled)]
    BasicDeprel,
    #[strum(disabled)]
    BasicHead,
}

/// Writes the two conversions from one list of the variants, which the two types name alike.
macro_rules! store_attributes {
    ($($variant:ident $(($value:ident))?),*) => {
        impl Store for Vec<Attribute> {
            type Stored = Vec<stored::Attribute>;

            fn store(&self) -> Self::Stored {
                let store = |attribute| match attribute {
                    $(Attribute::$variant $(($value))? => stored::Attribute::$variant $(($value))?,)*
                };
                self.iter().cloned().map(store).collect()
            }

            fn restore(stored: Self::Stored) -> crate::error::Result<Self> {
                let restore = |attribute| match attribute {
                    $(stored::Attribute::$variant $(($value))? => Attribute::$variant $(($value))?,)*
                };
                Ok(stored.into_iter().map(restore).collect())
            }
        }
    };
}

store_attributes! {
    Form, Cased, Lemma, Upos, Xpos, Feats, Feature(name), EachFeature, Prefix(length), Suffix(length),
    Ending(length), Shape, Length, Capitalized, AllCaps, HasDigit, HasHyphen, IsPunct, Cluster(bits),
    Treebank, Misc(name), Candidate(rank), Contrast(rank), Cost(rank), Rank, BasicDeprel, BasicHead
}

impl Attribute {
    #[rustfmt::skip]
    pub(crate) const NAMES: [&str; 19] = [
        "form", "cased", "lemma", "upos", "xpos", "feats", "prefix", "suffix", "ending", "shape",
        "length", "capitalized", "all_caps", "has_digit", "has_hyphen", "is_punct", "cluster",
        "treebank", "misc",
    ];

    /// The attribute that `segment` names. `others` are further names that the consumer accepts
    /// here and has tried already; an error suggests them too.
    pub(crate) fn parse(segment: &PathSegment, others: &[&str]) -> Result<Self, Diagnostic> {
        if segment.name == "misc" {
            let key =
                segment.index.clone().filter(|key| key != "*" && segment.arguments.is_empty());
            return key
                .map(Self::Misc)
                .ok_or_else(|| segment.error("needs a key, as in `misc[Lang]`"));
        }
        let attribute = segment.name.parse().map_err(|_| {
            let known = Self::NAMES.into_iter().chain(others.iter().copied());
            Diagnostic::unknown(segment.span, "attribute", &segment.name, known)
        })?;
        match (attribute, segment.index.as_deref(), segment.arguments.is_empty()) {
            (Self::Feats, Some("*"), true) => Ok(Self::EachFeature),
            (Self::Feats, Some(name), true) => Ok(Self::Feature(name.to_owned())),
            (Self::Prefix(_), ..) => Ok(Self::Prefix(segment.number(1..=20)? as u8)),
            (Self::Suffix(_), ..) => Ok(Self::Suffix(segment.number(1..=20)? as u8)),
            (Self::Ending(_), ..) => Ok(Self::Ending(segment.number(1..=20)? as u8)),
            (Self::Cluster(_), _, false) => Ok(Self::Cluster(segment.number(1..=31)? as u8)),
            (Self::Cluster(_), ..) => segment.bare().map(|()| Self::Cluster(31)),
            (attribute, ..) => segment.bare().map(|()| attribute),
        }
    }

    /// The index of this attribute in `columns`, to which it is added if need be.
    pub(crate) fn column(&self, columns: &mut Vec<Self>) -> usize {
        columns.iter().position(|other| other == self).unwrap_or_else(|| {
            columns.push(self.clone());
            columns.len() - 1
        })
    }

    /// Gives this attribute a column, unless it is constant, and makes the atom that reads it.
    pub(crate) fn resolve<A>(
        self,
        columns: &mut Vec<Self>,
        constants: &mut Constants,
        atom: impl FnOnce(usize) -> A,
    ) -> Resolved<A> {
        if constants.contains(&self) {
            return Resolved::Constant;
        }
        let column = self.column(columns);
        match self {
            Self::EachFeature => Resolved::Many(atom(column)),
            Self::Length | Self::Cost(_) | Self::Rank | Self::BasicHead => {
                Resolved::Number(atom(column))
            }
            _ => Resolved::Symbol(atom(column)),
        }
    }

    /// The value of this attribute in a word for which it reads `text`, or `None` if it never does.
    pub(crate) fn constant(&self, text: &str) -> Option<u32> {
        use Attribute::{AllCaps, Capitalized, Cluster, HasDigit, HasHyphen, IsPunct, Length};
        let text = normalize(text);
        Some(hash::symbol(&match self {
            Length
            | Capitalized
            | AllCaps
            | HasDigit
            | HasHyphen
            | IsPunct
            | Cluster(_)
            | Self::Cost(_)
            | Self::Rank
            | Self::BasicHead
            | Self::Treebank => return text.parse().ok(),
            Self::Form | Self::Lemma | Self::Prefix(_) | Self::Suffix(_) => lower_case(text),
            Self::Ending(_) => lower_case(text).nfd().collect::<String>().into(),
            _ => text,
        }))
    }

    /// Roughly how many bits of a word this attribute tells, together with all those of less detail.
    pub(crate) fn detail(&self) -> u32 {
        match self {
            Self::Treebank => 0,
            Self::Upos => 3,
            Self::Xpos | Self::Feats | Self::Feature(_) | Self::EachFeature => 6,
            _ => 11,
        }
    }

    /// Whether its value changes with the word's tag.
    pub(crate) fn follows_tag(&self) -> bool {
        use Attribute::{EachFeature, Feats, Feature, Lemma, Rank, Upos, Xpos};
        matches!(self, Lemma | Upos | Xpos | Feats | Feature(_) | EachFeature | Rank)
    }

    /// The value for one word. [`Self::EachFeature`] also appends each of its values to `features`.
    #[inline]
    pub(super) fn value(&self, input: &WordInput, features: &mut Vec<u32>) -> u32 {
        match self.read(input) {
            Value::Text(text) => {
                if *self == Self::EachFeature {
                    features.extend(text.split('|').filter(|&it| it != "_").map(hash::symbol));
                }
                hash::symbol(&text)
            }
            Value::Number(number) => number,
        }
    }

    #[inline]
    fn read<'a>(&self, input: &'a WordInput) -> Value<'a> {
        let WordInput { word, clusters, treebank, .. } = *input;
        let (cased, lower) = (|| &*input.spellings()[0], || &*input.spellings()[1]);
        let text = |text: &'a str| Value::Text(Cow::Borrowed(text));
        let flag = |flag: bool| Value::Number(flag.into());
        match self {
            Self::Form => text(lower()),
            Self::Cased => text(cased()),
            Self::Lemma => Value::Text(lower_case(normalize(&word.lemma))),
            Self::Upos => Value::Text(normalize(&word.upos)),
            Self::Xpos => Value::Text(normalize(&word.xpos)),
            Self::Feats | Self::EachFeature => Value::Text(normalize(&word.feats)),
            Self::Feature(name) => word
                .feature(name)
                .map_or(Value::Number(ABSENT), |value| Value::Text(normalize(value))),
            Self::Misc(key) => word
                .misc_field(key)
                .map_or(Value::Number(ABSENT), |value| Value::Text(normalize(value))),
            &Self::Prefix(length) => text(prefix(lower(), length)),
            &Self::Suffix(length) => text(suffix(lower(), length)),
            &Self::Ending(length) => match suffix(lower(), length) {
                ascii if ascii.is_ascii() => text(ascii),
                other => {
                    let mut parts: String = other.nfd().collect();
                    parts.drain(..parts.len() - suffix(&parts, length).len());
                    Value::Text(parts.into())
                }
            },
            Self::Shape => Value::Text(shape(cased()).into()),
            Self::Length => Value::Number(cased().chars().count() as u32),
            Self::Capitalized => flag(cased().starts_with(char::is_uppercase)),
            Self::AllCaps => flag(cased() != lower() && !cased().contains(char::is_lowercase)),
            Self::HasDigit => flag(cased().contains(char::is_numeric)),
            Self::HasHyphen => flag(cased().contains('-')),
            Self::IsPunct => flag(!cased().contains(char::is_alphanumeric)),
            &Self::Cluster(bits) => Value::Number(match clusters.path(&word.form) {
                0 => ABSENT,
                path => path >> path.ilog2().saturating_sub(bits.into()),
            }),
            Self::Treebank => Value::Number(treebank),
            &Self::Candidate(rank) => word
                .candidate_upos(rank)
                .map_or(Value::Number(ABSENT), |upos| Value::Text(normalize(upos))),
            &Self::Contrast(rank) => {
                word.contrast(rank).map_or(Value::Number(ABSENT), |text| Value::Text(text.into()))
            }
            &Self::Cost(rank) => {
                Value::Number(word.candidates().get(usize::from(rank)).map_or(ABSENT, |it| it.cost))
            }
            Self::Rank => Value::Number(u32::from(word.chosen_rank()) + 1),
            Self::BasicDeprel => text(&word.deprel),
            Self::BasicHead => Value::Number(word.head.map_or(ABSENT, |head| head as u32)),
        }
    }

    /// The string behind one of this attribute's values in `sentence`, for explanations.
    pub(crate) fn spell(&self, value: u32, sentence: &Sentence) -> Option<String> {
        let mut texts = vec![(ABSENT, "none".to_owned()), (ROOT, "<root>".to_owned())];
        let readings = |word: &Word| {
            let (mut word, ranks) = (word.clone(), 0..word.candidates().len().max(1) as u8);
            ranks.map(move |rank| {
                word.choose(rank);
                word.clone()
            })
        };
        for word in sentence.words.iter().flat_map(readings) {
            if let Value::Text(text) = self.read(&WordInput::new(&word, sentence, Clusters::none()))
            {
                let parts = text.split(|c| c == '|' && *self == Self::EachFeature);
                texts.extend(parts.map(|part| (hash::symbol(part), part.to_owned())));
            }
        }
        texts.into_iter().find(|(symbol, _)| *symbol == value).map(|(_, text)| text)
    }
}

pub(super) struct WordInput<'a> {
    word: &'a Word,
    spellings: OnceCell<[Cow<'a, str>; 2]>,
    clusters: &'a Clusters,
    treebank: u32,
}

impl<'a> WordInput<'a> {
    #[inline]
    pub(super) fn new(word: &'a Word, sentence: &Sentence, clusters: &'a Clusters) -> Self {
        Self { word, spellings: OnceCell::new(), clusters, treebank: sentence.treebank }
    }

    /// The normalized form, with its capitals and in lower case.
    #[inline]
    fn spellings(&self) -> &[Cow<'a, str>; 2] {
        self.spellings.get_or_init(|| {
            let cased = normalize(&self.word.form);
            [cased.clone(), lower_case(cased)]
        })
    }
}

enum Value<'a> {
    Text(Cow<'a, str>),
    Number(u32),
}

fn lower_case(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains(char::is_uppercase) { corpus::lower_case(&text).into() } else { text }
}

fn prefix(text: &str, length: u8) -> &str {
    text.char_indices().nth(length.into()).map_or(text, |(end, _)| &text[..end])
}

fn suffix(text: &str, length: u8) -> &str {
    text.char_indices().nth_back(usize::from(length) - 1).map_or(text, |(start, _)| &text[start..])
}

/// `Xx-d` for `Apollo-11`: the classes of the characters, without repeats.
fn shape(text: &str) -> String {
    let mut shape = String::new();
    for c in text.chars() {
        let class = match c {
            _ if c.is_uppercase() => 'X',
            _ if c.is_alphabetic() => 'x',
            _ if c.is_numeric() => 'd',
            _ => c,
        };
        if !shape.ends_with(class) {
            shape.push(class);
        }
    }
    shape
}

/// The attributes that are always empty in a model's training data, such as the lemma in a treebank
/// without lemmas. Templates leave them out, which saves time and makes the model ignore a column that it
/// never saw filled.
pub(crate) struct Constants<'a> {
    training: Option<(&'a [Sentence], &'a Clusters)>,
    pub(crate) found: Vec<Attribute>,
}

impl<'a> Constants<'a> {
    /// Looks through `training` for each attribute when [`Constants::contains`] asks about it.
    pub(crate) fn of(training: &'a [Sentence], clusters: &'a Clusters) -> Self {
        Self { training: Some((training, clusters)), found: Vec::new() }
    }

    /// The constant attributes that an earlier [`Constants::of`] found.
    pub(crate) fn stored(found: Vec<Attribute>) -> Self {
        Self { training: None, found }
    }

    pub(crate) fn contains(&mut self, attribute: &Attribute) -> bool {
        use Attribute::{Cluster, EachFeature, Feats, Feature, Lemma, Misc, Treebank, Upos, Xpos};
        if self.found.contains(attribute) {
            return true;
        }
        let Some((training, clusters)) = self.training else { return false };
        let empty = |sentence: &Sentence| {
            sentence.words.iter().all(|word| match attribute {
                Lemma => word.lemma == "_",
                Upos => word.upos == "_",
                Xpos => word.xpos == "_",
                Feats | EachFeature => word.feats == "_",
                Feature(name) => word.feature(name).is_none(),
                Misc(key) => word.misc_field(key).is_none(),
                Cluster(_) => clusters.path(&word.form) == 0,
                Attribute::Candidate(_)
                | Attribute::Contrast(_)
                | Attribute::Cost(_)
                | Attribute::Rank => word.candidates().is_empty(),
                Attribute::BasicDeprel | Attribute::BasicHead => word.head.is_none(),
                Treebank => sentence.treebank == 0,
                // All other attributes are computed from the form.
                _ => word.form == "_",
            })
        };
        let constant = training.iter().all(empty);
        self.found.extend(constant.then(|| attribute.clone()));
        constant
    }
}
