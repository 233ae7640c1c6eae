//! Counts over the words between, before or after two words, as in `between.count(upos[VERB])`. Each takes
//! constant time.

use super::columns::Columns;
use super::value::PathSegment;
use super::vocabulary::Resolved;
use super::word::{ABSENT, Attribute, Constants};
use crate::corpus::Sentence;
use crate::hash;
use crate::syntax::Diagnostic;

const MAX_NAMED_TAGS: usize = 64;
/// The most distinct tags that are counted in a sentence. Any further ones count as the last.
const MAX_TAGS: usize = 128;
const COUNT_USAGE: &str = "takes `upos[TAG]`, `upos[*]`, `is_punct`, or the `upos` of a word";

#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Region {
    Between,
    Before,
    After,
}

/// What is counted in a region. `W` is a consumer's address of a word.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Counted<W> {
    Punctuation,
    /// An index among the tags that templates name.
    Tag(usize),
    TagOf(W),
    /// Each tag of the region, with its count up to this limit. It is a list.
    EachTag(u32),
}

impl<W> Counted<W> {
    pub(crate) fn map<V, E>(self, word: impl FnOnce(W) -> Result<V, E>) -> Result<Counted<V>, E> {
        Ok(match self {
            Self::Punctuation => Counted::Punctuation,
            Self::Tag(index) => Counted::Tag(index),
            Self::TagOf(address) => Counted::TagOf(word(address)?),
            Self::EachTag(limit) => Counted::EachTag(limit),
        })
    }
}

/// A path that reads a region, with the addresses in it not yet resolved.
pub(crate) struct RegionPath<'p> {
    pub(crate) region: Region,
    /// The two words, if they are written as in `between(s1, b0)`.
    pub(crate) ends: Option<[&'p [PathSegment]; 2]>,
    pub(crate) counted: Counted<&'p [PathSegment]>,
}

/// What the templates of a model need counted in each sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct CountedColumns {
    /// The tags that are counted by name.
    tags: Vec<u32>,
    tag_column: Option<usize>,
    punctuation_column: Option<usize>,
}

impl CountedColumns {
    /// `None` if `path` does not start with the name of a region.
    pub(crate) fn parse<'p>(
        &mut self,
        path: &'p [PathSegment],
    ) -> Result<Option<RegionPath<'p>>, Diagnostic> {
        let Ok(region) = path[0].name.parse() else { return Ok(None) };
        let ends = path[0].two_words()?;
        let usage = || path[0].error("is followed by `.upos[*]` or `.count(...)`");
        let [segment] = &path[1..] else { return Err(usage()) };
        let counted = match &segment.arguments[..] {
            [] if tag(segment) == Some("*") => Counted::EachTag(1),
            [what] if segment.name == "count" && segment.index.is_none() => match what.path()? {
                [what] if what.is("is_punct") => Counted::Punctuation,
                [what] if tag(what) == Some("*") => Counted::EachTag(3),
                [what] => {
                    let name = tag(what).ok_or_else(|| segment.error(COUNT_USAGE))?;
                    Counted::Tag(self.named_tag(name, segment)?)
                }
                [word @ .., what] if what.is("upos") => Counted::TagOf(word),
                _ => return Err(segment.error(COUNT_USAGE)),
            },
            _ => return Err(usage()),
        };
        Ok(Some(RegionPath { region, ends, counted }))
    }

    fn named_tag(&mut self, name: &str, segment: &PathSegment) -> Result<usize, Diagnostic> {
        let symbol = hash::symbol(name);
        let index = self.tags.iter().position(|&tag| tag == symbol).unwrap_or(self.tags.len());
        if index == MAX_NAMED_TAGS {
            return Err(segment.error(format!("names more than {MAX_NAMED_TAGS} tags")));
        }
        self.tags.extend((index == self.tags.len()).then_some(symbol));
        Ok(index)
    }

    /// Gives the tags a column among `attributes`, unless the training data has none.
    pub(crate) fn need_tags(
        &mut self,
        attributes: &mut Vec<Attribute>,
        constants: &mut Constants,
    ) -> bool {
        self.tag_column = column(Attribute::Upos, attributes, constants);
        self.tag_column.is_some()
    }

    /// Gives what is `counted` a column, and says what kind of value `atom`, which counts it, is.
    pub(crate) fn resolve<W, A>(
        &mut self,
        counted: &Counted<W>,
        (attributes, constants): (&mut Vec<Attribute>, &mut Constants),
        atom: A,
    ) -> Resolved<A> {
        match counted {
            Counted::Punctuation => {
                self.punctuation_column = column(Attribute::IsPunct, attributes, constants);
                Resolved::Number(atom)
            }
            _ if !self.need_tags(attributes, constants) => Resolved::Constant,
            Counted::EachTag(_) => Resolved::Many(atom),
            Counted::Tag(_) | Counted::TagOf(_) => Resolved::Number(atom),
        }
    }

    /// The columns that are read.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.tag_column.into_iter().chain(self.punctuation_column)
    }
}

fn column(of: Attribute, attributes: &mut Vec<Attribute>, known: &mut Constants) -> Option<usize> {
    (!known.contains(&of)).then(|| of.column(attributes))
}

/// The `TAG` of a segment `upos[TAG]`.
fn tag(segment: &PathSegment) -> Option<&str> {
    segment.index.as_deref().filter(|_| segment.name == "upos" && segment.arguments.is_empty())
}

/// The counts of one sentence. Position 0 is the root, which is in no region.
#[derive(Clone, Default)]
pub(crate) struct RegionCounts {
    /// The distinct tags, and each position's index among them.
    tags: Vec<u32>,
    tag_of: Vec<usize>,
    /// Prefix sums: for each position, the number of earlier words with each tag, then of punctuation.
    counts: Vec<u32>,
}

impl RegionCounts {
    pub(crate) fn fill(&mut self, counted: &CountedColumns, columns: &Columns, words: u32) {
        let read = |word, column: Option<usize>| column.map_or(0, |it| columns.get(word, it));
        self.tags.clone_from(&counted.tags);
        self.tag_of.clear();
        for tag in (0..=words).map(|word| read(word, counted.tag_column)) {
            let known = self.tags.iter().position(|&other| other == tag);
            self.tags.extend((known.is_none() && self.tags.len() < MAX_TAGS).then_some(tag));
            self.tag_of.push(known.unwrap_or(self.tags.len() - 1));
        }
        let width = self.tags.len() + 1;
        self.counts.clear();
        self.counts.resize(2 * width, 0);
        for word in 1..=words {
            let row = self.counts.len();
            self.counts.extend_from_within(row - width..);
            self.counts[row + self.tag_of[word as usize]] += 1;
            self.counts[row + width - 1] += read(word, counted.punctuation_column);
        }
    }

    /// The hash of the UPOS at a position.
    pub(crate) fn tag(&self, word: u32) -> u32 {
        self.tags[self.tag_of[word as usize]]
    }

    /// The two rows of `counts` whose difference counts the words of `region`, if both ends exist.
    #[inline(always)]
    fn rows(&self, region: Region, [one, other]: [u32; 2]) -> Option<(&[u32], &[u32])> {
        let (first, last, positions) = (one.min(other), one.max(other), self.tag_of.len() as u32);
        if last >= positions {
            return None;
        }
        let (start, end) = match region {
            Region::Between => ((first + 1).min(last), last),
            Region::Before => (0, first),
            Region::After => (last + 1, positions),
        };
        let width = self.tags.len() + 1;
        let row = |position: u32| &self.counts[position as usize * width..][..width];
        Some((row(start), row(end)))
    }

    /// The count of anything but a list. `position` finds the word whose tag is counted.
    #[inline(always)]
    pub(crate) fn count<W>(
        &self,
        region: Region,
        ends: [u32; 2],
        counted: Counted<W>,
        position: impl FnOnce(W) -> u32,
    ) -> u32 {
        let column = match counted {
            Counted::Punctuation => Some(self.tags.len()),
            Counted::Tag(index) => Some(index),
            Counted::TagOf(word) => self.tag_of.get(position(word) as usize).copied(),
            Counted::EachTag(_) => None,
        };
        let found = column.zip(self.rows(region, ends));
        found.map_or(ABSENT, |(column, (start, end))| end[column] - start[column])
    }

    /// Gives the values of [`Counted::EachTag`].
    #[inline(always)]
    pub(crate) fn each_tag(
        &self,
        region: Region,
        ends: [u32; 2],
        limit: u32,
        mut each: impl FnMut(u32),
    ) {
        let Some((start, end)) = self.rows(region, ends) else { return };
        for ((tag, start), end) in self.tags.iter().zip(start).zip(end) {
            if end != start {
                // The count is packed into the tag's symbol, and a count of 1 adds nothing.
                each(tag.wrapping_add((end - start).min(limit) - 1));
            }
        }
    }
}

/// The text of a value of [`Counted::EachTag`] in `sentence`, for explanations.
pub(crate) fn spell_tag_count(value: u32, limit: u32, sentence: &Sentence) -> Option<String> {
    (1..=limit).find_map(|count| {
        let tag = Attribute::Upos.spell(value.wrapping_sub(count - 1), sentence)?;
        Some(if limit == 1 { tag } else { format!("{count} {tag}") })
    })
}
