import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.npz import read_npz, write_npz
from recognizer.skeleton import V1_NAMES, V2_NAMES, Joint
from tests.recognizer.formats.clips import assert_clips_equal, make_full_clip, make_joints, raises_file_error

TIME_S, JOINTS, NAMES = np.arange(10) / 30, make_joints(10), np.array(V2_NAMES)


def save_with_numpy(directory, meta=None, name="take.npz", **overrides):
    """Write a clip as a user would. An override of None omits that array."""
    contents = {"time": TIME_S, "joints": JOINTS, "joint_names": NAMES, "meta": meta and json.dumps(meta), **overrides}
    np.savez(directory / name, **{key: value for key, value in contents.items() if value is not None})
    return directory / name


def test_clip_round_trips(tmp_path):
    write_npz(make_full_clip(), tmp_path / "take.npz")
    assert_clips_equal(read_clip(tmp_path / "take.npz"), make_full_clip())


def test_joints_are_matched_by_name_in_any_order_and_case(tmp_path):
    clip = read_clip(save_with_numpy(tmp_path, joints=JOINTS[:, :, ::-1], joint_names=np.char.lower(NAMES[::-1])))
    np.testing.assert_array_equal(clip.joints, JOINTS)


def test_kinect_v1_has_no_neck_and_maps_shoulder_center_to_spine_shoulder(tmp_path):
    clip = read_clip(save_with_numpy(tmp_path, joints=JOINTS[:, :, :20], joint_names=np.array(V1_NAMES)))
    assert np.isnan(clip.joints[:, :, Joint.Neck]).all()
    np.testing.assert_array_equal(clip.joints[:, :, Joint.SpineShoulder], JOINTS[:, :, 2])


def test_scored_defaults_to_the_labeled_actions(tmp_path):
    labels = [{"action": "duck", "peak": 0.1}]
    assert read_clip(save_with_numpy(tmp_path, {"labels": labels})).scored == {"duck"}
    assert read_clip(save_with_numpy(tmp_path, {"labels": labels, "scored": []})).scored == set()


def test_metadata_scalars_are_coerced_and_null_lists_are_empty(tmp_path):
    label = {"action": 3, "peak": ".1", "player": 1.0, "end": None, "note": "ignored"}
    meta = {"subject": 7, "hand": " Left", "labels": [label], "scored": None, "ignore": None, "note": [float("inf")]}
    clip = read_clip(save_with_numpy(tmp_path, meta))
    assert (clip.subject, clip.hands, clip.labels) == ("7", ("left", "left"), (Label(1, "3", 0.1),))
    assert (clip.scored, clip.ignore, clip.extra) == (set(), (), {"note": [float("inf")]})


@pytest.mark.parametrize(
    ("overrides", "pattern"),
    [
        ({"time": None}, "has no `time` array"),
        ({"time": TIME_S[:0], "joints": JOINTS[:0]}, "has no frames"),
        ({"time": TIME_S[:-1]}, r"`joints` has shape \[10, 2, 25, 3\], expected \[frames=9"),
        ({"time": TIME_S[[0, 1, 2, 4, 3, 5, 6, 7, 8, 9]]}, "time decreases at frame 4"),
        ({"time": TIME_S * 1000}, "Times must be in seconds"),
        ({"time": np.where(TIME_S > 0.2, np.nan, TIME_S)}, "the time of frame 7 is not a number"),
        ({"time": TIME_S.astype(str)}, "`time` must contain numbers"),
        ({"joints": JOINTS[:, 0]}, r"`joints` has shape \[10, 25, 3\]"),
        ({"joints": JOINTS[..., :2]}, "xyz=3"),
        ({"joints": make_joints(10, player_count=3)}, "has 3 players"),
        ({"joints": JOINTS * 1000}, "must be in metres, not millimetres"),
        ({"joints": JOINTS * 100}, "must be in metres"),
        ({"joint_names": np.array(["Tail", *V2_NAMES[1:]])}, "unknown joint 'Tail'"),
        ({"joints": JOINTS[:, :, :6], "joint_names": NAMES[:6]}, "no joint named WristLeft"),
        ({"joint_names": np.array([*V2_NAMES[:-1], "Head"])}, "duplicate joint Head"),
        ({"joint_names": NAMES.astype(object)}, "contains pickled objects"),
        ({"states": np.full((10, 2, 25), 7)}, "`states` must contain only 0"),
        ({"floor": np.zeros(4)}, "`floor` has shape"),
        ({"meta": ["a list"]}, "`meta` is not a JSON string"),
        ({"meta": {"labels": [{"action": "duck"}]}}, r"missing required field `peak` - at `\$\.labels\[0\]`"),
        ({"meta": {"labels": [{"action": "duck", "peak": float("nan")}]}}, r"labels\[0\]\.peak"),
        ({"meta": {"labels": [{"action": "duck", "peak": 0, "player": 2}]}}, r"labels\[0\]\.player is 2"),
        ({"meta": {"labels": [{"action": "duck", "peak": 18}]}}, r"labels\[0\]\.peak is 18 s \(duck\).* to 0\.30 s"),
        ({"meta": {"labels": [{"action": "duck", "peak": -1}]}}, r"labels\[0\]\.peak is -1 s"),
        ({"meta": {"labels": [{"action": "duck", "peak": 0.1, "end": 250}]}}, r"labels\[0\]\.end is 250 s"),
        ({"meta": {"scored": "duck"}}, r"got `str` - at `\$\.scored`"),
        ({"meta": {"ignore": [[1, 2, 3]]}}, r"ignore\[0\]"),
        ({"meta": {"hand": "both"}}, "`hand` must be left or right"),
    ],
)
def test_invalid_clip_is_rejected(tmp_path, overrides, pattern):
    with raises_file_error(tmp_path / "take.npz", pattern):
        read_clip(save_with_numpy(tmp_path, **overrides))


def test_pickled_content_is_never_executed(tmp_path):
    class TouchOnUnpickle:
        def __reduce__(self):
            return (tmp_path / "executed").touch, ()

    with pytest.raises(InputError):
        read_clip(save_with_numpy(tmp_path, extra=np.array([TouchOnUnpickle()])))
    assert not (tmp_path / "executed").exists()


@pytest.mark.parametrize("name", ["take.npz", "take.match", "take.csv", "take.xml", "take"])
def test_error_names_a_missing_file(tmp_path, name):
    with raises_file_error(tmp_path / "missing" / name, "no such file|cannot find"):
        read_clip(tmp_path / "missing" / name)


@pytest.mark.parametrize("name", ["take.npz", "take.match", "take.csv", "take.xml"])
def test_error_names_an_empty_file(tmp_path, name):
    (tmp_path / name).touch()
    with raises_file_error(tmp_path / name, "is empty"):
        read_clip(tmp_path / name)


@pytest.mark.parametrize("fraction", [0.01, 0.5, 0.999])
def test_truncated_clip_is_rejected(tmp_path, fraction):
    data = (path := save_with_numpy(tmp_path)).read_bytes()
    path.write_bytes(data[: int(len(data) * fraction)])
    with raises_file_error(path, "is truncated"):
        read_clip(path)


def test_corrupt_byte_is_rejected_or_leaves_the_joints_unchanged(tmp_path):
    write_npz(make_full_clip(), path := tmp_path / "take.npz")
    data = path.read_bytes()

    @given(st.integers(0, len(data) - 1), st.integers(1, 255))
    def check_corruption(offset, xor_mask):
        path.write_bytes(data[:offset] + bytes([data[offset] ^ xor_mask]) + data[offset + 1 :])
        try:
            clip = read_clip(path)
        except InputError:
            return
        np.testing.assert_array_equal(clip.joints, make_full_clip().joints)

    check_corruption()


def test_size_limit_applies_to_the_unpacked_size(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "take.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("time.npy", bytes(2**21))
    with raises_file_error(path, "more than the limit of 1 MB"):
        read_npz(path, max_bytes=2**20)


def test_directory_scan_reads_clips_and_skips_other_files(tmp_path):
    save_with_numpy(tmp_path, name="b.npz")
    save_with_numpy(tmp_path, name="a.npz").rename(tmp_path / "a.NPZ")
    for name in ("._b.npz", "labels.csv", "notes.txt", "project.xml"):
        (tmp_path / name).write_text("not a clip")
    assert [clip.name for clip in read_clips(tmp_path)] == [str(tmp_path / "a.NPZ"), str(tmp_path / "b.npz")]
    with raises_file_error(tmp_path, "contains 2 clips. Name one"):
        read_clip(tmp_path)


def test_directory_scan_reports_what_it_skips(tmp_path, caplog):
    save_with_numpy(tmp_path)
    (tmp_path / "session2").mkdir()
    for name in (".hidden", "old.npz.labels.json", "13.asf", "take.c3d", "scores.csv"):
        (tmp_path / name).write_text("not a clip")
    assert len(read_clips(tmp_path)) == 1
    assert [message.rpartition(": ")[2] for message in caplog.messages] == ["session2", "scores.csv, take.c3d"]


def test_directory_without_clips_is_rejected(tmp_path):
    with raises_file_error(tmp_path, "contains no clips"):
        read_clips(tmp_path)
