"""2D elements that are drawn over the scene."""
