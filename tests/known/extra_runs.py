"""Run what the demo leaves out, or computes in a way that differs between machines.

Each function writes into subfolders of `out` that are named for the stages.
"""

import shutil
import zipfile
from pathlib import Path

from citelens.config.corpora import Source
from citelens.config.crawl import Crawl
from citelens.config.facets import Facets, Labels
from citelens.config.methods import Registry
from citelens.corpus.build import build_corpus
from citelens.corpus.staging import stage_folder
from citelens.similarity.facet_vectors import learn_facets
from citelens.similarity.rankers import RankerInputs
from citelens.similarity.ranking import write_rankings
from citelens.similarity.registry import RANKERS
from citelens.similarity.task import Task, read_queries
from citelens.sources.citations.crawl import crawl_citations
from citelens.sources.label_sets import fetch_label_set
from citelens.sources.repositories.crawl import crawl_papers
from citelens.sources.wikipedia import fetch_wikipedia
from citelens.workflow.bundle import HEADINGS

SAMPLE_PAPERS = Path(__file__).with_name("papers")
PERIOD = {"since": "2018-01", "until": "2018-02"}
SOURCES = {
    "arxiv": {"arxiv": PERIOD | {"categories": "cs.CL"}},
    "ar5iv": {"arxiv": PERIOD | {"categories": "cs.CL", "text": "ar5iv"}},
    "biorxiv": {"biorxiv": PERIOD},
    "biorxiv_html": {"biorxiv": PERIOD | {"text": "html"}},
    "acl": {"acl": {"until": 2018}},
}
CLASSIFIER = {"dimension": 16, "buckets": 1000, "folds": 2, "rate": 0.5, "pretrained": False}


def fetch_all(server, out):
    """Download from every fake service."""
    settings = Crawl(**server.settings())
    cache = out / "downloads"

    def folder(stage, name):
        (out / stage / name).mkdir(parents=True)
        return out / stage / name

    for name, source in SOURCES.items():
        target = folder("fetch_papers", name)
        crawl_papers(Source(**source), settings, cache, target / "papers").write(target / "report.json")
    library = server.library
    ids = [*library.arxiv[:10], *library.dois[10:20], *library.acl[20:30]]
    papers = [{"paper_id": name, "month": "2018-01", "year": 2018} for name in ids]
    for service in ("semantic_scholar", "openalex"):
        target = folder("fetch_citations", service)
        report = crawl_citations(papers, service, settings, cache, target / "citations.parquet")
        report.write(target / "report.json")
    fetch_wikipedia(1000, settings, cache, folder("fetch_wikipedia", "text") / "wikipedia.txt")
    for name in Labels.model_fields:
        fetch_label_set(name, settings, cache, folder("fetch_labels", name) / "labels")


def read_samples(demo_papers, out):
    """Parse and link the sample papers, and parse a few of the demo's PDFs with the second PDF library."""
    samples = shutil.copytree(SAMPLE_PAPERS, out / "samples")
    with zipfile.ZipFile(samples / "package.meca", "w") as archive:
        archive.write(samples / "jats.xml", "content/article.xml")
    stage_folder(samples, out / "read_papers/samples")
    build_corpus(samples, out / "read_papers/samples", out / "link_papers/samples")

    pdfs = out / "pdfs"
    pdfs.mkdir()
    for file in sorted(demo_papers.glob("*.pdf"))[-3:]:
        shutil.copy(file, pdfs)
    stage_folder(pdfs, out / "read_papers/pdfminer", pdf_library="pdfminer")


def rank_by_facets(demo, out):
    """Learn the facets without pretrained word vectors, and run the two rankers that start from them.

    In the demo, the classifiers start from a PCA of the word vectors. The signs of its axes depend on the
    build of NumPy, and so does all that is trained from there.
    """
    settings = Facets(section_classifier=CLASSIFIER, context_classifier=CLASSIFIER)
    queries = demo / "eccp/queries.parquet"
    task = Task.open(demo / "corpus", demo / "eccp/words", queries, "sampled")
    facets = out / "learn_facets/facets.npz"
    facets.parent.mkdir()
    learn_facets(task, None, HEADINGS, settings, 1, facets, facets.with_name("classifiers.json"))
    (out / "rank").mkdir()
    for name in ("facet_text", "facet_line"):
        ranker = Registry(RANKERS, settings, "facets").method(name)
        first_point = next(iter(ranker.points.values()))
        inputs = RankerInputs(ranker.fixed_settings | first_point, facets, seed=0, threads=1)
        rankings = out / f"rank/{name}.parquet"
        write_rankings(task, read_queries(queries, "sampled"), ranker, inputs, demo / "corpus", rankings)
