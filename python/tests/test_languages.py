"""Models that `dyparse get` has installed."""

import pickle
import shutil

import pytest
from support import FRENCH, TEST, TEXT, TRAIN, command, parse

import dyparse


def test_an_installed_model_is_found_by_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("DYPARSE_CACHE", str(tmp_path / "cache"))
    with pytest.raises(dyparse.Error, match="dyparse get hu"):
        dyparse.load(lang="Hungarian")

    treebank = tmp_path / "mirror" / "UD_Hungarian-Szeged"
    treebank.mkdir(parents=True)
    shutil.copy(TRAIN, treebank / "hu_szeged-ud-train.conllu")
    shutil.copy(TEST, treebank / "hu_szeged-ud-dev.conllu")
    path = command("get", "hu", "--mirror", treebank.parent, "--epochs", 1).strip()
    expected = parse(path, TEXT)
    for name in ["hu", "hun", "Hungarian", "hu_szeged"]:
        nlp = dyparse.load(lang=name)
        assert (nlp.language, nlp(TEXT).to_conllu()) == ("hu", expected)
    assert "non-commercial" in pickle.loads(pickle.dumps(nlp)).info()
    assert "hu_szeged for fi" in dyparse.load(lang="fi", back_off=["hu"])(TEXT).to_conllu()


def test_english_is_built_in_and_a_misspelt_name_gets_a_suggestion():
    nlp = dyparse.load(lang="en")
    assert nlp.info() == dyparse.load().info()
    assert nlp(" ".join(FRENCH * 4))
    with pytest.raises(dyparse.Error, match="Hungarian"):
        dyparse.load(lang="hungrian")
