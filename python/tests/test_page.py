"""The front page and the drawings, in the Chromium that is on PATH."""

import signal
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import FRENCH, TEST, TEXT, Server, parse

MARKUP = ["<script>alert(1)</script>", "<img/src=x/onerror=alert(2)>", "</svg></figure>", "&amp;"]
PHONE = {"width": 390, "height": 844}
ANNOTATED = """# text = Dogs bark loudly
1\tDogs\tmy-lemma\tINTJ\t_\tNumber=Dual\t3\tvocative\t_\t_
2\tbark\tbark\tSYM\t_\t_\t1\tlist\t_\t_
3\tloudly\tloudly\tX\t_\t_\t0\troot\t_\t_"""
LONG_WORDS = [
    "அவர்கள் பல்கலைக்கழகங்களில் படித்துக்கொண்டிருக்கிறார்கள் மேற்கொள்ளப்பட்டுள்ளன ஔவையாரோடு",
    "വിദ്യാർത്ഥികളോടൊപ്പം സർവ്വകലാശാലകളിലേക്ക് ഔദ്യോഗികമായി",
    "విశ్వవిద్యాలయములలో ವಿಶ್ವವಿದ್ಯಾಲಯಗಳಲ್ಲಿಯೂ විශ්වවිද්‍යාලයේදී বিশ্ববিদ্যালয়গুলোতে विश्वविद्यालयों",
    "တက္ကသိုလ်ကျောင်းသားများ សាកលវិទ្យាល័យ มหาวิทยาลัยเชียงใหม่ የዩኒቨርሲቲዎቻችን უნივერსიტეტებში",
    "WWWWWWWWWWWW mmmmmmmmmmmm защищающимися 国际化大都市建设",
]
# The left edge of each of the words, where the browser puts them in a line like the text box's.
EDGES_IN_A_TEXT_BOX = """words => {
    const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
    const line = document.body.appendChild(make("p", {dir: "auto"}));
    const spans = words.map(word => make("span", {textContent: word}));
    spans.forEach(span => line.append(span, " "));
    return spans.map(span => span.getBoundingClientRect().left);
}"""

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser, server):
    """Fails the test if the page loads anything foreign, opens a dialog or breaks its policy."""
    page, faults = browser.new_page(has_touch=True), []
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.goto(server.url)
    yield page
    page.close()
    assert not faults


def submit(page, text, input="text", outcome="sentence"):
    expect(page.locator("#model option").first).to_be_attached()
    page.select_option("#input", input)
    page.fill("#text", text)
    page.press("#text", "Control+Enter")
    expect(page.locator("#status")).to_contain_text(outcome)


def forms(page):
    return page.locator("[data-word] text:first-of-type")


def boxes(locator):
    return locator.evaluate_all("all => all.map(it => it.getBoundingClientRect().toJSON())")


def details(page):
    names, values = (page.locator(f"dl:visible {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def download(page, button):
    with page.expect_download() as started:
        page.get_by_text(f"Download {button}").click()
    return started.value.suggested_filename, Path(started.value.path()).read_text(encoding="utf-8")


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
    expect(page.locator("#legend")).to_contain_text("amber below 80%, red below 50%")
    expect(page.locator("#legend")).to_be_visible()


def test_trees_and_downloads_outlive_the_server(page, model):
    with Server("-m", model) as server:
        page.goto(server.url)
        submit(page, TEXT)
        shown = forms(page).all_text_contents()
    submit(page, "Something else.", outcome="The server does not answer")
    assert forms(page).all_text_contents() == shown
    for button, output in [("CoNLL-U", "conllu"), ("SVG", "svg")]:
        expected = parse(model, TEXT, "--confidence", "--output", output)
        assert download(page, button) == (f"dyparse.{output}", expected)


def test_a_request_to_a_hanging_server_can_be_cancelled(page, model):
    with Server("-m", model) as server:
        page.goto(server.url)
        submit(page, "One two", "horizontal")
        server.child.send_signal(signal.SIGSTOP)
        submit(page, "Three", "horizontal", outcome="Parsing")
        page.click("#cancel")
        expect(page.locator("#status")).to_have_text("Cancelled.")
        assert forms(page).all_text_contents() == ["One", "two"]
        server.child.send_signal(signal.SIGCONT)
        submit(page, "Four", "horizontal")
        assert forms(page).all_text_contents() == ["Four"]
        expect(page.locator("#cancel")).to_be_hidden()


def test_a_page_of_another_site_is_refused(page, server, model):
    """The other site is a second server, whose policy for its own page is set aside."""
    with Server("-m", model) as other:
        visitor = page.context.browser.new_page(bypass_csp=True)
        visitor.goto(other.url)
        url = f"{server.url}/process?tokenizer&data=a"
        for script in [
            "url => fetch(url, {method: 'POST', mode: 'no-cors'}).then(() => {})",
            "url => { location = url }",
        ]:
            with visitor.expect_response(url) as answer:
                visitor.evaluate(script, url)
            assert answer.value.status == 403
        visitor.close()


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


@pytest.mark.parametrize(
    "text",
    [
        "החתול ( שלי ) ישן על 2 3 ספות .",
        "قرأت The Lord of the Rings أمس .",
        "Google היא חברה גדולה",
        "He met \u2068שרה כהן\u2069 today",
        "ראה \u202aC ++\u202c כאן",
    ],
)
def test_words_stand_as_in_the_text_box(page, text):
    submit(page, text, "text")
    words = forms(page).all_text_contents()
    assert "".join(words) == text.replace(" ", "")
    assert "\ufffd" not in page.inner_text("main")
    drawn, typed = (
        [box["x"] for box in boxes(forms(page))],
        page.evaluate(EDGES_IN_A_TEXT_BOX, words),
    )
    indices = range(len(words))
    assert sorted(indices, key=drawn.__getitem__) == sorted(indices, key=typed.__getitem__)


def test_brackets_are_mirrored_in_right_to_left_text(page):
    submit(page, "שלום ( עולם ) .\nHello ( world ) .", "horizontal")
    brackets = forms(page).filter(has_text="(")
    directions = brackets.evaluate_all("all => all.map(it => getComputedStyle(it).direction)")
    assert directions == ["rtl", "ltr"]


def test_long_words_do_not_overlap_in_a_saved_picture(page, model):
    page.goto("about:blank")
    options = "--input", "horizontal", "--only", "tagger", "--output", "svg"
    page.set_content(parse(model, " ".join(LONG_WORDS), *options))
    assert all(a["right"] < b["left"] for a, b in pairwise(boxes(forms(page))))


def test_words_do_not_overlap_in_a_font_of_any_width(page):
    page.evaluate("document.styleSheets[0].insertRule('[data-word] text { font-size: 40px }')")
    submit(page, LONG_WORDS[0], "horizontal")
    assert all(a["right"] < b["left"] + 2 for a, b in pairwise(boxes(forms(page))))


def test_pasted_annotation_is_shown_as_given_until_parsed_anew(page):
    submit(page, ANNOTATED, outcome="as given")
    expect(page.locator("#input")).to_have_value("conllu")
    assert ANNOTATED in download(page, "CoNLL-U")[1]
    expect(page.locator("#legend")).to_be_hidden()
    page.check("#anew")
    expect(page.locator("#legend")).to_be_visible()
    assert "my-lemma" not in download(page, "CoNLL-U")[1]
    page.fill("#text", TEXT)
    expect(page.locator("#input")).to_have_value("text")


def test_pasted_tags_are_kept_and_get_a_tree(page):
    submit(page, "1\tDogs\tmy-lemma\tNOUN\t_\t_\t_\t_\t_\t_", outcome="as given")
    assert "\tmy-lemma\tNOUN\t_\t_\t0\troot\t" in download(page, "CoNLL-U")[1]


def test_a_word_is_selected_by_touch_or_keyboard(page):
    def marked(selector, attribute):
        return page.locator(selector).get_attribute(attribute)

    submit(page, ANNOTATED, "conllu")
    page.locator("[data-word]").first.tap()
    expected = {"Lemma": "my-lemma", "Features": "Number=Dual", "Head": "loudly"}
    assert expected.items() <= details(page).items()
    assert (marked(".head", "data-word"), marked("g.lit", "data-arc")) == ("3", "1")
    page.keyboard.press("Escape")
    assert details(page) == {}
    page.focus("#fit")
    for key, word in [("Tab", "Dogs"), ("ArrowRight", "bark"), ("ArrowUp", "Dogs")]:
        page.keyboard.press(key)
        assert details(page)["Word"] == word


def test_a_long_sentence_is_fitted_and_zoomed_on_a_phone(page):
    def width():
        return boxes(page.locator("svg"))[0]["width"]

    page.set_viewport_size(PHONE)
    submit(page, "the dog saw a cat and bread " * 10, "horizontal")
    assert width() > page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.tap("#fit")
    fitted = width()
    assert fitted < PHONE["width"]
    page.tap("#zoom-in")
    assert width() > fitted


def test_trees_are_drawn_as_they_come_into_view(page):
    page.select_option("#input", "horizontal")
    # Playwright's own way to fill the box takes many seconds for so many lines.
    page.locator("#text").evaluate("box => { box.value = 'The dog sleeps .\\n'.repeat(1000) }")
    page.click("#parse")
    expect(page.locator("figure")).to_have_count(1000)
    assert page.locator("svg").count() < 50
    page.locator("figure").last.scroll_into_view_if_needed()
    expect(page.locator("figure").last.locator("svg")).to_be_visible()
    assert download(page, "SVG")[1].count(">sleeps<") == 1000


def test_text_in_another_language_gets_a_warning(page):
    with Server() as server:
        page.goto(server.url)
        submit(page, " ".join(FRENCH * 4))
        expect(page.locator("#warnings")).to_contain_text("does not look like English")
        submit(page, "It works.", outcome="1 sentence.")
        expect(page.locator("#warnings")).to_be_empty()


def test_a_model_without_confidence_or_a_tokenizer(page):
    page.select_option("#model", "graph")
    expect(page.locator("#input")).to_have_value("conllu")
    submit(page, TEST.read_text(encoding="utf-8"), "conllu")
    assert page.locator("figure text", has_text="root").count() > 0
    assert page.locator("figure text", has_text="%").count() == 0


def test_a_refusal_is_shown_until_the_next_success(page):
    submit(page, "<b>No columns</b>", "conllu", outcome="Input menu")
    submit(page, "1\tToo few", "conllu", outcome="Line 1")
    expect(page.locator("#downloads")).to_be_hidden()
    submit(page, TEXT)
    expect(page.locator("#status.error")).to_have_count(0)
