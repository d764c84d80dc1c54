"""Probabilities of normal vectors. Nothing here knows any linguistics."""
