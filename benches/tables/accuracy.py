"""Accuracy on the test files, from gold tags and from raw text."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from bench import SIX, Bench, table, training, with_mean

METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def gold(bench: Bench) -> None:
    rows = [with_mean("beam", (bench.las(bench.parser(c), bench.data(c, "test")) for c in SIX))]
    table("LAS from gold tags", ["", *SIX, "mean"], rows)
    costs("Training the parser", [bench.parser(code) for code in SIX])


def blend(bench: Bench) -> None:
    def members(code: str) -> list[Path]:
        eager = bench.parser(code, "arc-eager", "--grammar", "arc-eager")
        return [bench.parser(code, "mst", "--backend", "mst"), bench.parser(code), eager]

    def voted(code: str) -> float:
        models = [part for model in members(code) for part in ("-m", str(model))]
        return bench.scores(bench.data(code, "test"), *models, bench.data(code, "test"))["LAS"]

    rows = [
        with_mean(name, (bench.las(members(code)[index], bench.data(code, "test")) for code in SIX))
        for index, name in enumerate(["MST", "beam", "arc-eager"])
    ]
    table("Blending", ["", *SIX, "mean"], [*rows, with_mean("blend", map(voted, SIX))])


def preset(bench: Bench, name: str) -> None:
    models = [bench.preset(code, name) for code in SIX]
    scores = [bench.from_text(model, code) for model, code in zip(models, SIX, strict=True)]
    rows = [with_mean(metric, (score[metric] for score in scores)) for metric in METRICS]
    table(f"From raw text, `{name}`", ["", *SIX, "mean"], rows)
    costs(f"Training `{name}`", models)


def fastest(bench: Bench) -> None:
    preset(bench, "fastest")


def fast(bench: Bench) -> None:
    preset(bench, "fast")


def accurate(bench: Bench) -> None:
    preset(bench, "accurate")


def encoder(bench: Bench) -> None:
    preset(bench, "encoder")


def distillation(bench: Bench) -> None:
    code, student = "hu", bench.work / "hu-student.dyp"
    teacher, text = bench.preset(code, "encoder"), bench.plain_text(code, 400_000)
    data = bench.data(code, "train"), "--dev", bench.data(code, "dev"), "--text", text
    if not student.exists():
        keep = bench.work / "hu-labelled.conllu"
        run = bench.run("distill", *data, "--teacher", teacher, "--keep", keep, "-o", student)
        student.with_suffix(".json").write_text(json.dumps(vars(run)))

    def row(name: str, model: Path) -> list[str]:
        scores, seconds = bench.from_text(model, code), training(model).cpu_seconds
        figures = [f"{scores[metric]:.2f}" for metric in ("UPOS", "UFeats", "Lemmas", "LAS")]
        return [name, *figures, f"{seconds:.0f}", f"{model.stat().st_size / 1e6:.1f}"]

    models = {
        "fast": bench.preset(code, "fast"),
        "fast, with --text": bench.train("hu-text", *data),
    }
    models |= {"fast, distilled": student, "The teacher": teacher}
    header = ["", "UPOS", "UFeats", "Lemmas", "LAS", "CPU seconds", "Model, MB"]
    table("Distillation on hu", header, (row(*it) for it in models.items()))


def networks(bench: Bench) -> None:
    short = "--only", "tagger,parser", "--set", "neural.epochs=8", "--set", "beam.epochs=6"

    def las(code: str, name: str) -> str:
        model = bench.model(code, f"short-{name}", "--features", name, *short)
        return f"{bench.las(model, bench.data(code, 'dev'), '--retag'):.2f}"

    names = "default", "charsimple", "charjoin", "px"
    rows = ([code, *(las(code, name) for name in names)] for code in ("lv", "ko"))
    table("Dev LAS of the beam's networks", ["", *names], rows)


def english(bench: Bench) -> None:
    def row(code: str) -> list[str]:
        output = bench.work / f"{code}-english.conllu"
        bench.run("parse", bench.data(code, "test", "txt"), "-o", output)
        scores = bench.evaluate(bench.data(code, "test"), output)
        return [code, *(f"{scores[name]:.2f}" for name in METRICS), validator_errors(output)]

    header = ["", *METRICS, "Errors at level 3"]
    table("The built-in English model", header, map(row, ("en_ewt", "en_pud")))


def validator_errors(path: Path) -> str:
    """The number of errors that UD's validator finds, if it is installed."""
    if shutil.which("udvalidate") is None:
        return "needs udtools"
    command = ["udvalidate", "--lang", "ud", "--level", "3", "--max-err", "0", str(path)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        return "0"
    count = re.search(r"FAILED \*\*\* with (\d+) errors", run.stderr)
    return count[1] if count else "failed"


def hebrew(bench: Bench) -> None:
    model = bench.train("he-tokenizer", bench.data("he", "dev"), "--only", "tokenizer")
    scores, names = bench.from_text(model, "he"), ("Tokens", "Words", "Sentences")
    table("Hebrew, trained on its dev file", names, [[f"{scores[name]:.2f}" for name in names]])


def costs(title: str, models: list[Path]) -> None:
    runs = [training(model) for model in models]
    rows = [
        ["CPU seconds", *(f"{run.cpu_seconds:.0f}" for run in runs)],
        ["Peak memory, MB", *(f"{run.megabytes:.0f}" for run in runs)],
        ["Model, MB", *(f"{model.stat().st_size / 1e6:.1f}" for model in models)],
    ]
    table(title, ["", *SIX], rows)
