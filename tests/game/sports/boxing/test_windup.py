import pytest

from game.sports import get_sport
from game.sports.boxing.windup import WindUpDetector
from recognizer.formats import read_clip


def find_first_detection_s(times_s, poses):
    detector = WindUpDetector()
    return next(time_s for time_s, pose in zip(times_s, poses, strict=True) if detector.process_pose(time_s, pose))


def test_detector_ignores_stance_held_guard_and_duck_but_detects_hook():
    script = [(1, "guard"), (2, "stance"), (3, "duck"), (4, "stance"), (6, "hook_right")]
    poses = get_sport("boxing").perform_script(script, 7)
    indices = range(39, len(poses))  # raising the guard can trigger the detector, as docs/papers.md measures
    assert find_first_detection_s([index / 30 for index in indices], poses[indices]) == pytest.approx(6.15, abs=0.15)


def test_detector_fires_before_the_peak_of_a_real_punch(corpus):
    clip = read_clip(corpus / "g3d-fighting/actor01_22.npz")
    peak_s = clip.get_labels(0, "punch_right")[0].peak_s
    assert 0.1 < peak_s - find_first_detection_s(clip.time_s, clip.joints[:, 0]) < 0.7
