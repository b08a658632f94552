"""Training data preparation, augmentation and template learning, shared by all methods."""
