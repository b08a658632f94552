"""Color and depth images from a sensor. They show everyone in the room, so capture is opt-in."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from recognizer.skeleton import IntArray

COLOR_SHAPE = (1080, 1920)
DEPTH_SHAPE = (424, 512)


class SensorImage(NamedTuple):
    """One color or depth image.

    Attributes:
        time_s: Timestamp on the same clock as the sensor's body frames.
        kind: The stream that produced the image, spelled as recordings store it.
        pixels: RGB uint8 `[1080, 1920, 3]` for color, or uint16 `[424, 512]` in millimeters for depth.
    """

    time_s: float
    kind: Literal["colour", "depth"]
    pixels: IntArray


class ImageSource(Protocol):
    """The optional image streams of a sensor.

    Attributes:
        is_capturing_images: Whether images are being captured. Assign to it to start or stop capture.
    """

    is_capturing_images: bool

    @property
    def image_problem(self) -> str | None:
        """Why capture delivers no images, worded for players; None while it works, starts or is off."""
        ...

    def poll_images(self) -> Sequence[SensorImage]:
        """Return the images buffered since the last call, without blocking."""
        ...
