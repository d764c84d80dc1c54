"""Bytes to tableaux, and back."""
