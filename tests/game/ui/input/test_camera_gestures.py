"""Gestures on landmarks from the virtual camera, with its tracking errors."""

import numpy as np
import pytest
from pygame import Rect

from game.frames import Body, FieldOfView, SensorFrame
from game.sources.room import Person, Room
from game.ui.input.gestures import PAUSE_DEGREES, PAUSE_DWELL_S, DwellTimer, compute_pointer_position, is_pause_gesture
from game.ui.input.pointer import HandPointer
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit.layout import FOOTER
from game.ui.toolkit.widgets import Button
from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip
from recognizer.formats import read_clip
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, TrackingState
from tests.game.ui.driver import make_pointing_pose, make_standing_pose

CAMERA_COUNT = 20
NON_GESTURE_CLASSES = ("clap_1", "forward_kick_1", "bend_1")

with_and_without_legs = pytest.mark.parametrize("has_lower_body", [True, False], ids=["standing", "desk"])


class ClipSensor:
    """A `Sensor` that returns all of the first player of `clip` in one poll."""

    problem = None

    def __init__(self, clip):
        self._clip = clip

    def poll(self):
        clip = self._clip
        view = FieldOfView(0.7, 0.7) if clip.model_kind == "camera" else None
        tracked = np.full((len(clip.time_s), JOINT_COUNT), TrackingState.TRACKED, np.uint8)
        frames = zip(clip.time_s, clip.joints[:, 0], tracked if clip.states is None else clip.states[:, 0], strict=True)
        return [SensorFrame(time_s, (Body(1, joints, states),), camera_view=view) for time_s, joints, states in frames]


def find_join_hand(clip):
    room = Room(ClipSensor(clip), enabled_slots=(0,))
    room.poll_frames(0.0)
    return room.get_join_hand(0) if room.has_joined(0) else None


def detect_pause(poses):
    timer = DwellTimer(PAUSE_DWELL_S)
    return any(timer.advance_time(is_pause_gesture(pose) or None, 1 / RATE_HZ) for pose in poses)


def film_corpus_clips(corpus, pattern, has_lower_body):
    clips = map(read_clip, sorted((corpus / "everyday").glob(f"*{pattern}*.npz")))
    rng = np.random.default_rng(0)
    return [(clip, film_clip(clip, rng, has_lower_body=has_lower_body)) for clip in clips]


def film_held_pose(pose, seed, has_lower_body):
    """Return 3 s of lifted joints `[frames][25][3]` of a person who holds `pose` after standing for 1 s."""
    joints = np.array([make_standing_pose()] * 30 + [pose] * 90, np.float32)[:, None]
    clip = Clip(np.arange(len(joints)) / RATE_HZ, joints)
    return film_clip(clip, np.random.default_rng(seed), has_lower_body=has_lower_body).joints[30:, 0].tolist()


@with_and_without_legs
def test_real_raised_hands_join_with_the_same_hand_as_at_a_kinect(corpus, has_lower_body):
    pairs = film_corpus_clips(corpus, "raise_your_[ho][at]", has_lower_body)
    hands = [(find_join_hand(clip), find_join_hand(filmed)) for clip, filmed in pairs]
    joined = [(expected, actual) for expected, actual in hands if expected]
    assert len(joined) >= 10 and np.mean([expected == actual for expected, actual in joined]) >= 0.85


@with_and_without_legs
@pytest.mark.parametrize("pattern", NON_GESTURE_CLASSES)
def test_real_everyday_movements_neither_join_nor_pause(corpus, pattern, has_lower_body):
    filmed_clips = [filmed for _, filmed in film_corpus_clips(corpus, pattern, has_lower_body)]
    assert filmed_clips
    assert [
        clip.name for clip in filmed_clips if find_join_hand(clip) or detect_pause(clip.joints[:, 0].tolist())
    ] == []


@with_and_without_legs
def test_pause_gesture_is_detected_from_most_viewpoints(has_lower_body):
    pose = make_standing_pose(left_degrees=PAUSE_DEGREES)
    assert np.mean([detect_pause(film_held_pose(pose, seed, has_lower_body)) for seed in range(CAMERA_COUNT)]) >= 0.9


@with_and_without_legs
def test_pointer_is_steady_enough_to_press_a_footer_sized_button(has_lower_body):
    pressed_seeds = set()
    screen = Screen(ScreenStack(is_muted=True))
    for seed in range(CAMERA_COUNT):
        poses = film_held_pose(make_pointing_pose((640, 360)), seed, has_lower_body)
        center = np.median([tuple(point) for point in map(compute_pointer_position, poses) if point], axis=0)
        rect = Rect(0, 0, 200, FOOTER.height).move_to(center=center.tolist())
        screen.widgets, pointer = [Button(rect, "Back", lambda seed=seed: pressed_seeds.add(seed))], HandPointer()
        for pose in poses:
            pointer.process_frame([Person(1, 0, pose)], screen, 1 / RATE_HZ)
    assert len(pressed_seeds) >= 0.9 * CAMERA_COUNT
