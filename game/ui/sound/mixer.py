"""Playback of sound effects through `pygame.mixer`."""

from contextlib import suppress

import numpy as np
import pygame

from game.ui.sound.effects import SoundEffect, synthesize_effect
from game.ui.sound.synth import SAMPLE_RATE_HZ, change_speed

BUFFER_SAMPLE_COUNT = 512  # 12 ms
CHANNEL_COUNT = 24
SLOW_MOTION_SPEED = 0.55
FADE_OUT_MS = 200


class SoundMixer:
    """Plays sound effects. It opens the audio device on first use, and is silent if there is none.

    Attributes:
        volume: Master gain from 0 to 1. While it is 0, the audio device is not opened.
    """

    def __init__(self, volume: float = 1.0) -> None:
        self.volume = volume
        self._sounds: dict[tuple[SoundEffect, bool], pygame.Sound] = {}
        self._has_tried_device = False

    def preload_sounds(self) -> None:
        """Synthesize every effect now, so that synthesis does not delay a frame during play."""
        if self._enable_output():
            for effect in SoundEffect:
                self._load_sound(effect, slow_motion=False)

    def play_sound(self, effect: SoundEffect, strength: float = 1.0, slow_motion: bool = False) -> None:
        """Start playing `effect`, replacing the oldest sound if every channel is busy.

        Args:
            effect: The sound to play.
            strength: Gain from 0 to 1, multiplied by `volume`.
            slow_motion: Whether to play at `SLOW_MOTION_SPEED`, which also lowers the pitch.
        """
        if self._enable_output() and (channel := pygame.mixer.find_channel(force=True)):
            channel.play(self._load_sound(effect, slow_motion))
            channel.set_volume(self.volume * strength)

    def fade_out(self) -> None:
        """Fade out every sound that is playing."""
        if pygame.mixer.get_init():
            pygame.mixer.fadeout(FADE_OUT_MS)

    def _enable_output(self) -> bool:
        """Open the device on the first call with a positive volume, and return whether sounds are audible."""
        if self.volume > 0 and not self._has_tried_device:
            self._has_tried_device = True
            with suppress(pygame.error):  # no audio device
                pygame.mixer.quit()  # `pygame.init` opens the device in its native format
                pygame.mixer.init(SAMPLE_RATE_HZ, -16, 1, BUFFER_SAMPLE_COUNT, allowedchanges=0)
                pygame.mixer.set_num_channels(CHANNEL_COUNT)
        return self.volume > 0 and pygame.mixer.get_init() is not None

    def _load_sound(self, effect: SoundEffect, slow_motion: bool) -> pygame.Sound:
        if (effect, slow_motion) not in self._sounds:
            waveform = synthesize_effect(effect)
            if slow_motion:
                waveform = change_speed(waveform, SLOW_MOTION_SPEED)
            pcm_samples = (waveform * np.iinfo(np.int16).max).astype(np.int16)
            self._sounds[effect, slow_motion] = pygame.Sound(buffer=pcm_samples.data)
        return self._sounds[effect, slow_motion]
