"""Log Snakemake's output, and show only the steps, their progress and the cause of a failure."""

import re
import sys
import time
from collections import deque
from pathlib import Path
from typing import Self

from citelens.io.escapes import printable

LOG_FOLDER = Path(".snakemake/log")  # Snakemake keeps its own logs in this folder of the results.
# Each of these rules is announced when its job starts. The others are quick.
STEPS = {
    "read_papers": "Reading the sources",
    "fetch_citations": "Fetching citations",
    "link_papers": "Merging papers and linking references",
    "fetch_sentence_encoder": "Getting the sentence encoder",
    "encode_papers": "Encoding the abstracts",
    "train_current": "Fitting the citation forecast",
    "build_index": "Building the search index",
}
LAST_LINES = 12  # If no job names the cause of a failure, this much of the output is shown.
_JOB_START = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")
# This matches a job's message, as in "[read_papers library] files parsed: 80 of 200, 0:00:20 left".
_JOB_MESSAGE = re.compile(r"\[[a-z_]+(?: \S+)*\] (.*)")
_PROGRESS = re.compile(r".*: \d+(?: of \d+, .* left)?|waiting .*|downloading .*|Warning: .*")
# This matches what Snakemake or a job prints after an error's message, which may have several lines.
_AFTER_ERROR = re.compile(r"$|\[|\w*(?:Exception|Error)\b")


class QuietOutput:
    """A context in which `read_line` takes the workflow's output."""

    def __init__(self, results: Path) -> None:
        self._path = results / LOG_FOLDER / f"{time.strftime('%Y-%m-%dT%H%M%S')}.index.log"
        self._last_lines: deque[str] = deque(maxlen=LAST_LINES)
        self._errors: list[str] = []
        self._is_in_error = False

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._log = self._path.open("a", buffering=1, encoding="utf-8")
        return self

    def __exit__(self, *exception: object) -> None:
        self._log.close()

    def read_line(self, line: str) -> None:
        """Log a line of output, and show it if it is the start of a step, its progress or a warning."""
        self._log.write(line)
        line = line.rstrip()
        self._last_lines.append(line)
        from_job = _JOB_MESSAGE.fullmatch(line)
        message = from_job[1] if from_job else line
        if message.startswith("Error: "):
            self._errors.append(message.removeprefix("Error: "))
            self._is_in_error = True
            return
        start = _JOB_START.fullmatch(line)
        self._is_in_error = self._is_in_error and not (start or _AFTER_ERROR.match(line))
        if self._is_in_error:
            self._errors[-1] += f"\n{line}"
        elif start and start[1] in STEPS:
            print(f"{STEPS[start[1]]} ...", file=sys.stderr)
        elif _PROGRESS.fullmatch(message) and (from_job or line.startswith("Waiting for a job")):
            print(f"  {printable(message)}", file=sys.stderr)

    def failure(self) -> str:
        """Return the message for a run that has failed."""
        if self._errors:
            return "\n".join(dict.fromkeys(self._errors))
        return "\n".join([f"Indexing failed. The whole log is {self._path}, and it ends:", *self._last_lines])
