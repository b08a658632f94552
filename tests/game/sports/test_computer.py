from collections import defaultdict
from random import Random

import pytest
from msgspec.structs import replace

from game.demo import create_puppet_loop
from game.sources.puppets.animator import Animator
from game.sources.puppets.delay import DelayBuffer
from game.sports import LEVELS, get_sport, list_sport_names
from game.sports.boxing.computer import ComputerBoxer
from game.sports.boxing.keyboard import KeyboardBoxer
from game.sports.boxing.windup import WindUpDetector
from recognizer.skeleton import RATE_HZ


def test_delay_buffer_returns_the_sample_from_one_delay_ago():
    buffer = DelayBuffer(0.2)
    assert [buffer.push_sample(index) for index in range(9)] == [0] * 7 + [1, 2]


@pytest.mark.parametrize("sport", list_sport_names())
def test_every_level_has_a_human_reaction_time(sport):
    levels = get_sport(sport).default_tuning.computer
    assert 0.5 > levels.easy.reaction_s > levels.medium.reaction_s > levels.hard.reaction_s >= 0.2


@pytest.mark.parametrize("level", LEVELS)
def test_computer_boxer_rises_from_a_knockdown(level):
    keyboard = KeyboardBoxer("right")
    loop = create_puppet_loop("boxing", [keyboard, get_sport("boxing").create_computer_puppet(level, 0, "right")])
    boxer = loop.match.sport.state.boxers[1]
    boxer.health = 0.001
    loop.advance_time(3.1)
    keyboard.press_control("body")
    loop.advance_time(8.0)
    assert (boxer.knockdown_count, boxer.is_down) == (1, False)


@pytest.mark.parametrize("level", LEVELS)
def test_only_hard_boxer_defends_against_a_windup_after_its_reaction_time(level, monkeypatch):
    monkeypatch.setattr(WindUpDetector, "process_pose", lambda detector, time_s, joints: time_s > 4.0)
    tuning = get_sport("boxing").default_tuning.computer
    passive_level = replace(getattr(tuning, level), pause_s=(1e6, 1e6), defend_probability=1.0)
    boxer = ComputerBoxer(passive_level, tuning.behavior, Random(0), "right")
    loop = create_puppet_loop("boxing", [KeyboardBoxer("right"), boxer])
    loop.advance_time(6.0)
    delays_s = [segment.start_s - 4.0 for segment in loop.match.findings.segments]
    assert len(delays_s) == (level == "hard")
    assert all(passive_level.reaction_s < delay_s < 0.6 for delay_s in delays_s)


@pytest.mark.parametrize("sport", list_sport_names())
@pytest.mark.parametrize("level", LEVELS)
def test_every_punch_and_stroke_of_a_match_is_recognized_once(sport, level, monkeypatch):
    hands = ("right", "left")
    puppets = [get_sport(sport).create_computer_puppet(level, seed, hand) for seed, hand in enumerate(hands)]
    contact_times_s, start_move = defaultdict(list), Animator.start_move

    def record_move(animator, name, *arguments):
        contact_s = start_move(animator, name, *arguments)
        if name != "toss":
            contact_times_s[animator].append(contact_s)
        return contact_s

    monkeypatch.setattr(Animator, "start_move", record_move)
    loop = create_puppet_loop(sport, puppets, hands=hands)
    loop.advance_time(90.0)
    cutoff_s = loop.match.time_s - 1.0
    segments = [segment for segment in loop.match.findings.segments if segment.action not in ("defend", "duck")]
    for player, puppet in enumerate(puppets):
        expected_s = [time_s - 1 / RATE_HZ for time_s in contact_times_s[puppet._animator] if time_s < cutoff_s]
        peaks_s = [segment.peak_s for segment in segments if segment.player == player][: len(expected_s)]
        assert len(expected_s) > 10
        assert peaks_s == pytest.approx(expected_s, abs=0.2)
