"""Small synthetic clips, and assertions for format tests."""

from contextlib import contextmanager

import numpy as np
import pytest

from recognizer.clip import Clip, Label
from recognizer.errors import InputError
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, Joint

LABELS = (
    Label(0, "punch_left", 0.1234, "model", kind="hook", onset_s=0.05, offset_s=0.2),
    Label(1, "defend", 0.1, "user", end_s=0.25),
    Label(0, "block", 0.1234, "rule"),
)


def make_joints(frame_count, player_count=2, seed=0):
    """Return random joints with a plausible trunk length, for players 1.5 m apart."""
    shape = frame_count, player_count, JOINT_COUNT, 3
    joints = np.random.default_rng(seed).normal(0, 0.05, shape) + np.array([0, 0, 2.5])
    joints[:, :, Joint.Head, 1] += 0.6
    joints[..., 0] += 1.5 * np.arange(player_count)[:, None] - 0.75
    return joints.astype(np.float32)


def make_full_clip(frame_count=10):
    """Return a two-player clip that uses the optional arrays and metadata."""
    joints, states = make_joints(frame_count), np.full((frame_count, 2, JOINT_COUNT), 2, np.uint8)
    states[1, 0, Joint.WristLeft] = 1
    joints[2, 1], states[2, 1] = np.nan, 0
    return Clip(
        np.arange(frame_count) / RATE_HZ + np.random.default_rng(1).uniform(0, 0.004, frame_count),
        joints,
        states,
        np.tile(np.float32([0, 0.99, 0.1, 1.1]), (frame_count, 1)),
        labels=LABELS,
        scored=frozenset({"punch_left", "defend", "block"}),
        ignore=((0.28, 0.3),),
        hands=("right", "left"),
        subject="Zoë+Bo",
        extra={"sport": "boxing", "note": "Zoë's first match"},
    )


def assert_clips_equal(actual, expected):
    """Compare every field except `name`."""
    for field in ("time_s", "joints", "states", "floor"):
        np.testing.assert_array_equal(getattr(actual, field), getattr(expected, field))
    for field in ("joint_names", "labels", "scored", "ignore", "subject", "group", "extra"):
        assert getattr(actual, field) == getattr(expected, field)
    assert actual.hands[: actual.player_count] == expected.hands[: expected.player_count]


@contextmanager
def raises_file_error(path, pattern):
    """Expect a one-line `InputError` that matches `pattern` and names `path` once, at its start."""
    with pytest.raises(InputError, match=pattern) as exception_info:
        yield
    message = str(exception_info.value)
    assert message.startswith(f"{path}: ")
    assert message.count(f"{path}:") == 1
    assert "\n" not in message
