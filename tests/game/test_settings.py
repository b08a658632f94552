import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from game.settings import MAX_FILE_BYTES, Settings, SettingsFile
from recognizer.errors import InputError
from recognizer.formats.locking import lock_file

CUSTOM_SETTINGS = Settings(
    75, 30, full_screen=True, record_matches=False, record_images=True, tutorials_seen=("boxing",)
)
INVALID_CONTENTS = {
    "empty": b"",
    "truncated": b'{"recording": fal',
    "binary": b"\xff\xd8\xff\xe0 a photograph",
    "not an object": b"[1, 2]",
    "nested too deeply": b"[" * 50_000,
    "too large": b" " * MAX_FILE_BYTES + b"{}",
    "newer version": b'{"version": 2}',
    "unknown key": b'{"volum": 3}',
    "string for a boolean": b'{"pictures": "false", "recording": "false"}',
    "boolean for an integer": b'{"volume_percent": true}',
    "out of range": b'{"timing_offset_ms": -5}',
}


@pytest.fixture
def settings_path(home):
    home.mkdir()
    return home / "settings.json"


def test_defaults_record_matches_without_images(home):
    file = SettingsFile()
    assert (file.settings.record_matches, file.settings.record_images, file.load_warning) == (True, False, None)
    assert not home.exists()


def test_every_field_round_trips():
    SettingsFile().update_settings(**asdict(CUSTOM_SETTINGS))
    assert (SettingsFile().settings, SettingsFile().load_warning) == (CUSTOM_SETTINGS, None)


def test_saved_file_has_version_1_keys(settings_path):
    SettingsFile().update_settings(**asdict(CUSTOM_SETTINGS))
    assert json.loads(settings_path.read_text()) == {
        "version": 1,
        "timing_offset_ms": 75,
        "volume_percent": 30,
        "full_screen": True,
        "recording": False,
        "pictures": True,
        "tutorials_seen": ["boxing"],
        "camera_allowed": None,
        "camera_index": None,
        "camera_mirrored": False,
        "record_camera_images": False,
        "pose_model_directory": None,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_notepad_encodings_are_accepted(settings_path, encoding):
    settings_path.write_bytes('{\r\n  "volume_percent": 35\r\n}\r\n'.encode(encoding))
    assert (SettingsFile().settings, SettingsFile().load_warning) == (Settings(volume_percent=35), None)


def test_integral_float_is_converted_to_int(settings_path):
    settings_path.write_text('{"volume_percent": 35.0}')
    assert repr(SettingsFile().settings) == repr(Settings(volume_percent=35))


@pytest.mark.parametrize("content", INVALID_CONTENTS.values(), ids=INVALID_CONTENTS)
def test_invalid_file_warns_disables_recording_and_is_backed_up(settings_path, content):
    settings_path.write_bytes(content)
    file = SettingsFile()
    assert file.load_warning.startswith("settings.json: ") and "\n" not in file.load_warning
    assert file.settings == Settings(record_matches=False)
    assert settings_path.read_bytes() == content
    file.update_settings(volume_percent=10)
    assert (settings_path.parent / "settings-damaged-1.json").read_bytes() == content
    assert (SettingsFile().settings.volume_percent, SettingsFile().load_warning) == (10, None)


def test_invalid_field_does_not_discard_valid_fields(settings_path):
    settings_path.write_text('{"volume_percent": 900, "timing_offset_ms": 50, "recording": true}')
    file = SettingsFile()
    assert file.settings == Settings(timing_offset_ms=50)
    assert "volume_percent" in file.load_warning


def test_second_backup_does_not_overwrite_first(settings_path):
    for content in ("first", "second"):
        settings_path.write_text(content)
        SettingsFile().update_settings()
    assert [path.read_text() for path in sorted(settings_path.parent.glob("*damaged*"))] == ["first", "second"]


def test_failed_save_raises_and_keeps_change_in_memory(home):
    home.write_text("a file at the data directory's path")
    file = SettingsFile()
    with pytest.raises(InputError, match=r"settings\.json"):
        file.update_settings(volume_percent=10)
    assert file.settings.volume_percent == 10


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.sampled_from(list(msgspec.to_builtins(Settings()))),
        st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3),
    )
)
def test_loaded_fields_have_declared_types_for_any_content(settings_path, stored):
    settings_path.write_text(json.dumps(stored))
    loaded = SettingsFile().settings
    assert repr(msgspec.convert(msgspec.to_builtins(loaded), Settings)) == repr(loaded)


@pytest.mark.parametrize("field", ["record_matches", "record_images", "camera_allowed", "record_camera_images"])
def test_privacy_switch_turned_off_in_one_game_applies_in_the_other_and_stays_off(field):
    SettingsFile().update_settings(**{field: True})
    first, second, third = SettingsFile(), SettingsFile(), SettingsFile()
    first.update_settings(**{field: False})
    assert getattr(second.settings, field) is False
    third.update_settings(volume_percent=10)
    assert SettingsFile().settings == Settings(volume_percent=10, **{field: False})


def test_concurrent_changes_to_different_fields_are_all_saved():
    changes = asdict(CUSTOM_SETTINGS)
    files = {name: SettingsFile() for name in changes}
    with ThreadPoolExecutor(len(files)) as executor:
        list(executor.map(lambda name: files[name].update_settings(**{name: changes[name]}), files))
    assert SettingsFile().settings == CUSTOM_SETTINGS
    assert not files["volume_percent"].settings.full_screen


@pytest.mark.parametrize("content", [None, "{"])
def test_file_deleted_or_damaged_during_a_game_does_not_switch_recording_on(settings_path, content):
    file = SettingsFile()
    file.update_settings(record_matches=False)
    settings_path.write_text(content) if content else settings_path.unlink()
    assert not file.settings.record_matches
    file.update_settings(volume_percent=10)
    assert SettingsFile().settings == Settings(volume_percent=10, record_matches=False)


def test_change_refused_by_a_held_lock_is_saved_with_the_next(settings_path):
    file = SettingsFile()
    with lock_file(settings_path), pytest.raises(InputError, match="another running Counterpunch"):
        file.update_settings(record_matches=False)
    SettingsFile().update_settings(volume_percent=10)
    assert not file.settings.record_matches
    file.update_settings(full_screen=True)
    assert SettingsFile().settings == Settings(volume_percent=10, full_screen=True, record_matches=False)
