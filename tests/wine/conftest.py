"""Fixtures that run the Windows Pythons installed by `.ci/wine` against the fake Kinect runtime."""

import os
import pickle
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.wine.fake_kinect import FakeKinect, wait_until

TEST_DIRECTORY = Path(__file__).parent
REPOSITORY_DIRECTORY = TEST_DIRECTORY.parents[1]
# Python 3.12 queries WMI for the Windows version, which crashes under Wine.
SITE_CUSTOMIZE = "import sys; sys.modules['_wmi'] = None"


def to_windows_path(path):
    return f"Z:{path}"


class WinePrefix:
    """A new Wine prefix in `directory`, with the C sources of this directory installed as system DLLs."""

    def __init__(self, pythons_directory, directory):
        self._pythons_directory = pythons_directory
        self._processes = []
        (directory / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
        self.env = {
            **os.environ,
            "WINEPREFIX": str(directory / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "PYTHONPATH": ";".join(map(to_windows_path, (REPOSITORY_DIRECTORY, directory))),
            "PYTHONPYCACHEPREFIX": to_windows_path(pythons_directory / "compiled"),
            "NUMBA_CACHE_DIR": to_windows_path(pythons_directory / "compiled"),
        }
        self.runtime_path = directory / "prefix/drive_c/windows/system32/kinect20.dll"
        self._run_command("wine", "winecfg", "-v", "win10")
        for source_path in TEST_DIRECTORY.glob("*.c"):
            dll_path = self.runtime_path.with_stem(source_path.stem)
            self._run_command("x86_64-w64-mingw32-gcc", "-shared", "-O2", "-o", dll_path, source_path)
        self.env["WINEDLLOVERRIDES"] += (
            ";ucrtbase=n,b;winedbg.exe=d"  # numpy requires the C runtime bundled with Python.
        )

    def start_python(self, version, *arguments):
        command = ["wine", self._pythons_directory / f"python-{version}/python.exe", *arguments]
        self._processes.append(subprocess.Popen(command, env=self.env, stdin=PIPE, stdout=PIPE, stderr=PIPE))
        return self._processes[-1]

    def kill_processes(self):
        """Kill every process in this prefix."""
        subprocess.run(["wineserver", "--kill"], env=self.env)
        while self._processes:
            self._processes.pop().wait()

    def _run_command(self, *command):
        subprocess.run(command, env=self.env, stdin=subprocess.DEVNULL, check=True)


class GameProxy:
    """Forwards method calls to `game_server.GameServer` in a Windows process."""

    def __init__(self, process):
        self.process = process

    def __getattr__(self, name):
        def call_method(*arguments):
            pickle.dump((name, arguments), self.process.stdin)
            self.process.stdin.flush()
            return self.receive_result()

        return call_method

    def receive_result(self):
        return pickle.load(self.process.stdout)

    def wait_for_problem(self, problem):
        wait_until(lambda: self.get_problem() == problem, interval_s=0.05)

    def advance_to_frame(self, frame):
        wait_until(lambda: self.advance_match() == frame.time_s, interval_s=0.01)

    def collect_items(self, poll, expected_count):
        """Call `poll` until it has returned at least `expected_count` items, and return them all."""
        items = []
        wait_until(lambda: items.extend(poll()) or len(items) >= expected_count, interval_s=0.01)
        return items


@pytest.fixture(scope="session")
def wine_prefix(tmp_path_factory):
    if "COUNTERPUNCH_WINDOWS" not in os.environ:
        pytest.fail("COUNTERPUNCH_WINDOWS is not set. Run these tests with .ci/wine, which installs Windows Python.")
    return WinePrefix(Path(os.environ["COUNTERPUNCH_WINDOWS"]), tmp_path_factory.mktemp("windows"))


@pytest.fixture
def sensor(tmp_path):
    return FakeKinect(tmp_path / "sensor")


@pytest.fixture
def wine(wine_prefix, sensor, home):
    wine_prefix.env |= {"FAKE_KINECT_FILE": to_windows_path(sensor.path), "COUNTERPUNCH_HOME": to_windows_path(home)}
    yield wine_prefix
    wine_prefix.kill_processes()


@pytest.fixture
def start_game(wine):
    games = []

    def start_server(version="3.11"):
        games.append(GameProxy(wine.start_python(version, "-m", "tests.wine.game_server")))
        return games[-1]

    yield start_server
    wine.kill_processes()
    assert [game.process.stderr.read().decode() for game in games] == [""] * len(games)
