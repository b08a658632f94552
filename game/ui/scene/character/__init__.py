"""The 3D characters: rig, model, smoothing and animations."""
