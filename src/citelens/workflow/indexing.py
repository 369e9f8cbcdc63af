"""Implement `citelens index`: choose the corpus and its sources, and run the workflow's `index` stage.

Sources accumulate. A results folder remembers those of each corpus, and a later call reads them again beside
the new ones, so that all papers can be asked about together.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from citelens.config.root import Config
from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.workflow.index_summary import SKIPPED, read_skipped, summary_lines
from citelens.workflow.launch import (
    compose,
    corpus_name,
    is_dry_run,
    parse_options,
    plan_workflow,
    run_workflow,
    user_overrides,
)
from citelens.workflow.origins import Origin, is_among, parts_of, stored_origin
from citelens.workflow.ownership import write_record
from citelens.workflow.quiet_output import QuietOutput

LIBRARY = "library"  # This is a new corpus's name, unless its first source is a folder.
MAX_NAMED_SOURCES = 3  # A message names this many sources, and counts the others.


class CorpusChoice(NamedTuple):
    """The corpus that a call of `citelens index` makes."""

    name: str
    settings: dict[str, Any]  # its entry in the config's `corpora`
    earlier: Origin  # where it came from until now, or {} if it is new
    drops_sources: bool  # whether it is meant to lose some of those sources


def index_sources(
    sources: list[Path], out: Path, corpus: str | None, replace: bool, arguments: list[str]
) -> list[str]:
    """Index the sources into the results `out`, and return the lines that tell the user the outcome.

    `corpus` names the corpus, if the user did. With `replace`, its earlier sources are dropped. `arguments`
    are passed on to Snakemake.
    """
    name, settings, earlier, drops_sources = choose_sources(sources, out, corpus, replace)
    layer = {"corpora": {name: settings}, "replace_corpus": drops_sources}
    given, arguments = parse_options(arguments)
    config = compose(None, "laptop", [layer, *user_overrides(given), {"results": out}])
    if is_dry_run(arguments):
        if plan_workflow(config, given, [*arguments, "--", "index"]):
            raise CitelensError("The jobs could not be planned. The cause is above.")
        return []
    try:
        run_targets(config, given, arguments, ["index"])
    except CitelensError:
        if earlier:  # Questions still get the earlier index, and a source that failed must not stay.
            write_record(out / name, earlier)
        raise
    return summary_lines(out, name)


def run_targets(
    config: Config,
    given: argparse.Namespace,
    arguments: list[str],
    targets: list[str],
    quiet: bool = False,
    on_published: Callable[[], None] = lambda: None,
) -> None:
    """Run the workflow up to the targets, showing only its steps, or raise the cause of its failure.

    `given` and `arguments` are from `parse_options`. `on_published` is called once an index is published.
    """
    with QuietOutput(config.results, quiet) as output:

        def read_line(line: str) -> None:
            output.read_line(line)
            if line.startswith("Finished jobid") and "publish_index" in line:
                on_published()

        if run_workflow(config, given, [*arguments, "--", *targets], read_line):
            raise CitelensError(output.failure())


def choose_sources(sources: list[Path], out: Path, corpus: str | None, replace: bool) -> CorpusChoice:
    """Return the corpus that the sources go into, with all that it is to be made from."""
    paths = _existing(sources, out)
    origins = {folder.name: origin for folder in sorted(out.glob("*/")) if (origin := stored_origin(folder))}
    name = corpus or _choose_corpus(origins, paths, out)
    earlier = origins.get(name, {})
    if earlier and not parts_of(earlier):
        raise CitelensError(f"{out / name} was not made from your files. Give another --corpus or --out.")
    others = _other_sources(earlier, paths)
    dropped = others if replace else _gone_without_papers(others, out / name)
    if dropped:
        say(f"Dropping what was indexed before: {_listed(dropped)}")
    paths = _with_earlier(earlier, [path for path in others if path not in dropped], paths)

    # One folder is configured as `citelens run` does it, so that the two commands share their work.
    location = {"folder": paths[0]} if len(paths) == 1 and paths[0].is_dir() else {"sources": paths}
    return CorpusChoice(name, earlier.get("settings", {}) | location, earlier, replace or bool(dropped))


def _existing(sources: list[Path], out: Path) -> list[Path]:
    """Return the sources' absolute paths without repeats, or raise if one is missing."""
    for source in sources:
        if not source.expanduser().exists():
            raise CitelensError(f"{source} does not exist. Give a folder, a paper or a library's export.")
    paths = list(dict.fromkeys(source.expanduser().resolve() for source in sources))
    # From its second time on, `citelens index *` names the results too.
    return [path for path in paths if path != out.resolve()] or paths


def _choose_corpus(origins: dict[str, Origin], paths: list[Path], out: Path) -> str:
    """Return the name of the corpus that these sources belong to, or else a name for a new one."""
    candidates = [name for name, origin in origins.items() if parts_of(origin)]
    if len(candidates) > 1:
        overlapping = [
            name for name in candidates if any(is_among(part, paths) for part in parts_of(origins[name]))
        ]
        if len(overlapping) != 1:
            raise CitelensError(
                f"{out} has several corpora. Give --corpus with the one to add to ({', '.join(candidates)}) "
                "or with a new name."
            )
        return overlapping[0]
    if candidates:
        return candidates[0]
    name = corpus_name(paths[0]) if paths[0].is_dir() else LIBRARY
    return f"{name}-papers" if name in origins else name


def _other_sources(earlier: Origin, paths: list[Path]) -> list[Path]:
    """Return the corpus's earlier sources that are not among the paths."""
    others = (part for part in parts_of(earlier) if not is_among(part, paths))
    return [Path(part["folder"]) for part in others if part.get("folder")]


def _gone_without_papers(sources: list[Path], corpus: Path) -> list[Path]:
    """Return the files that are gone and were skipped as a whole, so that no paper is lost with them."""
    gone = [path for path in sources if not path.exists()]
    if not (gone and (corpus / SKIPPED).exists()):
        return []
    skipped = {file for file, _ in read_skipped(corpus)}
    return [path for path in gone if path.name in skipped]


def _with_earlier(earlier: Origin, others: list[Path], paths: list[Path]) -> list[Path]:
    """Return the `others` of the corpus's earlier sources with the new ones, or raise if one is gone."""
    if gone := [path for path in others if not path.exists()]:
        remaining = [path for path in others if path not in gone] + paths
        raise CitelensError(
            f"The index holds papers from {_listed(gone)}, which cannot be found. Nothing was changed.\n"
            "To keep those papers, put their source back or name its new place too. To drop them, repeat the "
            f"command with --replace and these sources: {shlex.join(map(_short_path, remaining))}"
        )
    if others:
        say(f"Keeping what was indexed before: {_listed(others)} (--replace would drop it)")
    # The earlier order stays, since a new one would rerun the jobs.
    wanted = {*others, *paths}
    earlier_paths = (Path(part.get("folder") or "") for part in parts_of(earlier))
    return list(dict.fromkeys([*(path for path in earlier_paths if path in wanted), *paths]))


def _listed(paths: list[Path]) -> str:
    named = ", ".join(map(_short_path, paths[:MAX_NAMED_SOURCES]))
    return f"{named} and {len(paths) - MAX_NAMED_SOURCES} more" if paths[MAX_NAMED_SOURCES:] else named


def _short_path(path: Path) -> str:
    """Return the path from the working directory if it lies there, or else the absolute one."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def say(message: str) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)
