"""The visible state of a table-tennis match, and the table's dimensions.

Positions are in metres, with the origin on the floor under the middle of the net and y up. Player 0 stands at
negative z and faces +z, with +x to their right. Player 1 stands opposite, with +x to their left.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

TABLE_LENGTH_M = 2.74
TABLE_WIDTH_M = 1.525
TABLE_HEIGHT_M = 0.76
NET_HEIGHT_M = 0.1525
BALL_RADIUS_M = 0.02
PLAYER_DISTANCE_M = 2.05  # from the net

Point3D: TypeAlias = tuple[float, float, float]


class TableTennisStage(Enum):
    """The phase of a match."""

    READY = auto()
    SERVE = auto()  # the ball is in the server's free hand, or tossed
    RALLY = auto()
    POINT = auto()  # between two points
    OVER = auto()


@dataclass
class TableTennisState:
    """The score, the ball and the players' positions.

    Attributes:
        stage_remaining_s: The time left in the countdown, or before the next serve.
        ball: The ball's position; None while it is in the server's hand or out of play.
        spin: From -1 (backspin) to 1 (topspin).
        standing_x: The x of each player's hips.
        receiver: The player who must return the ball.
        arrival: Where the ball will be when the receiver should hit it.
        arrival_s: When it will be there, on the match clock.
        rally_length: The number of strokes in this point.
        match_point: The player who needs one more point to win.
        is_high_ball: Whether the incoming ball can be smashed.
    """

    stage: TableTennisStage = TableTennisStage.READY
    stage_remaining_s: float = 0.0
    points: list[int] = field(default_factory=lambda: [0, 0])
    server: int = 0
    is_tossed: bool = False
    ball: Point3D | None = None
    spin: float = 0.0
    standing_x: list[float] = field(default_factory=lambda: [0.0, 0.0])
    receiver: int | None = None
    arrival: Point3D | None = None
    arrival_s: float = 0.0
    rally_length: int = 0
    match_point: int | None = None
    is_high_ball: bool = False


def get_facing_sign(player: int) -> int:
    """Return the sign of z that `player` faces, which is also the sign of x to their right."""
    return 1 - 2 * player
