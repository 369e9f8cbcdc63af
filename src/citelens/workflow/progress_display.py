"""Show how far a run has come: as progress bars on a terminal, and otherwise as a few lines."""

import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column

from citelens.io.escapes import printable

MAX_JOB_BARS = 4  # On a cluster, hundreds of jobs may run at once.


class ProgressLines:
    """A display that only adds lines to standard error, which suits a log file or a pipe."""

    def say(self, message: str) -> None:
        """Show a message that stays."""
        print(printable(message), file=sys.stderr)

    def start_step(self, title: str) -> None:
        """Show that a step of the run has begun."""
        self.say(f"{title} ...")

    def update_job(self, job: str, text: str, done: int, total: int | None) -> None:
        """Show a job's progress. `text` holds what is counted, the counts and the time left."""
        self.say(f"  {text}")

    def end_job(self, job: str) -> None:
        """Stop showing the job."""

    def update_run(self, done: int, total: int) -> None:
        """Show how many of the run's jobs have finished."""

    def close(self) -> None:
        """Remove whatever is not meant to stay."""


class Silence(ProgressLines):
    """A display that shows nothing, for a job under cron."""

    def say(self, message: str) -> None:
        """Drop the message, which the log has too."""


class ProgressBars(ProgressLines):
    """One bar for the whole run, and one for each running job that counts its work."""

    def __init__(self, console: Console) -> None:
        text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        self._progress = Progress(BarColumn(20), text, console=console, transient=True, expand=True)
        self._run = self._progress.add_task("Planning the jobs", total=None)
        self._jobs: dict[str, TaskID] = {}
        self._progress.start()

    def say(self, message: str) -> None:
        """Print the message above the bars."""
        self._progress.console.print(printable(message), markup=False, highlight=False, soft_wrap=True)

    def start_step(self, title: str) -> None:
        """Announce the step, and end the planning if this is the first."""
        super().start_step(title)
        if self._progress.tasks[0].total is None:
            self._progress.update(self._run, description="Running the first jobs")

    def update_job(self, job: str, text: str, done: int, total: int | None) -> None:
        """Move the job's bar, or add it if there is room."""
        if job not in self._jobs and len(self._jobs) < MAX_JOB_BARS:
            self._jobs[job] = self._progress.add_task("", total=None)
        if job in self._jobs:
            self._progress.update(self._jobs[job], description=printable(text), completed=done, total=total)

    def end_job(self, job: str) -> None:
        """Remove the job's bar."""
        if job in self._jobs:
            self._progress.remove_task(self._jobs.pop(job))

    def update_run(self, done: int, total: int) -> None:
        """Move the run's bar. Jobs differ too much in length for their count to tell the time left."""
        self._progress.update(self._run, description=f"{done} of {total} jobs", completed=done, total=total)

    def close(self) -> None:
        """Remove the bars."""
        self._progress.stop()


def choose_display(quiet: bool) -> ProgressLines:
    """Return the display that suits standard error."""
    if quiet:
        return Silence()
    console = Console(stderr=True)
    return ProgressBars(console) if console.is_interactive else ProgressLines()
