import pytest

from game.sports.table_tennis.scoring import find_match_point, get_server, has_won
from game.sports.table_tennis.tuning import DEFAULT_TUNING

GAME = DEFAULT_TUNING.game


@pytest.mark.parametrize("first_server", [0, 1])
def test_service_changes_every_two_points_and_every_point_from_deuce(first_server):
    servers = [get_server([(count + 1) // 2, count // 2], first_server, GAME) for count in range(24)]
    assert servers == [server ^ first_server for server in [0, 0, 1, 1] * 5 + [0, 1, 0, 1]]


def test_game_is_won_at_eleven_by_two():
    assert all(has_won(*points, GAME) for points in [(11, 0), (11, 9), (12, 10), (17, 15)])
    assert not any(has_won(*points, GAME) for points in [(10, 0), (11, 10), (12, 11), (9, 11)])


def test_match_point_is_one_point_from_winning():
    assert [find_match_point(points, GAME) for points in [(9, 0), (10, 9), (10, 10), (11, 12)]] == [None, 0, None, 1]
