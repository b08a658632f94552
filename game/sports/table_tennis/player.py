"""One player's position, and the shots that their swings produce."""

import math
from collections import deque

from game.interpolation import clamp_value, inverse_lerp
from game.sports.motion_history import MotionHistory, Swing
from game.sports.table_tennis.cues import MissReason
from game.sports.table_tennis.shot import Shot
from game.sports.table_tennis.state import TableTennisState, get_facing_sign
from game.sports.table_tennis.tuning import ServeTuning, TableTennisTuning
from recognizer.clip import CAMERA_KIND, ModelKind
from recognizer.events import Action, Segment
from recognizer.skeleton import FloatArray, Hand

MAX_AIR_SWING_COUNT = 8


def get_forehand_sign(hand: Hand) -> int:
    """Return 1 if the forehand is on the player's right, and -1 if it is on their left."""
    return 1 if hand == "right" else -1


def compute_ball_offset_m(state: TableTennisState, player: int, hand: Hand) -> float:
    """Return how far to the forehand side of `player` the ball will arrive; negative on the backhand side."""
    ball_x = state.arrival[0] if state.arrival else 0.0
    return (ball_x - state.standing_x[player]) * get_facing_sign(player) * get_forehand_sign(hand)


def is_tossing(history: MotionHistory, paddle_hand: Hand, serve: ServeTuning) -> bool:
    """Return whether the hand without the paddle has just risen enough to toss the ball."""
    return history.measure_lift("left" if paddle_hand == "right" else "right", serve.lift_window_s) >= serve.lift_arms


def _compute_lateness_s(stroke: Segment, due_s: float) -> float:
    return (stroke.peak_s or stroke.start_s) - due_s


class TableTennisPlayer:
    """Tracks one player's footwork and swings. Each `due_s` is when they see the ball arrive, on the match clock.

    Attributes:
        index: The player's index.
        hand: The hand that holds the paddle.
        standing_x: The x of the player's hips at the table, in metres.
    """

    def __init__(self, index: int, tuning: TableTennisTuning, model_kind: ModelKind = "skeleton") -> None:
        self.index = index
        self.hand: Hand = "right"
        self.standing_x = 0.0
        self._tuning = tuning
        self._speed_factor = tuning.swing.camera_speed_factor if model_kind == CAMERA_KIND else 1.0
        self._history = MotionHistory()
        self._center_x: float | None = None  # the sensor x that maps to the middle of the table
        self._swing = Swing()  # of the latest stroke
        self._direction_deviation = 0.0  # how far its direction was to the right of this player's mean
        self._mean_directions: dict[tuple[str, Hand], float] = {}
        self._air_swing_times_s: deque[float] = deque(maxlen=MAX_AIR_SWING_COUNT)

    def add_pose(self, time_s: float, pose: FloatArray, hand: Hand, idle_s: float) -> None:
        """Process `pose` `[25, 3]`.

        `idle_s` is the frame's duration outside a rally, during which the centre moves towards the player, so any
        position in the room works.
        """
        self.hand = hand
        history, footwork = self._history, self._tuning.footwork
        history.add_pose(time_s, pose)
        if history.hips_x is None:
            return
        if self._center_x is None:
            self._center_x = history.hips_x
        self._center_x += (history.hips_x - self._center_x) * clamp_value(idle_s / footwork.recenter_s)
        offset_m = (history.hips_x - self._center_x) / history.arm_m * footwork.court_m_per_arm
        self.standing_x = get_facing_sign(self.index) * clamp_value(
            offset_m, -footwork.max_offset_m, footwork.max_offset_m
        )

    def find_pickup_hand(self) -> Hand | None:
        """Return the hand that is held up to take the paddle, or None."""
        return self._history.find_raised_hand(self._tuning.pickup.hold_s, self._tuning.pickup.min_height_arms)

    def is_tossing(self) -> bool:
        """Return whether the free hand has just tossed the ball."""
        return is_tossing(self._history, self.hand, self._tuning.serve)

    def record_swing(self, stroke: Segment, time_s: float) -> None:
        """Measure `stroke` at its peak. Style varies more than aim, so direction is relative to the player's mean."""
        self._swing = swing = self._history.measure_swing(self.hand).scale_speed(self._speed_factor)
        key = stroke.action, self.hand
        mean_direction = self._mean_directions.get(key, swing.across)
        self._direction_deviation = deviation = swing.across - mean_direction
        self._mean_directions[key] = mean_direction + deviation * self._tuning.swing.direction_learning_rate
        self._air_swing_times_s.append(time_s)

    def explain_no_return(self, due_s: float) -> MissReason:
        """Return why no stroke overlapped the ball's arrival."""
        times_s = self._air_swing_times_s
        has_swung = times_s and times_s[-1] > due_s - self._tuning.reach.intent_window_s
        return MissReason.EARLY if has_swung else MissReason.NO_STROKE

    def find_miss_reason(self, stroke: Segment, due_s: float, state: TableTennisState) -> MissReason | None:
        """Return why `stroke` cannot meet the ball, or None if it can."""
        reach, distance_m = self._tuning.reach, self._compute_reach_m(stroke, state)
        if _compute_lateness_s(stroke, due_s) < -reach.max_early_s:
            return MissReason.EARLY
        if abs(distance_m) > reach.stretch_m[1]:
            return MissReason.OUT_OF_REACH
        return MissReason.WRONG_SIDE if distance_m < -reach.across_body_m else None

    def make_serve(self) -> Shot:
        """Return the serve that the latest swing produces."""
        return self._make_shot(Action.SERVE, aim=0.0)

    def make_return(self, stroke: Segment, due_s: float, state: TableTennisState, incoming_pace: float) -> Shot:
        """Return the shot that `stroke` produces against a ball of `incoming_pace`, from 0 to 1."""
        swing, errors = self._tuning.swing, self._tuning.errors
        stroke_name, lateness_s = self._classify_stroke(stroke, state), _compute_lateness_s(stroke, due_s)
        # As with a real paddle, an early stroke sends the ball across the body.
        side_sign = get_forehand_sign(self.hand) * (1 if stroke_name == Action.FOREHAND else -1)
        shot = self._make_shot(stroke_name, aim=side_sign * lateness_s / swing.full_angle_s)
        air_swing_count = sum(time_s > due_s - errors.air_swing_window_s for time_s in self._air_swing_times_s)
        stretch = inverse_lerp(self._compute_reach_m(stroke, state), self._tuning.reach.stretch_m)
        strain = inverse_lerp(abs(lateness_s), errors.timing_error_s) + stretch * errors.strain_per_stretch
        strain *= 1 + errors.strain_per_incoming_pace * incoming_pace
        strain += max(0, air_swing_count - errors.free_air_swing_count) * errors.strain_per_air_swing
        if state.is_high_ball and shot.pace >= swing.min_smash_pace and strain < errors.max_smash_strain:
            return shot._replace(pace=1.0, spin=0.0, strain=strain, is_smash=True)
        pace = clamp_value(shot.pace + swing.incoming_pace_factor * incoming_pace) * (1 - clamp_value(strain))
        return shot._replace(pace=pace, strain=min(strain, errors.max_strain))

    def _make_shot(self, stroke_name: str, aim: float) -> Shot:
        tuning, swing = self._tuning.swing, self._swing
        if self._air_swing_times_s:
            self._air_swing_times_s.pop()  # the latest swing met the ball
        spin = math.copysign(inverse_lerp(abs(swing.rise), tuning.rise_for_spin), swing.rise)
        aim = clamp_value(aim + self._direction_deviation / tuning.full_angle_deviation, -1.0, 1.0)
        return Shot(self.index, str(stroke_name), inverse_lerp(swing.speed, tuning.speed_arms_per_s), spin, aim)

    def _classify_stroke(self, stroke: Segment, state: TableTennisState) -> str:
        """Treat an overhead stroke as a forehand, or as a backhand against a high ball on that side."""
        if stroke.action != Action.SERVE:
            return stroke.action
        is_backhand = state.is_high_ball and compute_ball_offset_m(state, self.index, self.hand) < 0
        return Action.BACKHAND if is_backhand else Action.FOREHAND

    def _compute_reach_m(self, stroke: Segment, state: TableTennisState) -> float:
        """Return the ball's sideways distance from the body; positive on the stroke's own side."""
        offset_m = compute_ball_offset_m(state, self.index, self.hand)
        return offset_m if self._classify_stroke(stroke, state) == Action.FOREHAND else -offset_m
