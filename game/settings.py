"""The user's settings, stored as `settings.json` in the data directory."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import fields, replace

from game.paths import get_data_directory
from recognizer.errors import make_file_error
from recognizer.formats.atomic import open_atomic
from recognizer.formats.locking import lock_file

SETTINGS_VERSION = 1
MAX_FILE_BYTES = 64 * 1024
MAX_TIMING_OFFSET_MS = 250
# A change to these in one running game applies at once in the others. The rest apply from their next start.
SHARED_FIELDS = ("record_matches", "record_images", "camera_allowed", "record_camera_images", "tutorials_seen")


class Settings(msgspec.Struct, frozen=True):
    """The user's settings. The `name` of each field is its key in the file, and must not change.

    Attributes:
        timing_offset_ms: Latency of the display.
        volume_percent: Volume of the sound effects.
        full_screen: Whether the window fills the screen.
        record_matches: Whether matches are recorded.
        record_images: Whether recordings include color and depth images, which show everyone in the room.
        tutorials_seen: Names of the sports whose tutorial has been shown.
        camera_allowed: Whether the webcam may be opened; None until the player has been asked.
        camera_index: The chosen webcam; None for the first one.
        camera_mirrored: Whether the webcam delivers a mirrored image.
        record_camera_images: Whether recordings include the webcam's images; independent of `record_images`.
        pose_model_directory: A directory that contains the pose models, for offline machines.
    """

    timing_offset_ms: Annotated[int, msgspec.Meta(ge=0, le=MAX_TIMING_OFFSET_MS)] = msgspec.field(
        default=0, name="timing_offset_ms"
    )
    volume_percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = msgspec.field(default=80, name="volume_percent")
    full_screen: bool = msgspec.field(default=False, name="full_screen")
    record_matches: bool = msgspec.field(default=True, name="recording")
    record_images: bool = msgspec.field(default=False, name="pictures")
    tutorials_seen: tuple[str, ...] = msgspec.field(default=(), name="tutorials_seen")
    camera_allowed: bool | None = msgspec.field(default=None, name="camera_allowed")
    camera_index: Annotated[int, msgspec.Meta(ge=0)] | None = msgspec.field(default=None, name="camera_index")
    camera_mirrored: bool = msgspec.field(default=False, name="camera_mirrored")
    record_camera_images: bool = msgspec.field(default=False, name="record_camera_images")
    pose_model_directory: str | None = msgspec.field(default=None, name="pose_model_directory")


_FIELDS_BY_KEY = {field.encode_name: field for field in fields(Settings)}


class SettingsFile:
    """The settings file, which several running games can share. It is loaded on construction.

    Loading never fails: each invalid or missing field takes its default. A file with invalid content is renamed to
    `settings-damaged-N.json` before it is first overwritten.

    Attributes:
        path: Location of the file, which need not exist.
        load_warning: Text for the player if the file had invalid content on construction, else None.
    """

    def __init__(self) -> None:
        self.path = get_data_directory() / "settings.json"
        self.load_warning: str | None = None
        self._unsaved_changes: dict[str, Any] = {}
        self._file_stamp = self._read_file_stamp()
        valid_fields, problem = self._read_fields()
        self._settings = Settings(**valid_fields)
        if problem:
            backup_name = self._find_backup_path().name
            self.load_warning = f"{problem}. Defaults stand in, and the file will be kept as {backup_name}."
            if "record_matches" not in valid_fields:  # the user may have opted out, so do not default to recording
                self._settings = replace(self._settings, record_matches=False)
                self.load_warning += " Recording is off."

    @property
    def settings(self) -> Settings:
        """The current settings, with any change that another process has saved to `SHARED_FIELDS`."""
        if (file_stamp := self._read_file_stamp()) != self._file_stamp:
            self._file_stamp = file_stamp
            self._adopt_shared_fields(self._read_fields()[0])
        return self._settings

    def update_settings(self, **changes: Any) -> None:
        """Set the fields of `Settings` named in `changes`, and save them. Other fields keep their stored values.

        Raises:
            InputError: If the file cannot be written. `settings` is updated regardless, and the next call retries.
        """
        self._settings = replace(self._settings, **changes)
        self._unsaved_changes |= changes
        with lock_file(self.path):
            valid_fields, problem = self._read_fields()
            self._adopt_shared_fields(valid_fields)
            if problem:
                self._back_up_invalid_file()
            merged = replace(self._settings, **(valid_fields | self._unsaved_changes))
            stored = {"version": SETTINGS_VERSION, **msgspec.to_builtins(merged)}
            with open_atomic(self.path) as file:
                file.write(json.dumps(stored, indent=2).encode() + b"\n")
        self._unsaved_changes = {}

    def _adopt_shared_fields(self, valid_fields: dict[str, Any]) -> None:
        shared_fields = {name: value for name, value in valid_fields.items() if name in SHARED_FIELDS}
        self._settings = replace(self._settings, **(shared_fields | self._unsaved_changes))

    def _read_file_stamp(self) -> tuple[int, int, int] | None:
        """Return a value that changes whenever the file is written, or None if the file is inaccessible."""
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _read_fields(self) -> tuple[dict[str, Any], str | None]:
        """Return the file's valid values by field name, and a description of its invalid content, if any."""
        try:
            valid_fields, invalid_keys = _decode_fields(self._read_json())
        except (FileNotFoundError, NotADirectoryError):
            return {}, None
        except (OSError, ValueError, RecursionError) as error:
            return {}, str(make_file_error(self.path.name, error))
        return valid_fields, f"{self.path.name}: cannot use its {invalid_keys[0]!r:.40}" if invalid_keys else None

    def _read_json(self) -> dict[str, Any]:
        """Parse the file. The text of a `ValueError` becomes part of `load_warning`, so it is worded for players."""
        with self.path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"is larger than {MAX_FILE_BYTES // 1024} kB")
        try:
            stored = json.loads(content)  # unlike msgspec.json, accepts the BOM and UTF-16 that Notepad writes
        except json.JSONDecodeError as error:
            raise ValueError(f"is damaged at line {error.lineno}") from error
        except UnicodeDecodeError as error:
            raise ValueError("is not text") from error
        if not isinstance(stored, dict):
            raise ValueError("holds no settings")
        return stored

    def _find_backup_path(self) -> Path:
        candidates = (self.path.with_stem(f"settings-damaged-{number}") for number in count(1))
        return next(path for path in candidates if not path.exists())

    def _back_up_invalid_file(self) -> None:
        try:
            with suppress(FileNotFoundError):
                self.path.rename(self._find_backup_path())
        except OSError as error:
            raise make_file_error(self.path, error) from error


def _decode_fields(stored: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Validate each entry separately, and return the valid values by field name and the invalid or unknown keys."""
    valid_fields, invalid_keys = {}, []
    for key, value in stored.items():
        if (key, value) == ("version", SETTINGS_VERSION):
            continue
        # Accept 35.0 as 35. msgspec's lax mode would also accept strings such as "35" and "false".
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        try:
            field = _FIELDS_BY_KEY[key]
            valid_fields[field.name] = msgspec.convert(value, field.type)
        except (KeyError, msgspec.ValidationError):
            invalid_keys.append(key)
    return valid_fields, invalid_keys
