import numpy as np

from game.loop import MatchLoop
from game.sources.replay import ReplaySource
from game.testing import play, puppet, side_by_side
from recognizer.training.tracking_faults import interrupt_floor


class ClipPuppet:
    def __init__(self, clip):
        self._poses = iter(clip.joints[:, 0])

    def generate_pose(self, match, player):
        return next(self._poses)


def test_puppet_stays_level_while_the_floor_plane_is_missing():
    clip = puppet("boxing", [], 2)
    pair = side_by_side(clip, clip).select_frames(slice(len(clip.time_s)))
    match = play(pair.select_frames(slice(1)), "boxing").match
    source = ReplaySource(interrupt_floor(pair, -10, pair.time_s > 1))
    MatchLoop(match, source, {1: ClipPuppet(clip)}).run_to_end()
    np.testing.assert_allclose(match.recognizer.streams[1].pose, clip.joints[-1, 0], atol=1e-3)
