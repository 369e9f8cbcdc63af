#!/usr/bin/env bash
# The workflow passes the package's dependencies and its location, so jobs run the same code as the workflow.
set -euo pipefail
python -m pip install --quiet --requirement <(grep --invert-match 'extra ==' <<<"$CITELENS_REQUIREMENTS")
packages=$(python -c 'import site; print(site.getsitepackages()[0])')
echo 'import os, sys; sys.path += filter(None, [os.environ.get("CITELENS_SOURCE")])' >"$packages/citelens.pth"
