import re
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from game.testing import puppet
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.npz import write_npz
from recognizer.formats.options import ReadOptions
from recognizer.skeleton import V1_NAMES, V2_NAMES, Joint
from recognizer.training.transforms import rotate_pitch, rotate_yaw
from tests.recognizer.formats.clips import raises_file_error

# Every signed permutation of the axes, except those that leave a body upright and side-on, as a real stance can be.
WRONG_AXES = [
    (order, signs)
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3))
    if (order, signs) != ((0, 1, 2), (1, 1, 1)) and (order, signs[1]) != ((2, 1, 0), 1)
]


@pytest.fixture(scope="module")
def boxer():
    clip = puppet("boxing", [(0.5, "jab_left")], 1.5)
    return replace(clip, labels=(Label(0, "punch_left", 0.7),), floor=None, extra={})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.npz"


def read_suggested_options(path):
    with pytest.raises(InputError, match="Read it with") as exception_info:
        read_clip(path)
    values = dict(re.findall(r"--([\w-]+)[= ]([\w,-]+)", str(exception_info.value)))
    return ReadOptions(values.get("axes"), values.get("units"), values.get("time-units"))


@pytest.mark.parametrize(("order", "signs"), WRONG_AXES)
def test_wrong_axes_are_refused_with_the_option_that_restores_them(boxer, path, order, signs):
    write_npz(replace(boxer, joints=boxer.joints[..., order] * np.float32(signs)), path)
    np.testing.assert_allclose(read_clip(path, read_suggested_options(path)).joints, boxer.joints, atol=1e-5)


@pytest.mark.parametrize(("length_scale", "time_scale"), [(1000, 1), (100, 1000), (1 / 0.0254, 1e6), (1, 1e7)])
def test_one_refusal_gives_every_required_option(boxer, path, length_scale, time_scale):
    joints, labels = (
        boxer.joints * np.float32([-1, 1, 1]) * length_scale,
        (boxer.labels[0].transform_times(time_scale),),
    )
    write_npz(replace(boxer, joints=joints, time_s=boxer.time_s * time_scale, labels=labels), path)
    clip = read_clip(path, read_suggested_options(path))
    np.testing.assert_allclose(clip.joints, boxer.joints, atol=1e-5)
    assert (clip.duration_s, clip.labels[0].peak_s) == pytest.approx((boxer.duration_s, 0.7))


def test_wrong_options_are_refused(boxer, path):
    write_npz(boxer, path)
    with raises_file_error(path, "with the given reading options, x is mirrored.* Read it without them"):
        read_clip(path, ReadOptions(axes="-x,y,z"))


def test_labels_in_seconds_are_refused_when_times_are_in_milliseconds(boxer, path):
    write_npz(replace(boxer, time_s=boxer.time_s * 1000), path)
    with raises_file_error(path, "same unit as `time`"):
        read_clip(path, ReadOptions(time_unit="ms"))


@pytest.mark.parametrize("yaw_deg", [-100, -75, 75, 100])
def test_side_on_stance_is_read(boxer, path, yaw_deg):
    write_npz(turned := rotate_yaw(boxer, yaw_deg), path)
    np.testing.assert_allclose(read_clip(path).joints, turned.joints, atol=1e-6)


@pytest.mark.parametrize("yaw_deg", [-60, 60])
def test_mirrored_side_on_stance_is_refused(boxer, path, yaw_deg):
    write_npz(replace(boxer, joints=rotate_yaw(boxer, yaw_deg).joints * np.float32([-1, 1, 1])), path)
    assert read_suggested_options(path).axes == "-x,y,z"


def test_identity_axes_accept_a_lying_body(boxer, path):
    write_npz(replace(rotate_pitch(boxer, 90), floor=None), path)
    with raises_file_error(path, "up axis is -?z"):
        read_clip(path)
    assert read_clip(path, ReadOptions(axes="x,y,z")).player_count == 1


def test_upper_body_centered_on_its_root_is_read(boxer, path):
    names = tuple(name for name in V2_NAMES[: Joint.HipLeft] if name != "Head")
    write_npz(replace(boxer, joints=boxer.joints - boxer.joints[:, :, :1], joint_names=names), path)
    assert read_clip(path).joint_names == names


@pytest.mark.parametrize(
    ("index", "value", "pattern"),
    [
        (np.s_[:], np.nan, "has no tracked frame"),
        (np.s_[:], 0, "has no tracked frame"),
        (np.s_[:, :, [Joint.WristLeft, Joint.WristRight]], np.nan, "never tracks WristLeft or WristRight"),
        (np.s_[..., 2], 0, "lie in one plane"),
    ],
)
def test_unusable_joints_are_refused(boxer, path, index, value, pattern):
    joints = boxer.joints.copy()
    joints[index] = value
    write_npz(replace(boxer, joints=joints), path)
    with raises_file_error(path, pattern):
        read_clip(path)


def test_low_frame_rate_is_refused(boxer, path):
    write_npz(boxer.select_frames(slice(None, None, 15)), path)
    with raises_file_error(path, "a frame rate of 2 Hz"):
        read_clip(path)


def test_msrc12_in_milliseconds_requires_its_time_unit(boxer, tmp_path):
    joints = np.insert(boxer.joints[:, 0, : len(V1_NAMES)], 3, 1, axis=-1).reshape(len(boxer.time_s), -1)
    np.savetxt(path := tmp_path / "take.csv", np.column_stack([boxer.time_s * 1000, np.nan_to_num(joints)]))
    assert read_clip(path, read_suggested_options(path)).duration_s == pytest.approx(boxer.duration_s)


@pytest.mark.parametrize(
    "fields",
    [{"axes": "x,y"}, {"axes": "x,x,z"}, {"length_unit": "yd"}, {"rate_hz": np.nan}, {"rate_hz": 9, "time_unit": "s"}],
)
def test_invalid_option_is_rejected(fields):
    with pytest.raises(InputError, match=r"^--"):
        ReadOptions(**fields)


@pytest.mark.parametrize(
    "name", ["corpus/table-tennis-video", "corpus/sbu-pairs", "corpus/tennis-mocap", "cases/tracking"]
)
def test_real_bent_side_on_and_badly_tracked_players_are_read(shared, name):
    assert len(read_clips(shared / name)) == len(list((shared / name).glob("*.npz")))
