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
from hginterop.app.footer import same_command
from hginterop.app.settings import Settings, weight
from hginterop.app.tabs import Tab
from hginterop.commands.running import result_of, values_of
from hginterop.data.document import Chart, Report, Section
from hginterop.data.grammar import Grammar
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.commands import Command, Request
from hginterop.extending.models import DEFAULT_TOLERANCE
from hginterop.formats.files import parse
from hginterop.formats.praat.frequencies import holds_only_frequencies, with_frequency_file
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import WEIGHTS
from hginterop.options.naming import named
from hginterop.report import output
from hginterop.report.build.charts import charts_of
from hginterop.report.build.comparison import comparison_report
from hginterop.report.build.diagnosis import diagnosis_report
from hginterop.report.build.explanation import explanation_report
from hginterop.report.build.reading import reading_report
from hginterop.report.build.scoring import settings_lines
from hginterop.report.render.page import sections_html, tableaux_section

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
        own = self.settings.model_options

        def fit() -> Fits:
            backends = make_backends(own.model, own.noise, own.tolerance, own.option)
            return fit_all(self.data, backends, FitOptions.of(self.settings.fitting))

        return self.tab.remembered("fits", self._fit_key, fit)

    def _weighted(self) -> Tableaux:
        """The tableaux with the typed weights in place of the file's."""
        data, grammars = self.data, []
        if self.settings.weights and self.settings.fitting.get("leave_out"):
            # A constraint with a weight of 0 still brings noise, so these weights would not be the fitted grammar.
            raise HGInteropError(f"{named('leave_out')} acts only in a fit. Empty it to use the weights at the side.")
        for model, texts in self.settings.weights.items():
            (cls,), blank = backend_classes([model]), Grammar((), (), GIVEN)
            if len(texts) != len(data.constraints):
                raise HGInteropError("The weights are for other constraints. Open the file again.")
            weights = tuple(weight(text, name) for name, text in zip(data.constraints, texts, strict=True))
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

    def _run(self, cls: type[Command]) -> Report:
        """A command that has a tab."""
        data = self._weighted() if WEIGHTS in cls.options else self.data
        report = result_of(cls, Request(values_of(cls, self.settings.given(cls)), [data]))
        assert isinstance(report, Report)
        return report

    def _score(self) -> Report:
        data, own = self._weighted(), self.settings.model_options
        tolerance = QUICK if self.settings.quick else own.tolerance
        return Report(data, score_all(data, own.model, None, own.noise, tolerance, own.option))

    def report(self, detail: str) -> tuple[Report, str]:
        """The results in the present mode, and the command that gives them."""
        own, remembered, key = self.settings, self.tab.remembered, self._fit_key
        if cls := own.tab:
            return remembered(
                "command", key + self._key("command", "fields", "weights"), lambda: self._run(cls)
            ), cls.name
        if own.mode == "fit" and detail == "diagnostics":
            return remembered(detail, key, lambda: diagnosis_report(Diagnosis(self.fits))), "diagnose"
        if own.mode == "fit":
            return remembered("fit", key, lambda: comparison_report(Comparison([self.fits]))), "compare"
        if own.mode == "score":
            return remembered("quick" if own.quick else "score", key + self._key("weights"), self._score), "score"
        return Report(self.data), "show"

    def view(self) -> dict[str, Any]:
        own = self.settings
        report, verb = self.report(own.view)
        reply: dict[str, Any] = {"file": replies.file(self.data), "page": own.page, "rough": self._is_rough(report)}
        if not own.tab:
            reply |= replies.weights(self.data, report.scored)
        if own.view == "reading":
            report, verb = reading_report(self.data), "show"
        notes = report.all_notes()
        if own.view == "tableaux":
            reply |= replies.tableaux(report.data, report.scored, own.page, own.find)
            notes += [*reply["table"].pop("notes"), *(settings_lines(report.scored) if report.scored else ())]
        else:
            reply["html"] = sections_html(self._sections(report))
        return {**reply, "notes": notes, "command": same_command(own, verb, self.names)}

    def _is_rough(self, report: Report) -> bool:
        if not self.settings.quick or self.settings.tab:
            return False
        stored = [grammar.tolerance or DEFAULT_TOLERANCE for grammar in self.data.grammars]
        wanted = self.settings.model_options.tolerance or min(stored, default=DEFAULT_TOLERANCE)
        return any(scored.error is not None and scored.error.max() > wanted for scored in report.scored)

    def _sections(self, report: Report) -> list[Section]:
        view = self.settings.view
        if view == "charts":
            return [Section("Charts", charts_of(report) or ["Compute or fit first."])]
        if view == "fit":
            return [replace(s, blocks=[b for b in s.blocks if not isinstance(b, Chart)]) for s in report.sections]
        sections = [section for section in report.sections if section.in_terminal or self.settings.tab]
        if self.settings.tab and report.leads_with_tableaux:
            sections.insert(0, tableaux_section(report))
        return sorted(sections, key=lambda section: not section.leads)

    def explain(self) -> dict[str, Any]:
        own, data, models = self.settings, self.data, self.settings.model_options
        if not 0 <= own.tableau < len(data):
            raise HGInteropError("There is no such tableau. Open the file again.")
        if own.mode == "fit" or (not own.weights and not data.grammars and data.frequencies.any()):
            result = explain_scored(data, own.tableau, [(one.backend, one) for one in self.fits.fitted])
            command = same_command(own, "explain", self.names, tableau=own.tableau + 1, fit=True)
        else:
            settings: dict[str, Any] = {"noise": models.noise, "tolerance": models.tolerance, "options": models.option}
            result = explain(self._weighted(), own.tableau + 1, None, models.model, **settings)
            command = same_command(replace(own, fitting={}), "explain", self.names, tableau=own.tableau + 1)
        report = explanation_report(result)
        return {"html": sections_html(report.sections), "notes": report.all_notes(), "command": command}

    def export(self) -> dict[str, Any]:
        own, source = self.settings, PurePath(self.names[0])
        if own.suffix not in output.suffixes():
            raise HGInteropError("Choose a format from the list.")
        report, verb = self.report("diagnostics" if own.suffix == "html" else own.view)
        suffix = "xlsm" if own.suffix == "xlsx" and source.suffix.casefold() == ".xlsm" else own.suffix
        name = f"{source.stem}-{own.command or ENDINGS.get(own.mode, 'converted')}.{suffix}"
        files, notes = output.render(report, name, WriteOptions())
        command = same_command(own, "convert" if verb == "show" else verb, self.names, output=name)
        content = files[next(iter(files))]
        if len(files) > 1:
            with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path, part in files.items():
                    archive.writestr(path.name, part)
            name, content = f"{PurePath(name).stem}.zip", buffer.getvalue()
        self.tab.download = name, content
        return {"name": name, "notes": notes, "command": command}
