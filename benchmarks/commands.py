"""CPU time and peak memory of each command, on a typical input and on one ten times as long.

Usage: `python benchmarks/commands.py CORPUS`. Linux only.
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from recognizer.clip import Clip
from recognizer.formats import read_clip
from recognizer.formats.npz import write_npz
from recognizer.training.transforms import add_jitter

INPUT_SCALES = (1, 10)
METHODS = ("htl", "htl-thesis", "cstm", "dfs", "exemplar")
COMMANDS = {
    "detect": "detect --sport boxing match.npz",
    "export to G3D": "export match.npz g3d",
    "export from G3D": "export g3d back.npz",
    "export to CSV": "export match.npz labels.csv",
    "adapt": "adapt training.npz --sport boxing --player Ann",
    **{f"train {method}": f"train training.npz --method {method} --out {method}.npz" for method in METHODS},
}


def tile_clip(clip: Clip, copy_count: int) -> Clip:
    """Concatenate copies of `clip`, adding 2 mm of jitter so that no two are identical."""
    shifts_s = np.arange(copy_count) * (clip.duration_s + 1 / 30)
    tiled_clip = replace(
        clip,
        time_s=(shifts_s[:, None] + clip.time_s).ravel(),
        joints=np.tile(clip.joints, (copy_count, 1, 1, 1)),
        labels=tuple(label.transform_times(shift_s=shift_s) for shift_s in shifts_s for label in clip.labels),
        ignore=tuple((start_s + shift_s, end_s + shift_s) for shift_s in shifts_s for start_s, end_s in clip.ignore),
    )
    return add_jitter(tiled_clip, 0.002, np.random.default_rng(0))


def measure_command(command: str, working_directory: Path) -> str:
    """Run `command` in a subprocess, and return its CPU time and peak memory as a table cell."""
    arguments = [sys.executable, str(Path(__file__).parents[1] / "main.py"), *command.split()]
    environment = os.environ | {"COUNTERPUNCH_HOME": str(working_directory)}
    process = subprocess.Popen(
        arguments, cwd=working_directory, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    return "failed" if status else f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB"


def write_inputs(corpus: Path, output_directory: Path) -> None:
    """Write the input clips of each of `INPUT_SCALES` to a subdirectory named after the scale."""
    match_clip = read_clip(corpus / "boxing-matches/match01.npz")
    training_clip = read_clip(corpus / "g3d-fighting/actor01_22.npz")
    for scale in INPUT_SCALES:
        write_npz(tile_clip(match_clip, 5 * scale), output_directory / str(scale) / "match.npz")
        write_npz(tile_clip(training_clip, 6 * scale), output_directory / str(scale) / "training.npz")


def main(corpus: Path, temporary_directory: Path) -> None:
    # In a separate process, because each command's `ru_maxrss` would include the peak memory of this one.
    with ProcessPoolExecutor(1) as executor:
        executor.submit(write_inputs, corpus, temporary_directory).result()
    for name, command in COMMANDS.items():
        cells = [measure_command(command, temporary_directory / str(scale)) for scale in INPUT_SCALES]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as directory_name:
        main(Path(sys.argv[1]), Path(directory_name))
