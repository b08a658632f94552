"""Matches that test a sport's rules without a model, or through its keyboard puppets."""

import math

import numpy as np

from game.demo import create_puppet_loop
from game.frames import Frame
from game.match_setup import MatchSetup, Player
from game.sources.puppets.animator import Animator
from game.sports import create_match, get_sport
from recognizer.events import Phase, SegmentUpdate
from recognizer.skeleton import RATE_HZ

BEFORE_PEAK_S, AFTER_PEAK_S = 2 / RATE_HZ, 4 / RATE_HZ  # the extent of a scheduled segment


class StubModel:
    """A model, and its only stream, that reports the segments that a test schedules."""

    def __init__(self):
        self.pose = np.full((25, 3), np.nan)
        self._scheduled = []

    def stream(self, hand="right"):
        self.hand = hand
        return self

    def schedule_segment(self, action, start_s, peak_s, end_s, kind=None):
        phase_times = zip(Phase, (start_s, peak_s, end_s), strict=True)
        self._scheduled += [(time_s, SegmentUpdate(0, action, phase, kind)) for phase, time_s in phase_times]

    def process_frame(self, time_s, joints, states=None, floor=None):
        self.pose = joints
        due = [entry for entry in self._scheduled if entry[0] <= time_s + 0.5 / RATE_HZ]
        self._scheduled = [entry for entry in self._scheduled if entry not in due]
        return [update for _, update in due]

    def end_segments(self):
        return []


class SportHarness:
    """Two animated players with stub models. `tuning` overrides stored keys; other keywords go to `MatchSetup`."""

    def __init__(self, sport, hands=("right", "right"), body_scale=1.0, tuning=None, countdown=False, **setup_options):
        definition = get_sport(sport)
        self.models = [StubModel(), StubModel()]
        self.animators = [Animator(definition.motions_file, hand) for hand in hands]
        players = tuple(Player("", model, hand) for model, hand in zip(self.models, hands, strict=True))
        tuning = definition.decode_tuning(tuning or {})
        self.match = create_match(MatchSetup(sport, players, tuning, countdown=countdown, **setup_options))
        self.sport, self.state = self.match.sport, self.match.sport.state
        self.transform_joints = lambda joints: joints * body_scale
        self._frame_count = 0
        self.advance_time(1.2)

    @property
    def time_s(self):
        return self.match.time_s

    def advance_time(self, duration_s):
        for _ in range(round(duration_s * RATE_HZ)):
            joints = np.array([animator.advance_frame(player) for player, animator in enumerate(self.animators)])
            self.match.process_frame(Frame(self._frame_count / RATE_HZ, self.transform_joints(joints)))
            self._frame_count += 1

    def wait_until(self, condition, timeout_s=30.0):
        for _ in range(math.ceil(timeout_s * RATE_HZ)):
            if condition():
                return
            self.advance_time(1 / RATE_HZ)
        raise AssertionError(f"timed out after {timeout_s} s: {self.state}")

    def start_move(self, player, move, action, kind=None, tempo=1.0):
        """Start `move`, schedule `action` to peak at its contact, and return the time until then."""
        animator = self.animators[player]
        lead_s = animator.start_move(move, tempo=tempo) - animator.time_s
        peak_s = self.time_s + lead_s
        self.models[player].schedule_segment(action, peak_s - BEFORE_PEAK_S, peak_s, peak_s + AFTER_PEAK_S, kind)
        return lead_s

    def hold_action(self, player, action, duration_s):
        self.models[player].schedule_segment(action, self.time_s, self.time_s, self.time_s + duration_s)

    def get_cues(self, *cue_types):
        return [cue for cue in self.sport.cues if isinstance(cue, cue_types)]

    def get_interaction_names(self):
        return [interaction.name for interaction in self.match.findings.interactions]


class KeyboardHarness:
    """Two keyboard puppets with the shipped model, after the countdown."""

    def __init__(self, sport, hand="right"):
        self.puppets = [get_sport(sport).create_keyboard_puppet(hand) for _ in range(2)]
        self.loop = create_puppet_loop(sport, self.puppets, hands=(hand, hand))
        self.match, self.state = self.loop.match, self.loop.match.sport.state
        self.loop.advance_time(3.5)

    def hold_control(self, player, control, duration_s):
        """Press `control` for `duration_s`, and return the cues emitted meanwhile."""
        cue_count = len(self.match.sport.cues)
        self.puppets[player].press_control(control)
        self.loop.advance_time(duration_s)
        self.puppets[player].release_control(control)
        return self.match.sport.cues[cue_count:]
