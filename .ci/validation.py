"""Fails if `dyparse check --ud` and UD's official validator disagree, on planted faults or real files.

It compares the exit status, and the severity, test and line of each finding. The differences that
docs/validation.md lists are allowed. It needs the package udtools.
"""

import argparse
import importlib
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

SAMPLE = Path(__file__).resolve().parent.parent / "data" / "sample-train.conllu"
FINDING = re.compile(r"^(.+?):(\d+): (error|warning): (\S+): \S", re.MULTILINE)
# With fewer, the planted faults no longer reach all tests.
MIN_TESTS = 120

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
LABELS = """acl advmod appos aux aux:pass case cc clf compound conj cop csubj det expl fixed fixed
    flat flat:foreign goeswith goeswith mark nmod nsubj nsubj:outer nummod obj obl orphan punct
    reparandum root"""
# Values to plant in each column. `~` stands for a space, and `*` for an empty column.
VALUES = {
    ID: "0 01 1 2 9 1-1 1-2 2-3 3-2 2-99 1- 0.1 1.1 1.2 2.1 1.0 1a 99999999999999999999999",
    FORM: "* _ x ~a a~ a~b a~~b a\xa0 a\x1f e\u0301 \ufffd",
    LEMMA: "* _ x a~b a~~b",
    UPOS: f"{TAGS} {TAGS} * _ noun CONJ A~B",
    XPOS: "* _ x a~b",
    FEATS: """* _ Typo=Yes Poss=Yes Polarity=Neg Foreign=Yes VerbForm=Fin ExtPos=ADV ExtPos=PROPN
        ExtPos=PUNCT ExtPos=Foo ExtPos=ADJ,ADV ExtPos=NUM,X ExtPos=DETS ExtPos=PUNCT,X B=1|A=1
        Aa=1|AB=1 A=1|A=2 A=B,A A=B,B A[psor]=B A[P]=B a=B A=b A A=B| A=B, A1=B|A=B""",
    HEAD: "* _ 0 01 -1 1.1 99",
    DEPREL: "* _ ref dobj Nsubj obl:a obl:a:b obl: obl:\xe9 root:x",
    DEPS: """* _ 0:root 0:dep 1:root 1:dep 2:dep 2:orphan 1:ref 1 x:dep 99:dep 1.1:dep 01:dep 1:
        2:dep|1:dep 1:obj|1:dep 1:dep|1:dep 1:dobj 1:Obj 1:obl:out_of 1:obl:_a 1:obl:arg:\u5728:acc
        1:obl:\xe9:\xe9 1:obl:\xc9 1:obl:a:b:c:d 0:root|1:dep""",
    MISC: """* _ SpaceAfter=No SpaceAfter=Yes NoSpaceAfter=Yes spaceafter=No Subject=Outer A||B =B
        A~=B A=~B Lang=a|Lang=b Gloss~=a Subject=Outer|Subject=No XSpaceAfter=No Empty=Yes""",
}
COMMENTS = """#~newpar #~newdoc #newdoc~a #~newdoc~id~=~a #~newpar~ #~text~= #~text~=~a #text=a~
    #~text_en~=~a #~sent_id~=~a #sent_id=a/b #~sent_id~=~a/b/c #~sent_id~=~a~b #~sent_id~a
    #~~sent_id #~parallel_id~=~A #~parallel_id~=~a/b #~parallel_id~=~a/b/alt1
    #~parallel_id~=~a/b/alt2 #~parallel_id~=~a/b/part1 #~parallel_id~=~a/b/alt3part2
    #~parallel_id~=~a/c/part2 #~parallel_id~=~a/c/ #~e\u0301"""
STRAY_LINES = "* ~ #~a a ~1 1 \ufeff#~a"

Rows = list[list[str]]


class Finding(NamedTuple):
    file: str
    line: int
    severity: str
    test: str


@dataclass
class Sentence:
    comments: list[str]
    rows: Rows

    def words(self) -> Rows:
        return [row for row in self.rows if row[ID].isdigit()] or self.rows

    def __str__(self) -> str:
        return "".join(line + "\n" for line in [*self.comments, *map("\t".join, self.rows), ""])


class Planter:
    """Makes valid sentences from the sample treebank, and plants faults in them."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.count = 0
        blocks = SAMPLE.read_text(encoding="utf-8").strip().split("\n\n")
        trees = [[line for line in block.split("\n") if line[0] != "#"] for block in blocks]
        self.trees = [tree for tree in trees if tree[-1].startswith(f"{len(tree)}\t")]

    def pick(self, values: str) -> str:
        return self.random.choice(re.split("[ \n]+", values)).replace("~", " ").replace("*", "")

    def sentence(self, *, features: bool, graph: bool, empty_nodes: bool) -> Sentence:
        rows = [line.split("\t") for line in self.random.choice(self.trees)]
        for row in rows:
            row[FEATS] = row[FEATS] if features else "_"
            row[DEPS] = f"{row[HEAD]}:{row[DEPREL]}" if graph else "_"
            row[MISC] = "_"
        if graph and self.random.random() < 0.7:
            rows[0][DEPS] += ":x"
        forms = [row[FORM] for row in rows]
        at = self.random.randrange(len(rows) - 1)
        if self.random.random() < 0.3:
            forms[at : at + 2] = [forms[at] + forms[at + 1]]
            rows.insert(at, [f"{at + 1}-{at + 2}", forms[at], *"_" * 8])
        if graph and empty_nodes and self.random.random() < 0.4:
            rows.insert(at, [f"{at}.1", *"_" * 7, "1:conj:and", "_"])
        self.count += 1
        return Sentence([f"# sent_id = s{self.count}", f"# text = {' '.join(forms)}"], rows)

    def change_value(self, sentence: Sentence) -> None:
        column = self.random.choice([*VALUES, FEATS, FEATS, DEPS, DEPS, MISC, MISC])
        rare = [row for row in sentence.rows if not row[ID].isdigit()]
        rows = rare if rare and self.random.random() < 0.3 else sentence.rows
        self.random.choice(rows)[column] = self.pick(VALUES[column])

    def change_arc(self, sentence: Sentence) -> None:
        word, head = self.random.choices(sentence.words(), k=2)
        if self.random.random() < 0.5:
            word[HEAD] = head[ID]
        if self.random.random() < 0.8:
            word[DEPREL] = self.pick(LABELS)

    def shuffle_tree(self, sentence: Sentence) -> None:
        words = self.random.sample(sentence.words(), len(sentence.words()))
        words[0][HEAD], words[0][DEPREL] = "0", "root"
        for rank, word in enumerate(words[1:], 1):
            word[HEAD], word[DEPREL] = self.random.choice(words[:rank])[ID], self.pick(LABELS)
            if self.random.random() < 0.2:
                word[FEATS] = self.pick("Poss=Yes Polarity=Neg ExtPos=Foo ExtPos=ADJ,ADV")

    def change_comments(self, sentence: Sentence) -> None:
        comments = sentence.comments
        if comments and self.random.random() < 0.5:
            removed = comments.pop(self.random.randrange(len(comments)))
            edited = [removed + " ", removed + " a", removed[:-1], removed.replace(" .", ".")]
            comments.append(self.random.choice([*edited, "# text =", "# sent_id = a/b/c", "#"]))
        else:
            comments += [self.pick(COMMENTS)] * self.random.choice([1, 1, 2])

    def change_rows(self, sentence: Sentence) -> None:
        rows = sentence.rows
        rare = [at for at, row in enumerate(rows) if not row[ID].isdigit()]
        at = self.random.choice(rare or range(len(rows)))
        if self.random.random() < 0.3:
            rows.insert(at, rows[at].copy())
        elif self.random.random() < 0.7 or len(rows) == 1:
            rows.insert(at + self.random.choice([-1, 1]), rows.pop(at))
        else:
            del rows[at]

    def split_word(self, sentence: Sentence) -> None:
        words = sentence.words()
        at = self.random.randrange(len(words))
        first, second = words[at - 1], words[at]
        first[FEATS], first[MISC] = self.pick("Typo=Yes _"), self.pick("SpaceAfter=No _")
        second[LEMMA:DEPS] = [self.pick("_ _ _\u200b"), "X", "_", "_", first[ID], "goeswith"]

    def end_without_space(self, sentence: Sentence) -> None:
        sentence.rows[-1][MISC] = "SpaceAfter=No"

    def plant(self, sentence: Sentence) -> None:
        faults: dict[Callable[[Sentence], None], int] = {
            self.change_value: 16,
            self.change_arc: 6,
            self.shuffle_tree: 3,
            self.change_comments: 6,
            self.change_rows: 2,
            self.split_word: 1,
            self.end_without_space: 1,
        }
        self.random.choices(list(faults), list(faults.values()))[0](sentence)

    def file(self, sentences: int, faults: int) -> bytes:
        features, graph, empty_nodes = (self.random.random() < share for share in (0.8, 0.5, 0.7))
        made = [
            self.sentence(features=features, graph=graph, empty_nodes=empty_nodes)
            for _ in range(sentences)
        ]
        for _ in range(faults):
            self.plant(self.random.choice(made))
        if graph and self.random.random() < 0.2:
            made[0].words()[0][DEPS] = "2:orphan"
        return "".join(map(str, made)).encode()

    def damage(self, data: bytes) -> bytes:
        """Plants a fault in the lines of a file."""
        lines = data.split(b"\n")
        lines.insert(self.random.randrange(len(lines)), self.pick(STRAY_LINES).encode())
        stray = b"\n".join(lines)
        ends = [data.replace(b"\n", b"\r\n"), data.replace(b"\n", b"\r", 1), data[:-1]]
        starts = [b"\xef\xbb\xbf" + data, b"# \xff\n" + data, data.decode().encode("utf-16")]
        others = [data + b"\n", data.replace(b"\n\n", b"\n \n", 1), data.replace(b"\t", b" ", 1)]
        return self.random.choice([*ends, *starts, *others, *[stray] * 6])

    def treebanks(self, rounds: int) -> Iterator[list[bytes]]:
        """Small treebanks test the exit status, and large ones test many faults in one run."""
        for _ in range(rounds):
            yield from ([self.file(2, 1)] for _ in range(4))
            yield from ([self.damage(self.file(2, 0))] for _ in range(2))
            yield [self.file(2, 1), self.file(2, 1)]
            yield [self.file(120, 200)]


class Official:
    """The official validator, which is imported once because it is slow to start."""

    def __init__(self) -> None:
        self.new_state = importlib.import_module("udtools.state").State
        module = importlib.import_module("udtools.validator")
        self.validator = module.Validator(lang="ud", level=3, output=None)
        self.validate_sentence = self.validator.validate_sentence
        self.validator.validate_sentence = self.survive_sentence
        # The file and the line of all that the validator has crashed on.
        self.crashed: set[tuple[str, int]] = set()

    def survive_sentence(self, lines: list[str], state: Any) -> None:
        try:
            self.validate_sentence(lines, state)
        except (TypeError, KeyError, ValueError, AssertionError, IndexError):
            numbers = range(state.comment_start_line, state.current_line + 1)
            self.crashed |= {(state.get_current_file_name(), line) for line in numbers}

    def findings(self, paths: list[Path]) -> set[Finding] | None:
        """There are none to compare if a file is not UTF-8, on which the validator crashes."""
        self.crashed = set()
        # A run adds `ref` to the relations for good, which a new process would not see.
        self.validator.data.udeprel.discard("ref")
        try:
            state = self.validator.validate_files(list(map(str, paths)), self.new_state())
        except UnicodeDecodeError:
            return None
        return {
            Finding(it.filename, it.lineno, "error" if it.is_error() else "warning", it.testid)
            for it in state.error_tracker
        }


def our_findings(dyparse: str, paths: list[Path]) -> tuple[int, set[Finding]]:
    command = [dyparse, "check", "--ud", *map(str, paths)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    return run.returncode, {
        Finding(Path(file).name, int(line), severity, test)
        for file, line, severity, test in FINDING.findall(run.stdout)
    }


def sentence_numbers(paths: list[Path]) -> dict[tuple[str, int], tuple[str, int]]:
    """Maps each file and line to the file and the rank of its sentence."""
    numbers = {}
    for path in paths:
        rank = 0
        for line, text in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
            numbers[path.name, line] = (path.name, rank)
            rank += not text.strip()
    return numbers


def unexplained(ours: set[Finding], theirs: set[Finding], paths: list[Path]) -> set[Finding]:
    """The findings that only one side has, less the differences that the manual lists."""
    differing = ours ^ theirs
    if not differing:
        return differing
    sentence = sentence_numbers(paths)
    tests = {(sentence[it.file, it.line], it.test) for it in ours & theirs}
    # Without exactly one text, `SpaceAfter=No` inside a multiword token has no finding of its own.
    in_multiword = ["spaceafter-mwt-node", "missing-text", "multiple-text"]
    causes = {
        "goeswith-gap": ["right-to-left-goeswith"],
        "goeswith-nospace": ["right-to-left-goeswith", "goeswith-gap", *in_multiword],
        "too-many-subjects": ["invalid-deprel", "unknown-udeprel"],
        "0-is-not-root": ["invalid-deprel"],
        "upos-rel-punct": ["invalid-deprel", "unknown-udeprel"],
    }

    def is_known(it: Finding) -> bool:
        if it.test == "edeps-identical-to-basic-trees":
            return all(any(other.test == it.test for other in side) for side in (ours, theirs))
        place = sentence[it.file, it.line]
        return (it.test, it.severity) == ("unknown-udeprel", "warning") or any(
            (place, cause) in tests for cause in causes.get(it.test, [])
        )

    return {it for it in differing if not is_known(it)}


class Comparison:
    def __init__(self, dyparse: str) -> None:
        self.dyparse = dyparse
        self.official = Official()
        self.counts: Counter[str] = Counter()
        self.tests: set[str] = set()

    def add(self, paths: list[Path]) -> None:
        """Compares the two on the files of one treebank, and prints where they disagree."""
        status, ours = our_findings(self.dyparse, paths)
        theirs, crashed = self.official.findings(paths), self.official.crashed
        fails = theirs is None or bool(crashed) or any(it.severity == "error" for it in theirs)
        self.counts["invalid treebanks" if fails else "valid treebanks"] += 1
        if status != fails:
            self.disagree(f"{paths[0]}: dyparse exits with {status}")
        if theirs is None:
            return
        ours, theirs = ({it for it in side if it[:2] not in crashed} for side in (ours, theirs))
        self.tests |= {it.test for it in ours & theirs}
        wrong = unexplained(ours, theirs, paths)
        self.counts["same findings"] += len(ours & theirs)
        self.counts["known differences"] += len((ours ^ theirs) - wrong)
        for it in sorted(wrong):
            side = "dyparse" if it in ours else "the validator"
            self.disagree(f"{it.file}:{it.line}: only {side} has the {it.severity} {it.test}")

    def disagree(self, message: str) -> None:
        self.counts["disagreements"] += 1
        print(message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dyparse", help="the program")
    parser.add_argument("treebanks", nargs="*", type=Path, help="real files to compare on too")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=20, help="each has about 200 faults")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files with faults")
    args = parser.parse_args()
    comparison = Comparison(args.dyparse)
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        for number, files in enumerate(Planter(args.seed).treebanks(args.rounds)):
            paths = [folder / f"{number}-{part}.conllu" for part in range(len(files))]
            for path, data in zip(paths, files, strict=True):
                path.write_bytes(data)
            comparison.add(paths)
    for treebank in args.treebanks:
        comparison.add([treebank])
    counts = (f"{count} {name}" for name, count in sorted(comparison.counts.items()))
    print(f"{', '.join(counts)}, {len(comparison.tests)} tests")
    if comparison.counts["disagreements"]:
        sys.exit("dyparse and the validator disagree")
    if args.rounds >= parser.get_default("rounds") and len(comparison.tests) < MIN_TESTS:
        sys.exit(f"the faults reach fewer than {MIN_TESTS} tests")


if __name__ == "__main__":
    main()
