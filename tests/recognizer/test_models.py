import pytest

from recognizer.errors import InputError
from recognizer.model_io import read_model, write_model
from recognizer.models import load_model
from trained_models import shipped_model


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("method", "svm"),
        ("method", None),
        ("actions", []),
        ("actions", ["duck"] * 4),
        ("handed", "yes"),
        ("features", "pixels"),
    ],
)
def test_load_model_error_names_file_and_invalid_header_key(tmp_path, key, value):
    path = tmp_path / "model.npz"
    shipped_model("boxing").save(path)
    arrays, meta = read_model(path)
    with path.open("wb") as file:
        write_model(file, arrays, meta | {key: value})
    with pytest.raises(InputError, match=rf"model\.npz: is a damaged model: .*{key}`"):
        load_model(path)


def test_shipped_model_is_cached():
    assert shipped_model("boxing") is shipped_model("boxing")
