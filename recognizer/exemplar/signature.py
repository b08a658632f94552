"""One-shot learning of a player's signature move from an unlabeled clip."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.exemplar.descriptors import MOTION_VARIANT
from recognizer.exemplar.model import MAX_EXEMPLAR_TICKS, ExemplarModel
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.skeleton import RATE_HZ, FloatArray, Joint

SIGNATURE_ACTION = "signature"
MATCH_THRESHOLD = 0.15  # mean cosine distance; benchmarks/signature.py compares other values
CAMERA_MATCH_THRESHOLD = 0.2  # estimated depth makes two takes of one move differ more
EXTREMITY_JOINTS = [Joint.Head, Joint.WristLeft, Joint.WristRight, Joint.AnkleLeft, Joint.AnkleRight]
SMOOTHING_TICKS = 5
MIN_SPEED_FRACTION = 0.25  # of the maximum speed, for a tick to count as moving
MIN_EXTENT_M = 0.25
MIN_DURATION_TICKS = round(0.3 * RATE_HZ)


def learn_signature(clip: Clip) -> ExemplarModel:
    """Learn a model whose only action is `SIGNATURE_ACTION`.

    Args:
        clip: One player who performs the move once and is otherwise still. The longest track is used.

    Raises:
        InputError: If no player is tracked, or the move is too small or too short. The message is shown on screen.
    """
    tracks = extract_tracks(clip, FeatureSet.ANGLES, False, lambda run: run.poses)
    poses = max((track.features for track in tracks), key=len, default=np.empty(0))
    if len(poses) < MIN_DURATION_TICKS:
        raise InputError("Nobody was in view.")
    is_camera = clip.model_kind == "camera"
    # Noise in the estimated depth would count as motion, so camera joints are moved along their rays to one plane.
    span = _find_motion_span(poses * np.median(poses[:, Joint.Head, 2]) / poses[..., 2:] if is_camera else poses)
    if span.stop - span.start < MIN_DURATION_TICKS:
        raise InputError("That move was too small to know again.")
    # This extractor ignores its second argument, the joint angles.
    exemplar = MOTION_VARIANT.create_extractor().compute_descriptors(poses, poses)[span][:MAX_EXEMPLAR_TICKS]
    thresholds = np.array([CAMERA_MATCH_THRESHOLD if is_camera else MATCH_THRESHOLD])
    return ExemplarModel("exemplar-motion", (SIGNATURE_ACTION,), False, FeatureSet.ANGLES, (exemplar,), thresholds)


def _find_motion_span(poses: FloatArray) -> slice:
    """Return the ticks from the first to the last extremity motion, or none if no extent reaches `MIN_EXTENT_M`."""
    positions = uniform_filter1d(np.nan_to_num(poses[:, EXTREMITY_JOINTS]), SMOOTHING_TICKS, axis=0)
    if np.linalg.norm(np.ptp(positions, axis=0), axis=1).max() < MIN_EXTENT_M:
        return slice(0, 0)
    speeds = np.linalg.norm(np.gradient(positions, axis=0), axis=2).max(axis=1)
    moving_ticks = np.flatnonzero(speeds >= MIN_SPEED_FRACTION * speeds.max())
    return slice(moving_ticks[0], moving_ticks[-1] + 1)
