"""Layout, drawing primitives, text, colors and widgets."""
