"""The Kinect v2.

Frames pass from `device` through `monitor` in the `reader` subprocess, then through `supervisor` to `sensor`.
"""

from game.sources.kinect.sensor import Kinect

__all__ = ["Kinect"]
