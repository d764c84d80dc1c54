"""Which model or set of constraints the data favour."""
