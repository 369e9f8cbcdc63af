"""Make the stored results and answers that tests/query/test_release.py compares with.

    python tests/query/release/make_fixture.py

The code of the first release is taken from `git archive`. It crawls synthetic papers from its tests' fake
arXiv server, builds an index with a small fine-tuned encoder, and answers some questions. This script writes
`results.tar.xz` and `answers.json` beside itself.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

RELEASE = "3e77285"
HERE = Path(__file__).resolve().parent
CHECKPOINT = "synthetic/small-bert"  # A name in a private Hugging Face cache, so that no path is stored.
CONFIG = {
    "threads": 1,
    "corpora": {"field": {"arxiv": {"categories": ["cs.CL"], "since": "2018-01", "until": "2020-08"}}},
    "forecast": {
        "methods": ["fused"],
        "subsets": 2,
        "min_train_papers": 20,
        "seeds": [0],
        "schedule": "warm",
        "fused": {"encoder": "hier_first_transformer"},
        "neural": {"checkpoint": CHECKPOINT, "chunk_tokens": 32, "overlap": 4, "epochs": 1, "rate": 1e-3},
    },
}
LIBRARY = {"papers": 100, "months": 40}  # The fake server holds these, and the last are after the period.
LEFT_OUT = ("logs", "benchmarks", ".snakemake/log")  # These folders describe the machine.


def main():
    """Unpack the release, and start this script again with the release's package and test helpers."""
    with TemporaryDirectory() as folder:
        code, work = Path(folder, "code"), Path(folder, "work")
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parents[2])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(code, filter="data")
        work.mkdir()
        environment = os.environ | {
            "PYTHONPATH": f"{code / 'src'}{os.pathsep}{code / 'tests'}",
            "HF_HUB_CACHE": str(work / "hub"),
            "HF_HUB_OFFLINE": "1",
            "XDG_CACHE_HOME": str(work / "cache"),
            "no_proxy": "127.0.0.1",
        }
        subprocess.run(
            [sys.executable, HERE / "make_fixture.py", "--with-release"],
            cwd=work,
            env=environment,
            check=True,
        )
        # Snakemake's record of one job names an input among the release's resources.
        for record in (work / "results/.snakemake/metadata").iterdir():
            record.write_text(record.read_text().replace(str(code), "citelens"))
        pack(work / "results", forbidden=[folder, sys.prefix, sys.base_prefix, str(HERE.parents[2])])


def run_release():
    """Write `results/` in the working directory and store the answers. The imports are the release's."""
    from builders import save_bert
    from citelens.sources.synthetic import generate_papers
    from commands import BIN, call
    from fake.library import Library
    from fake.server import Server

    from citelens.config.corpora import Synthetic

    model = Path("hub", f"models--{CHECKPOINT.replace('/', '--')}")
    save_bert(model / "snapshots" / ("0" * 40))
    (model / "refs").mkdir()
    (model / "refs/main").write_text("0" * 40)

    records = list(generate_papers(Synthetic(**LIBRARY)))
    library = Library(records, Path.cwd())
    with Server(library) as server:
        Path("config.yaml").write_text(yaml.safe_dump(CONFIG | {"crawl": server.settings()}))
        call("citelens", "run", "--", "index", "--configfile", "config.yaml", cwd=".")

    draft = records[82] | {"id": "draft", "month": None}
    Path("draft.jsonl").write_text(json.dumps(draft))
    paper = library.arxiv[75]
    questions = [
        ["score", paper],
        ["score", "draft.jsonl"],
        ["score", "draft.jsonl", "--month", "2020-08"],
        ["digest", "--top", "3"],
        ["digest", records[75]["month"], "--topic", records[75]["title"]],
        ["digest", "--near", paper],
        ["similar", paper],
        ["similar", paper, "--text-only"],
        ["similar", paper, "--same", "method"],
        ["similar", paper, "--same", "method", "--different", "objective"],
        ["similar", "draft.jsonl", "--text-only"],
        ["suggest", paper, "--context", "We use the kernel algorithm [?]"],
        ["suggest", "draft.jsonl", "--top", "1"],
    ]
    answers = []
    for question in questions:
        output = subprocess.check_output([BIN / "citelens", *question, "--json"])
        answers.append({"question": question, "answer": json.loads(output)})
    stored = {"config": CONFIG, "library": LIBRARY, "draft": draft, "answers": answers}
    (HERE / "answers.json").write_text(json.dumps(stored) + "\n")


def pack(results, forbidden):
    """Write the archive, without the files' owners. Refuse a file that names a path of this machine."""
    with tarfile.open(HERE / "results.tar.xz", "w:xz", preset=9) as tar:
        for path in sorted(results.rglob("*")):
            name = path.relative_to(results)
            if any(name.is_relative_to(folder) for folder in LEFT_OUT):
                continue
            if path.is_file() and any(text.encode() in path.read_bytes() for text in forbidden):
                raise SystemExit(f"{name} holds a path of this machine. Leave it out of the archive.")
            tar.add(path, Path("results", name), recursive=False, filter=without_owner)


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    if sys.argv[1:] == ["--with-release"]:
        run_release()
    else:
        main()
