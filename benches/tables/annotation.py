"""Help for annotators: how many planted errors `audit` finds, and which sentences to annotate next."""

import json
import random
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from bench import SIX, Bench, table

Sentence = list[list[str]]
COLUMNS = {"UPOS": 3, "DEPREL": 7}


def read(path: Path) -> list[Sentence]:
    """The words of each sentence, as lists of columns."""
    blocks = [block.splitlines() for block in path.read_text().strip().split("\n\n")]
    return [[row.split("\t") for row in rows if row.split("\t")[0].isdigit()] for rows in blocks]


def write(path: Path, sentences: list[Sentence]) -> Path:
    blocks = ("".join("\t".join(word) + "\n" for word in words) + "\n" for words in sentences)
    path.write_text("".join(blocks))
    return path


def found_errors(bench: Bench, code: str, is_plausible: bool) -> int:
    """Plants 50 wrong tags and labels in 1,000 sentences, and counts those among 100 findings."""
    sentences, chance = read(bench.data(code, "train"))[:1000], random.Random(1)
    places = [(n, word) for n, words in enumerate(sentences, 1) for word in words if word[6] != "0"]
    planted = set()
    for index, (number, word) in enumerate(chance.sample(places, 50)):
        name = list(COLUMNS)[index % 2]
        column, other = COLUMNS[name], COLUMNS["UPOS" if name == "DEPREL" else "DEPREL"]
        wrong = [it for _, it in places if it[column].split(":")[0] != word[column].split(":")[0]]
        alike = [it for it in wrong if it[other] == word[other]] if is_plausible else []
        values = [it[column] for it in alike] or sorted({it[column] for it in wrong})
        word[column] = chance.choice(values)
        planted.add((str(number), int(word[0]), name))
    path = write(bench.work / "planted.conllu", sentences)
    output = subprocess.check_output([bench.program, "audit", "--json", "--top", "100", path])
    findings = map(json.loads, output.splitlines())
    return len(planted & {(it["sent_id"], it["id"], it["column"]) for it in findings})


def audit(bench: Bench) -> None:
    codes = [*SIX, "en_ewt"]
    rows = (
        [name, *(str(found_errors(bench, code, is_plausible)) for code in codes)]
        for name, is_plausible in (("Any other value", False), ("A plausible value", True))
    )
    table("Planted errors of 50 among the first 100 findings", ["", *codes], rows)


def least_confident(bench: Bench, model: Path, pool: list[Sentence]) -> list[Sentence]:
    path, output = write(bench.work / "pool.conllu", pool), bench.work / "pool-rated.conllu"
    bench.run("parse", "-m", model, path, "--retag", "--confidence", "-o", output)
    ratings = [
        statistics.fmean(float(word[9].split("Confidence=")[1]) for word in words)
        for words in read(output)
    ]
    return [pool[index] for index in sorted(range(len(pool)), key=ratings.__getitem__)]


def grown(bench: Bench, code: str, seed: int, order: Callable[..., list[Sentence]]) -> float:
    """The dev LAS after 50 sentences have grown by 1,000 words twice, chosen in this order."""
    pool = read(bench.data(code, "train"))
    random.Random(seed).shuffle(pool)
    chosen, pool, model = pool[:50], pool[50:850], bench.work / "growing.dyp"
    words = sum(map(len, chosen))
    for budget in words, words + 1000, words + 2000:
        pool = order(bench, model, pool) if budget > words else pool
        while sum(map(len, chosen)) < budget:
            chosen.append(pool.pop(0))
        if order is least_confident or budget == words + 2000:
            path = write(bench.work / "growing.conllu", chosen)
            bench.run("train", path, "--only", "tagger,parser", "-o", model)
    return bench.las(model, bench.data(code, "dev"), "--retag")


def selection(bench: Bench) -> None:
    codes = "hu", "got", "fr_sequoia"
    orders: dict[str, Callable[..., list[Sentence]]] = {
        "At random": lambda _bench, _model, pool: pool,
        "The least confident": least_confident,
    }
    rows = (
        [
            name,
            *(f"{statistics.fmean(grown(bench, c, s, it) for s in (1, 2, 3)):.2f}" for c in codes),
        ]
        for name, it in orders.items()
    )
    table("Dev LAS after 2,000 more words, as the mean of three seeds", ["", *codes], rows)
