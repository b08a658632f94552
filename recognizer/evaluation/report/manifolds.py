"""A chart of each action's clustered manifold and key poses, as in figures 4-4 to 4-6 of the thesis."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.spatial.transform import Rotation

from recognizer.clip import Clip
from recognizer.cstm.templates import ClusteredManifold, extract_repetitions
from recognizer.evaluation.report.drawing import TEXT_COLOR, create_subplots
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import TickRun, extract_tracks
from recognizer.skeleton import JOINT_COUNT, FloatArray, Joint
from recognizer.training.dataset import are_actions_handed

PROGRESS_COLORMAP = colormaps["viridis"]
DRAWN_POSE_COUNT = 9
POSE_SPACING_M = 1.05
# An oblique view, because a frontal one foreshortens a punch.
VIEW_ROTATION = Rotation.from_euler("y", -50, degrees=True).as_matrix()
SKELETON_POLYLINES = [
    [Joint.SpineBase, Joint.SpineShoulder, Joint.Head],
    *(
        [root, *(Joint[joint + side] for joint in limb)]
        for root, limb in (
            (Joint.SpineShoulder, ("Shoulder", "Elbow", "Wrist")),
            (Joint.SpineBase, ("Hip", "Knee", "Ankle")),
        )
        for side in ("Left", "Right")
    ),
]


def plot_manifolds(clips: Sequence[Clip], actions: Sequence[str]) -> Figure:
    """Plot one row per action: its manifold, and a sample of its key poses.

    The manifolds are fitted to all of `clips`, with none held out, because no metric depends on them.
    """
    is_handed = are_actions_handed(actions)
    tracks = [track for clip in clips for track in extract_tracks(clip, FeatureSet.ANGLES, is_handed)]
    track_poses = [
        track.features for clip in clips for track in extract_tracks(clip, FeatureSet.ANGLES, is_handed, _center_poses)
    ]
    figure, rows = create_subplots(len(actions), 2, 1.9 * len(actions), width_ratios=(1, 4))
    for action, (manifold_axes, pose_axes) in zip(actions, rows, strict=True):
        if repetitions := extract_repetitions(tracks, action):
            manifold = ClusteredManifold.from_repetitions(repetitions)
            pose_repetitions = extract_repetitions(tracks, action, track_poses)
            poses = np.concatenate([repetition.poses for repetition in pose_repetitions])
            _draw_manifold(manifold_axes, manifold)
            _draw_key_poses(pose_axes, manifold.compute_key_poses(poses).reshape(-1, JOINT_COUNT, 3))
        manifold_axes.set_title(action, loc="left")
        manifold_axes.set_axis_off()
        pose_axes.set_axis_off()
    return figure


def _center_poses(run: TickRun) -> FloatArray:
    """Return the joints `[ticks, 25, 3]` relative to the spine base, with missing joints at the origin."""
    return np.nan_to_num(run.poses - run.poses[:, Joint.SpineBase, None])


def _draw_manifold(axes: Axes, manifold: ClusteredManifold) -> None:
    """Draw the eigenmap's first coordinate (y) against progress through the action (x)."""
    points, centers = manifold
    axes.scatter(points[:, -1], points[:, 0], s=3, c=points[:, -1], cmap=PROGRESS_COLORMAP, alpha=0.5, linewidths=0)
    axes.plot(
        centers[:, -1], centers[:, 0], "o-", color=TEXT_COLOR, markersize=3.5, markerfacecolor="white", linewidth=0.6
    )


def _draw_key_poses(axes: Axes, key_poses: FloatArray) -> None:
    for index, fraction in enumerate(np.linspace(0, 1, DRAWN_POSE_COUNT)):
        key_pose = key_poses[round(fraction * (len(key_poses) - 1))]
        points = (key_pose @ VIEW_ROTATION.T)[:, :2] + [index * POSE_SPACING_M, 0]
        color = PROGRESS_COLORMAP(0.9 * fraction)
        axes.add_collection(LineCollection([points[joints] for joints in SKELETON_POLYLINES], color=color, lw=2))
        axes.plot(*points[Joint.Head], "o", color=color, markersize=8)
    axes.set(aspect="equal", xlim=(-POSE_SPACING_M / 2, (DRAWN_POSE_COUNT - 0.3) * POSE_SPACING_M), ylim=(-1.0, 1.1))
