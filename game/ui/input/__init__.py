"""Keyboard and body input."""
