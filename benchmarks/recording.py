"""Measure the frame latency of recording, the data lost when the process is killed, and the cost of seeking.

python benchmarks/recording.py
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.ndimage import zoom

from game.demo import create_demo_loop
from game.recording.playback import open_playback
from game.recording.recorder import start_recording
from game.sources.images import COLOR_SHAPE, DEPTH_SHAPE, ImageSource, SensorImage
from recognizer.formats.recording.reader import read_recording
from recognizer.skeleton import RATE_HZ

DURATION_S = 10
KILL_COUNT = 5
RECORDING_SCRIPT = """
import sys, time
from pathlib import Path
from game.demo import create_demo_loop
from game.recording.recorder import start_recording
loop = create_demo_loop("boxing")
start_recording(loop, Path(sys.argv[1]))
while True:
    loop.advance_time(1 / 30)
    print(loop.match.duration_s, flush=True)
    time.sleep(1 / 30)
"""


class SyntheticImageSource:
    """Returns a full-size color and depth image on every poll: smooth random fields with sensor-like noise."""

    is_capturing_images = True
    image_problem = None

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        color = zoom(rng.uniform(40, 200, (COLOR_SHAPE[0] // 40, COLOR_SHAPE[1] // 40, 3)), (40, 40, 1), order=1)
        depth = zoom(rng.uniform(1500, 4000, (DEPTH_SHAPE[0] // 8, DEPTH_SHAPE[1] // 8)), 8, order=1)
        self._color = rng.normal(color, 3).astype(np.uint8)
        self._depth = rng.normal(depth, 3).astype(np.uint16)

    def poll_images(self) -> list[SensorImage]:
        return [SensorImage(0.0, "colour", self._color), SensorImage(0.0, "depth", self._depth)]


def measure_frame_latencies_ms(path: Path | None, image_source: ImageSource | None) -> np.ndarray:
    """Time each frame from when it is due until it is processed, which includes contention with the writer threads."""
    create_demo_loop("boxing").advance_time(1.0)  # loads the kernels
    loop = create_demo_loop("boxing")
    if path:
        start_recording(loop, path, image_source)
    latencies_s = []
    start_s = time.perf_counter()
    for frame_number in range(1, round(DURATION_S * RATE_HZ) + 1):
        due_s = start_s + frame_number / RATE_HZ
        time.sleep(max(due_s - time.perf_counter(), 0))
        loop.advance_time(1 / RATE_HZ)
        latencies_s.append(time.perf_counter() - due_s)
    loop.close()
    return 1000 * np.array(latencies_s)


def measure_kill_loss_s(path: Path, kill_after_s: float) -> float:
    """Kill a recording process, and return the duration that it had played but not written."""
    with subprocess.Popen([sys.executable, "-c", RECORDING_SCRIPT, path], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        durations_s = [float(process.stdout.readline()) for _ in range(round(kill_after_s * RATE_HZ))]
        process.kill()
        durations_s += map(float, process.stdout)
    return durations_s[-1] - read_recording(path).frames["time_s"][-1]


def measure_seek_s_per_minute(path: Path) -> float:
    """Record a whole match, and return the CPU time that replaying one minute of it takes."""
    loop = create_demo_loop("boxing")
    start_recording(loop, path)
    loop.run_to_end()
    playback = open_playback(path)
    start_s = time.process_time()
    minutes = playback.run_to_end().duration_s / 60
    return (time.process_time() - start_s) / minutes


def main(directory: Path) -> None:
    scenarios = (
        ("not recording", None, None),
        ("skeletons", directory / "skeletons.match", None),
        ("with images", directory / "images.match", SyntheticImageSource()),
    )
    for name, path, image_source in scenarios:
        median_ms, p99_ms = np.percentile(measure_frame_latencies_ms(path, image_source), [50, 99])
        print(f"{name}: frame latency {median_ms:.2f} ms median, {p99_ms:.2f} ms at the 99th percentile")
        if path:
            recording = read_recording(path)
            mb_per_minute = (path.stat().st_size - sum(map(len, recording.models))) / 1e6 * 60 / DURATION_S
            image_rate_hz = len(recording.image_chunks) / DURATION_S
            print(f"  {mb_per_minute:.1f} MB per minute, {image_rate_hz:.0f} images per second")
    losses_s = [measure_kill_loss_s(directory / f"killed{index}.match", 2 + index / 15) for index in range(KILL_COUNT)]
    print(f"killing the process loses at most {max(losses_s):.2f} s in {KILL_COUNT} trials")
    seek_s = measure_seek_s_per_minute(directory / "complete.match")
    print(f"seeking backward takes {seek_s:.2f} s per minute before the target position")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
