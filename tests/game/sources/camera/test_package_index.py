"""Configuration parsing only: nothing here opens a connection."""

import os
import sys

import pytest

from game.sources.camera import package_index
from game.sources.camera.package_index import DEFAULT_INDEX_URL, IndexConfiguration, load_index_configuration
from recognizer.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's configuration paths")


@pytest.fixture(autouse=True)
def write_config(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    for name, directory in {"HOME": "", "XDG_CONFIG_HOME": "user", "XDG_CONFIG_DIRS": "system"}.items():
        monkeypatch.setenv(name, str(tmp_path / directory))
    for name in ("_list_pip_files", "_list_uv_files"):  # hides this machine's files under /etc and sys.prefix
        list_files = getattr(package_index, name)
        monkeypatch.setattr(
            package_index, name, lambda inner=list_files: [path for path in inner() if path.is_relative_to(tmp_path)]
        )

    def write_file(relative_path, text):
        (tmp_path / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / relative_path).write_text(text)

    return write_file


def test_default_is_pypi():
    assert load_index_configuration() == IndexConfiguration((DEFAULT_INDEX_URL,))


def test_pip_variables_override_user_file_which_overrides_system_file(write_config, monkeypatch):
    write_config("system/pip/pip.conf", "[global]\nindex-url = https://system.test\ncert = /ca.pem\n")
    assert load_index_configuration() == IndexConfiguration(("https://system.test",), ca_bundle="/ca.pem")
    write_config("user/pip/pip.conf", "[global]\nindex_url = https://user.test/%41\ntrusted-host =\n  a.test\n  b.test")
    assert load_index_configuration().index_urls == ("https://user.test/%41",)
    assert load_index_configuration().trusted_hosts == ("a.test", "b.test")
    monkeypatch.setenv("PIP_INDEX_URL", "https://variable.test")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "https://extra.test")
    assert load_index_configuration().index_urls == ("https://extra.test", "https://variable.test")


def test_uv_file_and_variables_replace_pypi(write_config, monkeypatch):
    write_config(
        "user/uv/uv.toml",
        '[[index]]\nurl = "https://default.test"\ndefault = true\n[[index]]\nurl = "https://no.test"\nexplicit = true',
    )
    assert load_index_configuration().index_urls == ("https://default.test",)
    monkeypatch.setenv("UV_DEFAULT_INDEX", "my-mirror=https://variable.test/simple")
    monkeypatch.setenv("UV_INDEX_MY_MIRROR_USERNAME", "ann")
    monkeypatch.setenv("UV_INDEX_MY_MIRROR_PASSWORD", "secret")
    assert load_index_configuration().index_urls == ("https://ann:secret@variable.test/simple",)


@pytest.mark.parametrize("relative_path", ["user/pip/pip.conf", "user/uv/uv.toml"])
def test_invalid_file_is_named(write_config, relative_path):
    write_config(relative_path, "index = 3")
    with pytest.raises(InputError, match=f"{relative_path}: is not a valid"):
        load_index_configuration()
