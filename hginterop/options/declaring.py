"""How an option is declared. Its flag, its field on the page, its Python keyword and its help all come from that."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, Field, dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.options import kinds
from hginterop.options.kinds import Kind
from hginterop.options.naming import named

Function = TypeVar("Function", bound=Callable[..., Any])
_BY_DEFAULT = {bool: kinds.SWITCH, int: kinds.WHOLE, float: kinds.NUMBER, tuple: kinds.TEXTS}


@dataclass(frozen=True)
class Option:
    """A setting of a model or a command. Unless it has a `kind`, its value has the type of `default`."""

    name: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    _: KW_ONLY
    kind: Kind | None = None
    label: str = ""
    """Its name on the page. By default it is made from `name`."""
    placeholder: str = ""
    """What stands for its value in help. By default it is the kind's."""
    unset: str = ""
    """What it amounts to if it is not given, where `default` does not say."""
    about: str = ""
    """The option that it qualifies, without which it means nothing."""
    group: str = ""
    """The heading that it stands under in help."""

    @property
    def takes(self) -> Kind:
        return self.kind or _BY_DEFAULT.get(type(self.default), kinds.TEXT)

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def shown_default(self) -> str:
        if self.unset or self.default in (None, (), "") or self.takes is kinds.SWITCH:
            return self.unset
        return f"{self.default:g}" if isinstance(self.default, float) else str(self.default)

    @property
    def described(self) -> str:
        return f"{self.help} (default {self.shown_default})" if self.shown_default else self.help

    def parse(self, given: object) -> Any:
        """Its value, from typed text or from Python. None stands for the default."""
        if given is None or given is self.default:
            return self.default
        try:
            value = self.takes.parse(given.strip().casefold() if self.choices and isinstance(given, str) else given)
        except HGInteropError as error:
            raise type(error)(f"for {named(self.name)}, {error.message}") from None
        if not self.choices:
            return value
        for choice in self.choices:
            if str(choice).casefold() == str(value):
                return choice
        raise HGInteropError(f'{named(self.name)} is one of {listing(self.choices)}, not "{given}"')


def option(default: Any, help: str, choices: tuple[str, ...] = (), **details: Any) -> Any:
    """A field of an `Options` class. It takes what `Option` does, but for the name, which is the field's."""
    return field(default=default, metadata={"option": Option("", default, help, choices, **details)})


@dataclass(frozen=True)
class Options:
    """Options that go together, as typed fields."""

    heading: ClassVar[str] = ""
    """What they stand under in help."""

    def __post_init__(self) -> None:
        for own in self.declared():
            object.__setattr__(self, own.name, own.parse(getattr(self, own.name)))

    @classmethod
    def declared(cls) -> tuple[Option, ...]:
        return _declared(cls.heading, fields(cls))

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of the values that are its own."""
        return cls(**{own.name: values[own.name] for own in cls.declared() if own.name in values})

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """From keywords that must all be its own."""
        check_known(keywords, cls.declared())
        return cls.among(keywords)


@cache
def _declared(heading: str, own_fields: tuple[Field[Any], ...]) -> tuple[Option, ...]:
    return tuple(replace(own.metadata["option"], name=own.name, group=heading) for own in own_fields if own.metadata)


def check_known(names: Iterable[str], options: Iterable[Option]) -> None:
    known = [own.name for own in options]
    for name in names:
        if name not in known:
            raise HGInteropError(
                f'there is no option "{name}".{suggestion(name, known)} There are {listing(known, 30)}.'
            )


def documented(*groups: type[Options], omit: Iterable[str] = ()) -> Callable[[Function], Function]:
    """List the options in a function's docstring, and in its signature if it takes them as further keywords."""
    options = [own for group in groups for own in group.declared() if own.name not in omit]

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        *named_ones, rest = signature.parameters.values()
        added = [
            inspect.Parameter(own.name, inspect.Parameter.KEYWORD_ONLY, default=own.default)
            for own in options
            if own.name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=[*named_ones, *added, rest])  # type: ignore[attr-defined]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Options:", *map(_entry, options)])
        return function

    return document


def _entry(own: Option) -> str:
    choices = f" [{', '.join(own.choices)}]" if own.choices else ""
    return textwrap.fill(f"{own.name}{choices}: {own.described}", 100, initial_indent="    ", subsequent_indent=" " * 8)
