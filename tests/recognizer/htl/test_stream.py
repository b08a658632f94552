from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.testing import puppet
from recognizer.clip import Clip
from recognizer.events import Phase
from recognizer.htl.optimizer import compute_probabilities
from recognizer.htl.readout import ACTIVE_SCORE, SCORES_PER_ACTION
from recognizer.pipeline import detect
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.skeleton import Joint, TrackingState
from recognizer.training import transforms
from trained_models import shipped_model

SCRIPT = [(1, "jab_left"), (2, "guard"), (4, "stance"), (5, "hook_right")]
FOREARM_JOINTS = [Joint.WristLeft, Joint.HandLeft, Joint.WristRight, Joint.HandRight]


@pytest.fixture(scope="module")
def model():
    return shipped_model("boxing")


@pytest.fixture(scope="module")
def clip():
    return puppet("boxing", SCRIPT, 6.5)


def detect_spans(clip, model):
    return [(segment.action, segment.start_s, segment.end_s) for segment in detect(clip, model).segments]


def detect_actions(clip, model):
    return [action for action, _, _ in detect_spans(clip, model)]


@given(st.sets(st.integers(1, 150), max_size=6), st.integers(0, 99))
@settings(max_examples=15)
def test_updates_are_independent_of_block_boundaries(model, clip, boundaries, seed):
    clip = transforms.drop_frames(clip, 0.1, np.random.default_rng(seed))
    expected = model.stream().process_block(clip.time_s, clip.joints[:, 0])
    stream, actual = model.stream(), []
    for frames in np.split(np.arange(len(clip.time_s)), sorted(boundaries)):
        updates = stream.process_block(clip.time_s[frames], clip.joints[frames, 0])
        actual += [update._replace(frame=frames[update.frame]) for update in updates]
    assert expected
    assert actual == expected


def test_online_scores_match_offline_scores(model, clip):
    stream, online_scores = model.stream(), []
    for time_s, joints in zip(clip.time_s, clip.joints[:, 0], strict=True):
        stream.process_frame(time_s, joints)
        online_scores.append(list(stream.get_scores().values()))
    (track,) = extract_tracks(clip, model.feature_set, model.is_handed)
    log_odds = model.readout.compute_scores(model.bank.compute_inputs(track.features))
    offline_scores = compute_probabilities(log_odds[:, ACTIVE_SCORE::SCORES_PER_ACTION])
    np.testing.assert_allclose(online_scores, offline_scores, atol=1e-3)


def test_segment_starts_are_causal(model, clip):
    spans = detect_spans(clip, model)
    assert [action for action, _, _ in spans] == ["punch_left", "defend", "punch_right"]
    for action, start_s, _ in spans:
        prefix = clip.select_frames(np.flatnonzero(clip.time_s <= start_s))
        assert detect_spans(prefix, model)[-1][:2] == (action, start_s)


def test_segment_ends_when_tracking_is_lost(model, clip):
    joints = clip.joints.copy()
    joints[90:] = np.nan
    action, _, end_s = detect_spans(replace(clip, joints=joints), model)[-1]
    assert action == "defend"
    assert 3 <= end_s < 3.5


@pytest.mark.parametrize("offset_m", [0.06, 0.12, 0.2, 0.5])
def test_guard_stays_open_through_five_frames_of_inferred_joints(model, clip, offset_m):
    joints, states = clip.joints.copy(), np.full(clip.joints.shape[:3], TrackingState.TRACKED, np.uint8)
    joints[85:90, 0, FOREARM_JOINTS, 1] -= offset_m
    states[85:90, 0, FOREARM_JOINTS] = TrackingState.INFERRED
    assert detect_actions(replace(clip, joints=joints, states=states), model) == detect_actions(clip, model)


@given(st.integers(0, 999), st.sampled_from([np.nan, np.inf, -np.inf, 0.0, 1e30]))
@settings(max_examples=15)
def test_invalid_coordinates_preserve_phase_order_and_finite_scores(model, clip, seed, invalid_value):
    rng, joints = np.random.default_rng(seed), clip.joints[:, 0].copy()
    joints[rng.random(joints.shape) < rng.uniform(0, 0.1)] = invalid_value
    stream = model.stream()
    updates = [*stream.process_block(clip.time_s, joints), *stream.end_segments()]
    for action in model.actions:
        phases = [update.phase for update in updates if update.action == action]
        assert phases == list(Phase) * (len(phases) // 3)
    assert np.isfinite(list(stream.get_scores().values())).all()


def test_frozen_skeleton_in_a_guard_pose_produces_no_segment(model, clip):
    frozen_clip = Clip(clip.time_s, np.repeat(clip.joints[100:101], len(clip.time_s), axis=0))
    assert detect_spans(frozen_clip, model) == []


def test_floor_plane_compensates_for_sensor_pitch(model, clip):
    floor = np.float32([0, np.cos(np.radians(40)), np.sin(np.radians(40)), 1])
    pitched_clip = replace(transforms.rotate_pitch(clip, 40), floor=np.tile(floor, (len(clip.time_s), 1)))
    assert detect_spans(pitched_clip, model) == detect_spans(clip, model)


def test_left_handed_strokes_give_the_same_segments_as_right_handed_strokes():
    model, clip = shipped_model("table-tennis"), puppet("table-tennis", [(1, "forehand"), (3, "backhand")], 5)
    assert detect_actions(clip, model) == ["forehand", "backhand"]
    assert detect_spans(clip.mirror_sides(), model) == detect_spans(clip, model)


def test_process_block_rejects_joints_of_the_wrong_shape(model):
    with pytest.raises(ValueError, match=r"joints has shape \(3, 20, 3\)"):
        model.stream().process_block(np.arange(3.0), np.zeros((3, 20, 3)))
