"""An adaptive low-pass filter that removes tracking jitter without delaying fast movements."""

import numpy as np

from game.ui.scene.character.rig import BONE_COUNT, STANDING, Bone, blend_postures, extract_posture
from recognizer.skeleton import RATE_HZ, FloatArray

# The per-frame gain rises from MIN_GAIN for a stationary bone to 1 for a rotation of FULL_GAIN_RADIANS, so jitter is
# attenuated while a punch passes unfiltered. The threshold is higher for hips and legs, whose tracking is noisiest.
MIN_GAIN = 0.3
FULL_GAIN_RADIANS = np.where(np.arange(BONE_COUNT) < Bone.HIP, 0.3, 1.0)[:, None]
UNTRACKED_GAIN = 0.05  # toward the standing posture, for a bone that is not tracked
MAX_SHIN_Y = 0.7  # a shin direction with a larger y component is a tracking error


class PoseSmoother:
    """Converts one player's skeletons into smoothed postures."""

    def __init__(self) -> None:
        self._posture: FloatArray | None = None

    def smooth_pose(self, joints: FloatArray, elapsed_s: float) -> FloatArray:
        """Return the posture `[14, 3]` for `joints` `[25, 3]`, which arrived `elapsed_s` after the previous ones."""
        previous = STANDING if self._posture is None else self._posture
        fallback = blend_postures(previous, STANDING, UNTRACKED_GAIN)
        measured = extract_posture(joints, fallback)
        shins = measured[Bone.SHIN :]
        measured[Bone.SHIN :] = np.where(shins[:, 1:2] > MAX_SHIN_Y, fallback[Bone.SHIN :], shins)
        if self._posture is None:
            self._posture = measured
        else:
            rotation = np.linalg.norm(measured - previous, axis=1, keepdims=True)
            retention = (1 - MIN_GAIN) * np.maximum(1 - rotation / FULL_GAIN_RADIANS, 0)
            self._posture = blend_postures(measured, previous, retention ** (elapsed_s * RATE_HZ))
        return self._posture
