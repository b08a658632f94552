import sys
import time
from contextlib import closing

import pytest

from game.sources.kinect import messages
from game.sources.kinect.supervisor import ReaderSupervisor, start_reader

READER_PREAMBLE = """
import os, pickle, time
def send_messages(*messages): os.write(1, b''.join(map(pickle.dumps, messages)))
"""


def wait_until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


def supervise_code(code, buffer_size=100):
    return closing(ReaderSupervisor(["-c", READER_PREAMBLE + code], buffer_size))


def test_supervisor_buffers_frames_in_order_and_drops_oldest_on_overflow():
    code = "send_messages(*range(5))\nwhile True: send_messages('done'); time.sleep(0.01)"
    with supervise_code(code, buffer_size=3) as supervisor:
        wait_until(lambda: supervisor.problem == "done")
        assert (supervisor.drain_frames(), supervisor.drain_frames()) == ([2, 3, 4], [])


def test_supervisor_clears_problem_when_frame_arrives():
    with supervise_code("send_messages('unplugged')\nwhile True: send_messages(1); time.sleep(0.01)") as supervisor:
        wait_until(supervisor.drain_frames)
        assert supervisor.problem is None


@pytest.mark.parametrize(
    "final_statement", ["", "os.write(1, pickle.dumps('truncated pickle')[:-8])"], ids=["complete", "truncated"]
)
def test_supervisor_reports_and_restarts_exited_reader(monkeypatch, final_statement):
    monkeypatch.setattr("game.sources.kinect.supervisor.RESTART_DELAY_S", 0.2)
    process_ids = set()
    with supervise_code(f"send_messages(os.getpid())\n{final_statement}") as supervisor:
        wait_until(lambda: supervisor.problem == messages.READER_STOPPED)
        wait_until(lambda: process_ids.update(supervisor.drain_frames()) or len(process_ids) > 1)


def test_supervisor_reports_failure_to_spawn_reader(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing-python"))
    with supervise_code("") as supervisor:
        wait_until(lambda: supervisor.problem != messages.STARTING)
        assert supervisor.problem.startswith("The Kinect reported an error")


@pytest.mark.skipif(sys.platform == "win32", reason="pykinect2 is installed on Windows")
def test_reader_module_reports_why_it_cannot_open_device():
    with closing(start_reader("bodies")) as supervisor:
        wait_until(lambda: supervisor.problem != messages.STARTING)
        assert "pykinect2" in supervisor.problem
