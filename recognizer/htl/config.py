"""HTL hyperparameters, with presets for the game, the thesis and the thesis's ablations (5.5.4)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from recognizer.events import Action
from recognizer.htl.segments import Debounce
from recognizer.preprocessing.features import FeatureSet
from recognizer.rules import PUNCHES, STROKES
from recognizer.skeleton import mirror_name
from recognizer.training.dataset import are_actions_handed

ARM_ACTIONS = PUNCHES | STROKES | {Action.DEFEND}
TORSO_ACTIONS = frozenset({Action.DUCK})


class TemplateCounts(NamedTuple):
    """The templates of one body part that are clustered from the target.

    Attributes:
        per_action: Prototypes of each action's peak.
        background: The minimum number of prototypes of random ticks.
    """

    per_action: int
    background: int


class ScoreThresholds(NamedTuple):
    """Log-odds that are subtracted from one action's trained scores, which delays or suppresses its segments."""

    active: float = 0.0
    peaked: float = 0.0


UNUSED_PART = TemplateCounts(0, 0)
# Each is in the order of `BODY_PARTS`. A handed model plays with the right arm. A symmetric one doubles the torso's.
WHOLE_BODY_COUNTS = (*[TemplateCounts(6, 16)] * 2, *[TemplateCounts(2, 4)] * 3)
TWO_ARM_COUNTS = (*[TemplateCounts(3, 6)] * 2, UNUSED_PART, UNUSED_PART, TemplateCounts(1, 2))
HANDED_COUNTS = (TemplateCounts(2, 5), TemplateCounts(7, 16), UNUSED_PART, UNUSED_PART, TemplateCounts(2, 1))
SKELETON_THRESHOLDS: Mapping[str, ScoreThresholds] = {
    **dict.fromkeys(PUNCHES, ScoreThresholds(active=0.5, peaked=0.25)),
    Action.FOREHAND: ScoreThresholds(active=-1.25),  # a casual one is close to a wave, which is a negative
    Action.BACKHAND: ScoreThresholds(active=-0.25),
    Action.SERVE: ScoreThresholds(active=0.75),  # a high forehand is close to a serve
    Action.DEFEND: ScoreThresholds(active=1.0, peaked=0.75),
    Action.DUCK: ScoreThresholds(peaked=0.4),  # a deep duck looks like a shallow one before its peak
}
CAMERA_THRESHOLDS: Mapping[str, ScoreThresholds] = {
    **dict.fromkeys(PUNCHES, ScoreThresholds(active=0.75)),
    Action.FOREHAND: ScoreThresholds(active=-0.5),
    Action.SERVE: ScoreThresholds(active=1.0),
    Action.DEFEND: ScoreThresholds(active=1.0, peaked=1.5),
    Action.DUCK: ScoreThresholds(active=0.75, peaked=1.0),
}


@dataclass(frozen=True)
class ReadoutConfig:
    """Hyperparameters of the extension to the thesis: prototype templates and a learned readout.

    Attributes:
        template_counts: The number of templates for each body part.
        direct_lags: Ages of the poses whose features the readout sees beside the distances, in smallest strides.
        is_symmetric: Whether the templates and weights of the left and right sides are tied.
        hidden_unit_count: Hidden units in parallel with the linear weights. It must be even.
        mean_copy_count: Augmented copies of an average clip.
        max_augmented_s: Limit on the total duration of the copies, which bounds the training time.
        epoch_count: Passes over the training set.
        weight_decay: Decoupled weight decay, relative to the learning rate.
        input_noise: Gaussian noise on each input, in standard deviations of that input.
        part_dropout: Probability of dropping one body part at one stride, so that no action depends on it alone.
        hidden_dropout: Probability of dropping a hidden unit.
        thresholds: By action. Any other action has none.
    """

    template_counts: tuple[TemplateCounts, ...] = WHOLE_BODY_COUNTS
    direct_lags: tuple[int, ...] = ()
    is_symmetric: bool = False
    hidden_unit_count: int = 104
    mean_copy_count: int = 16
    max_augmented_s: float = 50_000
    epoch_count: int = 8
    weight_decay: float = 0.05
    input_noise: float = 0.1
    part_dropout: float = 0.1
    hidden_dropout: float = 0.2
    thresholds: Mapping[str, ScoreThresholds] = field(default_factory=dict)


@dataclass(frozen=True)
class HtlConfig:
    """One variant of HTL.

    Attributes:
        name: The method name, as given to `--method` and stored in the model file.
        feature_set: The features of each body part.
        fragment_lengths: Candidate fragment lengths, in poses. A learned readout uses only the first.
        strides: Tick intervals at which each fragment is sampled.
        debounce: Thresholds that turn scores into segments.
        readout: Hyperparameters of the learned readout, or None for binary part selection and one threshold.
        selects_parts: If False, every action is matched on the whole body.
        adapts_to_target: If False, body parts and peak key poses are selected on the source.
    """

    name: str
    feature_set: FeatureSet
    fragment_lengths: tuple[int, ...]
    strides: tuple[int, ...] = (1,)
    debounce: Debounce = Debounce()  # noqa: RUF009 (a named tuple is immutable)
    readout: ReadoutConfig | None = None
    selects_parts: bool = True
    adapts_to_target: bool = True

    def double_time_scale(self) -> HtlConfig:
        """Return a copy for slow gestures, with the strides, `open_after` and `rest_ticks` doubled."""
        debounce = self.debounce._replace(
            open_after=2 * self.debounce.open_after, rest_ticks=2 * self.debounce.rest_ticks
        )
        return replace(self, strides=tuple(2 * stride for stride in self.strides), debounce=debounce)

    def specialize_for_actions(self, actions: Sequence[str]) -> HtlConfig:
        """Return a copy for `actions`. If none of them needs the legs, which trackers often guess, it ignores them."""
        if self.readout is None or not ARM_ACTIONS.union(TORSO_ACTIONS).issuperset(actions):
            return self
        is_handed = are_actions_handed(actions)
        readout = replace(
            self.readout,
            template_counts=HANDED_COUNTS if is_handed else TWO_ARM_COUNTS,
            direct_lags=(0, 1, 2, 4, 8, 12, 20),
            is_symmetric=not is_handed and set(map(mirror_name, actions)) == set(actions),
            hidden_unit_count=136,
            epoch_count=5,
            weight_decay=0.15,
            input_noise=0.15,
            part_dropout=0.0,
            hidden_dropout=0.25,
            thresholds=CAMERA_THRESHOLDS if self.feature_set is FeatureSet.IMAGE_PLANE else SKELETON_THRESHOLDS,
        )
        return replace(self, readout=readout)


THESIS_CONFIG = HtlConfig("htl-thesis", FeatureSet.ANGLES, fragment_lengths=(3, 5, 7, 10, 13))
GAME_CONFIG = HtlConfig(
    "htl",
    FeatureSet.DIRECTIONS,
    fragment_lengths=(6,),
    strides=(1, 4),
    debounce=Debounce(close_below=-1.5, due_above=-0.75, open_after=2, close_after=2, rest_ticks=9, exclusive=False),
    readout=ReadoutConfig(),
)
CAMERA_CONFIG = replace(
    GAME_CONFIG,
    name="htl-camera",
    feature_set=FeatureSet.IMAGE_PLANE,
    debounce=GAME_CONFIG.debounce._replace(due_above=-2.0),  # announces earlier, to hide a camera's latency
)
ABLATION_CONFIGS = (
    replace(THESIS_CONFIG, name="psm", selects_parts=False, adapts_to_target=False),
    replace(THESIS_CONFIG, name="bpm", adapts_to_target=False),
    replace(THESIS_CONFIG, name="tlm", selects_parts=False),
)
PRESETS = {config.name: config for config in (GAME_CONFIG, CAMERA_CONFIG, THESIS_CONFIG, *ABLATION_CONFIGS)}
