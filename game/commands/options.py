"""The arguments and options that several commands share, and the options whose choices come from a registry."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from recognizer.formats.options import ReadOptions
from recognizer.preprocessing.conventions import METRES_PER_UNIT, SECONDS_PER_UNIT


def _list_sport_choices() -> Sequence[str]:
    from game.sports import list_sport_names

    return list_sport_names()


def _list_format_choices() -> Sequence[str]:
    from recognizer.formats.registry import list_export_format_names

    return list_export_format_names()


def _get_default_sport() -> str:
    return _list_sport_choices()[0]


def _parse_choice(value: str, choices: Sequence[str], normalize: Callable[[str], str] = str) -> str:
    for choice in choices:
        if normalize(choice) == normalize(value):
            return choice
    raise typer.BadParameter(f"{value!r} is not one of {', '.join(map(repr, choices))}.")


def _parse_sport(value: str) -> str:
    return _parse_choice(value, _list_sport_choices(), normalize=str.casefold)


def _parse_format(value: str) -> str:
    return _parse_choice(value, _list_format_choices())


_CHOICES_BY_FLAG = {"--sport": _list_sport_choices, "--to": _list_format_choices}


class RegistryChoiceCommand(TyperCommand):
    """A command that lists the current choices of `--sport` and `--to` in its help and usage errors.

    A `Literal` annotation would fix the choices at import time, and so omit anything that is registered later.
    """

    def format_help(self, ctx: Any, formatter: Any) -> None:
        for parameter in self.params:
            if list_choices := _CHOICES_BY_FLAG.get(parameter.opts[0]):
                parameter.metavar = f"<{'|'.join(list_choices())}>"
                if callable(parameter.default):
                    parameter.default = parameter.default()
        super().format_help(ctx, formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except typer.BadParameter as error:
            # The error for a missing option has no message of its own.
            if not error.message and error.param and (list_choices := _CHOICES_BY_FLAG.get(error.param.opts[0])):
                error.message = f"Choose from: {', '.join(list_choices())}"
            raise


_SPORT_HELP = "The sport whose model and rules to use."
_SPORT_OPTION = typer.Option("--sport", parser=_parse_sport, help=_SPORT_HELP)

SportOption = Annotated[str, _SPORT_OPTION]
OptionalSportOption = Annotated[str | None, _SPORT_OPTION]
DefaultSportOption = Annotated[
    str, typer.Option("--sport", parser=_parse_sport, default_factory=_get_default_sport, help=_SPORT_HELP)
]
FormatOption = Annotated[
    str | None, typer.Option("--to", parser=_parse_format, help="The output format. Default: inferred from OUT.")
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", help="A model file from `train`, to use instead of the shipped model.")
]
HeadlessOption = Annotated[bool, typer.Option("--headless", help="Open no window, and print the result as JSON.")]
ScreenshotsOption = Annotated[
    Path | None, typer.Option("--screenshots", help="Save screenshots of the match in this directory.")
]
DataArgument = Annotated[list[Path], typer.Argument(help="Labelled files, or directories of them.", metavar="DATA...")]
MethodOption = Annotated[
    str, typer.Option("--method", help="htl, htl-camera, htl-thesis, or another method from docs/recognizer.md.")
]
SourceOption = Annotated[
    list[Path] | None, typer.Option("--source", help="Simple, clean examples, from which HTL learns its templates.")
]
ActionsOption = Annotated[list[str] | None, typer.Option("--action", help="Use only this action. May be repeated.")]
NegativesOption = Annotated[
    list[Path] | None, typer.Option("--negatives", help="Files that contain none of the actions. May be repeated.")
]

_AXES_HELP = "The file's axes that point right, up and away from the sensor, such as --axes=x,z,-y."
_READ_OPTION_BY_FIELD = {
    "axes": Annotated[str | None, typer.Option("--axes", metavar="X,Y,Z", help=_AXES_HELP)],
    "length_unit": Annotated[
        str | None, typer.Option("--units", metavar=f"<{'|'.join(METRES_PER_UNIT)}>", help="The unit of positions.")
    ],
    "time_unit": Annotated[
        str | None, typer.Option("--time-units", metavar=f"<{'|'.join(SECONDS_PER_UNIT)}>", help="The unit of times.")
    ],
    "rate_hz": Annotated[
        float | None, typer.Option("--rate", metavar="HZ", help="The true frame rate, such as 60 for some CMU trials.")
    ],
}


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the `read_options: ReadOptions` parameter of `command` with one command-line option per field."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        read_options = ReadOptions(**{name: arguments.pop(name, None) for name in _READ_OPTION_BY_FIELD})
        command(**arguments, read_options=read_options)

    parameters = [
        parameter
        for parameter in inspect.signature(command, eval_str=True).parameters.values()
        if parameter.name != "read_options"
    ]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READ_OPTION_BY_FIELD.items()
    ]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
