//! A table with UD's tags, such as UDPipe's dictionary. Its columns are in a fixed order, unless a
//! header names them.

use std::borrow::Cow;

use super::format::{Format, Omission, RawEntry, is_feats, most};
use super::lines::NumberedLine;
use super::spelling::TagSpelling;
use crate::corpus::spreadsheet::escape_formula;

const ORDER: &str = "the columns are FORM, LEMMA, UPOS and FEATS, unless a header names them";

/// What a header may call each column, the clearest name first.
const FORM: &[&str] =
    &["form", "wordform", "word", "token", "surface", "inflected", "inflectedform"];
const LEMMA: &[&str] = &["lemma", "base", "baseform", "headword", "lexeme"];
#[rustfmt::skip]
const UPOS: &[&str] = &[
    "upos", "upostag", "cpos", "cpostag", "pos", "postag", "partofspeech", "tag", "tags",
    "category",
];
const FEATS: &[&str] = &["feats", "ufeats", "features", "feat", "morph", "morphology", "msd"];

/// The columns that a header row names.
pub(super) struct Header {
    pub(super) line: usize,
    pub(super) form: usize,
    pub(super) lemma: Option<usize>,
    pub(super) upos: Option<usize>,
    pub(super) feats: Option<usize>,
    width: usize,
}

/// The number of cells up to the last one that is not empty.
fn width(cells: &[Cow<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

impl Header {
    /// Removes a header from the start of `sample`, with any titles above it.
    pub(super) fn take(sample: &mut Vec<NumberedLine>, separator: char) -> Option<Self> {
        let row = sample.iter().position(|line| width(&line.cells(separator)) > 1)?;
        let header = Self::parse(&sample[row], separator)?;
        sample.drain(..=row);
        Some(header)
    }

    fn parse(line: &NumberedLine, separator: char) -> Option<Self> {
        let cells = line.cells(separator);
        let name = |cell: &Cow<str>| cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let names: Vec<_> = cells.iter().map(name).collect();
        let [form, lemma, upos, feats] = [FORM, LEMMA, UPOS, FEATS].map(|known| {
            known.iter().find_map(|known| names.iter().position(|name| name == known))
        });
        let form = form?;
        // The entry `word word POS` has the Penn Treebank's tag of a possessive.
        let is_entry = names.iter().filter(|&name| *name == names[form]).count() > 1;
        let header = Self { line: line.number, form, lemma, upos, feats, width: width(&cells) };
        (upos.or(feats).is_some() && !is_entry).then_some(header)
    }
}

/// The first lines of a file, split into cells, with the treebank's tags to compare them with.
pub(super) struct Sample<'a> {
    pub(super) rows: &'a [Vec<Cow<'a, str>>],
    pub(super) separator: char,
    pub(super) header: Option<&'a Header>,
    pub(super) spelling: &'a TagSpelling<'a>,
}

pub(super) struct UdTable {
    separator: char,
    form: usize,
    lemma: Option<usize>,
    upos: usize,
    feats: Option<usize>,
    /// The most columns that a line may have. Empty ones at its end may be left out.
    width: usize,
    has_header: bool,
}

/// Whether rows without a header have UDPipe's five columns, whose last may be empty throughout.
fn has_xpos(rows: &[Vec<Cow<str>>]) -> bool {
    let has_feats =
        |column: usize| rows.iter().any(|row| row.get(column).is_some_and(|c| is_feats(c)));
    has_feats(4)
        || most(rows, |row| width(row) == 5)
        || (most(rows, |row| row.len() >= 5) && !has_feats(3))
}

/// A word without the apostrophe that keeps a spreadsheet from running it as a formula.
fn unescape_formula(cell: Cow<'_, str>) -> Cow<'_, str> {
    match cell.strip_prefix('\'') {
        Some(word) if escape_formula(word) == cell => word.to_owned().into(),
        _ => cell,
    }
}

impl UdTable {
    /// Whether `rows` are a table even if their tags are spelt as UniMorph's are: they have UD's
    /// features, or single tags that the treebank has too.
    pub(super) fn is_certain(&Sample { rows, header, spelling, .. }: &Sample) -> bool {
        let column = header.and_then(|header| header.upos).unwrap_or(2);
        let tags = || rows.iter().filter_map(|row| row.get(column));
        let has_feats = rows.iter().any(|row| row.iter().skip(3).any(|cell| is_feats(cell)));
        !tags().any(|tag| tag.contains(';'))
            && (has_feats || 2 * tags().filter(|tag| spelling.is_upos(tag)).count() > rows.len())
    }

    /// Finds the columns of a table that starts with `rows`, or says why it cannot.
    pub(super) fn new(sample: &Sample) -> Result<Self, String> {
        let Sample { rows, separator, header, spelling } = *sample;
        if let Some(&Header { form, lemma, upos, feats, width, .. }) = header {
            let upos = upos.ok_or("the header names no column UPOS")?;
            let named = [Some(form), lemma, Some(upos), feats];
            let others = || (0..width).filter(|&column| !named.contains(&Some(column)));
            let cells = |column: usize| rows.iter().filter_map(move |row| row.get(column));
            let has_feats = |&column: &usize| cells(column).any(|cell| is_feats(cell));
            let feats = feats.or_else(|| others().find(has_feats));
            let starts_like_form = |row: &Vec<Cow<str>>, column: usize| {
                let prefix = |cell: &str| String::from_iter(cell.to_lowercase().chars().take(2));
                let start = |at: usize| Some(prefix(row.get(at)?));
                start(column).is_some() && start(column) == start(form)
            };
            let like_lemmas =
                others().find(|&column| most(rows, |row| starts_like_form(row, column)));
            if let Some(column) = like_lemmas.filter(|_| lemma.is_none()) {
                let hint = "name it LEMMA, or remove it";
                return Err(format!("column {} seems to hold lemmas; {hint}", column + 1));
            }
            return Ok(Self { separator, form, lemma, upos, feats, width, has_header: true });
        }
        let (lemma, upos, feats, width) = if rows.first().is_some_and(|row| width(row) == 2) {
            (None, 1, None, 2)
        } else if has_xpos(rows) {
            (Some(1), 2, Some(4), 5)
        } else {
            (Some(1), 2, Some(3), 4)
        };
        let has_upos = |column: usize| {
            most(rows, |row| row.len() < 10 && row.get(column).is_some_and(|c| spelling.is_upos(c)))
        };
        match (0..10).find(|&column| !has_upos(upos) && has_upos(column)) {
            Some(column) => Err(format!("the UPOS are in column {}, but {ORDER}", column + 1)),
            None => Ok(Self { separator, form: 0, lemma, upos, feats, width, has_header: false }),
        }
    }

    /// Whether the first row is a header with unknown names, as it is if no other row lacks a UPOS.
    pub(super) fn has_unknown_header(&self, &Sample { rows, spelling, .. }: &Sample) -> bool {
        let is_upos = |row: &Vec<Cow<str>>| row.get(self.upos).map(|cell| spelling.is_upos(cell));
        !self.has_header
            && rows.len() > 1
            && is_upos(&rows[0]) == Some(false)
            && rows[1..].iter().all(|row| is_upos(row) == Some(true))
    }
}

impl Format for UdTable {
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission> {
        let cells = line.cells(self.separator);
        let cell = |at: Option<usize>| at.and_then(|at| cells.get(at)).cloned().unwrap_or_default();
        let [form, lemma, upos, feats] =
            [Some(self.form), self.lemma, Some(self.upos), self.feats].map(cell);
        let found = width(&cells);
        // A lost tab would move FEATS to the place of XPOS.
        let has_lost_column =
            !self.has_header && self.width == 5 && cells.len() == 4 && is_feats(&cells[3]);
        let fault = if found == 10 && !self.has_header {
            "found 10 columns; the name of a CoNLL-U file must end in .conllu".to_owned()
        } else if cells.len() == 1 {
            "expected FORM, LEMMA, UPOS and FEATS between tabs, but found one column".to_owned()
        } else if found > self.width || has_lost_column {
            format!("this line has {found} columns, and the table has {}", self.width)
        } else if form.is_empty() || matches!(&*upos, "" | "_") {
            "an entry needs a form and a UPOS".to_owned()
        } else if upos.contains('=') {
            format!("`{upos}` is no UPOS; {ORDER}")
        } else if !matches!(&*feats, "" | "_") && !is_feats(&feats) {
            format!("`{feats}` is no FEATS column, such as `Case=Nom|Number=Sing` or `_`")
        } else {
            let tags = format!("{upos}\t{feats}").into();
            let [form, lemma] = [form, lemma].map(unescape_formula);
            return Ok(RawEntry { form, lemma, tags });
        };
        Err(Omission::Faulty(fault))
    }
}
