"""The command-line entry point. Each command imports its slow dependencies when it runs, to keep startup fast."""

import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from game.commands.adapt import adapt_to_player
from game.commands.demo import run_demo
from game.commands.detect import detect_events
from game.commands.doctor import CameraOption, run_doctor
from game.commands.evaluate import evaluate_method
from game.commands.export import export_clips
from game.commands.fetch_models import fetch_models
from game.commands.options import ModelOption, RegistryChoiceCommand
from game.commands.replay import replay_file
from game.commands.review import review_file
from game.commands.train import train_model
from recognizer.errors import InputError


class RootCommandGroup(TyperGroup):
    """Keeps the traceback of an `EOFError`, which Typer would report as a cancelled prompt with only "Aborted!"."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except EOFError as error:
            raise RuntimeError(f"unexpected end of file: {error}") from error


app = typer.Typer(cls=RootCommandGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for name, function in (
    ("demo", run_demo),
    ("replay", replay_file),
    ("review", review_file),
    ("export", export_clips),
    ("detect", detect_events),
    ("train", train_model),
    ("adapt", adapt_to_player),
    ("evaluate", evaluate_method),
    ("doctor", run_doctor),
    ("fetch-models", fetch_models),
):
    app.command(name, cls=RegistryChoiceCommand)(function)


@app.callback(invoke_without_command=True)
def launch_game(context: typer.Context, model_path: ModelOption = None, camera_source: CameraOption = None) -> None:
    """Two-player boxing and table tennis by webcam, Kinect or keyboard. With no command, opens the game."""
    if context.invoked_subcommand is None:
        from game.sources.camera.sensor import parse_camera_source
        from game.ui.app import run_game

        run_game(model_path, None if camera_source is None else parse_camera_source(camera_source))
    elif camera_source is not None:
        raise typer.BadParameter("it applies to the game, or goes after `doctor`", param_hint="--camera")
    elif model_path:
        raise typer.BadParameter(f"put it after `{context.invoked_subcommand}`", param_hint="--model")
    else:
        import game.sources.camera.video_format  # noqa: F401  (registers the format)


def main() -> None:
    """Run the command line. An `InputError` is printed to stderr as one line, with exit status 1."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout is reserved for JSON Lines
    try:
        app(prog_name="counterpunch")
    except InputError as error:
        sys.exit(str(error))
