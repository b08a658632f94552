"""The camera's whole path: real video through a FIFO, the pose model, the real window, a recording and its replay."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Thread

import pytest
from typer.testing import CliRunner

from game.cli import app
from game.recording.storage import list_recordings
from game.sources.camera import messages
from game.ui.input.key_bindings import JOIN_KEY
from recognizer.formats import read_clip
from tests.game.ui.test_window import TIMEOUT_S, start_process

REQUIRED_PROGRAMS = ("Xvfb", "xdotool", "ffmpeg")
POLL_INTERVAL_S = 0.05
INPUT_INTERVAL_S = 0.7
# The mouse is used because the boxers' hands move the focus.
MENU_LABELS = {
    "HomeScreen": "Two players",
    "SportSelectionScreen": "Boxing",
    "LobbyScreen": "Start",
    "TutorialScreen": "Skip",
}

# Runs the unmodified game, and prints its state as a line of JSON whenever that changes.
GAME_SCRIPT = """
import json
import game.cli, game.ui.app, game.ui.window

def show_and_log_frames(stack):
    previous_state = match = None
    for screen in game.ui.window.show_frames(stack):
        match = screen.loop.match if hasattr(screen, "loop") else match
        state = {
            "screen": type(screen).__name__,
            "widgets": {widget.label: widget.rect.center for widget in screen.widgets},
            "problem": stack.sensor_problem,
            "present_count": sum(map(stack.room.is_present, (0, 1))),
            "is_halted": match and match.halted,
            "summary": match and match.get_summary(),
        }
        if state != previous_state:
            print(json.dumps(state), flush=True)
        previous_state = state
        yield screen
    print(json.dumps({"screen": None, "summary": match and match.get_summary()}), flush=True)

game.ui.app.show_frames = show_and_log_frames
game.cli.main()
"""


class GameObserver:
    """Holds the latest `state` of a process that runs `GAME_SCRIPT`, and sends X11 input to it."""

    def __init__(self, process, environment):
        self.state = {}
        self._process, self._environment = process, environment
        self._reader = Thread(target=self._read_states, daemon=True)
        self._reader.start()

    @property
    def attack_count(self):
        summary = self.state["summary"]
        return summary["counts"].get("attack", 0) if summary else 0

    def run_xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True, timeout=TIMEOUT_S)

    def wait_until(self, is_satisfied, send_input=lambda: None):
        """Wait for `is_satisfied()`, calling `send_input` at intervals."""
        deadline_s, next_input_s = time.monotonic() + TIMEOUT_S, 0.0
        while not is_satisfied():
            assert self._process.poll() is None, f"the game exited with status {self._process.returncode}"
            assert self._reader.is_alive(), "the game's output ended or was not JSON"
            assert time.monotonic() < deadline_s, f"timeout after {TIMEOUT_S} s in state {self.state}"
            if time.monotonic() > next_input_s:
                send_input()
                next_input_s = time.monotonic() + INPUT_INTERVAL_S
            time.sleep(POLL_INTERVAL_S)

    def wait_for_state(self, **expected):
        self.wait_until(lambda: expected.items() <= self.state.items())

    def join_or_advance_menu(self):
        """Press the join key if a player is absent, or else click the current menu's button in `MENU_LABELS`."""
        state = self.state
        if state["present_count"] < 2:
            self.run_xdotool("key", chr(JOIN_KEY.code))
        elif label := MENU_LABELS.get(state["screen"]):
            self.run_xdotool("mousemove", *state["widgets"][label], "click", 1)

    def quit_game(self):
        self._process.terminate()  # SDL converts SIGTERM to a QUIT event
        assert self._process.wait(TIMEOUT_S) == 0
        self._reader.join(TIMEOUT_S)

    def _read_states(self):
        for line in self._process.stdout:
            self.state = json.loads(line)


@contextmanager
def feed_video(video_path, fifo_path):
    """Loop the video into the FIFO at its own rate, and cut the feed abruptly on exit."""
    input_options = ("-v", "error", "-nostdin", "-re", "-stream_loop", "-1", "-i", video_path)
    with start_process(
        "ffmpeg", *input_options, "-c:v", "mjpeg", "-q:v", "3", "-f", "matroska", "-y", fifo_path
    ) as feed:
        try:
            yield
        finally:
            feed.kill()


@pytest.fixture
def x_environment():
    """The environment of a process that opens its window on a new virtual X server."""
    if missing := [program for program in REQUIRED_PROGRAMS if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"requires {', '.join(missing)}")
    with start_process("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp") as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}


def test_video_feed_scores_punches_across_a_cut_and_the_recording_replays(shared, pose_models, x_environment, tmp_path):
    video_path, fifo_path = shared / "camera" / "pairs" / "jab_cross.mp4", tmp_path / "feed"
    os.mkfifo(fifo_path)
    environment = os.environ | x_environment | {"PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    with start_process(sys.executable, "-c", GAME_SCRIPT, "--camera", fifo_path, env=environment) as process:
        game = GameObserver(process, environment)
        game.wait_for_state(screen="HomeScreen", problem=messages.WAITING_FOR_FEED)
        game.run_xdotool("search", "--sync", "--onlyvisible", "--pid", process.pid, ".", "windowfocus", "--sync")
        with feed_video(video_path, fifo_path):
            game.wait_until(
                lambda: game.attack_count and any(game.state["summary"]["score"]), game.join_or_advance_menu
            )
        game.wait_for_state(problem=messages.FEED_CUT, is_halted=True)
        attack_count = game.attack_count
        with feed_video(video_path, fifo_path):
            game.wait_until(lambda: game.attack_count > attack_count, game.join_or_advance_menu)
            game.quit_game()

    (recording_path,) = list_recordings()
    assert read_clip(recording_path).model_kind == "camera"
    result = CliRunner().invoke(app, ["replay", str(recording_path), "--headless"])
    assert (result.exit_code, result.stderr) == (0, "")
    assert json.loads(result.stdout.splitlines()[-1]) == game.state["summary"]
