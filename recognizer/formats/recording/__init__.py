"""Read `.match` recordings. `game.recording` writes them, and docs/formats.md describes the format."""
