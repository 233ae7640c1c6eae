"""What other treebanks, other languages and joint segmentation add."""

from bench import Bench, table

DELEXICALISED = "--only", "parser", "--features", "delexicalised"
NOT_HUNGARIAN = "cs_cltt", "en_lines", "en_partut", "fr_sequoia", "got", "ko", "lv", "vi"


def transfer(bench: Bench) -> None:
    def row(name: str, *scores: float) -> list[str]:
        return [name, *(f"{score:.2f}" for score in scores)]

    others = [
        part for code in ("en_lines", "en_ewt") for part in ("--with", bench.data(code, "train"))
    ]
    enriched = bench.parser("en_partut", "enriched", *others, "--ratio", "2")
    partut = [
        bench.las(model, bench.data("en_partut", "test"))
        for model in (bench.parser("en_partut"), enriched)
    ]

    files = [bench.data(code, "train") for code in NOT_HUNGARIAN]
    generic = bench.train("generic", *files, "--sample", "400", *DELEXICALISED)
    slavic_files = bench.data("sk", "dev"), bench.data("sk", "test"), bench.data("cs_cltt", "train")
    slavic = bench.train("slavic", *slavic_files, *DELEXICALISED)
    sorbian = [bench.las(model, bench.data("hsb", "test")) for model in (generic, slavic)]

    few = bench.work / "hu-100.conllu"
    few.write_text("\n\n".join(bench.data("hu", "train").read_text().split("\n\n")[:100]) + "\n\n")
    options = few, "--dev", bench.data("hu", "dev"), "--only", "parser", "--features", "default"
    models = (
        bench.train("hu-100", *options),
        bench.train("hu-100-generic", *options, "--from", generic),
    )
    hungarian = [bench.las(model, bench.data("hu", "test")) for model in models]

    rows = [
        row("en_partut: alone, and with en_lines and en_ewt", *partut),
        row("hsb: a generic model, and one of sk and cs_cltt", *sorbian),
        row("100 sentences of hu: from nothing, and from the generic model", *hungarian),
    ]
    table("Transfer", ["", "Before", "After"], rows)


def joint(bench: Bench) -> None:
    model, text = bench.model("got", "fast", "--preset", "fast"), bench.repeated("got", "txt", 3)

    def row(name: str, *options: str) -> list[str]:
        scores = bench.scores(
            bench.data("got", "test"), "-m", model, bench.data("got", "test", "txt"), *options
        )
        speed = bench.median(lambda: bench.speed(model, text, *options)) / 1000
        return [name, f"{scores['Sentences']:.2f}", f"{scores['LAS']:.2f}", f"{speed:.0f}"]

    table(
        "Joint segmentation on got",
        ["", "Sentences", "LAS", "Speed"],
        [row("Without", "--no-joint"), row("With")],
    )
