import numpy as np
import pytest

from recognizer.camera import tracker_model
from recognizer.camera.tracker_model import (
    ERROR_GAINS,
    HEAD,
    HIP,
    LANDMARK_JOINTS,
    SHOULDER,
    WRIST,
    LandmarkErrorLevels,
    add_landmark_errors,
    place_landmarks,
)
from tests.recognizer.camera.poses import ARM_M, FORWARD, make_pose

NO_ERRORS = LandmarkErrorLevels(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
FRAME_COUNT = 9000


def simulate_errors(speed_m_per_s=0.0, pose=None, **levels):
    """Return the errors `[frames, 13, 3]` of a pose that moves along x, alternating direction each second."""
    time_s = np.arange(FRAME_COUNT) / 30
    points = np.tile((make_pose() if pose is None else pose)[LANDMARK_JOINTS], (FRAME_COUNT, 1, 1)).astype(np.float32)
    points[..., 0] += speed_m_per_s * (1 - np.abs(time_s % 2 - 1))[:, None]
    result = points.copy()
    add_landmark_errors(time_s, result, NO_ERRORS._replace(**levels), np.random.default_rng(0))
    return result - points


def test_zero_levels_add_no_error():
    assert not simulate_errors(2.0).any()


@pytest.mark.parametrize(("level", "correlation"), [("jitter_m", 0.0), ("drift_m", np.exp(-1 / 15))])
def test_noise_has_its_deviation_and_autocorrelation(level, correlation):
    errors_m = simulate_errors(**{level: 0.01})[:, SHOULDER, 0]
    assert errors_m.std() == pytest.approx(0.01, rel=0.1)
    assert np.corrcoef(errors_m[1:], errors_m[:-1])[0, 1] == pytest.approx(correlation, abs=0.03)


def test_foreshortened_forearm_has_larger_errors():
    errors_m = simulate_errors(pose=make_pose((0, 0, 2.5), right_arm=FORWARD), jitter_m=0.01)[..., 0].std(axis=0)
    assert errors_m[WRIST] == pytest.approx(0.01 * ERROR_GAINS[WRIST], rel=0.1)
    assert errors_m[WRIST + 1] > 2 * errors_m[WRIST]


def test_wrist_trails_by_its_lag_and_the_shoulder_does_not():
    errors_m = simulate_errors(3.0, lag_s=0.02)[25, :, 0]
    assert errors_m[[SHOULDER, WRIST]] == pytest.approx([0, -3.0 * 0.02], abs=1e-4)


def test_blur_is_proportional_to_speed():
    assert simulate_errors(4.0, blur_s=0.003)[:, WRIST, 1].std() == pytest.approx(0.012, rel=0.05)


def test_dropouts_are_brief_and_occur_at_their_rate():
    is_lost = np.isnan(simulate_errors(dropout_rate_hz=0.1)[..., 0])
    dropout_count = np.count_nonzero(is_lost[1:] & ~is_lost[:-1])
    assert dropout_count == pytest.approx(0.1 * 13 * FRAME_COUNT / 30, rel=0.15)
    assert 1 < is_lost.sum() / dropout_count < 5


def test_landmarks_span_the_conventions_of_trackers_whatever_the_source():
    points, rng = (
        make_pose(torso_m=0.35, head_m=0.33)[None, LANDMARK_JOINTS].astype(np.float32),
        np.random.default_rng(0),
    )
    placed = np.concatenate([place_landmarks(points, rng) for _ in range(300)])
    chest = placed[:, SHOULDER : SHOULDER + 2].mean(axis=1)
    for lengths_m, bounds in (
        (chest[:, 1] - placed[:, HIP, 1], tracker_model.TORSO_LENGTH_ARMS),
        (placed[:, HEAD, 1] - chest[:, 1], tracker_model.HEAD_HEIGHT_ARMS),
        (chest[:, 2] - placed[:, HEAD, 2], tracker_model.HEAD_FORWARD_ARMS),
        (placed[:, SHOULDER + 1, 0] - placed[:, SHOULDER, 0], tracker_model.SHOULDER_WIDTH_ARMS),
    ):
        assert np.quantile(lengths_m / ARM_M, [0.02, 0.98]) == pytest.approx(bounds, abs=0.03)
