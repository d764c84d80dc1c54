"""The functions that scripts call. Notes go to the logger "hginterop", which prints them on standard error."""

import os
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import ArrayLike

from hginterop.analysis.backends import Model
from hginterop.analysis.score import score_all
from hginterop.analysis.weights import Weights
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.extending import registry
from hginterop.extending.models import Backend
from hginterop.formats.disk import FilePath
from hginterop.formats.files import read_file
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.progress import tell

if TYPE_CHECKING:
    import pandas as pd

_Options = TypeVar("_Options", ReadOptions, WriteOptions)


def _options(cls: type[_Options], given: dict[str, Any]) -> _Options:
    known = [field.name for field in fields(cls)]
    for name in given.keys() - known:
        raise HGInteropError(f'there is no option "{name}".{suggestion(name, known)} There are {listing(known, 20)}.')
    return cls(**given)


def read(source: "FilePath | pd.DataFrame | Sequence[ArrayLike]", **options: Any) -> Tableaux:
    """Tableaux from a file, a pandas frame, or one violation matrix for each tableau.

    For a file or a frame, the keywords are the fields of `ReadOptions`, such as `sheet`. For matrices they are those
    of `Tableaux.from_arrays`: `frequencies`, `constraints`, `inputs` and `candidates`.
    """
    if isinstance(source, str | os.PathLike):
        data = read_file(source, _options(ReadOptions, options))
    elif hasattr(source, "columns"):
        from hginterop.formats.frame import read_frame

        frame: Any = source
        data = read_frame(frame, _options(ReadOptions, options))
    else:
        data = Tableaux.from_arrays(source, **options)
    tell(data.notes)
    return data


def score(
    data: Tableaux,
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
    if model is None:
        from hginterop.analysis.score import choose

        chosen = [type(backend) for backend, _ in choose(data, (), weights, noise, tolerance, options)]
        if len(chosen) > 1:
            raise HGInteropError(f"name a model, such as one of {listing(cls.name for cls in chosen)}")
        model = chosen[0]
    (scored,) = score_all(data, [model], weights, noise, tolerance, options, temperature=temperature)
    tell(scored.notes)
    return scored


def write(what: Any, path: FilePath, **options: Any) -> None:
    """Save tableaux, a result, or a list of scores or fits of the same tableaux. The suffix picks the format.

    The keywords are the fields of `WriteOptions`.
    """
    from hginterop.report.build.results import report_of
    from hginterop.report.saving import Outputs

    chosen, report = _options(WriteOptions, options), report_of(what)
    outputs = Outputs([path], chosen, report.inputs())
    tell(outputs.save(report)[0])


def get_model(name: str) -> type[Backend]:
    """The class of an installed model, to call directly or to build on."""
    return registry.models.get(name)
