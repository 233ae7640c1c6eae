"""A trainable pipeline from raw text to Universal Dependencies.

>>> nlp = dyparse.load()
>>> print(nlp("The bread is warm.").to_conllu())
"""

from . import _fork, _native
from ._document import Document, evaluate, read_conllu, to_pandas
from ._native import Error, Sentence, Word
from ._pipeline import Options, Pipeline, load
from ._train import train

_fork.finish_set_up()

__version__ = _native.VERSION
__all__ = [
    "Document",
    "Error",
    "Options",
    "Pipeline",
    "Sentence",
    "Word",
    "evaluate",
    "load",
    "read_conllu",
    "to_pandas",
    "train",
]
