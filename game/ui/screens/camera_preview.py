"""Drawing of the camera's mirrored image with skeletons."""

import math
from collections.abc import Mapping

import pygame
from pygame import Rect, Surface

from game.ui.toolkit import palette
from game.ui.toolkit.drawing import CORNER_RADIUS
from game.ui.toolkit.palette import Color
from recognizer.skeleton import FloatArray, IntArray, Joint

BONES = (
    (Joint.ShoulderLeft, Joint.ShoulderRight),
    (Joint.HipLeft, Joint.HipRight),
    *(
        (Joint[start + side], Joint[end + side])
        for side in ("Left", "Right")
        for start, end in (
            ("Shoulder", "Elbow"),
            ("Elbow", "Wrist"),
            ("Shoulder", "Hip"),
            ("Hip", "Knee"),
            ("Knee", "Ankle"),
        )
    ),
)
DRAWN_JOINTS = (Joint.Head, *sorted({joint for bone in BONES for joint in bone}))
LARGE_JOINTS = (Joint.Head, Joint.WristLeft, Joint.WristRight)
BONE_WIDTH, JOINT_RADIUS, LARGE_JOINT_RADIUS, OUTLINE_WIDTH = 5, 5, 9, 2


def render_camera_image(
    image: IntArray, landmarks: Mapping[int, FloatArray], colors: Mapping[int, Color], bounds: Rect
) -> Surface:
    """Render a camera image with its skeletons and rounded corners, scaled to fit `bounds`.

    Args:
        image: Contiguous RGB uint8 `[height, width, 3]`.
        landmarks: Joints `[25, 2]` by body id, as fractions of the width and height; NaN where missing.
        colors: The color of each skeleton, by body id.
        bounds: Only its size is used.
    """
    source = pygame.image.frombuffer(image.data, (image.shape[1], image.shape[0]), "RGB")
    scaled = pygame.transform.smoothscale(source, source.get_rect().fit(bounds).size)
    for body_id, fractions in landmarks.items():
        _draw_skeleton(scaled, (fractions * scaled.size).tolist(), colors[body_id])
    result = Surface(scaled.size, pygame.SRCALPHA)
    pygame.draw.rect(result, palette.WHITE, result.get_rect(), border_radius=CORNER_RADIUS - 4)
    result.blit(scaled, special_flags=pygame.BLEND_RGB_MULT)
    return result


def _draw_skeleton(surface: Surface, points: list[list[float]], color: Color) -> None:
    visible = {joint: points[joint] for joint in DRAWN_JOINTS if math.isfinite(sum(points[joint]))}
    lines = [(visible[start], visible[end]) for start, end in BONES if start in visible and end in visible]
    for line_color, width in ((palette.INK, BONE_WIDTH + 2 * OUTLINE_WIDTH), (color, BONE_WIDTH)):
        for start, end in lines:
            pygame.draw.aaline(surface, line_color, start, end, width)
    for joint, point in visible.items():
        radius = LARGE_JOINT_RADIUS if joint in LARGE_JOINTS else JOINT_RADIUS
        pygame.draw.aacircle(surface, color, point, radius + OUTLINE_WIDTH)
        pygame.draw.aacircle(surface, palette.TEXT, point, radius - 1)
