"""A game of table tennis. The rules report whether a stroke overlapped the ball's arrival; this applies the result."""

from collections import Counter
from enum import StrEnum
from random import Random

from game.match_setup import MatchSetup
from game.simulation import Cue, FinishCue, Tick
from game.sports.table_tennis import scoring
from game.sports.table_tennis.cues import (
    BounceCue,
    MissCue,
    MissReason,
    NetCue,
    PickupCue,
    PointCue,
    StrokeCue,
    TossCue,
)
from game.sports.table_tennis.player import TableTennisPlayer, get_forehand_sign
from game.sports.table_tennis.return_attempt import ReturnAttempt
from game.sports.table_tennis.shot import Shot, simulate_return, simulate_serve
from game.sports.table_tennis.state import TABLE_LENGTH_M, TableTennisStage, TableTennisState, get_facing_sign
from game.sports.table_tennis.trajectory import (
    TABLE_CONTACT_Y,
    Arc,
    Impact,
    compute_gravity,
    get_ball_position,
    make_arc_to,
)
from game.sports.table_tennis.tuning import TableTennisTuning
from recognizer.events import Action, Outcome, Segment
from recognizer.rule_engine import RuleEngine
from recognizer.rules import STROKES, TABLE_TENNIS, CounterWindow, Rule

IMPACT_CUES = {Impact.TABLE: BounceCue, Impact.NET: NetCue}


class TableTennisStatistic(StrEnum):
    """The rows of the results screen."""

    POINTS = "Points"
    SERVICE_POINTS = "Points on serve"
    RETURNS = "Returns"
    SMASHES = "Smashes"
    ERRORS = "Into the net or out"
    LONGEST_RALLY = "Longest rally won"


class TableTennis:
    """The `Sport` of table tennis. The parity of the setup's seed chooses the first server."""

    rules = TABLE_TENNIS.plus(Rule(STROKES, {Action.SERVE}, Outcome.RALLY))  # a smash is recognized as a serve
    gives_windows = True

    def __init__(self, setup: MatchSetup[TableTennisTuning]) -> None:
        self.tuning = setup.tuning
        self._first_server = setup.seed % 2
        countdown_s = setup.get_countdown_s(self.tuning.game.countdown_s)
        self.state = TableTennisState(server=self._first_server, stage_remaining_s=countdown_s)
        self.cues: list[Cue] = []
        self.winner: int | None = None
        self._rng = Random(setup.seed)
        self._display_latency_s = setup.timing_offset_s
        self._time_s = 0.0
        self._players = [TableTennisPlayer(index, self.tuning, setup.players[index].model_kind) for index in (0, 1)]
        self._counts = (Counter[TableTennisStatistic](), Counter[TableTennisStatistic]())
        self._trajectory: list[Arc] = []
        self._pending_arcs: list[Arc] = []  # those of the trajectory that have not started
        self._last_shot = Shot(self._first_server, Action.SERVE, 0.0, 0.0, 0.0)
        self._landing_s = 0.0  # when it bounces on the receiver's half
        self._return_attempt: ReturnAttempt | None = None  # set when the rules report a rally
        self._pending_error: tuple[float, MissReason] | None = None  # when and why the last shot loses the point

    @property
    def score(self) -> tuple[int, int]:
        return self.state.points[0], self.state.points[1]

    @property
    def finished(self) -> bool:
        return self.state.stage is TableTennisStage.OVER

    def update(self, tick: Tick) -> None:
        state = self.state
        step_s, self._time_s = tick.time_s - self._time_s, tick.time_s
        idle_s = 0.0 if state.stage is TableTennisStage.RALLY else step_s
        for index, player in enumerate(self._players):
            player.add_pose(tick.time_s, tick.poses[index], tick.hands[index], idle_s)
            state.standing_x[index] = player.standing_x
        for stroke in tick.news.peaked:
            self._players[stroke.player].record_swing(stroke, tick.time_s)
        self._emit_impact_cues()
        if state.stage is TableTennisStage.RALLY:
            self._update_rally(tick)
        elif state.stage is TableTennisStage.SERVE:
            self._update_serve(tick)
        elif state.stage is not TableTennisStage.OVER:
            if state.stage is TableTennisStage.READY:  # later, a raised hand is a celebration
                self._update_paddle_hands(tick)
            self._update_break(step_s)
        state.ball = get_ball_position(self._trajectory, tick.time_s) if self._trajectory else None

    def statistics(self) -> dict[str, tuple[str, str]]:
        first, second = self._counts
        return {row.value: (str(first[row]), str(second[row])) for row in TableTennisStatistic}

    @property
    def _due_s(self) -> float:
        """When the receiver sees the ball arrive."""
        return self.state.arrival_s + self._display_latency_s

    def _emit_impact_cues(self) -> None:
        while self._pending_arcs and self._pending_arcs[0].start_s <= self._time_s:
            arc = self._pending_arcs.pop(0)
            if cue_type := IMPACT_CUES.get(arc.impact):
                self.cues.append(cue_type(time_s=self._time_s, player=self._last_shot.player, position=arc.start))

    def _update_paddle_hands(self, tick: Tick) -> None:
        for player in self._players:
            if (hand := player.find_pickup_hand()) and hand != player.hand:
                tick.set_hand(player.index, hand)
                self.cues.append(PickupCue(time_s=self._time_s, player=player.index, hand=hand))

    def _update_break(self, step_s: float) -> None:
        """Run the countdown or the time between points, and start the next serve when it ends."""
        state = self.state
        state.stage_remaining_s = max(0.0, state.stage_remaining_s - step_s)
        if state.stage_remaining_s == 0:
            state.stage, state.rally_length, state.spin = TableTennisStage.SERVE, 0, 0.0
            state.server = scoring.get_server(state.points, self._first_server, self.tuning.game)
            self._trajectory, self._pending_arcs = [], []

    def _update_serve(self, tick: Tick) -> None:
        state, server = self.state, self._players[self.state.server]
        if not state.is_tossed:
            is_free_hand_missing = any(hand != server.hand for hand in tick.missing_hands[server.index])
            if server.is_tossing() or is_free_hand_missing:
                self._toss_ball(server)
            return
        min_airborne_s, max_airborne_s = self.tuning.serve.airborne_s
        airborne_s = self._time_s - self._trajectory[0].start_s
        stroke = next((segment for segment in tick.news.peaked if segment.player == state.server), None)
        if stroke and airborne_s >= min_airborne_s:
            state.is_tossed, state.stage = False, TableTennisStage.RALLY
            shot, start = server.make_serve(), get_ball_position(self._trajectory, self._time_s)
            self._launch_shot(stroke, shot, simulate_serve(shot, start, self._time_s, self.tuning), tick.rule_engine)
        elif airborne_s > max_airborne_s:  # no penalty: sensors report unintended tosses
            state.is_tossed, self._trajectory = False, []

    def _toss_ball(self, server: TableTennisPlayer) -> None:
        serve, facing = self.tuning.serve, get_facing_sign(server.index)
        x = server.standing_x + facing * get_forehand_sign(server.hand) * serve.toss_offset_m
        start = x, TABLE_CONTACT_Y + serve.toss_height_m, -facing * self.tuning.reach.contact_distance_m
        gravity = compute_gravity(0.0, self.tuning.ball) * serve.toss_gravity_factor
        self.state.is_tossed = True
        self._trajectory = [make_arc_to(start, start, self._time_s, serve.airborne_s[1], gravity)]
        self.cues.append(TossCue(time_s=self._time_s, player=server.index, position=start))

    def _update_rally(self, tick: Tick) -> None:
        hitter = self._last_shot.player
        receiver = self._players[1 - hitter]
        if self._pending_error and self._time_s >= self._pending_error[0]:
            self._counts[hitter][TableTennisStatistic.ERRORS] += 1
            self._end_point(hitter, self._pending_error[1])
        for interaction in tick.news.interactions:
            if interaction.counter:
                self._return_attempt = ReturnAttempt(interaction.counter, self._due_s + self.tuning.reach.tolerance_s)
            else:
                self._end_point(receiver.index, receiver.explain_no_return(self._due_s))
        if self._return_attempt and self._time_s >= self._landing_s:
            self._update_return(self._return_attempt, receiver, tick)

    def _update_return(self, attempt: ReturnAttempt, receiver: TableTennisPlayer, tick: Tick) -> None:
        stroke = attempt.find_contact(
            tick.active_segments.values(), lambda segment: receiver.find_miss_reason(segment, self._due_s, self.state)
        )
        if stroke:
            self._return_ball(stroke, receiver, tick.rule_engine)
        elif attempt.has_failed(self._time_s):
            self._end_point(receiver.index, attempt.miss_reason)

    def _return_ball(self, stroke: Segment, receiver: TableTennisPlayer, rule_engine: RuleEngine) -> None:
        state, counts = self.state, self._counts[receiver.index]
        shot = receiver.make_return(stroke, self._due_s, state, self._last_shot.pace)
        contact_s = min(self._time_s, state.arrival_s + self.tuning.reach.max_contact_delay_s)
        x, y, z = get_ball_position(self._trajectory, contact_s)
        counts[TableTennisStatistic.RETURNS] += 1
        counts[TableTennisStatistic.SMASHES] += shot.is_smash
        start = x, max(y, TABLE_CONTACT_Y), z
        trajectory = simulate_return(shot, start, self._time_s, state.spin, self.tuning, self._rng)
        self._launch_shot(stroke, shot, trajectory, rule_engine)

    def _launch_shot(self, stroke: Segment, shot: Shot, trajectory: list[Arc], rule_engine: RuleEngine) -> None:
        state, facing = self.state, get_facing_sign(shot.player)
        self._last_shot, self._trajectory, self._pending_arcs = shot, trajectory, trajectory[1:]
        state.spin, state.rally_length = shot.spin, state.rally_length + 1
        self._clear_incoming_ball()
        self.cues.append(
            StrokeCue(
                time_s=self._time_s,
                player=shot.player,
                strength=shot.pace,
                position=trajectory[0].start,
                stroke=shot.stroke,
                style=shot.style,
            )
        )
        landing = trajectory[2 if shot.stroke == Action.SERVE else 1]
        if landing.impact is Impact.FLOOR:
            out_s = min(landing.start_s, trajectory[0].find_crossing_time(facing * TABLE_LENGTH_M))
            self._pending_error = out_s, MissReason.OUT
        elif landing.impact is Impact.NET:
            self._pending_error = landing.start_s, MissReason.NET
        elif landing.start[2] * facing < 0:
            self._pending_error = landing.start_s, MissReason.SHORT
        else:
            self._expect_return(stroke, landing, rule_engine)

    def _expect_return(self, stroke: Segment, landing: Arc, rule_engine: RuleEngine) -> None:
        state, reach = self.state, self.tuning.reach
        arrival_s = min(
            landing.find_crossing_time(get_facing_sign(stroke.player) * reach.contact_distance_m),
            landing.find_descent_time(TABLE_CONTACT_Y + reach.min_height_m),  # a short ball is played before it drops
            landing.find_descent_time(TABLE_CONTACT_Y),
        )
        state.receiver, state.arrival, state.arrival_s = 1 - stroke.player, landing.get_position(arrival_s), arrival_s
        state.is_high_ball = state.arrival[1] - TABLE_CONTACT_Y >= reach.smash_height_m
        self._landing_s = landing.start_s
        # The rules widen a window by the action's own duration, which would make a slow stroke easier to return.
        half_duration_s = ((stroke.peak_s or stroke.start_s) - stroke.start_s) / 2
        delay_s = self._due_s - stroke.start_s - half_duration_s
        rule_engine.expect_counter(stroke, CounterWindow(delay_s, reach.tolerance_s - half_duration_s))

    def _clear_incoming_ball(self) -> None:
        state = self.state
        state.receiver, state.arrival, state.is_high_ball = None, None, False
        self._return_attempt, self._pending_error = None, None

    def _end_point(self, loser: int, reason: MissReason) -> None:
        state, game, winner = self.state, self.tuning.game, 1 - loser
        state.points[winner] += 1
        state.stage, state.stage_remaining_s = TableTennisStage.POINT, game.between_points_s
        self._clear_incoming_ball()
        counts = self._counts[winner]
        counts[TableTennisStatistic.POINTS] += 1
        counts[TableTennisStatistic.SERVICE_POINTS] += state.server == winner
        counts[TableTennisStatistic.LONGEST_RALLY] = max(counts[TableTennisStatistic.LONGEST_RALLY], state.rally_length)
        position = get_ball_position(self._trajectory, self._time_s)
        self.cues.append(MissCue(time_s=self._time_s, player=loser, position=position, reason=reason))
        self.cues.append(PointCue(time_s=self._time_s, player=winner, position=position))
        state.match_point = scoring.find_match_point(state.points, game)
        if scoring.has_won(state.points[winner], state.points[loser], game):
            state.stage, state.match_point, self.winner = TableTennisStage.OVER, None, winner
            self.cues.append(FinishCue(time_s=self._time_s, player=winner))
