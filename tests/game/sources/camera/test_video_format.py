import json

import numpy as np
import pytest

pytest.importorskip("ai_edge_litert")

from game.sources.camera.video_format import read_video
from game.sources.camera.video_landmarks import LandmarkTrack, arrange_players
from recognizer.errors import InputError
from recognizer.formats import read_clip
from recognizer.skeleton import JOINT_COUNT, Joint
from tests.game.sources.camera.videos import read_images, write_video


def make_blank_images(count):
    return [np.full((120, 160, 3), 128, np.uint8)] * count


def make_track(frame_indices, x, size=40.0):
    pixels = np.full((JOINT_COUNT, 2), (x, 200.0))
    pixels[Joint.Head, 1] -= size
    track = LandmarkTrack()
    for frame_index in frame_indices:
        track.add_sighting(frame_index, pixels)
    return track


def test_players_keep_columns_across_tracks_and_bystanders_are_omitted():
    left, right = [make_track(range(40), 100), make_track(range(50, 100), 110)], [make_track(range(20, 45), 500)]
    right.append(make_track(range(55, 100), 490))
    bystanders = [make_track(range(100), 300, size=15), make_track(range(60, 70), 600)]
    pixels = arrange_players([*bystanders, *left, *right], frame_count=100)
    np.testing.assert_array_equal(
        pixels[[0, 30, 47, 65], :, Joint.Neck, 0], [[np.nan, 100], [500, 100], [np.nan, np.nan], [490, 110]]
    )


def test_pair_video_has_labels_and_player_0_on_image_right(pose_models, pair_video):
    clip = read_clip(pair_video)
    assert (clip.joints.shape[:2], clip.model_kind) == ((50, 2), "camera")
    assert (clip.joints[:, 0, Joint.Head, 0] < 0).all() and (clip.joints[:, 1, Joint.Head, 0] > 0).all()
    expected_labels = json.loads(pair_video.with_suffix(".json").read_text())["labels"]
    assert [label.peak_s for label in clip.labels] == [label["peak"] for label in expected_labels]


def test_rotation_metadata_and_variable_frame_rate_are_honoured(pose_models, single_video, tmp_path, run_ffmpeg):
    frame_indices = [0, 1, 2, 3, 6, 9, 10, 11, 20, 21]
    selection = "+".join(f"eq(n,{index})" for index in frame_indices)
    run_ffmpeg("-i", single_video, "-vf", f"select='{selection}',transpose=1", "-vsync", "vfr", tmp_path / "side.mp4")
    content = bytearray((tmp_path / "side.mp4").read_bytes())
    matrix_offset = content.rindex(b"tkhd") + 44  # ffmpeg's option for this differs between its versions
    content[matrix_offset : matrix_offset + 20] = np.array([0, -65536, 0, 65536, 0], ">i4").tobytes()
    (tmp_path / "phone.mp4").write_bytes(content)
    clip = read_clip(tmp_path / "phone.mp4")
    assert clip.extra["image_size"] == [360, 640]
    assert clip.time_s == pytest.approx(np.array(frame_indices) / 30, abs=1e-3)
    assert (clip.joints[:, 0, Joint.Head, 1] > clip.joints[:, 0, Joint.SpineBase, 1] + 0.4).all()


@pytest.mark.parametrize(
    ("transform_content", "expected_cause"),
    [
        (lambda content: content, "has nobody in it"),
        (lambda content: b"", "is empty"),
        (lambda content: b"not a video" * 100, "is damaged or is not a video"),
        (lambda content: content[: len(content) * 2 // 3], "is damaged: it cannot be decoded after"),
    ],
    ids=["nobody", "empty", "text", "truncated"],
)
def test_unusable_video_is_refused_by_name(pose_models, tmp_path, capfd, transform_content, expected_cause):
    path = write_video(tmp_path / "take.avi", make_blank_images(60))
    path.write_bytes(transform_content(path.read_bytes()))
    with pytest.raises(InputError, match=rf"take\.avi: {expected_cause}"):
        read_clip(path)
    assert capfd.readouterr().err.strip() == ""


def test_missing_models_size_limit_and_invalid_labels_are_explained(tmp_path, monkeypatch):
    monkeypatch.delenv("COUNTERPUNCH_POSE_MODELS", raising=False)
    path = write_video(tmp_path / "take.avi", make_blank_images(2))
    with pytest.raises(InputError, match=r"take\.avi: .*counterpunch fetch-models"):
        read_clip(path)
    with pytest.raises(InputError, match=r"take\.avi: is larger than the limit"):
        read_video(path, max_bytes=100)
    path.with_suffix(".json").write_text("{")
    with pytest.raises(InputError, match=r"take\.json: is not valid JSON"):
        read_clip(path)


def test_reading_is_deterministic(pose_models, pair_video, tmp_path):
    path = write_video(tmp_path / "take.avi", read_images(pair_video)[:10])
    assert read_clip(path).joints.tobytes() == read_clip(path).joints.tobytes()  # corrections store their digest


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_early_end_is_damage_only_in_incomplete_file(pose_models, single_video, tmp_path, run_ffmpeg, suffix):
    path = tmp_path / f"take{suffix}"
    if suffix == ".mp4":  # trimmed without encoding, so it declares the frames that it hides
        run_ffmpeg("-ss", 1.2, "-i", single_video, "-c", "copy", "-movflags", "faststart", path)
    else:
        run_ffmpeg("-t", 0.45, "-i", single_video, "-f", "lavfi", "-t", 1.5, "-i", "sine", "-c:v", "mjpeg", path)
    assert len(read_clip(path).time_s) == 14
    content = path.read_bytes()
    kept_content = content[: len(content) * 4 // 5]
    for damaged_content in (kept_content, kept_content.ljust(len(content), b"\0")):
        path.write_bytes(damaged_content)
        with pytest.raises(InputError, match="is damaged"):
            read_clip(path)
