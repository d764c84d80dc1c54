"""Score, fit, compare, explain and diagnose, for any backend."""
