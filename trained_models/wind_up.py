"""Training of the hard computer boxer's wind-up model. `python -m trained_models.wind_up CORPUS` rebuilds it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from recognizer.clip import Clip
from recognizer.cstm.model import CstmModel
from recognizer.cstm.training import train_cstm_model
from recognizer.formats import read_clips
from recognizer.preprocessing.features import FeatureSet
from recognizer.rules import PUNCHES
from trained_models import MODEL_DIRECTORY

DATASET_NAMES = ("machete", "g3d-fighting", "guard")


def train_wind_up_model(clips: Sequence[Clip]) -> CstmModel:
    """Train a CSTM model on `clips` and their mirror images, with one action per punch side and kind.

    A template averages its examples, and the average of a hook and an uppercut would match neither.
    """
    training_clips = [_split_punches_by_kind(variant) for clip in clips for variant in (clip, clip.mirror_sides())]
    actions = sorted({label.action for clip in training_clips for label in clip.labels})
    return train_cstm_model(training_clips, actions, feature_set=FeatureSet.DIRECTIONS)


def _split_punches_by_kind(clip: Clip) -> Clip:
    labels = tuple(
        replace(label, action=f"{label.action} {label.kind or 'plain'}") if label.action in PUNCHES else label
        for label in clip.labels
    )
    return replace(clip, labels=labels, scored=clip.scored | {label.action for label in labels})


def rebuild_model(corpus: Path, output_directory: Annotated[Path, typer.Option("--out")] = MODEL_DIRECTORY) -> None:
    """Rebuild wind-up.npz from the CORPUS directory."""
    clips = [clip for name in DATASET_NAMES for clip in read_clips(corpus / name)]
    train_wind_up_model(clips).save(output_directory / "wind-up.npz")


if __name__ == "__main__":
    typer.run(rebuild_model)
