"""A time series of skeletons, with its labels and metadata."""

from __future__ import annotations

from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, TypeAlias, cast

import numpy as np

from recognizer.skeleton import MIRRORED_JOINT_INDICES, V2_NAMES, FloatArray, Hand, IntArray, mirror_joints, mirror_name

ModelKind: TypeAlias = Literal["skeleton", "camera"]
CAMERA_KIND: Final = "camera"


@dataclass(frozen=True)
class Label:
    """An annotation of one action or interaction. Times are in seconds, on the clock of `Clip.time_s`.

    Attributes:
        player: Index of the player in the clip.
        action: Name of the action or interaction.
        peak_s: Time of the action point.
        by: Origin of the label: `dataset`, `model`, `rule` or `user`.
        end_s: End of the peak of a held action, such as a guard.
        kind: Subtype of the action, such as `hook`.
        onset_s: Start of the whole movement.
        offset_s: End of the whole movement.
    """

    player: int
    action: str
    peak_s: float
    by: str = "user"
    end_s: float | None = None
    kind: str | None = None
    onset_s: float | None = None
    offset_s: float | None = None

    def transform_times(self, scale: float = 1.0, shift_s: float = 0.0) -> Label:
        """Return a copy with each time `t` replaced by `t * scale + shift_s`."""
        times = {name: getattr(self, name) for name in ("peak_s", "end_s", "onset_s", "offset_s")}
        return replace(self, **{name: time * scale + shift_s for name, time in times.items() if time is not None})


class OpenActionSet(frozenset[str]):
    """A `Clip.scored` that also stands for every action that is trained or evaluated: the labels are all complete."""

    def __or__(self, other: Set[Any]) -> OpenActionSet:
        return OpenActionSet(self.union(other))


_UNSPECIFIED_SCORED = frozenset[str]()  # compared by identity, to tell the default from an explicit empty set


@dataclass(frozen=True, eq=False)
class Clip:
    """Skeletons of one or two players. A player index refers to the same person in every frame.

    Attributes:
        time_s: Increasing timestamps `[frames]`.
        joints: Positions `[frames, players, 25, 3]` in meters.
        states: `TrackingState` values `[frames, players, 25]`.
        floor: Floor planes `[frames, 4]`: the unit normal and the sensor's height, or zeros where unknown.
        name: Identifier for messages and reports, usually the file path.
        joint_names: The joints in the source file, with its spelling.
        labels: Annotations of all players.
        scored: The actions whose labels are complete. In a clip with labels, it defaults to an `OpenActionSet`.
            An empty `OpenActionSet` makes a clip without labels a negative for every action.
        ignore: Ambiguous `(start_s, end_s)` spans, excluded from training and scoring.
        hands: Each player's playing hand.
        subject: Identifier of the recorded person, or `a+b` for two people.
        group: Cross-validation group, which overrides `subject`.
        extra: Other `meta` keys, preserved unchanged.
        model_kind: `skeleton` for measured 3D joints, or `camera` for image landmarks lifted to an estimated depth.
    """

    time_s: FloatArray
    joints: FloatArray
    states: IntArray | None = None
    floor: FloatArray | None = None
    name: str = "clip"
    joint_names: tuple[str, ...] = V2_NAMES
    labels: tuple[Label, ...] = ()
    scored: frozenset[str] = _UNSPECIFIED_SCORED
    ignore: tuple[tuple[float, float], ...] = ()
    hands: tuple[Hand, ...] = ("right", "right")
    subject: str | None = None
    group: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    model_kind: ModelKind = "skeleton"

    def __post_init__(self) -> None:
        if self.scored is _UNSPECIFIED_SCORED and self.labels:
            object.__setattr__(self, "scored", OpenActionSet(label.action for label in self.labels))

    @property
    def is_fully_labeled(self) -> bool:
        """Whether the labels are complete for every action, including those not in `scored`."""
        return isinstance(self.scored, OpenActionSet)

    @property
    def has_label_data(self) -> bool:
        """Whether the clip is a positive or a negative example of any action."""
        return bool(self.labels or self.scored or self.is_fully_labeled)

    @property
    def player_count(self) -> int:
        return self.joints.shape[1]

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    @property
    def subject_ids(self) -> tuple[str, ...]:
        """The subjects to exclude from training when testing on this clip. An anonymous clip uses its name."""
        joined_ids = self.group or self.subject
        return tuple(joined_ids.split("+")) if joined_ids else (self.name,)

    def get_labels(self, player: int, action: str) -> list[Label]:
        """Return the labels of `action` by `player`, in stored order."""
        return [label for label in self.labels if (label.player, label.action) == (player, action)]

    def resolve_scored(self, actions: Iterable[str]) -> Clip:
        """Return a clip whose `scored` is explicit. A fully labeled clip scores `actions` and its own labels."""
        if not self.is_fully_labeled:
            return self
        return replace(self, scored=frozenset([*self.scored, *actions, *(label.action for label in self.labels)]))

    def select_frames(self, indices: IntArray | slice) -> Clip:
        """Return a copy with only the frames at `indices`. All labels and metadata are kept."""
        return replace(
            self,
            time_s=self.time_s[indices],
            joints=self.joints[indices],
            states=None if self.states is None else self.states[indices],
            floor=None if self.floor is None else self.floor[indices],
        )

    def mirror_sides(self) -> Clip:
        """Return a copy with left and right swapped in the skeletons, action names and playing hands."""
        return replace(
            self,
            joints=mirror_joints(self.joints),
            states=None if self.states is None else self.states[..., MIRRORED_JOINT_INDICES],
            floor=None if self.floor is None else self.floor * np.array([-1, 1, 1, 1], self.floor.dtype),
            labels=tuple(replace(label, action=mirror_name(label.action)) for label in self.labels),
            scored=type(self.scored)(map(mirror_name, self.scored)),
            hands=tuple(cast(Hand, mirror_name(hand)) for hand in self.hands),
        )
