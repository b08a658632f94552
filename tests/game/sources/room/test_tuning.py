import pytest

from assets import ASSET_DIRECTORY
from game.sources.room.tuning import load_room_tuning
from recognizer.errors import InputError


@pytest.mark.parametrize(
    ("replacement", "pattern"),
    [
        pytest.param('max_jump_m = "far"', r"association\.max_jump_m", id="wrong type"),
        pytest.param("max_jmp_m = 0.35", "unknown field `max_jmp_m`", id="unknown key"),
        pytest.param("", "missing required field `max_jump_m`", id="missing key"),
        pytest.param("max_jump_m 0.35", r"line \d+", id="invalid syntax"),
    ],
)
def test_invalid_tuning_error_names_file_and_field(tmp_path, replacement, pattern):
    text = (ASSET_DIRECTORY / "room.toml").read_text(encoding="utf-8")
    path = tmp_path / "room.toml"
    path.write_text(text.replace("max_jump_m = 0.35", replacement), encoding="utf-8")
    with pytest.raises(InputError, match=rf"room\.toml: .*{pattern}"):
        load_room_tuning(path)
