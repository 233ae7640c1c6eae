"""The tests run against the installed wheel, and its `dyparse` command."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support import TRAIN, Server, command

import dyparse


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory: pytest.TempPathFactory):
    """Keeps the user's installed models out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DYPARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("models") / "sample.dyp"
    command("train", TRAIN, "-o", path, "--epochs", "4")
    return path


@pytest.fixture(scope="session")
def models(model: Path) -> Path:
    """A folder with `sample`, and `graph`, which is an MST parser alone."""
    options = "--only", "parser", "--backend", "mst", "--epochs", "2"
    command("train", TRAIN, "-o", model.with_name("graph.dyp"), *options)
    return model.parent


@pytest.fixture(scope="session")
def nlp(model: Path) -> dyparse.Pipeline:
    return dyparse.load(model)


@pytest.fixture(scope="session")
def server(model: Path, models: Path):
    with Server("-m", model, "-m", models / "graph.dyp") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def pytest_make_parametrize_id(val: object) -> str | None:
    return repr(val)[:40] if isinstance(val, str | bytes | dict) else None
