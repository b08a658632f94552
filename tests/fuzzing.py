"""Seeded file corruption. Every result must be usable or be rejected in one line. `FUZZ_ROUNDS` sets the count."""

import os
import re
import traceback
import warnings
from random import Random

import numpy as np

from recognizer.errors import InputError

ROUND_COUNT = int(os.environ.get("FUZZ_ROUNDS", "60"))
MAX_MESSAGE_LENGTH = 600
EDGE_TOKENS = ["", "0", "-1", "nan", "inf", "1e30", "1e308", "1e-320", "9" * 19, "9" * 5000, "²", "x", "{", "}", "\0"]
EDGE_VALUES = [None, True, 0, -1, 2, 10**30, 0.5, 1e308, float("nan"), "", "x", "a\nb", "\ud800", [], [0], [[]], {}]


def corrupt_bytes(data, rng):
    """Truncate `data`, or delete or randomize a short range of it."""
    start = rng.randrange(len(data))
    end = start + rng.choice([1, 2, 8, 100])
    return data[:start] + rng.choice([b"", data[end:], rng.randbytes(end - start) + data[end:]])


def corrupt_text(text, rng):
    """Replace, delete or insert one token or line, or replace every occurrence of one."""
    parts = re.split(r"([^\s<>;]+)", text) if rng.random() < 0.7 else text.splitlines(keepends=True)
    index = rng.randrange(len(parts))
    replacement = rng.choice([*EDGE_TOKENS, *rng.choices(parts, k=5)])
    if rng.random() < 0.3:
        return "".join(replacement if part == parts[index] else part for part in parts)
    return "".join([*parts[:index], replacement, *parts[index + rng.choice([0, 1, 1]) :]])


def corrupt_json(value, rng, depth=0):
    """Return a copy of `value` with one nested item replaced or deleted."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1 * depth:
        return rng.choice(EDGE_VALUES)
    value = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = corrupt_json(value[key], rng, depth + 1)
    return value


def corrupt_array(array, rng):
    """Return an array with a different shape or dtype, or with extreme values."""
    if not array.ndim or rng.random() < 0.1:
        return np.array(rng.choice([0, -1, 2**40, np.nan, "x", [], [[1]], 1j]))
    axis = rng.randrange(array.ndim)
    variants = [np.delete(array, np.s_[:1], axis), array.take([], axis), array.repeat(2, axis), array.T, array[None]]
    if array.dtype.kind in "fiu":
        for extreme_value in (0, -1, 2**40, 1e30, 1e300, np.inf, np.nan):
            with_outlier = array.astype(float)
            with_outlier.flat[rng.randrange(with_outlier.size)] = extreme_value
            variants += [with_outlier, np.full(array.shape, extreme_value)]
    return rng.choice([*variants, np.flip(array, axis), array.astype(str)])


def corrupt_npz_contents(arrays, meta, rng):
    """Return `(arrays, meta)` with the metadata corrupted, or one array corrupted or removed."""
    if rng.random() < 0.5:
        return arrays, corrupt_json(meta, rng)
    name = rng.choice(sorted(arrays))
    other_arrays = {key: array for key, array in arrays.items() if key != name}
    return other_arrays if rng.random() < 0.1 else other_arrays | {name: corrupt_array(arrays[name], rng)}, meta


def assert_handles_corruption(corrupt_file, use_file):
    """Assert that after each `corrupt_file(rng)`, `use_file()` succeeds or raises a one-line `InputError`.

    A warning counts as a failure, because it adds lines to stderr.
    """
    failures = {}
    rejection_count = 0
    for seed in range(ROUND_COUNT):
        corrupt_file(Random(seed))
        try:
            with warnings.catch_warnings(action="error"):
                use_file()
        except InputError as error:
            rejection_count += 1
            if "\n" in str(error) or len(str(error)) > MAX_MESSAGE_LENGTH:
                failures.setdefault("message is not one line", f"seed {seed}: {error!s:.300}")
        except Exception as error:
            origin = traceback.extract_tb(error.__traceback__)[-1]
            failures.setdefault(f"{origin.filename}:{origin.lineno}", f"seed {seed}: {error!r:.150}")
    assert not failures, "\n".join(f"{location}: {failure}" for location, failure in failures.items())
    assert rejection_count, "no round was rejected, so the corruption never reached the reader"
