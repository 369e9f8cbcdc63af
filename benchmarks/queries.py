"""Time the query commands as whole processes, and the explorer's answers over HTTP.

python benchmarks/queries.py RESULTS PDF_FOLDER
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import requests

from citelens import Lens

PROGRAM = Path(sys.executable).with_name("citelens")
SENTENCE = "Several methods have been proposed to reduce the cost of training such models"


def show(name: str, calls: list[Callable[[], object]], unit: str = "s") -> None:
    """Time each call, and print the median and the slowest as a row of a Markdown table."""
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * (1000 if unit == "ms" else 1))
    digits = 0 if unit == "ms" else 2
    print(
        f"| {name} | {statistics.median(times):.{digits}f} {unit} | {max(times):.{digits}f} {unit} |",
        flush=True,
    )


def main() -> None:
    """Time the commands and the explorer on the same random sample of papers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    lens = Lens(options.results)
    papers = lens.results_store.papers.sample(30, random_state=0)
    few = papers[: options.repeats]
    files = sorted(options.pdfs.rglob("*.pdf"))
    readable = [Path(paper_id).name for paper_id in lens.score(*files).paper_id]
    files = [file for file in files if file.stem in readable]
    drafts = random.Random(0).sample(files, options.repeats)

    def command(*arguments: object) -> Callable[[], object]:
        words = [PROGRAM, *map(str, arguments), "--results", options.results]
        return partial(subprocess.run, words, check=True, capture_output=True)

    print("| Question | Median | Slowest |\n|---|---:|---:|")
    show("`--help`", [partial(subprocess.run, [PROGRAM, "--help"], capture_output=True)] * options.repeats)
    show("`digest`", [command("digest")] * options.repeats)
    show("`digest --topic`", [command("digest", "--topic", title) for title in few.title])
    show("`similar TITLE`", [command("similar", title) for title in few.title])
    contrast = ("--same", "method", "--different", "objective")
    show("`similar ID --same --different`", [command("similar", name, *contrast) for name in few.paper_id])
    show("`suggest ID --context`", [command("suggest", name, "--context", SENTENCE) for name in few.paper_id])
    for name in ("similar", "suggest", "score"):
        show(f"`{name} PDF`", [command(name, file) for file in drafts])
    with TemporaryDirectory() as folder:
        for index, file in enumerate(islice(cycle(files), 100)):
            shutil.copy(file, Path(folder, f"{index}.pdf"))
        show("`score` of 100 PDFs", [command("score", folder)])

    time_explorer(options.results, papers, options.repeats)


def time_explorer(results: Path, papers: pd.DataFrame, repeats: int) -> None:
    """Start the explorer, and time each of its views over HTTP."""
    start = [PROGRAM, "explore", "--results", results, "--port", "0", "--no-browser"]
    with subprocess.Popen(start, stderr=subprocess.PIPE, text=True) as server:
        address = next(word for word in server.stderr.readline().split() if word.startswith("http"))
        url, token = address.split("?token=")

        def ask(view: str, **query: str) -> None:
            requests.get(f"{url}api/{view}", query | {"token": token}, timeout=60).raise_for_status()

        try:
            show("Explorer: search", [partial(ask, "search", q=title[:40]) for title in papers.title], "ms")
            for view, extra_query in (
                ("paper", {}),
                ("similar", {"same": "method"}),
                ("suggest", {"context": SENTENCE}),
            ):
                show(
                    f"Explorer: {view}",
                    [partial(ask, view, id=name, **extra_query) for name in papers.paper_id],
                    "ms",
                )
            months = requests.get(f"{url}api/about", {"token": token}, timeout=60).json()["months"][-30:]
            show("Explorer: digest", [partial(ask, "digest", month=month) for month in months], "ms")
            show(
                "Explorer: digest by topic",
                [partial(ask, "digest", topic=title) for title in papers.title],
                "ms",
            )
            show("Explorer: map", [partial(ask, "map")] * repeats, "ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
