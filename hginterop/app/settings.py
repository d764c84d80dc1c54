"""The page's controls, what a request says they hold, and the command line that says the same."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hginterop.analysis.fit.fitting import FitOptions
from hginterop.app.quoting import command_line
from hginterop.errors import HGInteropError
from hginterop.options.files import ReadOptions

FITTING = {
    "prior_sd": ("Prior's SD", "none"),
    "prior_mean": ("Prior's mean", "0"),
    "max_weight": ("Highest weight", "none"),
    "sample_size": ("Observations in each tableau", "a number or a column"),
    "total_sample_size": ("Observations in all", ""),
    "negative_weights": ("Allow negative weights", None),
}
"""With READING, the only options that a request may set. None of them names a file."""
READING = [option for option in ReadOptions.declared() if not option.takes.may_name_a_file]


def _control(name: str, label: str, **rest: object) -> dict[str, object]:
    return {"name": name, "label": label, "help": "", "hint": "", "choices": None, **rest}


def controls(models: list[dict[str, Any]]) -> dict[str, list[dict[str, object]]]:
    reading = [
        _control(
            option.name,
            option.name.replace("_", " ").capitalize(),
            help=option.help,
            choices=() if option.name == "sheet" else option.choices or None,
            several=option.takes.repeats,
            hint=option.placeholder * option.takes.repeats,
        )
        for option in READING
    ]
    options = [
        _control(
            name,
            name.replace("_", " ").capitalize(),
            help=option["help"],
            hint=str(option["default"]),
            choices=option["choices"] or None,
            models=[model["name"] for model in models if any(own["name"] == name for own in model["options"])],
        )
        for name, option in {option["name"]: option for model in models for option in model["options"]}.items()
    ]
    fitting = [_control(name, label, hint=hint, switch=hint is None) for name, (label, hint) in FITTING.items()]
    return {"reading": reading, "model_options": options, "fitting": fitting}


def number(text: object, what: str) -> float:
    try:
        return float(str(text).replace("−", "-").replace(",", "."))
    except ValueError:
        raise HGInteropError(f'"{text}" is not a number, as {what} must be.' if text else f"Type {what}.") from None


@dataclass(frozen=True)
class Settings:
    mode: str = "read"
    """"read", "score" or "fit"."""
    view: str = "tableaux"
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
    fitting: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, list[str]] = field(default_factory=dict)
    """What was typed for each model. With none, the file's are used."""

    @classmethod
    def of(cls, sent: object) -> "Settings":
        given: dict[str, Any] = (
            {key: value for key, value in sent.items() if value is not None} if isinstance(sent, dict) else {"": ""}
        )
        usual = vars(cls())
        sound = all(key in usual and type(value) is type(usual[key]) for key, value in given.items())
        if sound:
            found = cls(**given)
            lists = [
                found.models,
                *found.weights.values(),
                *(v if isinstance(v, list) else [v] for v in found.reading.values()),
            ]
            sound = all(isinstance(own, list) and all(isinstance(item, str) for item in own) for own in lists)
            sound &= (
                found.reading.keys() <= {option.name for option in READING} and found.fitting.keys() <= FITTING.keys()
            )
        if not sound:
            raise HGInteropError("The request is not one that this page makes. Reload the page.")
        if given.get("models") == []:
            raise HGInteropError("Tick at least one model.")
        return found

    def numbers(self) -> tuple[float | None, float | None]:
        """The noise and the tolerance."""
        noise = number(self.noise, "the noise") if self.noise.strip() else None
        return noise, number(self.tolerance, "the tolerance") if self.tolerance.strip() else None

    def fit_options(self) -> FitOptions:
        given: dict[str, Any] = {
            name: str(value)
            if name == "sample_size"
            else True
            if value is True
            else number(value, FITTING[name][0].lower())
            for name, value in self.fitting.items()
        }
        return FitOptions(**given)

    def _words(self, verb: str, models: list[str]) -> Iterator[str]:
        yield from _options(self.reading)
        if verb != "show":
            yield from (word for model in models for word in ("--model", model))
            yield from _options({"option": [f"{name}={value}" for name, value in self.options.items()]})
            yield from _options({"noise": self.noise.strip(), "tolerance": self.tolerance.strip()})
        if verb in ("compare", "diagnose", "explain"):
            yield from _options(self.fitting)

    def command(self, verb: str, names: list[str], *more: str) -> str:
        """One command, or one a model if they were given different weights."""
        typed = {
            model: ",".join(f"{number(text, 'a weight'):.10g}" for text in own) for model, own in self.weights.items()
        }
        runs = [(self.models, "")] if not typed else [([model], own) for model, own in typed.items()]
        runs = [(self.models, runs[0][1])] if len(set(typed.values())) == 1 else runs
        start = ["hginterop", verb, names[0], *_options({"frequencies": names[1:]})]
        return "\n".join(
            command_line([*start, *self._words(verb, models), *_options({"weights": own}), *more])
            for models, own in runs
        )


def _options(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        for item in filter(None, value if isinstance(value, list) else [value]):
            yield from [f"--{name.replace('_', '-')}", *([] if item is True else [str(item)])]
