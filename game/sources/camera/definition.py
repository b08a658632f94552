"""The camera's entry in the sensor registry."""

from game.sources.camera.diagnostics import run_diagnostics
from game.sources.camera.sensor import CameraSensor
from game.sources.sensor_definition import SensorDefinition

CAMERA: SensorDefinition[CameraSensor] = SensorDefinition(
    name="camera",
    title="Camera",
    create_sensor=CameraSensor,
    run_diagnostics=run_diagnostics,
    get_image_source=lambda camera: camera,
    model_kind="camera",
)
