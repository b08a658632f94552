import json

import numpy as np
import pytest

from recognizer.camera.lifting import project_joints
from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.npz import write_npz
from recognizer.skeleton import Joint, TrackingState
from tests.recognizer.camera.poses import IMAGE_SIZE, make_pose

NAMES = ["WristRight", "ElbowRight", "ShoulderRight", "ShoulderLeft", "Head"]
INDICES = [Joint[name] for name in NAMES]
PIXELS = project_joints(np.array([[make_pose((x, 0.3, 2.5))] for x in np.arange(10) / 100]), IMAGE_SIZE)[:, :, INDICES]
META = {"image_size": IMAGE_SIZE, "subject": "ann", "labels": [{"action": "punch_right", "peak": 0.2}]}


def write_landmarks(directory, meta=META, **overrides):
    arrays = {"time": np.arange(10) / 30, "pixels": PIXELS, "joint_names": NAMES, "meta": json.dumps(meta)}
    np.savez(directory / "take.npz", **arrays | overrides)
    return directory / "take.npz"


def test_landmarks_are_read_as_a_camera_clip(tmp_path):
    clip = read_clip(path := write_landmarks(tmp_path))
    assert (clip.model_kind, clip.name, clip.subject) == ("camera", str(path), "ann")
    assert [label.action for label in clip.labels] == ["punch_right"]
    np.testing.assert_allclose(project_joints(clip.joints[:, :, INDICES], IMAGE_SIZE), PIXELS, atol=1e-3)


def test_exported_camera_clip_reads_back_unchanged(tmp_path):
    clip = read_clip(write_landmarks(tmp_path))
    write_npz(clip, tmp_path / "exported.npz")
    exported = read_clip(tmp_path / "exported.npz")
    assert (exported.model_kind, exported.labels, exported.extra) == ("camera", clip.labels, clip.extra)
    np.testing.assert_array_equal(exported.joints, clip.joints)
    np.testing.assert_array_equal(exported.states, clip.states)


@pytest.mark.parametrize("marker", [np.nan, np.inf, 0, 1e300])
def test_missing_landmark_is_not_tracked(tmp_path, marker):
    pixels = PIXELS.astype(float)
    pixels[4, 0, 0] = marker
    states = read_clip(write_landmarks(tmp_path, pixels=pixels)).states[3:6, 0, Joint.WristRight]
    assert states.tolist() == [TrackingState.TRACKED, TrackingState.NOT_TRACKED, TrackingState.TRACKED]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"meta": {}}, "has no `image_size`"),
        ({"meta": {"image_size": [640]}}, "image_size"),
        ({"meta": {"image_size": [640, 0]}}, "image_size"),
        ({"meta": {"image_size": [64, 48]}}, r"outside `image_size` \[64, 48\]"),
        ({"meta": META | {"model_kind": "radar"}}, "model_kind"),
        ({"meta": META | {"labels": [{"action": "defend", "peak": 0.1, "player": 1}]}}, "player is 1"),
        ({"pixels": PIXELS / IMAGE_SIZE}, "looks normalized"),
        ({"pixels": PIXELS[:, 0]}, "`pixels` has shape"),
        ({"pixels": PIXELS.repeat(3, axis=1)}, "`pixels` has 3 players"),
        ({"pixels": PIXELS[:0], "time": []}, "has no frames"),
        ({"joint_names": [*NAMES[:4], "Nose"]}, "unknown joint 'Nose'"),
        ({"joint_names": [*NAMES[:3], "Neck", "Head"]}, "ShoulderLeft"),
        ({"time": np.arange(10) * 33.0}, "frame interval is 33 s"),
    ],
)
def test_invalid_landmark_clip_is_rejected_by_name(tmp_path, overrides, message):
    with pytest.raises(InputError, match=rf"take\.npz: .*{message}"):
        read_clip(write_landmarks(tmp_path, **overrides))


@pytest.mark.parametrize("name", ["blocks", "coachme-reprojected", "penn-tennis", "penn-exercise", "webcam-negatives"])
def test_real_landmark_sets_lift_to_adult_size(shared, name):
    for clip in read_clips(shared / "camera" / name):
        trunk_m = np.linalg.norm(clip.joints[:, 0, Joint.Head] - clip.joints[:, 0, Joint.SpineBase], axis=-1)
        assert 0.4 < np.nanmedian(trunk_m) < 0.95, clip.name
