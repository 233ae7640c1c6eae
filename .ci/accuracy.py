"""Checks the scores of Hungarian dev from raw text: high enough, and equal to the official scorer's."""

import json
import sys
from pathlib import Path

FLOORS = {
    "Words": 99.5,
    "Sentences": 97.0,
    "UPOS": 94.8,
    "UFeats": 91.0,
    "Lemmas": 93.5,
    "LAS": 71.8,
}


def main(ours_file: str, official_file: str) -> None:
    ours = {name: score["f1"] for name, score in json.loads(Path(ours_file).read_text()).items()}
    rows = [line.split("|") for line in Path(official_file).read_text().splitlines()[2:]]
    official = {row[0].strip(): float(row[3]) for row in rows}
    faults = [
        f"{name} is {ours[name]}, below {floor}"
        for name, floor in FLOORS.items()
        if ours[name] < floor
    ]
    faults += [
        f"{name} is {score}, but {official[name]} by udeval"
        for name, score in ours.items()
        if abs(score - official[name]) > 0.0051
    ]
    print(ours)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
