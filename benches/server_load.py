"""Starts a server on loopback, loads it with concurrent clients, and checks every answer.

The requests are the paragraphs of the file. Memory is read from /proc, so it needs Linux.
"""

import argparse
import http.client
import json
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import dyparse


def client(port: int, cases: list[tuple[str, str]], seed: int, end: float) -> Counter[str]:
    """Counts the right, wrong and failed answers. Odd clients connect anew for each request."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    counts: Counter[str] = Counter()
    chance = random.Random(seed)
    while time.monotonic() < end:
        body, expected = chance.choice(cases)
        try:
            connection.request("POST", "/process?tokenizer&tagger&parser", body)
            result = json.load(connection.getresponse())["result"]
            counts["right" if result == expected else "wrong"] += 1
        except (OSError, ValueError, http.client.HTTPException):
            counts["failed"] += 1
            connection.close()
        if seed % 2:
            connection.close()
    return counts


def megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--program", default="dyparse", help="the command that serves")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    texts = args.text.read_text(encoding="utf-8").split("\n\n")
    documents = dyparse.load(args.model).pipe(texts)
    cases = [(urlencode({"data": document.text}), document.to_conllu()) for document in documents]

    command = [args.program, "serve", "-m", args.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(server.stderr.readline().rpartition(":")[2])
            end, memory = time.monotonic() + args.seconds, []
            with ThreadPoolExecutor(args.clients) as pool:
                jobs = [pool.submit(client, port, cases, n, end) for n in range(args.clients)]
                for _ in range(6):
                    time.sleep(args.seconds / 6)
                    memory.append(megabytes(server.pid))
        finally:
            server.terminate()
            server.wait()
    counts = sum((job.result() for job in jobs), Counter[str]())
    print("answers:", ", ".join(f"{counts[kind]} {kind}" for kind in ("right", "wrong", "failed")))
    print("resident MB, in sixths of the run:", " ".join(f"{value:.1f}" for value in memory))
    raise SystemExit(counts["wrong"] + counts["failed"] > 0)


if __name__ == "__main__":
    main()
