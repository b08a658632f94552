"""Clustered Spatio-Temporal Manifolds (chapter 4 of the thesis)."""
