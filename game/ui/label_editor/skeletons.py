"""Front and side views of a clip's unprocessed skeletons."""

from itertools import pairwise

import numpy as np
import pygame
from pygame import Rect, Surface

from game.ui.toolkit import palette
from game.ui.toolkit.layout import CANVAS, layout_row
from game.ui.toolkit.text import FONT_NORMAL, draw_text
from recognizer.clip import Clip
from recognizer.skeleton import Joint, TrackingState

SIDE_COLORS = {"Left": palette.COOL, "Right": palette.GOLD}
LIMBS_BY_ROOT = {
    Joint.SpineShoulder: ("Shoulder", "Elbow", "Wrist", "Hand"),
    Joint.SpineBase: ("Hip", "Knee", "Ankle", "Foot"),
}
# Start joint, end joint and color.
BONES = [
    *((*bone, palette.TEXT) for bone in pairwise((Joint.SpineBase, Joint.SpineShoulder, Joint.Head))),
    *(
        (*bone, color)
        for side, color in SIDE_COLORS.items()
        for root, joint_names in LIMBS_BY_ROOT.items()
        for bone in pairwise((root, *(Joint[name + side] for name in joint_names)))
    ),
]
# The sensor-space direction that points right on screen: a mirror image, and a view with the sensor on the right.
VIEW_X_AXES = {"front": (1, 0, 0), "side": (0, 0, -1)}
VIEW_BOTTOM_M, VIEW_TOP_M = -1.25, 1.15  # relative to the median height of the hips
HEAD_RADIUS_M = 0.1
BONE_WIDTH = 4


class SkeletonRenderer:
    """Draws one player of a clip as stick figures, centered horizontally on the hips."""

    def __init__(self, clip: Clip) -> None:
        self._clip = clip
        heights_by_player = (heights[np.isfinite(heights)] for heights in clip.joints[:, :, Joint.SpineBase, 1].T)
        self._hip_heights_m = [float(np.median(heights)) if len(heights) else 0.0 for heights in heights_by_player]

    def draw_views(self, surface: Surface, rect: Rect, frame_index: int, player: int) -> None:
        """Draw the front and side views of `player` in `rect`, or a notice if the player is untracked."""
        clip = self._clip
        joints = clip.joints[frame_index, player].astype(float)
        states = (
            np.full(len(joints), TrackingState.TRACKED) if clip.states is None else clip.states[frame_index, player]
        )
        states = np.where(np.isfinite(joints).all(axis=1), states, TrackingState.NOT_TRACKED)
        if states[Joint.SpineBase] == TrackingState.NOT_TRACKED:
            draw_text(surface, "Not tracked", FONT_NORMAL, palette.MUTED, center=rect.center)
            return
        pixels_per_m = rect.height / (VIEW_TOP_M - VIEW_BOTTOM_M)
        screen_y = rect.top + (VIEW_TOP_M + self._hip_heights_m[player] - joints[:, 1]) * pixels_per_m
        view_rects = layout_row(rect.inflate(-120, 0), len(VIEW_X_AXES), 0)
        surface.set_clip(rect.inflate(-6, -6))
        for view_rect, (view_name, x_axis) in zip(view_rects, VIEW_X_AXES.items(), strict=True):
            with np.errstate(invalid="ignore"):
                screen_x = view_rect.centerx + (joints - joints[Joint.SpineBase]) @ x_axis * pixels_per_m
            points = np.clip(np.column_stack([screen_x, screen_y]), -CANVAS.width, 2 * CANVAS.width)
            _draw_bones(surface, points.tolist(), states.tolist(), HEAD_RADIUS_M * pixels_per_m)
            draw_text(surface, view_name, 14, palette.MUTED, bottomleft=view_rect.move(44, -10).midbottom)
        surface.set_clip(None)


def _draw_bones(surface: Surface, points: list[list[float]], states: list[int], head_radius: float) -> None:
    """Draw each bone whose joints are both present, dimmed if either is only inferred."""
    for start, end, bone_color in BONES:
        state = min(states[start], states[end])
        if state != TrackingState.NOT_TRACKED:
            color = bone_color if state == TrackingState.TRACKED else palette.mix_colors(bone_color, palette.PANEL, 0.6)
            pygame.draw.aaline(surface, color, points[start], points[end], BONE_WIDTH)
            pygame.draw.aacircle(surface, color, points[end], head_radius if end == Joint.Head else BONE_WIDTH - 1)
