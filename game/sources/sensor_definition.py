"""The description of one kind of sensor. `game.sources.sensors` holds the registry."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from game.sources.base import Sensor
from game.sources.diagnostics import CheckResult, DiagnosticContext, run_generic_diagnostics
from game.sources.images import ImageSource
from recognizer.clip import ModelKind

SensorT = TypeVar("SensorT", bound=Sensor)


@dataclass(frozen=True)
class SensorDefinition(Generic[SensorT]):
    """Everything that the game and `doctor` need to use one kind of sensor.

    Attributes:
        name: Unique registry key.
        title: Name shown to players, as in "Waiting for the <title>".
        create_sensor: Opens the sensor without blocking. A missing device is reported through `Sensor.problem`,
            not raised.
        run_diagnostics: Yields the results that `doctor` prints for an open sensor. The default checks frame
            arrival, frame rate and play space.
        get_image_source: Returns the image streams of an open sensor, or is None if the sensor has none.
        model_kind: Selects the models and profiles: "skeleton" for measured 3D joints, "camera" for lifted landmarks.
    """

    name: str
    title: str
    create_sensor: Callable[[], SensorT]
    run_diagnostics: Callable[[SensorT, DiagnosticContext], Iterable[CheckResult]] = run_generic_diagnostics
    get_image_source: Callable[[SensorT], ImageSource] | None = None
    model_kind: ModelKind = "skeleton"
