import pytest

from game.testing import load, play, side_by_side


@pytest.mark.parametrize("offset_s", [-0.2, -0.1, 0, 0.1, 0.2])
def test_simultaneous_real_punches_are_both_attacks(corpus, offset_s):
    clips = [clip for clip in map(load, sorted((corpus / "machete").glob("*_0.npz"))) if len(clip.labels) == 1]
    punch_clips = [clip for clip in clips if clip.labels[0].action.startswith("punch")][::5]
    assert len(punch_clips) > 4
    for first, second in zip(punch_clips, punch_clips[::-1], strict=True):
        first_peak_s, second_peak_s = (clip.labels[0].peak_s - clip.time_s[0] for clip in (first, second))
        result = play(side_by_side(first, second, first_peak_s - second_peak_s + offset_s), "boxing")
        assert result.interactions(0) == result.interactions(1) == ["attack"]


def test_play_scores_a_clip_of_real_boxers(corpus):
    result = play(load(corpus / "boxing-matches" / "match01.npz"), "boxing")
    assert set(result.actions(1)) == {"defend"}
    assert {"attack", "block"} <= set(result.interactions(0))
    assert result.score[0] > result.score[1]
