"""Documents in, and tables out."""

import json
import re
import subprocess
import sys

import pandas
import pytest

import dyparse

ROWS = [
    {"ID": "=1+1", "text": "Type =SUM(A1) or -5, @ann said. I can't.", "who": "'=x\n y"},
    {"ID": 7, "text": "Nobody came.", "who": "+cmd"},
]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.fixture(scope="module")
def english():
    return dyparse.load("english")


def write(tmp_path, name):
    (tmp_path / "in.jsonl").write_text(JSONL)
    command = [sys.executable, "-m", "dyparse", "parse", "in.jsonl", "--keep-fields", "who"]
    subprocess.run([*command, "-o", name], cwd=tmp_path, check=True)
    return tmp_path / name


def rows(frame):
    return [["" if pandas.isna(cell) else str(cell) for cell in row] for row in frame.values]


def test_pandas_and_parquet_hold_the_same_unescaped_table(english, tmp_path):
    frame = english.with_options(keep_fields=["who"])(JSONL, input="jsonl").to_pandas()
    assert list(frame["doc_id"].unique()) == ["=1+1", "7"]
    assert list(frame["who"].unique()) == ["'=x\n y", "+cmd"]
    first = frame[frame["doc_id"] == "=1+1"]
    for word in first.itertuples():
        token = word.form if pandas.isna(word.multiword) else word.multiword
        assert ROWS[0]["text"][word.start : word.end] == token
    stored = pandas.read_parquet(write(tmp_path, "out.parquet"), dtype_backend="numpy_nullable")
    assert list(stored.columns) == list(frame.columns)
    assert rows(stored) == rows(frame)
    assert stored["head"].dtype == "Int64"


def test_the_escape_of_csv_can_be_undone_as_the_manual_says(english, tmp_path):
    frame = english.with_options(keep_fields=["who"])(JSONL, input="jsonl").to_pandas()
    table = pandas.read_csv(write(tmp_path, "out.csv"), dtype=str, keep_default_na=False)
    assert rows(table) != rows(frame)
    assert rows(table.replace(re.compile(r"^'('*\s*[-+=@])"), r"\1", regex=True)) == rows(frame)


def test_the_results_of_pipe_make_one_table(english):
    frame = dyparse.to_pandas(english.pipe(["It works.", "", "So does this."]))
    assert list(frame["doc_id"]) == ["0"] * 3 + ["2"] * 4
    assert dyparse.to_pandas([]).shape == (0, len(frame.columns))


def test_offsets_lead_into_markup(english):
    document = english("<p>Caf&eacute;s <b>clo</b>se.</p>", input="html")
    written = [document.text[word.start : word.end] for word in document[0]]
    assert written == ["Caf&eacute;s", "clo</b>se", "."]
