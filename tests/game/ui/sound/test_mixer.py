import pygame
import pytest

from game.ui.sound import SoundEffect, SoundMixer
from game.ui.sound.effects import synthesize_effect
from game.ui.sound.synth import SAMPLE_RATE_HZ


@pytest.fixture(autouse=True)
def closed_audio_device():
    pygame.mixer.quit()
    yield
    pygame.mixer.quit()


def get_duration_s(effect):
    return len(synthesize_effect(effect)) / SAMPLE_RATE_HZ


def test_play_sound_scales_volume_and_keeps_sample_rate():
    pygame.mixer.init(22050, channels=2)
    SoundMixer(0.5).play_sound(SoundEffect.BELL, strength=0.5)
    channel = pygame.Channel(0)
    assert channel.get_volume() == pytest.approx(0.25)
    assert channel.get_sound().get_length() == pytest.approx(get_duration_s(SoundEffect.BELL))


def test_slow_motion_lengthens_sound():
    SoundMixer().play_sound(SoundEffect.BELL, slow_motion=True)
    assert pygame.Channel(0).get_sound().get_length() > 1.5 * get_duration_s(SoundEffect.BELL)


def test_mixer_is_silent_without_audio_device(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "nonexistent")
    mixer = SoundMixer()
    mixer.preload_sounds()
    mixer.play_sound(SoundEffect.BELL)
    mixer.fade_out()
    assert pygame.mixer.get_init() is None


def test_mixer_opens_audio_device_only_at_positive_volume():
    mixer = SoundMixer(0.0)
    mixer.play_sound(SoundEffect.BELL)
    assert pygame.mixer.get_init() is None
    mixer.volume = 1.0
    mixer.play_sound(SoundEffect.BELL)
    assert pygame.mixer.get_busy()
