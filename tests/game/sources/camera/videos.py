"""Videos for the camera's tests, composed at run time."""

import time
from contextlib import closing

import pytest

cv2 = pytest.importorskip("cv2")


def read_images(path):
    from game.sources.camera.video_reader import VideoReader

    with closing(VideoReader(str(path))) as reader:
        return [image for _, image in reader.read_images()]


def write_video(path, images, rate_hz=30.0):
    """Write BGR `images` as MJPEG, in the container that the suffix of `path` names."""
    height, width = images[0].shape[:2]
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, (width, height))
    for image in images:
        writer.write(image)
    writer.release()
    return path


def wait_for_value(get_value, timeout_s=90.0):
    """Return the first truthy result of `get_value`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := get_value()):
        assert time.monotonic() < deadline_s, f"no value within {timeout_s} s"
        time.sleep(0.02)
    return value
