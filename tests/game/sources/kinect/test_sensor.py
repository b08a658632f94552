from types import SimpleNamespace

import pytest

from game.sources.kinect import Kinect, messages, sensor


@pytest.mark.parametrize(
    ("platform", "problem"),
    [
        ("linux", messages.UNSUPPORTED_PLATFORM),
        ("darwin", messages.UNSUPPORTED_PLATFORM),
        ("win32", messages.NO_PACKAGE),
    ],
)
def test_unsupported_kinect_reports_problem_and_returns_no_frames(monkeypatch, platform, problem):
    monkeypatch.setattr(sensor, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(sensor, "find_spec", lambda name: None)
    kinect = Kinect()
    kinect.is_capturing_images = True
    assert (kinect.is_supported, kinect.problem, kinect.is_capturing_images) == (False, problem, False)
    assert (kinect.poll(), kinect.poll_images()) == ((), ())
    kinect.close()
