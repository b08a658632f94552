"""Puppets pass through the recognizer, so it must recognize every move. This does not measure accuracy on people."""

import numpy as np
import pytest

from game.sources.puppets.rig import FLOOR_Y, FOREARM_M, UPPER_ARM_M
from game.sports import get_sport, list_sport_names
from game.sports.boxing.moves import DUCK_S
from game.testing import puppet
from recognizer.errors import InputError
from recognizer.pipeline import detect
from recognizer.skeleton import RATE_HZ, Joint
from recognizer.training.transforms import add_jitter, change_speed, rotate_yaw

PUNCH_KINDS = {"jab": "straight", "body": "straight", "hook": "hook", "uppercut": "uppercut"}
STROKE_ACTIONS = {
    "forehand": "forehand",
    "forehand_chop": "forehand",
    "backhand": "backhand",
    "backhand_chop": "backhand",
    "smash": "serve",
}
HANDS = ("right", "left")


def detect_in_variants(sport, script, duration_s, hand):
    """Return the segments of the animation and of perturbed copies, so that no move passes marginally."""
    clip = puppet(sport, script, duration_s, hand)
    variants = [clip, rotate_yaw(clip, 6), rotate_yaw(clip, -6), change_speed(clip, 0.9)]
    variants.append(add_jitter(clip, 0.004, np.random.default_rng(0)))
    return [detect(variant, get_sport(sport).load_model()).segments for variant in variants]


def get_action_sequences(sport, script, duration_s, hand):
    variants = detect_in_variants(sport, script, duration_s, hand)
    return {tuple(segment.action for segment in segments) for segments in variants}


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize("arm", HANDS)
@pytest.mark.parametrize("move", PUNCH_KINDS)
def test_every_punch_is_recognized_once_with_its_kind(move, arm, hand):
    script = [(1.0 + 1.3 * index, f"{move}_{arm}") for index in range(9)]  # covers one period of the idle motion
    original, *perturbed = detect_in_variants("boxing", script, 13.0, hand)
    assert [(segment.action, segment.kind) for segment in original] == [(f"punch_{arm}", PUNCH_KINDS[move])] * 9
    assert all([segment.action for segment in segments] == [f"punch_{arm}"] * 9 for segments in perturbed)


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize(
    ("posture", "action", "hold_s"), [("guard", "defend", 0.5), ("guard", "defend", 6.0), ("duck", "duck", DUCK_S)]
)
def test_defense_is_recognized_promptly_and_while_held(posture, action, hold_s, hand):
    script = [(2.0, posture), (2.0 + hold_s, "stance")]
    assert get_action_sequences("boxing", script, 4.0 + hold_s, hand) == {(action,)}
    (segment,) = detect_in_variants("boxing", script, 4.0 + hold_s, hand)[0]
    assert segment.start_s - 2.0 <= 0.3
    assert -0.1 <= segment.end_s - 2.0 - hold_s <= 0.3


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize("is_prepared", [False, True])
@pytest.mark.parametrize("move", STROKE_ACTIONS)
def test_every_stroke_is_recognized_once_and_its_windup_is_not(move, is_prepared, hand):
    script = [(2.0, move), *([(1.0, f"{move}_ready"), (2.0, "stance")] if is_prepared else [])]
    assert get_action_sequences("table-tennis", script, 4.0, hand) == {(STROKE_ACTIONS[move],)}


@pytest.mark.parametrize("hand", HANDS)
def test_toss_steps_and_cancelled_windups_are_not_strokes(hand):
    moves = ["toss", "step_left", "step_right", "step_back"]
    moves += [name for stroke in STROKE_ACTIONS for name in (f"{stroke}_ready", "stance")]
    script = [(1.0 + 1.5 * index, name) for index, name in enumerate(moves)]
    assert get_action_sequences("table-tennis", script, 23.0, hand) == {()}


def test_this_module_covers_every_move():
    common = {"stance", "step_left", "step_right", "step_back"}
    punches = {f"{move}_{arm}" for move in PUNCH_KINDS for arm in HANDS}
    ready_postures = {f"{stroke}_ready" for stroke in STROKE_ACTIONS}
    assert set(get_sport("boxing").list_moves()) == punches | common | {"guard", "duck"}
    assert set(get_sport("table-tennis").list_moves()) == {*STROKE_ACTIONS, "toss"} | ready_postures | common


@pytest.mark.parametrize("sport", list_sport_names())
def test_puppet_keeps_bone_lengths_stays_above_the_floor_and_moves_at_human_speed(sport):
    names = get_sport(sport).list_moves()
    script = [(0.8 * index, name) for index, name in enumerate(names)]
    joints = get_sport(sport).perform_script(script, 0.8 * len(names) + 1)
    for shoulder in (Joint.ShoulderLeft, Joint.ShoulderRight):
        bones_m = np.linalg.norm(np.diff(joints[:, shoulder : shoulder + 3], axis=1), axis=2)
        assert np.allclose(bones_m, (UPPER_ARM_M, FOREARM_M), atol=1e-4)
    assert joints[..., 1].min() >= FLOOR_Y
    wrists = joints[:, [Joint.WristLeft, Joint.WristRight]]
    assert np.linalg.norm(np.diff(wrists, axis=0), axis=2).max() * RATE_HZ < 12


def test_unknown_move_error_lists_the_known_moves():
    with pytest.raises(InputError, match=r"unknown move 'kick'.*jab_left"):
        puppet("boxing", [(0.0, "kick")], 1.0)
