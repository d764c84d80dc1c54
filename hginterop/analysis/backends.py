"""Turns model names and settings into backends."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.extending import registry
from hginterop.extending.known_plugins import PRAAT_MODELS, install_hint
from hginterop.extending.models import DEFAULT_NOISE, DEFAULT_TOLERANCE, Backend
from hginterop.models import DEFAULT_MODELS
from hginterop.options.naming import command_named

Model = str | type[Backend]
"""An installed model's name, or a backend class, which need not be installed."""


def backend_classes(models: Iterable[Model] = ()) -> list[type[Backend]]:
    """Each model's class, once. With no models, the default ones."""
    given = list(models) or DEFAULT_MODELS
    for model in given:
        if not isinstance(model, str) and not (isinstance(model, type) and issubclass(model, Backend)):
            raise HGInteropError(f'a model is a name such as "nhg", or a subclass of Backend, not {model!r}')
    return list(dict.fromkeys(registry.models.get(model) if isinstance(model, str) else model for model in given))


def make_backend(
    cls: type[Backend], noise: float | None, tolerance: float | None, options: Mapping[str, object]
) -> Backend:
    """A backend with those of the options that it declares."""
    own = {option.name: options[option.name] for option in cls.options if option.name in options}
    with registry.blaming(f'the model "{cls.name}" (from {cls.__module__})'):
        return cls(
            DEFAULT_NOISE if noise is None else noise, DEFAULT_TOLERANCE if tolerance is None else tolerance, **own
        )


def check_options(classes: Sequence[type[Backend]], options: Iterable[str]) -> None:
    """Refuse an option that none of the chosen models has."""
    known = [option.name for cls in classes for option in cls.options]
    for name in options:
        if name not in known:
            raise HGInteropError(
                f'there is no option "{name}" for {listing(cls.name for cls in classes)}.{suggestion(name, known)} '
                f"{command_named('plugins')} lists each model's options."
            )


def make_backends(
    models: Iterable[Model] = (),
    noise: float | None = None,
    tolerance: float | None = None,
    options: Mapping[str, object] | None = None,
) -> list[Backend]:
    """The chosen models, or the default ones, each with the options that apply to it."""
    classes = backend_classes(models)
    check_options(classes, options or {})
    return [make_backend(cls, noise, tolerance, options or {}) for cls in classes]


def strategy_model(strategy: str, noise: float | None) -> type[Backend]:
    """The installed model that computes a Praat decision strategy at that noise."""
    usual = PRAAT_MODELS.get(strategy, "")
    first = [registry.models.get(usual)] if usual in registry.models.names() else []
    for cls in chain(first, registry.models.working()):
        if cls.praat_strategy == strategy and cls.uses_noise == (noise != 0):
            return cls
    if first:
        return first[0]
    raise HGInteropError(
        f"this grammar uses Praat's {strategy} strategy, which needs the model {usual}, and that is not installed."
        + install_hint(usual)
    )
