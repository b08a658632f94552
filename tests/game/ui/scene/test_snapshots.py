import numpy as np
import pytest

from game.simulation import Cue
from game.sports.boxing.cues import KnockdownCue, RiseCue
from game.ui.scene.character.rig import STANDING
from game.ui.scene.snapshots import RETENTION_S, Snapshot, SnapshotBuffer

CUES = [KnockdownCue(time_s=1.0, player=0), RiseCue(time_s=2.0, player=0), KnockdownCue(time_s=3.0, player=1)]


def make_snapshot(time_s, ball=None):
    """Return a snapshot in which every coordinate of both players' positions equals `time_s`."""
    return Snapshot(time_s, np.array([STANDING] * 2), np.full((2, 3), time_s), ball and np.array(ball))


def make_buffer(first, *snapshots, cues=()):
    buffer = SnapshotBuffer(cues, first)
    for snapshot in snapshots:
        buffer.add_snapshot(snapshot)
    return buffer


def test_positions_and_ball_are_interpolated_linearly():
    snapshot = make_buffer(make_snapshot(1, (0, 0, 0)), make_snapshot(2, (4, 0, 0))).interpolate_snapshot(1.25)
    assert snapshot.positions == pytest.approx(np.full((2, 3), 1.25))
    assert snapshot.ball == pytest.approx((1, 0, 0))


def test_time_outside_buffer_returns_nearest_snapshot():
    buffer = make_buffer(make_snapshot(1), make_snapshot(2))
    assert [buffer.interpolate_snapshot(time_s).positions[0, 0] for time_s in (0, 9)] == [1, 2]


def test_ball_is_absent_before_its_first_snapshot():
    assert make_buffer(make_snapshot(1), make_snapshot(2, (4, 0, 0))).interpolate_snapshot(1.9).ball is None


@pytest.mark.parametrize("rate_hz", [15, 120])
def test_retention_is_independent_of_frame_rate(rate_hz):
    buffer = make_buffer(*(make_snapshot(index / rate_hz) for index in range(30 * rate_hz + 1)))
    assert buffer.start_s == pytest.approx(30 - RETENTION_S, abs=0.1)


def test_cue_queries_exclude_later_cues():
    buffer = make_buffer(make_snapshot(0), cues=CUES)
    assert [buffer.find_latest_cue(time_s, KnockdownCue, RiseCue) for time_s in (0.5, 1.5, 2.5, 3.5)] == [None, *CUES]
    assert buffer.find_latest_cue(3.5, KnockdownCue, player=0) == CUES[0]
    assert buffer.find_recent_cues(Cue, 2.5, max_age_s=1.0) == [(CUES[1], 0.5)]


def test_cue_queries_filter_by_type_including_subclasses():
    buffer = make_buffer(make_snapshot(0), cues=CUES)
    assert buffer.find_latest_cue(2.5, Cue) == CUES[1]
    assert buffer.find_recent_cues(KnockdownCue, 2.5, 2.0, lookahead_s=1.0) == [(CUES[0], 1.5), (CUES[2], -0.5)]
