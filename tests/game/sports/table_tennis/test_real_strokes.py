"""Recorded strokes timed against the ball. The shipped model was trained on them, so this does not measure accuracy."""

from collections import defaultdict
from itertools import cycle

import numpy as np
import pytest

from game.demo import create_puppet_loop
from game.sports import get_sport
from game.sports.table_tennis.cues import MissCue, StrokeCue
from game.sports.table_tennis.player import compute_ball_offset_m
from game.sports.table_tennis.state import get_facing_sign
from recognizer.formats import read_clips
from recognizer.rules import RETURNS
from recognizer.skeleton import RATE_HZ, Joint, mirror_joints
from recognizer.training.transforms import change_speed

FRAMES_BEFORE_PEAK, FRAMES_AFTER_PEAK = 18, 9
SMOOTHING = 0.2  # the fraction of the distance to the target that each frame covers


@pytest.fixture(scope="module")
def subjects(corpus):
    """Each subject's right-handed strokes `[frames, 25, 3]` by action, with the hips fixed."""
    strokes_by_subject = defaultdict(lambda: defaultdict(list))
    for dataset in ("tennis-mocap", "utd-swipes", "table-tennis-video"):
        for clip in read_clips(corpus / dataset):
            clip = change_speed(clip.mirror_sides() if clip.hands[0] == "left" else clip, 1.0)
            for label in clip.labels:
                peak = round((label.peak_s - clip.time_s[0]) * RATE_HZ)
                if label.action in RETURNS and FRAMES_BEFORE_PEAK <= peak < len(clip.time_s) - FRAMES_AFTER_PEAK:
                    joints = clip.joints[peak - FRAMES_BEFORE_PEAK : peak + FRAMES_AFTER_PEAK, 0]
                    centered = joints - joints[:, [Joint.SpineBase]] + (0, 0, 2.5)
                    strokes_by_subject[dataset, clip.subject][label.action].append(centered)
    return [strokes for strokes in strokes_by_subject.values() if len(strokes) == len(RETURNS)]


class RecordedStrokePuppet:
    """Steps to each ball and plays one of a subject's recorded strokes at it."""

    def __init__(self, strokes, hand, lateness_s):
        self._strokes = {action: cycle(examples) for action, examples in strokes.items()}
        self._hand, self._lateness_s = hand, lateness_s
        self._stroke, self._contact_s, self._arrival = strokes["forehand"][0], np.inf, None
        self._pose, self._x, self._target_x = self._stroke[0], 0.0, 0.0
        self.actions = []

    def generate_pose(self, match, player):
        state = match.sport.state
        if state.receiver == player and state.arrival != self._arrival:
            self._arrival, self._contact_s = state.arrival, state.arrival_s + self._lateness_s
            self.actions.append("forehand" if compute_ball_offset_m(state, player, self._hand) > 0 else "backhand")
            self._stroke = next(self._strokes[self.actions[-1]])
            self._target_x = self._x + (state.arrival[0] - state.standing_x[player]) * get_facing_sign(player) / 4
        since_contact_s = match.time_s + 1 / RATE_HZ - self._contact_s
        index = FRAMES_BEFORE_PEAK + round(since_contact_s * RATE_HZ) if self._arrival else -1
        if 0 <= index < len(self._stroke):
            self._pose = self._stroke[index]
        elif index < 0:
            self._pose = self._pose + (self._stroke[0] - self._pose) * SMOOTHING
        self._x += (self._target_x - self._x) * SMOOTHING
        dither = 0.002 * np.sin(match.time_s * 3)  # the recognizer skips a frame that exactly repeats the previous one
        pose = mirror_joints(self._pose) if self._hand == "left" else self._pose
        return (pose + np.array([self._x, dither, 0])).astype(np.float32)


def play_returns(strokes, hand="right", lateness_s=0.0, seed=0, ball_count=6):
    """Return the subject's action and the resulting cue for each ball of the computer's two serves, and the match."""
    subject = RecordedStrokePuppet(strokes, hand, lateness_s)
    computer = get_sport("table-tennis").create_computer_puppet("easy", seed, "right")
    loop = create_puppet_loop("table-tennis", [computer, subject], hands=("right", hand))
    sport, cues = loop.match.sport, []
    while len(cues) < ball_count and sum(sport.score) < 2:
        cue_count, is_receiving = len(sport.cues), sport.state.receiver == 1
        loop.advance_time(1 / RATE_HZ)
        cues += [cue for cue in sport.cues[cue_count:] if is_receiving and isinstance(cue, StrokeCue | MissCue)]
    return list(zip(subject.actions, cues, strict=False)), loop.match


@pytest.mark.parametrize("hand", ["right", "left"])
def test_real_strokes_on_time_sustain_a_rally(subjects, hand):
    games = [play_returns(strokes, hand, seed=seed) for seed, strokes in enumerate(subjects)]
    balls = [ball for results, _ in games for ball in results]
    is_returned = [isinstance(cue, StrokeCue) and cue.stroke == action for action, cue in balls]
    assert {action for action, _ in balls} == RETURNS
    assert len(balls) > 60
    assert np.mean(is_returned) >= 0.9
    assert sum(match.get_summary()["counts"].get("rally", 0) for _, match in games) > 1.5 * len(balls)


@pytest.mark.parametrize("lateness_s", [-0.55, 0.45])
def test_mistimed_real_strokes_miss(subjects, lateness_s):
    cues = [cue for strokes in subjects for _, cue in play_returns(strokes, lateness_s=lateness_s)[0]]
    assert len(cues) >= 2 * len(subjects)
    assert np.mean([isinstance(cue, MissCue) for cue in cues]) >= 0.9
