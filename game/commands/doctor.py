"""The `doctor` command."""

from __future__ import annotations

import time
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from game.sources.base import Sensor
    from game.sources.diagnostics import CheckResult
    from game.sources.sensors import SensorDefinition

STATUS_COLORS = {"ok": "green", "note": "yellow", "fix": "red"}

CameraOption = Annotated[
    str | None, typer.Option("--camera", metavar="INDEX|VIDEO", help="Use only this camera, or this video or FIFO.")
]


def run_doctor(camera_source: CameraOption = None) -> None:
    """Check each sensor's software, connection, frame rate and play space, and say what to do."""
    from game.sources.camera.definition import CAMERA
    from game.sources.camera.sensor import parse_camera_source
    from game.sources.sensors import list_sensors

    if camera_source is None:
        reports = [(each.title, _diagnose_sensor(each, each.create_sensor())) for each in list_sensors()]
    else:
        source, camera = parse_camera_source(camera_source), CAMERA.create_sensor()
        camera.open_source(source)
        reports = [(CAMERA.title, _diagnose_sensor(CAMERA, camera))]
    has_sending_sensor = any(_is_sending(results) for _, results in reports)
    for title, results in reports:
        if len(reports) > 1:
            typer.secho(title, bold=True)
        is_optional = has_sending_sensor and not _is_sending(results)  # the game requires only one sensor
        for result in results:
            _print_result(result._replace(status="note") if is_optional and result.status == "fix" else result)
    raise typer.Exit(0 if any(_has_passed(results) for _, results in reports) else 1)


def _diagnose_sensor(definition: SensorDefinition, sensor: Sensor) -> list[CheckResult]:
    """Run the checks of `sensor`, and close it."""
    from game.sources.diagnostics import DiagnosticContext

    context = DiagnosticContext(definition.title, time.sleep, partial(typer.echo, err=True))
    with closing(sensor):
        return list(definition.run_diagnostics(sensor, context))


def _has_passed(results: list[CheckResult]) -> bool:
    statuses = {result.status for result in results}
    return "ok" in statuses and "fix" not in statuses


def _is_sending(results: list[CheckResult]) -> bool:
    return _has_passed(results) or any(result[:2] == ("ok", "Sensor") for result in results)


def _print_result(result: CheckResult) -> None:
    status = typer.style(result.status.ljust(4), fg=STATUS_COLORS[result.status])
    typer.echo(f"{status}  {result.subject:<10}  {result.text}")
