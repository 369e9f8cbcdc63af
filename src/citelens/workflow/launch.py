"""Start the workflow from any directory: compose the config, then hand over to Snakemake."""

import argparse
import os
import re
import shlex
import sys
from pathlib import Path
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
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.gpus import visible_gpus
from citelens.workflow.supervisor import run_snakemake

_DRY_RUN = {"-n", "--dry-run", "--dryrun"}


def read_config(path: Path) -> dict[str, Any]:
    try:
        given = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise CitelensError(f"The config {path} cannot be read. Mend it and run again.\n{error}") from None
    if not isinstance(given, dict):
        raise CitelensError(f"The config {path} must be `key: value` lines; see config/README.md.")
    return given


def compose(folder: Path | None, preset: str | None, overrides: list[dict[str, Any]]) -> Config:
    """The preset, then the folder, then the user's settings. The demo stands in for a corpus."""
    presets = {path.stem: path for path in sorted((WORKFLOW / "config/presets").glob("*.yaml"))}
    preset = preset or ("laptop" if folder else None)
    if preset and preset not in presets:
        raise CitelensError(f"No preset is called '{preset}'. Choose from {', '.join(presets)}.")
    layers = [read_config(presets[preset])] if preset else []
    if folder:
        name = re.sub(r"[^\w.-]+", "-", folder.resolve().name).strip(".-") or "papers"
        layers.append({"corpora": {f"{name}-papers" if name in RESERVED_NAMES else name: {"folder": folder}}})
    merged: dict[str, Any] = {}
    for layer in layers + overrides:
        update_config(merged, layer)
    if "corpora" not in merged:  # as in the Snakefile
        demo = read_config(WORKFLOW / "config/config.yaml")
        update_config(demo, merged)
        merged = demo
    return validate(merged)


def _placing(profile: str | None, executor: str | None) -> dict[str, list[Any]]:
    """This machine's limits would hold for all of a cluster's jobs together, so a cluster gets none."""
    options: dict[str, list[Any]] = {"--executor": [executor]} if executor else {}
    if profile:
        bundled = WORKFLOW / "profiles" / profile
        return options | {"--profile": [bundled if bundled.is_dir() else profile]}
    if executor not in (None, "local"):
        return options
    limits = [f"gpu={max(1, len(visible_gpus()))}", f"mem_mb={psutil.virtual_memory().total >> 20}"]
    return options | {"--resources": limits, "--cores": ["all"]}


def launch(folder: Path | None, preset: str | None, out: Path | None, arguments: list[str]) -> int:
    # Snakemake's own config options are applied here, where relative paths still mean what the user meant.
    parser = argparse.ArgumentParser(prog="citelens run --", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[])
    parser.add_argument("--profile")
    parser.add_argument("--executor")
    own, arguments = parser.parse_known_args(arguments)
    refuse_repeated_keys(own.configfile, own.config)
    overrides = [*map(read_config, own.configfile)]
    if own.config:
        from snakemake.cli import parse_config  # it takes half a second to load

        try:
            overrides.append(parse_config(own.config))
        except ValueError as error:
            raise CitelensError(f"--config: {error}") from None
    config = compose(folder, preset, [*overrides, {"results": out} if out else {}])
    out = config.results.resolve()

    # Snakemake works inside the results, so that its records of earlier runs stay with them.
    settings = yaml.safe_dump(config.plain() | {"results": "."}, sort_keys=False)
    composed = out / CONFIGS / f"{fingerprint(settings)}.yaml"  # a cluster's jobs read it again
    with atomic_write(composed, shared=True) as file:
        file.write(settings.encode())
    options: dict[str, list[Any]] = {"--configfile": [composed], **_placing(own.profile, own.executor)}
    if _DRY_RUN.isdisjoint(arguments):  # each job's file lists would bury the progress
        options["--quiet"] = ["rules", "host"]
    options |= {"--snakefile": [WORKFLOW / "Snakefile"], "--directory": [out]}
    command = [str(word) for option, values in options.items() for word in (option, *values)]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    status = run_snakemake([*command, *arguments], os.environ | {"PATH": path})
    if status == 0 and (out / "report/index.html").exists():
        print(f"The report: {out / 'report/index.html'}", file=sys.stderr)
    if status == 0 and any(out.glob("*/current/search/contents.json")):
        print(f"To ask questions: citelens explore --results {shlex.quote(str(out))}", file=sys.stderr)
    return status
