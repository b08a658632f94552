"""Converting a shot's pace, spin, aim and strain into a trajectory."""

import math
from random import Random
from typing import NamedTuple

from game.interpolation import lerp_bounds
from game.sports.table_tennis.cues import ShotStyle
from game.sports.table_tennis.state import Point3D, get_facing_sign
from game.sports.table_tennis.trajectory import (
    NET_CLEARANCE_Y,
    TABLE_CONTACT_Y,
    Arc,
    Impact,
    compute_gravity,
    make_arc_to,
    simulate_trajectory,
)
from game.sports.table_tennis.tuning import ShotTuning, TableTennisTuning

FLIGHT_TIME_STEP_S = 0.02


class Shot(NamedTuple):
    """A stroke that has met the ball.

    Attributes:
        stroke: `forehand`, `backhand` or `serve`.
        pace: From 0 to 1.
        spin: From -1 (backspin) to 1 (topspin).
        aim: From -1 (the player's far left) to 1.
        strain: 0 for a clean hit. At 1, about half of the returns are errors.
    """

    player: int
    stroke: str
    pace: float
    spin: float
    aim: float
    strain: float = 0.0
    is_smash: bool = False

    @property
    def style(self) -> ShotStyle:
        """The shot's category, for its cue."""
        if self.is_smash:
            return ShotStyle.SMASH
        return ShotStyle.TOPSPIN if self.spin > 0 else ShotStyle.BACKSPIN if self.spin < 0 else ShotStyle.FLAT


def simulate_return(
    shot: Shot, start: Point3D, start_s: float, incoming_spin: float, tuning: TableTennisTuning, rng: Random
) -> list[Arc]:
    """Return the trajectory of `shot` from `start`: aimed at the far half, then perturbed by strain and spin."""
    shots, errors = tuning.shot, tuning.errors
    if shot.is_smash:
        flight_s = shots.smash_flight_s
    else:
        flight_s = lerp_bounds(shots.flight_s, shot.pace) + shots.flight_s_per_strain * shot.strain
    gravity = compute_gravity(shot.spin, tuning.ball)
    arc = _make_arc_over_net(_compute_target(shot, shots), start, start_s, flight_s, gravity, shots)
    scatter = lerp_bounds(errors.scatter_by_pace, shot.pace) + errors.scatter_per_strain * shot.strain
    # Incoming backspin deflects a return down and topspin up, unless the shot has spin of its own.
    deflection = errors.spin_deflection_m_per_s * incoming_spin * (1 - abs(shot.spin))
    outward_sign = math.copysign(1.0, shot.aim) * get_facing_sign(shot.player)  # mirrors the error for a left-hander
    vx, vy, vz = arc.velocity
    vertical_error = rng.gauss(deflection - errors.drop_per_strain * shot.strain, scatter)
    velocity = vx + outward_sign * rng.gauss(0, scatter), vy + vertical_error, vz
    return simulate_trajectory(arc._replace(velocity=velocity), shot.spin, tuning.ball)


def simulate_serve(shot: Shot, start: Point3D, start_s: float, tuning: TableTennisTuning) -> list[Arc]:
    """Return a trajectory that bounces on each half. It is always legal: a sensor sees too little to call a fault."""
    serve, gravity = tuning.serve, compute_gravity(shot.spin, tuning.ball)
    target = _compute_target(shot._replace(aim=shot.aim * serve.aim_factor), tuning.shot)
    bounce_z = -get_facing_sign(shot.player) * serve.first_bounce_m
    fraction = (bounce_z - start[2]) / (target[2] - start[2])
    bounce = lerp_bounds((start[0], target[0]), fraction), TABLE_CONTACT_Y, bounce_z
    flight_s = lerp_bounds(serve.flight_s, shot.pace)
    first_arc = make_arc_to(bounce, start, start_s, flight_s * fraction, gravity)
    bounce_s = start_s + flight_s * fraction
    second_arc = _make_arc_over_net(target, bounce, bounce_s, flight_s * (1 - fraction), gravity, tuning.shot)
    return [first_arc, *simulate_trajectory(second_arc._replace(impact=Impact.TABLE), shot.spin, tuning.ball)]


def _compute_target(shot: Shot, shots: ShotTuning) -> Point3D:
    facing = get_facing_sign(shot.player)
    return facing * shot.aim * shots.max_width_m, TABLE_CONTACT_Y, facing * lerp_bounds(shots.depth_m, shot.pace)


def _make_arc_over_net(
    target: Point3D, start: Point3D, start_s: float, flight_s: float, gravity: float, shots: ShotTuning
) -> Arc:
    """Return the fastest arc of at least `flight_s` that clears the net, so a low ball cannot be hit hard."""
    while True:
        arc = make_arc_to(target, start, start_s, flight_s, gravity)
        y_at_net = arc.get_position(arc.find_crossing_time(0.0))[1]
        if y_at_net >= NET_CLEARANCE_Y + shots.clearance_m or flight_s >= shots.max_flight_s:
            return arc
        flight_s += FLIGHT_TIME_STEP_S
