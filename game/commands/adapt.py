"""`counterpunch adapt`."""

from functools import partial
from typing import Annotated

import typer

from game.commands.options import DataArgument, SportOption, add_read_options
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.progress import show_progress_bars


@add_read_options
def adapt_to_player(
    data_paths: DataArgument,
    sport: SportOption,
    player_name: Annotated[str, typer.Option("--player", help="The profile to create or update.")],
    side: Annotated[
        int | None, typer.Option("--side", min=1, max=2, help="The player's number, in files that do not name them.")
    ] = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Adapt the shipped model to a player, from their recordings, or labelled clips or videos."""
    from game.annotation.attribution import select_player_clips
    from game.profiles import adapt_profile
    from recognizer.formats import read_clips
    from recognizer.training.labels import select_labeled_clips

    read_path = partial(read_clips, puppets=True, options=read_options, cache={})
    clips = [clip for path in data_paths for clip in read_path(path)]  # a video shows its own progress bar
    sources, player_clips = zip(*select_player_clips(clips, player_name, side), strict=True)
    with show_progress_bars() as progress:
        progress("Adapting", 0)
        result = adapt_profile(player_name, sport, select_labeled_clips(player_clips), sources)
        progress("Adapting", 1)
    typer.echo(result.message, err=True)
    raise typer.Exit(0 if result.is_saved else 1)
