"""Camera speed for two people: tracking against the proof of concept, then a live match in the game's window.

    python benchmarks/camera.py [VIDEO]

Requires the pose models, and ../shared/camera for the proof and the default video. The window opens on the current
display; set SDL_VIDEODRIVER=dummy if there is none.
"""

import runpy
import sys
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.sources.camera.capture import CapturedImage
from game.sources.camera.definition import CAMERA
from game.sources.camera.model_store import get_model_directory, load_pose_models
from game.sources.camera.protocol import WorkerOptions
from game.sources.camera.video_reader import VideoReader
from game.sources.camera.worker import FrameProcessor
from game.sources.sensors import SensorSelector
from game.sports import create_match, list_sports
from game.ui.app import list_preload_tasks
from game.ui.screen_stack import ScreenStack
from game.ui.screens.match import MatchScreen
from game.ui.screens.match_config import StackFrameSource
from game.ui.window import show_frames
from recognizer.skeleton import RATE_HZ

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "camera"
REPEAT_COUNT = 3
WARM_UP_FRAME_COUNT = 30
LIVE_DURATION_S = 20.0


def measure_results(results):
    """Consume per-frame person counts, and return the frame rate, the CPU ms per frame and the mean count."""
    next(results)  # excludes loading the models
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    counts = list(results)
    elapsed_s, cpu_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s
    return len(counts) / elapsed_s, 1000 * cpu_s / len(counts), np.mean(counts)


def run_proof(images):
    track_people = runpy.run_path(str(SHARED_DIRECTORY / "proof" / "proof.py"))["track_people"]
    directory = track_people.__globals__["MODELS"] = get_model_directory()
    rgb_images = (cv2.cvtColor(image, cv2.COLOR_BGR2RGB) for image in images)
    for poses in track_people(rgb_images, 2, directory / "pose_landmark_full.tflite"):
        yield sum(map(bool, poses))


def run_product(images):
    processor = FrameProcessor(load_pose_models(), is_device=False)
    for index, image in enumerate(images):
        captured = CapturedImage(index / RATE_HZ, index / RATE_HZ, index, image)
        yield len(processor.process_image(captured, WorkerOptions()).sensor_frame.bodies)


def compare_with_proof(video_path):
    with closing(VideoReader(str(video_path))) as reader:
        images = [image for _, image in reader.read_images()]
    images = (images + images[::-1]) * 2  # forwards and backwards, so that nobody jumps
    runs = [[measure_results(run(images)) for run in (run_proof, run_product)] for _ in range(REPEAT_COUNT)]
    proof, product = np.median(runs, axis=0)
    for name, (rate_hz, cpu_ms, person_count) in (("proof", proof), ("product", product)):
        print(f"{name:8} {rate_hz:5.1f} frames/s  {cpu_ms:5.1f} ms of CPU per frame  {person_count:.2f} people")
    print(f"speed-up {product[0] / proof[0]:.2f} (target 2.5); in CPU time {proof[1] / product[1]:.2f}")


class LatencyListener:
    """A `MatchListener` that measures the time from each image's arrival until its frame's events exist."""

    def __init__(self, camera):
        self._camera = camera
        self.latencies_s, self.player_counts = [], []

    def record_frame(self, frame):
        (polled,) = (each for each in self._camera.polled_frames if each.sensor_frame.time_s == frame.time_s)
        self.latencies_s.append(time.perf_counter() - polled.arrival_s)
        self.player_counts.append(np.isfinite(frame.joints).any(axis=(1, 2)).sum())

    def record_command(self, command):
        pass

    def close(self):
        pass


def measure_live_match(video_path):
    for task in list_preload_tasks():
        task.function()
    with closing(SensorSelector([CAMERA])) as sensors:
        camera, stack = sensors.find_sensor(CAMERA), ScreenStack(sensors, is_muted=True, camera_source=video_path)
        while not all(map(stack.room.has_joined, (0, 1))):
            time.sleep(1 / RATE_HZ)
            stack.room.poll_frames(1 / RATE_HZ)
            stack.room.join_nearest_person()
        loop = MatchLoop(create_camera_match(), StackFrameSource(stack))
        stack.push_screen(MatchScreen(stack, loop, viewers=(0, 1)))
        window_frames = show_frames(stack)
        for _ in range(WARM_UP_FRAME_COUNT):
            next(window_frames)
        loop.listeners.append(listener := LatencyListener(camera))
        start_s, start_cpu_s, draw_count = time.perf_counter(), time.process_time(), 0
        for _ in window_frames:
            draw_count += 1
            if (elapsed_s := time.perf_counter() - start_s) > LIVE_DURATION_S or loop.match.finished:
                break
        cpu_s = time.process_time() - start_cpu_s
    median_ms, slow_ms = 1000 * np.percentile(listener.latencies_s, [50, 95])
    print(f"live     {len(listener.latencies_s) / elapsed_s:5.1f} frames/s (target 28)", end="  ")
    print(f"{np.mean(listener.player_counts):.2f} players  {len(loop.match.findings.segments)} actions")
    print(f"window   {draw_count / elapsed_s:5.1f} frames/s (target 30)  {1000 * cpu_s / draw_count:.1f} ms of CPU")
    print(f"latency  {median_ms:5.1f} ms median (target 35)  {slow_ms:.1f} ms at the 95th percentile")


def create_camera_match():
    sport = list_sports()[0]
    model = sport.load_model(CAMERA.model_kind)
    players = Player("Ann", model), Player("Bo", model)
    return create_match(MatchSetup(sport.name, players, sport.default_tuning, countdown=False))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED_DIRECTORY / "pairs" / "jab_cross.mp4"
    compare_with_proof(path)
    measure_live_match(path)
