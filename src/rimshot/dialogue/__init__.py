"""Turns and laughs: the labelling rule, and the formats that people keep them in."""
