"""What a request says that the page's controls hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hginterop.app import controls
from hginterop.errors import HGInteropError
from hginterop.extending.commands import Command
from hginterop.options.declaring import Option
from hginterop.options.models import ModelOptions
from hginterop.options.numbers import parse_number

_FOREIGN = "The request is not one that this page makes. Reload the page."


@dataclass(frozen=True)
class Settings:
    mode: str = "read"
    """"read", "score" or "fit"."""
    view: str = "tableaux"
    command: str = ""
    """The command whose tab is open, if it is not one of the page's own views."""
    page: int = 0
    quick: bool = False
    """Whether rough probabilities will do for now."""
    find: str = ""
    tableau: int = 0
    suffix: str = "xlsx"
    models: list[str] = field(default_factory=list)
    noise: str = ""
    tolerance: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """The models' own."""
    fitting: dict[str, Any] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    """Those on the tab of `command`."""
    weights: dict[str, list[str]] = field(default_factory=dict)
    """What was typed for each model. With none, the file's are used."""

    @classmethod
    def of(cls, sent: object) -> "Settings":
        if not isinstance(sent, dict):
            raise HGInteropError(_FOREIGN)
        given, usual = {key: value for key, value in sent.items() if value is not None}, vars(cls())
        if not all(key in usual and type(value) is type(usual[key]) for key, value in given.items()):
            raise HGInteropError(_FOREIGN)
        found = cls(**given)
        if not found._sound():
            raise HGInteropError(_FOREIGN)
        if given.get("models") == []:
            raise HGInteropError("Tick at least one model.")
        return found

    def _sound(self) -> bool:
        """Whether it sets the page's fields alone, so that it names no file."""
        return (
            all(map(_is_texts, [self.models, *self.weights.values()]))
            and _sets_only(self.reading, controls.READING)
            and _sets_only(self.fitting, controls.FITTING)
            and _sets_only(self.options, tuple(own for own, _ in controls.model_options()) if self.options else ())
            and _sets_only(self.fields, controls.own_fields(self.tab) if self.tab else ())
            and bool(self.tab) == bool(self.command)
        )

    @cached_property
    def tab(self) -> type[Command] | None:
        return next((cls for cls in controls.tabs() if cls.name == self.command), None) if self.command else None

    @cached_property
    def model_options(self) -> ModelOptions:
        return ModelOptions.among(self._for_models())

    def _for_models(self) -> dict[str, Any]:
        return {
            "model": self.models,
            "option": [f"{name}={value}" for name, value in self.options.items()],
            "noise": self.noise.strip() or None,
            "tolerance": self.tolerance.strip() or None,
        }

    def given(self, cls: type[Command]) -> dict[str, Any]:
        """What was typed for each option of a command, but for the weights."""
        typed = self._for_models() | self.fitting
        shared = {own.name: typed.get(own.name) for own in cls.options if own in controls.SIDEBAR}
        everything = self.reading | shared | (self.fields if cls is self.tab else {})
        return {name: value for name, value in everything.items() if value not in (None, [])}


def weight(text: str, constraint: str = "each constraint") -> float:
    if not text.strip():
        raise HGInteropError(f"Type a weight for {constraint}.")
    return parse_number(text, f"a number, as a weight for {constraint} must be")


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _sets_only(values: Mapping[str, object], options: tuple[Option, ...]) -> bool:
    names = {own.name for own in options}
    return all(name in names and (isinstance(value, str | bool) or _is_texts(value)) for name, value in values.items())
