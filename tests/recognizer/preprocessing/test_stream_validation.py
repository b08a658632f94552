from dataclasses import replace

import numpy as np
import pytest

from game.testing import play, puppet, side_by_side
from recognizer.errors import InputError
from recognizer.pipeline import Recognizer
from recognizer.rules import BOXING
from recognizer.skeleton import Joint
from trained_models import shipped_model

TURNED = np.float32([-1, 1, -1])


@pytest.fixture(scope="module")
def clip():
    return puppet("boxing", [(1, "jab_left"), (5.5, "jab_right")], 6.5)


def step_frames(time_s, joints):
    recognizer = Recognizer([shipped_model("boxing").stream()], BOXING)
    frames = zip(time_s, joints, strict=True)
    return [segment.action for frame in frames for segment in recognizer.step(*frame).started]


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda joints: joints * 1000, "metres.*by 0.001"),
        (lambda joints: joints * 100, "metres.*by 0.01"),
        (lambda joints: joints * [1, -1, 1], "up axis is -y"),
        (lambda joints: joints[..., [0, 2, 1]], "up axis is z"),
        (lambda joints: joints * TURNED, "turned 180"),
        (lambda joints: joints * [-1, 1, 1], "x is mirrored"),
        (lambda joints: joints * (np.arange(25) < Joint.ElbowLeft)[:, None], "ElbowLeft, WristLeft, ShoulderRight"),
    ],
)
def test_step_rejects_joints_in_which_nothing_can_be_recognized(clip, convert, message):
    with pytest.raises(InputError, match=message):
        step_frames(clip.time_s, convert(clip.joints))


@pytest.mark.parametrize(
    ("scale", "message"),
    [
        (1e3, "not ms"),
        (1e6, "not us"),
        (1e9, "not ns"),
        (30, "frame numbers"),
        (15, "2 Hz"),
        (1e-3, "Hz"),
        (0, "does not increase"),
        (-1, "does not increase"),
        (np.nan, "does not increase"),
    ],
)
def test_step_rejects_wrong_times(clip, scale, message):
    with pytest.raises(InputError, match=f"time_s.*{message}"):
        step_frames(clip.time_s * scale, clip.joints)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("joints", (25, 3)), ("joints", (1, 20, 3)), ("joints", (0, 25, 3)), ("states", (25,)), ("floor", (3,))],
)
def test_step_rejects_wrong_shapes(clip, name, shape):
    with pytest.raises(InputError, match=f"{name} has shape"):
        Recognizer([shipped_model("boxing").stream()], BOXING).step(
            0, **{"joints": clip.joints[0], name: np.ones(shape)}
        )


@pytest.mark.parametrize("factor", [np.nan, 1000, TURNED, np.float32([1, -1, 1])])
def test_step_accepts_any_joints_after_a_valid_start(clip, factor):
    joints = np.concatenate([clip.joints, *[clip.joints * factor] * 2])
    assert step_frames(np.arange(len(joints)) / 30, joints)[:2] == ["punch_left", "punch_right"]


@pytest.mark.parametrize("factor", [np.nan, 0])
def test_step_warns_once_and_waits_in_an_empty_room(clip, caplog, factor):
    joints = np.concatenate([*[clip.joints * factor] * 2, clip.joints])
    assert step_frames(np.arange(len(joints)) / 30, joints) == ["punch_left", "punch_right"]
    assert caplog.text.count("no body was tracked") == 1


def test_step_warns_once_about_a_side_on_body(clip, caplog):
    joints = clip.joints.copy()
    joints[:, :, Joint.ShoulderRight] = joints[:, :, Joint.ShoulderLeft] + (0, 0, 0.35)
    step_frames(clip.time_s, joints)
    assert caplog.text.count("side-on") == 1


def test_step_accepts_a_stall_after_a_valid_start(clip):
    intervals_s = np.full(len(clip.time_s), 1 / 30)
    intervals_s[80:100] = 0.5
    assert step_frames(intervals_s.cumsum(), clip.joints) == ["punch_left", "punch_right"]


def test_one_stream_reads_the_first_of_two_skeletons(clip):
    joints = np.concatenate([clip.joints, clip.joints * np.nan], axis=1)
    assert step_frames(clip.time_s, joints) == ["punch_left", "punch_right"]


def test_step_accepts_a_late_player_and_repeated_frames(clip):
    joints = clip.joints.copy()
    joints[:120] = np.nan
    indices = np.r_[:130, [130] * 200, 131 : len(joints)]
    assert step_frames(clip.time_s[indices], joints[indices]) == ["punch_right"]


@pytest.mark.parametrize("factor", [np.nan, 1000, TURNED])
def test_match_survives_any_joints(clip, factor):
    pair = side_by_side(clip, clip)
    result = play(replace(pair, joints=pair.joints * np.float32(factor)), "boxing")
    assert result.match.duration_s == pytest.approx(pair.duration_s)
