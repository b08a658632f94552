"""The ball's trajectory: one parabolic arc from each impact to the next, all computed when the ball is hit."""

import math
from enum import Enum, auto
from typing import NamedTuple

from game.sports.table_tennis.state import (
    BALL_RADIUS_M,
    NET_HEIGHT_M,
    TABLE_HEIGHT_M,
    TABLE_LENGTH_M,
    TABLE_WIDTH_M,
    Point3D,
)
from game.sports.table_tennis.tuning import BallTuning

TABLE_CONTACT_Y = TABLE_HEIGHT_M + BALL_RADIUS_M  # heights of the ball's centre, in metres
NET_CLEARANCE_Y = TABLE_CONTACT_Y + NET_HEIGHT_M
NET_HALF_WIDTH_M = TABLE_WIDTH_M / 2 + 0.1525
MAX_IMPACT_COUNT = 6


class Impact(Enum):
    """What the ball struck at the start of an arc."""

    PADDLE = auto()
    TABLE = auto()
    NET = auto()
    FLOOR = auto()


class Arc(NamedTuple):
    """A parabola. `velocity` is in m/s at `start_s`, and `gravity` is in m/s², the spin's lift included."""

    start_s: float
    start: Point3D
    velocity: Point3D
    gravity: float
    impact: Impact = Impact.PADDLE

    def get_position(self, time_s: float) -> Point3D:
        """Return the ball's centre at `time_s`, never below the floor."""
        (x, y, z), (vx, vy, vz), t = self.start, self.velocity, time_s - self.start_s
        return x + vx * t, max(y + (vy - self.gravity * t / 2) * t, BALL_RADIUS_M), z + vz * t

    def find_descent_time(self, y: float) -> float:
        """Return when the ball descends through the height `y`; infinity if it stays below."""
        vy = self.velocity[1]
        discriminant = vy * vy + 2 * self.gravity * (self.start[1] - y)
        duration_s = (vy + math.sqrt(discriminant)) / self.gravity if discriminant >= 0 else 0.0
        return self.start_s + duration_s if duration_s > 0 else math.inf

    def find_crossing_time(self, z: float) -> float:
        """Return when the ball reaches `z`; infinity if it moves away from it."""
        duration_s = (z - self.start[2]) / self.velocity[2] if self.velocity[2] else 0.0
        return self.start_s + duration_s if duration_s > 0 else math.inf


def compute_gravity(spin: float, ball: BallTuning) -> float:
    """Return the effective gravity in m/s², which topspin (`spin` > 0) increases and backspin decreases."""
    return ball.gravity_m_per_s2 * (1 + ball.spin_gravity_factor * spin)


def make_arc_to(target: Point3D, start: Point3D, start_s: float, duration_s: float, gravity: float) -> Arc:
    """Return the arc that leaves `start` at `start_s` and reaches `target` after `duration_s`."""
    vx, vy, vz = ((end - origin) / duration_s for end, origin in zip(target, start, strict=True))
    return Arc(start_s, start, (vx, vy + gravity * duration_s / 2, vz), gravity)


def simulate_trajectory(arc: Arc, spin: float, ball: BallTuning) -> list[Arc]:
    """Return `arc` and the arcs that follow it if nobody plays the ball."""
    arcs = [arc]
    while len(arcs) <= MAX_IMPACT_COUNT and (next_arc := _find_next_arc(arcs[-1], spin, ball)):
        arcs.append(next_arc)
    return arcs


def get_ball_position(arcs: list[Arc], time_s: float) -> Point3D:
    """Return the position on the trajectory `arcs` at `time_s`; its start for any earlier time."""
    for arc in reversed(arcs):
        if arc.start_s <= time_s:
            return arc.get_position(time_s)
    return arcs[0].start


def _find_next_arc(arc: Arc, spin: float, ball: BallTuning) -> Arc | None:
    net_s = arc.find_crossing_time(0.0)
    table_s, floor_s = arc.find_descent_time(TABLE_CONTACT_Y), arc.find_descent_time(BALL_RADIUS_M)
    if net_s < min(table_s, floor_s) and _is_in_net(arc.get_position(net_s)):
        x, y, _ = arc.get_position(net_s)
        vx, _, vz = arc.velocity
        velocity = vx * ball.net_restitution, 0.0, -vz * ball.net_restitution
        return Arc(net_s, (x, y, 0.0), velocity, compute_gravity(0.0, ball), Impact.NET)
    if table_s < math.inf and _is_over_table(arc.get_position(table_s)):
        restitution = ball.horizontal_restitution + ball.spin_pace_factor * spin
        return _make_bounce(arc, table_s, restitution, ball, Impact.TABLE)
    return _make_bounce(arc, floor_s, ball.horizontal_restitution, ball, Impact.FLOOR) if floor_s < math.inf else None


def _make_bounce(arc: Arc, time_s: float, horizontal_restitution: float, ball: BallTuning, impact: Impact) -> Arc:
    vx, vy, vz = arc.velocity
    descent_speed = arc.gravity * (time_s - arc.start_s) - vy
    velocity = vx * horizontal_restitution, descent_speed * ball.vertical_restitution, vz * horizontal_restitution
    return Arc(time_s, arc.get_position(time_s), velocity, arc.gravity, impact)


def _is_in_net(point: Point3D) -> bool:
    return TABLE_HEIGHT_M < point[1] < NET_CLEARANCE_Y and abs(point[0]) < NET_HALF_WIDTH_M


def _is_over_table(point: Point3D) -> bool:
    return abs(point[0]) <= TABLE_WIDTH_M / 2 + BALL_RADIUS_M and abs(point[2]) <= TABLE_LENGTH_M / 2 + BALL_RADIUS_M
