import os
import sys
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

from game.sources.camera import messages, sensor
from game.sources.camera.sensor import CameraSensor, parse_camera_source
from recognizer.errors import InputError
from recognizer.skeleton import Joint
from tests.game.sources.camera.videos import read_images, wait_for_value, write_video


@pytest.fixture
def camera():
    with closing(CameraSensor()) as open_camera:
        yield open_camera


def wait_for_bodies(camera, body_count):
    return wait_for_value(lambda: [frame for frame in camera.poll() if len(frame.bodies) == body_count])[-1]


def test_camera_is_off_until_opened(camera):
    assert (camera.is_open, camera.problem, camera.poll()) == (False, messages.CAMERA_OFF, [])


def test_camera_explains_missing_runtime(monkeypatch, tmp_path):
    monkeypatch.setattr(sensor, "has_pose_runtime", lambda: False)
    (camera := CameraSensor()).open_source(tmp_path / "video.mp4")
    assert (camera.is_open, camera.problem) == (False, messages.NO_RUNTIME)


def test_camera_source_is_index_or_existing_video(tmp_path):
    assert [parse_camera_source(text) for text in ("0", "/dev/video2", __file__)] == [0, 2, Path(__file__)]
    for text in ("-1", "missing.mp4", str(tmp_path)):
        with pytest.raises(InputError, match="--camera is"):
            parse_camera_source(text)


def test_video_loops_with_preview_images_and_mirroring(camera, pose_models, pair_video, tmp_path):
    images = [np.hstack([image[:, :320], np.zeros_like(image[:, 320:])]) for image in read_images(pair_video)[:6]]
    camera.open_source(write_video(tmp_path / "left.avi", images))
    (body,) = wait_for_bodies(camera, 1).bodies
    assert body.joints[Joint.Head, 0] > 0 and body.joints[Joint.ShoulderRight, 0] > body.joints[Joint.ShoulderLeft, 0]
    assert (camera.get_preview(), camera.poll_images()) == (None, [])

    camera.is_previewing = True
    preview = wait_for_value(camera.get_preview)
    assert preview.image[:, :300].max() < 20 and preview.landmarks[body.id][Joint.Head, 0] > 0.5
    assert camera.poll_images() == []
    camera.is_capturing_images = True
    assert wait_for_value(camera.poll_images)[0].pixels.shape == (480, 640, 3)

    camera.is_mirrored, frames = True, []
    wait_for_value(
        lambda: frames.extend(camera.poll()) or any(each.joints[Joint.Head, 0] < 0 for each in frames[-1].bodies)
    )
    assert all(second.time_s > first.time_s for first, second in pairwise(frames))

    process = camera._supervisor._process
    process.kill()
    wait_for_value(lambda: camera.problem)
    wait_for_value(lambda: camera.problem is None)
    process = camera._supervisor._process
    camera.close()
    assert process.poll() is not None


@pytest.mark.skipif(sys.platform == "win32", reason="requires a FIFO")
def test_fifo_plays_at_its_own_rate_and_recovers_from_cut(camera, pose_models, pair_video, tmp_path, home, monkeypatch):
    monkeypatch.delenv("COUNTERPUNCH_POSE_MODELS")
    stream = write_video(tmp_path / "pair.mkv", read_images(pair_video)).read_bytes()
    os.mkfifo(fifo_path := tmp_path / "feed")
    camera.open_source(fifo_path)
    wait_for_value(lambda: camera.problem == messages.NO_MODELS)
    home.mkdir(exist_ok=True)
    (home / "pose-models").symlink_to(pose_models)
    wait_for_value(lambda: camera.problem == messages.WAITING_FOR_FEED)
    times_s = []
    for _ in range(2):
        (writer := Thread(target=fifo_path.write_bytes, args=[stream], daemon=True)).start()
        wait_for_value(lambda: camera.problem is None)
        writer.join()
        wait_for_value(lambda: camera.problem == messages.FEED_CUT)
        frames = camera.poll()
        assert any(len(frame.bodies) == 2 for frame in frames)
        assert all(frame.arrival_s >= frame.sensor_frame.time_s - 0.001 for frame in camera.polled_frames)
        times_s += [frame.time_s for frame in frames]
    assert times_s == sorted(set(times_s))
