"""Detects what degrades tracking: dim light, a slow camera, or a slow computer."""

from collections import deque

import numpy as np

from game.frames import MAX_FRAME_GAP_S
from game.sources.camera import messages
from game.sources.camera.capture import CapturedImage

WINDOW_S = 2.0
PIXEL_STRIDE = 16
HIGHLIGHT_PERCENTILE = 90  # not the mean, which dark skin, clothes or walls lower in good light
MIN_HIGHLIGHT_LEVEL = 60  # of 255
MIN_RATE_HZ = 20.0
HYSTERESIS = 1.1  # a warning is cleared at this multiple of its limit


class QualityMonitor:
    """Judges the processed images over windows of `WINDOW_S`.

    Args:
        is_device: Whether the source is a camera. A video's frame rate says nothing about the light.

    Attributes:
        warning: The most important warning, or None.
    """

    def __init__(self, is_device: bool) -> None:
        self.warning: str | None = None
        self._is_device = is_device
        self._samples: deque[tuple[float, int]] = deque()  # arrival times and sequence numbers

    def observe_image(self, captured: CapturedImage) -> None:
        """Count a processed image, and update `warning` if it completes a window."""
        samples = self._samples
        if samples and captured.arrival_s - samples[-1][0] > 2 * MAX_FRAME_GAP_S:
            samples.clear()
        samples.append((captured.arrival_s, captured.sequence_number))
        if (duration_s := captured.arrival_s - samples[0][0]) < WINDOW_S:
            return
        delivered_count, processed_count = captured.sequence_number - samples[0][1], len(samples) - 1
        levels = captured.image[::PIXEL_STRIDE, ::PIXEL_STRIDE].max(axis=2)
        ratios = {
            messages.DIM_LIGHT: np.percentile(levels, HIGHLIGHT_PERCENTILE) / MIN_HIGHLIGHT_LEVEL,
            messages.SLOW_CAMERA: delivered_count / duration_s / MIN_RATE_HZ if self._is_device else np.inf,
            messages.SLOW_COMPUTER: processed_count / min(MIN_RATE_HZ * duration_s, 0.8 * delivered_count),
        }
        self.warning = next(
            (text for text, ratio in ratios.items() if ratio < (HYSTERESIS if text == self.warning else 1)), None
        )
        samples.clear()
