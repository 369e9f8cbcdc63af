"""Implement `citelens run`: compose the config, then start Snakemake inside the results folder.

This lets the workflow run from any directory. A preset is a bundled config file, such as `laptop`. A stage is
a named group of rules, such as `train`, which a user can ask for or force as a whole.
"""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import yaml
from snakemake.utils import update_config

from citelens.config.crawl import CONFIGS
from citelens.config.repeated_keys import refuse_repeated_keys
from citelens.config.root import RESERVED_NAMES, Config, validate
from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.fingerprints import fingerprint
from citelens.io.progress import INTERVAL_VARIABLE
from citelens.plugins import load_methods
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.dry_run import DryRun
from citelens.workflow.gpus import visible_gpus
from citelens.workflow.quiet_output import QuietOutput
from citelens.workflow.stages import EVERY_RULE, rules_to_force
from citelens.workflow.supervisor import run_snakemake

BAR_INTERVAL_SECONDS = 2  # Jobs report their progress this often when it is shown as bars.
_DRY_RUN = {"-n", "--dry-run", "--dryrun"}
# With one of these options, what Snakemake prints is the answer.
_ASKS_FOR_OUTPUT = re.compile(
    r"--(?:\w*dag|\w+graph|(?:detailed-)?summary|list|lint|help|version|report|verbose|debug|print|delete-)"
    r"|-[hlSDp]$"
)
_FORCE = {"-f", "--force"}
_FORCE_ALL = {"-F", "--forceall"}


def read_config(path: Path) -> dict[str, Any]:
    """Return the keys and values of a YAML or JSON config file, not yet validated."""
    try:
        given = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise CitelensError(f"The config {path} cannot be read. Fix it and run again.\n{error}") from None
    if not isinstance(given, dict):
        raise CitelensError(f"The config {path} must be `key: value` lines; see config/README.md.")
    return given


def corpus_name(folder: Path) -> str:
    """Return the name of the corpus that is made from a folder."""
    name = re.sub(r"[^\w.-]+", "-", folder.resolve().name).strip(".-") or "papers"
    return f"{name}-papers" if name in RESERVED_NAMES else name


def compose(folder: Path | None, preset: str | None, overrides: list[dict[str, Any]]) -> Config:
    """Merge the preset, the corpus in `folder` and the user's overrides into a validated config.

    Later ones win. A folder's corpus is named after it, and its default preset is `laptop`. If nothing names
    a corpus, the demo's config goes beneath all the rest.
    """
    presets = {path.stem: path for path in sorted((WORKFLOW / "config/presets").glob("*.yaml"))}
    if folder and not preset:
        preset = "laptop"
    if preset and preset not in presets:
        raise CitelensError(f"No preset is called '{preset}'. Choose from {', '.join(presets)}.")
    layers = [read_config(presets[preset])] if preset else []
    if folder:
        layers.append({"corpora": {corpus_name(folder): {"folder": folder}}})
    merged: dict[str, Any] = {}
    for layer in layers + overrides:
        update_config(merged, layer)
    if "corpora" not in merged:  # The Snakefile falls back on the demo in the same way.
        demo = read_config(WORKFLOW / "config/config.yaml")
        update_config(demo, merged)
        merged = demo
    return validate(merged)


def _execution_options(profile: str | None, executor: str | None) -> dict[str, list[Any]]:
    """Return Snakemake's options for where the jobs run, and with how many cores, GPUs and megabytes.

    A cluster gets no limits, since this machine's would hold for all of the cluster's jobs together.
    """
    if "slurm" in (profile, executor) and not find_spec("snakemake_executor_plugin_slurm"):
        raise CitelensError('Running on SLURM needs an extra. In your clone, run: pip install ".[slurm]"')
    options: dict[str, list[Any]] = {"--executor": [executor]} if executor else {}
    if profile:
        bundled = WORKFLOW / "profiles" / profile
        return options | {"--profile": [bundled if bundled.is_dir() else profile]}
    if executor not in (None, "local"):
        return options
    limits = [f"gpu={max(1, len(visible_gpus()))}", f"mem_mb={psutil.virtual_memory().total // 2**20}"]
    return options | {"--resources": limits, "--cores": ["all"]}


def parse_options(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Split off the Snakemake options that are applied here, before the working directory changes."""
    parser = argparse.ArgumentParser(prog="citelens run --", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[])
    parser.add_argument("--forcerun", "-R", nargs="*", action="extend", default=[])
    parser.add_argument("--profile")
    parser.add_argument("--executor")
    return parser.parse_known_args(arguments)


def user_overrides(options: argparse.Namespace) -> list[dict[str, Any]]:
    """Return the user's config files and then the `--config` values."""
    refuse_repeated_keys(options.configfile, options.config)
    overrides = [*map(read_config, options.configfile)]
    if options.config:
        from snakemake.cli import parse_config  # It takes half a second to load.

        try:
            overrides.append(parse_config(options.config))
        except ValueError as error:
            raise CitelensError(f"--config: {error}") from None
    return overrides


def _forced(options: argparse.Namespace, arguments: list[str]) -> list[str]:
    """Return the stages, rules and files that `--forcerun` names, and the targets of `--force`."""
    if _FORCE.isdisjoint(arguments):
        return options.forcerun
    from snakemake.cli import get_argument_parser

    return [*options.forcerun, *get_argument_parser().parse_known_args(arguments)[0].targets]


def launch(
    folder: Path | None, preset: str | None, out: Path | None, arguments: list[str], verbose: bool = False
) -> int:
    """Run the workflow with these further arguments for Snakemake, and return its exit status.

    With `verbose`, Snakemake's output goes to the terminal, and not to a log.
    """
    given, arguments = parse_options(arguments)
    config = compose(folder, preset, [*user_overrides(given), {"results": out} if out else {}])
    if is_dry_run(arguments):
        return plan_workflow(config, given, arguments)
    if verbose or any(map(_ASKS_FOR_OUTPUT.match, arguments)):
        if status := run_workflow(config, given, arguments):
            return status
    else:
        load_methods(config)  # A wrong method is reported before the log is written.
        with QuietOutput(config.results) as output:
            if run_workflow(config, given, arguments, output.read_line):
                raise CitelensError(output.failure())
    _print_next_steps(config.results.resolve())
    return 0


def plan_workflow(config: Config, given: argparse.Namespace, arguments: list[str]) -> int:
    """Make the dry run that the arguments ask for, print its summary, and return Snakemake's exit status."""
    dry_run = DryRun(config)
    # A graph or a list that was asked for must stay apart from Snakemake's messages.
    read_line = None if any(map(_ASKS_FOR_OUTPUT.match, arguments)) else dry_run.read_line
    status = run_workflow(config, given, arguments, read_line)
    if status == 0:
        print(*dry_run.summary(), sep="\n", flush=True)
    return status


def is_dry_run(arguments: list[str]) -> bool:
    """Return whether Snakemake's arguments ask it only to list the jobs."""
    return not _DRY_RUN.isdisjoint(arguments)


def run_workflow(
    config: Config,
    given: argparse.Namespace,
    arguments: list[str],
    read_line: Callable[[str], None] | None = None,
) -> int:
    """Start Snakemake with the config and what `parse_options` returned, and return its exit status.

    With `read_line`, the output goes to that function line by line, and includes the start of each job.
    """
    load_methods(config)  # A wrong method or plug-in is reported before anything is written.
    out = config.results.resolve()

    options = _execution_options(given.profile, given.executor)
    forced = rules_to_force(_forced(given, arguments), config)
    if forced:
        options["--forcerun"] = forced
    # The jobs of forced rules must also bypass the cache, or they would only copy their earlier results.
    forces_all = not _FORCE_ALL.isdisjoint(arguments)
    recomputed = [*config.recompute, EVERY_RULE] if forces_all else [*config.recompute, *forced]
    if not (is_dry_run(arguments) or read_line):  # Each job's lists of files would bury the progress.
        options["--quiet"] = ["rules", "host"]

    # Snakemake works inside the results, so that its records of earlier runs stay with them. The config stays
    # there too, since a cluster's jobs and `citelens score` read it later. A dry run must not change it.
    settings = yaml.safe_dump(config.plain() | {"results": ".", "recompute": recomputed}, sort_keys=False)
    with TemporaryDirectory() as scratch:
        config_folder = Path(scratch) if is_dry_run(arguments) else out / CONFIGS
        composed = config_folder / f"{fingerprint(settings)}.yaml"
        with atomic_write(composed, shared=True) as file:
            file.write(settings.encode())
        options |= {"--configfile": [composed], "--snakefile": [WORKFLOW / "Snakefile"], "--directory": [out]}
        command = [str(word) for option, values in options.items() for word in (option, *values)]
        # Jobs must find this installation's Python even if its environment is not activated.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        environment = os.environ | {"PATH": path}
        if read_line and sys.stderr.isatty() and not (given.profile or given.executor):
            environment[INTERVAL_VARIABLE] = str(BAR_INTERVAL_SECONDS)
        return run_snakemake([*command, *arguments], environment, read_line)


def _print_next_steps(results: Path) -> None:
    """Say where the report is and how to ask questions, as far as the run has made either possible."""
    if (results / "report/index.html").exists():
        print(f"The report: {results / 'report/index.html'}", file=sys.stderr)
    if any(results.glob("*/current/search/contents.json")):
        print(f"To ask questions: citelens explore --results {shlex.quote(str(results))}", file=sys.stderr)
