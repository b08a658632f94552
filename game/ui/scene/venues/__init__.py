"""Building blocks for static scenery: textures, stands and crowds."""
