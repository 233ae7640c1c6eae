"""Makes the built-in English model: it trains a teacher over RoBERTa, and distils a small student.

Each result is kept in the work folder, so a stopped run goes on where it was. Remove that folder
when the data has changed. The text has a blank line between its paragraphs.
"""

import argparse
import gzip
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TEACHER = [
    *("--encoder", "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"),
    *("--set", "neural.size=160"),
]
STUDENT = ["--config", str(HERE / "english.toml")]
# Of each so many runs of paragraphs, the last is held out.
RUNS, PARAGRAPHS_PER_RUN = 50, 10


def split_text(source: Path, work: Path) -> Path:
    """Writes the text to learn from into `text/`, and the rest into `held-out/` for reading."""
    data = source.read_bytes()
    text = (gzip.decompress(data) if source.suffix == ".gz" else data).decode("utf-8-sig")
    parts: dict[str, list[str]] = {"text": [], "held-out": []}
    for number, paragraph in enumerate(text.strip().replace("\r\n", "\n").split("\n\n")):
        is_held_out = number // PARAGRAPHS_PER_RUN % RUNS == RUNS - 1
        parts["held-out" if is_held_out else "text"].append(paragraph + "\n\n")
    name = source.name.removesuffix(".gz")
    for folder, paragraphs in parts.items():
        (work / folder).mkdir(parents=True, exist_ok=True)
        (work / folder / name).write_text("".join(paragraphs), encoding="utf-8")
    return work / "text" / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="holds en_ewt-ud-train.conllu and its dev file")
    parser.add_argument("text", type=Path, help="holds plain text, as *.txt or *.txt.gz")
    parser.add_argument("wordnet", type=Path, help="holds the database files of WordNet 3.0")
    parser.add_argument("--program", default="target/release/dyparse")
    parser.add_argument("--work", type=Path, default=Path("target/english"))
    parser.add_argument("--out", type=Path, default=HERE / "english.dyp")
    arguments = parser.parse_args()
    work = arguments.work
    sources = sorted([*arguments.text.glob("*.txt"), *arguments.text.glob("*.txt.gz")])
    if not sources:
        parser.error(f"{arguments.text} holds no text")
    texts = [split_text(source, work) for source in sources]

    lexicon, teacher = work / "english-lexicon.tsv", work / "teacher.dyp"
    if not lexicon.exists():
        command: list[str | Path] = [
            sys.executable,
            HERE / "english_lexicon.py",
            arguments.wordnet,
            *texts,
        ]
        lexicon.write_bytes(subprocess.check_output(command))
    train, dev = (arguments.treebank / f"en_ewt-ud-{part}.conllu" for part in ("train", "dev"))
    common: list[str | Path] = [train, "--dev", dev, "--seed", "2", "--lexicon", lexicon]
    common += ["--abbreviations", HERE / "english-abbreviations.txt"]
    common += ["--set", f"tagger_features={HERE / 'english-tagger.feat'}"]
    common += [f"--text={path}" for path in texts]
    if not teacher.exists():
        subprocess.run([arguments.program, "train", *common, *TEACHER, "-o", teacher], check=True)
    teaching = ["--teacher", teacher, "--keep", work / "labelled.conllu"]
    command = [arguments.program, "distill", *common, *teaching, *STUDENT, "-o", arguments.out]
    subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
