import dataclasses
from itertools import combinations

import msgspec
import numpy as np
import pygame
import pytest

from game.frames import Frame
from game.loop import MatchLoop
from game.match import Command
from game.match_setup import MatchSetup, Player
from game.sources.fixed_rate import FixedRateSource
from game.sources.replay import ReplaySource
from game.sports import create_match, get_sport, list_sport_names, register_sport, unregister_sport
from game.sports.boxing.cues import PunchCue
from game.sports.boxing.punch import Punch, PunchKind, PunchResult, PunchTarget
from game.sports.boxing.state import BoxingResult
from game.sports.table_tennis.cues import BounceCue, MissCue, MissReason, NetCue, ShotStyle, StrokeCue
from game.ui.scene import MatchView, SportPresentation, load_presentation
from game.ui.scene.character.character import Character
from game.ui.scene.character.model import Appearance
from game.ui.scene.character.rig import STANDING
from game.ui.scene.render.render_target import create_opaque_surface
from game.ui.scene.staging import RenderList
from game.ui.scene.view import CELEBRATION_S, REPLAY_DELAY_S
from game.ui.scene.viewport import Viewport
from game.ui.sound import SoundEffect
from recognizer.events import Segment
from recognizer.formats import read_clip

SIZE = 480, 270
DISPLAY_FRAME_S, SENSOR_FRAME_S = 1 / 60, 1 / 30
SPORTS = list_sport_names()
DEFAULT_PRESENTATION = SportPresentation()

JAB = Punch("left", PunchKind.STRAIGHT, PunchTarget.HEAD, power=0.5, vigor=1.0, is_counter=False)
CUE_FIELDS = {"time_s": 0.0, "player": 0, "strength": 0.5}
BALL_CUE_FIELDS = {**CUE_FIELDS, "position": (0.3, 0.8, 0.5)}
SAMPLE_CUES = {
    "boxing": [PunchCue(**CUE_FIELDS, punch=JAB, result=result) for result in PunchResult],
    "table-tennis": [
        StrokeCue(**BALL_CUE_FIELDS, stroke="forehand", style=ShotStyle.FLAT),
        BounceCue(**BALL_CUE_FIELDS),
        NetCue(**BALL_CUE_FIELDS),
        MissCue(**BALL_CUE_FIELDS, reason=MissReason.OUT),
    ],
}


class SpyMixer:
    def __init__(self):
        self.effects, self.slow_motion_effects = [], []

    def preload_sounds(self):
        pass

    def play_sound(self, effect, strength=1.0, slow_motion=False):
        (self.slow_motion_effects if slow_motion else self.effects).append(effect)


@pytest.fixture
def default_presentation_sport():
    """Register table tennis under another name, with `SportPresentation()` in place of its own presentation."""
    definition = dataclasses.replace(
        get_sport("table-tennis"), name="plain", presentation=f"{__name__}:DEFAULT_PRESENTATION"
    )
    register_sport(definition)
    yield definition.name
    unregister_sport(definition.name)


def create_short_match(sport):
    """Return a match that ends at the first knockdown, or at two points."""
    definition = get_sport(sport)
    tuning = msgspec.to_builtins(definition.default_tuning)
    if sport == "boxing":
        tuning["knockdown"]["tko_at"] = 1
        for kind in tuning["kinds"].values():
            kind["damage"] *= 8
    else:
        tuning["game"].update(points=2, win_by=1)
    players = Player("Ann", definition.load_model()), Player("Bob", definition.load_model())
    return create_match(MatchSetup(sport, players, definition.decode_tuning(tuning), seed=1, countdown=False))


def create_computer_loop(sport):
    create_puppet = get_sport(sport).create_computer_puppet
    puppets = {0: create_puppet("hard", 1, "right"), 1: create_puppet("easy", 2, "right")}
    return MatchLoop(create_short_match(sport), FixedRateSource(), puppets)


def create_idle_view(sport, viewers, steps_m=(0, 0)):
    """Return a view of two stationary players, after each has stepped `steps_m` to their own right."""
    match, pose = create_short_match(sport), np.array(get_sport(sport).perform_script((), 0.1)[0])
    view = MatchView(match, viewers, SpyMixer())
    for index in range(32):
        offsets = np.outer(steps_m, (1, 0, 0))[:, None] * min(index / 6, 1) + index * 1e-5
        match.process_frame(Frame(index / 30, (pose + offsets).astype(np.float32)))
        view.advance_time(SENSOR_FRAME_S)
    return view


def create_finished_view(sport):
    loop = create_computer_loop(sport)
    view = MatchView(loop.match, (0, 1), SpyMixer())
    while not loop.finished:
        loop.advance_time(SENSOR_FRAME_S)
        view.advance_time(SENSOR_FRAME_S)
    return view


def render_pixels(view, size=SIZE, **surface_format):
    surface = pygame.Surface(size, **surface_format)
    view.draw_frame(surface)
    return pygame.surfarray.array3d(surface).astype(int)


def compute_difference_mask(first, second):
    """Return `[width, height]`, true where the two images visibly differ."""
    return np.abs(first - second).max(axis=-1) > 24


def compute_glove_mask(pixels, player):
    red, green, blue = pixels.transpose(2, 0, 1)
    return (blue > 200) & (red < 60) & (green < 150) if player else (red > 200) & (green < 60) & (blue < 60)


@pytest.mark.parametrize("sport", SPORTS)
@pytest.mark.parametrize("player", [0, 1])
def test_step_to_right_moves_character_right_in_own_view(sport, player):
    def measure_glove_x(step_m):
        pixels = render_pixels(create_idle_view(sport, [player], steps_m=np.eye(2)[player] * step_m))
        return np.nonzero(compute_glove_mask(pixels[:, 130:], player))[0].mean()

    assert measure_glove_x(0.25) > measure_glove_x(-0.25) + 10


@pytest.mark.parametrize("sport", SPORTS)
def test_split_screen_panes_match_single_player_views(sport):
    panes = np.split(render_pixels(create_idle_view(sport, [0, 1], steps_m=(0.2, 0))), 2)
    expected = [render_pixels(create_idle_view(sport, [player], steps_m=(0.2, 0)), (240, 270)) for player in (0, 1)]
    for player, pane in enumerate(panes):
        differences = [compute_difference_mask(pane, image)[4:-4, 50:220].mean() for image in expected]
        assert differences[player] < 0.01 < differences[1 - player]


@pytest.mark.parametrize("sport", SPORTS)
def test_viewer_character_is_translucent(sport):
    presentation = load_presentation(sport)
    character = Character(Appearance(0, presentation.outfit_file), STANDING, (0.1, 0, -0.9))
    camera = presentation.staging.behind_camera._replace(eye=(0.1, 1.4, -3), target=(0.1, 1.2, 0))

    def render_torso_region(characters, viewer):
        surface = create_opaque_surface(SIZE)
        Viewport(presentation.venue, camera, SIZE).draw_scene(surface, RenderList(characters), viewer, 0.0, 0.0)
        return pygame.surfarray.array3d(surface)[225:255, 110:190].astype(int)

    background = render_torso_region([], None)
    translucent, opaque = render_torso_region([character], 0), render_torso_region([character], None)
    assert np.abs(translucent - background).mean() < 0.4 * np.abs(opaque - background).mean()


@pytest.mark.parametrize("sport", SPORTS)
def test_each_cue_has_distinct_grayscale_image_and_sound(sport):
    images, sounds = [], []
    for cue in (None, *SAMPLE_CUES[sport]):
        view = create_idle_view(sport, [0, 1])
        view.mixer.effects.clear()
        if cue:
            view.match.sport.cues.append(dataclasses.replace(cue, time_s=view.match.time_s - 0.1))
        view.advance_time(0.0)
        images.append(render_pixels(view).mean(axis=-1, keepdims=True))
        sounds.append(tuple(view.mixer.effects))
    assert len(set(sounds)) == len(sounds)
    assert all(compute_difference_mask(first, second).sum() > 10 for first, second in combinations(images, 2))


@pytest.mark.parametrize("sport", SPORTS)
def test_view_does_not_modify_match(sport):
    loop, expected = create_computer_loop(sport), create_computer_loop(sport).run_to_end()
    view, surface = MatchView(loop.match, [0, 1], SpyMixer()), pygame.Surface((160, 90))
    view.is_overlay_visible = True
    while not view.is_done:
        loop.advance_time(0.1)
        view.advance_time(0.1)
        view.draw_frame(surface)
    assert loop.match.sport.cues == expected.sport.cues
    assert loop.match.sport.state == expected.sport.state
    assert SoundEffect.MURMUR in view.mixer.effects
    assert set(view.mixer.effects + view.mixer.slow_motion_effects) <= set(SoundEffect)


def test_ball_is_interpolated_between_sensor_frames():
    loop = create_computer_loop("table-tennis")
    view, state, ball_xs = MatchView(loop.match, [], SpyMixer()), loop.match.sport.state, []
    while len(ball_xs) < 12:
        loop.advance_time(DISPLAY_FRAME_S)
        view.advance_time(DISPLAY_FRAME_S)
        if state.rally_length and abs(state.ball[2]) < 0.8:
            red, green, blue = render_pixels(view, (960, 540))[:, 80:].transpose(2, 0, 1)
            ball_xs.append(np.nonzero((red > 215) & (abs(green - 150) < 25) & (blue < 60))[0].mean())
    assert np.abs(np.diff(ball_xs)).min() > 1.5


@pytest.mark.parametrize(("sport", "expected"), [("boxing", SoundEffect.FALL), ("table-tennis", SoundEffect.MISS)])
def test_highlight_is_replayed_in_slow_motion(sport, expected):
    view, replay_s = create_finished_view(sport), 0.0
    while not view.is_done:
        view.advance_time(DISPLAY_FRAME_S)
        replay_s += DISPLAY_FRAME_S * view.is_replaying
    assert 2 < replay_s < 8
    assert expected in view.mixer.slow_motion_effects


def test_skip_has_no_effect_before_finish():
    view = create_idle_view("boxing", [0])
    view.skip_post_match()
    view.skip_post_match()
    assert not view.is_done


def test_skip_advances_to_celebration_then_to_end():
    view = create_finished_view("boxing")
    view.skip_post_match()
    assert not view.is_replaying
    assert not view.is_done
    view.skip_post_match()
    assert view.is_done


def test_view_created_after_finish_plays_no_sounds_and_no_replay():
    view = MatchView(create_computer_loop("boxing").run_to_end(), [0, 1], SpyMixer())
    view.advance_time(0.0)
    assert view.mixer.effects == []
    view.advance_time(REPLAY_DELAY_S + CELEBRATION_S)
    assert view.is_done


def test_characters_do_not_move_while_paused():
    loop = create_computer_loop("boxing")
    view, glove_masks = MatchView(loop.match, [], SpyMixer()), []
    for index in range(90):
        if index == 40:
            loop.apply_command(Command("pause"))
        loop.advance_time(DISPLAY_FRAME_S)
        view.advance_time(DISPLAY_FRAME_S)
        if index in (50, 89):
            glove_masks.append(compute_glove_mask(render_pixels(view), 0))
    assert glove_masks[0].any()
    assert (glove_masks[0] == glove_masks[1]).all()


def test_overlay_draws_segment_in_its_players_panel():
    view = create_idle_view("boxing", [0, 1])
    view.is_overlay_visible = True
    before = render_pixels(view, (960, 540))
    view.match.findings.segments.append(Segment(1, "punch_left", view.match.time_s - 2, end_s=view.match.time_s - 1))
    xs, ys = np.nonzero(compute_difference_mask(before, render_pixels(view, (960, 540))))
    assert xs.min() > 480
    assert ys.min() > 380


@pytest.mark.parametrize("sport", SPORTS)
@pytest.mark.parametrize("size", [(2, 1), (33, 17), (301, 500), (900, 120)])
def test_view_fills_surface_of_any_size(sport, size):
    view, surface = create_idle_view(sport, [0, 1]), pygame.Surface(size)
    view.is_overlay_visible = True
    surface.fill("magenta")
    view.draw_frame(surface)
    assert not (pygame.surfarray.array3d(surface) == (255, 0, 255)).all(axis=-1).any()


@pytest.mark.parametrize("surface_format", [{"depth": 24}, {"depth": 32, "masks": (0xFF, 0xFF00, 0xFF0000, 0)}])
def test_image_is_independent_of_pixel_format(surface_format):
    view = create_idle_view("boxing", [0, 1])
    assert not compute_difference_mask(render_pixels(view), render_pixels(view, **surface_format)).any()


@pytest.mark.parametrize("sport", SPORTS)
def test_venue_is_drawn_before_first_frame(sport):
    assert render_pixels(MatchView(create_short_match(sport), [], SpyMixer())).std() > 30


def test_corpus_boxers_stay_in_view(corpus):
    boxing = get_sport("boxing")
    players = (Player("Ann", boxing.load_model()),) * 2
    match = create_match(MatchSetup("boxing", players, boxing.default_tuning, countdown=False))
    loop = MatchLoop(match, ReplaySource(read_clip(corpus / "boxing-matches" / "match01.npz")))
    view = MatchView(match, [], SpyMixer())
    for _ in range(30):
        for _ in range(10):
            loop.advance_time(SENSOR_FRAME_S)
            view.advance_time(SENSOR_FRAME_S)
        red, green, blue = render_pixels(view)[120:360, 45:].transpose(2, 0, 1)
        assert ((red > 150) & (green < 70) & (blue < 70)).sum() > 150
        assert ((blue > 170) & (red < 70)).sum() > 150


def test_default_presentation_draws_both_characters(default_presentation_sport):
    pixels = render_pixels(create_idle_view(default_presentation_sport, []))[:, 110:170]
    red, green, blue = pixels.transpose(2, 0, 1)
    assert ((red > 150) & (green < 70) & (blue < 70))[:240].sum() > 150
    assert ((blue > 170) & (red < 70))[240:].sum() > 150


def test_default_presentation_celebrates_without_replay(default_presentation_sport):
    view = create_finished_view(default_presentation_sport)
    gameplay = render_pixels(view)
    view.advance_time(REPLAY_DELAY_S)
    assert not view.is_replaying
    assert compute_difference_mask(gameplay, render_pixels(view)).any()
    assert set(view.mixer.effects) == {SoundEffect.MURMUR, SoundEffect.FANFARE, SoundEffect.CHEER}
    assert load_presentation(default_presentation_sport).describe_result(view.match.sport) is None


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (BoxingResult.KO, "by knockout"),
        (BoxingResult.TKO, "by technical knockout"),
        (BoxingResult.DECISION, "on points"),
        (BoxingResult.DRAW, None),
        (None, None),
    ],
)
def test_boxing_presentation_describes_result(result, expected):
    boxing = create_short_match("boxing").sport
    boxing.state.result = result
    assert load_presentation("boxing").describe_result(boxing) == expected
