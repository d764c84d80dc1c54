"""Checks a workbook against the Open XML schemas, as Excel does and LibreOffice does not."""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

from openxml_audit import OpenXmlValidator, ValidationSeverity


def faults(path):
    """Each kind of fault, with how often it occurs. Numbers are left out, so that kinds match between workbooks."""
    errors = OpenXmlValidator(max_errors=100_000).validate(path).errors
    # The validator warns of inline strings, which are legal.
    found = [e.description for e in errors if e.severity == ValidationSeverity.ERROR or "inline" not in e.description]
    return Counter(re.sub(r"\d+", "N", text) for text in [*found, *_package_faults(path)])


def _package_faults(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        types = ElementTree.fromstring(archive.read("[Content_Types].xml"))
        endings = {entry.get("Extension", "").lower() for entry in types}
        declared = {entry.get("PartName")[1:] for entry in types if entry.get("PartName")}
        yield from (f"{name} is declared but absent" for name in declared - set(names))
        for name in set(names) - {"[Content_Types].xml"}:
            if name not in declared and name.rpartition(".")[2].lower() not in endings:
                yield f"{name} has no content type"
            if name.endswith((".xml", ".rels")):
                root = ElementTree.fromstring(archive.read(name))
                if "/charts/" in name and any(len(e.text or "") > 255 for e in root.findall(".//{*}t")):
                    yield "a chart's title is too long"
                ids = [entry.get("numFmtId") for entry in root.findall("{*}numFmts/{*}numFmt")]
                if len(set(ids)) < len(ids):
                    yield "two number formats have one id"


def rezip(path, **changes):
    """Change some parts, each named by the end of its path, with a function of its text."""
    with zipfile.ZipFile(path) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    with zipfile.ZipFile(path, "w") as copy:
        for name, content in parts.items():
            change = next((change for end, change in changes.items() if name.endswith(end)), None)
            copy.writestr(name, change(content.decode()) if change else content)
    return path
