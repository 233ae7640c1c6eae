"""The reports of `eval` and `audit`, in Chromium."""

import pytest
from support import TEST, TRAIN, command

MARKUP = "<img/src=x/onerror=alert(1)></svg></figure><script>alert(2)</script>&amp;"


@pytest.fixture
def open_report(browser):
    """Opens a file, and fails the test if it loads anything else or opens a dialog."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("request", lambda request: request.url.endswith(".html") or faults.append(request.url))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: faults.append(line.text))

    def open_report(path):
        page.goto(path.as_uri())
        assert page.locator("img, script").count() == 0
        return page

    yield open_report
    page.close()
    assert not faults


def changed(source, target, change):
    """A copy of a treebank in which `change` has edited the columns of the first word."""
    lines = source.read_text().split("\n")
    at = next(index for index, line in enumerate(lines) if line.startswith("1\t"))
    columns = lines[at].split("\t")
    for column, value in change.items():
        columns[column] = value
    target.write_text("\n".join([*lines[:at], "\t".join(columns), *lines[at + 1 :]]))
    return target


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_analysis_has_plots_and_trees_side_by_side(open_report, tmp_path):
    gold = changed(TEST, tmp_path / "gold.conllu", {2: MARKUP})
    system = changed(gold, tmp_path / "<b>system.conllu", {3: MARKUP, 7: MARKUP})
    command("eval", gold, system, "--train", TRAIN, "--html", tmp_path / "report.html")
    page = open_report(tmp_path / "report.html")
    assert "<b>system.conllu" in page.locator("p").first.inner_text()
    assert page.locator("th", has_text=MARKUP).count() == 4

    row = page.locator("tr", has_text="Sentences with all arcs right")
    bar, plot = (row.locator(name).bounding_box()["width"] for name in (".bar", ".plot"))
    assert row.locator("td").nth(1).inner_text() == "91.67" and 0.8 < bar / plot < 0.9167

    page.set_viewport_size({"width": 2000, "height": 900})
    left, right = (tree.bounding_box() for tree in page.locator("figure svg").all())
    assert left["x"] + left["width"] <= right["x"] and abs(left["y"] - right["y"]) < 1
    assert page.locator("figure svg").last.locator("rect[fill='#fee2e2']").count() == 1
    assert fits_a_phone(page)


def test_the_audit_shows_each_finding_as_given_and_as_suggested(open_report, tmp_path):
    treebank = changed(TRAIN, tmp_path / "treebank.conllu", {7: MARKUP})
    command("audit", treebank, "--html", tmp_path / "audit.html")
    page = open_report(tmp_path / "audit.html")
    finding = page.locator("figure", has_text=f"/1 is {MARKUP}; suggested")
    given, suggested = (tree.text_content() for tree in finding.locator("svg").all())
    assert MARKUP in given and MARKUP not in suggested
    assert fits_a_phone(page)
