"""Makes the lexicon of the built-in English model from WordNet 3.0, as a table for `--lexicon`.

WordNet lists lemmas and irregular forms, and the regular forms are made here. To keep the model
small, a rare word is left out unless its lemma would be hard to guess from its inflected forms.
"""

import argparse
import gzip
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CLASSES = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
# The classes by their numbers in a sense key.
SENSE_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
# Shorter entries are mostly symbols and abbreviations that look like function words.
WORD = re.compile(r"[A-Za-z][a-z]{2,}|go|do|ox")
# The plural of such a noun looks like that of another: brownies and ponies, shoes and heroes.
HARD_NOUN = re.compile(r"(ie|oe|o|[^s]se|che|[lai]ve|[aeiou]s)$")

PLURAL = "Number=Plur"
THIRD_PERSON = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
PAST = "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
PAST_PARTICIPLE = "Tense=Past|VerbForm=Part"
PRESENT_PARTICIPLE = "Tense=Pres|VerbForm=Part"
BASE = {"noun": "Number=Sing", "verb": "VerbForm=Inf", "adj": "Degree=Pos", "adv": "_"}

# FORM, LEMMA, UPOS and FEATS.
Entry = tuple[str, str, str, str]


@dataclass
class Lemma:
    text: str
    word_class: str
    # How often its senses occur in the sense-tagged texts that come with WordNet.
    count: int
    irregular: list[str]


def rows(path: Path) -> Iterator[list[str]]:
    """The fields of each line. The licence at the top of a file is indented."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.split() for line in lines if not line.startswith(" "))


def read_wordnet(folder: Path) -> Iterator[Lemma]:
    counts: Counter[tuple[str, str]] = Counter()
    for key, _, count in rows(folder / "cntlist.rev"):
        text, sense = key.split("%")
        counts[text, SENSE_TYPES[sense[0]]] += int(count)
    for name in CLASSES:
        irregular: dict[str, list[str]] = defaultdict(list)
        for form, *lemmas in rows(folder / f"{name}.exc"):
            for text in lemmas:
                irregular[text] += [form] if form != text and form.isalpha() else []
        synsets = (row[4 : 4 + 2 * int(row[3], 16) : 2] for row in rows(folder / f"data.{name}"))
        # An adjective can have a mark of its position, as in `galore(ip)`.
        texts = {text.partition("(")[0] for synset in synsets for text in synset}
        for text in filter(WORD.fullmatch, sorted(texts)):
            yield Lemma(text, name, counts[text, name], irregular[text])


def read_words(paths: list[Path]) -> set[str]:
    words: set[str] = set()
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        words.update(re.findall(r"[A-Za-z]+", data.decode("utf-8")))
    return words


def with_s(lemma: str) -> str:
    if re.search(r"[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if re.search(r"(s|x|z|ch|sh)$", lemma) else "s")


def with_ending(lemma: str, ending: str) -> str:
    """Adds `ed`, `er`, `est` or `ing`. WordNet lists the forms that double a consonant."""
    if ending == "ing":
        return re.sub(r"(?<![eoy])e$", "", re.sub(r"ie$", "y", lemma)) + ending
    return re.sub(r"(?<=[^aeiou])y$", "i", lemma).removesuffix("e") + ending


def irregular_features(form: str, word_class: str) -> list[str]:
    if word_class == "noun":
        return [PLURAL]
    if word_class != "verb":
        return ["Degree=Sup" if form.endswith("st") else "Degree=Cmp"]
    if form.endswith("ing"):
        return [PRESENT_PARTICIPLE]
    if form.endswith("s"):
        return [THIRD_PERSON]
    # WordNet does not say which past form is which.
    return [PAST_PARTICIPLE] if re.search(r"(ed|en|wn|rn)$", form) else [PAST, PAST_PARTICIPLE]


def regular_forms(lemma: Lemma) -> dict[str, str]:
    """The regular form for each FEATS."""
    text = lemma.text
    if lemma.word_class == "noun":
        return {PLURAL: with_s(text)}
    if lemma.word_class == "verb":
        return {
            THIRD_PERSON: text + "es" if re.search(r"[^aeiou]o$", text) else with_s(text),
            PAST_PARTICIPLE: with_ending(text, "ed"),
            PRESENT_PARTICIPLE: with_ending(text, "ing"),
        }
    return {"Degree=Cmp": with_ending(text, "er"), "Degree=Sup": with_ending(text, "est")}


def inflections(lemma: Lemma, words: set[str], headwords: set[str]) -> Iterator[tuple[str, str]]:
    """The inflected forms that are worth their space, each with its FEATS."""
    irregular = [
        (form, features)
        for form in lemma.irregular
        for features in irregular_features(form, lemma.word_class)
    ]
    if lemma.word_class == "noun" and lemma.text.endswith("man") and lemma.text != "human":
        irregular.append((lemma.text[:-2] + "en", PLURAL))
    yield from dict.fromkeys(irregular)
    replaced = {features for _, features in irregular}
    for features, form in regular_forms(lemma).items():
        # `seed` is not the past of `see`, and `owner` is not more `own`.
        if features in replaced or features.startswith("Degree"):
            is_kept = form in words and form not in headwords
        else:
            is_kept = form in words or lemma.count > 0
        if is_kept:
            yield form, features


def entries(lemmas: list[Lemma], words: set[str]) -> Iterator[Entry]:
    """The entries of all lemmas. The commoner lemmas come first, and so do their readings of a form."""
    headwords = {lemma.text for lemma in lemmas}
    verb_counts = {lemma.text: lemma.count for lemma in lemmas if lemma.word_class == "verb"}
    for lemma in sorted(lemmas, key=lambda lemma: (-lemma.count, lemma.text not in words)):
        text, word_class = lemma.text, lemma.word_class
        if text[0].isupper() and word_class == "noun":
            if text in words:
                yield text, text, "PROPN", BASE[word_class]
            continue
        forms = list(inflections(lemma, words, headwords))
        # Where the verb is far commoner, as for `sleep`, the form in `s` is seldom a plural.
        if word_class == "noun" and verb_counts.get(text, 0) > 1.5 * lemma.count + 2:
            forms = [(form, features) for form, features in forms if form != with_s(text)]
        is_hard = word_class == "verb" or (word_class == "noun" and HARD_NOUN.search(text))
        if lemma.count or is_hard or any(form in words for form in [text, *dict(forms)]):
            for form, features in [(text, BASE[word_class]), *forms]:
                yield form, text, CLASSES[word_class], features


def likeliest(table: list[Entry]) -> Iterator[Entry]:
    """Keeps one lemma for each form and tag, and marks the nouns that are plurals."""
    first: dict[tuple[str, str, str], str] = {}
    for form, lemma, upos, features in table:
        first.setdefault((form, upos, features), lemma)
    earlier: set[tuple[str, str, str]] = set()
    for (form, upos, features), lemma in first.items():
        is_noun = (upos, features) == ("NOUN", BASE["noun"])
        # WordNet has entries for `oxen` and `arms`, after those of `ox` and `arm`.
        if is_noun and (form, upos, PLURAL) in earlier:
            continue
        # `species` is commoner than `specie`, and so is its own lemma.
        is_own = features == PLURAL and form[-1] == "s" and (form, upos, BASE["noun"]) in earlier
        earlier.add((form, upos, features))
        yield form, form if is_own else lemma, upos, features
        # It does not say that `measles` is a plural.
        if is_noun and re.search(r"[^aiosu]s$", form) and (form, upos, PLURAL) not in first:
            yield form, lemma, upos, PLURAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder with data.noun and noun.exc")
    parser.add_argument("text", type=Path, nargs="+", help="text whose words are not rare")
    arguments = parser.parse_args()
    table = list(entries(list(read_wordnet(arguments.wordnet)), read_words(arguments.text)))
    sys.stdout.write("FORM\tLEMMA\tUPOS\tFEATS\n")
    sys.stdout.writelines("\t".join(row) + "\n" for row in likeliest(table))


if __name__ == "__main__":
    main()
