"""Time the query commands as whole processes, and the explorer's answers over HTTP.

python benchmarks/queries.py RESULTS [PDF_FOLDER] [--for LIBRARY]

Without a folder of PDFs, only the explorer is timed.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import requests

from citelens import Lens

PROGRAM = Path(sys.executable).with_name("citelens")
SENTENCE = "Several methods have been proposed to reduce the cost of training such models"


def show(
    name: str,
    calls: Iterable[Callable[[], object]],
    unit: str = "s",
    clock: Callable[[], float] = time.perf_counter,
) -> None:
    """Time each call, and print the median and the slowest as a row of a Markdown table."""
    times = []
    for call in calls:
        start = clock()
        call()
        times.append((clock() - start) * (1000 if unit == "ms" else 1))
    digits = 0 if unit == "ms" else 2
    print(
        f"| {name} | {statistics.median(times):.{digits}f} {unit} | {max(times):.{digits}f} {unit} |",
        flush=True,
    )


def main() -> None:
    """Time the commands and the explorer on the same random sample of papers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("pdfs", type=Path, nargs="?")
    parser.add_argument("--for", dest="library", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    lens = Lens(options.results)
    papers = lens.results_store.papers.sample(30, random_state=0)
    print("| Question | Median | Slowest |\n|---|---:|---:|")
    if options.pdfs:
        time_commands(lens, papers[: options.repeats], options)
    time_explorer(options.results, papers, options.library)


def time_commands(lens: Lens, few: pd.DataFrame, options: argparse.Namespace) -> None:
    """Time each command on a few papers and files, from the start of its process to the end."""
    files = sorted(options.pdfs.rglob("*.pdf"))
    readable = [Path(paper_id).name for paper_id in lens.score(*files).paper_id]
    files = [file for file in files if file.stem in readable]
    drafts = random.Random(0).sample(files, options.repeats)

    def command(*arguments: object) -> Callable[[], object]:
        words = [PROGRAM, *map(str, arguments), "--results", options.results]
        return partial(subprocess.run, words, check=True, capture_output=True)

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


def time_explorer(results: Path, papers: pd.DataFrame, library: Path | None) -> None:
    """Start the explorer, and measure the CPU time that it takes for each request but an upload.

    That time does not depend on what else the machine is doing. No request is made before it is timed.
    """
    start = [PROGRAM, "explore", "--results", results, "--port", "0", "--no-browser"]
    start += ["--for", library] if library else []
    with TemporaryDirectory() as user_data:
        environment = os.environ | {"XDG_DATA_HOME": user_data}  # The user's own library is left alone.
        with subprocess.Popen(start, stderr=subprocess.PIPE, text=True, env=environment) as server:
            try:
                address = next(word for line in server.stderr for word in line.split() if "?token=" in word)
                time_requests(address, psutil.Process(server.pid), papers, bool(library))
            finally:
                server.terminate()


def time_requests(address: str, server: psutil.Process, papers: pd.DataFrame, has_library: bool) -> None:
    """Time each kind of request on each of the papers, or for each of the last months."""
    url, token = address.split("?token=")

    def ask(path: str, method: str = "GET", body: object = None, **query: object) -> dict:
        reply = requests.request(method, f"{url}api/{path}", params=query | {"token": token}, json=body)
        reply.raise_for_status()
        return reply.json()

    def measure(name: str, calls: Iterable[Callable[[], object]]) -> None:
        show(f"Explorer: {name}", calls, "ms", lambda: sum(server.cpu_times()[:2]))

    ids, titles, months = list(papers.paper_id), list(papers.title), ask("about")["months"][-12:]
    for path in ("about", "map", "library"):
        measure(path, [partial(ask, path)] * 5)
    measure("search", (partial(ask, "search", q=title[:40]) for title in titles))
    measure(
        "search by author",
        (partial(ask, "search", author=names[0]) for names in papers.authors if len(names)),
    )
    for path in ("paper", "neighbours"):
        measure(path, (partial(ask, path, id=name) for name in ids))
    for kind in ("references", "citations"):
        measure(kind, (partial(ask, "links", id=name, kind=kind) for name in ids))
    measure(
        "similar", (partial(ask, "similar", id=name, same="method", different="objective") for name in ids)
    )
    measure("suggest beside a paper", (partial(ask, "suggest", id=name, context=SENTENCE) for name in ids))
    measure("suggest for a sentence", (partial(ask, "suggest", context=title) for title in titles))
    measure("digest", (partial(ask, "digest", month=month) for month in months))
    measure("digest by topic", (partial(ask, "digest", topic=title) for title in titles))
    if has_library:
        measure("digest for the library", [partial(ask, "digest", library=True)] * 5)
        measure("the same, of a past month", (partial(ask, "digest", library=True, month=m) for m in months))
    listed = ask("digest")["papers"]
    measure("export of a list", [partial(ask, "export", "POST", {"papers": listed})] * 5)
    measure(
        "add to the library", (partial(ask, "library/papers", "POST", {"names": [name]}) for name in ids[:5])
    )


if __name__ == "__main__":
    main()
