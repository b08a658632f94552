"""The order of service and the winning condition."""

from collections.abc import Sequence

from game.sports.table_tennis.tuning import GameTuning


def get_server(points: Sequence[int], first_server: int, game: GameTuning) -> int:
    """Return who serves at `points`. Service changes every `serves_per_turn` points, and every point from deuce."""
    point_count, deuce_count = sum(points), 2 * (game.points_to_win - 1)
    change_count = min(point_count, deuce_count) // game.serves_per_turn + max(0, point_count - deuce_count)
    return (first_server + change_count) % 2


def has_won(points: int, opponent_points: int, game: GameTuning) -> bool:
    """Return whether `points` wins the game against `opponent_points`."""
    return points >= game.points_to_win and points - opponent_points >= game.winning_margin


def find_match_point(points: Sequence[int], game: GameTuning) -> int | None:
    """Return the player who wins the game with the next point, or None."""
    return next((player for player in (0, 1) if has_won(points[player] + 1, points[1 - player], game)), None)
