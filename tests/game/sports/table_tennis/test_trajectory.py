import math
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.sports.table_tennis.shot import Shot, simulate_return, simulate_serve
from game.sports.table_tennis.state import BALL_RADIUS_M, get_facing_sign
from game.sports.table_tennis.trajectory import (
    NET_CLEARANCE_Y,
    TABLE_CONTACT_Y,
    Arc,
    Impact,
    compute_gravity,
    get_ball_position,
    simulate_trajectory,
)
from game.sports.table_tennis.tuning import DEFAULT_TUNING

SIGNED_FRACTIONS, FRACTIONS = st.floats(-1, 1), st.floats(0, 1)
SHOTS = st.builds(Shot, st.sampled_from([0, 1]), st.just("forehand"), FRACTIONS, SIGNED_FRACTIONS, SIGNED_FRACTIONS)


def make_trajectory(velocity, spin=0.0, start=(0.0, 1.1, -1.7)):
    ball = DEFAULT_TUNING.ball
    return simulate_trajectory(Arc(0.0, start, velocity, compute_gravity(spin, ball)), spin, ball)


def integrate_to_first_impact(arc, step_s=0.0002):
    (x, y, z), (vx, vy, vz), time_s = arc.start, arc.velocity, 0.0
    while True:
        previous_y, previous_z = y, z
        x, y, z, vy = x + vx * step_s, y + vy * step_s, z + vz * step_s, vy - arc.gravity * step_s
        time_s += step_s
        if previous_z < 0 <= z and 0.76 < y < NET_CLEARANCE_Y and abs(x) < 0.915:
            return Impact.NET, time_s
        if y <= TABLE_CONTACT_Y < previous_y and abs(x) <= 0.7825 and abs(z) <= 1.39:
            return Impact.TABLE, time_s
        if y <= BALL_RADIUS_M:
            return Impact.FLOOR, time_s


def test_first_impact_matches_euler_integration():
    rng, impacts = Random(0), set()
    for _ in range(80):
        arcs = make_trajectory((rng.uniform(-1, 1), rng.uniform(-1, 2), rng.uniform(1, 6)), rng.uniform(-1, 1))
        impact, time_s = integrate_to_first_impact(arcs[0])
        assert (arcs[1].impact, arcs[1].start_s) == (impact, pytest.approx(time_s, abs=0.002))
        impacts.add(impact)
    assert impacts == {Impact.NET, Impact.TABLE, Impact.FLOOR}


@given(SIGNED_FRACTIONS, st.floats(-2, 3), st.floats(0.1, 8), SIGNED_FRACTIONS)
def test_trajectory_is_continuous_and_above_the_floor(vx, vy, vz, spin):
    arcs = make_trajectory((vx, vy, vz), spin)
    for arc, next_arc in pairwise(arcs):
        assert math.dist(arc.get_position(next_arc.start_s), next_arc.start) < 1e-6
    assert min(get_ball_position(arcs, index / 10)[1] for index in range(60)) >= BALL_RADIUS_M


def test_topspin_lands_shorter_and_rebounds_faster_than_backspin():
    topspin, flat, backspin = (make_trajectory((0.0, 0.0, 2.0), spin, start=(0.0, 1.1, 0.1))[1] for spin in (1, 0, -1))
    assert topspin.start[2] < flat.start[2] < backspin.start[2]
    assert topspin.velocity[2] > flat.velocity[2] > backspin.velocity[2]


@given(SHOTS, st.floats(-1.35, 1.35), st.floats(0.2, 0.85))
def test_every_serve_is_legal(shot, x, height_m):
    facing = get_facing_sign(shot.player)
    arcs = simulate_serve(shot, (x, TABLE_CONTACT_Y + height_m, -1.7 * facing), 0.0, DEFAULT_TUNING)
    bounces = [(arc.impact, arc.start[2] * facing > 0) for arc in arcs[1:3]]
    assert bounces == [(Impact.TABLE, False), (Impact.TABLE, True)]


@pytest.mark.parametrize(("strain", "min_rate", "max_rate"), [(0.0, 0.95, math.inf), (1.0, 0.25, 0.6)])
def test_landing_rate_decreases_with_strain(strain, min_rate, max_rate):
    rng, landed_count = Random(0), 0
    for _ in range(500):
        shot = Shot(0, "forehand", rng.random(), rng.uniform(-1, 1), rng.uniform(-1, 1), strain)
        landing = simulate_return(shot, (0.0, 1.0, -1.7), 0.0, rng.uniform(-1, 1), DEFAULT_TUNING, rng)[1]
        landed_count += landing.impact is Impact.TABLE and landing.start[2] > 0
    assert min_rate < landed_count / 500 < max_rate
