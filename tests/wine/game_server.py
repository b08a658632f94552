"""Runs in Windows Python. Reads pickled calls to `GameServer` from stdin, and writes their results to stdout."""

import ctypes
import pickle
import sys
from pathlib import Path

from game.sources.kinect import Kinect


class GameServer:
    def __init__(self):
        self.kinect = Kinect()

    def get_problem(self):
        return self.kinect.problem

    def get_image_problem(self):
        return self.kinect.image_problem

    def is_supported(self):
        return self.kinect.is_supported

    def poll_frames(self):
        return self.kinect.poll()

    def set_image_capture(self, is_enabled):
        self.kinect.is_capturing_images = is_enabled

    def poll_images(self):
        return self.kinect.poll_images()

    def hold_gil(self, sentinel_path):
        """Simulate a slow draw call: block every thread until `sentinel_path` exists. Sends a result first."""
        kernel32 = ctypes.PyDLL("kernel32")
        sys.setswitchinterval(1000)
        send_result(None)
        while kernel32.GetFileAttributesW(sentinel_path) == -1:
            kernel32.Sleep(50)
        sys.setswitchinterval(0.005)

    def start_match(self, tuning, recording_path, record_images=False):
        # Imported here so that the sensor-only tests do not wait for numba.
        from game.loop import MatchLoop
        from game.recording.recorder import start_recording
        from game.sources.room import Room
        from tests.game.sources.room.scenarios import LEFT_X, create_scenario_match, make_player, run_scenario

        run_scenario(make_player(3, LEFT_X))  # Compiles the kernels.
        self.loop = MatchLoop(create_scenario_match(tuning=tuning), Room(self.kinect))
        start_recording(self.loop, Path(recording_path), self.kinect if record_images else None)

    def advance_match(self):
        """Process pending frames, and return the timestamp of the latest one."""
        self.loop.advance_time(0.0)
        return self.loop.match.frame and self.loop.match.frame.time_s

    def count_buffered_images(self):
        return len(self.kinect._image_reader._frames)

    def finish_match(self):
        self.loop.close()
        return self.loop.match.get_summary(), self.loop.match.findings

    def close(self):
        self.kinect.close()


def send_result(result):
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()


if __name__ == "__main__":
    server = GameServer()
    while request := pickle.load(sys.stdin.buffer):
        method_name, arguments = request
        send_result(getattr(server, method_name)(*arguments))
