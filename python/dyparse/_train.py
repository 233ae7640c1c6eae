"""Training."""

from collections.abc import Iterator, Mapping

from . import _native
from ._document import Path, Treebank, gather
from ._pipeline import Pipeline

_PROGRAMS = ("grammar", "features", "tagger_features", "tokenizer_features")


def train(
    treebank: Treebank,
    *,
    dev: Treebank | None = None,
    config: Path | None = None,
    start_from: Pipeline | None = None,
    threads: int | None = None,
    **settings: object,
) -> Pipeline:
    """Trains a model on files or sentences. Progress goes to the logger `dyparse`.

    `settings` are the keys of the TOML file `config`, and override it; a table is a dict. `beam`
    may be just its width. `grammar` and `features` are a shipped name, a path, or source text,
    which is any string with a line break in it.
    """
    if isinstance(width := settings.get("beam"), int):
        settings["beam"] = {"width": width}
    if threads is not None and threads < 1:
        raise _native.Error("`threads` must be at least 1")
    model = _native.train(
        gather(treebank),
        None if dev is None else gather(dev),
        config,
        list(_assignments(settings)),
        None if start_from is None else start_from._model(),
        threads,
    )
    return Pipeline([model], {})


def _assignments(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        key = prefix + name
        if key in _PROGRAMS and isinstance(value, str) and "\n" in value:
            yield key, {"text": value}
        elif key not in _PROGRAMS and isinstance(value, Mapping):
            yield from _assignments(value, f"{key}.")
        elif value is not None:
            yield key, value
