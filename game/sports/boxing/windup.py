"""Detecting the start of a punch with CSTM's early recognition."""

from recognizer.cstm.model import CstmModel
from recognizer.rules import PUNCHES
from recognizer.skeleton import FloatArray
from trained_models import shipped_model


class WindUpDetector:
    """Watches one player with `model`, by default the shipped wind-up model. A feint triggers it too."""

    def __init__(self, model: CstmModel | None = None) -> None:
        windup_model = model or shipped_model("wind-up")
        assert isinstance(windup_model, CstmModel)
        self._stream = windup_model.stream()

    def process_pose(self, time_s: float, joints: FloatArray) -> bool:
        """Process `joints` `[25, 3]`, and return whether the player appears to be starting a punch."""
        self._stream.process_frame(time_s, joints)
        return (self._stream.get_approaching_action() or "").startswith(tuple(PUNCHES))
