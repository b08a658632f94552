"""`counterpunch replay`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from game import __version__
from game.commands.console import print_json
from game.commands.options import HeadlessOption, ModelOption, OptionalSportOption, ScreenshotsOption, add_read_options
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions

if TYPE_CHECKING:
    from game.recording.playback import Playback

MAX_PRINTED_DIFFERENCES = 20
TAIL_DIFFERENCE_COUNT = 4  # a truncated list keeps this many lines from its end


@add_read_options
def replay_file(
    path: Annotated[Path, typer.Argument(help="A recording, or a two-player skeleton file or video.", metavar="FILE")],
    sport: OptionalSportOption = None,
    is_headless: HeadlessOption = False,
    screenshot_directory: ScreenshotsOption = None,
    model_path: ModelOption = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Play a file through the game. A recording shows its result as played, and exits with 1 if its replay differs."""
    from game.recording.playback import open_playback

    playback = open_playback(path, sport, model_path, read_options)
    if screenshot_directory or not is_headless:
        from game.ui.app import save_screenshots, watch_match
        from game.ui.screens.playback import PlaybackScreen

        create_screen = partial(PlaybackScreen, playback=playback)
        if is_headless and screenshot_directory:
            save_screenshots(playback.loop, screenshot_directory, create_screen if playback.differences else None)
        else:
            watch_match(playback.loop, screenshot_directory, create_screen)
    match = playback.run_to_end()
    has_differences = _report_differences(playback)
    if is_headless:
        recorded_summary = playback.recording.summary if playback.recording and not model_path else None
        print_json(recorded_summary if has_differences and recorded_summary else match.get_summary())
    if has_differences and not model_path:
        raise typer.Exit(1)


def _report_differences(playback: Playback) -> bool:
    """Print to stderr how the replay differs from its recording, if it has one, and return whether it differs."""
    if not (recording := playback.recording):
        return False
    if not recording.is_complete:
        typer.echo(f"{recording.path}: is truncated; replaying up to its last complete chunk.", err=True)
    if not (lines := playback.differences):
        return False
    typer.echo(f"{recording.path}: the replay differs from the recording in {len(lines)} ways:", err=True)
    if (omitted_count := len(lines) - MAX_PRINTED_DIFFERENCES) > 1:
        head = lines[: MAX_PRINTED_DIFFERENCES - TAIL_DIFFERENCE_COUNT]
        lines = [*head, f"({omitted_count} more)", *lines[-TAIL_DIFFERENCE_COUNT:]]
    typer.echo("\n".join(f"  {line}" for line in lines), err=True)
    if not playback.has_model_override:
        recorded_version = recording.header.program_version or "0.1.0"  # the only release that stored no version
        versions = f"Recorded by version {recorded_version}, replayed by {__version__}."
        typer.echo(f"{versions} The result shown is as played.", err=True)
    return True
