"""The on-disk cache of compiled kernels."""

import importlib
import sys

import pytest

from recognizer import jit

PACKAGE_NAME = "sample_kernels"
KERNEL_SOURCE = "from recognizer.jit import kernel\n{header}\n@kernel\ndef {name}(value):\n    return value * FACTOR\n"
CORRUPTIONS = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"not a pickle" * 20,
    "zeroed_block": lambda data: data[: len(data) // 4] + bytes(64) + data[len(data) // 4 + 64 :],
}


def write_factor(package_directory, factor):
    (package_directory / "callee.py").write_text(KERNEL_SOURCE.format(header=f"FACTOR = {factor}", name="multiply"))


def unload_package():
    for name in [name for name in sys.modules if name.startswith(PACKAGE_NAME)]:
        del sys.modules[name]
    jit._compute_source_checksum.cache_clear()


def import_kernel():
    """Import the sample kernel as a new process would."""
    unload_package()
    return importlib.import_module(f"{PACKAGE_NAME}.caller").scale


@pytest.fixture
def package_directory(tmp_path, monkeypatch):
    directory = tmp_path / PACKAGE_NAME
    directory.mkdir()
    (directory / "__init__.py").touch()
    (directory / "caller.py").write_text(KERNEL_SOURCE.format(header="from .callee import FACTOR", name="scale"))
    write_factor(directory, 2)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    yield directory
    unload_package()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_corrupt_cache_file_is_recompiled_and_repaired(package_directory, suffix, corruption):
    assert import_kernel()(3) == 6
    (path,) = package_directory.parent.rglob(f"*.{suffix}")
    path.write_bytes(CORRUPTIONS[corruption](path.read_bytes()))

    for expected_hit_count in (0, 1):
        scale = import_kernel()
        assert scale(3) == 6
        assert scale.stats.cache_hits.total() == expected_hit_count


def test_constant_changed_in_another_kernel_file_invalidates_cache(package_directory):
    assert import_kernel()(3) == 6
    write_factor(package_directory, 10)
    assert import_kernel()(3) == 30
