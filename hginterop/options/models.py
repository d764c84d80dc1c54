"""The options that choose models and their weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hginterop.options import declaring, kinds
from hginterop.options.declaring import Options


@dataclass(frozen=True)
class ModelOptions(Options):
    heading = "models"

    model: tuple[Any, ...] = declaring.option(
        (), "a model", kind=kinds.ITEMS, unset="maxent, normal-maxent and nhg, or those that the weights are for"
    )
    option: Mapping[str, object] | None = declaring.option(None, "a model's own option", kind=kinds.SETTINGS)
    noise: float | None = declaring.option(
        None, "the noise's standard deviation", kind=kinds.NUMBER, label="Noise (SD)", placeholder="SD", unset="1"
    )
    tolerance: float | None = declaring.option(
        None, "the largest error in a probability", kind=kinds.NUMBER, placeholder="T", unset="0.0001"
    )


@dataclass(frozen=True)
class WeightOptions(Options):
    heading = "models"

    weights: Any = declaring.option(
        None, "in order (15,8,8), by name (Max=2,Dep=1) or a file", kind=kinds.WEIGHTS, unset="the file's own"
    )
    temperature: float | None = declaring.option(
        None, "divide every harmony by this when predicting, as maxent.ot can", kind=kinds.NUMBER, placeholder="T"
    )


WEIGHTS, TEMPERATURE = WeightOptions.declared()
