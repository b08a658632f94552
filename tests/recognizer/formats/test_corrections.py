from dataclasses import replace

import pytest

from recognizer.clip import Label
from recognizer.formats import read_clip, read_clips
from recognizer.formats.corrections import get_corrections_path, save_corrections
from recognizer.formats.g3d.writer import write_take
from recognizer.formats.npz import write_npz
from tests.recognizer.formats.clips import make_full_clip, raises_file_error

CORRECTED_CLIP = replace(make_full_clip(), labels=(Label(1, "duck", 0.2),), scored=frozenset({"duck"}))


def test_corrections_apply_on_every_read_without_modifying_the_original(tmp_path):
    write_npz(make_full_clip(), path := tmp_path / "take.npz")
    original_bytes = path.read_bytes()
    save_corrections(CORRECTED_CLIP, path)
    assert read_clip(path).labels == read_clips(tmp_path)[0].labels == CORRECTED_CLIP.labels
    assert path.read_bytes() == original_bytes
    get_corrections_path(path).unlink()
    assert read_clip(path).labels == make_full_clip().labels


def test_g3d_corrections_apply_through_any_directory_that_resolves_to_the_take(tmp_path):
    write_take(make_full_clip(), take := tmp_path / "KinectOutput1", 1)
    save_corrections(CORRECTED_CLIP, take)
    assert {read_clip(directory).labels for directory in (tmp_path, take, take / "Skeleton")} == {CORRECTED_CLIP.labels}


def test_corrections_for_different_joints_are_rejected(tmp_path):
    save_corrections(CORRECTED_CLIP, path := tmp_path / "take.npz")
    write_npz(make_full_clip(frame_count=12), path)
    with raises_file_error(get_corrections_path(path), "`skeletons` does not match"):
        read_clip(path)


@pytest.mark.parametrize(
    ("corrupt_text", "pattern"),
    [
        (lambda text: text[:40], "is not JSON"),
        (lambda text: "[]", "`format` is not 'counterpunch-labels'"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "`version` is 2, expected 1. Upgrade"),
        (lambda text: text.replace('"skeletons"', '"other"'), "missing required field `skeletons`"),
        (lambda text: text.replace('"peak": 0.2', '"peak": "soon"'), r"labels\[0\]\.peak"),
    ],
)
def test_invalid_corrections_are_rejected_instead_of_skipped(tmp_path, corrupt_text, pattern):
    write_npz(make_full_clip(), path := tmp_path / "take.npz")
    save_corrections(CORRECTED_CLIP, path)
    corrections_path = get_corrections_path(path)
    corrections_path.write_text(corrupt_text(corrections_path.read_text()))
    with raises_file_error(corrections_path, pattern):
        read_clip(path)


@pytest.mark.parametrize(("scale", "shift_s"), [(2.0, 0.0), (1.001, 0.0), (1.0, -0.01)])
def test_corrections_for_different_frame_times_are_rejected(tmp_path, scale, shift_s):
    save_corrections(CORRECTED_CLIP, path := tmp_path / "take.npz")
    write_npz(replace(CORRECTED_CLIP, time_s=CORRECTED_CLIP.time_s * scale + shift_s), path)
    with raises_file_error(get_corrections_path(path), "`times` does not match"):
        read_clip(path)
