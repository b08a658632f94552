import pytest

from game.match import Command
from game.sports.boxing.cues import BellCue, CountCue, PunchCue, TiredCue
from game.sports.boxing.scoring import Scorecard
from game.sports.boxing.state import BoxingResult, BoxingStage
from tests.game.sports.harness import SportHarness

PUNCH_KINDS = {"jab": "straight", "body": "straight", "hook": "hook", "uppercut": "uppercut"}


class BoxingHarness(SportHarness):
    def __init__(self, **options):
        super().__init__("boxing", **options)
        self.boxers = self.state.boxers

    def start_punch(self, player, move="jab", arm="right", tempo=1.0):
        return self.start_move(player, f"{move}_{arm}", f"punch_{arm}", PUNCH_KINDS[move], tempo)

    def throw_punch(self, player, move="jab", arm="right", tempo=1.0):
        """Complete a punch, and return its damage."""
        initial_health = self.boxers[1 - player].health
        self.advance_time(self.start_punch(player, move, arm, tempo) + 0.3)
        return initial_health - self.boxers[1 - player].health

    def knock_down(self, player):
        self.boxers[player].health = 0.001
        self.throw_punch(1 - player)

    def beat_count(self, player):
        self.hold_action(player, "defend", 7.0)
        self.advance_time(7.2)

    def finish_match(self):
        self.wait_until(lambda: self.sport.finished)

    def get_punch_results(self):
        return [cue.result for cue in self.get_cues(PunchCue)]


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("arm", ["left", "right"])
def test_punch_damages_only_the_opponent_once(player, arm):
    bout = BoxingHarness()
    assert bout.throw_punch(player, arm=arm) > 0
    assert bout.boxers[player].health == 1
    (cue,) = bout.get_cues(PunchCue)
    assert (cue.player, cue.result, cue.punch[:3]) == (player, "hit", (arm, "straight", "head"))


@pytest.mark.parametrize(
    ("defense", "move", "expected"),
    [
        ("defend", "jab", "block"),
        ("defend", "hook", "block"),
        ("defend", "uppercut", "block"),
        ("defend", "body", "hit"),
        ("duck", "jab", "dodge"),
        ("duck", "hook", "dodge"),
        ("duck", "uppercut", "hit"),
        ("duck", "body", "block"),
    ],
)
def test_each_defense_stops_all_but_one_punch(defense, move, expected):
    bout = BoxingHarness()
    bout.hold_action(1, defense, 2.0)
    assert (bout.throw_punch(0, move) > 0) == (expected == "hit")
    assert bout.get_punch_results() == [expected]
    assert bout.get_interaction_names() == ["block" if defense == "defend" else "dodge"]


def test_body_shot_lands_against_simultaneous_guard_and_duck():
    bout = BoxingHarness()
    bout.hold_action(1, "defend", 2.0)
    bout.hold_action(1, "duck", 2.0)
    assert bout.throw_punch(0, "body") > 0


def test_held_guard_blocks_every_punch_until_lowered():
    bout = BoxingHarness()
    bout.hold_action(1, "defend", 1.2)
    for arm in ("left", "right", "left", "right"):
        bout.throw_punch(0, arm=arm)
    assert bout.get_punch_results() == ["block", "block", "block", "hit"]


def test_own_punch_cancels_guard():
    bout = BoxingHarness()
    bout.hold_action(1, "defend", 2.0)
    bout.start_punch(1)
    assert bout.throw_punch(0) > 0


def test_simultaneous_punches_do_equal_damage():
    bout = BoxingHarness()
    bout.start_punch(1, "body")
    bout.throw_punch(0, "body")
    assert bout.get_punch_results() == ["hit", "hit"]
    assert bout.boxers[0].health == pytest.approx(bout.boxers[1].health, abs=0.001)


@pytest.mark.parametrize("move", ["hook", "uppercut"])
def test_hook_and_uppercut_do_more_damage_and_cost_more_stamina_than_straight(move):
    bout, jab_bout = BoxingHarness(), BoxingHarness()
    assert bout.throw_punch(0, move) > jab_bout.throw_punch(0)
    assert bout.boxers[0].stamina < jab_bout.boxers[0].stamina


def test_damage_increases_with_hand_speed():
    slow, medium, fast = (BoxingHarness().throw_punch(0, tempo=tempo) for tempo in (0.6, 0.9, 1.2))
    assert 0 < slow < medium < fast


@pytest.mark.parametrize("move", PUNCH_KINDS)
def test_damage_is_independent_of_body_size(move):
    assert BoxingHarness(body_scale=0.6).throw_punch(0, move) == pytest.approx(BoxingHarness().throw_punch(0, move))


def test_body_shot_does_less_damage_but_drains_stamina():
    head_bout, body_bout = (BoxingHarness(tuning={"stamina": {"recovery_per_s": 0.0}}) for _ in range(2))
    assert body_bout.throw_punch(0, "body") < head_bout.throw_punch(0)
    assert body_bout.boxers[1].stamina < head_bout.boxers[1].stamina == 1


def test_continuous_punching_tires_a_boxer_until_they_rest():
    bout = BoxingHarness()
    damages = [bout.throw_punch(0, arm=arm) for arm in ("left", "right") * 9]
    assert damages[-1] < damages[0] / 4
    assert bout.boxers[0].is_tired
    assert len(bout.get_cues(TiredCue)) == 1
    bout.advance_time(6.0)
    assert not bout.boxers[0].is_tired
    assert bout.throw_punch(0) == pytest.approx(damages[0], rel=0.2)


@pytest.mark.parametrize("defense", ["defend", "duck"])
def test_stamina_decreases_while_defending(defense):
    bout = BoxingHarness()
    bout.boxers[0].stamina = 0.6
    bout.hold_action(0, defense, 3.0)
    bout.advance_time(2.0)
    assert bout.boxers[0].stamina < 0.6


@pytest.mark.parametrize(("defense", "punch_count"), [("defend", 2), ("duck", 1)])
def test_two_blocks_or_one_dodge_charge_one_counterpunch(defense, punch_count):
    bout = BoxingHarness()
    bout.hold_action(1, defense, 0.4 * punch_count)
    for _ in range(punch_count):
        assert bout.boxers[1].charge < 1
        bout.throw_punch(0)
    counter_damage, normal_damage = bout.throw_punch(1), bout.throw_punch(1, arm="left")
    assert counter_damage > 1.5 * normal_damage
    assert [cue.punch.is_counter for cue in bout.get_cues(PunchCue) if cue.result == "hit"] == [True, False]


def test_boxer_who_stays_down_is_counted_out():
    bout = BoxingHarness()
    bout.knock_down(1)
    bout.finish_match()
    assert [cue.count for cue in bout.get_cues(CountCue)] == list(range(1, 11))
    assert (bout.state.result, bout.sport.winner) == (BoxingResult.KO, 0)


def test_guard_beats_the_count_with_less_health_each_time():
    bout = BoxingHarness()
    health_values = [1.0]
    for _ in range(2):
        bout.knock_down(0)
        bout.beat_count(0)
        assert bout.state.stage is BoxingStage.FIGHT
        health_values.append(bout.boxers[0].health)
    assert health_values[0] > health_values[1] > health_values[2] > 0


def test_third_knockdown_is_a_technical_knockout():
    bout = BoxingHarness()
    for _ in range(3):
        bout.knock_down(0)
        bout.beat_count(0)
    assert (bout.state.result, bout.sport.winner) == (BoxingResult.TKO, 1)


def test_count_stops_the_round_clock_and_ignores_punches():
    bout = BoxingHarness()
    bout.knock_down(1)
    remaining_s = bout.state.round_remaining_s
    bout.throw_punch(0)
    assert bout.throw_punch(1) == 0
    assert (bout.get_punch_results(), bout.state.round_remaining_s) == (["hit"], remaining_s)


def test_double_knockout_is_a_draw():
    bout = BoxingHarness()
    bout.boxers[0].health = 0.001
    bout.start_punch(1)
    bout.knock_down(1)
    bout.finish_match()
    assert (bout.state.result, bout.sport.winner) == (BoxingResult.DRAW, None)


def test_decision_counts_rounds_rather_than_total_damage():
    bout = BoxingHarness(tuning={"rounds": {"length_s": 4.0, "rest_s": 1.0}})
    for round_number, (player, punch_count) in enumerate([(0, 4), (1, 1), (1, 1)], 1):
        bout.wait_until(lambda expected=round_number: bout.state.round_number == expected)
        for _ in range(punch_count):
            bout.throw_punch(player)
    bout.finish_match()
    assert (bout.state.result, bout.sport.winner, bout.sport.score) == (BoxingResult.DECISION, 1, (28, 29))
    assert len(bout.get_cues(BellCue)) == 6
    assert bout.sport.statistics()["Punches landed"] == ("4", "2")


def test_match_without_punches_is_a_draw():
    bout = BoxingHarness(tuning={"rounds": {"length_s": 1.0, "rest_s": 1.0}})
    bout.finish_match()
    assert (bout.state.result, bout.sport.winner, bout.sport.score) == (BoxingResult.DRAW, None, (30, 30))


def test_knockdown_wins_the_round_by_two_regardless_of_damage():
    scorecard = Scorecard(damage_dealt=[0.9, 0.1], knockdown_counts=[1, 0])
    assert (scorecard.compute_points(0), scorecard.compute_points(1)) == (8, 10)


def test_punches_during_the_countdown_are_ignored():
    bout = BoxingHarness(countdown=True)
    assert bout.throw_punch(0) == 0
    bout.wait_until(lambda: bout.get_cues(BellCue))
    assert bout.throw_punch(0) > 0


def test_practice_match_never_leaves_the_countdown():
    bout = BoxingHarness(practice=True)
    bout.advance_time(10.0)
    assert (bout.throw_punch(0), bout.state.stage) == (0, BoxingStage.READY)


def test_rest_restores_health_and_ignores_punches():
    bout = BoxingHarness(tuning={"rounds": {"length_s": 2.0}})
    bout.boxers[1].health = 0.5
    bout.wait_until(lambda: bout.state.stage is BoxingStage.REST)
    bout.throw_punch(0)
    bout.wait_until(lambda: bout.state.round_number == 2)
    assert bout.get_punch_results() == []
    assert bout.boxers[1].health == pytest.approx(0.5 + bout.sport.tuning.rounds.rest_health_gain, abs=0.01)


def test_pause_stops_the_round_clock():
    bout = BoxingHarness()
    remaining_s = bout.state.round_remaining_s
    bout.match.apply_command(Command("pause"))
    bout.advance_time(2.0)
    assert bout.state.round_remaining_s == remaining_s
