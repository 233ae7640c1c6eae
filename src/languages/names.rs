//! Finds treebanks by the names that people give to them and to their languages.

use isolang::Language;
use strsim::osa_distance;
use unicode_normalization::UnicodeNormalization;

use super::Treebank;
use crate::corpus::printable;
use crate::error::{Error, Result};

const MAX_SUGGESTIONS: usize = 6;

/// The languages that have a second three-letter code in ISO 639-2, the bibliographic one. The
/// table of `isolang` lacks these.
#[rustfmt::skip]
const BIBLIOGRAPHIC_CODES: [(&str, &str); 20] = [
    ("alb", "sq"), ("arm", "hy"), ("baq", "eu"), ("bur", "my"), ("chi", "zh"), ("cze", "cs"),
    ("dut", "nl"), ("fre", "fr"), ("geo", "ka"), ("ger", "de"), ("gre", "el"), ("ice", "is"),
    ("mac", "mk"), ("mao", "mi"), ("may", "ms"), ("per", "fa"), ("rum", "ro"), ("slo", "sk"),
    ("tib", "bo"), ("wel", "cy"),
];

/// Common names and codes that UD does not use, each as a [`key`], with UD's code.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("nb", "no_bokmaal"), ("nob", "no_bokmaal"), ("bokmal", "no_bokmaal"),
    ("norwegianbokmal", "no_bokmaal"), ("nn", "no_nynorsk"), ("nno", "no_nynorsk"),
    ("nynorsk", "no_nynorsk"), ("zhhans", "zh_gsdsimp"), ("simplifiedchinese", "zh_gsdsimp"),
    ("zhhant", "zh_gsd"), ("traditionalchinese", "zh_gsd"), ("mandarin", "zh"), ("farsi", "fa"),
    ("slovene", "sl"), ("zhcn", "zh_gsdsimp"), ("zhtw", "zh_gsd"), ("kurmanji", "kmr"),
];

/// Codes of countries that are often taken for those of their languages. They are only suggested.
#[rustfmt::skip]
const COUNTRY_CODES: &[(&str, &str)] = &[
    ("cn", "zh"), ("cz", "cs"), ("dk", "da"), ("ee", "et"), ("gr", "el"), ("jp", "ja"), ("kr", "ko"),
    ("rs", "sr"), ("ua", "uk"), ("vn", "vi"),
];

impl Treebank {
    /// The treebanks that `name` stands for, of which there is at least one, in the order of
    /// [`all`](Self::all).
    ///
    /// A language is named by its ISO 639 code or its English name, and a single treebank by its code or its
    /// repository. Case, accents and punctuation do not count. The error for another name suggests the nearest.
    ///
    /// ```
    /// let hungarian = dyparse::Treebank::named("hun")?;
    /// assert_eq!(hungarian[0].code, "hu_szeged");
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn named(name: &str) -> Result<Vec<&'static Self>> {
        let found = matching(name);
        if found.is_empty() { Err(unknown(name)) } else { Ok(found) }
    }
}

/// The language with this ISO 639 code or English name, such as `fr`, `fra`, `fre` or `french`.
pub(crate) fn iso_language(name: &str) -> Option<Language> {
    let name = name.to_ascii_lowercase();
    let name = look_up(&BIBLIOGRAPHIC_CODES, &name).unwrap_or(&name);
    let spelt = name.replace('_', " ");
    (Language::from_639_1(name).or_else(|| Language::from_639_3(name)))
        .or_else(|| Language::match_names(move |known| known.eq_ignore_ascii_case(&spelt)).next())
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(other, _)| *other == name).map(|&(_, code)| code)
}

/// A name without case, accents and punctuation.
fn key(name: &str) -> String {
    name.nfd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn matching(name: &str) -> Vec<&'static Treebank> {
    let by_key = |name: &str| {
        let wanted = key(name);
        let is_meant = |treebank: &&Treebank| {
            let Treebank { code, repository, language, iso_codes: [two, three], .. } = **treebank;
            let short = repository.trim_start_matches("UD_");
            let names = [code, repository, short, language, treebank.language_code(), two, three];
            names.iter().any(|name| !name.is_empty() && key(name) == wanted)
        };
        Some(Vec::from_iter(Treebank::all().iter().filter(is_meant))).filter(|it| !it.is_empty())
    };
    let by_iso = || {
        let language = iso_language(name)?;
        by_key(language.to_639_3()).or_else(|| by_key(language.to_639_1()?))
    };
    by_key(name)
        .or_else(|| by_key(look_up(ALIASES, &key(name))?))
        .or_else(by_iso)
        .or_else(|| by_key(without_region(name)?))
        .unwrap_or_default()
}

/// The language of a locale such as `pt-BR`.
fn without_region(name: &str) -> Option<&str> {
    let (language, region) = name.split_once(['-', '_'])?;
    (region.len() == 2 && region.bytes().all(|byte| byte.is_ascii_uppercase())).then_some(language)
}

fn unknown(name: &str) -> Error {
    let (release, shown) = (Treebank::RELEASE, printable(name));
    let fault = match iso_language(name) {
        Some(language) if key(language.to_name()) != key(name) => {
            format!("UD {release} has no treebank for `{shown}` ({})", language.to_name())
        }
        Some(language) => format!("UD {release} has no treebank for {}", language.to_name()),
        None => format!("`{shown}` is no language or treebank of UD {release}"),
    };
    Error::Invalid(match &suggestions(name)[..] {
        [] => format!("{fault}; `dyparse get --list` shows all"),
        nearest => format!("{fault}; did you mean {}?", nearest.join(" or ")),
    })
}

/// The languages and treebanks that `name` may be a mistake for, the likeliest first.
fn suggestions(name: &str) -> Vec<String> {
    let wanted = key(name);
    let of_language = |it: &Treebank| format!("{} ({})", it.language_code(), it.language);
    let length = wanted.chars().count();
    // Among short codes, every one is a letter away from many others.
    let tolerance = (length / 4).min(2);
    let distance = |known: &str| {
        let known = key(known);
        let is_comparable = known.len().abs_diff(length) <= tolerance;
        is_comparable.then(|| osa_distance(&known, &wanted)).filter(|&it| it <= tolerance)
    };
    let mut found = Vec::new();
    for treebank in Treebank::all() {
        found.extend(distance(treebank.code).map(|rank| (rank, treebank.code.to_owned())));
        let is_part = length >= 4 && key(treebank.language).contains(&wanted);
        let rank = distance(treebank.language).or(is_part.then_some(tolerance));
        found
            .extend(rank.filter(|_| treebank.is_default).map(|rank| (rank, of_language(treebank))));
    }
    let best = found.iter().map(|(rank, _)| *rank).min();
    found.retain(|(rank, _)| Some(*rank) == best);
    // The start of `pt-BR` or of `fr_unknown` names a language.
    let start = name.split_once(['-', '_']).map(|(start, _)| start);
    let related = look_up(COUNTRY_CODES, &wanted).or(start).map(matching).unwrap_or_default();
    let nearest = found.into_iter().map(|(_, name)| name).take(MAX_SUGGESTIONS);
    nearest.chain(related.first().map(|treebank| of_language(treebank))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_in_the_table_leads_to_its_treebank_or_to_its_default() {
        for treebank in Treebank::all() {
            assert_eq!(matching(treebank.code), [treebank]);
            if treebank.is_default {
                let found = matching(treebank.language_code());
                assert_eq!(found, Vec::from_iter(treebank.of_same_language()));
                assert_eq!(found[0], treebank);
            }
        }
        let codes = ALIASES.iter().chain(COUNTRY_CODES).map(|(_, code)| code);
        codes.for_each(|code| assert!(!matching(code).is_empty(), "{code}"));
    }
}
