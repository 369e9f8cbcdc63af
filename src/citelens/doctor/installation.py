"""Check the installed libraries, the workflow's files, the sentence encoder and the keys."""

import os
import platform
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from huggingface_hub import try_to_load_from_cache
from packaging.requirements import Requirement

from citelens.config.crawl import CONTACT_VARIABLE, SERVICES, Crawl
from citelens.config.embedding import Embedding
from citelens.doctor.findings import Finding
from citelens.embedding.encoder import SentenceEncoder
from citelens.embedding.fetch import fetch_model
from citelens.embedding.model_folder import TOKENIZER_FILE, ModelDescription
from citelens.errors import CitelensError
from citelens.workflow.bundle import WORKFLOW

# Any working encoder finds the first two sentences closer to each other than to the third.
_SENTENCES = [
    "We study how bees find flowers.",
    "This paper examines the foraging of pollinating insects.",
    "A faster algorithm sorts integers in parallel.",
]
_WHAT_A_KEY_ADDS = {
    "semantic_scholar": "Without one, Semantic Scholar throttles most requests for references and citations.",
    "openalex": "A free one raises OpenAlex's daily allowance from 1,000 pages to 10,000.",
}


def check_installation() -> Iterator[Finding]:
    """Describe this machine, and check the libraries' versions and the workflow's files."""
    memory = psutil.virtual_memory().total / 2**30
    yield Finding(
        "citelens",
        "ok",
        f"Version {version('citelens')}, with Python {platform.python_version()} on {platform.platform()}, "
        f"{psutil.cpu_count()} cores and {memory:.0f} GB of memory.",
    )
    required = [wanted for wanted in map(Requirement, requires("citelens") or []) if not wanted.marker]
    if unmet := [problem for wanted in required if (problem := _unmet(wanted))]:
        yield Finding("Libraries", "problem", f"{'; '.join(unmet)}. Install citelens again with pip.")
    else:
        yield Finding("Libraries", "ok", f"All {len(required)} have versions that citelens supports.")
    if (WORKFLOW / "Snakefile").is_file():
        yield Finding("Workflow", "ok", f"Snakemake {version('snakemake')} runs it.")
    else:
        yield Finding("Workflow", "problem", "The Snakefile is missing. Install citelens again with pip.")


def _unmet(wanted: Requirement) -> str | None:
    """Return how the installed version of a library fails the requirement, or None if it meets it."""
    try:
        installed = version(wanted.name)
    except PackageNotFoundError:
        return f"{wanted.name} is not installed"
    if wanted.specifier.contains(installed, prereleases=True):
        return None
    return f"{wanted.name} is {installed}, where {wanted.specifier} is needed"


def check_sentence_encoder(settings: Embedding, online: bool) -> Finding:
    """Encode three sentences with the configured model. It is downloaded only if `online`."""
    subject = "Sentence encoder"
    if settings.model is None:
        return Finding(
            subject, "note", "embedding.model is off, so papers are compared by their words alone."
        )
    if not (
        online or Path(settings.model).is_dir() or try_to_load_from_cache(settings.model, TOKENIZER_FILE)
    ):
        return Finding(
            subject, "note", f"{settings.model} is not downloaded yet. The first index fetches it."
        )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        try:
            fetch_model(settings, folder)
            if missing := ModelDescription.read(folder).missing:
                return Finding(subject, "problem", f"{missing}. Check the network, or set embedding.model.")
            first, alike, unlike = SentenceEncoder(folder).encode_queries(_SENTENCES)
        except CitelensError as error:
            return Finding(subject, "problem", str(error))
    if first @ alike > first @ unlike:
        return Finding(subject, "ok", f"{settings.model} loads, and tells related sentences from others.")
    return Finding(
        subject,
        "problem",
        f"{settings.model} does not tell related sentences from others. Choose another embedding.model.",
    )


def check_keys(settings: Crawl) -> Iterator[Finding]:
    """Say whether a contact address and each service's key are set. Their values are never shown."""
    if settings.contact or os.environ.get(CONTACT_VARIABLE, "").strip():
        yield Finding(CONTACT_VARIABLE, "ok", "A contact address is set.")
    else:
        advice = "It is not set. Downloads need your email address or web page there, to tell the services."
        yield Finding(CONTACT_VARIABLE, "note", advice)
    for name, benefit in _WHAT_A_KEY_ADDS.items():
        variable = str(SERVICES[name].key_variable)
        if os.environ.get(variable, "").strip():
            yield Finding(variable, "ok", "A key is set.")
        else:
            yield Finding(variable, "note", f"No key is set. {benefit}")
