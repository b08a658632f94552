"""The shipped models on real people. The skeleton clips are distorted training data; the camera clips are held out."""

import pytest

from game.sources.camera.video_format import read_video
from recognizer.evaluation.cross_validation import evaluate_clips
from recognizer.formats import read_clip, read_clips
from recognizer.pipeline import detect
from recognizer.training import transforms
from trained_models import shipped_model


def count_detections(model_name, clips):
    model = shipped_model(model_name)
    return evaluate_clips(model, clips, model.actions)[0]


def count_errors(counts):
    return (counts.false_negatives + counts.false_positives + counts.duplicates).total()


def count_ducks(clips):
    model = shipped_model("boxing")
    return sum(segment.action == "duck" for clip in clips for segment in detect(clip, model).segments)


@pytest.fixture(scope="module")
def duck_clips(corpus):
    return [read_clip(path) for path in sorted((corpus / "machete").glob("*duck*"))]


@pytest.mark.parametrize(
    ("name", "max_error_count"),
    [
        ("control", 0),
        ("legs_inferred", 0),
        ("sides_swapped", 0),
        ("body_flipped", 1),
        ("floor_intermittent", 0),
        ("seated_ducks", 1),
    ],
)
def test_actions_are_detected_despite_tracking_fault(shared, name, max_error_count):
    counts = count_detections("boxing", [read_clip(shared / f"cases/tracking/{name}.npz")])
    assert counts.true_positives.total() >= 5
    assert count_errors(counts) <= max_error_count


def test_right_punches_are_detected_without_a_left_arm(shared):
    counts = count_detections("boxing", [read_clip(shared / "cases/tracking/one_arm_untracked.npz")])
    assert counts.true_positives["punch_right"] == 9
    assert not counts.false_positives


@pytest.mark.parametrize("is_vertical_only", [False, True])
def test_head_drop_of_20_cm_is_a_duck(duck_clips, is_vertical_only):
    ducks = [transforms.limit_head_drop(clip, 0.2, is_vertical_only) for clip in duck_clips]
    assert count_ducks(ducks) >= 0.9 * len(duck_clips)


def test_bob_of_8_cm_is_not_a_duck(duck_clips):
    bobs = [transforms.limit_head_drop(clip, 0.08) for clip in duck_clips]
    assert count_ducks(bobs) <= 0.1 * len(duck_clips)


def test_walking_and_boxing_are_not_ducks(corpus):
    walks = [read_clip(path) for path in (corpus / "idle").glob("*walk*")]
    assert walks
    assert count_ducks([*walks, *read_clips(corpus / "cmu-boxing")]) <= 1


@pytest.mark.parametrize(
    ("model_name", "directory", "max_error_count"),
    [("boxing-camera", "punches", 1), ("boxing-camera", "pairs", 1), ("table-tennis-camera", "strokes", 1)],
)
def test_camera_model_on_real_videos(shared, pose_models, model_name, directory, max_error_count):
    clips = [read_video(path) for path in sorted((shared / "camera" / directory).glob("*.mp4"))]
    counts = count_detections(model_name, clips)
    assert counts.true_positives.total() >= 2
    assert count_errors(counts) <= max_error_count


@pytest.mark.parametrize(
    ("model_name", "directory", "min_f1"),
    [
        ("boxing-camera", "coachme-reprojected", 0.86),
        ("boxing-camera", "blocks", 0.9),
        ("table-tennis-camera", "penn-tennis", 0.8),
    ],
)
def test_camera_model_on_real_landmarks(shared, model_name, directory, min_f1):
    assert count_detections(model_name, read_clips(shared / "camera" / directory)).compute_f1() >= min_f1


@pytest.mark.parametrize("model_name", ["boxing-camera", "table-tennis-camera"])
def test_camera_model_rarely_fires_on_exercise(shared, model_name):
    counts = count_detections(model_name, read_clips(shared / "camera" / "penn-exercise"))
    assert counts.duration_s > 60
    assert counts.compute_false_positives_per_minute() <= 0.75
