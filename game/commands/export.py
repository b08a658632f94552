"""`counterpunch export`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from game.commands.options import FormatOption, add_read_options
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions


@add_read_options
def export_clips(
    input_path: Annotated[
        Path, typer.Argument(help="A recording, skeleton file or video, or a directory of them.", metavar="IN")
    ],
    output_path: Annotated[
        Path, typer.Argument(help="A clip (.npz), labels (.csv) or a new G3D directory.", metavar="OUT")
    ],
    format_name: FormatOption = None,
    include_names: Annotated[
        bool, typer.Option("--names/--no-names", help="Keep the players' names, or replace them with pseudonyms.")
    ] = True,
    include_images: Annotated[
        bool,
        typer.Option("--pictures/--no-pictures", help="Include recorded colour and depth images in a G3D directory."),
    ] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it is a file.")] = False,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Convert any supported input to a clip, a G3D directory or a table of labels."""
    from game.recording import export

    # The default handler would skip the removal of partial output.
    previous_handler = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        clips = export.export_clips(
            input_path, output_path, format_name, include_names, include_images, overwrite, read_options
        )
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    frame_count = sum(len(clip.time_s) for clip in clips)
    label_count = sum(len(clip.labels) for clip in clips)
    typer.echo(f"{output_path}: {label_count} labels of {frame_count} frames", err=True)
    if any(output_path.glob("**/Colour/")):
        typer.echo("The exported images show everyone who was in the room. --no-pictures omits them.", err=True)
