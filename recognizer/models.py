"""Loading of saved models of any registered method."""

from functools import cache
from pathlib import Path
from typing import IO

from recognizer.errors import InputError, make_file_error
from recognizer.methods import METHODS
from recognizer.model_io import parse_model_header, read_model, validate_model_field
from recognizer.protocols import Model


def load_model(path: Path | str, file: IO[bytes] | None = None) -> Model:
    """Load a model with the loader of the method that trained it.

    Args:
        path: The file to read. If `file` is given, `path` is used only in error messages.
        file: An open binary file to read instead.

    Raises:
        InputError: If the file is unreadable or is not a valid model.
    """
    arrays, meta = read_model(path, file)
    try:
        method = parse_model_header(meta).method
        validate_model_field("method", method in METHODS, f"be one of {', '.join(METHODS)}, got {method!r}")
        return METHODS[method].import_loader()(arrays, meta)
    except KeyError as error:
        raise make_file_error(path, f"is a damaged model: missing key {error}") from error
    except (IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise make_file_error(path, f"is a damaged model: {error}") from error


@cache
def load_packaged_model(path: Path) -> Model:
    """Load a model from package data. The result is cached per `path`.

    Raises:
        InputError: If `path` is missing or is not a valid model.
    """
    return load_model(path)


def validate_model_output_path(path: Path) -> None:
    """Check that saving a model to `path` would overwrite nothing but a model. Clips also use the `.npz` suffix.

    Raises:
        InputError: If `path` exists and is not a valid model.
    """
    if path.exists():
        try:
            load_model(path)
        except InputError:
            raise make_file_error(path, "exists and is not a model. Choose another output path.") from None
