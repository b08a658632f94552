"""The `SportDefinition` of table tennis. The puppets import numba, so they are imported on first use."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from game.sources.base import Puppet
from game.sports.definition import SportDefinition
from game.sports.table_tennis import moves
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.tuning import DEFAULT_TUNING
from game.sports.tuning import add_tuning_keys
from recognizer.rules import TABLE_TENNIS
from recognizer.skeleton import Hand
from trained_models import MODEL_DIRECTORY

if TYPE_CHECKING:
    from game.sources.puppets.keyboard import KeyboardPuppet


def _create_keyboard_puppet(hand: Hand) -> KeyboardPuppet[TableTennis]:
    from game.sports.table_tennis.keyboard import KeyboardTableTennisPlayer

    return KeyboardTableTennisPlayer(hand)


def _create_computer_puppet(level: str, seed: int, hand: Hand) -> Puppet[TableTennis]:
    from game.sports.table_tennis.computer import ComputerTableTennisPlayer

    tuning = DEFAULT_TUNING.computer
    return ComputerTableTennisPlayer(getattr(tuning, level), tuning.behavior, Random(seed), hand)


TABLE_TENNIS_DEFINITION = SportDefinition(
    name="table-tennis",
    title="Table tennis",
    tagline="Place it, spin it, smash it",
    rules=TABLE_TENNIS,
    default_tuning=DEFAULT_TUNING,
    tuning_migrations=(add_tuning_keys({"swing": {"camera_speed_factor": 1.0}}),),
    model_file=MODEL_DIRECTORY / "table-tennis.npz",
    camera_model_file=MODEL_DIRECTORY / "table-tennis-camera.npz",
    motions_file=moves.MOTIONS_FILE,
    create_simulation=TableTennis,
    controls=moves.CONTROLS,
    create_keyboard_puppet=_create_keyboard_puppet,
    create_computer_puppet=_create_computer_puppet,
    presentation="game.ui.sports.table_tennis:PRESENTATION",
    preview_script=moves.PREVIEW_SCRIPT,
    tutorial_steps=moves.TUTORIAL_STEPS,
    detect_tutorial_goals=moves.detect_tutorial_goals,
    calibration_moves=moves.CALIBRATION_MOVES,
    hand_label="Paddle hand",
)
