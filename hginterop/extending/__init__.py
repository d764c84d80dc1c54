"""The contracts for models, formats and commands, their hooks, and the registry."""
