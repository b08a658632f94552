"""The tracking policy, against simulated models that see a list of people in place of an image."""

from contextlib import closing
from typing import NamedTuple

import numpy as np
import pytest

pytest.importorskip("ai_edge_litert")

from game.sources.camera import tracking
from game.sources.camera.blazepose import ImageRegion, PersonLocation, PoseEstimate
from game.sources.camera.model_store import PoseModels, load_pose_models
from game.sources.camera.tracking import MAX_TRACK_COUNT, PoseTracker
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, Joint
from tests.game.sources.camera.videos import cv2, read_images


class SimulatedPerson(NamedTuple):
    x: float
    radius: float = 200.0
    has_face: bool = True

    @property
    def location(self):
        region = ImageRegion(np.array([self.x, 400.0]), np.array([0.0, -self.radius]))
        return PersonLocation(region, np.array([self.x, 400 - 0.6 * self.radius]))


class SimulatedImage(list):
    shape = (720, 1280, 3)


class SimulatedModel:
    """As a landmarker, it returns the nearest person in the region, as the real one does."""

    detection_count = 0

    def __init__(self, content):
        pass

    def detect_people(self, image, region, min_logit):
        SimulatedModel.detection_count += 1
        return [each.location for each in image if each.has_face and abs(each.x - region.center[0]) < region.radius]

    def estimate_pose(self, image, region):
        person = min(image, key=lambda each: abs(each.x - region.center[0]), default=None)
        if person is None or abs(person.x - region.center[0]) > region.radius:
            return None
        return PoseEstimate(person.location, np.full((JOINT_COUNT, 2), (person.x, 400.0)))


class SimulatedRun:
    def __init__(self):
        self.tracker, self.frame_count = PoseTracker(PoseModels(b"", b"")), 0

    def show_people(self, duration_s, *people):
        """Return each frame's x positions by id."""
        frames = []
        for _ in range(round(duration_s * RATE_HZ)):
            self.frame_count += 1
            pixels_by_id = self.tracker.track_people(self.frame_count / RATE_HZ, SimulatedImage(people))
            frames.append({person_id: pixels[0, 0] for person_id, pixels in pixels_by_id.items()})
        return frames


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(tracking, "PersonDetector", SimulatedModel)
    monkeypatch.setattr(tracking, "PoseLandmarker", SimulatedModel)
    monkeypatch.setattr(tracking, "measure_appearance", lambda image, location: np.zeros((9, 3)))
    SimulatedModel.detection_count = 0
    simulated_run = SimulatedRun()
    with closing(simulated_run.tracker):
        yield simulated_run


def test_newcomer_is_found_within_a_second_at_a_low_detector_rate(run):
    assert run.show_people(5, SimulatedPerson(300)) == [{1: 300}] * 150
    assert SimulatedModel.detection_count < 150 / 5
    assert run.show_people(1, SimulatedPerson(300), SimulatedPerson(900))[-1] == {1: 300, 2: 900}


def test_id_survives_short_loss_but_not_long_one(run):
    run.show_people(1, SimulatedPerson(300))
    assert run.show_people(0.5) == [{}] * 15
    assert run.show_people(0.5, SimulatedPerson(320))[-1] == {1: 320}
    run.show_people(2.5)
    assert run.show_people(0.5, SimulatedPerson(320))[-1] == {2: 320}


@pytest.mark.parametrize("bystander", [SimulatedPerson(480), SimulatedPerson(310, radius=90)], ids=["beside", "behind"])
def test_bystander_never_inherits_id_of_player_who_vanishes(run, bystander):
    run.show_people(1, SimulatedPerson(300))
    run.tracker.player_ids, run.tracker.is_seeking_players = frozenset({1}), False
    assert not any(1 in frame for frame in run.show_people(1.5, bystander))


def test_full_game_tracks_only_players(run):
    people = SimulatedPerson(300), SimulatedPerson(900, radius=300)
    (player_id,) = (key for key, x in run.show_people(1, *people)[-1].items() if x == 300)
    run.tracker.player_ids, run.tracker.is_seeking_players = frozenset({player_id}), False
    assert run.show_people(5, *people) == [{player_id: 300}] * 150


def test_crowd_never_displaces_player_and_everyone_is_visited(run):
    player = SimulatedPerson(100, radius=120)
    run.show_people(1, player)
    run.tracker.player_ids = frozenset({1})
    crowd = [SimulatedPerson(x, radius=200 - x / 100) for x in (350, 600, 850, 1100)]
    frames = run.show_people(25, player, *crowd)
    assert all(frame[1] == 100 and len(frame) <= MAX_TRACK_COUNT for frame in frames)
    assert {x for frame in frames for x in frame.values()} == {100, 350, 600, 850, 1100}


def test_track_without_face_survives_a_guard_but_not_for_ever(run):
    run.show_people(1, SimulatedPerson(300))
    run.tracker.player_ids, run.tracker.is_seeking_players = frozenset({1}), False
    frames = run.show_people(8, SimulatedPerson(300, has_face=False))
    assert (frames[90], frames[-1]) == ({1: 300}, {})


def track_images(images):
    with closing(PoseTracker(load_pose_models())) as tracker:
        return [tracker.track_people(index / RATE_HZ, image) for index, image in enumerate(images)]


def test_real_models_track_two_small_people_in_wide_image(pose_models, pair_video):
    images = read_images(pair_video)[:12]
    gap = np.zeros((480, 400, 3), np.uint8)
    frames = track_images(np.hstack([image[:, :320], gap, image[:, 320:]]) for image in images)
    assert all(frame.keys() == {1, 2} for frame in frames)
    assert sorted(pixels[Joint.Head, 0] // 520 for pixels in frames[-1].values()) == [0, 1]


def test_real_models_track_upper_body_without_hips(pose_models, single_video):
    frames = track_images(cv2.resize(image[90:270, 20:340], (640, 360)) for image in read_images(single_video)[:12])
    assert all(frame.keys() == {1} for frame in frames)
    pixels = frames[-1][1]
    assert np.isfinite(pixels[[Joint.Head, Joint.ShoulderLeft, Joint.WristRight]]).all()
    assert np.isnan(pixels[[Joint.HipLeft, Joint.KneeRight]]).all()


@pytest.mark.parametrize("scale", [1.0, 1.25])
def test_real_bystander_who_walks_in_front_does_not_take_player_id(pose_models, pair_video, scale):
    images = read_images(pair_video.with_stem("hook_cross"))
    bystander = cv2.resize(images[0][:, 70:220], None, fx=scale, fy=scale)[round(170 * (scale - 1)) :][:480]
    composites = []
    for index, image in enumerate(images[:54]):
        composite = np.full((480, 960, 3), 90, np.uint8)
        composite[:, 370:590] = image[:, 380:600]
        if index:
            composite[:, 100 + 12 * index :][:, : bystander.shape[1]] = bystander
        composites.append(composite)
    frames = track_images(composites)
    assert max(frame[1][Joint.Head, 0] for frame in frames if 1 in frame) < 570
    assert 1 in frames[-1]
