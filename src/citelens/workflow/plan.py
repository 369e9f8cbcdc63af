"""What the config asks of the workflow: which jobs there are, and what each depends on besides its inputs.

The rules take their `params` from here. Snakemake reruns a job when its params change, so they hold exactly
the settings and versions that can change the job's result.
"""

import re
from pathlib import Path
from typing import Any

from citelens.config.facets import DOWNLOAD
from citelens.config.parsing import installed_pdf_library
from citelens.config.root import Config
from citelens.corpus.attachments import ATTACHMENT_LIST, attachments_state
from citelens.corpus.source_files import list_sources, list_tables
from citelens.forecast.job_names import backtest_jobs
from citelens.forecast.schedule import subset_months
from citelens.io.fingerprints import file_fingerprint, fingerprint
from citelens.io.versions import VERSIONS
from citelens.parsing.folder import list_folder
from citelens.plugins import load_methods
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import format_month, parse_month, this_month
from citelens.workflow.gpus import has_gpus

MONTHS_UNTIL_LABELLED = 13  # from a paper's month until the last month of its first year has ended
_CHUNKING_SETTINGS = ("checkpoint", "chunk_tokens", "overlap", "max_chunks")


class Plan:
    """A validated config with its methods resolved, and the state of its folders when the run began."""

    def __init__(self, config: Config) -> None:
        self.config, self.forecast, self.facets = config, config.forecast, config.facets
        self.methods = load_methods(config)
        self.forecasters, self.rankers = self.methods.forecasters, self.methods.rankers
        self._checkpoint_folders = {
            name: _checkpoint_folder(method.settings["checkpoint"])
            for name, method in self.forecasters.items()
            if method.entry.inputs in ("tokens", "frozen")
        }
        # The pretrained encoders' names or paths, by their folders in the results.
        self.checkpoints = {
            folder: self.forecasters[name].settings["checkpoint"]
            for name, folder in self._checkpoint_folders.items()
        }
        self._files = {
            name: list(list_sources(source.paths, config.results).values())
            for name, source in config.corpora.items()
        }
        self._tables = {name: list_tables(source.paths) for name, source in config.corpora.items()}
        # These tell whether a PDF that is attached to an entry, and lies outside the sources, has changed.
        self.attachments = {
            name: attachments_state(config.results / name / ATTACHMENT_LIST) for name in config.corpora
        }
        # These are read once, since the crawls rewrite their reports during the run.
        self.attempts = {
            (corpus, kind): self._next_attempt(corpus, kind)
            for corpus in config.corpora
            for kind in ("papers", "citations")
        }

    # Crawling and parsing

    def _next_attempt(self, corpus: str, kind: str) -> str:
        """Return a value that changes, and so reruns a crawl, when the last one left downloads to retry."""
        try:
            return CrawlReport.read(self.config.results / corpus / "crawl" / f"{kind}.json").next_attempt()
        except (OSError, ValueError):  # No crawl has finished, so it runs anyway.
            return ""

    def archives_state(self, corpus: str) -> str:
        """Return a digest of the corpus's local bioRxiv archives."""
        source = self.config.corpora[corpus].biorxiv
        return file_fingerprint(list_folder(source.meca).papers if source and source.meca else [])

    def paper_files(self, corpus: str) -> list[Path]:
        """Return the files of a corpus that comes from a user's folders and files."""
        return self._files[corpus]

    def papers_state(self, corpus: str) -> str:
        """Return a digest of the sources' files, which may be too many to be a rule's inputs."""
        files = self.paper_files(corpus)
        # While Zotero is open, its latest changes may be only in the database's write-ahead log.
        database_logs = [Path(f"{file}-wal") for file in files if file.suffix == ".sqlite"]
        return file_fingerprint(files + database_logs) + self.attachments[corpus]

    def tables_state(self, corpus: str) -> str:
        """Return a digest of the folders' metadata and citations tables."""
        folders = self._tables[corpus]
        return file_fingerprint(table for folder in folders for table in (folder.metadata, folder.citations))

    def pdf_library(self) -> list[str]:
        """Return the PDF library's name and its installed version."""
        return installed_pdf_library(self.config.pdf_library)

    # The forecasting study

    def expected_months(self, corpus: str) -> list[str]:
        """Return the subsets that a crawl's dates promise, so that a dry run can list the training jobs."""
        source = self.config.corpora[corpus]
        if not (period := source.arxiv or source.biorxiv):
            return []
        last = min(parse_month(period.until), this_month() - MONTHS_UNTIL_LABELLED)
        usable = range(parse_month(period.since), last + 1)
        return [
            format_month(month) for month in subset_months(usable, source.dev_month, self.forecast.subsets)
        ]

    def dates(self, corpus: str) -> dict[str, Any]:
        """Return the corpus's `dev_month` and `citations_until`."""
        return self.config.corpora[corpus].model_dump(include={"dev_month", "citations_until"})

    def label_settings(self) -> dict[str, Any]:
        """Return the settings that choose a month's training papers and their labels."""
        return self.forecast.model_dump(include={"train_months", "min_train_papers", "imputation"})

    def subset_settings(self, corpus: str) -> dict[str, Any]:
        """Return all that `make_subsets` depends on."""
        return self.label_settings() | self.dates(corpus) | {"subsets": self.forecast.subsets}

    def checkpoint(self, forecaster: str) -> str | None:
        """Return the folder name of the forecaster's pretrained encoder, if it has one."""
        return self._checkpoint_folders.get(forecaster)

    def prepared_inputs(self, forecaster: str) -> str | None:
        """Return where, in a corpus's forecast folder, the forecaster's prepared inputs are."""
        folders = {
            "terms": "terms",
            "tokens": f"tokens/{self.checkpoint(forecaster)}",
            "frozen": f"frozen/{forecaster}",
        }
        inputs = self.forecasters[forecaster].entry.inputs
        return folders[inputs] if inputs else None

    def gpus(self, forecaster: str, on_cluster: bool) -> int:
        """Return how many GPUs a job of this forecaster asks for."""
        device = self.forecast.hardware.device
        if not self.forecasters[forecaster].entry.gpu or device == "cpu":
            return 0
        return int(device == "cuda" or has_gpus(on_cluster))

    def forecaster_params(self, forecaster: str) -> dict[str, Any]:
        """Return what a forecaster's results depend on, apart from data, seed and the point of the grid."""
        method = self.forecasters[forecaster]
        hardware = self.forecast.hardware.result_settings() if method.entry.gpu else None
        return method.identity | {"hardware": hardware, "architecture": repr(method.entry.architecture)}

    def frozen_params(self, forecaster: str) -> dict[str, Any]:
        """Return what a frozen encoder's features depend on, which is only how the papers are chunked."""
        settings = self.forecasters[forecaster].settings
        return {
            "chunking": {key: settings[key] for key in _CHUNKING_SETTINGS},
            "architecture": repr(self.forecasters[forecaster].entry.architecture),
            "hardware": self.forecast.hardware.result_settings(),
        }

    def keeps_state(self, corpus: str, forecaster: str) -> bool:
        """Return whether a new month will continue from the forecaster's last training state."""
        is_warm = (
            self.forecast.schedule == "warm" and self.forecasters[forecaster].entry.architecture is not None
        )
        return is_warm and self.config.corpora[corpus].dev_month is not None

    def runs(self, forecasters: list[str], months: list[str]) -> list[str]:
        """Return "method/seed/months" for each job. A neural method from scratch has a job for each month."""
        methods = (self.forecasters[name] for name in forecasters)
        return [job for method in methods for job in backtest_jobs(method, self.forecast, months)]

    def forecasters_of_rule(self, rule: str) -> str:
        """Return a pattern that matches the names of the forecasters that this rule runs."""
        names = [name for name, method in self.forecasters.items() if method.entry.rule == rule]
        return "|".join(names) or "-"  # No method can be called "-", so the rule then matches nothing.

    def current_params(self) -> dict[str, Any]:
        """Return the settings of the current model, which answers questions."""
        return self.forecast.for_current_model().model_dump(
            include={"current", "subsets", "train_months", "min_train_papers", "imputation"}
        ) | self.forecaster_params(self.forecast.current_method)

    # The co-citation study

    def facet_settings(self) -> dict[str, Any]:
        """Return all that `learn_facets` depends on, with the downloaded label sets by their paths."""
        used = {"labels", "section_classifier", "context_classifier", "averaging", "seed"}
        settings = self.facets.model_dump(mode="json", include=used)
        settings["labels"] |= {name: str(path) for name, path in self.downloaded_labels().items()}
        return settings

    def downloaded_labels(self) -> dict[str, Path]:
        """Return the folder of each label set that is to be downloaded."""
        return {
            name: self.config.results / "texts" / name
            for name, path in self.facets.labels
            if path == DOWNLOAD
        }

    def labels_state(self) -> str:
        """Return a digest of the user's own files of labels."""
        paths = (path for _, path in self.facets.labels if path and path != DOWNLOAD)
        return file_fingerprint(file for path in paths for file in [path, *sorted(path.rglob("*"))])

    # A failed job's output is deleted, and Snakemake does not make a missing file again while what was made
    # from it still stands. So each stage's last job has the whole stage's settings as a param. It then stays
    # out of date until the stage has succeeded with them, and asks for the missing file again.

    def parse_digest(self, corpus: str) -> str:
        """Return a digest of all that the corpus tables depend on."""
        source = self.config.corpora[corpus].model_dump(
            mode="json", include={"synthetic", "citation_service"}
        )
        if field := self.config.corpora[corpus].follow:
            source["follow"] = field.plain()
        versions = _versions("generate_demo", "read_papers", "link_papers")
        return fingerprint(
            source, self.papers_state(corpus), self.tables_state(corpus), self.pdf_library(), versions
        )

    def train_digest(self, forecasters: list[str]) -> str:
        """Return a digest of all settings and versions that these forecasters' predictions depend on."""
        names = [*forecasters, *filter(None, map(self.methods.base_of, forecasters))]
        methods = [
            (self.forecaster_params(name), self.forecasters[name].points, self.checkpoint(name))
            for name in names
        ]
        return fingerprint(methods, _versions("tokenize", "hash_papers", "freeze_features", "choose_point"))

    def embed_digest(self) -> str:
        """Return a digest of all settings and versions that the rankings depend on."""
        methods = [(method.identity, method.points) for method in self.rankers.values()]
        versions = _versions(
            "index_words", "train_word_vectors", "learn_facets", "learn_profiles", "encode_papers"
        )
        vector_settings = [self.facets.word_vectors.plain(), self.config.embedding.result_settings()]
        return fingerprint(methods, vector_settings, self.facet_settings(), self.labels_state(), versions)

    def index_digest(self, corpus: str) -> str:
        """Return a digest of all settings and versions that the published index depends on."""
        forecasters = self.train_digest([self.forecast.current_method, *self.methods.saved_encoders])
        versions = _versions("index_words", "train_current", "encode_papers", "build_index")
        return fingerprint(forecasters, self.current_params(), self.dates(corpus), self.facets.seed, versions)


def _versions(*stages: str) -> list[int]:
    return [VERSIONS[stage] for stage in stages]


def _checkpoint_folder(checkpoint: str) -> str:
    """Return a folder name for a pretrained encoder. It changes when the files of a local one do."""
    path = Path(checkpoint)
    state = file_fingerprint(sorted(path.iterdir())) if path.is_dir() else ""
    return re.sub(r"[^\w.-]", "_", path.name) + "-" + fingerprint(checkpoint, state)[:8]
