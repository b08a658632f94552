"""Compare the recognizer's speed with dtaidistance's fastest call, which computes only the DTW distances.

python benchmarks/recognizer_speed.py
"""

import io
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from dtaidistance import dtw_cc

from game import testing
from game.commands.detect import detect_events
from recognizer.clip import Clip
from recognizer.cstm.matching import FRAGMENT_LENGTH, FragmentMatcher
from recognizer.formats.npz import write_npz
from recognizer.pipeline import Recognizer
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.rules import BOXING
from trained_models import shipped_model

THESIS_WORKLOAD = 50, (7, 12)  # distances per frame, fragment shape
ROUND_COUNT = 5
BASELINE_CALL_COUNT = 100_000


def measure_duration_s(function):
    start_s = time.perf_counter()
    function()
    return time.perf_counter() - start_s


def print_comparison(title, run_workload, frame_count, distances_per_frame, fragment_shape):
    """Print one table row from the fastest round of each side. Rounds alternate, so both see the same system load."""
    query, template = np.random.default_rng(0).random((2, *fragment_shape))

    def run_baseline():
        for _ in range(BASELINE_CALL_COUNT):
            dtw_cc.distance_ndim(query, template)

    durations_s = [(measure_duration_s(run_workload), measure_duration_s(run_baseline)) for _ in range(ROUND_COUNT)]
    workload_s, baseline_s = np.min(durations_s, axis=0)
    workload_us = 1e6 * workload_s / frame_count
    baseline_us = 1e6 * baseline_s * distances_per_frame / BASELINE_CALL_COUNT
    baseline_size = f"{distances_per_frame} of {fragment_shape[0]}×{fragment_shape[1]}"
    cells = title, f"{workload_us:.1f} µs", baseline_size, f"{baseline_us:.0f} µs"
    print("|", " | ".join(cells), f"| {baseline_us / workload_us:.1f} |", flush=True)


def make_boxing_clip(minute_count):
    """Return a clip of two puppets that punch about once per second, with simulated sensor noise."""
    moves = ("jab_left", "hook_right", "guard", "stance", "jab_right", "uppercut_left")
    boxer = testing.puppet("boxing", [(1 + 0.7 * index, moves[index % len(moves)]) for index in range(80)], 60)
    joints = np.tile(testing.side_by_side(boxer, boxer, 0.3).joints[:1800], (minute_count, 1, 1, 1))
    joints += 0.003 * np.random.default_rng(0).standard_normal(joints.shape, np.float32)
    return Clip(np.arange(len(joints)) / 30, joints)


def main():
    model, minute_clip, hour_clip = shipped_model("boxing"), make_boxing_clip(1), make_boxing_clip(60)

    def step_frames():
        recognizer = Recognizer([model.stream(), model.stream()], BOXING)
        for time_s, joints in zip(minute_clip.time_s.tolist(), minute_clip.joints, strict=True):
            recognizer.step(time_s, joints)

    def detect_in_process():
        with redirect_stdout(io.StringIO()):
            detect_events(paths=[path], sport="boxing")

    def detect_in_subprocess():
        subprocess.run(
            [sys.executable, "-m", "main", "detect", "--sport", "boxing", path], capture_output=True, check=True
        )

    print("| Work, a frame | Ours | dtaidistance's distances | Its time | Times as fast |")
    print_comparison("One live step", step_frames, 1800, 2 * model.bank.distance_count, model.bank.fragments.shape[2:])
    with tempfile.TemporaryDirectory() as directory:
        write_npz(hour_clip, path := Path(directory) / "hour.npz")
        frame_count = len(hour_clip.time_s)
        print_comparison("`detect` on an hour", detect_in_process, frame_count, *THESIS_WORKLOAD)
        print_comparison("The same, with Python's start-up", detect_in_subprocess, frame_count, *THESIS_WORKLOAD)

    cstm_model = shipped_model("wind-up")
    templates = cstm_model.key_poses.reshape(*cstm_model.key_poses.shape[:2], -1)
    features = next(extract_tracks(minute_clip, cstm_model.feature_set, is_handed=False)).features
    print_comparison(
        "CSTM's matching",
        lambda: FragmentMatcher(templates).compute_distances(features),
        len(features),
        len(templates) * templates.shape[1],
        (FRAGMENT_LENGTH, templates.shape[2]),
    )

    replay_s = min(measure_duration_s(lambda: testing.play(minute_clip, "boxing")) for _ in range(ROUND_COUNT))
    print(f"Headless replay: {testing.play(minute_clip, 'boxing').match.duration_s / replay_s:.0f} times real time")


if __name__ == "__main__":
    main()
