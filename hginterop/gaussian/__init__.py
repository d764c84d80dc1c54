"""Probabilities of normal vectors. The names in __init__.pyi are public, for plugins to build on."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
