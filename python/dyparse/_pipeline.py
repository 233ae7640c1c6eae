"""A model with its options, ready to annotate."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypedDict

from . import _native
from ._document import Document, Path
from ._native import Error, Sentence

if TYPE_CHECKING:
    from typing_extensions import Unpack

Text = str | Iterable[Sentence | Sequence[str]]

# A batch is long enough that its threads seldom wait for one another.
_BATCH_CHARACTERS = 1 << 18
# In these formats, offsets count in the string that was given.
_FORMATS_WITH_OFFSETS = ("text", "lines", "xml", "tei", "html", "markdown")


class Options(TypedDict, total=False):
    """The options of `dyparse parse`."""

    only: Sequence[str] | None
    text_field: str | None
    id_field: str | None
    keep_fields: Sequence[str]
    retag: bool
    keep_arcs: bool
    fill: bool
    beam: int | None
    threshold: float | None
    no_merge: bool
    no_joint: bool
    no_constraints: bool
    confidence: bool
    k_best: int | None
    ranges: bool
    normalized_spaces: bool
    drop_enhanced: bool
    keep_enhanced: bool
    skip_errors: bool
    threads: int | None


class Pipeline:
    """Annotates text. It comes from `load` or `train`, and can be pickled and shared by threads."""

    def __init__(
        self,
        models: Sequence[_native.Model],
        options: Options,
        is_default: bool = False,
        encoders: Sequence[Path] = (),
    ) -> None:
        self._models = list(models)
        self._options = options
        # The user named no model, and got the built-in one.
        self._is_default = is_default
        # A pickled copy loads its encoders again, perhaps in another working folder.
        self._encoders = [os.path.abspath(folder) for folder in encoders]
        self._annotator = _native.Annotator(self._models, options, is_default, self._encoders)

    def __call__(self, text: Text, *, input: str = "text") -> Document:
        """Annotates a string in the format `input`, or a list of sentences.

        Each sentence of a list is a list of tokens, or a `Sentence`.
        """
        (document,) = self._run([_encode(text, input)])
        return document

    def pipe(
        self, texts: Iterable[Text], *, input: str = "text", batch_size: int = 2000
    ) -> Iterator[Document]:
        """Annotates each text on all threads, and yields the results in order.

        It reads at most `batch_size` texts ahead.
        """
        if isinstance(texts, str):
            raise TypeError("`pipe` takes many texts; call the pipeline itself on one")
        if batch_size < 1:
            raise Error("`batch_size` must be at least 1")
        batches = _batches((_encode(text, input) for text in texts), batch_size)
        return (
            document
            for number, batch in enumerate(batches)
            for document in self._run(batch, is_opening=number == 0)
        )

    def with_options(self, **options: Unpack[Options]) -> Pipeline:
        """A pipeline that shares this one's model, with some options changed."""
        return Pipeline(self._models, self._options | options, self._is_default, self._encoders)

    @property
    def steps(self) -> list[str]:
        """Which of `tokenizer`, `tagger` and `parser` the model has."""
        return list(dict.fromkeys(step for model in self._models for step in model.steps()))

    @property
    def language(self) -> str | None:
        """The ISO 639 code of the model's language, if its training knew that."""
        return next(filter(None, (model.language() for model in self._models)), None)

    def info(self) -> str:
        """What `dyparse info` shows."""
        return "\n".join(map(str, self._models))

    def save(self, path: Path) -> None:
        """Writes the model file. It replaces only a model or an empty file, and only on success."""
        self._model().save(path)

    def _model(self) -> _native.Model:
        if len(self._models) > 1:
            raise Error("this pipeline blends several models, and one is needed")
        return self._models[0]

    def _tokenizer_alone(self) -> Pipeline:
        options = Options(
            only=["tokenizer"],
            skip_errors=self._options.get("skip_errors", False),
            threads=self._options.get("threads"),
        )
        return Pipeline(self._models, options, self._is_default, self._encoders)

    def _run(self, batch: list[tuple[str, str]], *, is_opening: bool = False) -> Iterator[Document]:
        results, error = self._annotator.run(batch)
        if is_opening:
            self._annotator.check_opening([sentence for text in results for sentence in text])
        for sentences, (text, input) in zip(results, batch, strict=False):
            yield Document(sentences, text if input in _FORMATS_WITH_OFFSETS else None)
        if error:
            raise error

    def __reduce__(self) -> tuple[object, ...]:
        return Pipeline, (self._models, self._options, self._is_default, self._encoders)

    def __repr__(self) -> str:
        return f"<Pipeline {', '.join(self.steps)}>"


def load(
    path: Path | Sequence[Path] | None = None,
    *,
    lang: str | None = None,
    back_off: Sequence[str] = (),
    encoder: Path | Sequence[Path] = (),
    **options: Unpack[Options],
) -> Pipeline:
    """Opens a model file, an installed model or the built-in one. Several files vote on each arc.

    Without `path` and `lang`, text that is plainly not English is refused. The name `english` gives
    the built-in model without that check.

    `lang` opens the model that `dyparse get` has installed for a language or a treebank. With
    `path` too, it chooses from that folder instead. `back_off` names the models to try next.

    A model that was trained with a pretrained encoder downloads it, unless `encoder` is its folder.
    """
    encoders = [encoder] if isinstance(encoder, str | os.PathLike) else encoder
    paths = [path] if isinstance(path, str | os.PathLike) else path
    if back_off and lang is None:
        raise Error("`back_off` needs `lang`")
    if paths is None and lang is not None:
        return Pipeline([_native.Model.installed(lang, back_off)], options, False, encoders)
    if paths is None:
        return Pipeline([_native.Model.english()], options, True, encoders)
    if lang is None:
        models = [_native.Model.open(file) for file in paths]
    else:
        models = [_native.Model.select(folder, lang, back_off) for folder in paths]
    return Pipeline(models, options, False, encoders)


def _batches(texts: Iterator[tuple[str, str]], size: int) -> Iterator[list[tuple[str, str]]]:
    batch, characters = [], 0
    try:
        for text in texts:
            batch.append(text)
            characters += len(text[0])
            if len(batch) >= size or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except Exception:
        # The texts before a faulty one still get their results.
        yield batch
        raise
    yield batch


def _encode(text: Text, input: str) -> tuple[str, str]:
    """`text` as a string, and the name of its format."""
    if isinstance(text, str):
        return text, input
    if isinstance(text, bytes | Sentence) or not isinstance(text, Iterable):
        raise TypeError(f"expected a str or a list of sentences, not {type(text).__name__}")
    return "".join(map(_conllu, text)), "conllu"


def _conllu(sentence: Sentence | Sequence[str]) -> str:
    if isinstance(sentence, Sentence):
        return sentence.to_conllu()
    if isinstance(sentence, str):
        raise TypeError("a list of strings is ambiguous: pass [tokens], or use `pipe(texts)`")
    lines = []
    for number, form in enumerate(sentence, 1):
        if not isinstance(form, str):
            raise TypeError(f"a token must be a str, not {type(form).__name__}")
        if not form or form != form.strip() or any(c in form for c in "\t\r\n"):
            raise Error(f"the token {form!r} is empty, or has spaces that CoNLL-U cannot hold")
        lines.append(f"{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t_\n")
    if not lines:
        raise Error("a sentence has no tokens")
    return "".join(lines) + "\n"
