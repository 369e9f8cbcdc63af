"""Define `citelens doctor`, which checks the installation, the models, the GPU, the keys and the services."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error
from citelens.io.escapes import printable


def doctor(
    online: Annotated[bool, typer.Option("--online", help="Also send one request to each service.")] = False,
    configfile: Annotated[
        list[Path] | None, typer.Option(help="A config whose encoder, hardware and services to check.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Check this installation, its models, GPU and keys. The output is safe to put in a bug report."""
    if not online:
        os.environ["HF_HUB_OFFLINE"] = "1"  # The Hub's library reads this when it is imported.
    from citelens.doctor.checks import run_checks

    findings = []
    with exit_on_error(as_json):
        for finding in run_checks(configfile or [], online):
            findings.append(finding)
            if not as_json:
                print(f"{finding.status:<8}{finding.subject:<18}{printable(finding.detail)}", flush=True)
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings], indent=1))
    raise typer.Exit(int(any(finding.status == "problem" for finding in findings)))
