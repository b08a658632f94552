"""Scripted sensor input, and a harness that runs it through the whole match loop."""

from collections import deque
from itertools import count
from typing import NamedTuple

import numpy as np

from game.frames import Body, SensorFrame
from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.sources.room import Room
from game.sports import create_match, get_sport
from recognizer.skeleton import MIRRORED_JOINT_INDICES, RATE_HZ, Joint, TrackingState

LEFT_X, RIGHT_X, PLAYER_Z = -0.7, 0.7, 2.6  # Default player positions in meters.
FLOOR_PLANE = np.array([0, 1, 0, 1], np.float32)
ARM_JOINTS = {
    side: [Joint[part + side.title()] for part in ("Shoulder", "Elbow", "Wrist", "Hand", "HandTip", "Thumb")]
    for side in ("left", "right")
}
LOWER_LEG_JOINTS = [Joint[part + side] for part in ("Knee", "Ankle", "Foot") for side in ("Left", "Right")]
ARM_OFFSETS_M = np.array([0, 0.27, 0.52, 0.59, 0.66, 0.6])  # From the shoulder to each of `ARM_JOINTS`.
SENSOR_NOISE_M = 0.002
PLAY_START_S = 6.0  # The countdown has ended by this time if both players join immediately.

_body_ids = count(72057594037927937)  # As large as a Kinect's, so that consecutive ids collide as floats.


def get_frame_index(time_s):
    return round(time_s * RATE_HZ)


def get_frame_slice(start_s, end_s=None):
    return slice(get_frame_index(start_s), None if end_s is None else get_frame_index(end_s))


def make_jabs(*times_s):
    return [(time_s, "jab_right") for time_s in times_s]


class ScriptedBody:
    """One body's joints, states and ids in every frame. Each public method edits them in place and returns `self`."""

    def __init__(self, joints, x, z=PLAYER_Z, scale=1.0, noise_m=SENSOR_NOISE_M):
        origin = joints[0, Joint.SpineBase] * [1, 0, 1] - [0, FLOOR_PLANE[3], 0]
        noise = np.random.default_rng(round(1000 * abs(x + 3 * z))).normal(0, noise_m, joints.shape)
        self.joints = ((joints - origin) * scale + [x, -FLOOR_PLANE[3], z] + noise).astype(np.float32)
        self.states = np.full(joints.shape[:2], TrackingState.TRACKED, np.uint8)
        self.ids = np.full(len(joints), next(_body_ids), np.uint64)  # 0 while out of view.
        self._scale = scale

    def raise_hand(self, start_s=0.5, side="right", hold_s=1.4):
        arm = self.joints[:, ARM_JOINTS[side]]
        raised_arm = arm[:, :1] + np.outer(ARM_OFFSETS_M * self._scale, [0, 1, 0])
        rise = self._make_ramp(start_s, start_s + 0.4)
        fall = self._make_ramp(start_s + 0.4 + hold_s, start_s + 0.8 + hold_s)
        self.joints[:, ARM_JOINTS[side]] = arm + (rise - fall) * (raised_arm - arm)
        return self

    def move_by(self, start_s, end_s, x_m=0.0, z_m=0.0):
        self.joints += self._make_ramp(start_s, end_s) * [x_m, 0, z_m]
        return self

    def sit_down(self):
        for hip in (Joint.HipLeft, Joint.HipRight):
            knee = self.joints[:, hip] + [0, 0, -0.42 * self._scale]
            self.joints[:, hip + 1 : hip + 4] += (knee - self.joints[:, hip + 1])[:, None]
        self.joints[..., 1] -= 0.4 * self._scale
        return self

    def drop_tracking(self, start_s, end_s=None):
        """Remove the body from `start_s` to `end_s`, after which it has a new id."""
        self.ids[get_frame_slice(start_s)] = next(_body_ids)
        self.ids[get_frame_slice(start_s, end_s)] = 0
        return self

    def freeze_joints(self, start_s, end_s=None):
        self.joints[get_frame_slice(start_s, end_s)] = self.joints[get_frame_index(start_s)]
        return self

    def infer_joints(self, start_s=0.0, end_s=None, joints=slice(None), offset_m=(0, 0, 0)):
        self.states[get_frame_slice(start_s, end_s), joints] = TrackingState.INFERRED
        self.joints[get_frame_slice(start_s, end_s), joints] += offset_m
        return self

    def swap_sides(self, start_s, end_s=None, joints=slice(None)):
        frames = get_frame_slice(start_s, end_s)
        self.joints[frames, joints] = self.joints[frames][:, MIRRORED_JOINT_INDICES[joints]]
        return self

    def _make_ramp(self, start_s, end_s):
        return np.interp(np.arange(len(self.ids)) / RATE_HZ, [start_s, end_s], [0, 1])[:, None, None]


def make_body(duration_s, x, script=(), sport="boxing", **options):
    return ScriptedBody(get_sport(sport).perform_script(script, duration_s), x, **options)


def make_player(duration_s, x, script=(), **options):
    """Make a body that joins immediately."""
    return make_body(duration_s, x, script, **options).raise_hand()


def make_sensor_frames(*bodies):
    """Combine scripted bodies into sensor frames, shuffling their order in each."""
    rng = np.random.default_rng(0)
    return [
        SensorFrame(
            index / RATE_HZ,
            tuple(
                Body(int(body.ids[index]), body.joints[index], body.states[index])
                for body in rng.permutation(bodies)
                if body.ids[index]
            ),
            FLOOR_PLANE,
        )
        for index in range(len(bodies[0].ids))
    ]


def reset_timestamps(frames):
    """Renumber timestamps from zero, as after a sensor restart."""
    return [frame._replace(time_s=index / RATE_HZ) for index, frame in enumerate(frames)]


def get_final_ids(*bodies):
    return tuple(body and int(body.ids[-1]) for body in bodies)


class ScriptedSensor:
    """A sensor with only `problem`, `poll` and `close`, which consumes one item per poll.

    A string item becomes `problem` until the next frame.
    """

    def __init__(self, items):
        self.pending_items = deque(items)
        self.problem = None

    def poll(self):
        if not self.pending_items:
            return []
        item = self.pending_items.popleft()
        self.problem = item if isinstance(item, str) else None
        return [] if self.problem else [item]

    def close(self):
        self.pending_items.clear()


def create_scenario_match(sport="boxing", tuning=None):
    definition = get_sport(sport)
    model = definition.load_model()
    players = (Player("Ann", model), Player("Bo", model))
    return create_match(MatchSetup(sport, players, tuning or definition.default_tuning))


class ScenarioState(NamedTuple):
    match_time_s: float
    missing_players: tuple
    body_ids: tuple  # By slot; None if the player is not in view.
    advice: tuple
    active_actions: set  # Of (player, action).
    segment_count: int
    problem: str | None


class ScenarioRun:
    """Runs sensor frames through the room, recognizer, rules and sport, and stores the state after each."""

    def __init__(self, frames, sport="boxing", enabled_slots=(0, 1), tuning=None):
        sensor = ScriptedSensor(frames)
        self.room = Room(sensor, enabled_slots)
        self.match = create_scenario_match(sport, tuning)
        self.states = []
        loop = MatchLoop(self.match, self.room)
        while sensor.pending_items:
            loop.advance_time(1 / RATE_HZ)
            self.states.append(self._capture_state())

    @property
    def final_state(self):
        return self.states[-1]

    @property
    def outcome(self):
        """Everything about the match that the players can observe."""
        sport = self.match.sport
        return self.list_actions(), sport.score, sport.statistics(), self.match.time_s

    def get_state(self, time_s):
        return self.states[get_frame_index(time_s)]

    def get_states(self, start_s, end_s=None):
        return self.states[get_frame_slice(start_s, end_s)]

    def list_actions(self, after_s=PLAY_START_S):
        segments = self.match.findings.segments[self.get_state(after_s).segment_count :]
        return [(segment.player, segment.action) for segment in segments]

    def _capture_state(self):
        room, match = self.room, self.match
        body_ids = {room.find_player(body.id): body.id for body in room.bodies}
        return ScenarioState(
            match.time_s,
            match.missing_players,
            (body_ids.get(0), body_ids.get(1)),
            (room.get_advice(0), room.get_advice(1)),
            set(match.recognizer.active_segments),
            len(match.findings.segments),
            room.problem,
        )


def run_scenario(*bodies, **options):
    return ScenarioRun(make_sensor_frames(*bodies), **options)
