"""The shipped models. MODEL_CARD.md lists their training data and limitations."""

from pathlib import Path

from recognizer.protocols import Model

MODEL_DIRECTORY = Path(__file__).parent


def shipped_model(sport: str) -> Model:
    """Load a shipped model. Repeated calls return the same object.

    Args:
        sport: The stem of a model file in this package: a sport's name, or `wind-up`.

    Raises:
        InputError: If the file is missing or is not a valid model.
    """
    # Imports numba, which must not load when a sport definition only locates a file in this package.
    from recognizer.models import load_packaged_model

    return load_packaged_model(MODEL_DIRECTORY / f"{sport}.npz")
