"""`counterpunch train`."""

from pathlib import Path
from typing import Annotated

import typer

from game.commands.options import (
    ActionsOption,
    DataArgument,
    MethodOption,
    NegativesOption,
    SourceOption,
    add_read_options,
)
from recognizer.clip import CAMERA_KIND
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.progress import show_progress_bars


@add_read_options
def train_model(
    data_paths: DataArgument,
    output_path: Annotated[Path, typer.Option("--out", help="The model file to write.")],
    method: MethodOption = "htl",
    source_paths: SourceOption = None,
    actions: ActionsOption = None,
    negative_paths: NegativesOption = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Train a model on labelled clips or videos. For HTL, DATA is the target domain."""
    from game.commands.training_data import read_training_data
    from recognizer.methods import train
    from recognizer.models import validate_model_output_path

    validate_model_output_path(output_path)
    data = read_training_data(data_paths, source_paths, negative_paths, actions, read_options)
    with show_progress_bars() as progress:
        model = train(data.target_clips, method, data.source_clips, data.actions, progress)
    model.save(output_path)
    typer.echo(f"Saved {output_path}: {', '.join(model.actions)}", err=True)
    if model.model_kind != CAMERA_KIND and any(clip.model_kind == CAMERA_KIND for clip in data.target_clips):
        typer.echo(f"--method {method} gives a skeleton model. To use a model on camera input, choose htl.", err=True)
