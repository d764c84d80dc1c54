"""Sorts a public function's keywords into the options for reading, for the models and for fitting."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hginterop.analysis.backends import Model, backend_classes, make_backends
from hginterop.errors import HGInteropError, suggestion
from hginterop.extending.models import Backend
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.kinds import SETTINGS
from hginterop.options.models import ModelOptions
from hginterop.options.naming import named

_SHARED = [option.name for group in (FitOptions, ModelOptions) for option in group.declared()]
_READING = [option.name for option in ReadOptions.declared()]


@dataclass(frozen=True)
class Keywords:
    models: tuple[Model, ...]
    noise: float | None
    tolerance: float | None
    own: Mapping[str, object]
    """The models' own options: those in `option` or `options`, and every keyword that is no other option."""
    fitting: FitOptions
    reading: ReadOptions

    @classmethod
    def sorted(cls, models: Model | Iterable[Model], keywords: Mapping[str, Any]) -> "Keywords":
        """The models may be given as the keyword `model` instead, as on the command line."""
        if models and keywords.get("model"):
            raise HGInteropError(f"give the models once: in order, or as {named('model')}")
        shared = ModelOptions.among({**keywords, "model": keywords.get("model") or models})
        rest = {name: value for name, value in keywords.items() if name not in _SHARED}
        tabled = {**SETTINGS.parse(rest.pop("options", None) or {}), **(shared.option or {})}
        reading = {name: value for name, value in rest.items() if name in _READING}
        if reading:
            # A plugin may have called an option of its own "column", say.
            reading = {name: value for name, value in reading.items() if name not in _own_options(shared.model)}
        own = tabled | {name: value for name, value in rest.items() if name not in reading}
        return cls(
            shared.model, shared.noise, shared.tolerance, own, FitOptions.among(keywords), ReadOptions(**reading)
        )

    def backends(self) -> list[Backend]:
        """The chosen models, or the default ones."""
        declared = _own_options(self.models)
        for name in self.own:
            if name not in declared:
                raise HGInteropError(f'a fit has no option "{name}".{suggestion(name, _SHARED + _READING + declared)}')
        return make_backends(self.models, self.noise, self.tolerance, self.own)


def _own_options(models: Iterable[Model]) -> list[str]:
    return [option.name for cls in backend_classes(models) for option in cls.options]
