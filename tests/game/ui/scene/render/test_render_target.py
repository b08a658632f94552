from threading import Event

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.ui.scene.render import render_target
from game.ui.scene.render.camera import Camera, CameraPose
from game.ui.scene.render.primitives import Material, concatenate_capsules, make_capsules, make_spheres
from game.ui.scene.render.quads import TexturedQuad, make_horizontal_quad
from game.ui.scene.render.render_target import FAR_PLANE_M, RenderTarget, create_opaque_surface
from game.ui.scene.venues.textures import make_solid_texture

SIZE = 75, 61  # not a multiple of the tile size
CENTER = 37, 30
RED, GREEN = (255, 0, 0), (0, 255, 0)
UNLIT_RED, UNLIT_GREEN = Material(RED, emission=1.0), Material(GREEN, emission=1.0)
POSITIONS = st.tuples(*[st.floats(-1.1, 1.1, width=64)] * 3)


def make_target(eye=(0, 0, -3), size=SIZE):
    return RenderTarget(Camera(CameraPose(eye, (0, 0, 0), 2, 2), size))


def compute_rays(camera):
    """Return world-space ray directions `[height, width, 3]`, scaled to a camera-space z of 1."""
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    directions = [(x - SIZE[0] / 2) / camera.focal_px, (SIZE[1] / 2 - y) / camera.focal_px, np.ones_like(x)]
    return np.dstack(directions) @ camera.axes


def compute_reference_depth(camera, start, end, radii, scale):
    """Intersect every ray with 80 spheres along the capsule, and return the minimum depth per pixel."""
    rays, depth = compute_rays(camera) / scale, np.full(SIZE[::-1], np.inf)
    for center, radius in zip(np.linspace(start, end, 80), np.linspace(*radii, 80), strict=True):
        to_center = (center - camera.eye) / scale
        a, b, c = (rays**2).sum(axis=-1), rays @ to_center, to_center @ to_center - radius**2
        depth = np.minimum(depth, np.where(b * b > a * c, (b - np.sqrt(np.abs(b * b - a * c))) / a, np.inf))
    return depth


def erode_mask(mask):
    return np.all([np.roll(mask, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)], axis=0)


@given(POSITIONS, POSITIONS, st.tuples(*[st.floats(0.12, 0.5)] * 2), st.tuples(*[st.floats(0.5, 1)] * 3))
def test_capsule_matches_swept_sphere_reference(start, end, radii, scale):
    target = make_target(eye=(1, 1.5, -3))
    target.draw_capsules(make_capsules(start, end, radii, Material(RED), scale))
    expected = compute_reference_depth(target.camera, start, end, radii, scale)
    alpha = pygame.surfarray.array_alpha(target.surface).T
    inside_mask, outside_mask = erode_mask(np.isfinite(expected)), erode_mask(np.isinf(expected))
    assert (alpha[inside_mask] == 255).all()
    assert (alpha[1:-1, 1:-1][outside_mask[1:-1, 1:-1]] == 0).all()
    assert target.depth[inside_mask] == pytest.approx(expected[inside_mask], abs=0.01)


@pytest.mark.parametrize("radii", [(0.5, 0.1), (0.1, 0.5)])
def test_tapered_capsule_viewed_along_its_axis_has_depth_of_near_end(radii):
    target = make_target()
    target.draw_capsules(make_capsules((0, 0, 0), (0, 0, 1), radii, Material(RED)))
    assert target.depth[CENTER[::-1]] == pytest.approx(3 - radii[0], abs=0.01)


def test_silhouette_is_antialiased():
    target = make_target()
    target.draw_capsules(make_spheres((0, 0, 0), 0.5, UNLIT_RED))
    alpha = pygame.surfarray.array_alpha(target.surface)
    assert ((alpha > 30) & (alpha < 225)).sum() > 40


def test_sphere_is_lit_from_above():
    target = make_target()
    target.draw_capsules(make_spheres((0, 0, 0), 0.8, Material((160, 160, 160))))
    assert target.surface.get_at((37, 18)).r > target.surface.get_at((37, 46)).r + 40


@pytest.mark.parametrize("stride", [1, -1])
def test_near_capsule_occludes_far_capsule_in_either_order(stride):
    target = make_target()
    spheres = [make_spheres((0, 0, -1), 0.2, UNLIT_RED), make_spheres((0, 0, 0), 0.5, UNLIT_GREEN)]
    target.draw_capsules(concatenate_capsules(spheres[::stride]))
    assert target.surface.get_at(CENTER)[:3] == RED


def test_clip_plane_discards_positive_half_space():
    target = make_target(eye=(0.5, 0, -3))
    target.draw_capsules(make_capsules((0, 0, 0), (0, 0, 0), 0.8, UNLIT_RED, clip_plane=(0, 1, 0, -0.2)))
    assert [target.surface.get_at((37, y)).a for y in (18, 28, 42)] == [0, 255, 255]


@pytest.mark.parametrize("center", [(0, 0, -3), (0, 0, -9), (np.nan, 0, 0), (1e30, 0, 0), (0, np.inf, 0)])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_capsule_outside_frustum_is_culled(center):
    target = make_target()
    target.draw_capsules(make_spheres(center, 0.5, Material(RED)))
    assert target.surface.get_bounding_rect().size == (0, 0)


def test_quad_that_crosses_near_plane_matches_ray_plane_intersection():
    target = make_target(eye=(0.7, 1, -3))
    target.draw_quads([make_horizontal_quad(make_solid_texture(GREEN), 2, 8, 0)])
    rays = compute_rays(target.camera)
    expected = -target.camera.eye[1] / rays[..., 1]
    x, _, z = (target.camera.eye + rays * expected[..., None]).transpose(2, 0, 1)
    quad_mask = (expected > 0) & (abs(x) < 1) & (abs(z) < 4)
    assert target.depth[erode_mask(quad_mask)] == pytest.approx(expected[erode_mask(quad_mask)], rel=0.03)
    assert (target.depth[erode_mask(~quad_mask)] == FAR_PLANE_M).all()


def test_quad_preserves_texture_orientation():
    texture = make_solid_texture(GREEN, (8, 8))
    texture.fill(RED, (0, 0, 4, 4))
    target = make_target()
    target.draw_quads([TexturedQuad((-1, 1, 0), (2, 0, 0), (0, -2, 0), texture)])
    assert [target.surface.get_at(pixel)[:3] for pixel in ((20, 12), (55, 12), (20, 48))] == [RED, GREEN, GREEN]


@pytest.mark.parametrize(("alpha", "is_visible"), [(255, False), (120, True)])
def test_only_opaque_quad_occludes_capsule(alpha, is_visible):
    texture, target, surface = pygame.Surface((2, 2), pygame.SRCALPHA), make_target(), create_opaque_surface(SIZE)
    texture.fill((*GREEN, alpha))
    target.draw_quads([TexturedQuad((-1, 1, -1), (2, 0, 0), (0, -2, 0), texture)])
    target.draw_capsules_onto(surface, make_spheres((0, 0, 0), 0.3, UNLIT_RED))
    assert (surface.get_at(CENTER)[:3] == RED) == is_visible


def test_drawing_onto_subsurface_renders_only_its_window():
    target, parent, full_image = make_target(), create_opaque_surface((120, 90)), create_opaque_surface(SIZE)
    sphere, rect, origin = make_spheres((0, 0, 0), 0.9, Material(RED)), pygame.Rect(50, 20, 33, 21), (11, 9)
    target.draw_capsules_onto(full_image, sphere)
    target.draw_capsules_onto(parent.subsurface(rect), sphere, origin)
    expected = create_opaque_surface(parent.size)
    expected.blit(full_image, rect, (origin, rect.size))
    assert abs(pygame.surfarray.array3d(parent).astype(int) - pygame.surfarray.array3d(expected)).max() <= 1


@pytest.mark.parametrize(
    ("surface", "expected"),
    [(create_opaque_surface((200, 200)), "must lie within"), (pygame.Surface(SIZE, depth=16), "must be 32-bit")],
)
def test_surface_that_kernel_would_overrun_is_rejected(surface, expected):
    with pytest.raises(ValueError, match=expected):
        make_target().draw_capsules_onto(surface, make_spheres((0, 0, 0), 1, Material(RED)))


@pytest.mark.parametrize("is_worker_busy", [False, True])
def test_parallel_rendering_matches_serial_and_unlocks_surface(monkeypatch, is_worker_busy):
    def render_sphere(min_parallel_tile_count):
        monkeypatch.setattr(render_target, "MIN_PARALLEL_TILE_COUNT", min_parallel_tile_count)
        target = make_target(size=(600, 500))
        target.draw_capsules(make_spheres((0, 0, 0), 0.9, Material(RED)))
        assert not target.surface.get_locked()
        return pygame.image.tobytes(target.surface, "RGBA"), target.depth.tobytes()

    release_worker = Event()
    if is_worker_busy:
        render_target._EXECUTOR.submit(release_worker.wait)
    try:
        assert render_sphere(0) == render_sphere(np.inf)
    finally:
        release_worker.set()
