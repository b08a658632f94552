"""Short runs of `benchmarks/tournaments.py`."""

import pytest
from scipy.stats import binomtest

from benchmarks.tournaments import MATCHUPS, format_title, run_tournament

UNEVEN_MATCHUPS = [matchup for matchup in MATCHUPS if matchup.min_win_rate]
EVEN_MATCHUPS = [matchup for matchup in MATCHUPS if not matchup.min_win_rate]


@pytest.mark.parametrize("matchup", UNEVEN_MATCHUPS, ids=format_title)
def test_favorite_wins_two_of_three_matches(matchup):
    assert run_tournament(matchup, 3).win_count >= 2


@pytest.mark.accuracy
@pytest.mark.parametrize("matchup", UNEVEN_MATCHUPS, ids=format_title)
def test_favorite_reaches_its_minimum_win_rate(matchup):
    assert run_tournament(matchup, 20, job_count=-1).win_count / 20 >= matchup.min_win_rate


@pytest.mark.accuracy
@pytest.mark.parametrize("matchup", EVEN_MATCHUPS, ids=format_title)
def test_side_and_hand_give_no_advantage(matchup):
    result = run_tournament(matchup, 40, job_count=-1)
    assert binomtest(result.win_count, result.win_count + result.loss_count).pvalue > 0.005
