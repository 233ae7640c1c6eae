"""dyparse's analyses as spaCy's `Doc`."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import spacy
import srsly  # type: ignore[import-untyped]
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS  # type: ignore[import-not-found]
from spacy.tokens import Doc
from spacy.vocab import Vocab

from . import Document, Error, Pipeline, Sentence, Word, _native, load

__all__ = ["Tokenizer", "language", "to_doc"]


def language(pipeline: Pipeline | None = None, lang: str | None = None) -> Language:
    """A spaCy pipeline that starts with dyparse, by default with the built-in English model.

    `lang` chooses spaCy's stop words and noun chunks. With a pipeline, its default is `xx`.
    """
    config = {"nlp": {"tokenizer": {"@tokenizers": "dyparse.Tokenizer.v1"}}}
    nlp = spacy.blank(lang or ("en" if pipeline is None else "xx"), config=config)
    nlp.tokenizer = Tokenizer(nlp.vocab, pipeline)
    return nlp


class Tokenizer:
    """Stands in the place of spaCy's tokenizer, and runs all of dyparse's steps there."""

    def __init__(self, vocab: Vocab, pipeline: Pipeline | None = None) -> None:
        self.vocab = vocab
        if pipeline is not None:
            self.pipeline = pipeline

    @cached_property
    def pipeline(self) -> Pipeline:
        return load()

    def __call__(self, text: str) -> Doc:
        return to_doc(self.pipeline(text), self.vocab)

    def pipe(self, texts: Iterable[str], batch_size: int = 2000) -> Iterator[Doc]:
        """Like `Pipeline.pipe`, it uses all threads."""
        documents = self.pipeline.pipe(texts, batch_size=batch_size)
        return (to_doc(document, self.vocab) for document in documents)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        models = [model.to_bytes() for model in self.pipeline._models]
        return bytes(srsly.msgpack_dumps({"models": models, "options": self.pipeline._options}))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Tokenizer:
        saved = srsly.msgpack_loads(data)
        self.pipeline = Pipeline(
            [_native.Model(data, None) for data in saved["models"]], saved["options"]
        )
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Tokenizer:
        return self.from_bytes(Path(path).read_bytes())


def tokenizer_factory() -> Callable[[Language], Tokenizer]:
    """The entry point `dyparse.Tokenizer.v1`, by which `spacy.load` finds the tokenizer."""
    return lambda nlp: Tokenizer(nlp.vocab)


@dataclass
class _Token:
    """A stretch of the text, and the words in it. It has none if it is white space."""

    start: int
    end: int
    words: list[Word]
    space: bool = False

    @cached_property
    def word(self) -> Word | None:
        """The word that speaks for the token. Being nearest the root, it closes no cycle."""
        if len(self.words) == 1:
            return self.words[0]
        return min(self.words, key=_depth, default=None)


def to_doc(document: Document, vocab: Vocab) -> Doc:
    """A `Doc` of exactly the document's text."""
    text = document.text
    if text is None:
        text = " ".join(sentence.text for sentence in document)
    tokens = list(_with_spaces(_tokens(document, text), text))
    words = [token.word for token in tokens]
    places = {word: index for index, token in enumerate(tokens) for word in token.words}
    starts = [False] * len(tokens)
    for number, sentence in enumerate(document):
        starts[places[sentence[0]] if number else 0] = True
    parsed = bool(places) and all(word.head is not None for word in places)
    return Doc(
        vocab,
        words=[text[token.start : token.end] for token in tokens],
        spaces=[token.space for token in tokens],
        lemmas=[" ".join(word.lemma for word in token.words if word.lemma) for token in tokens],
        pos=[_pos(word) for word in words],
        tags=[(word.xpos or word.upos or "") if word else "_SP" for word in words],
        morphs=[_morph(token) for token in tokens],
        heads=[_head(word, index, places) for index, word in enumerate(words)] if parsed else None,
        deps=[_label(word) for word in words] if parsed else None,
        sent_starts=None if parsed else [start or -1 for start in starts],
    )


def _depth(word: Word) -> int:
    sentence, depth = word.sentence, 0
    while word.head and depth < len(sentence):
        word, depth = sentence[word.head - 1], depth + 1
    return depth


def _pos(word: Word | None) -> str:
    if word is None:
        return "SPACE"
    return word.upos if word.upos and word.upos in UNIVERSAL_TAGS else ""


def _morph(token: _Token) -> str:
    features: dict[str, str] = {}
    for word in sorted(token.words, key=lambda word: word == token.word):
        features |= word.feats
    # spaCy takes only pairs.
    return "|".join(f"{name}={value}" for name, value in features.items() if value)


def _head(word: Word | None, index: int, places: dict[Word, int]) -> int:
    if word is None:
        return index - 1 if index else 1
    return places[word.sentence[word.head - 1]] if word.head else index


def _label(word: Word | None) -> str:
    return "ROOT" if word and word.head == 0 else (word and word.deprel) or "dep"


def _written(sentence: Sentence) -> Iterator[tuple[str, list[Word]]]:
    """The form and the words of each token."""
    multiwords = {first: (last, form) for first, last, form in sentence.multiwords}
    words, done = sentence.words, 0
    while done < len(words):
        last, form = multiwords.get(done + 1, (done + 1, words[done].form))
        yield form, words[done:last]
        done = last


def _tokens(document: Document, text: str) -> Iterator[_Token]:
    """One for each word, but one for a whole multiword token that its words do not spell."""
    end = 0
    for sentence in document:
        for form, words in _written(sentence):
            first = words[0]
            if document.text is None or first.start is None or first.end is None:
                start = text.index(form, end)
                end = start + len(form)
            elif first.start < end:
                raise Error("sentences overlap, as with `k_best`, and a Doc holds one analysis")
            else:
                start, end = first.start, first.end
            yield from _divide(_Token(start, end, words), text)


def _divide(token: _Token, text: str) -> list[_Token]:
    if len(token.words) == 1:
        return [token]
    parts, start = [], token.start
    for word in token.words:
        for form in (word.form, unicodedata.normalize("NFD", word.form)):
            if _fold(text[start : start + len(form)]) == _fold(form):
                parts.append(_Token(start, start + len(form), [word]))
                start += len(form)
                break
        else:
            return [token]
    return parts if start == token.end else [token]


def _fold(form: str) -> str:
    return form.lower().replace("\u2019", "'")


def _with_spaces(tokens: Iterable[_Token], text: str) -> Iterator[_Token]:
    """Adds the gaps as spaCy has them: one space belongs to a token, and the rest is a token."""
    end = 0
    for token in tokens:
        if end < token.start:
            yield _Token(end, token.start, [])
        token.space = text.startswith(" ", token.end)
        end = token.end + token.space
        yield token
    if end < len(text):
        yield _Token(end, len(text), [])
