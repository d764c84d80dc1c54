"""Scores and fits every corpus file under each model, from Python and by the command, and lists the slowest.

Give model names as arguments for others than the default three.
"""

import sys
from contextlib import suppress
from functools import partial

import numpy as np
from common import CORPUS, best, command, table

import hginterop
from tests.support import SETTLING, manifest, read_corpus

SHOWN = 6


def fit(data: hginterop.Tableaux, model: str) -> None:
    with suppress(hginterop.NoFitError):
        hginterop.fit(data, model).weights_frame()


def main(models: list[str]) -> None:
    rng, scores, fits = np.random.default_rng(), [], []
    for entry in manifest("tableaux", "untidy", "hidden-structure"):
        data, name = read_corpus(entry), entry["file"].partition("/")[2]
        weights = rng.uniform(0.5, 3, len(data.constraints))
        settings = {"sheet": entry["sheet"], **SETTLING.get(name, {}), "weights": ",".join(map(str, weights))}
        words = [f"--{key}={value}" for key, value in settings.items() if value] + [
            f"--model={model}" for model in models
        ]
        times = [best(partial(hginterop.score, data, model, weights), 1) for model in models]
        scores.append([f"`{name}`", *times, best(command("score", CORPUS / entry["file"], *words), 1)])
        if data.frequencies.any():
            fits.append([f"`{name}`", *(best(partial(fit, data, model), 1) for model in models)])
    for title, rows, more in (("Scoring", scores, ["whole command"]), ("Fitting, with intervals", fits, [])):
        row = table([f"{title} (s)", *models, *more])
        for cells in sorted(rows, key=lambda cells: -sum(cells[1:]))[:SHOWN]:
            row(*cells)
        row(f"median of {len(rows)} files", *np.median([cells[1:] for cells in rows], axis=0).tolist())


if __name__ == "__main__":
    main(sys.argv[1:] or ["maxent", "normal-maxent", "nhg"])
