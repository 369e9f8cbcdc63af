"""Implement `citelens follow`: choose a field's route, check its services, and run the `index` stage.

A large field that is new is indexed twice. The first index has only the newest papers, so that questions can
be asked while the rest is downloaded.
"""

import os
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from citelens.config.crawl import CONTACT_VARIABLE, SERVICES
from citelens.config.fields import Followed, normalize_field
from citelens.config.root import Config
from citelens.errors import CitelensError
from citelens.io.progress import show_on_terminal
from citelens.query.snapshots import LATEST, PUBLISHED_MARKER
from citelens.query.track_record import append_track_record
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.fields.checks import check_field
from citelens.sources.web.cache import DAY_SECONDS
from citelens.text.months import format_month, this_month
from citelens.workflow.follow_plan import plan_lines, route_lines
from citelens.workflow.index_summary import summary_lines
from citelens.workflow.indexing import run_targets, say
from citelens.workflow.launch import is_dry_run, parse_options, user_overrides
from citelens.workflow.ownership import read_record
from citelens.workflow.saved_config import continue_config

DEFAULT_YEARS = 5
FIRST_INDEX_PAPERS = 1000
SMALL_FIELD_PAPERS = 3000  # A field that is known to be this small is indexed only once.
MAX_NAME_CHARS = 60
FIELD_REPORT = Path("crawl/field.json")  # This is the crawl report's path within a corpus's results.


class FollowOptions(NamedTuple):
    """The options of `citelens follow`. One that is None stays as it was, or takes its default."""

    years: int | None = None
    full_text: bool | None = None
    keep_texts: bool | None = None
    contact: str | None = None
    corpus: str | None = None


def follow_field(
    field: str, out: Path, options: FollowOptions, dry_run: bool, arguments: list[str]
) -> list[str]:
    """Index the field into the results `out`, and return the lines that tell the user the outcome.

    `arguments` are passed on to Snakemake.
    """
    given, arguments = parse_options(arguments)
    name, settings = _choose_field(field, out, options)
    contact = options.contact or os.environ.get(CONTACT_VARIABLE)  # It is saved, since cron will lack it.
    layers = [*user_overrides(given), {"crawl": {"contact": contact}} if contact else {}]
    config = continue_config(out, name, settings, layers)
    followed = config.corpora[name].follow
    assert followed
    if dry_run or is_dry_run(arguments):
        return [*route_lines(followed), "", *plan_lines(followed, config.crawl, _known_size(out / name))]

    for line in route_lines(followed):
        say(line)
    show_on_terminal()  # A service may ask the check to wait.
    n_papers = check_field(followed, config.crawl)
    if n_papers:
        say(f"OpenAlex has {n_papers:,} such works.")
    is_whole = False
    is_small = n_papers is not None and n_papers <= SMALL_FIELD_PAPERS
    if not is_small and not (out / name / "current" / LATEST).exists():
        first = _with_newest_only(config, name, followed)
        run_targets(first, given, arguments, ["first_index"], on_published=lambda: _announce(out / name))
        report = CrawlReport.read(out / name / FIELD_REPORT)
        is_whole = report.fetched == report.listed
    if not is_whole:
        run_targets(config, given, arguments, ["index"])
    append_track_record(out, name)
    missing = [f"Warning: {note}" for note in CrawlReport.read(out / name / FIELD_REPORT).notes]
    return [*summary_lines(out, name), "", *missing, "`citelens update` fetches what is new."]


def freshness(corpus: Path) -> dict[str, Any]:
    """Return the settings that make a followed corpus fetch what is new, and count its citations again.

    Totals that an interrupted run has fetched since the last index was published are good for a day.
    """
    now = time.time()
    marker = corpus / "current" / PUBLISHED_MARKER
    published = marker.stat().st_mtime if marker.exists() else 0
    return {"listed_since": now, "counted_since": max(published, now - DAY_SECONDS), "newest": None}


def _choose_field(typed: str, out: Path, options: FollowOptions) -> tuple[str, dict[str, Any]]:
    """Return the field's corpus and its entry in the config, which keeps what was chosen for it before."""
    try:
        field = normalize_field(typed)
    except ValueError as error:
        raise CitelensError(f"{error}.") from None
    following = (
        folder.name for folder in sorted(out.glob("*/")) if read_record(folder).get("field") == field
    )
    name = (
        options.corpus or next(following, None) or re.sub(r"[^\w.]+", "-", field)[:MAX_NAME_CHARS].strip(".-")
    )
    earlier = read_record(out / name)
    settings = earlier["settings"] if earlier.get("field") == field else {"studies": []}
    follow = settings.get("follow", {}) | {"field": field} | freshness(out / name)
    if options.years or "since" not in follow:
        follow["since"] = format_month(this_month() - 12 * (options.years or DEFAULT_YEARS))
    if (
        field.startswith("arxiv:")
        and os.environ.get(SERVICES["semantic_scholar"].key_variable or "", "").strip()
    ):
        follow["service"] = "semantic_scholar"
    chosen = {"full_text": options.full_text, "keep_texts": options.keep_texts}
    return name, settings | {
        "follow": follow | {key: value for key, value in chosen.items() if value is not None}
    }


def _with_newest_only(config: Config, name: str, field: Followed) -> Config:
    newest = field.model_copy(update={"newest": FIRST_INDEX_PAPERS})
    return config.model_copy(
        update={"corpora": {name: config.corpora[name].model_copy(update={"follow": newest})}}
    )


def _announce(corpus: Path) -> None:
    """Say that the first index is published, unless it is the whole one."""
    report = CrawlReport.read(corpus / FIELD_REPORT)
    if report.fetched < report.listed:
        say(
            f"The newest {report.fetched:,} papers are in. `citelens search` and `citelens digest --for` "
            "answer from now on, in another terminal. The other papers and the forecasts follow."
        )


def _known_size(corpus: Path) -> int | None:
    """Return the number of papers that an earlier run has listed, if one has."""
    return CrawlReport.read(corpus / FIELD_REPORT).listed if (corpus / FIELD_REPORT).exists() else None
