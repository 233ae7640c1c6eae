"""Grammars that choose tags or build graphs."""

import statistics
from pathlib import Path

from bench import SIX, Bench, table, training, with_mean


def tags(bench: Bench) -> None:
    default = {code: bench.preset(code, "fast") for code in SIX}
    joint = {code: bench.model(code, "joint-tags", "--grammar", "joint-tags") for code in SIX}

    def relative_speed(code: str) -> float:
        text = bench.repeated(code, "txt", 3)
        return bench.median(
            lambda: bench.speed(joint[code], text) / bench.speed(default[code], text)
        )

    rows = []
    for name, models in (("the default", default), ("`joint-tags`", joint)):
        scores = [bench.from_text(models[code], code) for code in SIX]
        rows += [with_mean(f"{it}, {name}", (s[it] for s in scores)) for it in ("UPOS", "LAS")]
    rows.append(with_mean("Speed, as a share of the default's", map(relative_speed, SIX)))
    table("Joint tagging, from raw text", ["", *SIX, "mean"], sorted(rows))


def graphs(bench: Bench) -> None:
    code = "en_ewt"
    model, gold = bench.parser(code, "enhanced", "--grammar", "enhanced"), bench.data(code, "test")
    predicted, copied = bench.work / "graphs.conllu", bench.work / "copied.conllu"
    bench.run("parse", "-m", model, gold, "-o", predicted)
    copy_tree(predicted, copied)

    def row(name: str, output: Path) -> list[str]:
        scores = bench.evaluate(gold, output)
        return [name, *(f"{scores[metric]:.2f}" for metric in ("LAS", "ELAS", "EULAS"))]

    rows = [row("`enhanced`", predicted), row("A copy of the basic tree", copied)]
    table("Enhanced dependencies of en_ewt, from gold tags", ["", "LAS", "ELAS", "EULAS"], rows)
    text = bench.repeated(code, "conllu", 2)
    share = statistics.median(
        bench.speed(model, text) / bench.speed(model, text, "--drop-enhanced")
        for _ in range(bench.rounds)
    )
    seconds = training(model).cpu_seconds
    print(f"Training takes {seconds:.0f} CPU seconds. Graphs leave {share:.2f} of the speed.\n")


def copy_tree(source: Path, target: Path) -> None:
    """Writes `source` with its basic trees in DEPS, and without empty nodes."""
    with target.open("w") as file:
        for line in source.read_text().splitlines():
            cells = line.split("\t")
            if cells[0].isdigit():
                cells[8] = f"{cells[6]}:{cells[7]}"
            if line.startswith("#") or "." not in cells[0]:
                print("\t".join(cells), file=file)
