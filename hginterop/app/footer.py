"""The command line that says the same as the page's settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hginterop.app.quoting import command_line
from hginterop.app.settings import Settings, weight
from hginterop.extending import registry
from hginterop.options.flags import SHORT_FLAGS, flag
from hginterop.options.models import WEIGHTS


def same_command(settings: Settings, verb: str, names: Sequence[str], **more: object) -> str:
    """One command, or one a model if they were given different weights. `names` are those of the dropped files."""
    cls = registry.commands.get(verb)
    given = {"frequencies": list(names[1:]), **settings.given(cls), **more}
    start = ["hginterop", verb, names[0]]
    if cls.argument:
        start.append(str(given.pop(cls.argument)))
    runs = _weights_for_each_run(settings) if WEIGHTS in cls.options else [{}]
    return "\n".join(command_line([*start, *_words(given | run)]) for run in runs)


def _weights_for_each_run(settings: Settings) -> list[dict[str, Any]]:
    typed = {model: ",".join(f"{weight(text):.10g}" for text in own) for model, own in settings.weights.items()}
    if len(set(typed.values())) > 1:
        return [{"model": model, "weights": weights} for model, weights in typed.items()]
    return [{"weights": next(iter(typed.values()), None)}]


def _words(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, bool):
                yield flag(name if item else f"no_{name}")
            elif item is not None:
                yield from (SHORT_FLAGS.get(name, flag(name)), str(item))
