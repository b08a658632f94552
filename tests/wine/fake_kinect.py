"""Controls the fake runtime in kinect20.c: connection state, frame contents and fault injection."""

import time

import numpy as np

from recognizer.skeleton import JOINT_COUNT

TIMEOUT_S = 60.0  # Reached only by a failing test.
TICKS_PER_S = 10_000_000
COLOR_DELAY_S = 0.00625
BODY_COUNT = 6
FRAME_EDGE_TOP, FRAME_EDGE_BOTTOM = 4, 8
BODY, COLOR, DEPTH = range(3)
CALLS = ("Open", "IsAvailable", "AcquireLatestFrame", "GetAndRefreshBodyData", "GetJoints", "RelativeTime")
FAULTS = ("fail", "hang", "crash")

# These match the structs in kinect20.c.
JOINT_DTYPE = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])
BODY_DTYPE = np.dtype([("id", "u8"), ("clipped_edges", "u4"), ("joints", JOINT_DTYPE, JOINT_COUNT)], align=True)
SHARED_STATE_DTYPE = np.dtype(
    [
        ("ticks", "i8"),
        ("floor", "f4", 4),
        ("bodies", BODY_DTYPE, BODY_COUNT),
        ("is_connected", "i4"),
        ("published_frame", "i4"),
        ("consumed_frames", "i4", 3),
        ("faulty_call", "i4"),
        ("fault", "i4"),
        ("remaining_fault_count", "i4"),
        ("open_sensor_count", "i4"),
        ("reader_counts", "i4", 3),
        ("live_body_count", "i4"),
        ("over_release_count", "i4"),
    ],
    align=True,
)


def wait_until(condition, interval_s=0.001):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline_s, f"condition is still false after {TIMEOUT_S} s"
        time.sleep(interval_s)


def quantize_timestamps(frames):
    """Round timestamps to whole sensor ticks."""
    return [frame._replace(time_s=round(frame.time_s * TICKS_PER_S) / TICKS_PER_S) for frame in frames]


def make_expected_color(frame_number):
    rows, columns = np.indices((1080, 1920)) // 8
    return np.dstack([np.full_like(rows, frame_number), rows, columns]).astype(np.uint8)


def make_expected_depth(frame_number):
    rows, columns = np.indices((424, 512))
    return (frame_number + 2 * rows + columns).astype(np.uint16)


class FakeKinect:
    """Publishes each frame only after the previous one is consumed, so results do not depend on machine load."""

    def __init__(self, path):
        self.path = path
        self.state = np.memmap(path, SHARED_STATE_DTYPE, "w+", shape=1)[0]
        self.set_connected(True)
        self._rng = np.random.default_rng(0)

    def set_connected(self, is_connected):
        self.state["is_connected"] = is_connected

    def inject_fault(self, call, fault="fail", call_count=1):
        """Apply `fault` to the next `call_count` invocations of `call`, or to all of them if it is negative."""
        self.state["faulty_call"], self.state["fault"] = CALLS.index(call) + 1, FAULTS.index(fault)
        self.state["remaining_fault_count"] = call_count

    def clear_fault(self):
        self.state["remaining_fault_count"] = 0

    def wait_for_readers(self, streams=(BODY,), reader_count=1):
        wait_until(lambda: (self.state["reader_counts"][list(streams)] >= reader_count).all())

    def send_frames(self, frames, streams=(BODY,)):
        """Publish `frames` in turn, and return their frame numbers, which the images encode."""
        self.wait_for_readers(streams)
        frame_numbers = []
        for frame in frames:
            frame_numbers.append(self.publish_frame(frame))
            wait_until(lambda: self.is_frame_consumed(streams))
        return frame_numbers

    def is_frame_consumed(self, streams=(BODY,)):
        return (self.state["consumed_frames"][list(streams)] == self.state["published_frame"]).all()

    def publish_frame(self, frame):
        self.state["ticks"] = round(frame.time_s * TICKS_PER_S)
        self.state["floor"] = 0 if frame.floor is None else frame.floor
        records = self.state["bodies"]
        records["id"] = 0
        indices = sorted(self._rng.choice(BODY_COUNT, len(frame.bodies), replace=False))
        for index, body in zip(indices, frame.bodies, strict=True):
            records["id"][index] = body.id
            records["clipped_edges"][index] = FRAME_EDGE_TOP | FRAME_EDGE_BOTTOM * body.is_clipped_at_bottom
            joints = records["joints"][index]
            joints["type"], joints["position"], joints["state"] = range(JOINT_COUNT), body.joints, body.states
        self.state["published_frame"] += 1
        return int(self.state["published_frame"])
