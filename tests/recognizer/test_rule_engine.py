import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.events import Segment
from recognizer.rule_engine import RuleEngine
from recognizer.rules import BOXING, FOOTBALL, TABLE_TENNIS, VOLLEYBALL, CounterWindow, Rule


def make_action(player, action, start_frame, peak_frame=None, end_frame=None):
    peak_frame = start_frame if peak_frame is None else peak_frame
    return player, action, start_frame, peak_frame, peak_frame if end_frame is None else end_frame


def make_punch(peak_frame, player=0, side="left"):
    return make_action(player, f"punch_{side}", peak_frame - 2, peak_frame, peak_frame + 2)


def make_guard(start_frame, end_frame, player=1):
    return make_action(player, "defend", start_frame, end_frame=end_frame)


def resolve_interactions(rules, *actions, window=None):
    """Update segments frame by frame, as `Recognizer` does, and return each interaction's (name, player, frame)."""
    engine, segments, interactions = RuleEngine(rules), {}, []
    for frame in range(200):
        now_s = frame / 30
        for index, (player, action, start_frame, peak_frame, end_frame) in enumerate(actions):
            if frame == start_frame:
                segments[index] = Segment(player, action, now_s)
                engine.add_segment(segments[index])
            if frame == peak_frame:
                segments[index].peak_s = now_s
                if action in rules.actions:
                    engine.expect_counter(segments[index], window or rules.window)
            if frame == end_frame:
                segments[index].end_s = now_s
        interactions += [(event.name, event.player, frame) for event in engine.resolve_pending(now_s)]
    return interactions


def resolve_outcomes(rules, *actions):
    return [name for name, _, _ in resolve_interactions(rules, *actions)]


def test_uncountered_punch_resolves_to_attack_at_its_peak():
    assert resolve_interactions(BOXING, make_punch(30)) == [("attack", 0, 30)]


def test_guard_blocks_every_punch_during_it():
    punches = make_punch(30), make_punch(42, side="right"), make_punch(54)
    assert resolve_outcomes(BOXING, *punches, make_guard(24, 60)) == ["block"] * 3


def test_guard_does_not_block_same_players_punch():
    assert resolve_outcomes(BOXING, make_punch(30), make_guard(10, 60, player=0)) == ["attack"]


def test_simultaneous_punches_resolve_to_two_attacks():
    interactions = resolve_interactions(BOXING, make_punch(30), make_punch(30, player=1, side="right"))
    assert interactions == [("attack", 0, 30), ("attack", 1, 30)]


def test_guard_does_not_block_while_defender_is_punching():
    interactions = resolve_interactions(
        BOXING, make_guard(10, 90), make_punch(30, player=1), make_punch(31), make_punch(60)
    )
    assert [name for name, player, _ in interactions if player == 0] == ["attack", "block"]


@pytest.mark.parametrize(
    ("start_frame", "end_frame", "expected_outcome"),
    [
        (10, 27, "attack"),  # ends one frame before the punch starts
        (10, 28, "block"),
        (29, 29, "block"),  # contained in the punch
        (28, 30, "block"),  # same interval as the punch
        (30, 50, "block"),  # starts at the punch's peak
        (31, 50, "attack"),
    ],
)
def test_guard_blocks_only_when_overlapping_punch(start_frame, end_frame, expected_outcome):
    assert resolve_outcomes(BOXING, make_punch(30), make_guard(start_frame, end_frame)) == [expected_outcome]


@pytest.mark.parametrize(
    ("start_frame", "end_frame", "expected"),
    [
        (35, 41, ("miss", 0, 48)),
        (35, 42, ("rally", 0, 42)),
        (45, 47, ("rally", 0, 45)),
        (48, 55, ("rally", 0, 48)),
        (49, 55, ("miss", 0, 48)),
    ],
)
def test_return_must_overlap_counter_window(start_frame, end_frame, expected):
    serve, stroke = make_action(0, "serve", 30), make_action(1, "backhand", start_frame, end_frame=end_frame)
    interactions = resolve_interactions(TABLE_TENNIS, serve, stroke, window=CounterWindow(delay_s=0.5, tolerance_s=0.1))
    assert [(name, player, frame) for name, player, frame in interactions if player == 0] == [expected]


@pytest.mark.parametrize(
    ("rules", "action", "counter", "expected_outcome"),
    [
        *(
            (TABLE_TENNIS, action, counter, "rally")
            for action in ("serve", "forehand", "backhand")
            for counter in ("forehand", "backhand")
        ),
        (TABLE_TENNIS, "forehand", "serve", "miss"),
        (VOLLEYBALL, "underhand_hit", "overhand_hit", "set"),
        (VOLLEYBALL, "jump_hit", "underhand_hit", "set"),
        (VOLLEYBALL, "overhand_hit", "jump_hit", "attack"),
        *((FOOTBALL, "kick", counter, "block") for counter in ("kick", "block", "save")),
    ],
)
def test_rule_sets_match_interaction_table(rules, action, counter, expected_outcome):
    interactions = resolve_interactions(rules, make_action(0, action, 30), make_action(1, counter, 57))
    assert interactions[0][:2] == (expected_outcome, 0)


def test_plus_inserts_rule_after_counter_rules_and_before_default():
    rules = BOXING.plus(Rule({"punch_left"}, counter={"duck"}, gives="dodge"))
    duck = make_action(1, "duck", 20, end_frame=40)
    assert resolve_outcomes(rules, make_punch(30), duck) == ["dodge"]
    assert resolve_outcomes(rules, make_punch(30), duck, make_guard(20, 40)) == ["block"]


@given(st.sets(st.integers(1, 30)), st.sets(st.integers(0, 160)))
def test_each_punch_resolves_once_and_matches_interval_overlap(punch_slots, guard_boundaries):
    peak_frames, guard_boundaries = sorted(5 * slot for slot in punch_slots), sorted(guard_boundaries)
    guard_spans = list(zip(guard_boundaries[::2], guard_boundaries[1::2], strict=False))
    expected = [
        ("block" if any(start <= peak and end >= peak - 2 for start, end in guard_spans) else "attack", 0, peak)
        for peak in peak_frames
    ]
    guards = (make_guard(*span) for span in guard_spans)
    assert resolve_interactions(BOXING, *map(make_punch, peak_frames), *guards) == expected
