"""Probabilities by seeded sampling, each with its error."""
