import os
import re
import shutil

os.environ["HF_HUB_OFFLINE"] = "1"  # before transformers loads: tests reach no network
os.environ["HF_HUB_CACHE"] = os.path.join(os.devnull, "hub")  # noqa: PTH118, and no model of this machine
# Tests and their jobs run side by side, where more threads would only wait for each other.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import pytest
import torch
from builders import HOSTILE, make_corpus, make_results, save_bert, synthetic_records
from fake.library import Library
from fake.server import Server
from hypothesis import settings
from playwright.sync_api import sync_playwright

from citelens.config.corpora import Synthetic
from citelens.demo.synthetic import generate_papers
from citelens.forecast.neural.tokens import tokenize

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test sees the user's keys, proxies, library or record of hosts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("user")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user_data")))
        patch.setenv("no_proxy", "127.0.0.1")
        for name in ("S2_API_KEY", "OPENALEX_API_KEY", "CITELENS_CONTACT"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return Library(
        list(generate_papers(Synthetic(papers=240, months=40))), tmp_path_factory.mktemp("library")
    )


@pytest.fixture
def server(library):
    with Server(library) as running:
        yield running


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def records():
    """Six papers a month, from 2018-01 to 2021-04."""
    return synthetic_records(papers=240, months=40)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, records):
    return make_corpus(tmp_path_factory.mktemp("corpus"), records)


@pytest.fixture(scope="session")
def tokens(corpus, checkpoint):
    tokenize(corpus, checkpoint, corpus.parent / "tokens")
    return corpus.parent / "tokens"


@pytest.fixture(scope="session")
def published():
    """Twelve papers a month to 2021-04, with teams, and a last one whose title is hostile."""
    records = synthetic_records(papers=480, months=40)
    for row, record in enumerate(records):
        record["authors"] = [f"Team{row % 37} Lead", f"Team{row % 23} Helper"]
        for reference in record["references"]:
            reference["authors"] = []
    records[400] |= {"arxiv": "2010.01230", "doi": "10.1101/2020.10.01.5"}
    records[-1] |= {"title": HOSTILE, "authors": ["A {b} and C"]}
    records[-1]["sections"][0]["heading"] = HOSTILE
    return records


@pytest.fixture(scope="session")
def results(tmp_path_factory, published):
    return make_results(tmp_path_factory.mktemp("results") / "field", published, reranker=True)


@pytest.fixture(scope="module")  # While Playwright runs, no other test could start an event loop.
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab in headless Chromium. Any script error, or request beyond loopback, fails the test."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda event: faults.append(event.error))
        context.route(
            re.compile(r"^(?!http://127\.0\.0\.1:|file:|data:|blob:)"),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        yield context.new_page()
    assert not faults
