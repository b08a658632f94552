"""The computer table-tennis player."""

import math
from random import Random
from typing import NamedTuple

from game.match import Match
from game.sources.puppets.animator import Animator
from game.sources.puppets.delay import DelayBuffer
from game.sources.puppets.motions import STANCE
from game.sources.puppets.rig import FOREARM_M, UPPER_ARM_M
from game.sports.table_tennis.moves import MOTIONS_FILE
from game.sports.table_tennis.player import get_forehand_sign
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.state import TableTennisStage, get_facing_sign
from game.sports.table_tennis.strokes import choose_stroke, compute_windup_s, start_stroke
from game.sports.table_tennis.tuning import TableTennisBehavior, TableTennisLevel, TableTennisTuning
from recognizer.skeleton import RATE_HZ, FloatArray, Hand

SERVE_STROKES = ("forehand", "backhand", "forehand_chop", "smash")


class IncomingBall(NamedTuple):
    """A ball to return. `arrival_s` is on the match clock, and `x` is in metres to the receiver's right."""

    arrival_s: float
    x: float
    is_high: bool


class TableTennisObservation(NamedTuple):
    """The part of a match that the screen shows to one player. `opponent_x` is in metres to their right."""

    is_serving: bool
    ball: IncomingBall | None
    opponent_x: float


class _StrokePlan(NamedTuple):
    stroke: str
    contact_s: float  # on the match clock
    tempo: float


def observe_match(match: Match[TableTennis], player: int) -> TableTennisObservation:
    """Return what `player` can see. The ball arrives later by the display latency, as the simulation expects."""
    state, facing = match.sport.state, get_facing_sign(player)
    arrival = state.arrival if state.receiver == player else None
    due_s = state.arrival_s + match.setup.timing_offset_s
    return TableTennisObservation(
        is_serving=state.stage is TableTennisStage.SERVE and state.server == player and not match.halted,
        ball=IncomingBall(due_s, arrival[0] * facing, state.is_high_ball) if arrival else None,
        opponent_x=state.standing_x[1 - player] * facing,
    )


class ComputerTableTennisPlayer:
    """A `Puppet` that estimates each ball once, with noise, then steps to it and times a stroke."""

    def __init__(self, level: TableTennisLevel, behavior: TableTennisBehavior, rng: Random, hand: Hand) -> None:
        self._level, self._behavior, self._rng = level, behavior, rng
        self._forehand_sign = get_forehand_sign(hand)
        self._animator = Animator(MOTIONS_FILE, hand)
        self._observations = DelayBuffer[TableTennisObservation](level.reaction_s)
        self._ball: IncomingBall | None = None
        self._plan: _StrokePlan | None = None
        self._next_toss_s = math.inf

    def generate_pose(self, match: Match[TableTennis], player: int) -> FloatArray:
        observation, sport = self._observations.push_sample(observe_match(match, player)), match.sport
        if observation.ball != self._ball:
            self._ball = observation.ball
            if observation.ball:
                own_x = sport.state.standing_x[player] * get_facing_sign(player)
                self._plan_return(observation.ball, observation.opponent_x, own_x, sport.tuning)
            else:
                self._animator.step_to(0.0, self._level.step_m_per_s)
        self._update_serve(observation.is_serving, match.time_s, sport.tuning)
        if self._plan:
            self._swing_if_due(self._plan, match.time_s)
        return self._animator.advance_frame(player)

    def _update_serve(self, is_serving: bool, time_s: float, tuning: TableTennisTuning) -> None:
        behavior, rng = self._behavior, self._rng
        if not is_serving:
            self._next_toss_s = math.inf
        elif self._next_toss_s == math.inf:
            self._next_toss_s = time_s + rng.uniform(*behavior.toss_delay_s)
        elif time_s >= self._next_toss_s:
            self._animator.start_move("toss")
            self._next_toss_s = time_s + tuning.serve.airborne_s[1] + behavior.toss_delay_s[1]  # the retry
            self._prepare_stroke(rng.choice(SERVE_STROKES), time_s + behavior.toss_to_serve_s)

    def _plan_return(self, ball: IncomingBall, opponent_x: float, own_x: float, tuning: TableTennisTuning) -> None:
        level, rng, preferred_offset_m = self._level, self._rng, self._behavior.ball_offset_m
        offset_m = rng.gauss(ball.x, level.position_deviation_m) - own_x
        side_sign = 1 if offset_m >= 0 else -1
        court_m_per_room_m = tuning.footwork.court_m_per_arm / (UPPER_ARM_M + FOREARM_M)
        step_m = (offset_m - side_sign * preferred_offset_m) / court_m_per_room_m
        self._animator.step_to(self._animator.x + step_m, level.step_m_per_s)
        stroke = choose_stroke(side_sign * self._forehand_sign)
        if ball.is_high and rng.random() < level.smash_probability:
            stroke = "smash"
        elif rng.random() < level.chop_probability:
            stroke += "_chop"
        aim_sign = -math.copysign(1.0, rng.gauss(opponent_x, preferred_offset_m))
        lateness_s = aim_sign * side_sign * level.angle_fraction * tuning.swing.full_angle_s
        self._prepare_stroke(stroke, ball.arrival_s + rng.gauss(lateness_s, level.timing_deviation_s))

    def _prepare_stroke(self, stroke: str, contact_s: float) -> None:
        self._plan = _StrokePlan(stroke, contact_s, self._rng.uniform(*self._level.tempo))
        self._animator.posture = f"{stroke}_ready"

    def _swing_if_due(self, plan: _StrokePlan, time_s: float) -> None:
        animator = self._animator
        lead_s = compute_windup_s(animator, plan.stroke) + animator.moves[plan.stroke].contact_s / plan.tempo
        if time_s + lead_s + 0.5 / RATE_HZ >= plan.contact_s:
            start_stroke(animator, plan.stroke, plan.tempo)
            self._plan, animator.posture = None, STANCE
