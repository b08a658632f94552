"""`counterpunch review`."""

from pathlib import Path
from typing import Annotated

import typer

from game.commands.options import ModelOption, OptionalSportOption, add_read_options
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions


@add_read_options
def review_file(
    path: Annotated[Path, typer.Argument(help="A recording, skeleton file or video.", metavar="FILE")],
    sport: OptionalSportOption = None,
    model_path: ModelOption = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Open a file in the label editor. Corrections are saved separately, and the file is never modified."""
    from game.annotation.review import ReviewSession
    from game.ui.app import open_screen
    from game.ui.screens.review import ReviewScreen

    session = ReviewSession(path, sport, model_path, read_options)
    open_screen(lambda stack: ReviewScreen(stack, session))
    if session.has_unsaved_changes:  # retry the failed save, so that its error is printed in the terminal
        session.save_labels()
    if session.copy_reason:
        typer.echo(f"{session.copy_reason}. A corrected copy is in {session.saved_path}", err=True)
    elif session.saved_path:
        typer.echo(f"The corrections are in {session.saved_path}", err=True)
