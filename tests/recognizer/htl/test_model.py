import io

import numpy as np
import pytest

from recognizer.errors import InputError
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.models import load_model
from trained_models import shipped_model

ARRAY_KEYS = ["key_poses", "fragments", "parts", "weights", "biases", "mixing", "reminders"]
DEBOUNCE_KEYS = ["open_above", "close_below", "due_above", "open_after", "close_after", "rest_ticks", "exclusive"]


@pytest.fixture
def model_path(tmp_path):
    path = tmp_path / "model.npz"
    shipped_model("boxing").save(path)
    return path


def test_model_file_is_unchanged_by_a_load_and_write_round_trip(model_path):
    buffer = io.BytesIO()
    load_model(model_path).write_to(buffer)
    np.testing.assert_equal(read_arrays(model_path, buffer), read_arrays(model_path))


def test_model_file_uses_the_version_1_keys(model_path):
    arrays, meta = read_arrays(model_path)
    assert list(arrays) == ARRAY_KEYS
    assert meta["debounce"] == {key: getattr(shipped_model("boxing").debounce, key) for key in DEBOUNCE_KEYS}


@pytest.mark.parametrize("key", ARRAY_KEYS)
@pytest.mark.parametrize(
    "corrupt", [lambda array: array[..., :-1], lambda array: array * np.nan, None], ids=["truncated", "nan", "missing"]
)
def test_load_model_rejects_a_corrupt_array(model_path, key, corrupt):
    arrays, meta = read_arrays(model_path)
    array = arrays.pop(key)
    with model_path.open("wb") as file:
        write_arrays(file, arrays | ({key: corrupt(array)} if corrupt else {}), meta)
    with pytest.raises(InputError, match=rf"model\.npz: is a damaged model.*{key}"):
        load_model(model_path)


@pytest.mark.parametrize(
    ("key", "value"),
    [("strides", []), ("strides", [0, 4]), ("kinds", [["hook"]]), ("debounce", dict.fromkeys(DEBOUNCE_KEYS, 601))],
)
def test_load_model_names_the_invalid_metadata_field(model_path, key, value):
    arrays, meta = read_arrays(model_path)
    with model_path.open("wb") as file:
        write_arrays(file, arrays, meta | {key: value})
    with pytest.raises(InputError, match=rf"model\.npz: is a damaged model.*{key}"):
        load_model(model_path)


@pytest.mark.parametrize(("action", "expected_part"), [("punch_left", "left arm"), ("punch_right", "right arm")])
def test_part_weights_are_highest_for_the_punching_arm(action, expected_part):
    weights = shipped_model("boxing").get_part_weights()[action]
    assert max(weights, key=weights.get) == expected_part
