import pytest

from game.sports.boxing.punch import PunchResult
from tests.game.sports.harness import KeyboardHarness

EXPECTED_PUNCHES = {
    "left": ("straight", "head"),
    "right": ("straight", "head"),
    "hook": ("hook", "head"),
    "uppercut": ("uppercut", "head"),
    "body": ("straight", "body"),
}
MAX_LATENCY_S = 0.2 + 1e-6


@pytest.mark.parametrize("hand", ["right", "left"])
@pytest.mark.parametrize("control", EXPECTED_PUNCHES)
def test_key_press_lands_its_punch_within_200_ms(control, hand):
    game = KeyboardHarness("boxing", hand)
    for player in (0, 1) * 3:
        press_s = game.match.time_s  # the worst case: just after a frame
        (cue,) = game.hold_control(player, control, 0.9)
        assert (cue.result, cue.player) == (PunchResult.HIT, player)
        assert (cue.punch.kind, cue.punch.target, cue.punch.is_counter) == (*EXPECTED_PUNCHES[control], False)
        if control in ("left", "right"):
            assert cue.punch.hand == control
        assert cue.time_s - press_s <= MAX_LATENCY_S


@pytest.mark.parametrize(("defense", "duration_s"), [("guard", 1.0), ("duck", 0.5)])
@pytest.mark.parametrize("control", EXPECTED_PUNCHES)
def test_punch_from_a_defense_lands_within_200_ms_and_a_held_guard_resumes(control, defense, duration_s):
    game = KeyboardHarness("boxing")
    game.puppets[0].press_control(defense)
    game.loop.advance_time(duration_s)
    press_s = game.match.time_s
    (cue,) = game.hold_control(0, control, 1.0)
    assert cue.result is PunchResult.HIT
    assert cue.time_s - press_s <= MAX_LATENCY_S
    assert game.state.boxers[0].is_guarding == (defense == "guard")


@pytest.mark.parametrize("controls", [("left", "left", "right"), ("left", "right", "hook"), ("body", "uppercut")])
@pytest.mark.parametrize("interval_s", [0.1, 0.2, 0.3])
def test_each_press_of_a_fast_combination_is_a_punch(controls, interval_s):
    game = KeyboardHarness("boxing")
    for control in controls:
        game.hold_control(0, control, interval_s)
    game.loop.advance_time(1.5)
    assert game.match.get_summary()["counts"] == {"attack": len(controls)}


def test_simultaneous_punch_keys_throw_both_punches():
    game = KeyboardHarness("boxing")
    game.puppets[0].press_control("left")
    assert sorted(cue.punch.hand for cue in game.hold_control(0, "right", 1.0)) == ["left", "right"]


@pytest.mark.parametrize(("defense", "expected"), [("guard", PunchResult.BLOCK), ("duck", PunchResult.DODGE)])
def test_defense_stops_a_punch_and_ends_soon_after_key_release(defense, expected):
    game = KeyboardHarness("boxing")
    game.puppets[1].press_control(defense)
    game.loop.advance_time(0.2)
    defended_cues = game.hold_control(0, "left", 0.6)
    game.puppets[1].release_control(defense)
    game.loop.advance_time(0.2)
    assert [cue.result for cue in defended_cues + game.hold_control(0, "right", 0.6)] == [expected, PunchResult.HIT]
