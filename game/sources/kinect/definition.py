"""The Kinect's entry in the sensor registry."""

from game.sources.kinect.diagnostics import run_diagnostics
from game.sources.kinect.sensor import Kinect
from game.sources.sensor_definition import SensorDefinition

KINECT: SensorDefinition[Kinect] = SensorDefinition(
    name="kinect",
    title="Kinect",
    create_sensor=Kinect,
    run_diagnostics=run_diagnostics,
    get_image_source=lambda kinect: kinect,
    model_kind="skeleton",
)
