"""The sentences of a text: reading, writing and scoring them."""

import json
import os
from collections.abc import Iterable

from . import _native
from ._native import Error, Sentence

Path = str | os.PathLike[str]
Treebank = Path | Iterable[Path | Sentence]

_DRAWN_SENTENCES = 50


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

    def _repr_html_(self) -> str:
        parts = [
            f"<div style='overflow-x:auto'>{s.to_svg()}</div>" for s in self[:_DRAWN_SENTENCES]
        ]
        if len(self) > _DRAWN_SENTENCES:
            parts.append(f"<p>and {len(self) - _DRAWN_SENTENCES} more sentences</p>")
        return "".join(parts)


def read_conllu(path: Path) -> Document:
    """Reads a CoNLL-U or CoNLL-X file, gzipped or not."""
    return Document(_native.read_conllu(path))


def gather(treebank: Treebank, *, allow_empty: bool = False) -> list[Sentence]:
    """The sentences of a file, or of a mixture of files and sentences."""
    sentences = []
    for item in [treebank] if isinstance(treebank, str | os.PathLike) else treebank:
        if isinstance(item, Sentence):
            sentences.append(item)
        elif (read := _native.read_conllu(item)) or allow_empty:
            sentences.extend(read)
        else:
            raise Error(f"{os.fspath(item)} holds no sentence")
    return sentences


def evaluate(gold: Treebank, system: Treebank) -> dict[str, dict[str, float]]:
    """Scores sentences or files as `dyparse eval --json` does: `scores["LAS"]["f1"]`."""
    report = _native.evaluate(gather(gold), gather(system, allow_empty=True))
    scores: dict[str, dict[str, float]] = json.loads(report)
    return scores
