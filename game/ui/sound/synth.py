"""Synthesis primitives: oscillators, filters and envelopes on mono waveforms."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Waveform: TypeAlias = NDArray[np.floating]  # [samples] at SAMPLE_RATE_HZ; full scale is -1 to 1

SAMPLE_RATE_HZ = 44100
ATTACK_S = 0.001  # a shorter attack causes an audible click
FINAL_DECAY_GAIN = 1e-3


def make_sample_times(duration_s: float) -> NDArray[np.floating]:
    """Return the time in seconds of each sample of a waveform that lasts `duration_s`."""
    return np.arange(round(duration_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ


def make_tone(frequency_hz: float, duration_s: float, end_frequency_hz: float | None = None) -> Waveform:
    """Generate a sine wave, which sweeps exponentially to `end_frequency_hz` if that is given."""
    frequencies_hz = np.geomspace(frequency_hz, end_frequency_hz or frequency_hz, len(make_sample_times(duration_s)))
    return np.sin(2 * np.pi * np.cumsum(frequencies_hz) / SAMPLE_RATE_HZ)


def make_noise(center_hz: float, width_octaves: float, duration_s: float, seed: int = 0) -> Waveform:
    """Generate white noise and filter it to one band, as `apply_bandpass` does."""
    white_noise = np.random.default_rng(seed).standard_normal(len(make_sample_times(duration_s)))
    return apply_bandpass(white_noise, width_octaves, center_hz)


def apply_bandpass(waveform: Waveform, width_octaves: float, *centers_hz: float) -> Waveform:
    """Filter `waveform` with Gaussian pass bands in log frequency, and normalize the result.

    Args:
        waveform: The input samples.
        width_octaves: Distance from a band's center at which its gain falls to 1/e.
        *centers_hz: The center frequency of each band.
    """
    log_frequencies = np.log2(np.fft.rfftfreq(len(waveform), 1 / SAMPLE_RATE_HZ) + 1)
    gains = sum(np.exp(-(((log_frequencies - np.log2(center_hz)) / width_octaves) ** 2)) for center_hz in centers_hz)
    return normalize_peak(np.fft.irfft(np.fft.rfft(waveform) * gains, len(waveform)))


def apply_decay(waveform: Waveform) -> Waveform:
    """Apply a percussive envelope: a linear attack of `ATTACK_S` and an exponential decay."""
    attack = np.minimum(np.arange(len(waveform)) / (ATTACK_S * SAMPLE_RATE_HZ), 1)
    return waveform * np.geomspace(1, FINAL_DECAY_GAIN, len(waveform)) * attack


def apply_fade(waveform: Waveform, peak_fraction: float = 0.5) -> Waveform:
    """Fade `waveform` in until `peak_fraction` of its length, and out over the remainder."""
    phase = np.interp(np.linspace(0, 1, len(waveform)), (0, peak_fraction, 1), (0, np.pi / 2, np.pi))
    return waveform * np.sin(phase)


def apply_delay(waveform: Waveform, delay_s: float) -> Waveform:
    """Prepend `delay_s` of silence."""
    return np.pad(waveform, (round(delay_s * SAMPLE_RATE_HZ), 0))


def mix_waveforms(*waveforms: Waveform) -> Waveform:
    """Sum waveforms that start together. The result has the length of the longest."""
    total = np.zeros(max(map(len, waveforms)))
    for waveform in waveforms:
        total[: len(waveform)] += waveform
    return total


def normalize_peak(waveform: Waveform, peak_amplitude: float = 1.0) -> Waveform:
    """Scale `waveform` so that its largest absolute sample is `peak_amplitude`."""
    return waveform * (peak_amplitude / np.abs(waveform).max())


def change_speed(waveform: Waveform, speed: float) -> Waveform:
    """Resample `waveform` to play at `speed` times its rate, which also scales its pitch."""
    return np.interp(np.arange(0, len(waveform), speed), np.arange(len(waveform)), waveform)
