import shutil
from dataclasses import replace

import numpy as np
import pytest

from recognizer.clip import Clip, Label
from recognizer.formats import read_clip, read_clips
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.formats.g3d.layout import SIDECAR_NAME
from recognizer.formats.g3d.writer import write_take
from recognizer.skeleton import V1_NAMES, Joint
from tests.recognizer.formats.clips import assert_clips_equal, make_full_clip, make_joints, raises_file_error

LEFT, RIGHT = make_joints(1)[0, :, :20]
EMPTY_SLOT = "<Skeleton><TrackingState>NotTracked</TrackingState><TrackingId>0</TrackingId></Skeleton>"
NESTED_ENTITIES = "".join(f'<!ENTITY e{depth + 1} "{f"&e{depth};" * 10}">' for depth in range(9))
ENTITY_EXPANSION_XML = f'<!DOCTYPE a [<!ENTITY e0 "ha">{NESTED_ENTITIES}]><ArrayOfSkeleton>&e9;</ArrayOfSkeleton>'


def make_slot(joints, tracking_id=3, **state_by_joint):
    joints_xml = "".join(
        f"<Joint><Position><X>{x}</X><Y>{y}</Y><Z>{z}</Z></Position><JointType>{name}</JointType>"
        f"<TrackingState>{state_by_joint.get(name, 'Tracked')}</TrackingState></Joint>"
        for name, (x, y, z) in zip(V1_NAMES, joints, strict=True)
    )
    tracking_xml = f"<TrackingState>Tracked</TrackingState><TrackingId>{tracking_id}</TrackingId>"
    return f"<Skeleton>{tracking_xml}<Joints>{joints_xml}</Joints></Skeleton>"


def write_published_take(root, slots_by_frame, take_number=148):
    (directory := root / "Fighting" / f"KinectOutput{take_number}" / "Skeleton").mkdir(parents=True)
    for frame_number, slots in slots_by_frame.items():
        (directory / f"Skeleton {frame_number}.xml").write_text(f"<ArrayOfSkeleton>{''.join(slots)}</ArrayOfSkeleton>")
    return directory.parent


def write_action_points(path, **frame_by_action):
    points_xml = "".join(
        f"<ActionPoint><Action>{action}</Action><Frame>{frame_number}</Frame></ActionPoint>"
        for action, frame_number in frame_by_action.items()
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"<ArrayOfActionPoint>{points_xml}</ArrayOfActionPoint>")


def format_player_sides(clip):
    """Return one string per frame, with L, R or - (absent) for each player."""
    head_x = clip.joints[:, :, Joint.Head, 0]
    return ["".join("-" if np.isnan(x) else "L" if x < 0 else "R" for x in frame) for frame in head_x]


@pytest.mark.parametrize("points_directory", ["Fighting/KinectOutput148", "Fighting", ".", "ActionPoints"])
def test_frames_and_labels_are_timed_by_frame_number(tmp_path, points_directory):
    take = write_published_take(tmp_path, {number: [make_slot(LEFT + number / 1000)] for number in (8, 9, 10, 14, 100)})
    write_action_points(tmp_path / points_directory / "ActionPoints148.xml", PunchRight=14, TennisSwingBackhand=100)
    write_action_points(tmp_path / points_directory / "ActionPoints14.xml", Defend=9)
    clip = read_clip(take)
    np.testing.assert_allclose(clip.time_s * 30, [0, 1, 2, 6, 92])
    assert (np.diff(clip.joints[:, 0, 0, 0]) > 0).all()
    assert clip.labels == (Label(0, "punch_right", 0.2, "dataset"), Label(0, "backhand", 92 / 30, "dataset"))
    assert (clip.subject, clip.scored) == ("g3d-7", {"punch_right", "backhand"})


def test_one_player_is_tracked_across_slot_changes_an_absence_and_a_bystander(tmp_path):
    frames = [
        [EMPTY_SLOT, make_slot(RIGHT)],
        [make_slot(RIGHT)],
        [EMPTY_SLOT],
        [make_slot(LEFT, 8), make_slot(RIGHT, 9)],
        [make_slot(RIGHT, 9)],
        [make_slot(RIGHT, 9)],
    ]
    clip = read_clip(write_published_take(tmp_path, dict(enumerate(frames))))
    assert format_player_sides(clip) == ["R", "R", "-", "R", "R", "R"]


def test_two_players_keep_their_columns_when_slots_and_ids_change(tmp_path):
    frames = [
        [make_slot(RIGHT, 1)],
        [make_slot(RIGHT, 1), make_slot(LEFT, 2)],
        [make_slot(LEFT, 2)],
        [make_slot(LEFT, 2), make_slot(RIGHT, 7)],
    ]
    clip = read_clip(write_published_take(tmp_path, dict(enumerate(frames))))
    assert format_player_sides(clip) == ["-R", "LR", "L-", "LR"]


def test_action_points_without_a_player_are_skipped_in_a_two_player_take(tmp_path, caplog):
    take = write_published_take(tmp_path, {1: [make_slot(LEFT, 1), make_slot(RIGHT, 2)]})
    write_action_points(take / "ActionPoints148.xml", PunchRight=1)
    assert read_clip(take).labels == ()
    assert "an action point has no <Player>" in caplog.text


def test_tracking_states_are_preserved(tmp_path):
    slot = make_slot(LEFT, WristLeft="Inferred", FootLeft="NotTracked")
    clip = read_clip(write_published_take(tmp_path, {1: [slot]}))
    assert clip.states[0, 0, [Joint.Head, Joint.WristLeft, Joint.FootLeft]].tolist() == [2, 1, 0]
    assert np.isnan(clip.joints[0, 0, Joint.FootLeft]).all()


def test_read_clips_sorts_takes_by_number(tmp_path):
    for take_number in (106, 22):
        write_published_take(tmp_path, {1: [make_slot(LEFT)]}, take_number)
    assert [clip.subject for clip in read_clips(tmp_path)] == ["g3d-1", "g3d-5"]


@pytest.mark.parametrize(
    ("corrupt_text", "pattern"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[:500], "is truncated"),
        (lambda text: "<html/>", "expected G3D's <ArrayOfSkeleton>"),
        (lambda text: text.replace(">Head<", ">Hat<"), "unknown joint 'Hat'"),
        (lambda text: text.replace(".", ","), "could not convert"),
        (lambda text: text.replace("Position>", "Place>"), "a <Joint> has no <Position>"),
        (lambda text: text + " " * 2**22, "larger than the limit of 4 MB"),
        (lambda text: ENTITY_EXPANSION_XML, "DOCTYPE"),
    ],
)
def test_error_names_the_corrupt_frame_file(tmp_path, corrupt_text, pattern):
    take = write_published_take(tmp_path, {1: [make_slot(LEFT)], 2: [make_slot(LEFT)]})
    path = take / "Skeleton" / "Skeleton 2.xml"
    path.write_text(corrupt_text(path.read_text()))
    with raises_file_error(path, pattern):
        read_clip(take)


@pytest.mark.parametrize(
    ("array_changes", "meta_changes", "pattern"),
    [
        ({}, {"version": 2}, "`version` is 2, expected 1. Upgrade"),
        ({}, {"clip": 5}, r"Expected `object`, got `int` - at `\$\.clip`"),
        ({"numbers": np.arange(3)}, {}, "`numbers` must have one value for each of the 10 frames"),
    ],
)
def test_invalid_sidecar_is_rejected_with_its_field(tmp_path, array_changes, meta_changes, pattern):
    write_take(make_full_clip(), tmp_path, 1)
    arrays, meta = read_arrays(path := tmp_path / SIDECAR_NAME)
    with path.open("wb") as file:
        write_arrays(file, arrays | array_changes, meta | meta_changes)
    with raises_file_error(path, pattern):
        read_clip(tmp_path)


def test_exported_take_round_trips(tmp_path):
    write_take(make_full_clip(), tmp_path, 1)
    assert_clips_equal(read_clip(tmp_path), make_full_clip())


def test_export_keeps_every_frame_above_30_hz(tmp_path):
    clip = Clip(5 + np.arange(12) / 120, make_joints(12, player_count=1), labels=(Label(0, "my <odd> move", 5.05),))
    write_take(clip, tmp_path, 1)
    assert_clips_equal(read_clip(tmp_path), clip)


def test_exported_take_without_its_sidecar_is_standard_g3d(tmp_path):
    original = make_full_clip().select_frames(np.array([0, 1, 2, 3, 4, 8]))
    write_take(original, tmp_path, 1)
    (tmp_path / SIDECAR_NAME).unlink()
    clip = read_clip(tmp_path)
    np.testing.assert_allclose(clip.time_s * 30, [0, 1, 2, 3, 4, 8])
    np.testing.assert_array_equal(clip.joints[:, :, 3:21], original.joints[:, :, 3:21])
    assert clip.labels == (Label(0, "punch_left", 4 / 30, "dataset"), Label(1, "defend", 3 / 30, "dataset"))


def test_xml_edits_override_the_sidecar(tmp_path):
    original = replace(make_full_clip(), labels=make_full_clip().labels[:2])
    write_take(original, tmp_path, 1)
    points_path = tmp_path / "ActionPoints1.xml"
    points_path.write_text(points_path.read_text().replace("PunchLeft", "PunchRight"))
    (tmp_path / "Skeleton" / "Skeleton 9.xml").unlink()
    edited = read_clip(tmp_path)
    assert edited.labels == (original.labels[1], Label(0, "punch_right", original.time_s[4], "dataset"))
    np.testing.assert_array_equal(edited.joints, original.joints[:9])


def test_published_samples_are_read(shared, tmp_path):
    take = write_published_take(tmp_path, {})
    shutil.copy(shared / "samples/g3d/Skeleton 113.xml", take / "Skeleton")
    shutil.copy(shared / "samples/g3d/ActionPoints148.xml", tmp_path)
    clip = read_clip(take)
    assert [label.action for label in clip.labels] == ["punch_right", "punch_left", "kick_right", "kick_left", "defend"]
    assert clip.labels[0].peak_s == 1.0
    assert 0.5 < clip.joints[0, 0, Joint.Head, 1] - clip.joints[0, 0, Joint.SpineBase, 1] < 0.7
