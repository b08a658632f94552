"""The registry of recognition methods, and the training entry point."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.events import Outcome
from recognizer.progress import ProgressCallback, ignore_progress
from recognizer.protocols import Model
from recognizer.training.labels import select_labeled_clips

Trainer: TypeAlias = Callable[[str, Sequence[Clip], Sequence[Clip], Sequence[str], ProgressCallback], Model]
ModelLoader: TypeAlias = Callable[[Mapping[str, np.ndarray], Mapping[str, Any]], Model]


@dataclass(frozen=True)
class MethodDefinition:
    """The entry points of a method, as `module:attribute` references.

    They are imported on demand, so that loading a model imports neither the training dependencies nor other methods.

    Attributes:
        trainer: A `Trainer`, called with `(method, target_clips, source_clips, actions, progress)`.
        loader: A `ModelLoader`, called with the `(arrays, meta)` of a model file. It raises `ValueError` or `KeyError`
            if they are invalid.
    """

    trainer: str
    loader: str

    def import_trainer(self) -> Trainer:
        """Import and return the training function."""
        return resolve_name(self.trainer)

    def import_loader(self) -> ModelLoader:
        """Import and return the model loading function."""
        return resolve_name(self.loader)


# A key is both a `--method` value and the `method` field of a model file.
METHODS: dict[str, MethodDefinition] = {
    **dict.fromkeys(
        ("htl", "htl-camera", "htl-thesis", "psm", "bpm", "tlm"),
        MethodDefinition("recognizer.htl.training:train_model", "recognizer.htl.model:HtlModel.from_arrays"),
    ),
    "cstm": MethodDefinition("recognizer.cstm.training:train_model", "recognizer.cstm.model:CstmModel.from_arrays"),
    **dict.fromkeys(
        ("dfs", "forest", "adaboost"),
        MethodDefinition("recognizer.trees.training:train_model", "recognizer.trees.model:TreeModel.from_arrays"),
    ),
    **dict.fromkeys(
        ("exemplar", "exemplar-motion"),
        MethodDefinition(
            "recognizer.exemplar.training:train_model", "recognizer.exemplar.model:ExemplarModel.from_arrays"
        ),
    ),
}


def train(
    clips: Sequence[Clip],
    method: str = "htl",
    source: Sequence[Clip] = (),
    actions: Sequence[str] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Model:
    """Train a model. The result is deterministic on a given machine.

    Args:
        clips: Labeled clips of the target domain. Clips that score none of `actions` are skipped, with a logged
            warning if they have no label data. A fully labeled clip scores all of `actions`.
        method: A key of `METHODS`.
        source: Clips of the source domain. HTL learns its templates from them; other methods pool them with `clips`.
        actions: The actions to learn. Defaults to `list_labeled_actions(clips)`.
        progress: Receives progress reports.

    Raises:
        InputError: If `method` is unknown, or an action has no usable training example.
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    clips, source = select_labeled_clips(clips), select_labeled_clips(source)
    actions = tuple(actions or list_labeled_actions(clips))
    clips, source = ([clip.resolve_scored(actions) for clip in domain] for domain in (clips, source))
    target = [clip for clip in clips if clip.scored.intersection(actions)]
    return METHODS[method].import_trainer()(method, target, source, actions, progress)


def list_labeled_actions(clips: Sequence[Clip]) -> list[str]:
    """Return the sorted names of the actions that are both labeled and scored in `clips`, excluding interactions.

    Raises:
        InputError: If there is no such action.
    """
    labeled = {label.action for clip in clips for label in clip.labels if label.by != "rule"} - {Outcome.ATTACK}
    actions = labeled & {action for clip in clips for action in clip.resolve_scored(labeled).scored}
    if not actions:
        raise InputError("the clips have no labels, or none of an action listed in `scored`; see docs/formats.md")
    return sorted(actions)
