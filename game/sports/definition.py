"""`SportDefinition`: everything that the game needs to know about one sport."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from msgspec import Struct, ValidationError
from typing_extensions import TypeVar

from game.match_setup import MatchSetup
from game.simulation import SportT
from game.sources.base import Puppet
from game.sources.puppets import Control, Script
from game.sports.calibration import CalibrationMove
from game.sports.tuning import TuningMigration, migrate_tuning, override_tuning
from game.sports.tutorial import GoalDetector, TutorialStep
from recognizer.clip import CAMERA_KIND, ModelKind
from recognizer.protocols import Model
from recognizer.rules import RuleSet
from recognizer.skeleton import FloatArray, Hand

if TYPE_CHECKING:
    from game.sources.puppets.keyboard import KeyboardPuppet  # imports numba

__all__ = ["LEVELS", "Control", "SportDefinition"]

LEVELS = ("easy", "medium", "hard")
MAX_CONTROL_COUNT = 7  # the keys in each player's key set

TuningT = TypeVar("TuningT", bound=Struct, default=Struct)


@dataclass(frozen=True, kw_only=True)
class SportDefinition(Generic[SportT, TuningT]):
    """A sport, as passed to `register_sport`.

    The home screen reads definitions before numba is imported, so the factories import their puppets when called.

    Attributes:
        name: The identifier in commands, file names and recordings: lower-case words joined by hyphens.
        title: The name on screen.
        tagline: One line under the title on the sport's card.
        rules: The interaction rules for `detect` and `review`, where no simulation runs.
        default_tuning: The tuning of a new match. Recordings store it under its encoded field names.
        tuning_migrations: One entry for each change to the tuning's keys, oldest first. Only ever append to it.
        model_file: The model that recognizes the sport's actions, which profiles adapt.
        camera_model_file: The same for camera poses. If None, `model_file` runs on their estimated 3D joints.
        motions_file: The puppets' postures and moves, in the format of `assets/motions`.
        create_simulation: Creates the simulation of one match.
        controls: The keyboard controls, in the order of a player's keys; at most 7.
        create_keyboard_puppet: Creates a keyboard player with the given playing hand.
        create_computer_puppet: Creates a computer player from one of `LEVELS`, a seed and a playing hand.
        presentation: Where the `SportPresentation` is, as `module:attribute`. Only the window imports it.
        preview_script: What the characters perform in menus.
        tutorial_steps: The tutorial, which precedes the first match.
        detect_tutorial_goals: Detects the tutorial goals that are not the names of actions.
        calibration_moves: The moves of the warm-up that adapts the model to a profile.
        hand_label: The label of the warm-up's choice of hand; None if the hand does not affect the moves.
        precompile: Compiles any kernels that a demo match does not reach, so that none compiles during play.

    Raises:
        ValueError: If there are more than 7 `controls`.
    """

    name: str
    title: str
    tagline: str
    rules: RuleSet
    default_tuning: TuningT
    tuning_migrations: tuple[TuningMigration, ...] = ()
    model_file: Path
    camera_model_file: Path | None = None
    motions_file: Path
    create_simulation: Callable[[MatchSetup[TuningT]], SportT]
    controls: tuple[Control, ...]
    create_keyboard_puppet: Callable[[Hand], KeyboardPuppet[SportT]]
    create_computer_puppet: Callable[[str, int, Hand], Puppet[SportT]]
    presentation: str
    preview_script: Script
    tutorial_steps: tuple[TutorialStep, ...] = ()
    detect_tutorial_goals: GoalDetector | None = None
    calibration_moves: tuple[CalibrationMove, ...] = ()
    hand_label: str | None = None
    precompile: Callable[[], None] | None = None

    def __post_init__(self) -> None:
        if len(self.controls) > MAX_CONTROL_COUNT:
            raise ValueError(f"{self.name}: controls has {len(self.controls)} items; the limit is {MAX_CONTROL_COUNT}")

    @property
    def tuning_version(self) -> int:
        """The version of the tuning's keys, from 1, which recordings store."""
        return len(self.tuning_migrations) + 1

    def get_model_file(self, model_kind: ModelKind = "skeleton") -> Path:
        """Return the file of the sport's own model for poses of `model_kind`."""
        return self.camera_model_file if model_kind == CAMERA_KIND and self.camera_model_file else self.model_file

    def load_model(self, model_kind: ModelKind = "skeleton") -> Model:
        """Load `get_model_file(model_kind)`. The result is cached."""
        from recognizer.models import load_packaged_model

        return load_packaged_model(self.get_model_file(model_kind))

    def accepts_model(self, model: Model, model_kind: ModelKind) -> bool:
        """Return whether `model` suits poses of `model_kind`. Without `camera_model_file`, any suits camera poses."""
        return model.model_kind == model_kind or (model_kind == CAMERA_KIND and self.camera_model_file is None)

    def decode_tuning(self, overrides: Mapping[str, Any]) -> TuningT:
        """Return the tuning of a new match: `default_tuning` with `overrides`, a nested mapping by encoded field name.

        Raises:
            msgspec.ValidationError: If a key is unknown or a value is invalid. The message names the field.
        """
        return override_tuning(self.default_tuning, overrides)

    def decode_recorded_tuning(self, stored: Mapping[str, Any], version: int) -> TuningT:
        """Migrate and decode a recording's tuning. No value comes from `default_tuning`.

        Args:
            stored: The complete tuning, by encoded field name.
            version: The `tuning_version` with which it was stored.

        Raises:
            msgspec.ValidationError: If `version` is newer than `tuning_version`, a key is missing or unknown, or a
                value is invalid. The message names the field.
        """
        if version > self.tuning_version:
            raise ValidationError(f"version {version} is newer than {self.tuning_version}. Upgrade Counterpunch.")
        return migrate_tuning(stored, self.tuning_migrations[version - 1 :], type(self.default_tuning))

    def list_moves(self) -> tuple[str, ...]:
        """Return the names of the moves, postures and steps that a script can use."""
        from game.sources.puppets.script import list_script_moves

        return list_script_moves(self.motions_file)

    def perform_script(
        self, script: Iterable[tuple[float, str]], duration_s: float, hand: Hand = "right", player: int = 0
    ) -> FloatArray:
        """Animate a puppet of this sport; see `game.sources.puppets.script.perform_script`."""
        from game.sources.puppets.script import perform_script

        return perform_script(self.motions_file, script, duration_s, hand, player)
