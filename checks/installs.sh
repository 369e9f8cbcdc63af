#!/usr/bin/env bash
# Install the committed tree in fresh environments outside the checkout, and run the demo in each.
# `conda` runs the jobs in envs/citelens.yaml, and needs conda and citelens on the PATH.
# Usage: checks/installs.sh FOLDER [wheel] [sdist] [git] [conda]
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
mkdir -p "$1" && cd "$1" && shift
export PIP_CONSTRAINT=$checkout/constraints.txt
kinds=${*:-wheel sdist git conda}

if [[ $kinds =~ wheel|sdist ]]; then
    rm -rf source dist && git clone --quiet "$checkout" source
    python3 -m venv builder && builder/bin/pip install --quiet build
    builder/bin/python -m build --outdir dist source >/dev/null
fi

for kind in $kinds; do
    rm -rf "$kind" && mkdir "$kind"
    program=$PWD/$kind/venv/bin/citelens arguments=()
    case $kind in
    wheel) source=$(echo dist/*.whl) ;;
    sdist) source=$(echo dist/*.tar.gz) ;;
    git) source=git+file://$checkout ;;
    conda) program=citelens arguments=(--software-deployment-method conda) ;;
    *) echo "There is no install called $kind." >&2 && exit 2 ;;
    esac
    if [[ $kind != conda ]]; then
        python3 -m venv "$kind/venv" && "$kind/venv/bin/pip" install --quiet "$source"
    fi
    (cd "$kind" && "$program" run -- "${arguments[@]}" &>run.log && "$program" digest --top 1 >/dev/null) ||
        { tail -30 "$kind/run.log" && exit 1; }
    sha256sum "$kind"/results/report/*.csv
done
