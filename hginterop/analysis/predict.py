"""Temperature in prediction."""

import math

from hginterop.arrays import Floats
from hginterop.errors import HGInteropError
from hginterop.grammar import Values


def at_temperature(weights: Floats, values: Values, temperature: float) -> Floats:
    """The values that divide every harmony, or ranking, by the temperature. Under MaxEnt, P ∝ exp(harmony / T)."""
    if not (math.isfinite(temperature) and temperature > 0):
        raise HGInteropError(f"the temperature must be above 0, not {temperature:g}. At 1 it changes nothing.")
    return weights - math.log(temperature) if values == "log weights" else weights / temperature
