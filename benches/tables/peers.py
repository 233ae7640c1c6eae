"""Times other parsers. They are imported only when they are asked for."""

import time
from collections.abc import Callable
from pathlib import Path

# Words for each CPU second, without loading, and the output as CoNLL-U if there is any.
Peer = Callable[[Path], tuple[float, str]]


def udpipe(path: Path, beam: int = 5) -> Peer:
    from ufal.udpipe import Model, Pipeline

    model = Model.load(str(path))
    if model is None:
        raise SystemExit(f"{path} is no UDPipe model")

    def run(file: Path) -> tuple[float, str]:
        reader, tagger = ("conllu", "none") if file.suffix == ".conllu" else ("tokenize", "")
        pipeline = Pipeline(model, reader, tagger, f"beam_search={beam}", "conllu")
        text, start = file.read_text(), time.process_time()
        output: str = pipeline.process(text)
        seconds = time.process_time() - start
        return sum(line.split("\t")[0].isdigit() for line in output.splitlines()) / seconds, output

    return run


def spacy_english() -> Peer | None:
    """`en_core_web_sm` without its entity recogniser, if it is installed."""
    try:
        import spacy

        pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    except (ImportError, OSError):
        return None

    def run(file: Path) -> tuple[float, str]:
        paragraphs = [" ".join(part.split()) for part in file.read_text().split("\n\n")]
        start = time.process_time()
        words = sum(map(len, pipeline.pipe(paragraphs)))
        return words / (time.process_time() - start), ""

    return run
