"""Screens, rendering and sound. The UI reads match state and changes it only through commands."""
