"""How well the tagger reads text in capitals and in Title Case."""

from collections.abc import Callable
from pathlib import Path

from annotation import read, write
from bench import Bench, table

# The tags of the short words that Title Case gives a capital too.
MAJOR_TAGS = "NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADV"


def title_case(form: str, upos: str) -> str:
    return form[0].upper() + form[1:] if len(form) >= 4 or upos in MAJOR_TAGS else form


CASINGS: dict[str, Callable[[str, str], str]] = {
    "As written": lambda form, _upos: form,
    "In capitals": lambda form, _upos: form.upper(),
    "In Title Case": title_case,
}


def capitals(bench: Bench) -> None:
    def cell(code: str, model: Path | str, recase: Callable[[str, str], str]) -> str:
        sentences = read(bench.data(code, "dev"))
        for word in (word for words in sentences for word in words):
            word[1], word[8] = recase(word[1], word[3]), "_"
        gold = write(bench.work / "recased.conllu", sentences)
        scores = bench.scores(gold, "-m", model, gold, "--retag")
        return f"{scores['UPOS']:.1f}, {scores['Lemmas']:.1f}"

    models: dict[str, Path | str] = {"en_ewt": "english"}
    models |= {code: bench.preset(code, "fast") for code in ("fr_sequoia", "lv", "hu")}
    rows = (
        [code, *(cell(code, model, recase) for recase in CASINGS.values())]
        for code, model in models.items()
    )
    table("Dev UPOS and Lemmas from gold words", ["", *CASINGS], rows)
