"""Stochastic Harmonic Grammar on linguists' own files. The public names load when they are first used."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
