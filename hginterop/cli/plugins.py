import json
from argparse import ArgumentParser, Namespace

from hginterop.cli import common
from hginterop.errors import PluginError
from hginterop.report.build.installed import installed
from hginterop.report.render.terminal import wrapped

EXAMPLE = "hginterop plugins"


def configure(parser: ArgumentParser) -> None:
    common.add_json(parser)


def run(arguments: Namespace) -> None:
    found = installed()
    lines = ["Models (--model NAME)"]
    for model in found["models"]:
        lines += [f"  {model['name']} ({model['package']})", f"      {model['description']}".rstrip()]
        for option in model["options"]:
            choices = "|".join(option["choices"]) or "VALUE"
            lines.append(f"      --option {option['name']}={choices}: {option['help']} (default {option['default']})")
    lines.append("\nFormats")
    for kind in found["formats"]:
        ways = " and ".join(way for way in ("reads", "writes") if kind[way])
        lines.append(f"  .{kind['name']:<17} {ways:<17} {kind['title']} ({kind['package']})")
    print(json.dumps(found) if arguments.json else wrapped("\n".join(lines)))
    if found["problems"]:
        raise PluginError("\n".join(problem["error"] for problem in found["problems"]))
