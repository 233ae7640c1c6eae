"""Compares the words a second of Python's `pipe` with those of the command line.

The texts are the paragraphs of the file. Both sides load the model, read the file and write
CoNLL-U, in processes of their own that alternate.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

PIPE = """
import sys, dyparse
texts = open(sys.argv[2], encoding="utf-8").read().split("\\n\\n")
for document in dyparse.load(sys.argv[1], threads=int(sys.argv[3])).pipe(texts):
    sys.stdout.write(document.to_conllu())
"""


def seconds(*command: str | Path) -> tuple[float, float]:
    """The time on the clock and on the CPU."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--program", default="dyparse", help="the command to compare with")
    parser.add_argument("--threads", default="1")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    ratios = []
    for _ in range(args.rounds):
        line = seconds(
            args.program, "parse", "-m", args.model, args.text, "--threads", args.threads
        )
        pipe = seconds(sys.executable, "-c", PIPE, args.model, args.text, args.threads)
        ratios.append((line[0] / pipe[0], line[1] / pipe[1]))
    clock, cpu = (statistics.median(column) for column in zip(*ratios, strict=True))
    print(f"pipe reaches {clock:.0%} of the command line by the clock, and {cpu:.0%} by CPU time")


if __name__ == "__main__":
    main()
