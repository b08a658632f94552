"""The choice of model by `model_kind` in commands, recordings and profiles, on puppets filmed by the virtual camera."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from game import testing
from game.annotation.calibration import CalibrationSession
from game.annotation.review import ReviewSession
from game.cli import app
from game.commands.training_data import read_training_data
from game.frames import Frame
from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.profiles import adapt_profile, delete_profile, get_profile_path, load_profile_model
from game.recording.export import export_clips
from game.recording.playback import open_playback
from game.recording.recorder import start_recording
from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureCapture, SignatureDetector
from game.sources.replay import ReplaySource
from game.sports import create_match, get_sport
from game.sports.model_selection import select_clip_models
from game.sports.table_tennis.player import TableTennisPlayer
from recognizer import formats
from recognizer.camera.virtual import film_clip
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.events import Segment
from recognizer.formats import read_clip, read_clips
from recognizer.formats.corrections import apply_corrections, save_corrections
from recognizer.formats.npz import write_npz
from recognizer.formats.options import DEFAULT_READ_OPTIONS
from tests.game.annotation.clips import make_repetition_clip

BOXING = get_sport("boxing")
PUNCH_SCRIPT = [(1.0, "jab_left"), (2.5, "jab_right"), (4.0, "jab_left"), (5.5, "jab_right")]
PUNCHES = ["punch_left", "punch_right"] * 2


def film_puppet(script, seconds=7, sport="boxing", seed=0):
    return film_clip(testing.puppet(sport, script, seconds), np.random.default_rng(seed))


def make_labeled_clip():
    labels = (Label(0, action, start_s + 0.2) for (start_s, _), action in zip(PUNCH_SCRIPT, PUNCHES, strict=True))
    return replace(testing.puppet("boxing", PUNCH_SCRIPT, 7), labels=tuple(labels))


def iter_frames(clip):
    return map(Frame, clip.time_s.tolist(), clip.joints, clip.states)


def run_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def camera_recording(tmp_path):
    """A recording of Ann, on camera, against a puppet."""
    clip = testing.side_by_side(film_puppet(PUNCH_SCRIPT), testing.puppet("boxing", [(3.2, "hook_left")], 7))
    players = (
        Player("Ann", BOXING.load_model("camera"), model_kind="camera"),
        Player("Computer", BOXING.load_model(), puppet=True),
    )
    match = create_match(MatchSetup("boxing", players, BOXING.default_tuning, countdown=False))
    loop = MatchLoop(match, ReplaySource(clip))
    recorder = start_recording(loop, tmp_path / "camera.match")
    loop.run_to_end()
    loop.close()
    return recorder.path


def test_side_by_side_keeps_camera_rays_and_play_selects_each_players_model():
    filmed = film_puppet(PUNCH_SCRIPT)
    pair = testing.side_by_side(filmed, testing.puppet("boxing", [], 7))
    actual, expected = pair.joints[:, 0], filmed.joints[:, 0]
    np.testing.assert_allclose(actual / actual[..., 2:], expected / expected[..., 2:], atol=1e-6)
    result = testing.play(pair, "boxing")
    assert [player.model.model_kind for player in result.match.setup.players] == ["camera", "skeleton"]
    assert result.actions() == PUNCHES


def test_sport_without_camera_model_uses_its_skeleton_model_on_camera_clips():
    sport, model, clip = replace(BOXING, camera_model_file=None), BOXING.load_model(), film_puppet([], 1)
    assert select_clip_models(sport, clip) == select_clip_models(sport, clip, model) == [model]


def test_detect_selects_model_for_each_clip_of_mixed_directory(tmp_path):
    write_npz(film_puppet(PUNCH_SCRIPT), tmp_path / "camera.npz")
    write_npz(make_labeled_clip(), tmp_path / "skeleton.npz")
    lines = run_command("detect", "--sport", "boxing", tmp_path).splitlines()
    assert [json.loads(line)["name"] for line in lines] == PUNCHES * 2
    for kind, other_kind in (("camera", "skeleton"), ("skeleton", "camera")):
        with pytest.raises(InputError, match=rf"{kind}\.npz: has {kind} poses, but .*boxing.* is a {other_kind} model"):
            run_command("detect", "--sport", "boxing", tmp_path, "--model", BOXING.get_model_file(other_kind))


def test_demo_rejects_camera_model():
    with pytest.raises(InputError, match=r"boxing-camera\.npz is a camera model"):
        run_command("demo", "--headless", "--model", BOXING.camera_model_file)


@pytest.mark.parametrize("model_path", [None, BOXING.camera_model_file])
def test_camera_recording_replays_and_reviews_with_skeleton_model_for_puppet(camera_recording, model_path):
    playback = open_playback(camera_recording, model_path=model_path)
    kinds = [(player.model_kind, player.model.model_kind) for player in playback.setup.players]
    assert kinds == [("camera", "camera"), ("skeleton", "skeleton")]
    assert playback.recording.interactions and not playback.differences
    assert ReviewSession(camera_recording, model_path=model_path).scores[1, "punch_left"].max() > 0.5


@pytest.mark.parametrize("open_file", [open_playback, ReviewSession])
def test_camera_recording_rejects_skeleton_model(camera_recording, open_file):
    with pytest.raises(InputError, match=r"camera\.match: has camera poses, but .*boxing\.npz is a skeleton model"):
        open_file(camera_recording, model_path=BOXING.model_file)


@pytest.mark.parametrize("output_name", ["take.npz", "g3d"])
def test_exported_camera_recording_reads_back_with_each_players_kind(camera_recording, tmp_path, output_name):
    export_clips(camera_recording, tmp_path / output_name, include_names=False)
    clip = read_clip(tmp_path / output_name)
    np.testing.assert_array_equal(clip.joints, read_clip(camera_recording).joints)
    assert [model.model_kind for model in select_clip_models(BOXING, clip)] == ["camera", "skeleton"]
    assert [(clip.player_count, clip.model_kind) for clip in read_clips(tmp_path / output_name)] == [(1, "camera")]


def test_adapt_to_camera_recording_leaves_skeleton_profile_unchanged(camera_recording):
    assert adapt_profile("Ann", "boxing", [make_labeled_clip()]).is_saved
    skeleton_content = get_profile_path("Ann", "boxing").read_bytes()
    assert load_profile_model("Ann", "boxing", "camera") is BOXING.load_model("camera")
    run_command("adapt", camera_recording, "--sport", "boxing", "--player", "Ann")
    model = load_profile_model("Ann", "boxing", "camera")
    assert model.model_kind == "camera" and model is not BOXING.load_model("camera")
    assert get_profile_path("Ann", "boxing").read_bytes() == skeleton_content


def test_mixed_clips_adapt_both_models_and_delete_removes_both(home):
    clip = make_labeled_clip()
    result = adapt_profile("Ann", "boxing", [clip, film_clip(clip, np.random.default_rng(0))])
    assert [line.split(":")[0] for line in result.message.splitlines()] == ["Camera model", "Skeleton model"]
    assert len(list(home.glob("profiles/player-*.npz"))) == 2
    delete_profile("Ann")
    assert not list(home.glob("profiles/player-*"))


def test_camera_corrections_survive_different_lifting_but_not_different_file(tmp_path):
    clip, path, labels = film_puppet([], 2), tmp_path / "take.mp4", (Label(0, "duck", 1.0),)
    path.write_bytes(b"first video")
    save_corrections(replace(clip, labels=labels), path)
    assert apply_corrections(replace(clip, joints=clip.joints * 1.001), path).labels == labels
    path.write_bytes(b"second video")
    with pytest.raises(InputError, match="does not match"):
        apply_corrections(clip, path)


def test_file_named_in_several_training_arguments_is_read_once(tmp_path, monkeypatch):
    write_npz(make_labeled_clip(), path := tmp_path / "take.npz")
    read_paths, read_source = [], formats._read_source
    monkeypatch.setattr(formats, "_read_source", lambda *args: read_paths.append(args[0].path) or read_source(*args))
    read_training_data([tmp_path], [path], None, None, DEFAULT_READ_OPTIONS)
    assert read_paths == [path]


@pytest.mark.parametrize("has_lower_body", [True, False])
@pytest.mark.parametrize("sport", ["boxing", "table-tennis"])
def test_warm_up_completes_each_move_on_camera_poses(sport, has_lower_body):
    rng = np.random.default_rng(0)
    for move in get_sport(sport).calibration_moves:
        session = CalibrationSession([move], "Ann", model_kind="camera")
        for frame in iter_frames(
            film_clip(make_repetition_clip(sport, move.action), rng, has_lower_body=has_lower_body)
        ):
            session.process_frame(frame, 0)
        assert [(clip.model_kind, len(clip.labels)) for clip in session.clips] == [("camera", 5)], move.action


def capture_camera_signature(script, seed=0):
    capture = SignatureCapture("Ann", "camera")
    for frame in iter_frames(film_puppet(script, COUNTDOWN_S + CAPTURE_S + 0.2, seed=seed)):
        capture.process_frame(frame, 0)
    return capture.error_message


def detect_camera_signature(script, seed):
    detector = SignatureDetector("Ann", "camera")
    return any(detector.process_frame(frame, 0) for frame in iter_frames(film_puppet(script, seed=seed)))


def test_camera_signature_is_detected_by_another_camera_and_kept_apart_from_skeletons():
    script = [(3.5, "uppercut_left"), (4.1, "duck"), (4.7, "stance")]
    move_count = idle_count = 0
    for seed in range(10):
        assert capture_camera_signature(script, seed) is None
        move_count += detect_camera_signature(script, seed + 1)
        idle_count += detect_camera_signature([], seed + 1)
    assert move_count >= 8 and idle_count <= 1
    assert not SignatureDetector("Ann").has_signature


def test_depth_noise_of_still_player_is_not_a_signature():
    assert all("too small" in (capture_camera_signature([], seed) or "") for seed in range(10))


def measure_serve_pace(clip, label):
    player = TableTennisPlayer(0, get_sport("table-tennis").default_tuning, clip.model_kind)
    for index in np.flatnonzero((clip.time_s > label.peak_s - 2) & (clip.time_s < label.peak_s + 0.01)):
        player.add_pose(clip.time_s[index], clip.joints[index, 0], clip.hands[0], idle_s=0.0)
    player.record_swing(Segment(0, label.action, label.peak_s), label.peak_s)
    return player.make_serve().pace


def test_filmed_strokes_have_the_pace_of_measured_strokes(corpus):
    clips = [
        clip for name in ("tennis-mocap", "utd-swipes", "table-tennis-video") for clip in read_clips(corpus / name)
    ]
    rng = np.random.default_rng(0)
    measured, filmed = (
        np.mean([measure_serve_pace(clip, label) for clip in view for label in clip.labels if label.action != "serve"])
        for view in (clips, [film_clip(clip, rng) for clip in clips])
    )
    print(f"mean pace: {measured:.2f} measured, {filmed:.2f} filmed")
    assert filmed == pytest.approx(measured, abs=0.06)
