"""One short file for each built-in model."""

DEFAULT_MODELS = ("maxent", "normal-maxent", "nhg")
