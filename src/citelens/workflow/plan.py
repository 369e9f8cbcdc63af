"""What the config asks of the workflow: which jobs there are, and the settings that each depends on."""

import re
from itertools import product
from pathlib import Path
from typing import Any

from citelens.config.facets import DOWNLOAD
from citelens.config.forecast import NEURAL_METHODS, VARIANTS
from citelens.config.grid import expand_grid
from citelens.config.root import Config
from citelens.io.fingerprints import code_stamp, file_fingerprint, fingerprint
from citelens.parsing.folder import list_folder
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import format_month, parse_month, this_month
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.gpus import has_gpus

_READING = {"checkpoint", "chunk_tokens", "overlap", "max_chunks"}
_VECTORS = {
    "fasttext": "word_vectors.npz",
    "facet_text": "facets.npz",
    "facet_line": "facets.npz",
    "facet_learned": "profiles",
    "reranked": "profiles",
}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.forecast, self.facets = config, config.forecast, config.facets
        self.recipes = {name: self.forecast.recipe(name) for name in self.forecast.neural_methods()}
        self.checkpoints = {self.checkpoint(name): r.checkpoint for name, r in self.recipes.items()}
        searched = [*self.recipes, "tfidf"]
        self.only_points = {name: self.forecast.only_point(name) for name in searched}
        self.points = {name: self._named_points(name) for name in searched}
        sources = config.corpora.items()
        self._listings = {name: list_folder(s.folder, config.results) for name, s in sources if s.folder}
        # Read once, since the crawls rewrite their tallies during the run.
        self.attempts = {
            (name, kind): self._attempt(name, kind)
            for name in config.corpora
            for kind in ("papers", "citations")
        }

    def _attempt(self, corpus: str, kind: str) -> str:
        path = self.config.results / corpus / "crawl" / f"{kind}.json"
        try:
            return CrawlReport.read(path).next_attempt()
        except (OSError, ValueError):  # no crawl has finished, so it runs anyway
            return ""

    def archives_state(self, corpus: str) -> str:
        source = self.config.corpora[corpus].biorxiv
        return file_fingerprint(list_folder(source.meca).papers if source and source.meca else [])

    def expected_months(self, corpus: str) -> list[str]:
        """The subsets that a crawl's dates promise, so that a dry run can list the training jobs."""
        source = self.config.corpora[corpus]
        if not (period := source.arxiv or source.biorxiv):
            return []
        last = min(parse_month(period.until), this_month() - 13)
        first = parse_month(source.dev_month) if source.dev_month else last + 1 - self.forecast.subsets
        return [format_month(month) for month in range(first, last + 1)]

    def papers_state(self, corpus: str) -> str:
        """Stands in for the folder's files, which may be too many to be a rule's inputs."""
        return file_fingerprint(self.paper_files(corpus))

    def tables_state(self, corpus: str) -> str:
        listing = self._listings.get(corpus)
        return file_fingerprint([listing.metadata, listing.citations] if listing else [])

    def subset_settings(self, corpus: str) -> dict[str, Any]:
        shared = self.forecast.model_dump(
            include={"subsets", "train_months", "min_train_papers", "imputation"}
        )
        return shared | self.dates(corpus)

    def dates(self, corpus: str) -> dict[str, Any]:
        return self.config.corpora[corpus].model_dump(include={"dev_month", "citations_until"})

    def checkpoint(self, method: str) -> str:
        """The folder name of the method's checkpoint. It changes when a local checkpoint's files do."""
        name = self.recipes[method].checkpoint
        state = file_fingerprint(sorted(Path(name).iterdir())) if Path(name).is_dir() else ""
        digest = fingerprint(name, state)[:8]
        return re.sub(r"[^\w.-]", "_", Path(name).name) + "-" + digest

    def method_inputs(self, method: str) -> str:
        """Where, in a corpus's forecast folder, the method's prepared inputs are."""
        if method == "tfidf":
            return "terms"
        return f"frozen/{method}" if NEURAL_METHODS[method].frozen else f"tokens/{self.checkpoint(method)}"

    def gpus(self, method: str, on_cluster: bool) -> int:
        device = self.forecast.hardware.device
        return int(
            method in self.recipes and (has_gpus(on_cluster) if device == "auto" else device == "cuda")
        )

    def code(self, script: str, method: str = "") -> str:
        """Snakemake watches a script, but not what it imports, nor the method's row in its table."""
        row = NEURAL_METHODS.get(method) or VARIANTS.get(method)
        return fingerprint(code_stamp(WORKFLOW / "workflow/scripts" / f"{script}.py"), row)

    def paper_files(self, corpus: str) -> list[Path]:
        return self._listings[corpus].papers if corpus in self._listings else []

    def hardware(self, method: str) -> dict[str, Any]:
        return self.forecast.hardware.arithmetic() if method in self.recipes else {}

    def reading(self, method: str) -> dict[str, Any]:
        return self.recipes[method].model_dump(include=_READING)

    def method_settings(self, method: str) -> dict[str, Any]:
        """All but the grid, of which a job depends on one point only."""
        if method == "tfidf":
            return self.forecast.tfidf.model_dump(exclude={"penalty"})
        return self.recipes[method].model_dump(exclude={"epochs", "rate"})

    def _named_points(self, method: str) -> dict[str, dict[str, Any]]:
        points = self.forecast.points(method)
        return {"_".join(f"{key}{value}" for key, value in point.items()): point for point in points}

    def extendable(self, corpus: str, method: str) -> bool:
        """Whether new months will go on from the method's last state."""
        warm = self.forecast.schedule == "warm" and method in self.recipes
        return warm and self.config.corpora[corpus].dev_month is not None

    def fused_settings(self) -> dict[str, Any]:
        """The encoder is among the inputs of the jobs that use it."""
        used = {"fused", "train_months", "min_train_papers", "imputation"}
        return self.forecast.model_dump(mode="json", include=used, exclude={"fused": {"encoder"}})

    def current_settings(self) -> dict[str, Any]:
        """The current model never learns from the oracle."""
        settings = self.fused_settings() | self.forecast.model_dump(include={"current", "subsets"})
        imputation = "complement" if self.forecast.imputation == "use_full" else self.forecast.imputation
        return settings | {"imputation": imputation}

    def runs(self, methods: list[str], months: list[str]) -> list[str]:
        """One per job. A job takes one month where months are independent and costly, and else all."""
        runs = []
        for method in methods:
            neural = method in self.recipes
            spans = months if neural and self.forecast.schedule == "scratch" else ["all"]
            seeds = self.forecast.seeds if neural else self.forecast.seeds[:1]
            runs += [f"{method}/{seed}/{span}" for seed, span in product(seeds, spans)]
        return runs

    def ranker_points(self, ranker: str) -> list[dict[str, Any]]:
        if ranker == "fasttext":
            return [self.facets.averaging.plain()]
        if ranker in ("line", "facet_line"):
            return expand_grid(getattr(self.facets, ranker).plain())
        return [{}]

    def ranker_vectors(self, ranker: str) -> str | None:
        return _VECTORS.get(ranker)

    def facet_settings(self) -> dict[str, Any]:
        used = {"labels", "section_classifier", "context_classifier", "averaging", "seed"}
        settings = self.facets.model_dump(mode="json", include=used)
        settings["labels"] |= {name: str(path) for name, path in self.downloaded_labels().items()}
        return settings

    def downloaded_labels(self) -> dict[str, Path]:
        return {
            name: self.config.results / "texts" / name
            for name, path in self.facets.labels
            if path == DOWNLOAD
        }

    def labels_state(self) -> str:
        paths = (path for _, path in self.facets.labels if path and path != DOWNLOAD)
        return file_fingerprint(file for path in paths for file in [path, *sorted(path.rglob("*"))])
