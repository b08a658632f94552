"""BlazePose on LiteRT: a detector that finds people, and a landmarker that measures one person in a region.

Images are OpenCV's: BGR uint8 `[height, width, 3]`. Coordinates are pixels, with x right and y down.
"""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite_schema
from ai_edge_litert.interpreter import Interpreter
from cv2.typing import MatLike

from recognizer.skeleton import JOINT_COUNT, FloatArray, Joint

DETECTOR_SIZE = 224
LANDMARKER_SIZE = 256
ANCHOR_LAYERS = ((28, 2), (14, 2), (7, 6))  # the detector's grids: cells per side, and anchors per cell
LANDMARK_COUNT = 33  # the model adds the next region's center and top after these
REGION_MARGIN = 1.25  # the landmarker was trained on regions that are this much larger than the body
MIN_PRESENCE = 0.5
MAX_TILT_DEGREES = 60.0  # of a detected body; false detections have any orientation
STDERR_DESCRIPTOR = 2

# The far arm of a person who stands side-on, and an elbow behind its fist, get a low visibility but a usable position.
MIN_ARM_VISIBILITY = 0.02
MIN_VISIBILITY = 0.5
ARM_LANDMARKS = slice(13, 23)

# Each joint is the mean of these landmarks.
LANDMARKS_BY_JOINT = {
    Joint.SpineBase: (23, 24),
    Joint.SpineMid: (11, 12, 23, 24),
    Joint.Neck: (7, 8, 11, 11, 12, 12),
    Joint.Head: (7, 8),
    Joint.ShoulderLeft: (11,),
    Joint.ElbowLeft: (13,),
    Joint.WristLeft: (15,),
    Joint.HandLeft: (17, 19),
    Joint.ShoulderRight: (12,),
    Joint.ElbowRight: (14,),
    Joint.WristRight: (16,),
    Joint.HandRight: (18, 20),
    Joint.HipLeft: (23,),
    Joint.KneeLeft: (25,),
    Joint.AnkleLeft: (27,),
    Joint.FootLeft: (31,),
    Joint.HipRight: (24,),
    Joint.KneeRight: (26,),
    Joint.AnkleRight: (28,),
    Joint.FootRight: (32,),
    Joint.SpineShoulder: (11, 12),
    Joint.HandTipLeft: (19,),
    Joint.ThumbLeft: (21,),
    Joint.HandTipRight: (20,),
    Joint.ThumbRight: (22,),
}
JOINT_WEIGHTS = np.array(
    [
        np.bincount(LANDMARKS_BY_JOINT[joint], minlength=LANDMARK_COUNT) / len(LANDMARKS_BY_JOINT[joint])
        for joint in Joint
    ]
)
ANCHORS = DETECTOR_SIZE * np.array(
    [
        ((column + 0.5) / cell_count, (row + 0.5) / cell_count)
        for cell_count, anchor_count in ANCHOR_LAYERS
        for row, column, _ in np.ndindex(cell_count, cell_count, anchor_count)
    ]
)


class ImageRegion(NamedTuple):
    """A rotated square: its `center` `[2]`, and the vector `up` `[2]` from there to the middle of its top edge."""

    center: FloatArray
    up: FloatArray

    @property
    def radius(self) -> float:
        """Half the side length."""
        return math.hypot(*self.up)


class PersonLocation(NamedTuple):
    """Where a person is: the `region` around their body, which is centered on the hips, and their `head` `[2]`."""

    region: ImageRegion
    head: FloatArray


class PoseEstimate(NamedTuple):
    """One person in one image.

    Attributes:
        location: Where to look in the next image.
        pixels: Joints float32 `[25, 2]`; NaN where a joint is outside the image or hidden.
    """

    location: PersonLocation
    pixels: FloatArray


class _SquareImageModel:
    """A single-threaded interpreter whose input is an RGB square with values in `[min_value, 1]`."""

    def __init__(self, content: bytes, size: int, min_value: float) -> None:
        with _silence_native_stderr():  # LiteRT announces its CPU delegate, and has no log level in Python
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input_index = self._interpreter.get_input_details()[0]["index"]
        self._output_indices = [output["index"] for output in self._interpreter.get_output_details()]
        self._size = size
        self._input_values = np.linspace(min_value, 1, 256, dtype=np.float32)

    def run_on_region(self, image: MatLike, region: ImageRegion) -> tuple[list[FloatArray], FloatArray]:
        """Return the model's outputs, and the affine transform `[2, 3]` from its input's pixels to the image's."""
        up_x, up_y = region.up * 2 / self._size
        linear = np.array([[-up_y, -up_x], [up_x, -up_y]])
        transform = np.column_stack([linear, region.center - linear.sum(axis=1) * self._size / 2])
        crop = cv2.warpAffine(image, transform, (self._size,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        model_input = cv2.LUT(cv2.cvtColor(crop, cv2.COLOR_BGR2RGB), self._input_values)
        self._interpreter.set_tensor(self._input_index, model_input[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._output_indices], transform


class PersonDetector:
    """Finds people by their faces. `content` is the detector's model file. One thread may use it at a time."""

    def __init__(self, content: bytes) -> None:
        self._model = _SquareImageModel(content, DETECTOR_SIZE, min_value=-1.0)

    def detect_people(self, image: MatLike, region: ImageRegion, min_logit: float) -> list[PersonLocation]:
        """Return the upright people in `region` of `image` whose score exceeds `min_logit`, most confident first."""
        (boxes, logits), transform = self._model.run_on_region(image, region)
        people: list[PersonLocation] = []
        for index in sorted(np.flatnonzero(logits[:, 0] > min_logit), key=lambda index: -logits[index, 0]):
            face, _, hips, top = _transform_points(boxes[index, :8].reshape(4, 2) + ANCHORS[index], transform)
            face_width = boxes[index, 2] * transform[0, 0]
            is_upright = hips[1] - top[1] > math.dist(hips, top) * math.cos(math.radians(MAX_TILT_DEGREES))
            if is_upright and all(math.dist(face, person.head) > face_width for person in people):
                people.append(PersonLocation(ImageRegion(hips, REGION_MARGIN * (top - hips)), face))
        return people


class PoseLandmarker:
    """Measures one person. `content` is the landmarker's model file. One thread may use it at a time."""

    def __init__(self, content: bytes) -> None:
        self._model = _SquareImageModel(prune_outputs(content, output_count=2), LANDMARKER_SIZE, min_value=0.0)

    def estimate_pose(self, image: MatLike, region: ImageRegion) -> PoseEstimate | None:
        """Return the pose of the person in `region` of `image`, or None if there is nobody."""
        (values, presence), transform = self._model.run_on_region(image, region)
        if presence[0] < MIN_PRESENCE:
            return None
        landmarks = values.reshape(-1, 5)  # x, y, depth, and the logits of visibility and presence
        points = _transform_points(landmarks[:, :2], transform)
        center, top = points[LANDMARK_COUNT : LANDMARK_COUNT + 2]
        head = JOINT_WEIGHTS[Joint.Head] @ points[:LANDMARK_COUNT]
        visibilities = 0.5 + 0.5 * np.tanh(landmarks[:LANDMARK_COUNT, 3] / 2)  # a sigmoid that cannot overflow
        pixels = convert_landmarks(points[:LANDMARK_COUNT], visibilities, (image.shape[1], image.shape[0]))
        return PoseEstimate(PersonLocation(ImageRegion(center, REGION_MARGIN * (top - center)), head), pixels)


def convert_landmarks(points: FloatArray, visibilities: FloatArray, image_size: tuple[int, int]) -> FloatArray:
    """Map BlazePose's landmarks to joints.

    Args:
        points: Landmarks `[33, 2]`.
        visibilities: The probability `[33]` that each is visible.
        image_size: Width and height.

    Returns:
        Joints float32 `[25, 2]`; NaN for a joint with a landmark that is outside the image or has a low visibility.
    """
    is_visible = visibilities >= MIN_VISIBILITY
    is_visible[ARM_LANDMARKS] = visibilities[ARM_LANDMARKS] >= MIN_ARM_VISIBILITY
    is_valid = is_visible & ((points >= 0) & (points <= image_size)).all(axis=1)
    pixels = np.full((JOINT_COUNT, 2), np.nan, np.float32)
    np.copyto(pixels, JOINT_WEIGHTS @ points, where=(JOINT_WEIGHTS @ ~is_valid == 0)[:, None])
    return pixels


@cache
def prune_outputs(content: bytes, output_count: int) -> bytes:
    """Return the model `content` with only its first `output_count` outputs and the operators that they need.

    The landmarker spends a third of its time on a segmentation mask and a heatmap, which are unused.
    """
    model = tflite_schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = graph.outputs[:output_count]
    required_tensors, required_operators = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if not required_tensors.isdisjoint(operator.outputs):
            required_tensors.update(operator.inputs)
            required_operators.append(operator)
    graph.operators = required_operators[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _transform_points(points: FloatArray, transform: FloatArray) -> FloatArray:
    return points @ transform[:, :2].T + transform[:, 2]


@contextmanager
def _silence_native_stderr() -> Iterator[None]:
    saved_descriptor = os.dup(STDERR_DESCRIPTOR)
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, STDERR_DESCRIPTOR)
    try:
        yield
    finally:
        os.dup2(saved_descriptor, STDERR_DESCRIPTOR)
        os.close(saved_descriptor)
        os.close(null_descriptor)
