"""Time from launch to the home screen and to the end of preloading, with a cold and a warm numba cache.

python benchmarks/startup.py
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

WARM_RUN_COUNT = 5

# Runs the game until preloading ends, and prints the time of each presented frame.
GAME_SCRIPT = """
import time, game.cli, game.ui.app, game.ui.window

def show_and_time_frames(stack):
    for home_screen in game.ui.window.show_frames(stack):
        print(time.time(), flush=True)
        if home_screen.preloader.is_ready:
            stack.close()
        yield home_screen

game.ui.app.show_frames = show_and_time_frames
game.cli.main()
"""


def measure_startup(directory: str) -> tuple[float, float, float]:
    """Launch the game with its data and numba cache in `directory`.

    Returns:
        Seconds to the first frame, seconds to the end of preloading, and the frame rate between the two in Hz.
    """
    environment = os.environ | {
        "COUNTERPUNCH_HOME": directory,
        "NUMBA_CACHE_DIR": directory,
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    }
    launch_s = time.time()
    output = subprocess.check_output([sys.executable, "-c", GAME_SCRIPT], env=environment)
    frame_times_s = [float(line) for line in output.split()]
    first_s, last_s = frame_times_s[0], frame_times_s[-1]
    return first_s - launch_s, last_s - launch_s, len(frame_times_s) / (last_s - first_s)


def main() -> None:
    with TemporaryDirectory() as directory:
        cold_result = measure_startup(directory)
        warm_results = [measure_startup(directory) for _ in range(WARM_RUN_COUNT)]
    warm_medians = [median(values) for values in zip(*warm_results, strict=True)]
    for name, (menu_s, ready_s, fps) in {"first run": cold_result, "later runs": warm_medians}.items():
        print(f"{name}: menu after {menu_s:.2f} s, ready after {ready_s:.1f} s, {fps:.0f} frames a second meanwhile")


if __name__ == "__main__":
    main()
