import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from game.sports import get_sport
from game.ui.scene import load_presentation
from game.ui.scene.character.animations import CHEERING, LYING, SITTING, apply_reach
from game.ui.scene.character.character import WRIST_TO_FIST_M, Character
from game.ui.scene.character.model import Appearance, Mood, build_character_model
from game.ui.scene.character.rig import LEFT, RIGHT, STANDING, Bone, extract_posture
from game.ui.scene.character.smoothing import PoseSmoother
from recognizer.errors import InputError
from recognizer.skeleton import Joint, mirror_joints

FRAME_S = 1 / 30
BOXER = Appearance(0, load_presentation("boxing").outfit_file)
TABLE_TENNIS_PLAYER = Appearance(1, load_presentation("table-tennis").outfit_file)


@pytest.fixture(scope="module")
def stance():
    return np.array(get_sport("boxing").perform_script((), 0.1)[0])


def extend_right_arm(joints, direction):
    """Return `joints` with the right arm straight along `direction`, on the sensor's axes."""
    joints = joints.copy()
    joints[[Joint.ElbowRight, Joint.WristRight]] = joints[Joint.ShoulderRight] + np.outer((0.27, 0.52), direction)
    return joints


@pytest.mark.parametrize(
    ("sensor_direction", "expected"), [((1, 0, 0), (1, 0, 0)), ((0, 1, 0), (0, 1, 0)), ((0, 0, -1), (0, 0, 1))]
)
def test_character_arm_follows_tracked_direction(stance, sensor_direction, expected):
    character = Character(BOXER, extract_posture(extend_right_arm(stance, sensor_direction)))
    arm = character.get_fist_position(RIGHT) - character.bone_ends[Bone.COLLAR + RIGHT]
    assert arm / np.linalg.norm(arm) == pytest.approx(expected, abs=1e-3)


def test_posture_is_invariant_to_scale_and_translation(stance):
    assert extract_posture(np.add(stance * 0.6, (1, -0.4, 1.5))) == pytest.approx(extract_posture(stance), abs=1e-4)


def test_posture_uses_only_kinect_v1_joints(stance):
    v1_joints = stance.copy()
    v1_joints[[Joint.Neck, *range(Joint.HandTipLeft, len(Joint))]] = np.nan
    assert (extract_posture(v1_joints) == extract_posture(stance)).all()


def test_untracked_legs_fall_back_to_standing_without_affecting_other_bones(stance):
    occluded = stance.copy()
    occluded[[Joint.KneeLeft, Joint.KneeRight]] = np.nan
    posture = extract_posture(occluded)
    assert (posture[Bone.THIGH :] == STANDING[Bone.THIGH :]).all()
    assert (posture[: Bone.THIGH] == extract_posture(stance)[: Bone.THIGH]).all()


@given(arrays(np.float32, (3, 25, 3), elements=st.floats(-4, 4, width=32) | st.just(np.nan)))
def test_character_is_finite_and_bounded_for_arbitrary_joints(frames):
    smoother = PoseSmoother()
    for joints in frames:
        capsules = Character(BOXER, smoother.smooth_pose(joints, FRAME_S)).capsules_with_shadow
        assert np.isfinite(capsules["inverse_scale"]).all()
        assert np.abs(capsules["endpoints"]).max() < 2.6


@pytest.mark.parametrize("posture", [STANDING, SITTING, LYING, CHEERING])
def test_character_rests_on_floor(posture):
    capsules = Character(TABLE_TENNIS_PLAYER._replace(player=0), posture).capsules
    half_heights = capsules["radii"] / np.linalg.norm(capsules["inverse_scale"][:, None, :, 1], axis=-1)
    assert (capsules["endpoints"][..., 1] - half_heights).min() == pytest.approx(0, abs=0.08)


def test_left_handed_equipment_mirrors_right_handed(stance):
    right_hander = Character(TABLE_TENNIS_PLAYER, extract_posture(stance))
    left_hander = Character(TABLE_TENNIS_PLAYER._replace(hand="left"), extract_posture(mirror_joints(stance)))
    mirrored = left_hander.opaque_capsules["endpoints"] * (-1, 1, 1)
    expected = right_hander.opaque_capsules["endpoints"]
    assert np.sort(mirrored, axis=0) == pytest.approx(np.sort(expected, axis=0), abs=1e-3)


def test_every_mood_has_distinct_model():
    assert len({build_character_model(BOXER._replace(mood=mood)).capsules.tobytes() for mood in Mood}) == len(Mood)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ('mount = "tail", material = "skin"', r"groups\[0\]\.parts\[0\]\.mount"),
        ('mount = "head", material = "fur"', "`material` must be one of .* got 'fur'"),
        ("mount = ", "line 2"),
    ],
)
def test_invalid_outfit_error_names_file_and_field(tmp_path, fields, expected):
    path = tmp_path / "outfit.toml"
    path.write_text(f"[[groups]]\nparts = [{{ start = [0, 0, 0], radius = 1, {fields} }}]")
    with pytest.raises(InputError, match=rf"outfit\.toml: .*{expected}"):
        build_character_model(Appearance(0, path))


def test_smoother_at_least_halves_jitter(stance):
    frames = stance + np.random.default_rng(0).normal(0, 0.008, (90, 25, 3))
    smoother = PoseSmoother()
    raw = [extract_posture(joints) for joints in frames]
    smoothed = [smoother.smooth_pose(joints, FRAME_S) for joints in frames]
    assert np.abs(np.diff(smoothed, axis=0)).mean() < np.abs(np.diff(raw, axis=0)).mean() / 2


def test_smoother_passes_punch_without_delay(stance):
    smoother = PoseSmoother()
    smoother.smooth_pose(stance, FRAME_S)
    posture = smoother.smooth_pose(extend_right_arm(stance, (0, 0, -1)), FRAME_S)
    assert posture[Bone.FOREARM + RIGHT] == pytest.approx((0, 0, 1), abs=1e-3)


def test_smoother_converges_gradually_to_standing_after_tracking_loss(stance):
    smoother = PoseSmoother()
    postures = [smoother.smooth_pose(joints, FRAME_S) for joints in [stance, *[stance * np.nan] * 400]]
    assert np.abs(np.diff(postures, axis=0)).max() < 0.1
    assert postures[-1] == pytest.approx(STANDING, abs=0.05)


@pytest.mark.parametrize("side", [LEFT, RIGHT])
@pytest.mark.parametrize("target", [(0.1, 1.3, -0.4), (0, 1.35, -0.75)])
def test_reach_moves_fist_to_target(side, target):
    character = apply_reach(Character(BOXER, STANDING, heading=np.pi), side, target, WRIST_TO_FIST_M, 1.0)
    assert character.get_fist_position(side) == pytest.approx(target, abs=0.02)
