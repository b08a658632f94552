"""Subject-independent cross-validation of recognition methods."""
