"""Speed beside other parsers and an earlier release, all timed in turn in one run."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench import Bench, table
from peers import Peer, spacy_english, udpipe

CODE = "fr_sequoia"


@dataclass
class Timing:
    """One system on one input, with its words a second in each round."""

    measure: Callable[[], float]
    speeds: list[float] = field(default_factory=list)

    def median(self) -> float:
        return statistics.median(self.speeds)

    def ratio(self, other: "Timing | None") -> str:
        pairs = zip(self.speeds, other.speeds, strict=True) if other else None
        return f"{statistics.median(own / its for own, its in pairs):.1f}" if pairs else ""


def preset(bench: Bench, name: str) -> Path:
    return bench.preset(CODE, name)


def timings(bench: Bench, presets: list[str], inputs: dict[str, Path]) -> dict[str, Timing]:
    """The rows of one dyparse program. Each reads the input of its own name."""
    models: dict[str, Path | None] = {"parser": bench.parser(CODE), "English": None}
    models |= {name: preset(bench, name) for name in presets}
    return {name: Timing(partial(bench.speed, it, inputs[name])) for name, it in models.items()}


def peer_timing(peer: Peer | None, file: Path) -> Timing | None:
    return Timing(lambda: peer(file)[0]) if peer else None


def compare(bench: Bench) -> None:
    text, tagged = bench.plain_text("fr", 250_000), bench.work / "tagged.conllu"
    bench.run(
        "parse", "-m", preset(bench, "fast"), "--only", "tokenizer,tagger", text, "-o", tagged
    )
    inputs = {"parser": tagged, "fastest": text, "fast": text}
    inputs |= {
        "accurate": bench.plain_text("fr", 50_000),
        "encoder": bench.plain_text("fr", 10_000),
        "English": bench.plain_text("en", 250_000),
    }
    ours, earlier = timings(bench, ["fastest", "fast", "accurate", "encoder"], inputs), {}
    if release := bench.of_release():
        earlier = timings(release, ["fast", "accurate"], inputs)

    french = udpipe(bench.peers / f"{CODE}.udpipe") if bench.peers else None
    peers = {
        "UDPipe, parser": peer_timing(french, bench.data(CODE, "test")),
        "UDPipe": peer_timing(french, bench.data(CODE, "test", "txt")),
        "spaCy": peer_timing(spacy_english(), bench.plain_text("en", 20_000)),
    }
    rivals = {"parser": "UDPipe, parser", "English": "spaCy"}
    for _ in range(bench.rounds):
        for name, timing in ours.items():
            for each in filter(None, [timing, earlier.get(name)]):
                each.speeds.append(each.measure())
        for each in filter(None, peers.values()):
            each.speeds.append(each.measure())

    rows = []
    for name, timing in ours.items():
        peer, before = peers[rivals.get(name, "UDPipe")], earlier.get(name.removesuffix("est"))
        speeds = [f"{each.median():,.0f}" if each else "" for each in (timing, peer, before)]
        rows.append([name, *speeds[:2], timing.ratio(peer), speeds[2], timing.ratio(before)])
    table("Words a second", ["", "dyparse", "Peer", "Ratio", "Release", "Ratio"], rows)
    chart(bench, ours, peers, french)
    if bench.peers:
        gothic = udpipe(bench.peers / "got-parser.udpipe")
        speed = bench.median(lambda: gothic(bench.data("got", "test"))[0])
        print(f"UDPipe's parser does {speed:,.0f} words a second on got.\n")


def chart(
    bench: Bench, ours: dict[str, Timing], peers: dict[str, Timing | None], french: Peer | None
) -> None:
    """Writes speed.svg, LAS against speed from raw text, into the work folder."""
    from matplotlib import pyplot

    def point(name: str) -> tuple[float, float]:
        return ours[name].median(), bench.from_text(preset(bench, name), CODE)["LAS"]

    names = "encoder", "accurate", "fast", "fastest"
    series = {"dyparse, French": {name: point(name) for name in names}}
    gold, text = bench.data("en_ewt", "test"), bench.data("en_ewt", "test", "txt")
    built_in = ours["English"].median(), bench.scores(gold, text)["LAS"]
    series["dyparse, English"] = {"built in": built_in}
    if french and (timing := peers["UDPipe"]):
        output = bench.work / "peer.conllu"
        output.write_text(french(bench.data(CODE, "test", "txt"))[1])
        las = bench.evaluate(bench.data(CODE, "test"), output)["LAS"]
        series["UDPipe 1.4, French"] = {"default": (timing.median(), las)}

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dyparse"})
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for name, points in series.items():
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=name)
        for label, place in points.items():
            axes.annotate(label, place, xytext=(5, 5), textcoords="offset points", fontsize=8)
    if spacy := peers["spaCy"]:
        # Its labels are not UD's, so it has no LAS to compare.
        axes.axvline(spacy.median(), color="grey", linestyle=":", label="spaCy's speed on English")
    axes.set(xscale="log", xlabel="Words a second, one thread", ylabel="Test LAS from raw text")
    axes.margins(0.12, 0.12)
    axes.grid(alpha=0.3, which="both")
    axes.legend(loc="upper right", fontsize=8)
    figure.savefig(bench.work / "speed.svg", metadata={"Date": None, "Creator": None})
    rows = (
        [f"{name}: {label}", f"{las:.2f}", f"{speed:,.0f}"]
        for name, points in series.items()
        for label, (speed, las) in points.items()
    )
    table("LAS against speed", ["", "LAS", "Words a second"], rows)
