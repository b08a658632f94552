import subprocess
import sys

import pytest

from recognizer.errors import InputError
from recognizer.methods import METHODS, train


@pytest.mark.parametrize("method", METHODS)
def test_registered_entry_points_are_importable(method):
    assert callable(METHODS[method].import_trainer())
    assert callable(METHODS[method].import_loader())


def test_train_rejects_unknown_method():
    with pytest.raises(InputError, match="unknown method 'svm'"):
        train([], "svm")


def test_loading_htl_model_imports_no_other_method_or_trainer():
    script = "import sys, trained_models; trained_models.shipped_model('boxing'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "recognizer.htl.model" in modules
    assert {"recognizer.cstm", "recognizer.trees", "recognizer.exemplar", "sklearn"}.isdisjoint(modules)
