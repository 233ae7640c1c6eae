"""Keeps a child of `fork` from inheriting a lock that another thread holds.

The native module sets some values up when they are first used, under a lock and without the GIL. If
another thread forked just then, the child would wait for that lock for ever. Using each of them
during the import leaves none to be set up later.
"""

import contextlib
import errno  # noqa: F401 (the native module imports it)
import logging  # noqa: F401 (likewise)
import operator  # noqa: F401 (likewise)

from . import _native


def finish_set_up() -> None:
    _native.prepare_for_fork()
    sentence = _native.Sentence("1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    _ = sentence[:], sentence[0].feats, list(sentence), _native.render([sentence], "conllu")
    # An argument of the wrong type and an error of the library each take a path of their own.
    with contextlib.suppress(TypeError):
        _native.render([None], "conllu")  # type: ignore[list-item]
    with contextlib.suppress(_native.Error):
        options = {"only": ["parser"], "retag": False, "threshold": 0.0, "beam": 1}
        _native.Annotator([], options, check_language=False, encoders=[])
