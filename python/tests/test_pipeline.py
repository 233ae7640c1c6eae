import errno
import itertools
import json
import logging
import pickle
import signal
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pandas
import pytest
from support import (
    AWKWARD,
    FRENCH,
    INPUTS,
    PROGRAM,
    ROOT,
    TEST,
    TEXT,
    TEXTS,
    TRAIN,
    command,
    failure,
    parse,
)

import dyparse


def test_the_wheel_is_tested_and_not_the_checkout():
    assert not dyparse.__file__.startswith(str(ROOT / "python"))
    assert command("--version").split() == ["dyparse", dyparse.__version__]


def test_the_english_model_is_built_in():
    (sentence,) = dyparse.load()("The bread is warm.")
    assert [word.form for word in sentence] == ["The", "bread", "is", "warm", "."]
    assert sentence.to_conllu().endswith(command("parse", input=sentence.text).split("\n", 2)[2])


def test_another_language_is_refused_unless_the_model_is_named():
    default, french = dyparse.load(), " ".join(FRENCH * 4)
    for nlp in (default, default.with_options(beam=2), pickle.loads(pickle.dumps(default))):
        with pytest.raises(dyparse.Error, match="`english`"):
            nlp(french)
    with pytest.raises(dyparse.Error, match="`english`"):
        next(default.pipe(FRENCH * 4))
    assert len(default(FRENCH[0])) == 1
    assert len(list(default.pipe(TEXTS + FRENCH * 4, batch_size=len(TEXTS)))) == len(TEXTS) + 16
    assert dyparse.load("english")(french).text == french


def test_the_command_passes_on_its_status():
    assert failure(PROGRAM, "info", "missing.dyp")[0] == 1
    status, message = failure(sys.executable, "-m", "dyparse", "--wrong")
    assert (status, "Usage: dyparse" in message) == (2, True)


@pytest.mark.parametrize("text", [TEXT, "", *AWKWARD])
def test_output_and_offsets_match_the_command_line(nlp, model, text):
    document = nlp(text)
    assert document.to_conllu() == parse(model, text)
    assert document.text == text
    for sentence in document:
        tokens = {n: form for a, b, form in sentence.multiwords for n in range(a, b + 1)}
        for word in sentence:
            written = unicodedata.normalize("NFC", text[word.start : word.end])
            assert written.split() == tokens.get(word.id, word.form).split()


def test_words_have_the_columns_of_conllu():
    line = "1\tCats\tcat\tNOUN\t_\tNumber=Plur\t0\troot\t_\tConfidence=0.93|bare\n"
    sentence = dyparse.Sentence(line + "2\t_\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    a, b = sentence
    assert (a.id, a.form, a.lemma, a.upos, a.xpos) == (1, "Cats", "cat", "NOUN", None)
    assert (a.feats, a.head, a.deprel, a.confidence) == ({"Number": "Plur"}, 0, "root", 0.93)
    assert a.misc == {"Confidence": "0.93", "bare": ""}
    assert (b.form, b.lemma, b.feats, b.head, b.start) == ("_", "_", {}, None, None)
    assert (sentence[-1], sentence[:1], sentence.words) == (b, [a], [a, b])
    for index in (2, -3):
        with pytest.raises(IndexError):
            sentence[index]


def test_tokens_and_given_tags_are_kept(nlp, model):
    tokens = [["#", "New York", "don't", "."], ["Yes"]]
    document = nlp(tokens)
    assert [[word.form for word in sentence] for sentence in document] == tokens
    assert document == nlp("# New\xa0York don't .\nYes\n", input="horizontal")
    assert nlp(dyparse.read_conllu(TEST)).to_conllu() == command("parse", "-m", model, TEST)


@pytest.mark.parametrize("text", [["flat", "list"], b"bytes", None, [[1]]])
def test_input_of_the_wrong_type_is_refused(nlp, text):
    with pytest.raises(TypeError):
        nlp(text)


@pytest.mark.parametrize("text", [[[]], [[""]], [["a\tb"]], [["a\n"]], "x" * 20_000, "\ud800"])
def test_faulty_input_is_refused(nlp, text):
    with pytest.raises(ValueError, match="token|surrogate"):
        nlp(text)


@pytest.mark.parametrize("threads", [1, 3])
def test_pipe_keeps_the_order(nlp, threads):
    texts = [*TEXTS, "", [["A", "dog"]], " ".join(TEXTS * 4)] * 2
    piped = nlp.with_options(threads=threads).pipe(iter(texts), batch_size=len(TEXTS) + 10)
    assert list(piped) == [nlp.with_options(threads=1)(text) for text in texts]


def test_pipe_streams_an_endless_source(nlp):
    assert len(list(itertools.islice(nlp.pipe(itertools.cycle(TEXTS)), 3))) == 3


@pytest.mark.parametrize("fault", ["x" * 20_000, None, "\ud800"])
def test_pipe_yields_all_before_a_fault(nlp, fault):
    documents = nlp.pipe(["One.", "Two.", fault, "Four."])
    assert [next(documents).text, next(documents).text] == ["One.", "Two."]
    with pytest.raises((ValueError, TypeError)):
        next(documents)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"beams": 2}, TypeError, "`beams`"),
        ({"beam": "2"}, TypeError, "`beam`"),
        ({"only": "parser"}, TypeError, "`only`"),
        ({"beam": -1}, dyparse.Error, "`beam`"),
        ({"beam": 0}, dyparse.Error, "`beam` must be"),
        ({"only": ["ner"]}, dyparse.Error, "`ner`"),
        ({"threads": 0}, dyparse.Error, "threads"),
    ],
)
def test_wrong_options_are_named(model, options, error, message):
    with pytest.raises(error, match=message):
        dyparse.load(model, **options)


def test_the_typed_options_are_those_that_exist(model):
    with pytest.raises(TypeError) as refusal:
        dyparse.load(model, unknown=True)
    known = str(refusal.value).partition("choose from ")[2].split(", ")
    assert known == list(dyparse.Options.__annotations__)


def test_missing_and_damaged_models(tmp_path, models):
    with pytest.raises(FileNotFoundError, match="missing.dyp"):
        dyparse.load(tmp_path / "missing.dyp")
    with pytest.raises(dyparse.Error, match="sample-test"):
        dyparse.load(TEST)
    with pytest.raises(dyparse.Error, match="no tokenizer"):
        dyparse.load(models / "graph.dyp")("Raw text.")


def test_os_errors_have_a_number_and_a_file(nlp, tmp_path):
    missing, below_a_file = tmp_path / "no" / "file", TEST / "file"
    for call, path, kind, number in [
        (dyparse.load, missing, FileNotFoundError, errno.ENOENT),
        (dyparse.load, tmp_path, IsADirectoryError, errno.EISDIR),
        (lambda path: dyparse.load(path, lang="fr"), missing, FileNotFoundError, errno.ENOENT),
        (dyparse.read_conllu, missing, FileNotFoundError, errno.ENOENT),
        (dyparse.read_conllu, tmp_path, IsADirectoryError, errno.EISDIR),
        (dyparse.read_conllu, below_a_file, NotADirectoryError, errno.ENOTDIR),
        (nlp.save, missing, FileNotFoundError, errno.ENOENT),
        (nlp.save, tmp_path, IsADirectoryError, errno.EISDIR),
        (lambda path: dyparse.train(TRAIN, config=path), missing, FileNotFoundError, errno.ENOENT),
        (
            lambda one: dyparse.train(TRAIN, lexicons=[one]),
            missing,
            FileNotFoundError,
            errno.ENOENT,
        ),
    ]:
        with pytest.raises(kind) as failed:
            call(path)
        assert (failed.value.errno, failed.value.filename) == (number, str(path))
        assert "os error" not in str(failed.value)


def test_a_column_of_pandas_is_annotated(nlp):
    frame = pandas.DataFrame({"text": TEXTS[:3]}, index=[7, 5, 6])
    frame["parsed"] = list(nlp.pipe(frame.text))
    assert list(frame.parsed) == list(frame.text.apply(nlp)) == [nlp(text) for text in TEXTS[:3]]
    assert [word.form for word in frame.parsed.explode()[5]] == [w.form for w in nlp(TEXTS[1])[0]]


def test_options_and_blending_match_the_command_line(model, models):
    document = dyparse.load(model, beam=2, confidence=True, ranges=True)(TEXT)
    assert document.to_conllu() == parse(model, TEXT, "--beam", "2", "--confidence", "--ranges")
    assert all(0 <= word.confidence <= 1 for word in document[0])
    graph = models / "graph.dyp"
    assert dyparse.load([model, graph])(TEXT).to_conllu() == parse(model, TEXT, "-m", graph)


def test_a_back_off_is_told_even_by_a_pickle(models):
    nlp = dyparse.load(models, lang="hsb", back_off=["sample"])
    expected = parse(models, TEXT, "--lang", "hsb", "--back-off", "sample")
    assert nlp(TEXT).to_conllu() == pickle.loads(pickle.dumps(nlp))(TEXT).to_conllu() == expected
    for path in (models, None):
        with pytest.raises(dyparse.Error, match="hsb"):
            dyparse.load(path, lang="hsb")


def test_warnings_are_logged(nlp, caplog):
    nlp((INPUTS / "no-final-blank.conllu").read_text(encoding="utf-8"), input="conllu")
    assert "may be cut short" in caplog.text


def test_a_new_tree_drops_the_enhanced_graph(nlp, caplog):
    given = dyparse.read_conllu(INPUTS / "empty-nodes.conllu")
    assert not any(word.deps for sentence in nlp(given) for word in sentence)
    assert "keep_enhanced" in caplog.text
    kept = nlp.with_options(keep_enhanced=True)(given)
    assert [w.deps for s in kept for w in s] == [w.deps for s in given for w in s]


def test_a_warning_of_many_texts_is_counted(nlp, caplog):
    list(nlp.pipe([dyparse.read_conllu(INPUTS / "empty-nodes.conllu")] * 5))
    first, total = (message for message in caplog.messages if "keep_enhanced" in message)
    assert total == f"5 times in all: {first}"


def test_pickles_need_no_file(nlp, tmp_path):
    nlp.save(tmp_path / "copy.dyp")
    original = dyparse.load(tmp_path / "copy.dyp", ranges=True)
    (tmp_path / "copy.dyp").unlink()
    document = original(TEXT)
    copy, again, word = pickle.loads(pickle.dumps((original, document, document[0][1])))
    assert copy(TEXT) == again == document != nlp(TEXT)
    assert (again.text, word.form, word.start) == (TEXT, "bread", 4)


def test_threads_share_a_pipeline(nlp):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(nlp, TEXTS * 4)) == [nlp(text) for text in TEXTS] * 4


def test_other_threads_run_meanwhile(nlp):
    # With no forced switches, the other thread runs only if the GIL is released.
    go, ran, interval = threading.Event(), threading.Event(), sys.getswitchinterval()
    thread = threading.Thread(target=lambda: go.wait() and ran.set())
    thread.start()
    sys.setswitchinterval(1000)
    try:
        go.set()
        nlp(" ".join(TEXTS * 20))
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.parametrize(
    "work",
    [
        f"dyparse.train({str(TRAIN)!r}, epochs=1000)",
        "dyparse.load(sys.argv[1], beam=64)('the ' * 5000 + '\\n\\n' + 'The dog ran. ' * 10**7)",
    ],
)
def test_ctrl_c_stops_long_work(model, work):
    # The first line of the log comes from inside the work, which would last for many minutes.
    script = f"import dyparse, logging, sys; logging.basicConfig(level='INFO'); {work}"
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);" + script
    child = subprocess.Popen([sys.executable, "-c", script, model], stderr=subprocess.PIPE)
    try:
        assert b":dyparse:" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
    finally:
        child.kill()


def test_sentences_draw_themselves(nlp):
    document = nlp([["<b>", "&", "dog"]])
    texts = [node.text for node in ElementTree.fromstring(document[0]._repr_svg_()).iter()]
    assert {"<b>", "&", "dog"} <= set(texts)
    assert document[0].to_svg() in document._repr_html_()


def test_training_matches_the_command_line(model, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "dyparse"):
        dyparse.train(TRAIN, epochs=4).save(tmp_path / "python.dyp")
    assert (tmp_path / "python.dyp").read_bytes() == model.read_bytes()
    assert "parser: epoch 4/4" in caplog.text


def test_programs_are_names_paths_or_source():
    gold = dyparse.read_conllu(TEST)
    programs = ROOT / "grammars/arc-eager.rules", ROOT / "features/minimal.feat"
    results = []
    for grammar, features in [
        ("arc-eager", "minimal"),
        programs,
        map(str, programs),
        (path.read_text(encoding="utf-8") for path in programs),
    ]:
        settings = {"grammar": grammar, "features": features, "beam": 2, "epochs": 2}
        nlp = dyparse.train(dyparse.read_conllu(TRAIN), dev=[TEST], only=["parser"], **settings)
        assert nlp.steps == ["parser"] and "width = 2" in nlp.info()
        results.append(nlp(gold))
    assert all(result == results[0] for result in results)


def test_constraints_are_chosen_in_training_and_turned_off_in_parsing():
    rules = "error(no_zebra, [W]) :-\n    form(W, zebra), deprel(W, nsubj)."
    nlp = dyparse.train(TRAIN, only=["parser"], constraints=rules)
    words = ["The\t_\tDET", "zebra\t_\tNOUN", "sleeps\t_\tVERB", ".\t_\tPUNCT"]
    text = "".join(f"{at}\t{word}" + "\t_" * 6 + "\n" for at, word in enumerate(words, 1)) + "\n"
    free = nlp.with_options(no_constraints=True)
    assert "\tnsubj\t" in free(text, input="conllu").to_conllu()
    assert "\tnsubj\t" not in nlp(text, input="conllu").to_conllu()


def test_a_steps_own_epochs_win_in_any_order(caplog):
    with caplog.at_level(logging.INFO, "dyparse"):
        nlp = dyparse.train(
            TRAIN, dev=TEST, only=["parser"], beam={"epochs": 2}, epochs=1, language="got"
        )
    assert "parser: epoch 1/2" in caplog.text
    assert nlp.language == "got"


def test_training_goes_on_with_the_settings_of_the_earlier_model(models):
    again = dyparse.train(TRAIN, start_from=models / "graph.dyp", only=["parser"], epochs=1)
    assert 'backend = "mst"' in again.info()


def test_training_goes_on_from_a_pipeline(nlp):
    again = dyparse.train(TRAIN, start_from=nlp, only=["parser"], beam={"epochs": 1})
    assert again.steps == ["tokenizer", "tagger", "parser"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 1}, "`epoch`"),
        ({"beam": {"with": 1}}, "`beam.with`"),
        ({"backend": "forest"}, "`forest`"),
        ({"features": "s0.uposs\n"}, "s0.uposs"),
        ({"grammar": "arc-egaer"}, "arc-eager"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(dyparse.Error, match=message):
        dyparse.train(TRAIN, **settings)


def test_evaluation_matches_the_command_line(nlp):
    system = nlp(" ".join(sentence.text for sentence in dyparse.read_conllu(TEST)))
    report = command("eval", "--json", TEST, "-", input=system.to_conllu())
    assert dyparse.evaluate(TEST, system) == json.loads(report)
    assert dyparse.evaluate(TEST, TEST)["LAS"]["f1"] == 100
