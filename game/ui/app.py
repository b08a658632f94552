"""Entry points of the UI. Slow modules are imported inside functions, after the first frame is on screen."""

from __future__ import annotations

import gc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from game.sources.camera.definition import CAMERA
from game.sources.camera.protocol import CameraSource
from game.sources.sensors import SensorSelector
from game.sports import get_sport, list_sport_names, list_sports
from game.ui.preloader import Preloader, PreloadTask
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.camera_consent import open_camera_setup
from game.ui.screens.home import HomeScreen
from game.ui.screens.loading import LoadingScreen, push_when_loaded
from game.ui.window import show_frames
from recognizer.clip import ModelKind
from recognizer.errors import make_file_error
from recognizer.protocols import Model
from recognizer.skeleton import RATE_HZ

if TYPE_CHECKING:
    from game.loop import MatchLoop

RESULTS_TIMEOUT_S = 10.0  # `watch_match` closes the window after showing the results for this long
WARM_UP_MATCH_S = 0.5
SLOW_MODULES = ("game.ui.screens.sport_selection", "game.ui.screens.profiles", "game.ui.screens.recordings")


def run_game(model_path: Path | None = None, camera_source: CameraSource = None) -> None:
    """Open the home screen with every registered sensor, and run until the player quits.

    Args:
        model_path: A model file to use in each sport that shares an action with it.
        camera_source: If given, the only sensor is this camera, video file or FIFO.

    Raises:
        InputError: If the model is unreadable or matches no sport, or no window can be opened.
    """
    model_overrides = _load_model_overrides(model_path) if model_path else {}
    with closing(SensorSelector(None if camera_source is None else [CAMERA])) as sensors:
        stack = ScreenStack(sensors, camera_source=camera_source)
        stack.push_screen(HomeScreen(stack, Preloader(list_preload_tasks()), model_overrides))
        camera = None if camera_source is None else stack.camera
        if camera and (not camera.is_permitted or camera.needs_models):
            open_camera_setup(stack, camera)
        for _ in show_frames(stack):
            pass


def open_screen(create_screen: Callable[[ScreenStack], Screen]) -> None:
    """Show one screen in a window without sensor input, until that screen closes."""
    for _ in show_frames(_create_stack(create_screen)):
        pass


def watch_match(
    loop: MatchLoop,
    screenshot_directory: Path | None = None,
    create_screen: Callable[[ScreenStack], Screen] | None = None,
) -> None:
    """Show a match and then its results in a window.

    Args:
        loop: The match to show.
        screenshot_directory: If given, screenshots are saved there during the match.
        create_screen: Creates the screen that shows the match. Defaults to a `MatchScreen` of `loop`.

    Raises:
        InputError: If no window can be opened or a screenshot cannot be written.
    """
    from game.ui.screens.match import MatchScreen
    from game.ui.screens.results import ResultsScreen
    from game.ui.screenshots import ScreenshotWriter

    writer = ScreenshotWriter(screenshot_directory) if screenshot_directory else None
    stack = _create_stack(create_screen or partial(MatchScreen, loop=loop))
    for screen in show_frames(stack):
        if writer and not isinstance(screen, LoadingScreen):
            writer.capture_if_due(stack)
        if isinstance(screen, ResultsScreen) and screen.age_s > RESULTS_TIMEOUT_S:
            stack.close()


def save_screenshots(
    loop: MatchLoop, output_directory: Path, create_screen: Callable[[ScreenStack], Screen] | None = None
) -> None:
    """Run a match to its end without a window or sound, saving screenshots in `output_directory`.

    `create_screen` is as for `watch_match`.

    Raises:
        InputError: If `output_directory` cannot be created or written to.
    """
    from game.ui.screens.match import MatchScreen
    from game.ui.screenshots import ScreenshotWriter

    writer = ScreenshotWriter(output_directory)
    stack = ScreenStack(is_muted=True)
    stack.push_screen(create_screen(stack) if create_screen else MatchScreen(stack, loop))
    while not writer.is_done:
        stack.advance_time(1 / RATE_HZ)
        writer.capture_if_due(stack)


def list_preload_tasks() -> list[PreloadTask]:
    """Return tasks that import and compile everything that would otherwise stall a frame during play."""
    sports = list_sports()
    return [
        *(PreloadTask("Opening the hall", partial(import_module, module)) for module in SLOW_MODULES),
        PreloadTask("Turning on the lights", _precompile_renderer),
        *(PreloadTask("Briefing the computer", sport.precompile) for sport in sports if sport.precompile),
        PreloadTask("Polishing the trophy", _precompile_signature_detector),
        *(PreloadTask("Teaching the referee", partial(_preload_sport, sport.name)) for sport in sports),
        PreloadTask("Sweeping up", gc.freeze),  # otherwise a full collection scans numba's objects during a match
    ]


def _precompile_renderer() -> None:
    from game.ui.scene import precompile_renderer

    precompile_renderer()


def _precompile_signature_detector() -> None:
    from game.signature import precompile_kernels

    precompile_kernels()


def _preload_sport(sport: str) -> None:
    from game.demo import create_demo_loop
    from game.ui.screens.sport_selection import preload_card_image

    for model_kind in get_args(ModelKind):
        model = get_sport(sport).load_model(model_kind)
        create_demo_loop(sport, model=model).advance_time(WARM_UP_MATCH_S)
        model.get_part_weights()
    preload_card_image(sport)


def _create_stack(create_screen: Callable[[ScreenStack], Screen]) -> ScreenStack:
    stack = ScreenStack()
    push_when_loaded(stack, Preloader(list_preload_tasks()), partial(create_screen, stack))
    return stack


def _load_model_overrides(path: Path) -> dict[str, Model]:
    """Load the model at `path`, and return it under the name of each sport that shares an action with it."""
    from recognizer.models import load_model

    model = load_model(path)
    overrides = {sport.name: model for sport in list_sports() if not sport.rules.actions.isdisjoint(model.actions)}
    if not overrides:
        sport_names, actions = " or ".join(list_sport_names()), ", ".join(model.actions)
        raise make_file_error(path, f"recognizes no action of {sport_names}; its actions are {actions}")
    return overrides
