import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from recognizer.camera.proportions import UPPER_ARM, compute_plane_scale, create_proportions, observe_length
from tests.recognizer.camera.poses import LOWER_BODY, lift_poses, make_pose, measure_distance

VIEWS = pytest.mark.parametrize("missing", [(), LOWER_BODY], ids=["whole body", "no hips"])


def test_plane_scale_is_the_largest_singular_value():
    for matrix in np.random.default_rng(0).normal(size=(100, 2, 2)):
        assert compute_plane_scale(*matrix.ravel()) == pytest.approx(np.linalg.svd(matrix)[1][0])


def test_plane_scale_is_invariant_to_rotation():
    for rotation in Rotation.from_quat(np.random.default_rng(0).normal(size=(100, 4))).as_matrix():
        assert compute_plane_scale(*(0.4 * rotation[:2, :2]).ravel()) == pytest.approx(0.4)


def test_observed_length_converges_to_the_quantile():
    lengths_m, proportions = np.random.default_rng(0).uniform(0.2, 0.3, 2000), create_proportions()[0]
    for length_m in lengths_m:
        observe_length(proportions, UPPER_ARM, length_m, 1 / 30)
    assert proportions["lengths_m"][UPPER_ARM] == pytest.approx(np.quantile(lengths_m, 0.8), abs=0.005)


@VIEWS
@pytest.mark.parametrize("distance_m", [0.7, 1.2, 3.5, 8.0])
def test_distance_is_right_in_the_first_frame(distance_m, missing):
    joints, _ = lift_poses([make_pose((0.2, 0.1, distance_m))], missing)
    assert measure_distance(joints[0]) == pytest.approx(distance_m, rel=0.03)


@VIEWS
@pytest.mark.parametrize("torso_m", [0.39, 0.45, 0.54])
@pytest.mark.parametrize("head_m", [0.13, 0.32])
def test_distance_is_insensitive_to_the_hip_and_head_landmarks(torso_m, head_m, missing):
    joints, _ = lift_poses([make_pose(torso_m=torso_m, head_m=head_m)] * 60, missing)
    assert measure_distance(joints) == pytest.approx(2.5, rel=0.09)


@VIEWS
@pytest.mark.parametrize("torso_m", [0.39, 0.5])
@pytest.mark.parametrize("turn", [{"yaw_degrees": 85}, {"yaw_degrees": -60}, {"bend_degrees": 60}], ids=str)
def test_distance_is_steady_through_a_turn_or_a_bend(turn, torso_m, missing):
    fractions = np.interp(np.arange(150), [60, 70, 115, 125], [0, 1, 1, 0])
    poses = [make_pose(torso_m=torso_m, **{key: value * part for key, value in turn.items()}) for part in fractions]
    distances_m = measure_distance(lift_poses(poses, missing)[0])
    assert distances_m == pytest.approx(distances_m[59], rel=0.08)


@pytest.mark.parametrize("rate_hz", [10, 15, 30, 60])
def test_distance_follows_a_walk_at_any_frame_rate(rate_hz):
    distances_m = np.interp(np.arange(5 * rate_hz) / rate_hz, [1, 3], [3.2, 1.6])
    joints, _ = lift_poses([make_pose((0, 0.3, distance_m)) for distance_m in distances_m], rate_hz=rate_hz)
    assert measure_distance(joints) == pytest.approx(distances_m, abs=0.35)
    assert measure_distance(joints[-1]) == pytest.approx(1.6, rel=0.02)
