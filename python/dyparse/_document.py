"""The sentences of a text: reading, writing and scoring them."""

import codecs
import contextlib
import json
import logging
import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from . import _native
from ._native import Error, Sentence

if TYPE_CHECKING:
    import pandas

Path = str | os.PathLike[str]
Treebank = Path | Sentence | Iterable[Path | Sentence]

_DRAWN_SENTENCES = 50
# Python's names for encodings that the library knows by another name.
_ENCODINGS = {
    "utf-8-sig": "utf-8",
    "mac-roman": "macintosh",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
}


class Document(list[Sentence]):
    """A list of sentences. `text` is the raw text that their offsets refer to, if there is one."""

    def __init__(self, sentences: Iterable[Sentence] = (), text: str | None = None) -> None:
        super().__init__(sentences)
        self.text = text

    def to_conllu(self) -> str:
        """All the sentences in CoNLL-U."""
        return self.render("conllu")

    def render(self, output: str) -> str:
        """All the sentences in a format of `dyparse parse --output`."""
        return _native.render(self, output)

    def to_pandas(self) -> "pandas.DataFrame":
        """A table with a row for each word, as `dyparse.to_pandas` makes it."""
        return _frame(_native.columns(self))

    def _repr_html_(self) -> str:
        parts = [
            f"<div style='overflow-x:auto'>{s.to_svg()}</div>" for s in self[:_DRAWN_SENTENCES]
        ]
        if len(self) > _DRAWN_SENTENCES:
            parts.append(f"<p>and {len(self) - _DRAWN_SENTENCES} more sentences</p>")
        return "".join(parts)


def to_pandas(documents: Document | Iterable[Document]) -> "pandas.DataFrame":
    """A table with a row for each word, and the columns of `dyparse parse --output parquet`.

    Among several documents, one without an ID gets its position from 0 as its `doc_id`.
    """
    if isinstance(documents, Document):
        return documents.to_pandas()
    merged = {name: (is_number, values) for name, is_number, values in _native.columns([])}
    for position, document in enumerate(documents):
        rows = len(merged["id"][1])
        for name, is_number, values in _native.columns(document):
            if name == "doc_id":
                values = [str(position) if value is None else value for value in values]
            column = merged.setdefault(name, (is_number, []))[1]
            column.extend([None] * (rows - len(column)))
            column.extend(values)
    rows = len(merged["id"][1])
    return _frame(
        (name, is_number, values + [None] * (rows - len(values)))
        for name, (is_number, values) in merged.items()
    )


def _frame(columns: Iterable[tuple[str, bool, list[str | int | None]]]) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError("`to_pandas` needs pandas: pip install pandas") from error
    return pandas.DataFrame(
        {
            name: pandas.array(values, dtype="Int64" if is_number else "string")
            for name, is_number, values in columns
        }
    )


def read_conllu(
    path: Path,
    *,
    encoding: str | None = None,
    skip_errors: bool = False,
    multiple_roots_okay: bool = False,
) -> Document:
    """Reads a CoNLL-U or CoNLL-X file, compressed or not.

    `encoding` is that of a file which is not UTF-8 and has no byte order mark. `skip_errors` leaves
    out each sentence that cannot be read, with a warning. `multiple_roots_okay` lets `train` and
    `evaluate` take sentences in which several words have the head 0.
    """
    if encoding is not None:
        with contextlib.suppress(LookupError):
            encoding = _ENCODINGS.get(codecs.lookup(encoding).name, encoding)
    return Document(_native.read_conllu(path, encoding, skip_errors, multiple_roots_okay))


def gather(
    treebank: Treebank, read: Callable[[Path], Document], *, allow_empty: bool = False
) -> list[Sentence]:
    """The sentences of a file, or of a mixture of files and sentences."""
    sentences = []
    for item in [treebank] if isinstance(treebank, str | os.PathLike | Sentence) else treebank:
        if isinstance(item, Sentence):
            sentences.append(item)
        elif (document := read(item)) or allow_empty:
            sentences.extend(document)
        else:
            raise Error(f"{os.fspath(item)} holds no sentence")
    return sentences


def evaluate(
    gold: Treebank,
    system: Treebank,
    *,
    encoding: str | None = None,
    multiple_roots_okay: bool = False,
) -> dict[str, dict[str, float]]:
    """Scores sentences or files as `dyparse eval --json` does: `scores["LAS"]["f1"]`.

    Files are read as by `read_conllu`.
    """
    read = partial(read_conllu, encoding=encoding, multiple_roots_okay=multiple_roots_okay)
    expected, found = gather(gold, read), gather(system, read, allow_empty=True)
    if not expected:
        raise Error("there are no gold sentences to score against")
    for name, sentences, fate in [
        ("gold", expected, "are left out of the attachment scores"),
        ("system", found, "count as attached wrongly"),
    ]:
        if count := sum(word.head is None for sentence in sentences for word in sentence):
            logging.getLogger("dyparse").warning(
                "%s words without a HEAD (%d) %s", name, count, fate
            )
    scores: dict[str, dict[str, float]] = json.loads(_native.evaluate(expected, found))
    return scores
