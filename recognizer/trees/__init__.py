"""Random Forest, Gentle AdaBoost and Dynamic Feature Selection on single frames (chapter 3 of the thesis)."""
