"""Prints the tables of docs/results.md, from a folder with a subfolder for each treebank."""

import argparse
from collections.abc import Callable
from pathlib import Path

import accuracy
import annotation
import engine
import extensions
import scaling
import speed
import spelling
import transfer
from bench import Bench

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "gold": accuracy.gold,
    "fastest": accuracy.fastest,
    "fast": accuracy.fast,
    "accurate": accuracy.accurate,
    "encoder": accuracy.encoder,
    "distillation": accuracy.distillation,
    "english": accuracy.english,
    "hebrew": accuracy.hebrew,
    "capitals": spelling.capitals,
    "blend": accuracy.blend,
    "networks": accuracy.networks,
    "systems": engine.systems,
    "greedy": engine.greedy,
    "merging": engine.merging,
    "confidence": engine.confidence,
    "tags": extensions.tags,
    "graphs": extensions.graphs,
    "audit": annotation.audit,
    "selection": annotation.selection,
    "transfer": transfer.transfer,
    "joint": transfer.joint,
    # A child's peak memory includes that of this process, so the peers are loaded last.
    "scaling": scaling.scaling,
    "speed": speed.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="holds CODE/CODE-ud-train.conllu and so on")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} [default: all]")
    parser.add_argument("--program", type=Path, default=Path("target/release/dyparse"))
    parser.add_argument("--work", type=Path, default=Path("target/tables"), help="keeps the models")
    parser.add_argument("--peers", type=Path, help="holds got-parser.udpipe and fr_sequoia.udpipe")
    parser.add_argument("--text", type=Path, help="holds *.txt.gz in en/, fr/ and hu/")
    parser.add_argument("--release", type=Path, help="an earlier dyparse, to be timed beside it")
    parser.add_argument("--rounds", type=int, default=5, help="timings to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        arguments.program.resolve(),
        arguments.treebanks,
        arguments.work,
        arguments.peers,
        arguments.text,
        arguments.release,
        arguments.rounds,
    )
    for section in arguments.sections or SECTIONS:
        if section in ("distillation", "speed", "scaling") and arguments.text is None:
            print(f"The section {section} needs --text.\n")
        else:
            SECTIONS[section](bench)


if __name__ == "__main__":
    main()
