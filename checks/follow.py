"""Check `citelens follow` and `update` against a loopback imitation that serves real papers' records.

    python checks/follow.py shapes   RECORDS --samples RECORDED_REPLIES
    python checks/follow.py requests RECORDS --work FOLDER --route ROUTE [--papers 60000]
    python checks/follow.py accuracy RECORDS --work FOLDER --route ROUTE
    python checks/follow.py commands RECORDS --work FOLDER --route ROUTE --pdf FILE [--papers 300] [--kills 3]

RECORDS is a folder of exports with citation totals, or one with papers.jsonl and citations.tsv, whose
citations are then the totals. The papers are moved in time, so that the newest are of this month. The
imitation is the tests' own. No request leaves this machine.
"""

import argparse
import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from zlib import crc32

import numpy as np
import yaml
from lxml import etree

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fake.fields import Field, Work
from fake.replies import Request
from fake.server import Server

from citelens.config.crawl import SERVICES, Crawl
from citelens.config.fields import Followed
from citelens.config.forecast import Forecast
from citelens.corpus.build import build_corpus
from citelens.corpus.period import last_regular_month
from citelens.corpus.staging import stage_folder
from citelens.corpus.view import Corpus
from citelens.demo.typeset import write_pdf
from citelens.forecast.accuracy import cohort_rho
from citelens.forecast.terms import hash_papers
from citelens.forecast.totals.counts import read_totals
from citelens.forecast.totals.training import Training
from citelens.parsing.folder import list_folder
from citelens.parsing.printing import read_files
from citelens.parsing.record import Paper
from citelens.sources.fields.crawl import crawl_field
from citelens.text.months import format_month, parse_month, this_month
from citelens.text.names import author_key, normalize_text

PROGRAM = Path(sys.executable).with_name("citelens")
# Each route has its field, its citation service, and the keys that are set.
ROUTES = {
    "arxiv": ("arxiv:cs.CL", "semantic_scholar", {"S2_API_KEY": "s2-key"}),
    "arxiv-keyless": ("arxiv:cs.CL", "openalex", {}),
    "openalex": ("openalex:capture recapture", "openalex", {"OPENALEX_API_KEY": "openalex-key"}),
    "openalex-keyless": ("openalex:T10199", "openalex", {}),
}
NEW_PAPERS = 500
KILL_AFTER_REQUESTS = 5
Record = dict[str, Any]


def read_records(folder: Path) -> list[Record]:
    """Return the dated records of the last five years without their bodies, moved in time, oldest first."""
    if (folder / "citations.tsv").exists():
        with (folder / "citations.tsv").open() as table, (folder / "papers.jsonl").open() as lines:
            totals = Counter(row["cited"] for row in csv.DictReader(table, delimiter="\t"))
            records = [r | {"sections": [], "cited_by": totals[r["id"]]} for r in map(json.loads, lines)]
    else:
        results = read_files(list_folder(folder).papers, "pdfium", 1)
        records = list({r["id"]: r for r in (json.loads(x.record) for x in results if not x.error)}.values())
    records = sorted(
        (r for r in records if r.get("month") and r["title"]), key=lambda r: (r["month"], r["id"])
    )
    last = last_regular_month(np.array([parse_month(record["month"]) for record in records]))
    shift = this_month() - last
    moved = []
    for record in records:
        if last - 60 <= (month := parse_month(record["month"])) <= last:
            references = [
                cited | {"year": cited["year"] and cited["year"] + round(shift / 12), "arxiv": None}
                for cited in record["references"]
            ]
            dates = {
                "month": format_month(month + shift),
                "year": None,
                "version": None,
                "version_month": None,
            }
            counted = {"cited_by_date": format_month(this_month()), "references": references, "arxiv": None}
            moved.append(record | dates | counted | {"id": f"paper-{len(moved)}"})
    return moved


def work_key(record: Record) -> str:
    """Return what the services would know a paper or a cited work by."""
    return record.get("doi") or normalize_text(record["title"]) or record.get("text") or ""


def make_works(records: list[Record], on_arxiv: bool, copy: int = 0) -> list[Work]:
    """Return the records as works. The papers of the last month are too new for the bucket."""
    return [
        Work(
            key=f"{copy}{work_key(record)}",
            day=f"{record['month']}-02",
            title=record["title"],
            abstract=record["abstract"],
            authors=[(name, crc32(author_key(name).encode())) for name in record["authors"]],
            references=[
                (f"{copy}{work_key(r)}", r["title"], r["year"]) for r in record["references"] if work_key(r)
            ],
            cited_by=record["cited_by"] or 0,
            arxiv=f"{record['month'][2:4]}{record['month'][5:]}.{copy * len(records) + n:05d}"
            if on_arxiv
            else None,
            doi=record.get("doi") and record["doi"] + (f".{copy}" if copy else ""),
            venue=record.get("venue"),
            kind=record.get("kind") or "article",
            keywords=record.get("keywords", []),
            in_bucket=record["month"] < format_month(this_month()),
        )
        for n, record in enumerate(records)
    ]


def cited_works(records: list[Record]) -> list[Work]:
    """Return the works that the records cite more than once, as far as the references describe them."""
    counts = Counter(work_key(cited) for record in records for cited in record["references"])
    shared = {
        work_key(cited): cited for r in records for cited in r["references"] if counts[work_key(cited)] > 1
    }
    return [
        Work(
            f"0{key}", "1990-01-01", r["title"], authors=[(n, 0) for n in r["authors"]], venue=r.get("venue")
        )
        for key, r in shared.items()
    ]


def serve(records: list[Record], works: list[Work], options: argparse.Namespace) -> Server:
    """Return the imitation, and set the route's keys. OpenAlex lacks the references of arXiv's papers."""
    for service in SERVICES.values():
        os.environ.pop(service.key_variable or "", None)
    os.environ.update(
        ROUTES[options.route][2], XDG_CACHE_HOME=str(options.work / "user"), no_proxy="127.0.0.1"
    )
    server = Server(SimpleNamespace(papers=[]))
    server.field = Field(works, cited_works(records) if "openalex" in options.route else ())
    server.field.preprint_references = False
    return server


def fetch(server: Server, options: argparse.Namespace, reference_pdfs: int = 0, writes: bool = True) -> None:
    """Bring the field up to date in `field`, and print what that took."""
    name, service, _ = ROUTES[options.route]
    since, now, start = format_month(this_month() - 60), time.time(), time.thread_time()
    field = Followed(
        field=name,
        since=since,
        service=service,
        reference_pdfs=reference_pdfs,
        listed_since=now,
        counted_since=now,
    )
    server.requests.clear()
    report = crawl_field(
        field,
        Crawl(**server.settings()),
        options.work / "downloads",
        options.work / "field" if writes else None,
    )
    counts = Counter(request.service for request in server.requests)
    pauses = sum(SERVICES[name].interval * count for name, count in counts.items())
    print(
        f"{report.fetched:,} papers: {counts.total()} requests {dict(counts)}, {pauses:.0f} s of pauses,",
        end=" ",
    )
    print(f"{time.thread_time() - start:.0f} CPU-seconds in the client", *report.notes, flush=True)


def check_requests(records: list[Record], options: argparse.Namespace) -> None:
    """Count the requests for a field of copies of the records, and for an update on the next day."""
    # Texts do not change the number of requests, and nor does the length of a reference list at OpenAlex.
    n_references = 4 if ROUTES[options.route][1] == "openalex" else None
    records = [
        record | {"abstract": "", "authors": [], "references": record["references"][:n_references]}
        for record in records
    ]
    n_papers = (options.papers or 60_000) + NEW_PAPERS
    copies = range(n_papers // len(records) + 1)
    works = [work for copy in copies for work in make_works(records, "arxiv" in options.route, copy)]
    works = sorted(works[:n_papers], key=lambda work: work.day)
    with serve(records, works[:-NEW_PAPERS], options) as server:
        fetch(server, options, writes=False)
        server.field = Field(works, server.field.cited)
        fetch(server, options, writes=False)


def check_accuracy(records: list[Record], options: argparse.Namespace) -> None:
    """Compare the model of the totals on the followed field with that on the same records in a folder."""
    works = make_works(records, "arxiv" in options.route)
    with serve(records, works, options) as server:
        fetch(server, options)
    # A paper's id decides its fold, so both corpora get the same.
    named = (
        record | {"id": work.arxiv or work.doi or record["id"]}
        for record, work in zip(records, works, strict=True)
    )
    (options.work / "folder").mkdir(exist_ok=True)
    (options.work / "folder/papers.jsonl").write_text("\n".join(map(json.dumps, named)))
    for name in ("field", "folder") if ROUTES[options.route][2] else ("field",):
        papers, staged, folder, terms = (options.work / f"{name}{end}" for end in ("", "-s", "-c", "-t"))
        start = time.process_time()
        stage_folder(papers, staged)
        build_corpus(papers, staged, folder)
        seconds = time.process_time() - start
        hash_papers(folder, terms)
        corpus = Corpus.open(folder)
        totals = read_totals(corpus)
        test = Training(corpus, terms, Forecast(), totals).held_out()
        rho = cohort_rho(test.scores, totals.counts[test.rows], totals.ages[test.rows])
        print(
            f"{name}: {len(corpus):,} papers with {len(corpus.citations):,} links, read and linked in",
            end=" ",
        )
        print(
            f"{seconds:.0f} CPU-seconds; rho {100 * rho:.1f} on {len(test.rows):,} {test.phrase}", flush=True
        )


def check_commands(records: list[Record], options: argparse.Namespace) -> None:
    """Run follow, digest, score and update. With kills, a fifth of the requests fail too."""
    records = records[:: max(1, len(records) // (options.papers or 300))]
    works = make_works(records, "arxiv" in options.route)
    for number in range(-3, 0):  # The services lack the newest preprints, whose PDFs have their references.
        pdf = partial(typeset, records[number], options.work / f"{number}.pdf")
        works[number] = replace(works[number], pdf=pdf, is_indexed=not works[number].arxiv)
    entries = (f"@article{{k{n}, title = {{{work.title}}}}}\n" for n, work in enumerate(works[-60:-45]))
    (options.work / "library.bib").write_text("".join(entries))
    with serve(records, works[:-10], options) as server:
        config = {"crawl": server.settings(attempts=12), "embedding": {"model": None}}
        (options.work / "imitation.yaml").write_text(yaml.safe_dump(config))
        server.failing_share = 0.2 if options.kills else 0
        follow = ["follow", ROUTES[options.route][0], "--", "--configfile", "imitation.yaml"]
        for _ in range(options.kills):
            kill_after(server, KILL_AFTER_REQUESTS, follow, options.work)
        run(follow, options.work)
        run(["digest", "--for", "library.bib", "--top", "3"], options.work)
        run(["score", str(options.pdf.resolve())], options.work)
        if not options.no_update:
            server.field.publish(works)
            for stage in ("fetch_field", "link_papers", "build_index")[: options.kills]:
                kill_during(stage, ["update"], options.work)
                run(["search", works[5].title, "--top", "1"], options.work)
            run(["update", "--verbose", *([] if options.kills else ["--report"])], options.work)
        server.failing_share = 0
        fetch(server, options, reference_pdfs=3)
    stage_folder(options.work / "field", options.work / "staged")
    build_corpus(options.work / "field", options.work / "staged", options.work / "clean")
    tables = list(options.work.glob("results/*/current/corpus/*.parquet"))
    n_same = sum(table.read_bytes() == (options.work / "clean" / table.name).read_bytes() for table in tables)
    print(f"{n_same} of {len(tables)} tables are byte for byte those of one undisturbed download.")


def typeset(record: Record, file: Path) -> bytes:
    """Return a PDF with the record's abstract and references."""
    body = {"heading": "Introduction", "number": "1", "paragraphs": [{"text": record["abstract"]}] * 3}
    write_pdf(Paper(**record | {"sections": [body]}), file)
    return file.read_bytes()


def run(arguments: list[str], folder: Path) -> None:
    """Run a command, which must succeed, and print its CPU time."""
    print("$ citelens", *arguments, flush=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([PROGRAM, *arguments], cwd=folder, check=True)
    print(f"({sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.0f} CPU-seconds)", flush=True)


def kill_when(is_due: Any, arguments: list[str], folder: Path) -> None:
    """Start a command, and kill all of its processes once `is_due()`."""
    with subprocess.Popen([PROGRAM, *arguments], cwd=folder, start_new_session=True) as child:
        while not is_due() and child.poll() is None:
            time.sleep(0.02)
        assert child.poll() is None, "The command ended before it could be killed."
        os.killpg(child.pid, signal.SIGKILL)
    print("Killed citelens", arguments[0], flush=True)
    time.sleep(1)


def kill_after(server: Server, n_requests: int, arguments: list[str], folder: Path) -> None:
    """Kill a command once it has made so many requests."""
    server.requests.clear()
    kill_when(lambda: len(server.requests) >= n_requests, arguments, folder)


def kill_during(rule: str, arguments: list[str], folder: Path) -> None:
    """Kill a command once the rule's job has opened its log."""
    (log,) = folder.glob(f"results/logs/*/{rule}.log")
    log.unlink()
    kill_when(log.exists, arguments, folder)


def shapes(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path and the type of each value within a reply, apart from nulls and an abstract's words."""
    if value is not None:
        yield path, type(value).__name__
    if isinstance(value, dict) and not path.endswith("inverted_index"):
        for key, item in value.items():
            yield from shapes(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shapes(item, f"{path}[]")


def recorded_papers(folder: Path) -> Iterator[Any]:
    """Yield the papers in a folder's recorded replies. Semantic Scholar's cited papers are nested again."""
    for file in sorted(folder.glob("*.json")):
        content = json.loads(file.read_bytes())
        for reply in content if isinstance(content, list) else [content]:
            try:
                body = json.loads(reply["body"]) if "body" in reply else reply
            except ValueError:
                continue
            for paper in (
                body if isinstance(body, list) else body.get("results") or body.get("data") or [body]
            ):
                yield {"references": [paper["citedPaper"]]} if paper and "citedPaper" in paper else paper


def compare_shapes(name: str, imitated: Iterable[Any], recorded: Iterable[Any]) -> None:
    """Print which of the imitation's fields no recorded reply has with that type."""
    served = set(imitated)
    unseen = sorted(served - set(recorded))
    print(
        f"{name}: {len(served) - len(unseen)} of {len(served)} fields are in recorded replies. Not: {unseen}"
    )


def check_shapes(records: list[Record], options: argparse.Namespace) -> None:
    """Compare the imitation's fields and their types with those of recorded replies."""
    field = Field(make_works(records[-100:], on_arxiv=True))
    server = SimpleNamespace(nested_cap=9999, overstated=0, epoch=0)
    fields = {"fields": "citationCount,referenceCount,authors,references.title"}
    ids = {"ids": [f"ARXIV:{work.arxiv}" for work in field.works]}
    batch = field.semantic_scholar(server, Request("", "", fields, ids, {"x-api-key": "s2-key"}, "", 0)).body
    for name, papers in (
        ("semantic_scholar", batch),
        ("openalex", list(map(field.openalex_work, field.works))),
    ):
        compare_shapes(
            name, shapes(json.loads(json.dumps(papers))), shapes([*recorded_papers(options.samples / name)])
        )
    listing = field.arxiv_oai(server, Request("", "", {"set": field.category}, None, {}, "", 0)).body
    samples = (etree.parse(file).getroot() for file in (options.samples / "arxiv_oai").glob("*.xml"))
    names = [
        [etree.QName(e).localname for e in root.iter("*")] for root in (etree.fromstring(listing), *samples)
    ]
    compare_shapes("arxiv_oai", names[0], (name for sample in names[1:] for name in sample))


def main() -> None:
    checks = {
        "shapes": check_shapes,
        "requests": check_requests,
        "accuracy": check_accuracy,
        "commands": check_commands,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=checks)
    parser.add_argument("records", type=Path)
    parser.add_argument("--work", type=lambda name: Path(name).resolve(), default="follow-check")
    parser.add_argument("--route", choices=ROUTES, default="arxiv")
    parser.add_argument("--papers", type=int)
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--no-update", action="store_true")
    parser.add_argument("--pdf", type=Path)
    parser.add_argument("--samples", type=Path)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    checks[options.check](read_records(options.records), options)


if __name__ == "__main__":
    main()
