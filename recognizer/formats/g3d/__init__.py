"""G3D takes: a directory with one XML file per frame, and an XML file of action points."""
