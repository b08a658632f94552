"""Table tennis's moves as the menus present them: keyboard controls, the tutorial and the warm-up."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from assets import ASSET_DIRECTORY
from game.sources.puppets import Control, Script
from game.sports.calibration import CalibrationMove, RepetitionPattern, X, Z, measure_wrist_height
from game.sports.table_tennis.player import is_tossing
from game.sports.table_tennis.tuning import DEFAULT_TUNING
from game.sports.tutorial import TutorialProgress, TutorialStep
from recognizer.events import Action, Segment
from recognizer.rules import STROKES
from recognizer.skeleton import RATE_HZ, FloatArray, Joint

MOTIONS_FILE = ASSET_DIRECTORY / "motions" / "table-tennis.toml"

STEP_GOAL, TOSS_GOAL, SERVE_GOAL = "step", "toss", "served"
MIN_STEP_ARMS = 0.4
FORWARD_WEIGHT = 1.5  # of a swing's speed towards the screen, relative to its sideways speed
MAX_SPEED_PER_SIDEWAYS_SPEED = 3.0  # so that lifting the hand straight forwards is not a swing

CONTROLS = (
    Control("step_left", "Step left", held=True),
    Control("step_right", "Step right", held=True),
    Control("toss", "Toss"),
    Control("chop", "Backspin", held=True),
    Control("backhand", "Backhand"),
    Control("forehand", "Forehand"),
    Control("smash", "Smash"),
)

PREVIEW_SCRIPT: Script = ((0.8, "forehand"), (2.4, "backhand"), (4.0, "smash"))

TUTORIAL_STEPS = (
    TutorialStep(
        "Forehand",
        "Swing from your paddle side, across your body.",
        "Swing early or late to aim. An upward swing gives topspin, and a downward one backspin.",
        script=((0.5, "forehand"),),
        controls=("forehand",),
        goals=frozenset({Action.FOREHAND}),
    ),
    TutorialStep(
        "Backhand",
        "Start across your body, and swing outwards.",
        "Play the stroke for the side that the ball is on. Swinging at the air spoils your next shot.",
        script=((0.5, "backhand"),),
        controls=("backhand",),
        goals=frozenset({Action.BACKHAND}),
    ),
    TutorialStep(
        "Move",
        "Take a step to one side.",
        "A ball at full stretch pops up, and a high ball can be smashed.",
        script=((0.4, "step_left"), (1.4, "step_right"), (2.8, "step_back")),
        controls=("step_left", "step_right"),
        goals=frozenset({STEP_GOAL}),
    ),
    TutorialStep(
        "Serve",
        "Toss with your free hand, then swing.",
        "Two serves each. First to 11 wins, by two.",
        script=((0.4, "toss"), (1.2, "forehand")),
        controls=("toss", "forehand"),
        goals=frozenset({SERVE_GOAL}),
    ),
)


def detect_tutorial_goals(progress: TutorialProgress, peaked: Sequence[Segment]) -> set[str]:
    """Return the goals achieved on this frame: a sideways step, a toss, and a stroke after a toss."""
    history, goals = progress.history, set[str]()
    hips_x, start_x = history.hips_x, progress.start_x
    if hips_x is not None and start_x is not None and abs(hips_x - start_x) > MIN_STEP_ARMS * history.arm_m:
        goals.add(STEP_GOAL)
    if is_tossing(history, progress.hand, DEFAULT_TUNING.serve):
        goals.add(TOSS_GOAL)
    if TOSS_GOAL in progress.achieved | goals and any(segment.action in STROKES for segment in peaked):
        goals.add(SERVE_GOAL)
    return goals


def _measure_swing_speed(poses: FloatArray, x_sign: float, forward_weight: float) -> FloatArray:
    """Return the right wrist's speed along a direction between the screen and the `x_sign` side."""
    velocity = np.gradient(poses[:, Joint.WristRight] - poses[:, Joint.SpineBase], axis=0) * RATE_HZ
    sideways_speed = x_sign * velocity[:, X]
    speed = (sideways_speed - forward_weight * velocity[:, Z]) / np.hypot(1, forward_weight)
    return np.minimum(speed, MAX_SPEED_PER_SIDEWAYS_SPEED * sideways_speed)


def _make_swing_pattern(x_sign: float) -> RepetitionPattern:
    measure = partial(_measure_swing_speed, x_sign=x_sign)
    # A camera cannot tell a backswing from a reach forwards, so it uses the sideways speed alone.
    camera_pattern = RepetitionPattern(partial(measure, forward_weight=0.0), 1.5, 1.5, 0.9, arrival_fraction=0.85)
    return RepetitionPattern(
        partial(measure, forward_weight=FORWARD_WEIGHT), 1.5, 1.5, min_interval_s=0.9, camera_pattern=camera_pattern
    )


CALIBRATION_MOVES = (
    CalibrationMove(
        Action.FOREHAND,
        "Forehand",
        "Swing from your paddle side, across your body.",
        scored=STROKES,
        script=((0.2, "forehand"),),
        pattern=_make_swing_pattern(x_sign=-1),
        is_handed=True,
    ),
    CalibrationMove(
        Action.BACKHAND,
        "Backhand",
        "Start across your body, and swing out.",
        scored=STROKES,
        script=((0.2, "backhand"),),
        pattern=_make_swing_pattern(x_sign=1),
        is_handed=True,
    ),
    CalibrationMove(
        Action.SERVE,
        "Smash",
        "Reach high above your head, and swing down.",
        scored=STROKES,
        script=((0.2, "smash"),),
        pattern=RepetitionPattern(partial(measure_wrist_height, wrist=Joint.WristRight), 0.4, 0.4, min_interval_s=1.2),
        is_handed=True,
    ),
)
