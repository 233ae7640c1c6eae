"""The beam engine: its transition systems and oracles, merging, and confidence."""

import json
import subprocess
from functools import partial
from pathlib import Path

from bench import Bench, table

SYSTEMS = (
    "swap",
    "swap-lazy",
    "swap-eager",
    "dyalog",
    "attardi",
    "link2",
    "arc-standard",
    "arc-eager",
    "arc-hybrid",
    "single-subject",
    "covington",
    "two-planar",
    "easy-first",
    "arc-swift",
    "spine",
)


def thousands(bench: Bench, model: Path, text: Path, *options: str) -> str:
    return f"{bench.median(partial(bench.speed, model, text, *options)) / 1000:.0f}"


def systems(bench: Bench) -> None:
    def cells(code: str, grammar: str) -> list[str]:
        command = [
            bench.program,
            "oracle",
            "--json",
            "--grammar",
            grammar,
            bench.data(code, "train"),
        ]
        report = json.loads(subprocess.check_output(list(map(str, command))))
        model = (
            bench.parser(code)
            if grammar == "swap"
            else bench.parser(code, grammar, "--grammar", grammar)
        )
        return [
            f"{100 - 100 * len(report['misses']) / report['sentences']:.2f}",
            f"{bench.las(model, bench.data(code, 'test')):.2f}",
            thousands(bench, model, bench.repeated(code, "conllu", 3)),
        ]

    header = [f"{code} {name}" for code in ("got", "hu") for name in ("coverage", "LAS", "speed")]
    rows = ([name, *cells("got", name), *cells("hu", name)] for name in SYSTEMS)
    table("Transition systems", ["", *header], rows)


def greedy(bench: Bench) -> None:
    def las(code: str, grammar: str) -> str:
        return f"{bench.las(bench.greedy(code, grammar), bench.data(code, 'test')):.2f}"

    header = [f"{code} {name}" for code in ("got", "hu") for name in ("static", "dynamic")]
    rows = (
        [name, *(las(code, name + kind) for code in ("got", "hu") for kind in ("", "-dynamic"))]
        for name in ("arc-eager", "arc-hybrid", "arc-standard")
    )
    table("Oracles at beam 1", ["", *header], rows)


def merging(bench: Bench) -> None:
    dev = bench.data("got", "dev")

    def cells(model: Path, width: int, *more: str) -> list[str]:
        options = "--beam", str(width), "--threshold", "inf", *more
        run = bench.run("parse", "-m", model, dev, "--stats", *options)
        score = run.statistic("model score") / run.statistic("sentences")
        return [
            f"{bench.las(model, dev, *options):.2f}",
            f"{score:.1f}",
            thousands(bench, model, dev, *options),
        ]

    header = [
        f"{name}, {kind}" for kind in ("merged", "unmerged") for name in ("LAS", "Score", "Speed")
    ]
    minimal = bench.parser("got", "minimal", "--features", "minimal")
    for name, model in ("minimal", minimal), ("default", bench.parser("got")):
        widths = (2**power for power in range(7))
        rows = (
            [str(width), *cells(model, width), *cells(model, width, "--no-merge")]
            for width in widths
        )
        table(f"Merging with `{name}`", ["Beam", *header], rows)


def confidence(bench: Bench) -> None:
    def words(text: str) -> list[list[str]]:
        return [line.split("\t") for line in text.splitlines() if line.split("\t")[0].isdigit()]

    test, output = bench.data("hu", "test"), bench.work / "rated.conllu"
    bench.run("parse", "-m", bench.parser("hu"), "--confidence", test, "-o", output)
    pairs = zip(words(test.read_text()), words(output.read_text()), strict=True)
    arcs = [(float(word[9].split("Confidence=")[1]), word[6] == gold[6]) for gold, word in pairs]
    arcs.sort(key=lambda arc: arc[0])
    errors, rows = sum(not right for _, right in arcs), []
    for name, low, high in (
        ("Lowest tenth", 0, 1),
        ("Next four tenths", 1, 5),
        ("Upper half", 5, 10),
    ):
        part = arcs[low * len(arcs) // 10 : high * len(arcs) // 10]
        right = sum(right for _, right in part)
        shares = (
            sum(rating for rating, _ in part) / len(part),
            right / len(part),
            (len(part) - right) / errors,
        )
        rows.append([name, *(f"{100 * share:.1f}" for share in shares)])
    table(
        "Confidence on hu", ["Arcs", "Mean confidence", "Heads right", "Share of all errors"], rows
    )
