"""Exemplar matching (Leightley et al.): each action is learned from a single performance."""
