"""Start the installed programs, as users do."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

BIN = Path(sys.executable).parent


def environment():
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def call(program, *arguments, cwd, succeeds=True):
    done = subprocess.run(
        [BIN / program, *arguments], cwd=cwd, env=environment(), capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert (done.returncode == 0) == succeeds, output[-4000:]
    assert "Traceback" not in output
    return output


def jobs_in(dry_run):
    """How many jobs of each rule it lists."""
    names = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", dry_run, re.MULTILINE)
    return Counter(name for name in names if name != "all")
