"""XML as text. A parser would rename the prefixes that Excel relies on, and is slow on large sheets."""

import re
from collections.abc import Sequence
from html import escape, unescape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
LONGEST_TEXT = 32_767
MOST_ROWS, MOST_COLUMNS = 2**20, 2**14

_TAG = re.compile(r"""<!--.*?-->|<\?.*?\?>|<(/?)([^\s/>]+)(?:[^>"']|"[^"]*"|'[^']*')*>""", re.DOTALL)
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')""")
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def text(value: str) -> str:
    """Text as it may stand in an element or an attribute, with Excel's escapes for what XML can't hold."""
    return _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(value))


def opening(element: str) -> str:
    found = _TAG.match(element)
    return found[0] if found else ""


def attributes(element: str) -> dict[str, str]:
    return {name: unescape(value[1:-1]) for name, value in _ATTRIBUTE.findall(opening(element))}


def tag(name: str, values: dict[str, str], end: str = "/>") -> str:
    return f"<{name}" + "".join(f' {key}="{escape(value)}"' for key, value in values.items()) + end


def name_of(element: str) -> str:
    return re.split(r"[\s/>]", element[1:80], maxsplit=1)[0]


def unprefixed(xml: str) -> str:
    """With the root's namespace as the default, as Excel writes it."""
    root = next((found for found in _TAG.finditer(xml) if found[2]), None)
    if root is None or ":" not in root[2]:
        return xml
    prefix = root[2].partition(":")[0]
    values = attributes(root[0])
    start = tag(root[2], {**values, "xmlns": values[f"xmlns:{prefix}"]}, "/>" if root[0].endswith("/>") else ">")
    return (start + xml[root.end() :]).replace(f"<{prefix}:", "<").replace(f"</{prefix}:", "</")


class Element:
    """An element whose children are kept as they were written."""

    def __init__(self, xml: str) -> None:
        self.children: list[str] = []
        depth = start = 0
        for found in _TAG.finditer(xml):
            if not found[2]:
                continue
            if depth == 0:
                self.name, self.attributes = found[2], attributes(found[0])
            elif depth == 1:
                start = found.start()
            if found[1]:
                depth -= 1
            elif not found[0].endswith("/>"):
                depth += 1
            if depth == 1 and start:
                self.children.append(xml[start : found.end()])

    def __str__(self) -> str:
        return f"{tag(self.name, self.attributes, '>')}{''.join(self.children)}</{self.name}>"

    def child(self, name: str) -> "Element":
        """The child of that name, or a new empty one."""
        return Element(next((child for child in self.children if name_of(child) == name), f"<{name}/>"))

    def add(self, child: object, order: Sequence[str]) -> None:
        """Put a child after all that the schema has before it. `order` lists the names up to its own, at least."""
        earlier = order[: order.index(name_of(str(child))) + 1]
        last = max((index for index, other in enumerate(self.children) if name_of(other) in earlier), default=-1)
        self.children.insert(last + 1, str(child))

    def put(self, child: "Element", order: Sequence[str]) -> None:
        """Replace the child of that name, or add it."""
        self.add(child, order)
        same = [index for index, other in enumerate(self.children) if name_of(other) == child.name]
        for index in reversed(same[:-1]):
            del self.children[index]
