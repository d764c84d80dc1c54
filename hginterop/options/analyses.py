"""The options of comparing, cross-validating, explaining and diagnosing."""

from dataclasses import dataclass

from hginterop.errors import HGInteropError
from hginterop.options import kinds
from hginterop.options.declaring import Option, Options, option
from hginterop.options.naming import named

FOLDS, FOLD_BY = 5, "token"
MOST = 20


@dataclass(frozen=True)
class CompareOptions(Options):
    heading = "comparing"

    without: tuple[str, ...] = option((), "also fit without these constraints", placeholder="NAMES")
    no_tests: bool = option(False, "skip the likelihood-ratio test of each constraint")


@dataclass(frozen=True)
class FoldOptions(Options):
    """Any of these asks `compare` to cross-validate."""

    heading = "cross-validation"

    folds: int | None = option(None, "the number of folds", kind=kinds.WHOLE, placeholder="K", unset=str(FOLDS))
    by: str | None = option(None, "what the folds divide", ("token", "input"), unset=FOLD_BY)
    prior_sds: tuple[float, ...] = option(
        (), "priors' standard deviations to try", kind=kinds.NUMBERS, label="Priors' SDs", placeholder="SD,SD"
    )
    prior_means: tuple[float, ...] = option(
        (),
        "priors' means, each tried with each of those",
        kind=kinds.NUMBERS,
        label="Priors' means",
        placeholder="MU,MU",
    )


@dataclass(frozen=True)
class ExplainOptions(Options):
    heading = "what to explain"

    input: str | None = option(None, "the tableau's input; slashes may be left out", placeholder="LABEL")
    tableau: int | None = option(None, "the tableau's number, counting from 1", kind=kinds.WHOLE)
    candidate: tuple[str, ...] = option((), "a candidate to work through", placeholder="LABEL")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.input is not None and self.tableau is not None:
            raise HGInteropError(f"give {named('input')} or {named('tableau')}, not both.")


@dataclass(frozen=True)
class DiagnoseOptions(Options):
    heading = "diagnosing"

    most: int = option(MOST, "the most changes, pairs of each, and squares to test and list")


FIT = Option("fit", False, "use fitted weights, as is done anyway if the file has none", group="fitting")
