"""Conversion of raw skeletons to feature vectors: leveling, cleaning, resampling and feature extraction."""
