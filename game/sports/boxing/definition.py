"""The `SportDefinition` of boxing. The puppets import numba, so they are imported on first use."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from game.sources.base import Puppet
from game.sports.boxing import moves
from game.sports.boxing.simulation import Boxing
from game.sports.boxing.tuning import DEFAULT_TUNING
from game.sports.definition import SportDefinition
from recognizer.rules import BOXING
from recognizer.skeleton import Hand
from trained_models import MODEL_DIRECTORY

if TYPE_CHECKING:
    from game.sources.puppets.keyboard import KeyboardPuppet


def _create_keyboard_puppet(hand: Hand) -> KeyboardPuppet[Boxing]:
    from game.sports.boxing.keyboard import KeyboardBoxer

    return KeyboardBoxer(hand)


def _create_computer_puppet(level: str, seed: int, hand: Hand) -> Puppet[Boxing]:
    from game.sports.boxing.computer import ComputerBoxer

    tuning = DEFAULT_TUNING.computer
    return ComputerBoxer(getattr(tuning, level), tuning.behavior, Random(seed), hand)


def _precompile_kernels() -> None:
    from game.sports.boxing.windup import WindUpDetector

    WindUpDetector().process_pose(0.0, BOXING_DEFINITION.perform_script((), duration_s=0.1)[0])


BOXING_DEFINITION = SportDefinition(
    name="boxing",
    title="Boxing",
    tagline="Block, duck, and make them pay",
    rules=BOXING,
    default_tuning=DEFAULT_TUNING,
    model_file=MODEL_DIRECTORY / "boxing.npz",
    camera_model_file=MODEL_DIRECTORY / "boxing-camera.npz",
    motions_file=moves.MOTIONS_FILE,
    create_simulation=Boxing,
    controls=moves.CONTROLS,
    create_keyboard_puppet=_create_keyboard_puppet,
    create_computer_puppet=_create_computer_puppet,
    presentation="game.ui.sports.boxing:PRESENTATION",
    preview_script=moves.PREVIEW_SCRIPT,
    tutorial_steps=moves.TUTORIAL_STEPS,
    detect_tutorial_goals=moves.detect_tutorial_goals,
    calibration_moves=moves.CALIBRATION_MOVES,
    precompile=_precompile_kernels,
)
