"""Measure frame times: `python benchmarks/frames.py [SEED]`.

Computer players play a full match of each sport, including the celebration, at 60 Hz in a 1280×720 split screen with
sound. A frame's time covers the match loop, the view's update and drawing, but not the display flip. The first frame,
which renders the venue, is reported separately. Exits with status 1 if the percentile misses its target or if numba
compiles anything during a match.
"""

import os
import sys
import time
from itertools import product

import numpy as np
import pygame
from numba.core import event

from game.demo import create_demo_loop
from game.sports import list_sport_names
from game.ui.app import list_preload_tasks
from game.ui.preloader import Preloader
from game.ui.scene import MatchView
from game.ui.sound import SoundMixer

WINDOW_SIZE = 1280, 720
FRAME_S = 1 / 60
TARGET_MS = 8.0
TARGET_PERCENTILE = 99


def measure_frame_times_ms(sport: str, seed: int, is_overlay_visible: bool) -> np.ndarray:
    """Play one match and return the duration of every frame."""
    loop, surface = create_demo_loop(sport, seed), pygame.display.set_mode(WINDOW_SIZE)
    view = MatchView(loop.match, (0, 1), SoundMixer())
    view.is_overlay_visible = is_overlay_visible
    durations_s = []
    while not view.is_done:
        start_s = time.perf_counter()
        loop.advance_time(FRAME_S)
        view.advance_time(FRAME_S)
        view.draw_frame(surface)
        durations_s.append(time.perf_counter() - start_s)
    return 1000 * np.array(durations_s)


def main(seed: int) -> int:
    """Print a Markdown table of frame times, and return the exit status."""
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    Preloader(list_preload_tasks()).wait_until_ready()
    meets_target = True
    print("| Sport | Overlay | Frames | First, ms | Median | 99% | Longest | Compiled |")
    print("|---" * 8 + "|")
    for sport, is_overlay_visible in product(list_sport_names(), (False, True)):
        with event.install_recorder("numba:compiler_lock") as compiler_events:
            times_ms = measure_frame_times_ms(sport, seed, is_overlay_visible)
        percentiles_ms = np.percentile(times_ms[1:], (50, TARGET_PERCENTILE, 100))
        overlay, compiled = "on" if is_overlay_visible else "off", "yes" if compiler_events.buffer else "nothing"
        cells = sport, overlay, len(times_ms), round(times_ms[0]), *np.round(percentiles_ms, 1), compiled
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        meets_target &= percentiles_ms[1] < TARGET_MS and not compiler_events.buffer
    return 0 if meets_target else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1))
