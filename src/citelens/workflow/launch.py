"""Start the workflow from any directory: compose the config, then hand over to Snakemake."""

import argparse
import fcntl
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import psutil
import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from citelens.config.root import RESERVED_NAMES, Config, validate
from citelens.errors import CitelensError

_DRY_RUN = {"-n", "--dry-run", "--dryrun"}
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
WORKFLOW = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]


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
        layers.append({"corpora": {name + "-papers" * (name in RESERVED_NAMES): {"folder": folder}}})
    merged: dict[str, Any] = {}
    for layer in layers + overrides:
        update_config(merged, layer)
    if "corpora" not in merged:  # as in the Snakefile
        demo = read_config(WORKFLOW / "config/config.yaml")
        update_config(demo, merged)
        merged = demo
    return validate(merged)


def launch(folder: Path | None, preset: str | None, out: Path | None, arguments: list[str]) -> int:
    # Snakemake's own config options are applied here, where relative paths still mean what the user meant.
    parser = argparse.ArgumentParser(prog="citelens run --", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[])
    own, arguments = parser.parse_known_args(arguments)
    try:
        overrides = [*map(read_config, own.configfile), parse_config(own.config)]
    except ValueError as error:
        raise CitelensError(f"--config: {error}") from None
    config = compose(folder, preset, [*overrides, {"results": out} if out else {}])
    out = config.results.resolve()

    # Snakemake works inside the results, so that its records of earlier runs stay with them.
    state = out / ".snakemake"
    state.mkdir(parents=True, exist_ok=True)
    with (state / "citelens.lock").open("w") as lock:
        try:  # Unlike Snakemake's lock, this one ends with the process, so a killed run needs no unlocking.
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CitelensError(
                f"Another run is writing to {out}. Wait for it, or give another --out."
            ) from None
        (state / "citelens.yaml").write_text(
            yaml.safe_dump(config.plain() | {"results": "."}, sort_keys=False)
        )
        options: dict[str, list[Any]] = {
            "--resources": f"gpu=1 mem_mb={psutil.virtual_memory().total >> 20}".split(),
            "--configfile": [state / "citelens.yaml"],
            "--snakefile": [WORKFLOW / "Snakefile"],
            "--directory": [out],
            "--cores": ["all"],
        }
        if _DRY_RUN.isdisjoint(arguments):  # each job's file lists would bury the progress
            options["--quiet"] = ["rules", "host"]
        command = [sys.executable, "-m", "snakemake"]
        command += [str(word) for option, values in options.items() for word in (option, *values)]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        environment = os.environ | {"PATH": path}
        status = subprocess.call(
            [*command, "--nolock", *arguments], env=environment, pass_fds=[lock.fileno()]
        )
    if status == 0 and (out / "report/index.html").exists():
        print(f"The report: {out / 'report/index.html'}", file=sys.stderr)
    if status == 0 and any(out.glob("*/current/search/contents.json")):
        print(f"To ask questions: citelens explore --results {shlex.quote(str(out))}", file=sys.stderr)
    return status
