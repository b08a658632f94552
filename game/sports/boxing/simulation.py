"""A boxing match: rounds, stamina, counterpunches, knockdowns and the result."""

from collections import Counter
from enum import StrEnum

from game.interpolation import clamp_value
from game.match_setup import MatchSetup
from game.simulation import Cue, FinishCue, Tick
from game.sports.boxing.cues import BellCue, CountCue, KnockdownCue, KnockoutCue, PunchCue, RiseCue, TiredCue
from game.sports.boxing.punch import (
    Punch,
    PunchResult,
    PunchTarget,
    compute_damage,
    get_kind_tuning,
    measure_punch,
    resolve_punch,
)
from game.sports.boxing.scoring import Scorecard
from game.sports.boxing.state import Boxer, BoxingResult, BoxingStage, BoxingState
from game.sports.boxing.tuning import BoxingTuning
from game.sports.motion_history import MotionHistory
from recognizer.events import Action, Interaction, Outcome
from recognizer.rules import BOXING, PUNCHES, Rule

KNOCKOUT_COUNT = 10


class BoxingStatistic(StrEnum):
    """The rows of the results screen."""

    THROWN = "Punches thrown"
    LANDED = "Punches landed"
    BODY_SHOTS = "Body shots"
    COUNTERPUNCHES = "Counterpunches"
    BLOCKS = "Blocks"
    DODGES = "Dodges"
    KNOCKDOWNS = "Knockdowns"


class Boxing:
    """The `Sport` of boxing. Its `score` totals the scorecards, the current round included."""

    rules = BOXING.plus(Rule(PUNCHES, {Action.DUCK}, Outcome.DODGE))
    gives_windows = False

    def __init__(self, setup: MatchSetup[BoxingTuning]) -> None:
        self.tuning = setup.tuning
        rounds = self.tuning.rounds
        self.state = BoxingState(
            (Boxer(), Boxer()),
            rounds.count,
            stage_remaining_s=setup.get_countdown_s(rounds.countdown_s),
            round_remaining_s=rounds.length_s,
        )
        self.cues: list[Cue] = []
        self.winner: int | None = None
        self._time_s = 0.0
        self._histories = (MotionHistory(), MotionHistory())
        self._scorecards: list[Scorecard] = []
        self._counts = (Counter[BoxingStatistic](), Counter[BoxingStatistic]())
        self._stamina_recovery_start_s = [0.0, 0.0]
        self._last_damage_taken = [0.0, 0.0]
        self._knockdown_time_s = 0.0

    @property
    def score(self) -> tuple[int, int]:
        first, second = (sum(card.compute_points(player) for card in self._scorecards) for player in (0, 1))
        return first, second

    @property
    def finished(self) -> bool:
        return self.state.stage is BoxingStage.OVER

    def update(self, tick: Tick) -> None:
        state = self.state
        step_s, self._time_s = tick.time_s - self._time_s, tick.time_s
        for player, boxer in enumerate(state.boxers):
            self._histories[player].add_pose(tick.time_s, tick.poses[player])
            boxer.is_guarding = (player, Action.DEFEND) in tick.active_segments
            boxer.is_ducking = (player, Action.DUCK) in tick.active_segments
        if state.stage is BoxingStage.FIGHT:
            self._update_fight(tick, step_s)
        elif state.stage is BoxingStage.COUNT:
            self._update_count(step_s)
        elif state.stage is not BoxingStage.OVER:
            self._update_break(step_s)

    def statistics(self) -> dict[str, tuple[str, str]]:
        first, second = self._counts
        return {row.value: (str(first[row]), str(second[row])) for row in BoxingStatistic}

    def _update_break(self, step_s: float) -> None:
        """Run the countdown or the rest, and start the next round when it ends."""
        state, rounds = self.state, self.tuning.rounds
        state.stage_remaining_s = max(0.0, state.stage_remaining_s - step_s)
        if state.stage is BoxingStage.REST:
            rest_fraction = step_s / rounds.rest_s
            for boxer in state.boxers:
                boxer.health = clamp_value(boxer.health + rest_fraction * rounds.rest_health_gain)
                boxer.stamina = clamp_value(boxer.stamina + rest_fraction)
        if state.stage_remaining_s == 0:
            self._scorecards.append(Scorecard())
            state.stage = BoxingStage.FIGHT
            state.round_number, state.round_remaining_s = len(self._scorecards), rounds.length_s
            self._emit_cue(BellCue)

    def _update_fight(self, tick: Tick, step_s: float) -> None:
        state = self.state
        state.round_remaining_s = max(0.0, state.round_remaining_s - step_s)
        for player in (0, 1):
            self._update_stamina(player, step_s)
        if tick.news.interactions:
            self._process_punches(tick)
        if state.stage is BoxingStage.FIGHT and state.round_remaining_s == 0:
            self._end_round()

    def _update_stamina(self, player: int, step_s: float) -> None:
        boxer, tuning = self.state.boxers[player], self.tuning.stamina
        if boxer.is_guarding or boxer.is_ducking:
            cost_per_s = tuning.duck_cost_per_s if boxer.is_ducking else tuning.guard_cost_per_s
            boxer.stamina = clamp_value(boxer.stamina - cost_per_s * step_s)
        elif self._time_s >= self._stamina_recovery_start_s[player]:
            boxer.stamina = clamp_value(boxer.stamina + tuning.recovery_per_s * step_s)
        was_tired = boxer.is_tired
        boxer.is_tired = boxer.stamina < (tuning.vigor_bounds[1] if was_tired else tuning.tired_threshold)
        if boxer.is_tired and not was_tired:
            self._emit_cue(TiredCue, player)

    def _process_punches(self, tick: Tick) -> None:
        """Measure all of a frame's punches before applying any, so that player order gives no advantage."""
        boxers = self.state.boxers
        measured = []
        for interaction in tick.news.interactions:
            player = interaction.player
            punch = measure_punch(interaction.action, self._histories[player], boxers[player], self.tuning)
            measured.append((interaction, punch, compute_damage(punch, boxers[1 - player], self.tuning)))
            self._register_throw(player, punch)
        for interaction, punch, damage in measured:
            self._apply_punch(interaction, punch, damage)
        if fallen_players := [player for player in (0, 1) if boxers[player].health == 0]:
            self._start_count(fallen_players)

    def _register_throw(self, player: int, punch: Punch) -> None:
        boxer = self.state.boxers[player]
        self._counts[player][BoxingStatistic.THROWN] += 1
        self._stamina_recovery_start_s[player] = self._time_s + self.tuning.stamina.recovery_delay_s
        boxer.aims_low = punch.target is PunchTarget.BODY
        if punch.is_counter:
            boxer.charge = 0.0

    def _apply_punch(self, interaction: Interaction, punch: Punch, damage: float) -> None:
        player, opponent = interaction.player, 1 - interaction.player
        puncher, defender = self.state.boxers[player], self.state.boxers[opponent]
        puncher.stamina = clamp_value(puncher.stamina - get_kind_tuning(punch.kind, self.tuning).stamina_cost)
        result = resolve_punch(punch, interaction.name)
        if result is PunchResult.HIT:
            self._apply_hit(player, punch, damage)
        elif result is PunchResult.BLOCK:
            defender.charge = clamp_value(defender.charge + self.tuning.counter.charge_per_block)
            self._counts[opponent][BoxingStatistic.BLOCKS] += 1
        else:
            defender.charge = clamp_value(defender.charge + self.tuning.counter.charge_per_dodge)
            self._counts[opponent][BoxingStatistic.DODGES] += 1
        strength = clamp_value(damage / self.tuning.punch.heavy_damage)
        self.cues.append(PunchCue(time_s=self._time_s, player=player, strength=strength, punch=punch, result=result))

    def _apply_hit(self, player: int, punch: Punch, damage: float) -> None:
        defender, counts = self.state.boxers[1 - player], self._counts[player]
        defender.health = clamp_value(defender.health - damage)
        self._last_damage_taken[1 - player] = damage
        self._scorecards[-1].damage_dealt[player] += damage
        counts[BoxingStatistic.LANDED] += 1
        counts[BoxingStatistic.COUNTERPUNCHES] += punch.is_counter
        if punch.target is PunchTarget.BODY:
            counts[BoxingStatistic.BODY_SHOTS] += 1
            defender.stamina = clamp_value(defender.stamina - damage * self.tuning.stamina.cost_per_body_damage)

    def _start_count(self, fallen_players: list[int]) -> None:
        state = self.state
        state.stage, state.referee_count, self._knockdown_time_s = BoxingStage.COUNT, 0, self._time_s
        for player in fallen_players:
            boxer = state.boxers[player]
            boxer.is_down, boxer.recovery, boxer.charge = True, 0.0, 0.0
            boxer.knockdown_count += 1
            self._scorecards[-1].knockdown_counts[player] += 1
            self._counts[1 - player][BoxingStatistic.KNOCKDOWNS] += 1
            self._emit_cue(KnockdownCue, player)
        limit = self.tuning.knockdown.tko_knockdown_count
        if losers := [player for player in fallen_players if state.boxers[player].knockdown_count >= limit]:
            self._finish_by_knockout(losers, BoxingResult.TKO)

    def _update_count(self, step_s: float) -> None:
        state = self.state
        for player, boxer in enumerate(state.boxers):
            if boxer.is_down and boxer.is_guarding:
                self._update_recovery(player, step_s)
        fallen_players = [player for player in (0, 1) if state.boxers[player].is_down]
        count = int((self._time_s - self._knockdown_time_s) / self.tuning.knockdown.count_interval_s)
        if not fallen_players:
            state.stage, state.referee_count = BoxingStage.FIGHT, 0
        elif count > state.referee_count:
            state.referee_count = min(count, KNOCKOUT_COUNT)
            self.cues.append(CountCue(time_s=self._time_s, player=fallen_players[0], count=state.referee_count))
            if state.referee_count == KNOCKOUT_COUNT:
                self._finish_by_knockout(fallen_players, BoxingResult.KO)

    def _update_recovery(self, player: int, step_s: float) -> None:
        boxer, tuning = self.state.boxers[player], self.tuning.knockdown
        required_s = tuning.rise_s * boxer.knockdown_count + tuning.rise_s_per_damage * self._last_damage_taken[player]
        boxer.recovery = clamp_value(boxer.recovery + step_s / required_s)
        if boxer.recovery == 1:
            boxer.is_down, boxer.stamina = False, 1.0
            boxer.health = tuning.health_factor**boxer.knockdown_count
            self._emit_cue(RiseCue, player)

    def _end_round(self) -> None:
        state = self.state
        self._emit_cue(BellCue)
        if state.round_number < state.round_count:
            state.stage, state.stage_remaining_s = BoxingStage.REST, self.tuning.rounds.rest_s
        else:
            first, second = self.score
            self._finish_match(None if first == second else int(second > first), BoxingResult.DECISION)

    def _finish_by_knockout(self, losers: list[int], result: BoxingResult) -> None:
        for player in losers:
            self._emit_cue(KnockoutCue, player)
        self._finish_match(1 - losers[0] if len(losers) == 1 else None, result)

    def _finish_match(self, winner: int | None, result: BoxingResult) -> None:
        self.winner = winner
        self.state.stage, self.state.result = BoxingStage.OVER, BoxingResult.DRAW if winner is None else result
        self._emit_cue(FinishCue, winner)

    def _emit_cue(self, cue_type: type[Cue], player: int | None = None) -> None:
        self.cues.append(cue_type(time_s=self._time_s, player=player))
