"""Record matches, play them back, and export clips. `recognizer.formats.recording` reads the files."""
