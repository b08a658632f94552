"""Decodes a video file or stream into upright images with their own timestamps."""

import math
import os
from collections.abc import Iterator

import cv2
from cv2.typing import MatLike

from recognizer.errors import InputError
from recognizer.skeleton import RATE_HZ

MAX_IMAGE_SIDE = 1280  # larger images are reduced, because the pose models sample them without filtering
MAX_PIXEL_COUNT = 8192 * 4320
MAX_DAMAGED_FRAME_COUNT = 2000
FFMPEG_QUIET = "-8"
UNTIMED_MJPEG = (cv2.VideoWriter.fourcc(*"MJPG"), 25.0)  # the codec, and the rate that FFmpeg assumes for it


class VideoReader:
    """An open video.

    Args:
        url: An absolute file path, or `pipe:DESCRIPTOR`.
        is_live: Decode on one thread. Each further thread delays the images by one frame.

    Attributes:
        rate_hz: The average frame rate that the video declares, or 30.
        frame_count: The number of frames that the video declares or that its duration implies; 0 if unknown.
        is_untimed: Whether it may be a bare sequence of JPEG images, whose times the decoder invents.

    Raises:
        InputError: If it is not a video, or its images exceed `MAX_PIXEL_COUNT`. The caller adds the file's name.
    """

    def __init__(self, url: str, is_live: bool = False) -> None:
        if url.encode(errors="replace").decode() != url:  # OpenCV crashes on such a path
            raise InputError("has a path that is not valid Unicode. Rename it.")
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", FFMPEG_QUIET)
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        # A timeout of 0 is none: a stream that stalls can continue only in the same decoder.
        live_options = [cv2.CAP_PROP_N_THREADS, 1, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 0] if is_live else []
        self._capture = capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, live_options)
        if not capture.isOpened():
            raise InputError("is damaged or is not a video. Export it again as MP4 (H.264).")
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXEL_COUNT:
            self.close()
            raise InputError("has images larger than the limit of 8K. Export it at a lower resolution.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate_hz = capture.get(cv2.CAP_PROP_FPS)
        self.rate_hz = rate_hz if 0 < rate_hz < math.inf else RATE_HZ
        self.frame_count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        self.is_untimed = (capture.get(cv2.CAP_PROP_FOURCC), rate_hz) == UNTIMED_MJPEG

    def read_images(self) -> Iterator[tuple[float, MatLike]]:
        """Yield each frame's time, which increases from 0 s, and its BGR image, until one cannot be decoded."""
        time_s, previous_stamp_s = 0.0, None
        while (image := self._capture.read()[1]) is not None:
            stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if previous_stamp_s is not None:  # stamps restart where streams are joined, and raw streams have none
                time_s += stamp_s - previous_stamp_s if stamp_s > previous_stamp_s else 1 / self.rate_hz
            previous_stamp_s = stamp_s
            yield time_s, image

    def has_later_frame(self) -> bool:
        """Return whether a frame follows the one at which `read_images` stopped, which is then damaged."""
        return any(self._capture.grab() for _ in range(MAX_DAMAGED_FRAME_COUNT))

    def close(self) -> None:
        """Release the decoder."""
        self._capture.release()


def limit_image_size(image: MatLike, max_side: int = MAX_IMAGE_SIDE) -> MatLike:
    """Return `image`, reduced if necessary so that neither side exceeds `max_side` pixels."""
    scale = max_side / max(image.shape[:2])
    size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA) if scale < 1 else image
