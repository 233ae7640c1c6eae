"""Speed beside other parsers, and how time and memory scale."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import Bench, table, training
from peers import Peer, spacy_english, udpipe

ENGLISH = Path(__file__).parents[2] / "models/english.dyp"
# So many copies of dev and test hold 500,000 words.
COPIES = {"got": 25, "fr_sequoia": 25, "en_ewt": 10}


def peers(bench: Bench) -> None:
    def row(
        name: str, model: Path, code: str, ending: str, peer: Peer | None, copies: int = 0
    ) -> list[str]:
        text, ours, theirs = bench.repeated(code, ending, copies or COPIES[code]), [], []
        for _ in range(bench.rounds):
            ours.append(bench.speed(model, text))
            if peer:
                theirs.append(peer(bench.data(code, "test", ending))[0])
        cells = [name, f"{statistics.median(ours):,.0f}"]
        if not theirs:
            return [*cells, "", ""]
        ratio = statistics.median(one / other for one, other in zip(ours, theirs, strict=True))
        return [*cells, f"{statistics.median(theirs):,.0f}", f"{ratio:.1f}"]

    def peer(name: str, beam: int = 5) -> Peer | None:
        return udpipe(bench.peers / f"{name}.udpipe", beam) if bench.peers else None

    def rows() -> Iterator[list[str]]:
        got, french = peer("got-parser"), peer("fr_sequoia")
        yield row("got, parser", bench.parser("got"), "got", "conllu", got)
        yield row("fr_sequoia, parser", bench.parser("fr_sequoia"), "fr_sequoia", "conllu", french)
        yield row(
            "got, both at beam 1", bench.greedy("got"), "got", "conllu", peer("got-parser", 1)
        )
        yield row("got, MST", bench.parser("got", "mst", "--backend", "mst"), "got", "conllu", got)
        fast = bench.model("fr_sequoia", "fast", "--preset", "fast")
        yield row("fr_sequoia, raw text, `fast`", fast, "fr_sequoia", "txt", french)
        accurate = bench.model("fr_sequoia", "accurate", "--preset", "accurate")
        yield row("fr_sequoia, raw text, `accurate`", accurate, "fr_sequoia", "txt", french, 1)
        yield row("English, raw text, beside spaCy", ENGLISH, "en_ewt", "txt", spacy_english())

    table("Words a second", ["", "dyparse", "Peer", "Ratio"], rows())


def chart(bench: Bench) -> None:
    """Writes speed.svg, LAS against speed on got from gold tags, into the work folder."""
    from matplotlib import pyplot

    test, text = bench.data("got", "test"), bench.repeated("got", "conllu", 10)

    def ours(model: Path, *options: str) -> tuple[float, float]:
        return bench.median(partial(bench.speed, model, text, *options)), bench.las(
            model, test, *options
        )

    def theirs(peer: Peer) -> tuple[float, float]:
        (bench.work / "peer.conllu").write_text(peer(test)[1])
        return bench.median(lambda: peer(test)[0]), bench.evaluate(
            test, bench.work / "peer.conllu"
        )["LAS"]

    default = bench.parser("got")
    series = {
        "dyparse": {
            "beam 16": ours(default, "--beam", "16"),
            "default": ours(default),
            "beam 2": ours(default, "--beam", "2"),
            "trained for beam 1": ours(bench.greedy("got")),
        },
        "dyparse, MST": {"MST": ours(bench.parser("got", "mst", "--backend", "mst"))},
    }
    if bench.peers:
        model = bench.peers / "got-parser.udpipe"
        series["UDPipe 1.4"] = {
            "default": theirs(udpipe(model)),
            "beam 1": theirs(udpipe(model, 1)),
        }

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dyparse"})
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for name, points in series.items():
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=name)
        for label, point in points.items():
            axes.annotate(label, point, xytext=(5, 5), textcoords="offset points", fontsize=8)
    axes.set(xscale="log", xlabel="Words a second, one thread", ylabel="Test LAS on Gothic")
    axes.margins(0.18, 0.12)
    axes.grid(alpha=0.3, which="both")
    axes.legend(loc="upper left")
    figure.savefig(bench.work / "speed.svg", metadata={"Date": None, "Creator": None})
    rows = (
        [f"{name}: {label}", f"{las:.2f}", f"{speed:,.0f}"]
        for name, points in series.items()
        for label, (speed, las) in points.items()
    )
    table("LAS against speed on got", ["", "LAS", "Words a second"], rows)


def scaling(bench: Bench) -> None:
    model, rows = bench.parser("got"), []
    for name, copies in ("One", 50), ("Ten", 500):
        run = bench.run("parse", "-m", model, bench.repeated("got", "conllu", copies))
        rows.append([f"{name} million words: peak memory", f"{run.megabytes:.0f} MB"])

    text = bench.repeated("got", "conllu", COPIES["got"])
    seconds = [partial(bench.run, "parse", "-m", model, text, "--threads", count) for count in "12"]
    rows.append(
        [
            "Two threads against one",
            f"{bench.median(lambda: seconds[0]().seconds / seconds[1]().seconds):.2f} times",
        ]
    )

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
