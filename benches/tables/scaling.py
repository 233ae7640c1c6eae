"""How time and memory scale."""

import statistics
from functools import partial
from pathlib import Path

from bench import Bench, table, training


def scaling(bench: Bench) -> None:
    rows, french = [], bench.preset("fr_sequoia", "fastest")
    for name, count in ("One", 10**6), ("Ten", 10**7):
        run = bench.run("parse", "-m", french, bench.plain_text("*", count), "--threads", "2")
        rows.append([f"{name} million words: peak memory", f"{run.megabytes:.0f} MB"])

    text = bench.plain_text("en", 400_000)
    seconds = [partial(bench.run, "parse", text, "--threads", count) for count in "12"]
    ratio = bench.median(lambda: seconds[0]().seconds / seconds[1]().seconds)
    rows.append(["Two threads against one", f"{ratio:.2f} times"])

    model = bench.parser("got")
    lines = bench.repeated("got", "conllu", 6).read_text().splitlines()
    words = [line.split("\t")[1:6] for line in lines if line[:1].isdigit()]
    for length in 20, 300, 3000:
        with (path := bench.work / "even.conllu").open("w") as file:
            for index, columns in enumerate(words[: len(words) // 3000 * 3000]):
                end = "\n\n" if (index + 1) % length == 0 else "\n"
                print(index % length + 1, *columns, *"____", sep="\t", end=end, file=file)
        rows.append(
            [
                f"Sentences of {length:,} words",
                f"{1e6 / bench.median(partial(bench.speed, model, path)):.1f} µs a word",
            ]
        )

    for count in 1000, 10000:
        options = "--only", "parser", "--epochs", "2", "--sample", str(count)
        run = training(bench.train(f"en_ewt-{count}", bench.data("en_ewt", "train"), *options))
        rows.append(
            [f"Two epochs on {count:,} sentences of en_ewt", f"{run.cpu_seconds:.1f} CPU s"]
        )

    (short := bench.work / "short.txt").write_text("It works.\n")
    (empty := bench.work / "empty.conllu").write_text("")
    starts: list[tuple[str, list[str | Path]]] = [
        ("One sentence with the built-in model, from start to end", [short]),
        (
            "Starting and loading the parser of fr_sequoia",
            ["-m", bench.parser("fr_sequoia"), empty],
        ),
    ]
    for name, arguments in starts:
        runs = [bench.run("parse", *arguments) for _ in range(bench.rounds)]
        rows.append([name, f"{1000 * statistics.median(run.seconds for run in runs):.0f} ms"])
    table("Scaling", ["", ""], rows)
