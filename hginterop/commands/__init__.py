"""The built-in commands, one a module. Help imports them all, so each imports its analysis only when it runs."""

ORDER = ("show", "score", "fit", "compare", "simulate", "explain", "diagnose", "convert", "plugins", "template", "app")
"""In help. Any others follow."""
