"""What differs between operating systems: listing cameras, opening one, and explaining why it does not open."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from game.sources.camera import messages
from game.sources.camera.protocol import CameraDevice

BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)

# 16:9 is a webcam's widest view, and over USB 2 it reaches 30 Hz only as MJPEG. A driver picks its nearest mode.
REQUESTED_PROPERTIES = (
    (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
    (cv2.CAP_PROP_FRAME_WIDTH, 1280),
    (cv2.CAP_PROP_FRAME_HEIGHT, 720),
    (cv2.CAP_PROP_FPS, 30),
)
WINDOWS_CONSENT_KEY = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam"
MACOS_AUTHORIZED = 3  # AVAuthorizationStatusAuthorized


def list_devices() -> tuple[CameraDevice, ...]:
    """Return the connected cameras in index order, without starting any."""
    return tuple(sorted(CameraDevice(device.index, str(device.name)) for device in enumerate_cameras(BACKEND)))


def open_device(index: int) -> cv2.VideoCapture:
    """Open a camera, which can take 20 s. If that fails, the capture reads no image.

    On macOS, only a call from the main thread makes the system ask the user for permission.
    """
    capture = cv2.VideoCapture(index, BACKEND)
    for property_id, value in REQUESTED_PROPERTIES:
        capture.set(property_id, value)
    return capture


def diagnose_failure(index: int, devices: Sequence[CameraDevice], has_streamed: bool) -> str:
    """Return the message for camera `index` delivering no image. OpenCV gives no reason.

    Args:
        index: The camera that failed.
        devices: The cameras that are connected now.
        has_streamed: Whether it has delivered images before.
    """
    if any(device.device_index == index for device in devices):
        return _find_denial(index) or messages.BUSY
    if has_streamed:
        return messages.UNPLUGGED
    if not devices:
        return messages.NO_CAMERA
    cameras = ", ".join(f"{device.device_index} ({device.name})" for device in devices)
    return messages.UNKNOWN_INDEX.format(index=index, cameras=cameras)


def _find_denial(index: int) -> str | None:
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            for key_path in (WINDOWS_CONSENT_KEY, rf"{WINDOWS_CONSENT_KEY}\NonPackaged"):
                with suppress(OSError), winreg.OpenKey(root, key_path) as key:
                    if winreg.QueryValueEx(key, "Value")[0] == "Deny":
                        return messages.DENIED_WINDOWS
        return None
    if sys.platform == "darwin":
        import AVFoundation

        status = AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeVideo)
        return None if status == MACOS_AUTHORIZED else messages.DENIED_MACOS
    return None if os.access(f"/dev/video{index}", os.R_OK | os.W_OK) else messages.DENIED_LINUX
