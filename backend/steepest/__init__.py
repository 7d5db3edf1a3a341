"""Steepest: a gradient-descent laboratory."""
