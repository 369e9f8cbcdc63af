"""Log Snakemake's output, and show only the steps, their progress and the cause of a failure."""

import re
import time
from collections import deque
from pathlib import Path
from typing import Self

from citelens.workflow.progress_display import choose_display

LOG_FOLDER = Path(".snakemake/log")  # Snakemake keeps its own logs in this folder of the results.
# Each of these rules is announced when its first job starts. The others are quick.
STEPS = {
    "generate_demo": "Generating the demo's papers",
    "fetch_papers": "Downloading the papers",
    "fetch_field": "Downloading the field",
    "read_papers": "Reading the sources",
    "fetch_citations": "Fetching citations",
    "fetch_wikipedia": "Downloading Wikipedia",
    "link_papers": "Merging papers and linking references",
    "try_point": "Choosing the forecasters' settings",
    "backtest": "Backtesting the forecasters",
    "train_word_vectors": "Training word vectors",
    "learn_facets": "Training the facet classifiers",
    "rank": "Ranking the co-citation queries",
    "fetch_sentence_encoder": "Getting the sentence encoder",
    "encode_papers": "Encoding the abstracts",
    "train_current": "Fitting the citation forecast",
    "build_index": "Building the search index",
    "write_report": "Writing the report",
}
LAST_LINES = 12  # If no job names the cause of a failure, this much of the output is shown.
_JOB_START = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")
_JOB_END = re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
_RUN_PROGRESS = re.compile(r"(\d+) of (\d+) steps \(.*\) done")
# This matches a job's message, as in "[read_papers library] files parsed: 80 of 200, 0:00:20 left".
_JOB_MESSAGE = re.compile(r"\[(?P<job>[a-z_]+(?: \S+)*?)\] (?P<text>.*)")
_JOB_PROGRESS = re.compile(r"[^:]*: (?P<done>\d+)(?: of (?P<total>\d+), .* left)?")
_JOB_NOTICE = re.compile(r"waiting .*|downloading .*|Warning: .*")
_RUN_NOTICE = re.compile(r"Waiting for a job.*|Nothing to be done.*|\[\S+\] .*: [\d,]+ listed, .*")
# This matches what Snakemake or a job prints after an error's message, which may have several lines.
_AFTER_ERROR = re.compile(r"$|\[|\w*(?:Exception|Error)\b")


class QuietOutput:
    """A context in which `read_line` takes the workflow's output. With `quiet`, it shows nothing at all."""

    def __init__(self, results: Path, quiet: bool = False) -> None:
        self._path = results / LOG_FOLDER / f"{time.strftime('%Y-%m-%dT%H%M%S')}.citelens.log"
        self._quiet = quiet
        self._last_lines: deque[str] = deque(maxlen=LAST_LINES)
        self._errors: list[str] = []
        self._is_in_error = False
        self._started_rules: set[str] = set()
        self._counting_jobs: set[str] = set()

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._log = self._path.open("a", buffering=1, encoding="utf-8")
        self._display = choose_display(self._quiet)
        return self

    def __exit__(self, *exception: object) -> None:
        self._display.close()
        self._log.close()

    def read_line(self, line: str) -> None:
        """Log a line of output, and show it if it is the start of a step, its progress or a warning."""
        self._log.write(line)
        line = line.rstrip()
        self._last_lines.append(line)
        from_job = _JOB_MESSAGE.fullmatch(line)
        message = from_job["text"] if from_job else line
        if message.startswith("Error: "):
            self._errors.append(message.removeprefix("Error: "))
            self._is_in_error = True
            return
        self._is_in_error = self._is_in_error and not (_JOB_START.fullmatch(line) or _AFTER_ERROR.match(line))
        if self._is_in_error:
            self._errors[-1] += f"\n{line}"
        elif _RUN_NOTICE.fullmatch(line):
            self._display.say(line)
        elif from_job:
            self._show_job_message(from_job["job"], message)
        else:
            self._show_scheduling(line)

    def _show_job_message(self, job: str, message: str) -> None:
        """Show a job's warning or its count of work done."""
        if _JOB_NOTICE.fullmatch(message):
            self._display.say(f"  {message}")
        elif count := _JOB_PROGRESS.fullmatch(message):
            self._counting_jobs.add(job)
            # The first two words are the rule and the corpus. Any others tell the rule's jobs apart.
            text = " ".join([*job.split()[2:3], message])
            self._display.update_job(job, text, int(count["done"]), int(count["total"] or 0) or None)

    def _show_scheduling(self, line: str) -> None:
        """Show what Snakemake says of the jobs that start and end."""
        if start := _JOB_START.fullmatch(line):
            if start[1] in STEPS and start[1] not in self._started_rules:
                self._display.start_step(STEPS[start[1]])
            self._started_rules.add(start[1])
        elif end := _JOB_END.fullmatch(line):
            # Snakemake does not say which of the rule's jobs has ended. The others get their bars back.
            for job in [job for job in self._counting_jobs if job.split()[0] == end[1]]:
                self._counting_jobs.remove(job)
                self._display.end_job(job)
        elif steps := _RUN_PROGRESS.fullmatch(line):
            self._display.update_run(int(steps[1]), int(steps[2]))

    def failure(self) -> str:
        """Return the message for a run that has failed."""
        if self._errors:
            return "\n".join(dict.fromkeys(self._errors))
        return "\n".join([f"The run failed. The whole log is {self._path}, and it ends:", *self._last_lines])
