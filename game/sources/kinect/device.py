"""All COM calls into the Kinect runtime."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from game.frames import Body, SensorFrame
from game.sources.images import COLOR_SHAPE, DEPTH_SHAPE, SensorImage
from game.sources.kinect.bindings import load_bindings
from recognizer.skeleton import JOINT_COUNT

TICKS_PER_S = 10_000_000
E_PENDING = ctypes.c_int32(0x8000000A).value  # HRESULT for "no new frame".
JOINT_DTYPE = np.dtype([("type", np.int32), ("position", np.float32, 3), ("state", np.int32)])

DeviceFrame: TypeAlias = SensorFrame | SensorImage
FrameConverter: TypeAlias = Callable[[Any], DeviceFrame]


class DeviceError(Exception):
    """A call into the runtime failed. The message is its HRESULT in hexadecimal."""


class KinectDevice:
    """The runtime's default sensor. Opening it succeeds even if no sensor is plugged in.

    Every method raises `DeviceError` if a call into the runtime fails.

    Args:
        read_images: Open the color and depth streams instead of the body stream.
    """

    def __init__(self, read_images: bool) -> None:
        self._bindings = load_bindings()
        self._sensor = ctypes.POINTER(self._bindings.IKinectSensor)()
        self._streams: list[tuple[Any, FrameConverter]] = []
        self._call_runtime(self._open_streams, read_images)

    def is_available(self) -> bool:
        """Return whether the runtime detects a connected sensor."""
        return self._call_runtime(lambda: self._sensor.IsAvailable)

    def read_frames(self) -> list[DeviceFrame]:
        """Return a copy of the latest frame of each stream that has a new one."""
        frames = [self._call_runtime(self._acquire_frame, reader, convert) for reader, convert in self._streams]
        return [frame for frame in frames if frame is not None]

    def close(self) -> None:
        """Release the stream readers and close the sensor."""
        self._streams.clear()
        self._call_runtime(self._sensor.Close)

    def _call_runtime(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call `function`, mapping `E_PENDING` to None and any other COM error to `DeviceError`."""
        try:
            return function(*arguments)
        except self._bindings.COMError as error:
            if error.hresult == E_PENDING:
                return None
            hresult = error.hresult
        # Raise outside the handler: a chained traceback would keep the COM frame alive, and the runtime delivers
        # no further frame until that one is released.
        raise DeviceError(f"0x{hresult & 0xFFFFFFFF:08X}")

    def _open_streams(self, read_images: bool) -> None:
        sensor = self._sensor
        self._bindings.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(sensor))
        sensor.Open()
        if read_images:
            self._streams.append((sensor.ColorFrameSource.OpenReader(), self._convert_color_frame))
            self._streams.append((sensor.DepthFrameSource.OpenReader(), self._convert_depth_frame))
        else:
            self._streams.append((sensor.BodyFrameSource.OpenReader(), self._convert_body_frame))

    @staticmethod
    def _acquire_frame(reader: Any, convert: FrameConverter) -> DeviceFrame | None:
        frame = reader.AcquireLatestFrame()
        return convert(frame) if frame else None

    def _convert_body_frame(self, frame: Any) -> SensorFrame:
        pointers = (ctypes.POINTER(self._bindings.IBody) * self._bindings.KINECT_SKELETON_COUNT)()
        frame.GetAndRefreshBodyData(len(pointers), pointers)
        # comtypes releases a body once per array access, so read each element exactly once, before a call can fail.
        bodies = list(pointers)
        tracked_bodies = tuple(self._convert_body(body) for body in bodies if body and body.IsTracked)
        plane = frame.FloorClipPlane
        floor = np.array([plane.x, plane.y, plane.z, plane.w], np.float32)
        has_floor = np.isfinite(floor).all() and floor[:3].any()
        return SensorFrame(frame.RelativeTime / TICKS_PER_S, tracked_bodies, floor if has_floor else None)

    def _convert_body(self, body: Any) -> Body:
        joints = (self._bindings._Joint * JOINT_COUNT)()
        body.GetJoints(JOINT_COUNT, joints)
        records = np.frombuffer(joints, JOINT_DTYPE)
        is_clipped = bool(body.ClippedEdges & self._bindings.FrameEdge_Bottom)
        return Body(body.TrackingId, records["position"].copy(), records["state"].astype(np.uint8), is_clipped)

    def _convert_color_frame(self, frame: Any) -> SensorImage:
        bgra = np.empty((*COLOR_SHAPE, 4), np.uint8)
        buffer = bgra.ctypes.data_as(ctypes.POINTER(ctypes.c_ubyte))
        frame.CopyConvertedFrameDataToArray(bgra.size, buffer, self._bindings.ColorImageFormat_Bgra)
        rgb = np.stack([bgra[..., 2], bgra[..., 1], bgra[..., 0]], axis=-1)
        return SensorImage(frame.RelativeTime / TICKS_PER_S, "colour", rgb)

    def _convert_depth_frame(self, frame: Any) -> SensorImage:
        depth = np.empty(DEPTH_SHAPE, np.uint16)
        frame.CopyFrameDataToArray(depth.size, depth.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
        return SensorImage(frame.RelativeTime / TICKS_PER_S, "depth", depth)
