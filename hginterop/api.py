"""The functions that scripts call. Notes go to the logger "hginterop", which prints them on standard error."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from hginterop.analysis.backends import Model
from hginterop.analysis.given import as_tableaux
from hginterop.analysis.score import choose, score_chosen
from hginterop.analysis.weights import Weights
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending import registry
from hginterop.extending.models import Backend
from hginterop.formats.disk import FilePath
from hginterop.formats.files import read_file
from hginterop.options.declaring import check_known, documented
from hginterop.options.files import JSON, ReadOptions, WriteOptions
from hginterop.options.models import TEMPERATURE, ModelOptions, WeightOptions
from hginterop.progress import tell

if TYPE_CHECKING:
    import pandas as pd

    from hginterop.data.document import Report
    from hginterop.extending.commands import Answer


@documented(ReadOptions)
def read(source: "FilePath | pd.DataFrame | Sequence[ArrayLike]", **options: Any) -> Tableaux:
    """Tableaux from a file, a pandas frame, or one violation matrix for each tableau.

    The options are for a file or a frame. Matrices take `frequencies`, `constraints`, `inputs` and `candidates`.
    """
    if isinstance(source, str | os.PathLike):
        data = read_file(source, ReadOptions.of(options))
    elif hasattr(source, "columns"):
        from hginterop.formats.frame import read_frame

        frame: Any = source
        data = read_frame(frame, ReadOptions.of(options))
    else:
        data = Tableaux.from_arrays(source, **options)
    tell(data.notes)
    return data


@documented(WeightOptions, ModelOptions)
def score(
    data: Tableaux | FilePath,
    model: Model | None = None,
    weights: Weights | None = None,
    *,
    noise: float | None = None,
    tolerance: float | None = None,
    temperature: float | None = None,
    **options: object,
) -> Scored:
    """One model's probabilities. Further keywords are the model's own options.

    `weights` are numbers in order, a mapping by name, a file, or an earlier result; by default, the file's own.
    `model` may be left out if the weights are for one model, as a Praat grammar's are.
    """
    own = ModelOptions.among({"noise": noise, "tolerance": tolerance, "option": options.pop("option", None)})
    tableaux, settings = as_tableaux(data), {**(own.option or {}), **options}
    models = [] if model is None else [model]
    temperature = TEMPERATURE.parse(temperature)
    chosen = choose(tableaux, models, weights, own.noise, own.tolerance, settings, temperature=temperature)
    if len(chosen) > 1:
        raise HGInteropError(f"name a model, such as one of {listing(backend.name for backend, _ in chosen)}")
    (scored,) = score_chosen(tableaux, chosen)
    tell(scored.notes)
    return scored


def run(command: str, *data: Tableaux | FilePath, **options: Any) -> "Report | Answer":
    """Run any installed command, a plugin's included, on tableaux or their files.

    The keywords are the command's options. With `output`, the report is written there too.
    """
    from hginterop.commands.running import options_of, run_command

    cls = registry.commands.get(command)
    check_known(options, (own for own in options_of(cls) if own != JSON))
    outcome = run_command(
        cls, [file if isinstance(file, str | os.PathLike) else as_tableaux(file) for file in data], options
    )
    tell(outcome.notes)
    return outcome.result


@documented(WriteOptions)
def write(what: Any, path: FilePath, **options: Any) -> None:
    """Save tableaux, a result, a report, or a list of scores or fits of the same tableaux.

    The suffix picks the format.
    """
    from hginterop.report.build.results import report_of
    from hginterop.report.saving import Outputs

    chosen, report = WriteOptions.of(options), report_of(what)
    outputs = Outputs([path], chosen, report.inputs())
    tell(outputs.save(report)[0])


def get_model(name: str) -> type[Backend]:
    """The class of an installed model, to call directly or to build on."""
    return registry.models.get(name)
