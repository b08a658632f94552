"""Sources of skeletons: sensors, files and puppets."""
