"""The interfaces that every recognition method implements."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Protocol

from recognizer.clip import ModelKind
from recognizer.events import SegmentUpdate
from recognizer.skeleton import FloatArray, Hand, IntArray


class ActionStream(Protocol):
    """Stateful online action recognition for one player.

    Attributes:
        pose: The latest cleaned and leveled skeleton `[25, 3]`. All NaN while tracking is lost.
        hand: The player's playing hand. It may be changed between frames.
    """

    pose: FloatArray
    hand: Hand

    def process_block(
        self, time_s: FloatArray, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        """Process consecutive frames and return their segment updates in time order.

        Args:
            time_s: Timestamps `[frames]`.
            joints: Positions `[frames, 25, 3]` in meters.
            states: `TrackingState` values `[frames, 25]`. None means that all joints are tracked.
            floor: Floor planes `[frames, 4]`. Without any, the sensor's tilt is estimated from the body.

        Raises:
            ValueError: If an array has the wrong shape.
        """
        ...

    def process_frame(
        self, time_s: float, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        """Process one frame. The arguments are those of `process_block` without the frame axis."""
        ...

    def end_segments(self) -> Sequence[SegmentUpdate]:
        """End all active segments and discard the motion history."""
        ...

    def get_scores(self) -> Mapping[str, float]:
        """Return each action's current score in [0, 1]. A segment starts above about 0.5."""
        ...


class Model(Protocol):
    """A trained, immutable action recognition model."""

    @property
    def actions(self) -> tuple[str, ...]:
        """Names of the actions that the model detects."""
        ...

    @property
    def model_kind(self) -> ModelKind:
        """The input that the model is trained for: measured 3D skeletons, or a camera's lifted landmarks."""
        ...

    def stream(self, hand: Hand = "right") -> ActionStream:
        """Create an independent stream for one player whose playing hand is `hand`."""
        ...

    def get_part_weights(self) -> Mapping[str, Mapping[str, float]]:
        """Return the relative importance of each body part, by action. Each action's weights sum to 1."""
        ...

    def save(self, path: Path) -> None:
        """Write the model to `path` atomically.

        Raises:
            InputError: If the file cannot be written.
        """
        ...

    def write_to(self, file: IO[bytes]) -> None:
        """Write the model to an open binary file, in the format that `load_model` reads."""
        ...
