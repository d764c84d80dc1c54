"""Fitting against statsmodels, xlogit and R, each to the same optimum; and diagnose against fit."""

import warnings
from functools import partial

import numpy as np
from common import FOLDER, best, command, corpus_file, python, rscript, table
from peers import PMVNORM
from statsmodels.discrete.conditional_models import ConditionalLogit
from xlogit import MultinomialLogit

import hginterop
from hginterop import Tableaux

MODELS = ("maxent", "normal-maxent", "nhg")
OPTIM = """
rows <- as.matrix(read.table(commandArgs(TRUE)[1])); nhg <- commandArgs(TRUE)[2] == "nhg"; cases <- list()
for (own in split(seq_len(nrow(rows)), rows[, 1])) for (a in own[rows[own, 2] > 0]) {
  leads <- sweep(rows[setdiff(own, a), -(1:2), drop = FALSE], 2, rows[a, -(1:2)])
  cases[[length(cases) + 1]] <- list(rows[a, 2], leads, if (nhg) leads %*% t(leads) else 1 + diag(nrow(leads)))
}
loss <- function(w) -sum(sapply(cases, function(c) c[[1]] * log(max(chance(drop(c[[2]] %*% w), c[[3]]), 1e-300))))
cat(system.time(found <- optim(rep(1, ncol(rows) - 2), loss, method = "L-BFGS-B", lower = 0))[3], -found$value)
"""


def conditional_logit(data: Tableaux) -> tuple[float, float]:
    found = []
    seconds = best(
        lambda: found.append(ConditionalLogit(data.frequencies, -data.violations, groups=data.batch.tableau_of).fit()),
        1,
    )
    return seconds, found[0].llf


def xlogit(data: Tableaux) -> tuple[float, float]:
    """It needs one choice a case, with weights, and tableaux of one size, padded with unavailable candidates."""
    chosen, size = np.flatnonzero(data.frequencies), data.batch.sizes.max()
    owners = data.batch.tableau_of[chosen]
    rows = data.offsets[owners, None] + np.arange(size)
    real = rows < data.offsets[owners + 1, None]
    marks, model = -data.violations[np.where(real, rows, 0).ravel()], MultinomialLogit()
    cases = {"alts": np.tile(np.arange(size), len(chosen)), "ids": np.repeat(np.arange(len(chosen)), size)}
    cases |= {"avail": real.ravel() * 1, "weights": np.repeat(data.frequencies[chosen], size)}
    names, picked = [f"c{k}" for k in range(marks.shape[1])], (rows == chosen[:, None]).ravel() * 1
    return best(lambda: model.fit(marks, picked, names, verbose=0, **cases), 2), float(model.loglikelihood)


def r_optim(data: Tableaux, model: str) -> tuple[float, float]:
    np.savetxt(FOLDER / "rows", np.column_stack([data.batch.tableau_of, data.frequencies, data.violations]))
    seconds, log_likelihood = rscript(PMVNORM + OPTIM, FOLDER / "rows", model)
    return seconds, log_likelihood


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng()
    row = table(["Work", "Peer", "hginterop (s)", "Peer (s)", "Ratio", "Goal", "Our ln L less the peer's"])

    def against(
        name: str, peer: str, theirs: tuple[float, float], goal: int, data: Tableaux, model: str, **options: bool
    ) -> None:
        work = partial(hginterop.fit, data, model, **options)
        ours = best(lambda: work().standard_errors)
        row(name, peer, ours, theirs[0], theirs[0] / ours, goal, f"{work().log_likelihood - theirs[1]:z.3f}")

    for count in (200, 5000):
        data = hginterop.read([rng.poisson(0.6, (size, 8)) for size in rng.integers(3, 7, count)])
        data = hginterop.simulate(hginterop.score(data, "maxent", rng.uniform(0.3, 1.5, 8)), 1)
        against(
            f"MaxEnt, {count:,} choices among 3 to 6",
            "ConditionalLogit",
            conditional_logit(data),
            10,
            data,
            "maxent",
            negative_weights=True,
        )
    for name in ("MaxEntInput.csv", "lexical_input_surface_me_training_1.csv"):
        data = hginterop.read(corpus_file(name))
        data = data.take(np.flatnonzero(data.batch.sizes <= 16))
        against(f"MaxEnt, `{name}`", "xlogit", xlogit(data), 2, data, "maxent", negative_weights=True)
    data = hginterop.read(corpus_file("fleischhacker_global.csv"))
    for model in MODELS[1:]:
        against(f"{model}, `fleischhacker_global.csv`", "R's optim", r_optim(data, model), 100, data, model)

    row = table(["Work", "Seconds", "Against", "Its seconds", "Ratio", "Goal"])
    hungarian = corpus_file("sample_hu_wug.txt")
    ours, theirs = (
        best(command("fit", hungarian, "--model", "maxent"), 5),
        best(python("-c", "import scipy.optimize"), 5),
    )
    row(
        "`fit --model maxent` on `sample_hu_wug.txt`", ours, "`import scipy.optimize`", theirs, ours / theirs, "about 2"
    )
    data = hginterop.read(corpus_file("OTSoft_simpleNEst_GLA_PDDP_nodiaBackup.txt"))
    hginterop.write(hginterop.simulate(hginterop.score(data, "nhg", rng.uniform(0.5, 3, 13)), 50), FOLDER / "nest.txt")
    row(
        "`fit --model nhg` on the NEst tableaux, all simulated",
        best(command("fit", FOLDER / "nest.txt", "--model", "nhg"), 1),
        "",
        "",
        "",
        "seconds",
    )
    for name in ("sample_hu_wug.txt", "MaxEntInput.csv", "lexical_input_surface_me_training_1.csv"):
        ours, theirs = (best(command(verb, corpus_file(name)), 1) for verb in ("diagnose", "fit"))
        row(f"`diagnose` on `{name}`", ours, "`fit`", theirs, ours / theirs, "at most 2")


if __name__ == "__main__":
    main()
