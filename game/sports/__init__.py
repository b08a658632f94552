"""The registry of sports. Importing it loads neither pygame nor numba."""

from pathlib import Path
from typing import Any

from game.match import Match
from game.match_setup import MatchSetup
from game.sports.boxing.definition import BOXING_DEFINITION
from game.sports.definition import LEVELS, Control, SportDefinition
from game.sports.table_tennis.definition import TABLE_TENNIS_DEFINITION
from recognizer.errors import InputError, make_file_error
from recognizer.protocols import Model

__all__ = [
    "LEVELS",
    "Control",
    "SportDefinition",
    "create_match",
    "get_sport",
    "list_sport_names",
    "list_sports",
    "load_sport_model",
    "register_sport",
    "unregister_sport",
]

_definitions: dict[str, SportDefinition] = {}


def register_sport(definition: SportDefinition[Any, Any]) -> None:
    """Add a sport to every menu and command.

    Raises:
        ValueError: If a sport is already registered under `definition.name`.
    """
    if definition.name in _definitions:
        raise ValueError(f"a sport named {definition.name!r} is already registered")
    _definitions[definition.name] = definition


def unregister_sport(name: str) -> None:
    """Remove the sport registered under `name`.

    Raises:
        InputError: If there is none.
    """
    del _definitions[get_sport(name).name]


def get_sport(name: str) -> SportDefinition:
    """Return the definition registered under `name`.

    Raises:
        InputError: If there is none.
    """
    if name not in _definitions:
        raise InputError(f"unknown sport {name!r}; expected one of {', '.join(_definitions)}")
    return _definitions[name]


def list_sports() -> tuple[SportDefinition, ...]:
    """Return every definition, in order of registration."""
    return tuple(_definitions.values())


def list_sport_names() -> tuple[str, ...]:
    """Return every sport's name, in order of registration."""
    return tuple(_definitions)


def create_match(setup: MatchSetup) -> Match:
    """Create a match with a new simulation of `setup.sport`.

    Raises:
        InputError: If `setup.sport` is not registered.
    """
    return Match(setup, get_sport(setup.sport).create_simulation(setup))


def load_sport_model(sport: str, path: Path | None = None) -> Model:
    """Load the model at `path`, or the sport's own model if `path` is None.

    Raises:
        InputError: If `path` is not a model, or the model has none of the sport's actions.
    """
    from recognizer.models import load_model  # imports numba

    definition = get_sport(sport)
    if path is None:
        return definition.load_model()
    model = load_model(path)
    if definition.rules.actions.isdisjoint(model.actions):
        raise make_file_error(path, f"has no action of {sport}; its actions are {', '.join(model.actions)}")
    return model


register_sport(BOXING_DEFINITION)
register_sport(TABLE_TENNIS_DEFINITION)
