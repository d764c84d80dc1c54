"""What the page can ask for. Each action is the same calls that its command makes, remembered for the tab."""

import json
import zipfile
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from pathlib import PurePath
from typing import Any

from hginterop.analysis.backends import backend_classes, make_backends
from hginterop.analysis.compare.comparison import Comparison
from hginterop.analysis.diagnose.diagnosis import Diagnosis
from hginterop.analysis.explain.explanation import explain, explain_scored
from hginterop.analysis.fit.fitting import Fits, fit_all
from hginterop.analysis.score import score_all
from hginterop.analysis.weights import GIVEN
from hginterop.app import replies
from hginterop.app.settings import Settings, number
from hginterop.app.tabs import Tab
from hginterop.data.document import Chart, Report, Section
from hginterop.data.grammar import Grammar
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.models import DEFAULT_TOLERANCE
from hginterop.formats.files import parse
from hginterop.formats.praat.frequencies import holds_only_frequencies, with_frequency_file
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.report import output
from hginterop.report.build.charts import charts_of
from hginterop.report.build.comparison import comparison_report
from hginterop.report.build.diagnosis import diagnosis_report
from hginterop.report.build.explanation import explanation_report
from hginterop.report.build.reading import reading_report
from hginterop.report.build.scoring import settings_lines
from hginterop.report.render.page import sections_html

ENDINGS = {"score": "scored", "fit": "fitted"}
QUICK = 5e-3
"""The tolerance of a first look, which the page shows while it waits for the full accuracy."""


class Actions:
    def __init__(self, tab: Tab, settings: Settings) -> None:
        self.tab, self.settings = tab, settings

    def _key(self, *names: str) -> str:
        return json.dumps([getattr(self.settings, name) for name in names])

    @cached_property
    def names(self) -> list[str]:
        """The file of tableaux, then any of frequencies."""
        files = self.tab.files
        names = sorted(files, key=lambda name: len(files) > 1 and holds_only_frequencies(files[name], name))
        if len(names) > 2 or (len(names) == 2 and not holds_only_frequencies(files[names[1]], names[1])):
            raise HGInteropError("Drop one file at a time, or a Praat grammar together with its frequencies.")
        return names

    @cached_property
    def data(self) -> Tableaux:
        def read() -> Tableaux:
            options, (name, *others) = ReadOptions(**self.settings.reading), self.names
            data = parse(self.tab.files[name], name, options)
            for other in others:
                data = with_frequency_file(data, self.tab.files[other], other, options.distribution)
            return data

        return self.tab.remembered("data", self._key("reading"), read)

    @property
    def _fit_key(self) -> str:
        return self._key("reading", "models", "noise", "tolerance", "options", "fitting")

    @cached_property
    def fits(self) -> Fits:
        own = self.settings

        def fit() -> Fits:
            return fit_all(self.data, make_backends(own.models, *own.numbers(), own.options), own.fit_options())

        return self.tab.remembered("fits", self._fit_key, fit)

    def _weighted(self) -> Tableaux:
        """The tableaux with the typed weights in place of the file's."""
        data, grammars = self.data, []
        for model, texts in self.settings.weights.items():
            (cls,), blank = backend_classes([model]), Grammar((), (), GIVEN)
            if len(texts) != len(data.constraints):
                raise HGInteropError("The weights are for other constraints. Open the file again.")
            weights = tuple(
                number(text, f"a weight for {name}") for name, text in zip(data.constraints, texts, strict=True)
            )
            own = next((grammar for grammar in data.grammars if grammar.model == cls.name), blank)
            grammars.append(
                Grammar(
                    data.constraints,
                    weights,
                    GIVEN,
                    cls.values,
                    cls.name,
                    noise=own.noise,
                    options=own.options,
                    left_out=own.left_out,
                )
            )
        return replace(data, grammars=tuple(grammars)) if grammars else data

    def report(self, detail: str) -> tuple[Report, str]:
        """The results in the present mode, and the command that gives them."""
        own = self.settings
        if own.mode == "fit" and detail == "diagnostics":
            return self.tab.remembered(
                detail, self._fit_key, lambda: diagnosis_report(Diagnosis(self.fits))
            ), "diagnose"
        if own.mode == "fit":
            return self.tab.remembered(
                "fit", self._fit_key, lambda: comparison_report(Comparison([self.fits]))
            ), "compare"
        if own.mode != "score":
            return Report(self.data), "show"

        def score() -> Report:
            data, (noise, tolerance) = self._weighted(), own.numbers()
            return Report(
                data, score_all(data, own.models, None, noise, QUICK if own.quick else tolerance, own.options)
            )

        kind = "quick" if own.quick else "score"
        return self.tab.remembered(kind, self._fit_key + self._key("weights"), score), "score"

    def view(self) -> dict[str, Any]:
        own = self.settings
        report, verb = self.report(own.view)
        wanted = own.numbers()[1] or min(
            (g.tolerance or DEFAULT_TOLERANCE for g in self.data.grammars), default=DEFAULT_TOLERANCE
        )
        rough = own.quick and any(s.error is not None and s.error.max() > wanted for s in report.scored)
        reply: dict[str, Any] = {
            "file": replies.file(self.data),
            "page": own.page,
            **replies.weights(self.data, report.scored),
        }
        notes = report.all_notes()
        if own.view == "tableaux":
            reply |= replies.tableaux(report.data, report.scored, own.page, own.find)
            notes += [*reply["table"].pop("notes"), *(settings_lines(report.scored) if report.scored else ())]
        elif own.view == "reading":
            shown, verb = reading_report(self.data), "show"
            reply["html"], notes = sections_html(shown.sections), shown.all_notes()
        elif own.view == "charts":
            reply["html"] = sections_html([Section("Charts", charts_of(report) or ["Compute or fit first."])])
        elif own.view == "fit":
            plain = (replace(s, blocks=[b for b in s.blocks if not isinstance(b, Chart)]) for s in report.sections)
            reply["html"] = sections_html(plain)
        else:
            found = [section for section in report.sections if section.in_terminal]
            reply["html"] = sections_html(sorted(found, key=lambda section: not section.leads))
        command = replace(own, weights={}) if verb == "show" else own
        return {**reply, "rough": rough, "notes": notes, "command": command.command(verb, self.names)}

    def explain(self) -> dict[str, Any]:
        own, data = self.settings, self.data
        if not 0 <= own.tableau < len(data):
            raise HGInteropError("There is no such tableau. Open the file again.")
        if refit := own.mode == "fit" or (not own.weights and not data.grammars and data.frequencies.any()):
            result = explain_scored(data, own.tableau, [(one.backend, one) for one in self.fits.fitted])
        else:
            noise, tolerance = own.numbers()
            result = explain(
                self._weighted(),
                own.tableau + 1,
                None,
                own.models,
                noise=noise,
                tolerance=tolerance,
                options=own.options,
            )
        report = explanation_report(result)
        words = ["--tableau", str(own.tableau + 1), *["--fit"] * bool(refit)]
        command = replace(own, fitting=own.fitting if refit else {}).command("explain", self.names, *words)
        return {"html": sections_html(report.sections), "notes": report.all_notes(), "command": command}

    def export(self) -> dict[str, Any]:
        own, source = self.settings, PurePath(self.names[0])
        if own.suffix not in output.suffixes():
            raise HGInteropError("Choose a format from the list.")
        report, verb = self.report("diagnostics" if own.suffix == "html" else own.view)
        suffix = "xlsm" if own.suffix == "xlsx" and source.suffix.casefold() == ".xlsm" else own.suffix
        name = f"{source.stem}-{ENDINGS.get(own.mode, 'converted')}.{suffix}"
        files, notes = output.render(report, name, WriteOptions())
        command = (
            own.command("convert", self.names, name) if verb == "show" else own.command(verb, self.names, "-o", name)
        )
        content = files[next(iter(files))]
        if len(files) > 1:
            with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path, part in files.items():
                    archive.writestr(path.name, part)
            name, content = f"{PurePath(name).stem}.zip", buffer.getvalue()
        self.tab.download = name, content
        return {"name": name, "notes": notes, "command": command}
