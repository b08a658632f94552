"""The sensor registry, and selection of the active sensor."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from typing import cast

from game.frames import SensorFrame
from game.sources.base import SelectiveSensor, Sensor
from game.sources.camera.definition import CAMERA
from game.sources.images import ImageSource
from game.sources.kinect.definition import KINECT
from game.sources.sensor_definition import SensorDefinition, SensorT

__all__ = ["SensorDefinition", "SensorSelector", "list_sensors", "register_sensor", "unregister_sensor"]

_DEFINITIONS: dict[str, SensorDefinition] = {}


def register_sensor(definition: SensorDefinition) -> None:
    """Make a sensor available to the game and to `doctor`.

    Raises:
        ValueError: If `definition.name` is already registered.
    """
    if definition.name in _DEFINITIONS:
        raise ValueError(f"sensor name {definition.name!r} is already registered; call unregister_sensor first")
    _DEFINITIONS[definition.name] = definition


def unregister_sensor(name: str) -> None:
    """Remove a sensor from the registry. Selectors that have already opened it are unaffected.

    Raises:
        ValueError: If `name` is not registered.
    """
    if name not in _DEFINITIONS:
        raise ValueError(f"sensor name {name!r} is not registered; registered names: {list(_DEFINITIONS)}")
    del _DEFINITIONS[name]


def list_sensors() -> tuple[SensorDefinition, ...]:
    """Return the registered sensors in registration order."""
    return tuple(_DEFINITIONS.values())


class SensorSelector:
    """A `Sensor` that opens several sensors and forwards the active one.

    The first sensor is active initially. An earlier sensor replaces the active one as soon as it delivers frames; a
    later one does so only while the active sensor reports a problem and has no frames left.

    Args:
        definitions: The sensors to open. Defaults to every registered sensor.

    Attributes:
        is_locked: Whether the active sensor stays active regardless. Set it for a match, whose models suit one sensor.

    Raises:
        ValueError: If there is no sensor to open.
    """

    def __init__(self, definitions: Iterable[SensorDefinition] | None = None) -> None:
        self._definitions = list_sensors() if definitions is None else tuple(definitions)
        if not self._definitions:
            raise ValueError("SensorSelector requires at least 1 sensor definition, got 0")
        with ExitStack() as exit_stack:
            self._sensors: list[Sensor] = [
                exit_stack.enter_context(closing(definition.create_sensor())) for definition in self._definitions
            ]
            self._exit_stack = exit_stack.pop_all()
        self._active_index = 0
        self.is_locked = False

    @property
    def definition(self) -> SensorDefinition:
        """The definition of the active sensor."""
        return self._definitions[self._active_index]

    @property
    def image_source(self) -> ImageSource | None:
        """The image streams of the active sensor, or None if it has none."""
        get_image_source = self.definition.get_image_source
        return get_image_source(self._sensors[self._active_index]) if get_image_source else None

    @property
    def problem(self) -> str | None:
        return self._sensors[self._active_index].problem

    def find_sensor(self, definition: SensorDefinition[SensorT]) -> SensorT | None:
        """Return the sensor that was opened from `definition`, if any."""
        sensors = (sensor for each, sensor in zip(self._definitions, self._sensors, strict=True) if each is definition)
        return cast(SensorT | None, next(sensors, None))

    def select_sensor(self, definition: SensorDefinition) -> None:
        """Make the sensor of `definition` active, so that its problem is reported until another one delivers frames."""
        self._active_index = self._definitions.index(definition)

    def set_players(self, body_ids: frozenset[int], is_seeking_players: bool) -> None:
        """Implement `SelectiveSensor`. The ids mean nothing to an inactive sensor."""
        for index, sensor in enumerate(self._sensors):
            if isinstance(sensor, SelectiveSensor):
                is_active = index == self._active_index
                sensor.set_players(body_ids if is_active else frozenset(), is_seeking_players or not is_active)

    def poll(self) -> Sequence[SensorFrame]:
        # Inactive sensors are drained too, so that a switch does not deliver stale frames.
        batches = [sensor.poll() for sensor in self._sensors]
        first_index = next((index for index, batch in enumerate(batches) if batch), self._active_index)
        if not self.is_locked and (first_index < self._active_index or self.problem):
            self._active_index = first_index
        return batches[self._active_index]

    def close(self) -> None:
        """Close every sensor."""
        self._exit_stack.close()


register_sensor(KINECT)
register_sensor(CAMERA)
