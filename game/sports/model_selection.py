"""Selection of each player's model by the kind of their poses."""

from pathlib import Path

from game.sports.definition import SportDefinition
from recognizer.clip import CAMERA_KIND, Clip, ModelKind
from recognizer.errors import make_file_error
from recognizer.formats.players import get_player_model_kinds
from recognizer.protocols import Model

TRAINING_ADVICE: dict[ModelKind, str] = {
    "skeleton": "train one on skeleton files only",
    CAMERA_KIND: "train one with --method htl-camera",
}


def validate_model_kind(
    definition: SportDefinition | None, model: Model, model_kind: ModelKind, source: Path | str, model_path: Path | None
) -> None:
    """Check that a model that the user chose suits an input.

    Args:
        definition: The input's sport. If None, the kinds must be equal.
        model: The chosen model.
        model_kind: The kind of the input's poses.
        source: The input's name, for the message.
        model_path: The model's file, for the message.

    Raises:
        InputError: If it does not.
    """
    if not (definition.accepts_model(model, model_kind) if definition else model.model_kind == model_kind):
        raise make_file_error(
            source,
            f"has {model_kind} poses, but {model_path or 'the given model'} is a {model.model_kind} model. "
            f"Omit the model, or {TRAINING_ADVICE[model_kind]}.",
        )


def select_clip_models(
    definition: SportDefinition, clip: Clip, model: Model | None = None, model_path: Path | None = None
) -> list[Model]:
    """Return a model for each player of `clip`: `model` where it suits their poses, or else the sport's own.

    Raises:
        InputError: If `model` does not suit `clip.model_kind`. The message names `model_path`.
    """
    if model:
        validate_model_kind(definition, model, clip.model_kind, clip.name, model_path)
    return [
        model if model and definition.accepts_model(model, kind) else definition.load_model(kind)
        for kind in get_player_model_kinds(clip)
    ]
