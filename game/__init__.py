"""The game: skeleton sources, the match loop, the sports, the window and the command line."""

__version__ = "0.2.0.dev0"
