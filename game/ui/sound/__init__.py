"""Sound effects, synthesized from sine waves and noise, and their playback."""

from game.ui.sound.effects import MURMUR_INTERVAL_S, SoundEffect
from game.ui.sound.mixer import SoundMixer

__all__ = ["MURMUR_INTERVAL_S", "SoundEffect", "SoundMixer"]
