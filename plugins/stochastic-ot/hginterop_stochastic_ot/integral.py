"""The probability of each leaf of a graph, as nested one-dimensional integrals on one grid.

Let G(S, t) be the chance that the constraints above t leave the survivors S, not counting the chance that those which
still tell S apart are below t. G is 1 at the root, and an edge from S to S' by constraint k adds to G(S', t)

    ∫ from t to ∞ of G(S, u) φ(u - r[k]) ∏ Φ(u - r[j]) du,

over the constraints j, other than k, that tell S apart but not S'. A leaf's probability is G at -∞. Everything is in
logarithms and in units of the noise. The trapezoid rule's error is of order step², which `extrapolated` removes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from hginterop import Floats, Ints, progress
from hginterop_stochastic_ot.graph import Graph

WIDEST_GAP = 40.0
"""Wider gaps between neighbouring values are narrowed to this. That changes only probabilities below e^-400."""
_MARGIN = 7.0


@dataclass(frozen=True, eq=False)
class Grid:
    """ln φ and ln Φ of each constraint (a row) at each point, going down."""

    step: float
    z: Floats
    log_density: Floats
    log_below: Floats

    @classmethod
    def of(cls, centres: Floats, level: int) -> "Grid":
        """A grid with 2^level points to a standard deviation."""
        order, step = np.argsort(centres), 2.0**-level
        placed = np.zeros(len(centres))
        placed[order[1:]] = np.minimum(np.diff(centres[order]), WIDEST_GAP).cumsum()
        z = np.arange(placed.max() + _MARGIN, -_MARGIN - step, -step) - placed[:, None]
        return cls(step, z, -0.5 * z**2 - 0.5 * np.log(2 * np.pi), log_ndtr(z))

    @classmethod
    def size(cls, centres: Floats) -> int:
        """The number of points that an ordinary tolerance needs."""
        return int(cls.of(centres, 3).z.shape[1])

    @staticmethod
    def narrows(centres: Floats) -> bool:
        return bool((np.diff(np.sort(centres)) > WIDEST_GAP).any())


def extrapolated(coarse: Floats, fine: Floats) -> Floats:
    """Richardson's extrapolation from two grids, one with half the other's step."""
    return fine + (fine - coarse) / 3


def integrate(graph: Graph, grid: Grid) -> Floats:
    """ln P of the graph's rows."""
    return np.asarray(_sweep(graph, grid, upwards=False)[graph.leaves, -1] - graph.log_copies)


def integrate_with_gradient(graph: Graph, grid: Grid) -> tuple[Floats, Floats]:
    """ln P and its gradient, where each part of the graph has one leaf.

    A sweep each way gives the chance, if the leaf wins, that it did so through each edge at each point. The gradient
    is the mean under those chances of the gradient of the edge's ln φ ∏ Φ.
    """
    above, below = _sweep(graph, grid, upwards=False), _sweep(graph, grid, upwards=True)
    logs = np.zeros(len(above))
    logs[graph.roots[graph.leaves]] = above[graph.leaves, -1]
    gradient = np.zeros(graph.deciding.shape)
    hazards = np.exp(grid.log_density - grid.log_below)
    for edges, _, _ in graph.downwards:
        parents, applied = graph.parents[edges], graph.applied[edges]
        roots = graph.roots[parents]
        chances = above[parents] + _kernel(graph, grid, edges) + below[graph.children[edges]] - logs[roots, None]
        chances = np.exp(np.maximum(chances, -100))
        slopes = -_retired(graph, edges) * (chances @ hazards.T)
        slopes[np.arange(len(edges)), applied] = np.einsum("ep,ep->e", chances, grid.z[applied])
        np.add.at(gradient, roots, slopes)
    return above[graph.leaves, -1] - graph.log_copies, gradient[graph.roots[graph.leaves]]


def _retired(graph: Graph, edges: Ints) -> Floats:
    """Edges × constraints: 1 for those, besides the one applied, that no longer tell the survivors apart."""
    retired = graph.deciding[graph.parents[edges]] - graph.deciding[graph.children[edges]]
    retired[np.arange(len(edges)), graph.applied[edges]] = 0
    return retired


def _kernel(graph: Graph, grid: Grid, edges: Ints) -> Floats:
    kernel = _retired(graph, edges) @ grid.log_below
    kernel += (grid.log_density + np.log(grid.step))[graph.applied[edges]]
    return kernel


def _sweep(graph: Graph, grid: Grid, upwards: bool) -> Floats:
    """Nodes × points: ln G; or, upwards, ln of the chance of getting from the node to the leaf below the point."""
    sources, stages = (graph.children, graph.upwards) if upwards else (graph.parents, graph.downwards)
    along = slice(None, None, -1 if upwards else 1)
    logs = np.zeros((len(graph.deciding), grid.z.shape[1]))
    with progress.task("Stochastic OT", len(stages)) as advance:
        for edges, starts, nodes in stages:
            terms = _kernel(graph, grid, edges)
            terms += logs[sources[edges]]
            logs[nodes, along] = _running_sums(terms[:, along], starts)
            advance(1)
    return logs


def _running_sums(terms: Floats, starts: Ints) -> Floats:
    """In logarithms: add up the rows from each start, then integrate along the points by the trapezoid rule."""
    tops = np.maximum.reduceat(terms.max(axis=1), starts)
    shifted = terms - np.repeat(tops, np.diff(starts, append=len(terms)))[:, None]
    # Plain sums are several times faster, where no point is so far below the top as to underflow.
    if shifted.min() > -700:
        density = np.add.reduceat(np.exp(shifted), starts)
        plain: Floats = np.log(density.cumsum(axis=1) - density / 2) + tops[:, None]
        return plain
    density = np.logaddexp.reduceat(terms, starts)
    running = np.logaddexp.accumulate(density, axis=1)
    logs: Floats = running + np.log1p(-np.exp(density - running) / 2)
    return logs
