"""Peak memory over an hour of recorded play: `python benchmarks/memory.py`. Linux and macOS only.

The computer plays each sport in turn, in a 1280×720 split screen with sound. To save time, one frame in ten is drawn.
"""

import os
import resource
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pygame

from game.demo import create_demo_loop
from game.recording.recorder import start_recording
from game.sports import list_sport_names
from game.ui.app import list_preload_tasks
from game.ui.preloader import Preloader
from game.ui.scene import MatchView
from game.ui.sound import SoundMixer

WINDOW_SIZE = (1280, 720)
TIME_STEP_S = 1 / 60
DRAW_INTERVAL_FRAMES = 10
REPORT_TIMES_MIN = (10, 20, 30, 40, 50, 60)


def run_match(seed: int, recording_path: Path, surface: pygame.Surface, mixer: SoundMixer) -> float:
    """Play and record one match, and return its duration in minutes."""
    sports = list_sport_names()
    loop = create_demo_loop(sports[seed % len(sports)], seed)
    start_recording(loop, recording_path)
    view = MatchView(loop.match, (0, 1), mixer)
    for frame_index in count():
        loop.advance_time(TIME_STEP_S)
        view.advance_time(TIME_STEP_S)
        if frame_index % DRAW_INTERVAL_FRAMES == 0:
            view.draw_frame(surface)
        if view.is_done:
            break
    loop.close()
    return frame_index * TIME_STEP_S / 60


def main(output_directory: Path) -> None:
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    surface = pygame.display.set_mode(WINDOW_SIZE)
    Preloader(list_preload_tasks()).wait_until_ready()
    elapsed_min, seeds, mixer = 0.0, count(), SoundMixer()
    for report_time_min in REPORT_TIMES_MIN:
        while elapsed_min < report_time_min:
            elapsed_min += run_match(seed := next(seeds), output_directory / f"{seed}.match", surface, mixer)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"after {elapsed_min:.0f} minutes: at most {peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        main(Path(directory))
