"""Enhanced dependencies."""

from pathlib import Path

import dyparse

GRAPHS = Path(__file__).parents[2] / "tests/fixtures/graphs.conllu"


def test_a_word_lists_its_enhanced_arcs():
    sentences = list(dyparse.read_conllu(GRAPHS))
    assert sentences[1].words[1].enhanced == [(3, "nsubj"), (5, "nsubj:xsubj")]
    assert sentences[4].words[5].enhanced == [("5.1", "obj")]


def test_a_trained_model_writes_graphs():
    model = dyparse.train(GRAPHS, only=["tagger", "parser"], grammar="enhanced")
    (sentence,) = model([["Birds", "fly"]])
    assert all(word.enhanced for word in sentence.words)
