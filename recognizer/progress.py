"""Progress reporting for long-running operations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

ProgressCallback: TypeAlias = Callable[[str, float], None]  # takes a stage name and its completed fraction in [0, 1]


def ignore_progress(stage: str, fraction: float) -> None:
    """Discard a progress report. This is the default `ProgressCallback`."""


@contextmanager
def show_progress_bars() -> Iterator[ProgressCallback]:
    """Yield a callback that draws one bar per stage on stderr. A new stage completes all earlier bars."""
    from rich import progress  # slow to import, and unused during play
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), redirect_stdout=False
    ) as bars:
        task_ids: dict[str, progress.TaskID] = {}

        def report_progress(stage: str, fraction: float) -> None:
            if stage not in task_ids:
                for task_id in task_ids.values():
                    bars.update(task_id, completed=1)
                task_ids[stage] = bars.add_task(stage, total=1)
            bars.update(task_ids[stage], completed=fraction)

        try:
            yield report_progress
        except BaseException:
            bars.live.transient = True  # erase the bars, so that the error message is the only output
            raise
        finally:
            bars.disable = not task_ids
