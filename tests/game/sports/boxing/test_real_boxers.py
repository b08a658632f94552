"""Recorded people through the whole game. The shipped model was trained on them, so this does not measure accuracy."""

from dataclasses import replace

import pytest

from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.sources.replay import ReplaySource
from game.sports import create_match, get_sport
from game.sports.boxing.cues import PunchCue
from game.sports.boxing.punch import PunchKind, PunchResult, PunchTarget
from recognizer.formats import read_clips
from recognizer.rules import PUNCHES


def replay_clip(clip):
    boxing = get_sport("boxing")
    player = Player("", boxing.load_model())
    tuning = boxing.decode_tuning({"rounds": {"length_s": 60.0}})  # longer than any clip
    match = create_match(MatchSetup("boxing", (player, player), tuning, countdown=False))
    return MatchLoop(match, ReplaySource(clip)).run_to_end()


def get_punch_cues(match):
    return [cue for cue in match.sport.cues if isinstance(cue, PunchCue)]


@pytest.fixture(scope="module")
def replays(corpus):
    return [(clip, replay_clip(clip)) for clip in read_clips(corpus / "boxing-matches")]


def test_puncher_leads_and_defender_loses_some_health(replays):
    for clip, match in replays:
        (puncher,) = {label.player for label in clip.labels if label.action in PUNCHES}
        boxers = match.sport.state.boxers
        assert (match.sport.score[puncher], match.sport.score[1 - puncher]) == (10, 9), clip.name
        assert 0 < boxers[1 - puncher].health < 0.9 < boxers[puncher].health, clip.name


def test_labeled_attacks_land_and_labeled_blocks_do_not(replays):
    is_correct = []
    for clip, match in replays:
        for label in [label for label in clip.labels if label.action in ("attack", "block")]:
            peak_s = label.peak_s - clip.time_s[0]
            cue = min(get_punch_cues(match), key=lambda cue: abs(cue.time_s - peak_s))
            has_expected_result = (cue.result is PunchResult.HIT) == (label.action == "attack")
            is_correct.append(abs(cue.time_s - peak_s) < 0.25 and has_expected_result)
    assert len(is_correct) == 192
    assert sum(is_correct) / len(is_correct) >= 0.95


def test_head_punches_vary_in_kind_and_strength_and_are_rarely_body_shots(replays):
    cues = [cue for _, match in replays for cue in get_punch_cues(match)]
    assert {cue.punch.kind for cue in cues} == set(PunchKind)
    assert sum(cue.punch.target is PunchTarget.BODY for cue in cues) / len(cues) < 0.03
    assert max(cue.strength for cue in cues) > 2 * min(cue.strength for cue in cues)


def test_swapping_players_swaps_the_result(replays):
    clip, match = replays[0]
    swapped_match = replay_clip(replace(clip, joints=clip.joints[:, ::-1]))
    assert swapped_match.sport.state.boxers == match.sport.state.boxers[::-1]
