import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def pair_video(shared):
    """Two boxers side by side, 50 frames of 640x480 at 30 Hz."""
    return shared / "camera" / "pairs" / "jab_cross.mp4"


@pytest.fixture(scope="session")
def single_video(shared):
    """One boxer, 50 frames of 360x640 at 30 Hz."""
    return shared / "camera" / "punches" / "compubox_jab.mp4"


@pytest.fixture(scope="session")
def run_ffmpeg():
    if not shutil.which("ffmpeg"):
        pytest.skip("requires ffmpeg")
    return lambda *arguments: subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *map(str, arguments)], check=True)
