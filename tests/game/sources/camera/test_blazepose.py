import numpy as np
import pytest

pytest.importorskip("ai_edge_litert")

from game.sources.camera import blazepose
from game.sources.camera.blazepose import PersonDetector, PoseLandmarker, convert_landmarks
from game.sources.camera.model_store import load_pose_models
from game.sources.camera.tracking import list_scan_regions
from recognizer.skeleton import Joint
from tests.game.sources.camera.videos import read_images


def test_hidden_and_outside_landmarks_become_nan():
    points, visibilities = np.full((33, 2), 50.0), np.ones(33)
    points[15] = (101, 50)  # the left wrist
    visibilities[[14, 23]] = 0.1  # the right elbow and the left hip
    pixels = convert_landmarks(points, visibilities, (100, 200))
    missing = {Joint(index) for index in np.flatnonzero(np.isnan(pixels).any(axis=1))}
    assert missing == {Joint.WristLeft, Joint.HipLeft, Joint.SpineBase, Joint.SpineMid}
    assert pixels[np.isfinite(pixels)] == pytest.approx(50)


def test_pruned_model_gives_identical_unmirrored_landmarks_silently(pose_models, single_video, monkeypatch, capfd):
    models, image = load_pose_models(), read_images(single_video)[0]
    (person,) = PersonDetector(models.detector).detect_people(image, list_scan_regions(360, 640)[0], min_logit=0.5)
    pixels = PoseLandmarker(models.landmarker).estimate_pose(image, person.region).pixels
    monkeypatch.setattr(blazepose, "prune_outputs", lambda content, output_count: content)
    full_model = PoseLandmarker(models.landmarker)
    del full_model._model._output_indices[2:]
    np.testing.assert_allclose(pixels, full_model.estimate_pose(image, person.region).pixels, atol=1e-3)
    assert pixels[Joint.ShoulderRight, 0] < pixels[Joint.ShoulderLeft, 0]
    assert pixels[Joint.Head, 1] < pixels[Joint.SpineBase, 1] < pixels[Joint.AnkleLeft, 1]
    assert capfd.readouterr().err == ""
