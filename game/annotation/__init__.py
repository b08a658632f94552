"""Annotation of skeleton data: label editing, review of files and calibration sessions."""
