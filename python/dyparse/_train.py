"""Training."""

import os
from collections.abc import Iterator, Mapping
from functools import partial

from . import _native
from ._document import Path, Treebank, gather, read_conllu
from ._pipeline import Pipeline

_PROGRAMS = (
    "grammar",
    "constraints",
    "features",
    "graph_grammar",
    "graph_features",
    "tagger_features",
    "tokenizer_features",
    "joint_features",
)


def train(
    treebank: Treebank,
    *,
    dev: Treebank | None = None,
    config: Path | None = None,
    start_from: Pipeline | Path | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    multiple_roots_okay: bool = False,
    **settings: object,
) -> Pipeline:
    """Trains a model on files or sentences. Progress goes to the logger `dyparse`.

    `settings` are the keys of the TOML file `config`, and override it; a table is a dict. `beam`
    may be just its width. `grammar`, `features` and `constraints` are a shipped name, a path, or
    source text, which is any string with a line break in it. Files are read as by `read_conllu`,
    and the setting `skip_invalid` leaves out their faulty sentences.
    """
    if isinstance(width := settings.get("beam"), int):
        settings["beam"] = {"width": width}
    if threads is not None and threads < 1:
        raise _native.Error("`threads` must be at least 1")
    earlier: _native.Model | None
    if isinstance(start_from, Pipeline):
        earlier, folders = start_from._model(), start_from._encoders
    else:
        earlier, folders = None if start_from is None else _native.Model.open(start_from), []
    # `epochs` comes first, so that a step's own number wins in any order of the keywords.
    assignments = sorted(_assignments(settings), key=lambda pair: pair[0] != "epochs")
    resolved = _native.Config(config, assignments, earlier)
    read = partial(
        read_conllu,
        encoding=encoding,
        skip_errors=resolved.skips_invalid(),
        multiple_roots_okay=multiple_roots_okay,
    )
    sentences, dev_sentences = gather(treebank, read), None if dev is None else gather(dev, read)
    model = _native.train(sentences, dev_sentences, resolved, earlier, threads)
    if encoder := resolved.encoder():
        folders = [encoder] if os.path.isdir(encoder) else []
    return Pipeline([model], {}, False, folders)


def _assignments(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        key = prefix + name
        if key in _PROGRAMS and isinstance(value, str) and "\n" in value:
            yield key, {"text": value}
        elif key not in _PROGRAMS and isinstance(value, Mapping):
            yield from _assignments(value, f"{key}.")
        elif value is not None:
            yield key, value
