import numpy as np
import pytest

from recognizer.formats import msrc12, read_clip, read_clips
from recognizer.skeleton import Joint
from tests.recognizer.formats.clips import make_joints, raises_file_error

START_US = 2_000_000_000
JOINTS = make_joints(10, player_count=1)[:, 0, :20].round(4)


def write_msrc12_take(directory, name="P1_2_4A_p07", joints=JOINTS, separator=" ", newline="\r\n", prefix=""):
    rows = [
        [START_US + 33_000 * index, *np.column_stack([pose, pose.any(axis=1)]).ravel()]
        for index, pose in enumerate(joints)
    ]
    text = prefix + "".join(separator.join(map(str, row)) + newline for row in rows)
    (path := directory / f"{name}.csv").write_bytes(text.encode())
    return path


def write_tagstream(path, *lines):
    path.write_text("\n".join(["XQPCTick;Tag", *lines]))
    return path


def convert_to_tick(time_s):
    return round((START_US + time_s * 1e6) * 49875 / 1000)


def test_take_has_times_joints_labels_and_subject(tmp_path):
    tags = f"{convert_to_tick(0.1)};G4  Goggles", f"{convert_to_tick(0.25)};G12 Kick"
    write_tagstream(tmp_path / "p1_2_4a_P07.tagstream", *tags)
    clip = read_clip(write_msrc12_take(tmp_path))
    np.testing.assert_allclose(clip.time_s, 0.033 * np.arange(10))
    np.testing.assert_array_equal(clip.joints[:, 0, Joint.Head], JOINTS[:, 3])
    assert [(label.action, round(label.peak_s, 4), label.by) for label in clip.labels] == [
        ("goggles", 0.1, "dataset"),
        ("kick", 0.25, "dataset"),
    ]
    assert clip.subject == "msrc12-7"
    assert {"goggles", "throw"} <= clip.scored


def test_take_without_a_tagstream_scores_no_action(tmp_path):
    clip = read_clip(write_msrc12_take(tmp_path))
    assert (clip.labels, clip.scored) == ((), set())


def test_zero_positions_become_untracked_joints(tmp_path):
    joints = JOINTS.copy()
    joints[0], joints[5, Joint.WristLeft] = 0, 0
    untracked_mask = np.isnan(read_clip(write_msrc12_take(tmp_path, joints=joints)).joints[:, 0, 3:20, 0])
    assert untracked_mask.sum(axis=1).tolist() == [17, 0, 0, 0, 0, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "dialect", [{"separator": ","}, {"separator": ";"}, {"separator": "\t"}, {"newline": "\n\n"}, {"prefix": "\ufeff"}]
)
def test_csv_dialect_does_not_change_the_joints(tmp_path, dialect):
    actual = read_clip(write_msrc12_take(tmp_path, "dialect", **dialect))
    np.testing.assert_array_equal(actual.joints, read_clip(write_msrc12_take(tmp_path)).joints)


def test_untracked_take_is_rejected_alone_and_skipped_in_a_directory(tmp_path, caplog):
    untracked_path, tracked_path = write_msrc12_take(tmp_path, "P1_1_12A_p19", 0 * JOINTS), write_msrc12_take(tmp_path)
    with raises_file_error(untracked_path, "has no tracked frame"):
        read_clips(untracked_path)
    assert [clip.name for clip in read_clips(tmp_path)] == [str(tracked_path)]
    assert "P1_1_12A_p19.csv: has no tracked frame. Skipped." in caplog.text


@pytest.mark.parametrize(
    ("corrupt_text", "pattern"),
    [
        (lambda text: text[:-100], "line 10 has .* values, but an MSRC-12 row has 81"),
        (lambda text: text.replace(".", ","), "line 1 has .* values"),
        (lambda text: text.replace(str(START_US), "start"), "line 1: .*'start'"),
        (lambda text: "\n".join(text.splitlines()[::-1]), "time decreases"),
    ],
)
def test_corrupt_take_is_rejected(tmp_path, corrupt_text, pattern):
    path = write_msrc12_take(tmp_path)
    path.write_text(corrupt_text(path.read_text()))
    with raises_file_error(path, pattern):
        read_clip(path)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [("9.975E+10;G4 Goggles", "line 2 is not a tick"), ("1;G13 Hop", "not a tick"), ("5;G2 Duck", "outside its take")],
)
def test_invalid_tag_is_rejected(tmp_path, line, pattern):
    with raises_file_error(write_tagstream(tmp_path / "P1_2_4A_p07.tagstream", line), pattern):
        read_clip(write_msrc12_take(tmp_path))


def test_take_over_the_size_limit_is_rejected(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(msrc12.MAX_FILE_BYTES + 1)
    with raises_file_error(path, "larger than the limit of 64 MB"):
        read_clip(path)


def test_published_take_matches_the_corpus(shared, corpus):
    clip = read_clip(shared / "samples/msrc12/P2_2_12A_p25.csv")
    expected = read_clip(corpus / "msrc12/P2_2_12A_p25.npz")
    tracked = clip.select_frames(np.flatnonzero(np.isfinite(clip.joints[:, 0, Joint.Head, 0])))
    np.testing.assert_allclose(tracked.joints, expected.joints, atol=1e-3)
    peaks_s = [label.peak_s - tracked.time_s[0] for label in clip.labels]
    # The corpus rounds peaks to frames.
    np.testing.assert_allclose(peaks_s, [label.peak_s for label in expected.labels], atol=0.02)
    assert (clip.subject, clip.scored) == (expected.subject, expected.scored)
