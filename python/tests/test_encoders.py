"""Models that read a pretrained encoder, in Python and in the server."""

import pickle
import subprocess
import sys

import pytest
from support import ROOT, TEST, TEXT, TRAIN, Server, parse

import dyparse

ENCODERS = ROOT / "tests/fixtures/encoders"
FOLDER = ENCODERS / "xlm-roberta"


@pytest.fixture(scope="module")
def trained() -> dyparse.Pipeline:
    sizes = {"embedding": 16, "characters": 0, "size": 16}
    return dyparse.train(TRAIN, dev=TEST, encoder=FOLDER, epochs=3, neural=sizes)


def test_every_way_to_run_the_model_gives_the_same_trees(trained, tmp_path):
    trained.save(path := tmp_path / "model.dyp")
    expected = parse(path, TEXT, "--encoder", FOLDER)
    assert trained(TEXT).to_conllu() == expected
    assert dyparse.load(path, encoder=FOLDER)(TEXT).to_conllu() == expected
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(sys.argv[1]).to_conllu())"
    copied = subprocess.check_output(
        [sys.executable, "-c", code, TEXT], input=pickle.dumps(trained)
    )
    assert copied.decode() == expected + "\n"
    with Server("-m", path, "--encoder", FOLDER) as server:
        assert server.process(data=TEXT, tokenizer="", tagger="", parser="") == expected


def test_a_missing_or_wrong_encoder_is_an_error(trained, tmp_path):
    trained.save(path := tmp_path / "model.dyp")
    with pytest.raises(dyparse.Error, match="the folder `xlm-roberta`"):
        dyparse.load(path)
    with pytest.raises(dyparse.Error, match="another checksum"):
        dyparse.load(path, encoder=ENCODERS / "bert")
