"""Runs dyparse and its peers, and keeps the models that several tables share."""

import gzip
import itertools
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

SIX = ("fr_sequoia", "got", "hu", "ko", "lv", "vi")
ENCODER = "FacebookAI/xlm-roberta-base"
Argument = str | Path


@dataclass(frozen=True)
class Run:
    """What one process printed and used."""

    errors: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    def statistic(self, name: str) -> float:
        """A figure that `parse --stats` printed."""
        line = next(line for line in self.errors.splitlines() if line.startswith(name))
        return float(line.removeprefix(name).split()[0])


@dataclass(frozen=True)
class Bench:
    """The program, the treebanks and a folder for what is made from them."""

    program: Path
    treebanks: Path
    work: Path
    peers: Path | None
    text: Path | None
    release: Path | None
    rounds: int

    def data(self, code: str, part: str, ending: str = "conllu") -> Path:
        return self.treebanks / code / f"{code}-ud-{part}.{ending}"

    def run(self, *arguments: Argument) -> Run:
        start = time.perf_counter()
        command = [self.program, *arguments]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            errors = child.stderr.read().decode() if child.stderr else ""
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"{command} failed:\n{errors}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(errors, time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / 1024)

    def train(self, name: str, *arguments: Argument) -> Path:
        """The model called `name`, trained unless the work folder has it."""
        model = self.work / f"{name}.dyp"
        if not model.exists():
            run = self.run("train", *arguments, "-o", model)
            model.with_suffix(".json").write_text(json.dumps(vars(run)))
        return model

    def model(self, code: str, name: str, *options: Argument) -> Path:
        """A model of one treebank, with epochs chosen on its dev file."""
        files = self.data(code, "train"), "--dev", self.data(code, "dev")
        return self.train(f"{code}-{name}", *files, *options)

    def preset(self, code: str, name: str) -> Path:
        """A model of a preset or, for the name `encoder`, one that reads XLM-R."""
        option = ("--encoder", ENCODER) if name == "encoder" else ("--preset", name)
        return self.model(code, name, *option)

    def parser(self, code: str, name: str = "parser", *options: Argument) -> Path:
        return self.model(code, name, "--only", "parser", *options)

    def greedy(self, code: str, grammar: str = "swap") -> Path:
        """A parser trained for a beam of 1."""
        return self.parser(code, f"{grammar}-1", "--grammar", grammar, "--beam", "1")

    def scores(self, gold: Path, *arguments: Argument) -> dict[str, float]:
        """The F1 of each metric for what `dyparse parse ARGUMENTS` writes."""
        output = self.work / f"parsed-{os.getpid()}.conllu"
        self.run("parse", *arguments, "-o", output)
        return self.evaluate(gold, output)

    def evaluate(self, gold: Path, output: Path) -> dict[str, float]:
        report = subprocess.check_output([self.program, "eval", "--json", gold, output])
        return {name: score["f1"] for name, score in json.loads(report).items()}

    def las(self, model: Path, gold: Path, *options: Argument) -> float:
        """LAS from gold words and tags."""
        return self.scores(gold, "-m", model, gold, *options)["LAS"]

    def from_text(self, model: Path, code: str, part: str = "test") -> dict[str, float]:
        return self.scores(self.data(code, part), "-m", model, self.data(code, part, "txt"))

    def repeated(self, code: str, ending: str, times: int) -> Path:
        """The dev and test files, `times` over, for timing."""
        path = self.work / f"{code}-{times}.{ending}"
        text = "\n".join(self.data(code, part, ending).read_text() for part in ("dev", "test"))
        with path.open("w") as file:
            file.writelines([text + "\n"] * times)
        return path

    def plain_text(self, language: str, words: int) -> Path:
        """About this many words from the start of the files in `text`, which repeat only if they are too few."""
        files = sorted(self.text.glob(f"{language}/*.txt.gz")) if self.text else []
        texts = [gzip.decompress(file.read_bytes()).decode() for file in files]
        lines = [line for text in texts for line in [*text.splitlines(), ""]]
        if not any(line.split() for line in lines):
            raise SystemExit(f"{self.text}/{language} holds no text")
        path, written = self.work / f"text-{language.replace('*', 'all')}-{words}.txt", 0
        with path.open("w") as file:
            for line in itertools.cycle(lines):
                if written >= words:
                    break
                written += len(line.split())
                print(line, file=file)
        return path

    def of_release(self) -> "Bench | None":
        """The same bench for the earlier release, which trains models of its own."""
        if self.release is None:
            return None
        (work := self.work / "release").mkdir(exist_ok=True)
        return replace(self, program=self.release.resolve(), work=work)

    def speed(self, model: Path | None, text: Path, *options: Argument) -> float:
        """Words for each CPU second on one thread, loading, reading and writing included."""
        choice: tuple[Argument, ...] = ("-m", model) if model else ()
        run = self.run("parse", *choice, text, "--threads", "1", "--stats", *options)
        return run.statistic("words") / run.cpu_seconds

    def median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self.rounds))


def training(model: Path) -> Run:
    """What the training of a model used."""
    return Run(**json.loads(model.with_suffix(".json").read_text()))


def with_mean(name: str, values: Iterable[float]) -> list[str]:
    values = list(values)
    return [name, *(f"{value:.2f}" for value in [*values, statistics.fmean(values)])]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
