"""Signature moves: captured from one example, stored in the player's profile, and detected after a win."""

import math

import numpy as np

from game.frames import MAX_FRAME_GAP_S, Frame, create_empty_joints
from game.names import is_same_name
from game.profiles import create_profile, get_profile_path, list_profile_names
from recognizer.clip import Clip, ModelKind
from recognizer.errors import InputError
from recognizer.exemplar.signature import learn_signature
from recognizer.exemplar.warping import compute_itakura_costs
from recognizer.models import load_model
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import JOINT_COUNT, FloatArray, IntArray, TrackingState

PROFILE_PART = "signature"  # replaces the sport's name in the profile's file name
COUNTDOWN_S = 3.0  # time to lower the hand that pressed the button
CAPTURE_S = 4.0


class SignatureCapture:
    """Waits `COUNTDOWN_S`, records a player for `CAPTURE_S`, and saves the move to the profile called `name`.

    A failed capture leaves the previously saved move unchanged. A profile has one move for each `model_kind`.

    Attributes:
        elapsed_s: Frame time since the first frame, excluding gaps longer than `MAX_FRAME_GAP_S`.
        is_finished: Whether the capture has ended, successfully or not.
        error_message: Text for the player if the move could not be learned or saved, else None.
    """

    def __init__(self, name: str, model_kind: ModelKind = "skeleton") -> None:
        self.elapsed_s = 0.0
        self.is_finished = False
        self.error_message: str | None = None
        self._name = name
        self._model_kind = model_kind
        self._times_s: list[float] = []
        self._joints: list[FloatArray] = []
        self._states: list[IntArray] = []
        self._floors: list[FloatArray] = []
        self._previous_time_s = math.nan

    @property
    def is_capturing(self) -> bool:
        """Whether the countdown is over and frames are being recorded."""
        return self.elapsed_s >= COUNTDOWN_S and not self.is_finished

    def process_frame(self, frame: Frame, player: int) -> None:
        """Advance to `frame`, recording the skeleton at index `player` while capturing."""
        step_s = frame.time_s - self._previous_time_s
        self._previous_time_s = frame.time_s
        if self.is_finished or not 0 < step_s <= MAX_FRAME_GAP_S:
            return
        self.elapsed_s += step_s
        if self.is_capturing:
            states = np.full(JOINT_COUNT, TrackingState.TRACKED) if frame.states is None else frame.states[player]
            self._times_s.append(self.elapsed_s)
            self._joints.append(frame.joints[player].copy())
            self._states.append(states)
            self._floors.append(np.zeros(4) if frame.floor is None else frame.floor)
        if self.elapsed_s >= COUNTDOWN_S + CAPTURE_S:
            self.is_finished = True
            self._save_signature()

    def _save_signature(self) -> None:
        joints, states = np.array(self._joints)[:, None], np.array(self._states)[:, None]
        clip = Clip(np.array(self._times_s), joints, states, np.array(self._floors), model_kind=self._model_kind)
        try:
            model = learn_signature(clip)
            model.save(get_profile_path(create_profile(self._name), PROFILE_PART, self._model_kind))
        except InputError as error:
            self.error_message = str(error)


class SignatureDetector:
    """Detects the signature move that the profile called `name` has for poses of `model_kind`.

    Attributes:
        has_signature: Whether the profile exists and has a move. If not, the detector never triggers.

    Raises:
        InputError: If the saved move is corrupt.
    """

    def __init__(self, name: str, model_kind: ModelKind = "skeleton") -> None:
        has_profile = any(is_same_name(name, existing) for existing in list_profile_names())
        path = get_profile_path(name, PROFILE_PART, model_kind) if has_profile else None
        self._stream = load_model(path).stream() if path and path.exists() else None
        self.has_signature = self._stream is not None

    def process_frame(self, frame: Frame, player: int) -> bool:
        """Return whether the skeleton at index `player` completes the move on `frame`."""
        if self._stream is None:
            return False
        states = None if frame.states is None else frame.states[player]
        return bool(self._stream.process_frame(frame.time_s, frame.joints[player], states, frame.floor))


def precompile_kernels() -> None:
    """Compile the Numba kernels that `SignatureCapture` and `SignatureDetector` use."""
    compute_itakura_costs(np.zeros((1, 1)), False)
    FeatureExtractor(FeatureSet.ANGLES).process_block(np.zeros(1), create_empty_joints()[:1], None, None, False)
