"""Every way in which a tableau's candidates can be whittled down to one, whatever the ranking values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop import Batch, Floats, Ints
from hginterop.gaussian import undominated

MOST_EDGES = 400_000
_MOST_CELLS = 2 * 10**8
"""Edges times grid points, in one tableau."""
_USUAL_CELLS = 10**6


@dataclass(frozen=True, eq=False)
class Graph:
    """A node is a set of survivors. An edge applies the highest of the constraints that tell them apart."""

    parents: Ints
    children: Ints
    applied: Ints
    """The constraint of each edge."""
    deciding: Floats
    """Nodes × constraints: 1 if the constraint tells some of the survivors apart. A leaf has none."""
    rows: Ints
    """The batch's rows that can win."""
    leaves: Ints
    """The node of each of `rows`."""
    log_copies: Floats
    """For each of `rows`, ln of the number of candidates with its violations."""
    roots: Ints
    """The node at which each node's part of the graph starts."""
    tableaux: int

    @cached_property
    def downwards(self) -> list[tuple[Ints, Ints, Ints]]:
        """Groups of edges, each of which needs only nodes that earlier groups have reached."""
        return self._stages(self.children, -1)

    @cached_property
    def upwards(self) -> list[tuple[Ints, Ints, Ints]]:
        return self._stages(self.parents, 1)

    def _stages(self, ends: Ints, sign: int) -> list[tuple[Ints, Ints, Ints]]:
        """The edges of each stage in order of their ends, where each end's edges start, and the ends."""
        # Each edge leaves fewer deciding constraints, so their number orders the nodes.
        depth = sign * self.deciding.sum(axis=1)[ends]
        order = np.lexsort((ends, depth))
        first = np.flatnonzero(np.diff(ends[order], prepend=-1))
        cuts = first[(np.diff(depth[order[first]], prepend=np.inf) != 0) | (np.diff(first // 2048, prepend=-1) != 0)]
        stages = []
        for edges in np.split(order, cuts)[1:]:
            nodes, starts = np.unique(ends[edges], return_index=True)
            stages.append((edges, starts, nodes))
        return stages


class _Builder:
    def __init__(self, width: int) -> None:
        self.width = width
        self.edges: list[tuple[int, int, int]] = []
        self.deciding: list[list[int]] = []
        self.roots: list[int] = []
        self.winners: list[tuple[int, int, int]] = []
        self.tableaux = 0

    def add(self, violations: Floats, start: int, wanted: list[int] | None, most: int) -> None:
        """Add a tableau, or a separate part for each wanted candidate; or nothing, if that takes over `most` edges."""
        sizes = [len(part) for part in (self.edges, self.deciding, self.roots, self.winners)]
        rivals = np.flatnonzero(undominated(violations))
        twins: dict[tuple[float, ...], list[int]] = {}
        for row, marks in zip((rivals + start).tolist(), violations[rivals].tolist(), strict=True):
            twins.setdefault(tuple(marks), []).append(row)
        # A set of candidates is the bits of an integer. Each constraint has one set for each number of violations.
        levels = []
        for column in zip(*twins, strict=True):
            sets = dict.fromkeys(sorted(column), 0)
            for bit, mark in enumerate(column):
                sets[mark] |= 1 << bit
            levels.append(list(sets.values()))
        groups, everyone = list(twins.values()), 2 ** len(twins) - 1
        targets = [everyone] if wanted is None else [1 << b for b, g in enumerate(groups) if set(g) & set(wanted)]
        self.tableaux += 1
        for target in targets:
            if not self._grow(levels, groups, everyone, target, sizes[0] + most):
                del self.edges[sizes[0] :], self.deciding[sizes[1] :], self.roots[sizes[2] :], self.winners[sizes[3] :]
                return

    def _grow(self, levels: list[list[int]], groups: list[list[int]], everyone: int, target: int, most: int) -> bool:
        root = len(self.deciding)
        nodes, waiting = {everyone: root}, [(everyone, list(range(self.width)))]
        for node, (survivors, constraints) in enumerate(waiting, root):
            deciding: list[int] = []
            for k in constraints:
                for level in levels[k]:
                    if left := level & survivors:
                        break
                if left != survivors:
                    deciding.append(k)
                    if left & target:
                        if left not in nodes:
                            nodes[left] = root + len(waiting)
                            waiting.append((left, deciding))
                        self.edges.append((node, nodes[left], k))
            self.deciding.append(deciding)
            self.roots.append(root)
            if not deciding:
                twins = groups[survivors.bit_length() - 1]
                self.winners += [(row, node, len(twins)) for row in twins]
            if len(self.edges) > most:
                return False
        return True

    def graph(self) -> Graph:
        parents, children, applied = np.array(self.edges, dtype=np.intp).reshape(-1, 3).T
        rows, leaves, copies = np.array(self.winners, dtype=np.intp).reshape(-1, 3).T
        deciding = np.zeros((len(self.deciding), self.width))
        nodes = np.repeat(np.arange(len(deciding)), [len(constraints) for constraints in self.deciding])
        deciding[nodes, [k for constraints in self.deciding for k in constraints]] = 1
        roots = np.array(self.roots, dtype=np.intp)
        return Graph(parents, children, applied, deciding, rows, leaves, np.log(copies), roots, self.tableaux)


def graphs(batch: Batch, wanted: Ints | None, points: int) -> Iterator[Graph]:
    """The batch's tableaux, some to a graph, without any that is too large for a grid of that many points.

    With `wanted` rows, each has a part of its own, of just the nodes that it survives in.
    """
    width = batch.violations.shape[1]
    most = min(MOST_EDGES, _MOST_CELLS // points)
    builder = _Builder(width)
    own: dict[int, list[int]] = {}
    if wanted is not None:
        for row in wanted.tolist():
            own.setdefault(int(batch.tableau_of[row]), []).append(row)
    for t, violations in enumerate(batch):
        if wanted is None or t in own:
            builder.add(violations, int(batch.offsets[t]), own.get(t), most)
        if builder.winners and (len(builder.edges) * points > _USUAL_CELLS or t == len(batch) - 1):
            yield builder.graph()
            builder = _Builder(width)
