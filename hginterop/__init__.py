"""Stochastic Harmonic Grammar on linguists' own files. The public names, listed in __init__.pyi, load on first use."""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
