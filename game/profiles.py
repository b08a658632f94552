"""Player profiles: for each sport and model kind, a player's example clips and the shipped model adapted to them.

The messages and errors of this module appear on the game's screens, so they are worded for players.
"""

import hashlib
import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np

from game.names import is_same_name, validate_name
from game.paths import get_data_directory
from game.sports import get_sport
from recognizer.clip import Clip, ModelKind
from recognizer.errors import InputError, make_file_error
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.formats.atomic import open_atomic
from recognizer.formats.locking import lock_file
from recognizer.formats.metadata import encode_clip_metadata
from recognizer.formats.npz import decode_clip, encode_clip_arrays
from recognizer.htl.adaptation import ValidatedAdaptation, adapt_model, select_examples, split_repetitions
from recognizer.htl.model import HtlModel
from recognizer.models import load_model
from recognizer.protocols import Model
from recognizer.skeleton import Joint

PROFILE_FORMAT = "counterpunch-profile"
PROFILE_VERSION = 1
MAX_HEX_NAME_BYTES = 32  # a longer name is hashed, which keeps every path well within Windows' 260 characters
ADAPTATION_LOCK_TIMEOUT_S = 300.0  # another adaptation holds the lock while it fits, and may have to compile first
FINGERPRINT_JOINTS = [Joint.SpineBase, Joint.Head, Joint.WristLeft, Joint.WristRight]


class AdaptationResult(NamedTuple):
    """The outcome of `adapt_profile`: whether the profile was saved, and an explanation for the player."""

    is_saved: bool
    message: str


class _ProfileMetadata(msgspec.Struct):
    """The `meta` object of a profile file. The `name` of each field is its key in the file, and must not change."""

    file_format: str = msgspec.field(name="format")
    version: int = msgspec.field(name="version")
    base_model_digest: str = msgspec.field(name="fitted_from")
    example_metadata: list[dict[str, Any]] = msgspec.field(name="examples")


class _NameFile(msgspec.Struct):
    """The contents of `player-KEY.json`, which makes a profile exist before it has any other file."""

    name: str


class _StoredProfile(NamedTuple):
    examples: list[Clip]
    model_bytes: bytes  # the serialized model, fitted to `examples`
    base_model_digest: str  # SHA-256 of the shipped model that it was adapted from


def list_profile_names() -> list[str]:
    """Return the names of the players who have a profile, sorted case-insensitively."""
    return sorted(_read_profile_keys(), key=str.casefold)


def create_profile(name: str) -> str:
    """Create an empty profile, unless one has `name`, and return the profile's spelling of it.

    Raises:
        InputError: If `name` is invalid, or the profile cannot be written.
    """
    name, key = _resolve_profile(name)
    if name not in _read_profile_keys():
        with open_atomic(_get_profiles_directory() / f"player-{key}.json") as file:
            file.write(msgspec.json.encode(_NameFile(name)))
    return name


def load_profile_model(name: str, sport: str, model_kind: ModelKind = "skeleton") -> Model:
    """Return the player's adapted model for `sport` and `model_kind`, or the shipped model if they have none.

    If the shipped model has changed since the profile was saved, the profile is refitted and saved again.

    Raises:
        InputError: If `name` is invalid, or the profile is corrupt or has an unsupported version.
    """
    path = get_profile_path(name, sport, model_kind)
    if not path.exists():
        return get_sport(sport).load_model(model_kind)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise make_file_error(path, error) from error
    profile = _read_profile(path, io.BytesIO(content))
    if not profile.examples:
        return get_sport(sport).load_model(model_kind)
    if profile.base_model_digest == _compute_model_digest(sport, model_kind):
        return load_model(path, io.BytesIO(profile.model_bytes))
    model = adapt_model(_load_base_model(sport, model_kind), profile.examples).model
    # A failed write only means that the next load refits again.
    with suppress(InputError, OSError), lock_file(_get_profiles_directory(), timeout_s=0):
        if path.read_bytes() == content:  # otherwise another process changed the profile during the refit
            _write_profile(path, sport, model_kind, profile.examples, model)
    return model


def adapt_profile(name: str, sport: str, clips: Sequence[Clip], sources: Sequence[Clip] = ()) -> AdaptationResult:
    """Add examples to a profile and refit its model, unless the result scores lower than the shipped model.

    Examples that were cut from the same frames before are replaced. Those whose labels have since been changed or
    deleted are removed even if the new examples are not kept.

    Args:
        name: The player's name. The profile is created if it does not exist.
        sport: A registered sport's name.
        clips: Labeled one-player clips. Each adapts the model of its own `model_kind`.
        sources: The clips that `clips` were selected from. Examples from their other columns are removed.

    Raises:
        InputError: If `name` is invalid, the sport's model is not an HTL model, or the profile cannot be read or
            written.
    """
    name = validate_name(name)
    model_kinds: list[ModelKind] = sorted({clip.model_kind for clip in clips or sources}) or ["skeleton"]
    results = {
        kind: _adapt_profile_model(name, sport, kind, [clip for clip in clips if clip.model_kind == kind], sources)
        for kind in model_kinds
    }
    if len(results) == 1:
        return results[model_kinds[0]]
    message = "\n".join(f"{kind.capitalize()} model: {result.message}" for kind, result in results.items())
    return AdaptationResult(any(result.is_saved for result in results.values()), message)


def _adapt_profile_model(
    name: str, sport: str, model_kind: ModelKind, clips: Sequence[Clip], sources: Sequence[Clip]
) -> AdaptationResult:
    base_model = _load_base_model(sport, model_kind)
    clips = [clip.resolve_scored(base_model.actions) for clip in clips]
    new_examples = [example for clip in clips for example in split_repetitions(clip, base_model.actions)]
    with lock_file(_get_profiles_directory(), ADAPTATION_LOCK_TIMEOUT_S):
        path = get_profile_path(name, sport, model_kind)
        stored_examples = _read_profile(path).examples if path.exists() else []
        kept_examples = _remove_outdated_examples(stored_examples, new_examples, (*clips, *sources))
        if new_examples:
            unique_examples = {_get_fingerprint(example): example for example in (*kept_examples, *new_examples)}
            examples = select_examples(list(unique_examples.values()))
            adaptation = adapt_model(base_model, examples)
            message = _describe_adaptation(name, adaptation, len(examples))
            if adaptation.is_accepted:
                create_profile(name)
                _write_profile(path, sport, model_kind, examples, adaptation.model)
                return AdaptationResult(True, message)
        else:
            message = f"There was no {sport} move to learn from."
        if not (removed_count := len(stored_examples) - len(kept_examples)):
            return AdaptationResult(False, message)
        model = adapt_model(base_model, kept_examples).model if kept_examples else base_model
        _write_profile(path, sport, model_kind, kept_examples, model)
        removal = f"{name}'s profile forgot {_format_repetitions(removed_count)} whose labels have changed."
        return AdaptationResult(not new_examples, f"{message} {removal}")


def delete_profile(name: str) -> None:
    """Delete every file of the player's profile.

    Raises:
        InputError: If `name` is invalid, a profile is being adapted, or a file cannot be deleted.
    """
    directory = _get_profiles_directory()
    with lock_file(directory):
        # The name file is last, so that a failure leaves the profile listed.
        for path in sorted(directory.glob(f"player-{_resolve_profile(name)[1]}.*"), key=lambda path: path.suffix)[::-1]:
            try:
                path.unlink()
            except OSError as error:
                raise make_file_error(path, error) from error


def get_profile_path(name: str, part: str, model_kind: ModelKind = "skeleton") -> Path:
    """Return the path of one file of a profile, whether or not it exists. Call `create_profile` before writing it.

    Args:
        name: The player's name, in any case.
        part: A sport's name, or `game.signature.PROFILE_PART`.
        model_kind: The kind of the poses that the file is learned from.

    Raises:
        InputError: If `name` is invalid.
    """
    kind_suffix = "" if model_kind == "skeleton" else f".{model_kind}"
    return _get_profiles_directory() / f"player-{_resolve_profile(name)[1]}.{part}{kind_suffix}.npz"


def _get_profiles_directory() -> Path:
    return get_data_directory() / "profiles"


def _read_profile_keys() -> dict[str, str]:
    """Return the key in each profile's file names, by player name. Unrelated files are ignored."""
    keys = {}
    for path in sorted(_get_profiles_directory().glob("player-*")):
        key = path.name.removeprefix("player-").split(".")[0]
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if path.suffix == ".json":
                keys[validate_name(msgspec.json.decode(path.read_bytes(), type=_NameFile).name)] = key
            elif path.suffix == ".npz":  # release 0.1.0 wrote no name file, and hex-encoded a name of any length
                keys[validate_name(bytes.fromhex(key).decode())] = key
    return keys


def _resolve_profile(name: str) -> tuple[str, str]:
    """Return the spelling and the file-name key of the existing profile called `name`, or else of a new one."""
    for existing_name, key in _read_profile_keys().items():
        if is_same_name(existing_name, name):
            return existing_name, key
    name = validate_name(name)
    encoded = name.encode()
    is_short = len(encoded) <= MAX_HEX_NAME_BYTES
    return name, encoded.hex() if is_short else f"sha-{hashlib.sha256(encoded).hexdigest()[:32]}"


def _get_fingerprint(clip: Clip, player: int = 0) -> bytes:
    """Return bytes that identify a player's frames. Those of an excerpt are a substring of those of its source.

    They depend on neither the path nor the times, so a source is still recognized after a rename or an export.
    """
    return np.nan_to_num(clip.joints[:, player, FINGERPRINT_JOINTS].astype(np.float32)).tobytes()


def _remove_outdated_examples(stored: Sequence[Clip], new: Sequence[Clip], sources: Sequence[Clip]) -> list[Clip]:
    """Return `stored` without the excerpts of `sources` that have no equal in `new`."""
    columns = [_get_fingerprint(source, player) for source in sources for player in range(source.player_count)]
    current = {(_get_fingerprint(example), example.labels) for example in new}
    return [
        example
        for example, fingerprint in zip(stored, map(_get_fingerprint, stored), strict=True)
        if (fingerprint, example.labels) in current or not any(fingerprint in column for column in columns)
    ]


def _describe_adaptation(name: str, adaptation: ValidatedAdaptation, example_count: int) -> str:
    learnt = f"{name}'s profile learnt from {_format_repetitions(example_count)}."
    if not adaptation.holdout_count:
        if adaptation.is_accepted:
            return f"{learnt} It is untested: a test needs at least 2 repetitions of one move."
        return f"Not kept: adapting to {name} did worse on the repetitions that it learnt from. Add more of them."
    scores = (
        f"{adaptation.adapted_f1:.0%} on {_format_repetitions(adaptation.holdout_count)} held back as a test, "
        f"against {adaptation.baseline_f1:.0%} without it"
    )
    return (
        f"{learnt} It scored {scores}." if adaptation.is_accepted else f"Not kept: adapting to {name} scored {scores}."
    )


def _format_repetitions(count: int) -> str:
    return f"{count} repetition{'' if count == 1 else 's'}"


def _load_base_model(sport: str, model_kind: ModelKind) -> HtlModel:
    model = get_sport(sport).load_model(model_kind)
    if not isinstance(model, HtlModel):
        raise InputError(f"The model of {sport} cannot be adapted to a player, because it is not an HTL model.")
    return model


@cache
def _compute_model_digest(sport: str, model_kind: ModelKind) -> str:
    return hashlib.sha256(get_sport(sport).get_model_file(model_kind).read_bytes()).hexdigest()


def _read_profile(path: Path, file: IO[bytes] | None = None) -> _StoredProfile:
    arrays, meta = read_arrays(path, file)
    if (meta.get("format"), meta.get("version")) != (PROFILE_FORMAT, PROFILE_VERSION):
        raise make_file_error(
            path, f"is not a profile of version {PROFILE_VERSION}. If it is newer, upgrade Counterpunch."
        )
    arrays_by_example: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for key, array in arrays.items():
        example_key, _, array_name = key.partition("/")
        arrays_by_example[example_key][array_name] = array
    try:
        metadata = msgspec.convert(meta, _ProfileMetadata)
        examples = [
            decode_clip(arrays_by_example[str(index)], clip_metadata, str(path))
            for index, clip_metadata in enumerate(metadata.example_metadata)
        ]
        return _StoredProfile(examples, arrays["model"].tobytes(), metadata.base_model_digest)
    except (KeyError, TypeError, ValueError) as error:
        raise make_file_error(path, f"is a damaged profile ({error}). Delete it, and do the warm-up again.") from error


def _write_profile(path: Path, sport: str, model_kind: ModelKind, examples: Sequence[Clip], model: HtlModel) -> None:
    model_buffer = io.BytesIO()
    model.write_to(model_buffer)
    arrays = {
        f"{index}/{array_name}": array
        for index, example in enumerate(examples)
        for array_name, array in encode_clip_arrays(example).items()
    }
    arrays["model"] = np.frombuffer(model_buffer.getvalue(), np.uint8)
    example_metadata = [encode_clip_metadata(example) for example in examples]
    base_model_digest = _compute_model_digest(sport, model_kind)
    metadata = _ProfileMetadata(PROFILE_FORMAT, PROFILE_VERSION, base_model_digest, example_metadata)
    with open_atomic(path) as file:
        write_arrays(file, arrays, msgspec.to_builtins(metadata, enc_hook=float))  # label times may be NumPy floats
