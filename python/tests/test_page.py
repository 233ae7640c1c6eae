"""The front page and the drawings, in the Chromium that is on PATH."""

import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import TEST, TEXT, parse

MARKUP = ["<script>alert(1)</script>", "<img/src=x/onerror=alert(2)>", "</svg></figure>", "&amp;"]
HEBREW = ["החתול", "ישן", "על", "הספה"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, server):
    """Fails the test if the page loads anything foreign, opens a dialog or breaks its policy."""
    page, faults = browser.new_page(), []
    page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.goto(server.url)
    yield page
    page.close()
    assert not faults


def submit(page, text, input="text", outcome="sentence"):
    expect(page.locator("#parse")).to_be_enabled()
    page.select_option("#input", input)
    page.fill("#text", text)
    page.press("#text", "Control+Enter")
    expect(page.locator("#status")).to_contain_text(outcome)


def forms(page):
    return page.locator("figure g text:first-of-type")


def test_it_draws_tags_arcs_and_confidence(page, nlp):
    submit(page, TEXT)
    document = nlp(TEXT)
    words = [word for sentence in document for word in sentence]
    assert page.locator("figure svg").count() == len(document)
    assert forms(page).all_text_contents() == [word.form for word in words]
    tags = page.locator("figure g text:last-of-type").all_text_contents()
    assert tags == [word.upos for word in words]
    labels = page.locator("figure text", has_text="%").all_text_contents()
    assert sorted(label.split()[0] for label in labels) == sorted(word.deprel for word in words)


@pytest.mark.parametrize(("button", "output"), [("CoNLL-U", "conllu"), ("SVG", "svg")])
def test_downloads_are_of_the_trees_on_show(page, model, button, output):
    submit(page, TEXT)
    page.fill("#text", "Something else.")
    with page.expect_download() as download:
        page.get_by_text(f"Download {button}").click()
    assert download.value.suggested_filename == f"dyparse.{output}"
    saved = Path(download.value.path()).read_text(encoding="utf-8")
    assert saved == parse(model, TEXT, "--confidence", "--output", output)


def test_markup_stays_text(page):
    submit(page, " ".join(MARKUP), "horizontal")
    assert forms(page).all_text_contents() == MARKUP
    assert page.locator("main script, main img").count() == 0


@pytest.mark.parametrize("output", ["html", "svg"])
def test_markup_stays_text_in_files(page, model, output):
    page.goto("about:blank")
    page.set_content(parse(model, " ".join(MARKUP), "--input", "horizontal", "--output", output))
    assert set(MARKUP) <= set(page.locator("svg text").all_text_contents())
    assert page.locator("script, img").count() == 0


def test_a_right_to_left_sentence_starts_on_the_right(page):
    submit(page, " ".join(HEBREW), "horizontal")
    assert forms(page).all_text_contents() == HEBREW
    boxes = [form.bounding_box() for form in forms(page).all()]
    assert all(b["x"] + b["width"] < a["x"] for a, b in pairwise(boxes))


def test_a_model_without_confidence_or_a_tokenizer(page):
    page.select_option("#model", "graph")
    expect(page.locator("#input")).to_have_value("conllu")
    submit(page, TEST.read_text(encoding="utf-8"), "conllu")
    assert page.locator("figure text", has_text="root").count() > 0
    assert page.locator("figure text", has_text="%").count() == 0


def test_a_refusal_is_shown(page):
    submit(page, "<b>No columns</b>", "conllu", outcome="line 1")
    expect(page.locator("#downloads")).to_be_hidden()
