"""Boxing's moves as the menus present them: keyboard controls, the tutorial and the warm-up."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from assets import ASSET_DIRECTORY
from game.sources.puppets import Control, Script
from game.sports.boxing.punch import PunchTarget, measure_punch
from game.sports.boxing.state import Boxer
from game.sports.boxing.tuning import DEFAULT_TUNING
from game.sports.calibration import CalibrationMove, RepetitionPattern, Y, Z, measure_wrist_height
from game.sports.tutorial import TutorialProgress, TutorialStep
from recognizer.events import Action, Segment
from recognizer.rules import PUNCHES
from recognizer.skeleton import FloatArray, Joint

MOTIONS_FILE = ASSET_DIRECTORY / "motions" / "boxing.toml"
DUCK_S = 0.6  # how long a puppet ducks: the model recognizes the movement, not staying down
# A camera sees a punch's elbow rise more clearly than its reach. The heights are above the shoulder, in arm lengths.
ELBOW_RISE_WEIGHT = 1.5
RESTING_ELBOW_HEIGHT_ARMS, MAX_ELBOW_HEIGHT_ARMS = -0.3, 0.2

CONTROLS = (
    Control("left", "Left punch"),
    Control("right", "Right punch"),
    Control("guard", "Guard", held=True),
    Control("duck", "Duck"),
    Control("hook", "Hook"),
    Control("uppercut", "Uppercut"),
    Control("body", "Body shot"),
)

PREVIEW_SCRIPT: Script = (
    (0.8, "jab_left"),
    (1.2, "jab_right"),
    (2.4, "guard"),
    (3.3, "stance"),
    (3.9, "hook_left"),
    (4.4, "uppercut_right"),
)

TUTORIAL_STEPS = (
    TutorialStep(
        "Punch",
        "Throw a left, then a right.",
        "Fast hands hit hard, but every punch costs stamina. Flail, and you will hurt nobody.",
        script=((0.5, "jab_left"), (1.1, "jab_right")),
        controls=("left", "right"),
        goals=PUNCHES,
    ),
    TutorialStep(
        "Guard",
        "Hold both fists up in front of your face.",
        "Blocks charge a counterpunch. If you are knocked down, a guard gets you up.",
        script=((0.5, "guard"), (2.0, "stance")),
        controls=("guard",),
        goals=frozenset({Action.DEFEND}),
    ),
    TutorialStep(
        "Go low",
        "Punch at the height of the stomach.",
        "A body shot goes under a guard, and drains stamina.",
        script=((0.5, "body_right"),),
        controls=("body",),
        goals=frozenset({PunchTarget.BODY}),
    ),
    TutorialStep(
        "Duck",
        "Bend your knees and drop your head.",
        "One dodge charges a counterpunch. Beware of the uppercut.",
        script=((0.5, "duck"), (1.6, "stance")),
        controls=("duck",),
        goals=frozenset({Action.DUCK}),
    ),
)


def detect_tutorial_goals(progress: TutorialProgress, peaked: Sequence[Segment]) -> list[str]:
    """Return the `PunchTarget` of each punch in `peaked`."""
    punches = (segment for segment in peaked if segment.action in PUNCHES)
    return [measure_punch(segment, progress.history, Boxer(), DEFAULT_TUNING).target for segment in punches]


def _measure_reach(poses: FloatArray, wrist: Joint) -> FloatArray:
    return poses[:, Joint.SpineBase, Z] - poses[:, wrist, Z]


def _measure_camera_reach(poses: FloatArray, shoulder: Joint, elbow: Joint, wrist: Joint) -> FloatArray:
    elbow_height = np.minimum(poses[:, elbow, Y] - poses[:, shoulder, Y], MAX_ELBOW_HEIGHT_ARMS)
    reach = poses[:, Joint.SpineShoulder, Z] - poses[:, wrist, Z]
    return reach + ELBOW_RISE_WEIGHT * (elbow_height - RESTING_ELBOW_HEIGHT_ARMS)


def _make_punch_pattern(shoulder: Joint, elbow: Joint, wrist: Joint) -> RepetitionPattern:
    camera_measure = partial(_measure_camera_reach, shoulder=shoulder, elbow=elbow, wrist=wrist)
    return RepetitionPattern(
        partial(_measure_reach, wrist=wrist),
        min_height=0.5,
        min_prominence=0.3,
        min_interval_s=0.35,
        arrival_fraction=0.95,
        camera_pattern=RepetitionPattern(camera_measure, 0.45, 0.3, min_interval_s=0.35, arrival_fraction=0.8),
    )


def _measure_lower_wrist_height(poses: FloatArray) -> FloatArray:
    return np.minimum(measure_wrist_height(poses, Joint.WristLeft), measure_wrist_height(poses, Joint.WristRight))


def _measure_head_drop(poses: FloatArray) -> FloatArray:
    return np.quantile(poses[:, Joint.Head, Y], 0.9) - poses[:, Joint.Head, Y]


_LEFT_PUNCH = _make_punch_pattern(Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft)
_RIGHT_PUNCH = _make_punch_pattern(Joint.ShoulderRight, Joint.ElbowRight, Joint.WristRight)
_GUARD = RepetitionPattern(
    _measure_lower_wrist_height, 0.0, 0.2, min_interval_s=0.8, arrival_fraction=0.93, is_held=True
)
_DUCK = RepetitionPattern(_measure_head_drop, 0.25, 0.25, min_interval_s=0.8, arrival_fraction=0.95)
_PUNCH_ADVICE = "Punch at the screen, and bring it back."
_UNGUARDED_ACTIONS = PUNCHES | {Action.DUCK}  # many people punch and duck with their guard up, so it is not scored

CALIBRATION_MOVES = (
    CalibrationMove(
        Action.PUNCH_LEFT,
        "Left punch",
        _PUNCH_ADVICE,
        scored=_UNGUARDED_ACTIONS,
        script=((0.0, "jab_left"),),
        pattern=_LEFT_PUNCH,
        opposite_pattern=_RIGHT_PUNCH,
    ),
    CalibrationMove(
        Action.PUNCH_RIGHT,
        "Right punch",
        _PUNCH_ADVICE,
        scored=_UNGUARDED_ACTIONS,
        script=((0.0, "jab_right"),),
        pattern=_RIGHT_PUNCH,
        opposite_pattern=_LEFT_PUNCH,
    ),
    CalibrationMove(
        Action.DEFEND,
        "Guard",
        "Both hands to your face. Hold, then drop them.",
        scored=PUNCHES | {Action.DEFEND},
        script=((0.0, "guard"), (0.8, "stance")),
        pattern=_GUARD,
    ),
    CalibrationMove(
        Action.DUCK,
        "Duck",
        "Bend your knees, and come back up.",
        scored=_UNGUARDED_ACTIONS,
        script=((0.0, "duck"), (0.6, "stance")),
        pattern=_DUCK,
    ),
)
