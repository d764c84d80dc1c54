"""Probabilities by closed forms and quadrature."""
