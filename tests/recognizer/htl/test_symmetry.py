import numpy as np
import pytest

from game.testing import puppet
from recognizer.camera.virtual import film_clip
from recognizer.htl.readout import SCORES_PER_ACTION
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.skeleton import mirror_name
from trained_models import shipped_model

SCRIPT = [(1, "jab_left"), (2, "guard"), (3, "stance"), (4, "hook_right"), (5, "duck")]


def compute_scores(model, clip):
    (track,) = extract_tracks(clip, model.feature_set, model.is_handed)
    scores = model.readout.compute_scores(model.bank.compute_inputs(track.features))
    return scores.reshape(len(scores), len(model.actions), SCORES_PER_ACTION)


@pytest.mark.parametrize("name", ["boxing", "boxing-camera"])
def test_mirrored_boxer_gets_the_scores_of_the_mirrored_actions(name):
    model, clip = shipped_model(name), puppet("boxing", SCRIPT, 6)
    if model.model_kind == "camera":
        clip = film_clip(clip, np.random.default_rng(0))
    mirrored_indices = [model.actions.index(mirror_name(action)) for action in model.actions]
    scores = compute_scores(model, clip)
    assert np.abs(scores - scores[:, mirrored_indices]).max() > 5
    np.testing.assert_allclose(compute_scores(model, clip.mirror_sides())[:, mirrored_indices], scores, atol=0.05)
