"""Background execution of start-up tasks while the menu is on screen."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from threading import Thread
from typing import NamedTuple

TIME_SLICE_S = 0.012
PROGRESS_TIME_CONSTANT_S = 4.0


class PreloadTask(NamedTuple):
    """A function to run in the background, and the text shown meanwhile."""

    description: str
    function: Callable[[], object]


class Preloader:
    """Runs `tasks` in order on a background thread, which starts at once.

    Attributes:
        task_description: Description of the running task.
    """

    def __init__(self, tasks: Sequence[PreloadTask]) -> None:
        self.task_description = ""
        self._tasks, self._task_index, self._task_start_s = tasks, 0, time.monotonic()
        self._future: Future[None] = Future()
        # A daemon thread, so that quitting does not wait for numba to finish compiling.
        Thread(target=self._run_tasks, name="preloader", daemon=True).start()

    @property
    def is_ready(self) -> bool:
        """Whether every task has succeeded."""
        return self._future.done() and self._future.exception() is None

    @property
    def progress(self) -> float:
        """Progress from 0 to 1. Compilation reports none for seconds, so it is estimated within a task."""
        task_fraction = 1 - math.exp((self._task_start_s - time.monotonic()) / PROGRESS_TIME_CONSTANT_S)
        return (self._task_index + task_fraction) / len(self._tasks)

    def yield_time_slice(self) -> None:
        """Block for up to `TIME_SLICE_S`, so that slow drawing cannot starve the thread. Re-raises a task's error."""
        if wait([self._future], TIME_SLICE_S).done:
            self._future.result()

    def wait_until_ready(self) -> None:
        """Block until every task has finished. Re-raises a task's error."""
        self._future.result()

    def _run_tasks(self) -> None:
        try:
            for index, task in enumerate(self._tasks):
                self.task_description, self._task_index, self._task_start_s = task.description, index, time.monotonic()
                task.function()
        except Exception as error:
            self._future.set_exception(error)
        else:
            self._future.set_result(None)
