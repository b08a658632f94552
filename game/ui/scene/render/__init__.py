"""A CPU renderer that ray-casts tapered capsules and textured quads onto pygame surfaces."""
