"""`counterpunch demo`."""

from pathlib import Path
from typing import Annotated

import typer

from game.commands.console import print_json
from game.commands.options import DefaultSportOption, HeadlessOption, ModelOption, ScreenshotsOption
from recognizer.errors import make_file_error


def run_demo(
    sport: DefaultSportOption,
    is_headless: HeadlessOption = False,
    seed: Annotated[int, typer.Option("--seed", help="The random seed. The same seed gives the same match.")] = 0,
    is_realtime: Annotated[
        bool, typer.Option("--realtime", help="With --headless, run at a sensor's frame rate.")
    ] = False,
    recording_path: Annotated[
        Path | None, typer.Option("--record", help="Record the match in this new .match file.")
    ] = None,
    screenshot_directory: ScreenshotsOption = None,
    model_path: ModelOption = None,
) -> None:
    """Run a full match between two computer players."""
    from game.demo import create_demo_loop
    from game.recording.recorder import start_recording
    from game.sources.throttle import ThrottledSource
    from game.sports import get_sport, load_sport_model
    from game.sports.model_selection import validate_model_kind
    from recognizer.formats import is_recording

    if recording_path and not is_recording(recording_path):
        raise make_file_error(recording_path, "--record requires a file name that ends in .match")
    model = load_sport_model(sport, model_path)
    validate_model_kind(get_sport(sport), model, "skeleton", "a computer player", model_path)
    loop = create_demo_loop(sport, seed, model)
    recorder = start_recording(loop, recording_path) if recording_path else None
    if is_realtime and is_headless:
        loop.source = ThrottledSource(loop.source)
    if screenshot_directory or not is_headless:
        from game.ui.app import save_screenshots, watch_match

        if is_headless and screenshot_directory:
            save_screenshots(loop, screenshot_directory)
        else:
            watch_match(loop, screenshot_directory)
    if is_headless:
        print_json(loop.run_to_end().get_summary())
    loop.close()
    if recorder and recorder.problem:
        raise make_file_error(recorder.path, recorder.problem)
