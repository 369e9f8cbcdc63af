#!/usr/bin/env bash
# Jobs import citelens from where the workflow does, so they run the very code whose changes it watches.
set -euo pipefail
packages=$(python -c 'import site; print(site.getsitepackages()[0])')
echo 'import os, sys; sys.path += filter(None, [os.environ.get("CITELENS_SOURCE")])' >"$packages/citelens.pth"
