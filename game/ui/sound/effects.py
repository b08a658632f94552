"""The game's sound effects and the synthesis of each."""

from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache

import numpy as np

from game.ui.sound.synth import (
    SAMPLE_RATE_HZ,
    Waveform,
    apply_bandpass,
    apply_decay,
    apply_delay,
    apply_fade,
    make_noise,
    make_sample_times,
    make_tone,
    mix_waveforms,
    normalize_peak,
)

MURMUR_INTERVAL_S = 1.0  # murmurs that start at this interval crossfade to a constant level
BELL_FREQUENCY_HZ = 830
# Frequency ratio, amplitude and duration in seconds.
BELL_PARTIALS = ((1.0, 1.0, 2.2), (1.006, 0.6, 2.0), (2.32, 0.7, 1.4), (3.9, 0.45, 0.9), (5.7, 0.25, 0.5))
CHIME_HARMONICS = (1, 2, 3)
VOWEL_FORMANTS_HZ = {"ah": (780, 1200, 2600), "oo": (340, 720), "uh": (480, 1100)}
VOICE_COUNT = 24
PITCH_KNOT_COUNT = 9
CLAP_COUNT = 260


class SoundEffect(StrEnum):
    """A sound that `SoundMixer` can play."""

    # Menus
    FOCUS = auto()
    CLICK = auto()
    SELECT = auto()
    SUCCESS = auto()
    FANFARE = auto()
    # Fighting
    PUNCH = auto()
    BODY_BLOW = auto()
    THUMP = auto()
    BLOCK = auto()
    DODGE = auto()
    FALL = auto()
    COUNT = auto()
    TIRED = auto()
    BELL = auto()
    LAST_BELL = auto()
    # Ball games
    TOSS = auto()
    PADDLE = auto()
    SMASH = auto()
    BOUNCE = auto()
    NET = auto()
    MISS = auto()
    # Crowd
    MURMUR = auto()
    GASP = auto()
    CHEER = auto()
    APPLAUSE = auto()


@cache
def synthesize_effect(effect: SoundEffect) -> Waveform:
    """Return the samples of `effect`. The array is cached, so callers must not modify it."""
    peak_amplitude, make_waveform = _SYNTHESIZERS[effect]
    return normalize_peak(make_waveform(), peak_amplitude)


def _make_impact(frequency_hz: float, duration_s: float, noise_hz: float, noise_gain: float) -> Waveform:
    """Mix a falling tone with a noise burst. Soft clipping adds harmonics that small speakers can reproduce."""
    tone = apply_decay(make_tone(frequency_hz, duration_s, frequency_hz / 4))
    noise = apply_decay(make_noise(noise_hz, 1.3, duration_s / 2))
    return np.tanh(2.5 * mix_waveforms(tone, noise_gain * noise))


def _make_knock(frequency_hz: float, duration_s: float) -> Waveform:
    return mix_waveforms(
        apply_decay(make_tone(frequency_hz, duration_s)),
        0.5 * apply_decay(make_tone(2.4 * frequency_hz, duration_s / 2)),
        apply_decay(make_noise(3 * frequency_hz, 1, 0.02)),
    )


def _make_bell(strike_count: int, interval_s: float) -> Waveform:
    partials = (
        amplitude * apply_decay(make_tone(BELL_FREQUENCY_HZ * ratio, duration_s))
        for ratio, amplitude, duration_s in BELL_PARTIALS
    )
    strike = mix_waveforms(*partials, apply_decay(make_noise(4000, 1, 0.03)))
    return mix_waveforms(*(apply_delay(strike, interval_s * index) for index in range(strike_count)))


def _make_chime(frequency_hz: float, duration_s: float) -> Waveform:
    return mix_waveforms(
        *(apply_decay(make_tone(frequency_hz * harmonic, duration_s)) / harmonic**2 for harmonic in CHIME_HARMONICS)
    )


def _make_arpeggio(interval_s: float, note_duration_s: float, *frequencies_hz: float) -> Waveform:
    chimes = (_make_chime(frequency_hz, note_duration_s) for frequency_hz in frequencies_hz)
    return mix_waveforms(*(apply_delay(chime, index * interval_s) for index, chime in enumerate(chimes)))


def _make_crowd_voices(vowel: str, duration_s: float, pitch_hz: float, bend_octaves: float) -> Waveform:
    """Filter noise and sawtooth voices, each with a random pitch contour, through the formants of `vowel`."""
    rng = np.random.default_rng(0)
    time_s = make_sample_times(duration_s)
    knots_s = np.linspace(0, duration_s, PITCH_KNOT_COUNT)
    excitation = rng.standard_normal(len(time_s)) * 1.5
    for _ in range(VOICE_COUNT):
        detune_octaves = rng.uniform(-0.6, 0.6) + rng.normal(0, 0.07, PITCH_KNOT_COUNT)
        contour_hz = pitch_hz * 2 ** (detune_octaves + bend_octaves * np.sin(knots_s / duration_s * 3))
        cycles = np.cumsum(np.interp(time_s, knots_s, contour_hz / SAMPLE_RATE_HZ))
        excitation += cycles - np.floor(cycles) - 0.5
    return apply_bandpass(excitation, 0.45, *VOWEL_FORMANTS_HZ[vowel])


def _make_applause(duration_s: float) -> Waveform:
    rng = np.random.default_rng(0)
    total = np.zeros(len(make_sample_times(duration_s)))
    claps = [apply_decay(make_noise(center_hz, 0.9, 0.06, seed=center_hz)) for center_hz in range(900, 2600, 200)]
    clap_length = len(claps[0])
    for index, start in enumerate(rng.integers(len(total) - clap_length, size=CLAP_COUNT)):
        total[start : start + clap_length] += claps[index % len(claps)] * rng.uniform(0.3, 1)
    return apply_fade(normalize_peak(total), 0.2)


def _make_block() -> Waveform:
    return mix_waveforms(apply_decay(make_noise(650, 0.7, 0.11)), 0.6 * apply_decay(make_tone(400, 0.09, 320)))


def _make_dodge() -> Waveform:
    tail = apply_fade(make_noise(1300, 0.6, 0.2), 0.3)
    return mix_waveforms(apply_fade(make_noise(2600, 0.6, 0.16)), apply_delay(tail, 0.06))


def _make_fall() -> Waveform:
    return mix_waveforms(0.5 * _make_impact(110, 0.4, 300, 1), apply_delay(_make_impact(75, 0.8, 180, 1.5), 0.4))


def _make_panting() -> Waveform:
    breaths = (apply_fade(make_noise(1100, 0.7, 0.26, seed), 0.25) for seed in range(2))
    return mix_waveforms(*(apply_delay(breath, 0.34 * index) for index, breath in enumerate(breaths)))


def _make_smash() -> Waveform:
    return mix_waveforms(_make_knock(600, 0.14), apply_decay(make_noise(2400, 1.4, 0.22)))


def _make_net_hit() -> Waveform:
    rattle = make_noise(3200, 1, 0.35) * np.abs(make_tone(17, 0.35))
    return mix_waveforms(apply_decay(make_tone(170, 0.2, 120)), apply_decay(rattle))


def _make_cheer() -> Waveform:
    return mix_waveforms(apply_fade(_make_crowd_voices("ah", 3.0, 290, 0.25), 0.15), 0.6 * _make_applause(3.5))


# The peak amplitude of each effect, and the function that generates its waveform.
_SYNTHESIZERS: dict[SoundEffect, tuple[float, Callable[[], Waveform]]] = {
    SoundEffect.FOCUS: (0.12, lambda: apply_decay(make_tone(1320, 0.05))),
    SoundEffect.CLICK: (0.25, lambda: _make_knock(1100, 0.05)),
    SoundEffect.SELECT: (0.25, lambda: _make_arpeggio(0.045, 0.14, 660, 990)),
    SoundEffect.SUCCESS: (0.3, lambda: _make_arpeggio(0.08, 0.5, 659, 831, 988)),
    SoundEffect.FANFARE: (0.4, lambda: _make_arpeggio(0.13, 1.2, 392, 523, 659, 784, 1047)),
    SoundEffect.PUNCH: (0.7, lambda: _make_impact(210, 0.26, 1700, 1.3)),
    SoundEffect.BODY_BLOW: (0.7, lambda: _make_impact(130, 0.34, 420, 0.9)),
    SoundEffect.THUMP: (0.4, lambda: _make_impact(85, 0.6, 200, 0.5)),
    SoundEffect.BLOCK: (0.45, _make_block),
    SoundEffect.DODGE: (0.4, _make_dodge),
    SoundEffect.FALL: (0.7, _make_fall),
    SoundEffect.COUNT: (0.4, lambda: _make_arpeggio(0, 0.4, 440, 220)),
    SoundEffect.TIRED: (0.2, _make_panting),
    SoundEffect.BELL: (0.5, lambda: _make_bell(strike_count=2, interval_s=0.24)),
    SoundEffect.LAST_BELL: (0.5, lambda: _make_bell(strike_count=4, interval_s=0.2)),
    SoundEffect.TOSS: (0.15, lambda: apply_fade(make_tone(500, 0.16, 900), 0.3)),
    SoundEffect.PADDLE: (0.6, lambda: _make_knock(720, 0.09)),
    SoundEffect.SMASH: (0.75, _make_smash),
    SoundEffect.BOUNCE: (0.45, lambda: _make_knock(1850, 0.06)),
    SoundEffect.NET: (0.45, _make_net_hit),
    SoundEffect.MISS: (0.3, lambda: _make_arpeggio(0.14, 0.4, 311, 233)),
    SoundEffect.MURMUR: (0.12, lambda: apply_fade(_make_crowd_voices("uh", 2 * MURMUR_INTERVAL_S, 140, 0))),
    SoundEffect.GASP: (0.28, lambda: apply_fade(_make_crowd_voices("oo", 1.0, 210, 0.35), 0.25)),
    SoundEffect.CHEER: (0.45, _make_cheer),
    SoundEffect.APPLAUSE: (0.3, lambda: _make_applause(1.8)),
}
