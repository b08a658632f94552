"""Image landmarks from an ordinary camera: lifting them to 3D, and simulating them from 3D clips."""
