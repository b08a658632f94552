"""Tuning, puppet motions and art."""

from pathlib import Path

ASSET_DIRECTORY = Path(__file__).parent
