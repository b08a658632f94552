import numpy as np
import pytest

from game.frames import Frame, create_empty_joints
from game.profiles import delete_profile, list_profile_names
from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureCapture, SignatureDetector
from game.sports import get_sport

SIGNATURE_SCRIPT = [(0.5, "uppercut_left"), (1.1, "duck"), (1.7, "stance")]
OTHER_SCRIPT = [(0.5, "hook_right"), (1.1, "guard"), (1.7, "stance")]


def generate_frames(script, duration_s, delay_s=0.0, speed=1.0):
    """Yield frames in which player 1 performs `script` and player 0 is absent."""
    rng = np.random.default_rng(0)
    delayed_script = [(delay_s + time_s, move) for time_s, move in script]
    for index, pose in enumerate(get_sport("boxing").perform_script(delayed_script, duration_s)):
        joints = create_empty_joints()
        joints[1] = pose + rng.normal(0, 0.003, pose.shape)
        yield Frame(100 + index / 30 / speed, joints)


def capture_signature(name, script, player=1):
    capture = SignatureCapture(name)
    for frame in generate_frames(script, COUNTDOWN_S + CAPTURE_S + 0.2, delay_s=COUNTDOWN_S):
        capture.process_frame(frame, player)
    assert capture.is_finished
    return capture


def count_detections(name, script, speed=1.0):
    detector = SignatureDetector(name)
    return sum(detector.process_frame(frame, 1) for frame in generate_frames(script, 5, delay_s=1.0, speed=speed))


@pytest.mark.parametrize("speed", [0.75, 1.0, 1.3])
def test_captured_move_is_detected_once_at_varying_speed(speed):
    assert capture_signature("Zoë", SIGNATURE_SCRIPT).error_message is None
    assert count_detections("zoë", SIGNATURE_SCRIPT, speed) == 1


def test_detector_ignores_other_moves_and_other_profiles():
    capture_signature("Zoë", SIGNATURE_SCRIPT)
    assert count_detections("Zoë", OTHER_SCRIPT) == 0
    assert count_detections("Zoë", []) == 0
    assert count_detections("Sam", SIGNATURE_SCRIPT) == 0
    assert not SignatureDetector("a name that is far too long to have a profile").has_signature


@pytest.mark.parametrize(("player", "expected_message"), [(1, "too small"), (0, "Nobody was in view")])
def test_failed_capture_reports_error_and_keeps_previous_move(player, expected_message):
    capture_signature("Zoë", SIGNATURE_SCRIPT)
    assert expected_message in capture_signature("Zoë", [], player).error_message
    assert count_detections("Zoë", SIGNATURE_SCRIPT) == 1


def test_signature_creates_profile_and_is_deleted_with_it():
    capture_signature("../Zoë", SIGNATURE_SCRIPT)
    assert list_profile_names() == ["../Zoë"]
    delete_profile("../Zoë")
    assert not SignatureDetector("../Zoë").has_signature
