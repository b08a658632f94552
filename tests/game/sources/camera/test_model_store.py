import hashlib
import os
import subprocess
import sys
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from game.cli import app
from game.settings import SettingsFile
from game.sources.camera import messages, model_store
from game.sources.camera.model_store import (
    ModelDownload,
    PoseModelFile,
    fetch_pose_models,
    get_model_directory,
    has_pose_models,
    load_pose_models,
)
from recognizer.errors import InputError

CONTENTS = {"package/detector.tflite": b"detector" * 20_000, "package/landmarker.tflite": b"landmarker"}
WHEEL_NAME = "mediapipe-0.10.21-cp39-cp39-win_amd64.whl"


def write_wheel(path, contents):
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in contents.items():
            wheel.writestr(member, content)


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """A loopback package index with a small wheel, configured as the only source."""
    model_files = [PoseModelFile(member, hashlib.sha256(content).hexdigest()) for member, content in CONTENTS.items()]
    monkeypatch.setattr(model_store, "MODEL_FILES", model_files)
    project_directory = tmp_path / "index" / "simple" / "mediapipe"
    project_directory.mkdir(parents=True)
    write_wheel(project_directory / WHEEL_NAME, CONTENTS)
    write_wheel(project_directory / WHEEL_NAME.replace("0.10.21", "0.10.30"), {})
    state = SimpleNamespace(wheel_path=project_directory / WHEEL_NAME, requests=[], is_truncating=False)

    class IndexHandler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            state.requests.append(self.headers.get("Authorization"))

        def do_GET(self):
            if source := self.send_head():
                with source:
                    self.wfile.write(source.read(1000 if state.is_truncating and self.path.endswith(".whl") else -1))

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(IndexHandler, directory=tmp_path / "index"))
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    state.url = f"http://127.0.0.1:{server.server_port}/simple"
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", model_store.DIRECTORY_VARIABLE)) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1", "PIP_INDEX_URL": state.url}.items():
        monkeypatch.setenv(name, value)
    yield state
    server.shutdown()
    server.server_close()


def test_fetch_stores_verified_models_once_with_progress(index, home):
    assert not has_pose_models()
    fractions = []
    assert fetch_pose_models(report_progress=lambda stage, fraction: fractions.append(fraction)) == home / "pose-models"
    assert list(load_pose_models()) == list(CONTENTS.values())
    assert fractions == sorted(fractions) and (fractions[0], fractions[-1]) == (0, 1)
    index.requests.clear()
    fetch_pose_models()
    assert index.requests == []


@pytest.mark.parametrize(
    ("damage_index", "expected_cause"),
    [
        (lambda index: index.wheel_path.unlink(), "does not offer mediapipe==0.10.21"),
        (lambda index: index.wheel_path.write_bytes(b"<html>Log in</html>"), "arrived damaged"),
        (lambda index: write_wheel(index.wheel_path, {}), "arrived damaged"),
        (lambda index: write_wheel(index.wheel_path, CONTENTS | {"package/landmarker.tflite": b"x"}), "wrong SHA-256"),
        (lambda index: setattr(index, "is_truncating", True), "the transfer from 127.0.0.1"),
    ],
    ids=["missing", "not a wheel", "no models", "wrong content", "interrupted"],
)
def test_failed_fetch_stores_nothing_and_can_be_retried(index, home, damage_index, expected_cause):
    damage_index(index)
    with pytest.raises(InputError, match=f"not downloaded: .*{expected_cause}.*try again"):
        fetch_pose_models()
    assert not home.exists()
    write_wheel(index.wheel_path, CONTENTS)
    index.is_truncating = False
    assert has_pose_models(fetch_pose_models())


def test_fetch_sends_credentials_but_never_displays_them(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//ann:secret@"))
    fetch_pose_models()
    assert set(index.requests) == {"Basic YW5uOnNlY3JldA=="}
    index.wheel_path.unlink()
    with pytest.raises(InputError) as error:
        fetch_pose_models(index.wheel_path.parent / "other")
    assert "secret" not in str(error.value)


def test_fetch_uses_wheel_directory_without_index(index, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(InputError, match="`no-index`"):
        fetch_pose_models()
    monkeypatch.setenv("PIP_FIND_LINKS", str(index.wheel_path.parent))
    assert has_pose_models(fetch_pose_models())
    assert index.requests == []


def test_missing_and_damaged_models_say_how_to_get_them(home):
    with pytest.raises(InputError) as error:
        load_pose_models()
    assert str(error.value) == messages.NO_MODELS
    (fetch_pose_models() / "detector.tflite").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"detector\.tflite: is damaged.*fetch-models"):
        load_pose_models()
    assert has_pose_models(fetch_pose_models())


def test_setting_and_variable_override_model_directory(tmp_path, monkeypatch):
    result = CliRunner().invoke(app, ["fetch-models", "--out", str(tmp_path / "offline")])
    assert (result.exit_code, has_pose_models()) == (0, False)
    SettingsFile().update_settings(pose_model_directory=str(tmp_path / "offline"))
    assert has_pose_models()
    monkeypatch.setenv(model_store.DIRECTORY_VARIABLE, str(tmp_path / "other"))
    assert get_model_directory() == tmp_path / "other"


def test_background_download_reports_failure_then_success(index):
    index.is_truncating = True
    (download := ModelDownload())._thread.join()
    assert download.is_finished and "try again" in download.error
    index.is_truncating = False
    (download := ModelDownload())._thread.join()
    assert (download.error, download.fraction, has_pose_models()) == (None, 1.0, True)


def test_closed_camera_imports_no_runtime_and_no_network_client():
    code = (
        "import sys, game.sources.camera.video_format, game.sources.sensors as sensors;"
        "sensors.SensorSelector([sensors.CAMERA]).poll();"
        "print(*{'cv2', 'ai_edge_litert', 'numba', 'unearth', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
